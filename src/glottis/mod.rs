//! Frames → the glottis, its axis, and the kymogram of a line across it.

mod appearance;
mod filters;
mod line;
mod liveliness;
mod locate;
mod scan;

pub use line::{Point, ScanLine};
pub use locate::{Glottis, locate};
pub use scan::{Scan, scan};
