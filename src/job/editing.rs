//! From what the user does to a result, to the edits in its next settings.

use super::{Analysis, Origin, Settings};
use crate::base::stats::piecewise_linear;
use crate::kymogram::{Correction, FrameRange, Side, rounded_px};

/// An analysed frame, and a place along the line from the subject's right. For a table, the line's
/// zero is its midline.
pub type Place = (f64, f64);

impl Analysis {
    fn line_px(&self) -> Option<usize> {
        self.segmentation.as_ref().map(|segmentation| segmentation.kymogram.width())
    }

    pub fn correction(&self, frame: usize, side: Side, column: f32) -> Correction {
        let px = match self.line_px() {
            Some(line_px) => column.clamp(0.0, (line_px - 1) as f32),
            None => side.outward() * column,
        };
        Correction { frame: self.first_frame + frame, side, px: rounded_px(px) }
    }

    /// The analysed frames that a stroke passes over. It has one place at least.
    fn frames_under(&self, stroke: &[Place]) -> [usize; 2] {
        let last = (self.cues.edges_px.len() - 1) as f64;
        let frames = stroke.iter().map(|place| place.0.round().clamp(0.0, last) as usize);
        [frames.clone().min().unwrap_or(0), frames.max().unwrap_or(0)]
    }

    pub fn exclusion_under(&self, stroke: &[Place]) -> FrameRange {
        let [first, last] = self.frames_under(stroke).map(|frame| self.first_frame + frame);
        FrameRange { first, last }
    }

    /// Redraws the edge of the fold on whose side of the opening the stroke mostly lies.
    pub fn corrections_along(&self, stroke: &[Place]) -> Vec<Correction> {
        let mut corners = stroke.to_vec();
        corners.sort_by(|a, b| a.0.total_cmp(&b.0));
        let [first, last] = self.frames_under(stroke);
        let column = |frame: usize| piecewise_linear(&corners, frame as f64) as f32;
        let leftward_px = |frame: usize| {
            let [left, right] = self.cues.edges_px[frame];
            column(frame) - self.origin_px(frame) - 0.5 * (left - right)
        };
        let side = if (first..=last).map(leftward_px).sum::<f32>() >= 0.0 {
            Side::Left
        } else {
            Side::Right
        };
        (first..=last).map(|frame| self.correction(frame, side, column(frame))).collect()
    }

    /// Keeps each correction on the edge that it was made for, when `before` becomes `after`.
    pub fn carry_edits(&self, before: &Settings, after: &mut Settings) {
        if after.flip != before.flip {
            after.edits.flip(self.line_px());
        }
        if after.time_axis != before.time_axis {
            after.edits = Default::default();
        }
        if after.line != before.line {
            after.edits.corrections.clear();
        }
        // Other frames would have another automatic line.
        if let Origin::Video { line, .. } = self.origin
            && after.frames != before.frames
            && !after.edits.corrections.is_empty()
        {
            after.line = after.line.or(Some(line));
        }
    }
}
