//! The ensemble → estimates, with intervals that allow for the model's own error.

use std::ops::Range;

use super::allowance::{Allowance, Circumstances, REACH, interval, lopsided};
use super::posterior::Draws;
use super::shape::{self, LOG_FREQUENCY_RATIO, LOG_LAG, LOG_UPPER_GAIN};
use super::snapshot::{Outlook, Smoothed};
use super::stretch::{Sight, Stretch};
use super::unrest::Scatter;
use super::wave::phase;
use crate::base::simd::Lanes;
use crate::base::stats::mean;
use crate::folds::kalman::{self, BLOCKS, MEMBERS, Row, moments, row};
use crate::folds::model::{FourEdges, both};
use crate::folds::scores::{SHUT_SHARE, closed_frames};
use crate::folds::{CycleFit, Estimate, FrameFit, MIN_FRAMES_PER_CYCLE, Parameter};
use crate::kymogram::Cycle;

/// The log of high over low in the 90% prior interval of f, τ and ξ. That of f is the paper's.
pub const PRIOR_LOG_WIDTHS: [f32; 3] =
    [0.345, shape::prior_width(LOG_LAG, REACH), shape::prior_width(LOG_UPPER_GAIN, REACH)];
/// Tracking sees the first stage's frames again, so it may narrow a parameter only this far.
const KEPT_VARIANCE: f32 = 0.4;
/// No limit cycle is like a mean cycle that it misses by more than this share of the swing.
const MAX_SHAPE_MISFIT: f32 = 0.12;
/// Nor does the tracker fit a cycle whose edges it misses by more than this share of the peak.
const MAX_EDGE_MISFIT: f32 = 0.15;

fn rms(values: impl Iterator<Item = f32>) -> Option<f32> {
    mean(values.map(|value| f64::from(value * value))).map(|square| square.sqrt() as f32)
}

/// What a window's cycles share.
pub struct Summary<'a> {
    stretch: &'a Stretch<'a>,
    scatter: &'a Scatter<'a>,
    uses_wall: [bool; 2],
    wall_misfit: f32,
    shape_misfit: f32,
    asymmetry: [f32; 2],
    /// The first stage's: of the closed shares, and of the logs of f, τ and ξ.
    closed_share_variances: [f32; 4],
    least_variances: [[f32; 2]; 3],
}

impl<'a> Summary<'a> {
    pub fn new(
        stretch: &'a Stretch,
        scatter: &'a Scatter,
        draws: &[Draws; BLOCKS],
        uses_wall: [bool; 2],
        frames: Range<usize>,
        smoothed: &[Smoothed],
    ) -> Self {
        let variance = |k: usize| moments(&row(|b| draws[b].shape[k])).1 * KEPT_VARIANCE;
        let left_share = kalman::mean(&row(|b| draws[b].matched.placement.left_share()));
        let wall_errors = frames.zip(smoothed).flat_map(|(frame, smoothed)| {
            both(|side| {
                Some(
                    stretch.wall_px(frame)[side].filter(|_| uses_wall[side])?
                        - smoothed.met[1][side],
                )
            })
        });
        // The border is read less sharply than the visible edge.
        let wall_error_px = 0.5 * rms(wall_errors.flatten()).unwrap_or(0.0);
        Self {
            stretch,
            scatter,
            uses_wall,
            wall_misfit: 2.0 * scatter.beyond_noise_px(wall_error_px) / scatter.swing_px,
            shape_misfit: scatter.beyond_noise_px(Draws::mean_misfit_px(draws)) / scatter.swing_px,
            asymmetry: [
                kalman::mean(&row(|b| draws[b].shape[LOG_FREQUENCY_RATIO])),
                libm::logf(left_share / (1.0 - left_share)),
            ],
            closed_share_variances: closed_share_variances(draws),
            least_variances: [
                [0.0; 2],
                both(|side| variance(LOG_LAG + side)),
                both(|side| variance(LOG_UPPER_GAIN + side)),
            ],
        }
    }

