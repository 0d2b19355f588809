//! What is kept of the ensemble as it moves on: its means and variances.

use super::allowance::{Moments, interval, lopsided};
use super::ensemble::{Ensemble, LOG_FREQUENCY};
use super::likelihood::in_contact;
use super::shape::{LOG_FREQUENCY_RATIO, LOG_LAG, LOG_UPPER_GAIN, MAX_LAG_PERIODS};
use crate::base::simd::{LANES, Lanes, positive_part};
use crate::base::stats::best_by;
use crate::folds::kalman::{self, BLOCKS, MEMBERS, Row, moments, row};
use crate::folds::model::{FourEdges, both};
use crate::folds::{Interval, SHOWN_PARTICLES};

/// The ensemble in one frame, in pixels and without the drift.
pub struct Smoothed {
    /// As if the folds could pass through each other.
    pub free: FourEdges<Moments>,
    pub met: FourEdges<f32>,
    left_share: f32,
    pub flow: Moments,
    pub midline: Moments,
    pub shown: [FourEdges<f32>; SHOWN_PARTICLES],
}

impl Smoothed {
    pub fn new(edges: &FourEdges<Row>, left_shares: &Row, midline_px: &Row) -> Self {
        let met: [FourEdges<Lanes>; BLOCKS] = std::array::from_fn(|b| {
            both(|level| in_contact(both(|side| edges[level][side][b]), left_shares[b]))
        });
        let width = |b: usize, level: usize| positive_part(met[b][level][0] + met[b][level][1]);
        Self {
            free: both(|level| both(|side| moments(&edges[level][side]))),
            met: both(|level| both(|side| kalman::mean(&row(|b| met[b][level][side])))),
            left_share: kalman::mean(left_shares),
            flow: moments(&row(|b| width(b, 0).fast_min(width(b, 1)))),
            midline: moments(midline_px),
            shown: std::array::from_fn(|k| {
                both(|level| both(|side| met[k / LANES][level][side].as_array()[k % LANES]))
            }),
        }
    }

    pub fn visible(&self, side: usize) -> f32 {
        self.met[0][side].min(self.met[1][side])
    }

    /// Of the motion.
    pub fn share(&self, side: usize) -> f32 {
        [self.left_share, 1.0 - self.left_share][side]
    }

    pub fn edge(
        &self,
        level: usize,
        side: usize,
        [allowance_px, overshoot_px]: [f32; 2],
    ) -> Interval {
        let free = self.free[level];
        let meeting = free[side].0 - self.share(side) * (free[0].0 + free[1].0);
        // Folds that are too wide or too narrow alike still meet in the same place.
        let [apart, met] = [
            lopsided(free[side], allowance_px, overshoot_px),
            interval((meeting, 0.25 * free[side].1), 0.5 * allowance_px),
        ];
        Interval::around(self.met[level][side], [apart.low.max(met.low), apart.high.max(met.high)])
    }
}

/// The ensemble at the end of a cycle, and what it expected at the start.
pub struct Outlook {
    /// The moments of each log, and the log in the member that came nearest to the cycle's frames.
    pub logs: [[(Moments, f32); 2]; 3],
    pub forecast_px: Vec<FourEdges<f32>>,
}

impl Outlook {
    pub fn new(
        ensemble: &Ensemble,
        periods_frames: [f32; 2],
        squared_errors: &Row,
        forecast_px: Vec<FourEdges<f32>>,
    ) -> Self {
        let member = |values: &Row, k: usize| values[k / LANES].as_array()[k % LANES];
        let best = best_by(0..MEMBERS, |&k| -member(squared_errors, k)).unwrap_or(0);
        let [frequency, ratio] = [LOG_FREQUENCY, LOG_FREQUENCY_RATIO].map(|k| ensemble.row(k));
        let longest = Lanes::splat(libm::logf(MAX_LAG_PERIODS));
        let logs = [
            both(|side| {
                let log_period = libm::logf(periods_frames[side]);
                row(|b| frequency[b] + ratio[b] * [0.5, -0.5][side] - log_period)
            }),
            both(|side| row(|b| ensemble.row(LOG_LAG + side)[b].fast_min(longest) - frequency[b])),
            both(|side| *ensemble.row(LOG_UPPER_GAIN + side)),
        ];
        Self {
            logs: logs.map(|pair| pair.map(|log| (moments(&log), member(&log, best)))),
            forecast_px,
        }
    }
}
