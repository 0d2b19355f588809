//! How freely the tracked larynges may change in each cycle: as freely as the record does there.
//!
//! A steady voice is then held to its limit cycle, which is what reveals the hidden edges, and an
//! onset or a second pitch is still followed.

use std::ops::Range;

use super::folded::Folded;
use super::stretch::Stretch;
use crate::base::stats::{mean, quantile};
use crate::kymogram::Cycle;

/// No edge is taken to be known better than either of these.
const LEAST_NOISE_SWINGS: f32 = 0.03;
const LEAST_NOISE_PX: f32 = 0.2;

/// Standard deviations for one cycle.
#[derive(Clone, Copy)]
pub struct Unrest {
    /// Of both folds' velocity and of each fold's own, as shares of its amplitude.
    pub shared_kick: f32,
    pub own_kick: f32,
    /// As a share of the prior's.
    pub shape: f32,

    /// Of the logs of the frequency, of both folds' scale, and of each fold's own.
    pub pitch: f32,
    pub size: f32,
    pub balance: f32,
    pub midline_px: f32,
    pub abduction_px: f32,
}

/// How a window's frames scatter about its mean cycle.
pub struct Scatter<'a> {
    stretch: &'a Stretch<'a>,
    folded: &'a Folded,
    /// Of one edge, from frame to frame.
    pub noise_px: f32,
    pub swing_px: f32,
}

impl<'a> Scatter<'a> {
    pub fn new(stretch: &'a Stretch, folded: &'a Folded, frames: Range<usize>) -> Self {
        // A wave at the voice's pitch, of whatever size, cancels in this sum of three frames.
        let gain = 2.0 * libm::cosf(std::f32::consts::TAU / stretch.period_frames(frames.start));
        let residuals = folded.residuals_px(stretch, frames);
        let jolts = residuals.windows(3).filter_map(|run| {
            let [a, b, c] = [run[0]?, run[1]?, run[2]?];
            Some([0, 1].map(|side| (a[side] - gain * b[side] + c[side]).abs()))
        });
        // Two thirds of a Gaussian lie within its standard deviation.
        let noise_px = quantile(jolts.flatten(), 0.68).unwrap_or(0.0) / (2.0 + gain * gain).sqrt();
        let swing_px = folded.swing_px();
        Self {
            stretch,
            folded,
            noise_px: noise_px.max(LEAST_NOISE_SWINGS * swing_px).max(LEAST_NOISE_PX),
            swing_px,
        }
    }

    pub fn beyond_noise_px(&self, error_px: f32) -> f32 {
        (error_px * error_px - self.noise_px * self.noise_px).max(0.0).sqrt()
    }

    /// How far a cycle lies from the mean cycle, beyond noise, in swings. At most one.
    pub fn straying(&self, cycle: &Cycle) -> f32 {
        let residuals = self.folded.residuals_px(self.stretch, cycle.frames.clone());
        let squares = residuals.into_iter().flatten().flatten().map(|px| f64::from(px * px));
        // Twice the noise, since a cycle has few frames to measure it by.
        let excess = mean(squares).unwrap_or(0.0) as f32 - 2.0 * self.noise_px * self.noise_px;
        (excess.max(0.0).sqrt() / self.swing_px).min(1.0)
    }

    /// `before` is the last cycle tracked.
    pub fn unrest(&self, before: Option<&Cycle>, cycle: &Cycle) -> Unrest {
        let is_in_step = self.stretch.is_in_step();
        let [growth, widening_px, mistiming] = match before {
            Some(before) if is_in_step && before.is_whole && cycle.is_whole => {
                self.changes(before, cycle)
            }
            _ => [0.0; 3],
        };
        // Each is a steady voice's value, in quadrature with a share of what the record shows.
        let (with, straying) = (libm::hypotf, self.straying(cycle));
        let start = if before.is_none() { 2.0 } else { 1.0 };
        let kick = start * with(0.5, 2.0 * straying);
        Unrest {
            shared_kick: 0.8 * kick,
            own_kick: with(0.6 * kick, if is_in_step { 0.0 } else { 1.5 }),
            shape: 0.1,
            pitch: start * with(0.008, 0.5 * mistiming),
            size: start * with(0.01, 0.7 * growth),
            balance: with(0.005, 0.1 * straying),
            midline_px: self.swing_px * with(0.003, 0.1 * straying),
            abduction_px: with(0.05 * straying * self.swing_px, 0.5 * widening_px),
        }
    }

    /// In the log of the swing, in the trough, and in the log of the period from the usual.
    fn changes(&self, before: &Cycle, cycle: &Cycle) -> [f32; 3] {
        let ranges_px = [before, cycle].map(|cycle| self.stretch.width_range_px(cycle));
        let [last_swing, swing] =
            ranges_px.map(|[trough, peak]| (peak - trough).max(0.05 * self.swing_px));
        let usual_frames = self.stretch.period_frames(cycle.middle_frame() as usize);
        let log = |ratio: f32| libm::logf(ratio).clamp(-1.0, 1.0);
        [
            log(swing / last_swing),
            ranges_px[1][0] - ranges_px[0][0],
            log(cycle.period_frames as f32 / usual_frames),
        ]
    }
}
