//! The second contour: the outer border of the grey medial wall, which is the fold's upper edge.
//!
//! While the folds close, the camera looks past the upper edge onto the wall that slopes down to
//! the lower one. The border leaves the visible edge at its peak, and is followed from there. A
//! step counts only if what lies inside it is darker than that tissue is while the folds open,
//! which tells a wall from a glint, a vessel or a shadow.

use std::f32::consts::TAU;

use super::{Cues, Cycle, Level, Segmentation, Side, frames_of};
use crate::base::stats::{best_by, interpolate, largest, quantile, smallest};

/// The tissue's usual levels are taken over this many cycles.
const BATCH_CYCLES: usize = 24;
/// The step at the border, and the wall's darkening, as shares of that from lumen to fold.
const MIN_STEP_SHARE: f32 = 0.1;
/// Likewise in units of the noise, and in grey levels.
const MIN_STEP_NOISES: f32 = 2.5;
const MIN_STEP_LEVELS: f32 = 5.0;
/// A nearer border cannot be told from the blur of the visible edge.
const MIN_WALL_PX: f32 = 2.0;
const GLINT_PX: usize = 3;
/// The search reaches this many times the visible edge's peak.
const REACH: f32 = 2.2;

/// In each frame, outward from the midline.
pub fn find_wall(segmentation: &Segmentation, cues: &Cues) -> Vec<[Option<f32>; 2]> {
    let mut wall_px = vec![[None; 2]; cues.edges_px.len()];
    for cycles in &cues.stretches {
        for (batch, own) in cycles.chunks(BATCH_CYCLES).enumerate() {
            // A short last batch borrows from the one before.
            let end = batch * BATCH_CYCLES + own.len();
            let known = &cycles[end.saturating_sub(BATCH_CYCLES)..end];
            for side in Side::BOTH {
                let Some(fold) = Fold::new(segmentation, cues, known, side) else { continue };
                for (frame, px) in own.iter().filter(|c| c.is_whole).flat_map(|c| fold.follow(c)) {
                    wall_px[frame][side as usize] = Some(px);
                }
            }
        }
    }
    wall_px
}

/// One fold's half of the kymogram.
struct Fold<'a> {
    segmentation: &'a Segmentation,
    cues: &'a Cues,
    side: Side,
    /// The upper surface's level at each distance from the midline.
    surface: Vec<f32>,
    least_step: f32,
}

impl<'a> Fold<'a> {
    fn new(
        segmentation: &'a Segmentation,
        cues: &'a Cues,
        cycles: &[Cycle],
        side: Side,
    ) -> Option<Self> {
        let mut fold = Self { segmentation, cues, side, surface: Vec::new(), least_step: 0.0 };
        let frames = frames_of(cycles);
        let peak_px = largest(frames.clone().map(|frame| fold.edge_px(frame)));
        let opening: Vec<usize> = frames
            .filter(|&frame| cues.classes[frame][side as usize] == Some(Level::Upper))
            .collect();
        let surface_at = |px: usize| {
            let covered =
                opening.iter().filter(|&&frame| fold.edge_px(frame) + MIN_WALL_PX < px as f32);
            quantile(covered.map(|&frame| fold.level(frame, px as f32)), 0.3)
        };
        let mut surface: Vec<_> = (0..(REACH * peak_px) as usize + 6).map(surface_at).collect();
        let nearest = surface.iter().position(Option::is_some)?;
        let innermost = surface[nearest];
        surface[..nearest].fill(innermost);

        let middle_level = |cycle: &Cycle| {
            let frame = cues.crossing_frame(cycle, side) as usize;
            fold.level(frame, fold.edge_px(frame) - 0.5 * cues.width_px(frame))
        };
        let lumen_level = quantile(cycles.iter().map(middle_level), 0.5)?;
        let surface: Vec<f32> = surface.into_iter().flatten().collect();
        // A glint that stays in one place is no part of the surface's level.
        fold.surface = (0..surface.len())
            .map(|px| smallest(surface[px..].iter().take(GLINT_PX).copied()))
            .collect();
        let outermost_px = fold.surface.len() as f32;
        let flicker = opening.windows(2).map(|pair| {
            (fold.level(pair[0], outermost_px) - fold.level(pair[1], outermost_px)).abs()
        });
        let least_step = (MIN_STEP_NOISES * quantile(flicker, 0.5)?).max(MIN_STEP_LEVELS);
        fold.least_step =
            least_step.max(MIN_STEP_SHARE * (interpolate(&fold.surface, peak_px) - lumen_level));
        Some(fold)
    }

    fn edge_px(&self, frame: usize) -> f32 {
        self.cues.edges_px[frame][self.side as usize]
    }

    fn column(&self, frame: usize, outward_px: f32) -> f32 {
        self.segmentation.midline_px[frame] + self.side.outward() * outward_px
    }

