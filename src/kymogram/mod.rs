//! Kymogram → threshold → contours → cycles → trend → the edge cues that the model is fitted to.
//!
//! A kymogram here has a row for each frame. Its columns run from the subject's right to the
//! subject's left. Pairs of values are `[left, right]`.

mod band;
mod contours;
mod cues;
mod cycles;
mod edge_table;
mod edits;
mod lighting;
mod morphology;
mod orientation;
mod period;
mod pulses;
mod segmentation;
mod threshold;
mod trend;
mod two_pitches;
mod vibration;
mod wall;

pub use cues::{Cues, Level, Side, rounded_px};
pub use cycles::{Cycle, OPEN_SHARE, frames_of};
pub use edge_table::{EdgeTable, read_edge_table};
pub use edits::{Correction, Edits, FrameRange};
pub use orientation::{TimeAxis, detect_time_axis};
pub use segmentation::Segmentation;
pub use trend::{DRIFT_CYCLES, Midline};
pub use wall::find_wall;
