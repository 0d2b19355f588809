//! A job's result: a plain value, in frames and pixels.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Settings;
use crate::folds::{Fit, Interval, Method};
use crate::glottis::{Glottis, ScanLine};
use crate::kymogram::{Cues, Segmentation, TimeAxis};
use crate::media::VideoInfo;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Analysis {
    pub settings: Settings,
    pub origin: Origin,
    pub is_simulated: bool,
    /// All that the input holds.
    pub input_frames: Range<usize>,
    /// The index in the input of the first frame analysed. Everything below counts from there.
    pub first_frame: usize,
    /// A table of edges has none.
    pub segmentation: Option<Segmentation>,
    pub cues: Cues,
    pub fit: Fit,
    /// Wall time from edges to the whole fit.
    pub fit_seconds: f64,
    /// What the user should know about how the input was read.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    Video {
        info: VideoInfo,
        /// From the subject's right to the subject's left.
        line: ScanLine,
        /// Unless the line was given.
        glottis: Option<Glottis>,
    },
    Kymogram(TimeAxis),
    Table,
}

impl Analysis {
    /// The frames analysed, by their index in the input.
    pub fn frames(&self) -> Range<usize> {
        self.first_frame..self.first_frame + self.cues.edges_px.len()
    }

    /// Along the line from the subject's right; for a table, leftward of its midline. The paper's
    /// method estimates none.
    pub fn fitted_midline_px(&self, frame: usize) -> Option<Interval> {
        let fit = self.fit.frames[frame]
            .as_ref()
            .filter(|_| self.settings.fit.method != Method::Paper)?;
        Some(fit.midline_px.map(|px| px + self.origin_px(frame)))
    }

    /// Where along the line the edges of this frame are measured from. Zero for a table.
    pub fn origin_px(&self, frame: usize) -> f32 {
        self.segmentation.as_ref().map_or(0.0, |segmentation| segmentation.midline_px[frame])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub stage: Stage,
    /// Of this stage.
    pub share: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stage {
    Opening,
    Reading,
    FindingEdges,
    Fitting,
    CuttingTubes,
    Building,
}

impl Stage {
    pub fn name(self) -> &'static str {
        [
            "Opening",
            "Reading frames",
            "Finding edges",
            "Fitting the model",
            "Cutting tubes",
            "Building the model",
        ][self as usize]
    }
}
