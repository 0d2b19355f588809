//! The reports and tables of the tract's jobs.

mod parameters;
mod reports;
mod study;
mod tubes;

pub use parameters::{
    Posture, contours_csv, parameters_csv, postures, read_parameters, traced_csv,
};
pub use reports::{BuildReport, FitReport, FormantsReport, import_notes};
pub use study::{Study, StudyJob, StudyTable};
pub use tubes::{FrameSummary, TubeTables, TubesReport, run_tubes};
