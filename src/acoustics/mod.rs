//! Tubes → areas → transfer function and formants, by plane waves.

mod area;
mod area_table;
mod resonance;

pub use area::{AreaRule, Tube, narrowest};
pub use area_table::{praat_vocal_tract, read_area_table};
pub use resonance::{FORMANTS, Formant, Losses, Resonator};
