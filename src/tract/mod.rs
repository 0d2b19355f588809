//! Laprie and Busset's articulatory model: building it, adapting and fitting it, and cutting tubes.
//!
//! Everything here is in the standard position of [`crate::contours`], in millimetres.

pub mod airway;
pub mod build;
pub mod built_in;
pub mod fit;
pub mod model;
