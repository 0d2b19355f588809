//! Many cycles laid over one another by their phase: the mean cycle, and how far each strays from it.

use std::ops::Range;

use super::stretch::{Sight, Stretch};
use crate::base::stats::{largest, mean, quantile, smallest};
use crate::kymogram::Cycle;

const BINS: usize = 48;
/// A cycle is left out of the mean if it swings less than this share of what the large ones do.
const TYPICAL_SHARE: f32 = 0.7;

/// The mean of the values added, and their number.
#[derive(Clone, Copy, Default)]
pub struct Mean {
    pub value: f32,
    pub count: f32,
}

impl Mean {
    fn add(&mut self, value: f32) {
        self.count += 1.0;
        self.value += (value - self.value) / self.count;
    }
}

/// One fold, at one phase.
#[derive(Clone, Copy, Default)]
pub struct Bin {
    pub phase_cycles: Mean,
    /// Over the open frames.
    pub edge_px: Mean,
    pub clipped_share: Mean,
    pub wall_px: Mean,
    /// Over all frames.
    pub width_px: Mean,
}

impl Bin {
    pub fn open_share(&self) -> f32 {
        self.edge_px.count / self.phase_cycles.count
    }
}

pub struct Folded {
    /// Each fold's, in order of phase. None is empty. Folds in step have the same phases.
    pub bins: [Vec<Bin>; 2],
    pub is_in_step: bool,
    /// Where the line from which the edges were measured lies, leftward, once the drift is out.
    pub given_midline_px: f32,
    /// How far the openings move sideways during these cycles.
    pub drift_px: f32,
}

impl Folded {
    pub fn of(stretch: &Stretch, cycles: &[Cycle]) -> Self {
        let (is_in_step, cycles) = (stretch.is_in_step(), typical(stretch, cycles));
        let bins = [0, 1].map(|side| {
            let mut bins = vec![Bin::default(); BINS];
            for frame in cycles.iter().flat_map(|cycle| cycle.frames.clone()) {
                let phase = stretch.clocks[side].phase_cycles(frame);
                let bin = &mut bins[((phase * BINS as f32) as usize).min(BINS - 1)];
                match stretch.sight(frame) {
                    Sight::Open(edges) => {
                        bin.edge_px.add(edges[side].px);
                        bin.clipped_share.add(f32::from(edges[side].is_clipped));
                        // A fold on its own clock is paired with its mirror image.
                        bin.width_px.add(
                            edges[side].px + edges[if is_in_step { 1 - side } else { side }].px,
                        );
                    }
                    Sight::Shut if is_in_step => bin.width_px.add(0.0),
                    Sight::Shut => continue,
                }
                bin.phase_cycles.add(phase);
                stretch.wall_px(frame)[side].into_iter().for_each(|px| bin.wall_px.add(px));
            }
            bins.retain(|bin| bin.phase_cycles.count > 0.0);
            bins
        });
        let drifts = cycles.iter().map(|cycle| stretch.drift_px(cycle.frames.start)[0]);
        let drift_px = largest(drifts.clone()) - smallest(drifts.clone());
        Self {
            bins,
            is_in_step,
            drift_px,
            given_midline_px: -mean(drifts.map(f64::from)).unwrap_or(0.0) as f32,
        }
    }

    /// How far each fold's edge travels while it is seen.
    pub fn swings_px(&self) -> [f32; 2] {
        self.bins.each_ref().map(|bins| {
            let edges =
                bins.iter().filter(|bin| bin.open_share() > 0.0).map(|bin| bin.edge_px.value);
            (largest(edges.clone()) - smallest(edges)).max(0.01)
        })
    }

    pub fn width_range_px(&self) -> [f32; 2] {
        let widths = self.bins.iter().flatten().map(|bin| bin.width_px.value);
        [smallest(widths.clone()), largest(widths)]
    }

    /// Half the swing of the glottal width.
    pub fn swing_px(&self) -> f32 {
        let [narrowest, widest] = self.width_range_px();
        (0.5 * (widest - narrowest)).max(0.25)
    }

    /// Each open frame's edges, less the mean cycle's.
    pub fn residuals_px(&self, stretch: &Stretch, frames: Range<usize>) -> Vec<Option<[f32; 2]>> {
        let residual = |frame: usize| {
            let Sight::Open(edges) = stretch.sight(frame) else { return None };
            let of_side = |side: usize| {
                Some(
                    edges[side].px
                        - edge_at(&self.bins[side], stretch.clocks[side].phase_cycles(frame))?,
                )
            };
            Some([of_side(0)?, of_side(1)?])
        };
        frames.map(residual).collect()
    }
}

fn edge_at(bins: &[Bin], phase: f32) -> Option<f32> {
    let next = bins.partition_point(|bin| bin.phase_cycles.value < phase);
    let (before, after) = (bins[..next].last().or(bins.last())?, bins.get(next).or(bins.first())?);
    let since = |later: f32| (later - before.phase_cycles.value).rem_euclid(1.0);
    let share = (since(phase) / since(after.phase_cycles.value).max(1e-6)).min(1.0);
    Some(before.edge_px.value + share * (after.edge_px.value - before.edge_px.value))
}

/// Those in full swing. The small cycles of an onset would blur the mean.
fn typical<'a>(stretch: &Stretch, cycles: &'a [Cycle]) -> Vec<&'a Cycle> {
    let swing_px = |cycle: &Cycle| {
        let [trough_px, peak_px] = stretch.width_range_px(cycle);
        peak_px - trough_px
    };
    let large_px = quantile(cycles.iter().filter(|cycle| cycle.is_whole).map(swing_px), 0.75);
    let least_px = large_px.filter(|_| stretch.is_in_step()).map_or(0.0, |px| TYPICAL_SHARE * px);
    // In period doubling the small cycles stay in: each skews its flanks the other way.
    let is_typical = |&k: &usize| {
        cycles[k.saturating_sub(1)..]
            .iter()
            .take(k.min(1) + 2)
            .any(|near| swing_px(near) >= least_px)
    };
    (0..cycles.len()).filter(is_typical).map(|k| &cycles[k]).collect()
}