    /// `smoothed` holds the cycle's frames.
    pub fn cycle(
        &self,
        cycle: &Cycle,
        smoothed: &[Smoothed],
        outlook: Outlook,
    ) -> (CycleFit, Vec<FrameFit>) {
        let peak_px = 0.5 * cycle.peak_width_px.max(0.5);
        let error_px = self.error_px(cycle.frames.clone(), smoothed);
        let [trough_px, _] = self.stretch.width_range_px(cycle);
        let edge_misfit = self.scatter.beyond_noise_px(error_px) / peak_px;
        let allowances = both(|side| {
            Allowance::under(Circumstances {
                uses_wall: self.uses_wall[side],
                wall_misfit: self.wall_misfit,
                is_in_step: self.stretch.is_in_step(),
                period_frames: cycle.period_frames as f32,
                open_quotient: if cycle.is_whole { cycle.open_quotient() as f32 } else { 1.0 },
                gap: trough_px / (2.0 * peak_px - trough_px).max(0.1),
                straying: self.scatter.straying(cycle),
                shape_misfit: self.shape_misfit,
                asymmetry: self.asymmetry,
                edge_misfit,
            })
        });
        let frames = (cycle.frames.clone().zip(smoothed).zip(outlook.forecast_px))
            .map(|((frame, smoothed), forecast_px)| {
                self.frame(frame, smoothed, forecast_px, &allowances, [error_px, peak_px])
            })
            .collect();
        let widths: Vec<FourEdges<f32>> = smoothed
            .iter()
            .map(|frame| frame.free.map(|[left, right]| [left.0 + right.0, 0.0]))
            .collect();
        let parameters = std::array::from_fn(|k| {
            both(|side| {
                let ((mean, variance), best) = outlook.logs[k][side];
                let spread = (mean, variance.max(self.least_variances[k][side]));
                let Allowance { parameters, overshoot, .. } = allowances[side];
                let upward = if k == Parameter::UpperGain as usize { overshoot } else { 0.0 };
                let log = lopsided(spread, parameters[k], upward);
                Estimate { interval: log.map(libm::expf), best: libm::expf(best) }
            })
        });
        let is_well_seen = cycle.is_whole && cycle.period_frames >= MIN_FRAMES_PER_CYCLE;
        let fit = CycleFit {
            parameters,
            effective_particles: MEMBERS as f32,
            is_locking_in: false,
            is_poor: self.shape_misfit > MAX_SHAPE_MISFIT
                || (is_well_seen && edge_misfit > MAX_EDGE_MISFIT),
            closed_frames: closed_frames(&widths, SHUT_SHARE * 2.0 * peak_px),
            closed_share_reach: Some(std::array::from_fn(|k| {
                interval(
                    (0.0, self.closed_share_variances[k]),
                    allowances[0].closed_shares[k].max(allowances[1].closed_shares[k]),
                )
                .high
            })),
        };
        (fit, frames)
    }

    /// The RMS error of the edges in view.
    fn error_px(&self, frames: Range<usize>, smoothed: &[Smoothed]) -> f32 {
        let errors =
            frames.zip(smoothed).filter_map(|(frame, smoothed)| match self.stretch.sight(frame) {
                Sight::Open(edges) => Some(both(|side| smoothed.visible(side) - edges[side].px)),
                Sight::Shut => None,
            });
        rms(errors.flatten()).unwrap_or(self.scatter.noise_px)
    }

    fn frame(
        &self,
        frame: usize,
        smoothed: &Smoothed,
        forecast_px: FourEdges<f32>,
        allowances: &[Allowance; 2],
        [seen_px, peak_px]: [f32; 2],
    ) -> FrameFit {
        let drift_px = self.stretch.drift_px(frame);
        let is_open = matches!(self.stretch.sight(frame), Sight::Open(_));
        let edge = |level: usize, side: usize| {
            // Where the two edges cross, either may be the hidden one.
            let lead_px = smoothed.free[1 - level][side].0 - smoothed.free[level][side].0;
            let own_peak_px = peak_px * 2.0 * smoothed.share(side);
            let hidden_px = allowances[side].hidden_edge * own_peak_px.max(peak_px);
            let allowance_px =
                if is_open && lead_px > hidden_px { seen_px } else { hidden_px.max(seen_px) };
            // The overshoot grows as the upper edge draws away from the lower.
            let overshoot_px = (level as f32 * allowances[side].overshoot * own_peak_px)
                .min(-3.0 * lead_px)
                .max(0.0);
            smoothed.edge(level, side, [allowance_px, overshoot_px]).map(|px| px + drift_px[side])
        };
        let flow_allowance_px = if is_open { 2.0 * seen_px } else { 0.0 };
        FrameFit {
            edges_px: both(|level| both(|side| edge(level, side))),
            forecast_px,
            flow_px: interval(smoothed.flow, flow_allowance_px).map(|px| px.max(0.0)),
            midline_px: interval(smoothed.midline, allowances[0].midline * peak_px)
                .map(|px| px + drift_px[0]),
            particles: smoothed.shown.map(|edges| {
                both(|level| both(|side| FrameFit::eighths(edges[level][side] + drift_px[side])))
            }),
        }
    }
}

/// Over the draws' limit cycles.
fn closed_share_variances(draws: &[Draws; BLOCKS]) -> [f32; 4] {
    let mut counts = [Row::default(); 3];
    for phase in (0..64).map(|k| phase(k as f32 / 64.0)) {
        for (block, Draws { matched, .. }) in draws.iter().enumerate() {
            let [lower, upper] = matched.cycle.at(&phase).map(|level| {
                let [left, right] = matched.placement.px(level);
                (left + right).simd_le(Lanes::ZERO)
            });
            for (count, is_in) in
                counts.iter_mut().zip([lower & !upper, lower & upper, !lower & upper])
            {
                count[block] += is_in & Lanes::ONE;
            }
        }
    }
    let total = row(|b| (counts[0][b] + counts[1][b] + counts[2][b]).fast_max(Lanes::ONE));
    let [d, e, f] = counts.map(|count| row(|b| count[b] / total[b]));
    [total.map(|count| count / 64.0), d, e, f].map(|share| moments(&share).1)
}