    fn level(&self, frame: usize, outward_px: f32) -> f32 {
        interpolate(self.segmentation.kymogram.row(frame), self.column(frame, outward_px))
    }

    /// From the cycle's peak until the border is lost. One frame alone is no border.
    fn follow(&self, cycle: &Cycle) -> Vec<(usize, f32)> {
        let peak_px = self.cues.peak_px(cycle, self.side);
        let swing_px = peak_px - smallest(cycle.frames.clone().map(|frame| self.edge_px(frame)));
        let radians_per_frame = TAU / cycle.period_frames as f32;
        let speed_px = radians_per_frame * swing_px;
        let rises =
            cycle.frames.clone().skip(2).map(|frame| self.edge_px(frame) - self.edge_px(frame - 2));
        let opening_speed_px = 0.5 * largest(rises).max(0.0);
        let crossing = self.cues.crossing_frame(cycle, self.side);
        let mut found: Vec<(usize, f32)> = Vec::new();
        let last_frame = (crossing + 0.6 * cycle.period_frames) as usize;
        for frame in crossing as usize + 1..=last_frame.min(self.cues.edges_px.len() - 1) {
            let (since, last_px) =
                found.last().map_or((crossing, peak_px), |&(k, px)| (k as f64, px));
            let waited = (frame as f64 - since) as f32;
            let patience = if found.is_empty() { 0.2 } else { 0.04 } * cycle.period_frames as f32;
            if waited > patience.max(2.0)
                || self.cues.classes[frame][self.side as usize] == Some(Level::Upper)
            {
                break;
            }
            // Once the border's speed is known, only its acceleration is in doubt.
            let (expected_px, reach_px) = match found[..] {
                [.., (a, from_px), (b, to_px)] => (
                    last_px + (to_px - from_px) * waited / (b - a) as f32,
                    2.0 + speed_px * radians_per_frame * waited * waited,
                ),
                _ => (last_px, 1.0 + opening_speed_px * waited),
            };
            let within = [expected_px - reach_px, expected_px + reach_px];
            found.extend(self.border(frame, within).map(|px| (frame, px)));
        }
        if found.len() < 2 && cycle.period_frames > 12.0 {
            found.clear();
        }
        found
    }

    fn border(&self, frame: usize, [nearest_px, farthest_px]: [f32; 2]) -> Option<f32> {
        // Whole pixels, so that no interpolation blurs the step further.
        let start_px = self.edge_px(frame) + 1.0;
        let start_px =
            start_px + (-self.side.outward() * self.column(frame, start_px)).rem_euclid(1.0);
        let count =
            ((farthest_px + 3.0).min(self.surface.len() as f32) - start_px).max(0.0) as usize;
        let levels: Vec<f32> = (0..count).map(|k| self.level(frame, start_px + k as f32)).collect();
        let darkening = |k: usize| interpolate(&self.surface, start_px + k as f32) - levels[k];

        // The wall's level is read at `k`, and the surface's from two pixels farther out.
        let outside = |k: usize| 0.5 * (levels[k + 2] + levels[k + 3]);
        let step = |k: usize| (outside(k) - levels[k]).min(darkening(k) - darkening(k + 3));
        // The lumen's own edge must have levelled off before this step begins.
        let is_shelf = |k: usize| {
            let steepest = (levels[k + 1] - levels[k]).max(levels[k + 2] - levels[k + 1]);
            levels[..=k].windows(2).any(|pair| pair[1] - pair[0] < 0.6 * steepest)
                || levels[k + 1] - levels[k] < 0.7 * (levels[k + 2] - levels[k + 1])
        };
        let candidates = (0..count.saturating_sub(3))
            .filter(|&k| start_px + k as f32 + 2.0 >= nearest_px && is_shelf(k))
            .filter(|&k| step(k).min(darkening(k)) > self.least_step)
            .filter(|&k| (0..=k).map(darkening).sum::<f32>() > 0.5 * self.least_step * k as f32);
        let k = best_by(candidates, |&k| step(k).min(levels[k + 2] - levels[k]))?;

        let inside = if k > 0 {
            levels[k].min(levels[k - 1]).max(levels[k] - self.least_step)
        } else {
            levels[k]
        };
        let surface = interpolate(&self.surface, start_px + k as f32 + 2.0);
        // A glint just outside is brighter than the step.
        let half_way = 0.5 * (inside + outside(k).min(surface + self.least_step));
        let j = (k..k + 3).find(|&j| levels[j] <= half_way && half_way < levels[j + 1])?;
        let px = start_px + j as f32 + (half_way - levels[j]) / (levels[j + 1] - levels[j]);
        (nearest_px.max(self.edge_px(frame) + MIN_WALL_PX)..=farthest_px)
            .contains(&px)
            .then_some(px)
    }
}
