//! Small things that every other module needs and that know nothing of the larynx.

pub mod curve;
pub mod error;
pub mod grid;
pub mod least_squares;
pub mod number;
pub mod simd;
pub mod stats;
pub mod table;
