//! What the user has put right: single edges, and stretches to leave out.

use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Side;
use super::contours::Contour;
use crate::base::number::parse_decimal;
use crate::{Error, Result};

/// Frames are indices in the input.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Edits {
    /// Of two for one edge, the later holds.
    pub corrections: Vec<Correction>,
    pub excluded: Vec<FrameRange>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Correction {
    pub frame: usize,
    pub side: Side,
    /// In a picture, along the line from the subject's right, since the midline moves with each
    /// fit. In a table, outward from its midline.
    pub px: f32,
}

/// Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrameRange {
    pub first: usize,
    pub last: usize,
}

impl FrameRange {
    /// The frames that this shares with `frames`.
    pub fn within(self, frames: &Range<usize>) -> Range<usize> {
        self.first.max(frames.start)..self.last.saturating_add(1).min(frames.end)
    }
}

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.corrections.is_empty() && self.excluded.is_empty()
    }

    pub fn correct(&mut self, corrections: &[Correction]) {
        let edge = |correction: &Correction| (correction.frame, correction.side as usize);
        self.corrections.splice(..0, corrections.iter().rev().copied());
        self.corrections.sort_by_key(edge);
        self.corrections.dedup_by_key(|correction| edge(correction));
    }

    /// The same edits after left and right are swapped, on a line of `line_px` or in a table.
    pub fn flip(&mut self, line_px: Option<usize>) {
        for Correction { side, px, .. } in &mut self.corrections {
            *side = side.other();
            *px = line_px.map_or(*px, |line_px| (line_px - 1) as f32 - *px);
        }
    }

    /// Those that fall within `frames`, counted from its start.
    pub fn within(&self, frames: &Range<usize>) -> Self {
        let corrections =
            self.corrections.iter().filter(|correction| frames.contains(&correction.frame));
        let excluded =
            self.excluded.iter().map(|range| range.within(frames)).filter(|part| !part.is_empty());
        Self {
            corrections: corrections
                .map(|&at| Correction { frame: at.frame - frames.start, ..at })
                .collect(),
            excluded: excluded
                .map(|part| FrameRange {
                    first: part.start - frames.start,
                    last: part.end - 1 - frames.start,
                })
                .collect(),
        }
    }

    /// The runs of `0..frames` that are not excluded.
    pub fn kept(&self, frames: usize) -> Vec<Range<usize>> {
        let mut excluded: Vec<_> =
            self.excluded.iter().map(|range| range.within(&(0..frames))).collect();
        excluded.sort_by_key(|range| range.start);
        let (mut kept, mut start) = (Vec::new(), 0);
        for range in excluded.into_iter().filter(|range| !range.is_empty()) {
            kept.push(start..range.start);
            start = start.max(range.end);
        }
        kept.push(start..frames);
        kept.retain(|run| !run.is_empty());
        kept
    }

    /// An edge that is put past the other one closes the frame.
    pub fn correct_table(&self, edges_px: &mut [[f32; 2]]) {
        self.corrections.iter().for_each(|at| edges_px[at.frame][at.side as usize] = at.px);
        for at in &self.corrections {
            let edges = &mut edges_px[at.frame];
            if edges[0] + edges[1] <= 0.0 {
                *edges = [0.0; 2];
            }
        }
    }

    /// In a frame that was closed, the other edge stays where the folds last met.
    pub(super) fn correct_contours(&self, contours: &mut [Contour], line_px: usize) -> Result<()> {
        for at in &self.corrections {
            if !(0.0..=(line_px - 1) as f32).contains(&at.px) {
                return Err(Error::Setting(format!(
                    "A corrected edge lies at {} px, and the line runs from 0 to {}.",
                    at.px,
                    line_px - 1
                )));
            }
            let (earlier, later) = contours.split_at(at.frame);
            let nearest = earlier.iter().rev().chain(later).flatten().next();
            let meeting = nearest.map_or(at.px, |[left, right]| 0.5 * (left + right));
            contours[at.frame].get_or_insert([meeting; 2])[at.side as usize] = at.px;
        }
        for at in &self.corrections {
            contours[at.frame].take_if(|[left, right]| left <= right);
        }
        Ok(())
    }
}

impl FromStr for FrameRange {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let ends = text.split_once([':', '-', ',']);
        let range = ends.and_then(|(a, b)| {
            Some(Self { first: a.trim().parse().ok()?, last: b.trim().parse().ok()? })
        });
        range.filter(|range| range.first <= range.last).ok_or_else(|| {
            Error::Setting(
                "A range of frames is two whole numbers, the lower first: FIRST:LAST.".into(),
            )
        })
    }
}

impl FromStr for Correction {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parsed = || {
            let mut parts = text.splitn(3, [':', ',']).map(str::trim);
            let frame = parts.next()?.parse().ok()?;
            let name = parts.next()?;
            let side =
                Side::BOTH.into_iter().find(|side| side.name().eq_ignore_ascii_case(name))?;
            let px = parse_decimal(parts.next()?)
                .filter(|px| px.abs() <= super::edge_table::MAX_EDGE_PX)?;
            Some(Self { frame, side, px: px as f32 })
        };
        parsed().ok_or_else(|| {
            Error::Setting(
                "A correction is a frame, left or right, and pixels, as in 120:left:41.5.".into(),
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edits(corrections: &[&str], excluded: &[&str]) -> Edits {
        Edits {
            corrections: corrections.iter().map(|text| text.parse().unwrap()).collect(),
            excluded: excluded.iter().map(|text| text.parse().unwrap()).collect(),
        }
    }

    #[test]
    fn exclusions_may_overlap_come_in_any_order_and_run_past_the_end() {
        let edits = edits(&[], &["150:999", "110:129", "120:124", "0:100"]);
        assert_eq!(edits.within(&(100..200)).kept(100), [1..10, 30..50]);
    }

    #[test]
    fn a_correction_moves_opens_or_closes_a_frame() {
        let mut contours = [Some([30.0, 20.0]), Some([27.0, 25.0]), None, Some([30.0, 20.0])];
        let edits = edits(&["0:LEFT:33,5", "2:right:22", "3:right:31"], &[]);
        edits.correct_contours(&mut contours, 50).unwrap();
        assert_eq!(contours, [Some([33.5, 20.0]), Some([27.0, 25.0]), Some([26.0, 22.0]), None]);
        assert!(edits.correct_contours(&mut contours, 30).is_err());
    }

    #[test]
    fn the_later_correction_of_an_edge_replaces_the_earlier() {
        let mut earlier = edits(&["4:left:1", "5:left:2"], &[]);
        earlier.correct(&edits(&["5:left:7", "5:right:3", "5:left:8"], &[]).corrections);
        assert_eq!(earlier, edits(&["4:left:1", "5:left:8", "5:right:3"], &[]));
    }
}
