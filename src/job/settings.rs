//! Everything, besides the input, that decides a result.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::folds::FitSettings;
use crate::glottis::ScanLine;
use crate::kymogram::{Edits, FrameRange, TimeAxis};
use crate::{Error, Result};

/// `None` leaves a choice to the analysis.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub line: Option<ScanLine>,
    pub frames: Option<FrameRange>,
    pub time_axis: Option<TimeAxis>,
    /// Swaps the subject's left and right.
    pub flip: bool,
    pub edits: Edits,
    pub fit: FitSettings,
}

impl Settings {
    pub fn under_other_method(self) -> Self {
        Self { fit: self.fit.with_method(self.fit.method.other()), ..self }
    }
    /// The chosen part of the frames that there are.
    pub(super) fn frames_within(&self, all: Range<usize>) -> Result<Range<usize>> {
        let edited =
            self.edits.corrections.iter().map(|at| FrameRange { first: at.frame, last: at.frame });
        let mut named =
            self.frames.into_iter().chain(edited).chain(self.edits.excluded.iter().copied());
        if let Some(FrameRange { first, last }) = named.find(|range| range.within(&all).is_empty())
        {
            let missing = match first == last {
                true => format!("is no frame {first}"),
                false => format!("are no frames from {first} to {last}"),
            };
            return Err(Error::Setting(format!(
                "There {missing}: the recording runs from {} to {}.",
                all.start,
                all.end.saturating_sub(1)
            )));
        }
        Ok(self.frames.map_or(all.clone(), |range| range.within(&all)))
    }
}
