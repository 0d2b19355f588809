//! The one path from files to a result, shared by the page's worker and the command line.
//!
//! Open a [`Recording`], then analyse it with [`Settings`] as often as they change.

mod analysis;
mod editing;
mod evidence;
mod recording;
mod settings;
pub mod tract;

pub use crate::kymogram::FrameRange;
pub use analysis::{Analysis, Origin, Progress, Stage};
pub use editing::Place;
pub use recording::Recording;
pub use settings::Settings;
