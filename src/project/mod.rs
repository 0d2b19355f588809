//! What leaves the program: the report, its readable measures, and the tables.

mod calibration;
mod csv;
mod measures;
mod notes;
mod report;
mod tables;
pub mod tract;

pub use calibration::{Calibration, parse_capture_fps, parse_mm_per_px};
pub use measures::{Inference, Measure, MeasureGroup, Value, measures};
pub use notes::cautions;
pub use report::{ClosedPhases, FoldReport, Posterior, Report, Share, WallReport};
pub use tables::{cycles_csv, edges_csv};
