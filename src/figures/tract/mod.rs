//! The tract's figures: the midsagittal view, and the charts beside it.

mod charts;
mod sagittal;

pub use charts::{draw_area_function, draw_held_out, draw_spectrum, draw_vowel_chart};
pub use sagittal::{Sagittal, Viewport, draw_mode};
