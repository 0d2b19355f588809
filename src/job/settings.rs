//! Everything, besides the input, that decides a result.

use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::folds::FitSettings;
use crate::glottis::ScanLine;
use crate::kymogram::TimeAxis;
use crate::{Error, Result};

/// `None` leaves a choice to the analysis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub line: Option<ScanLine>,
    pub frames: Option<FrameRange>,
    pub time_axis: Option<TimeAxis>,
    /// Swaps the subject's left and right.
    pub flip: bool,
    pub fit: FitSettings,
}

/// Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrameRange {
    pub first: usize,
    pub last: usize,
}

impl Settings {
    /// The chosen part of the frames that there are.
    pub(super) fn frames_within(&self, all: Range<usize>) -> Result<Range<usize>> {
        let Some(FrameRange { first, last }) = self.frames else { return Ok(all) };
        let chosen = first.max(all.start)..last.saturating_add(1).min(all.end);
        if chosen.is_empty() {
            return Err(Error::Setting(format!(
                "There are no frames from {first} to {last}: the recording runs from {} to {}.",
                all.start,
                all.end.saturating_sub(1)
            )));
        }
        Ok(chosen)
    }
}

impl FromStr for FrameRange {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let ends = text.split_once([':', '-', ',']);
        let range = ends.and_then(|(a, b)| {
            Some(Self { first: a.trim().parse().ok()?, last: b.trim().parse().ok()? })
        });
        range.ok_or_else(|| {
            Error::Setting("A range of frames is two whole numbers: FIRST:LAST.".into())
        })
    }
}
