//! How far a real larynx may lie from the model, beyond what the ensemble's spread says.
//!
//! That spread tells how well the data fix the model, not how like a larynx the model is. These
//! standard deviations are added to it in quadrature. They were set so that 90% intervals hold the
//! truth nine times in ten on simulated larynges of other kinds: see `docs/validation.md`.

use crate::folds::Interval;

/// 90% of a Gaussian lies within this many standard deviations.
pub const REACH: f32 = 1.645;

#[derive(Clone, Copy)]
pub struct Allowance {
    /// As shares of a fold's peak.
    pub hidden_edge: f32,
    pub midline: f32,
    /// Outward only: of a hidden upper edge as a share of the peak, and of the log of ξ. Where real
    /// folds show their upper edge, it swings wider than the visible edges alone suggest.
    pub overshoot: f32,
    /// Of the logs of f, τ and ξ.
    pub parameters: [f32; 3],
    /// Of the closed share of the cycle, and of each sub-phase's share of that.
    pub closed_shares: [f32; 4],
}

/// What makes a cycle harder to read than a steady, well-sampled one.
#[derive(Clone, Copy)]
pub struct Circumstances {
    pub uses_wall: bool,
    pub is_in_step: bool,
    pub period_frames: f32,
    pub open_quotient: f32,
    /// The narrowest width, over the swing of the width.
    pub gap: f32,
    /// Between the folds, in the logs of their natural frequencies and of their scales.
    pub asymmetry: [f32; 2],
    /// How far the cycle is from the window's mean cycle, and that from any limit cycle, in swings.
    pub straying: f32,
    pub shape_misfit: f32,
    /// What the fitted edges miss of those in view, beyond noise, in peaks.
    pub edge_misfit: f32,
    /// Likewise of the medial wall's border.
    pub wall_misfit: f32,
}

impl Allowance {
    pub fn under(circumstances: Circumstances) -> Self {
        let Circumstances {
            period_frames,
            open_quotient,
            straying,
            shape_misfit,
            edge_misfit,
            wall_misfit,
            ..
        } = circumstances;
        let unseen = (0.5 - open_quotient).max(0.0);
        // Each adds to every allowance, in the shares given below.
        let troubles = [
            if circumstances.is_in_step { 0.0 } else { 0.36 },
            6.0 / (period_frames * period_frames),
            10.0 * unseen * unseen,
            (0.08 * circumstances.gap).sqrt().min(0.45),
            0.5 * straying,
            libm::hypotf(circumstances.asymmetry[0], 0.3 * circumstances.asymmetry[1]).min(0.15),
            shape_misfit,
            2.0 * edge_misfit,
            wall_misfit,
        ];
        let trouble = troubles.iter().map(|trouble| trouble * trouble).sum::<f32>().sqrt().min(1.0);
        let with = |[without_wall, with_wall]: [f32; 2], share: f32| {
            libm::hypotf(
                if circumstances.uses_wall { with_wall } else { without_wall },
                share * trouble,
            )
        };
        let sub_phase = with([0.09, 0.08], 0.4);
        Self {
            hidden_edge: with([0.03, 0.03], 0.3),
            midline: with([0.03; 2], 0.2),
            overshoot: if circumstances.uses_wall { wall_misfit } else { 0.4 },
            parameters: [with([0.04; 2], 0.2), with([0.06, 0.04], 0.65), with([0.08, 0.05], 0.6)],
            closed_shares: [with([0.035; 2], 0.1), sub_phase, sub_phase, sub_phase],
        }
    }
}

/// A mean and a variance.
pub type Moments = (f32, f32);

pub fn interval((mean, variance): Moments, allowance: f32) -> Interval {
    let reach = REACH * (variance + allowance * allowance).sqrt();
    Interval { estimate: mean, low: mean - reach, high: mean + reach }
}

pub fn lopsided(moments: Moments, allowance: f32, more_upward: f32) -> Interval {
    Interval {
        high: interval(moments, libm::hypotf(allowance, more_upward)).high,
        ..interval(moments, allowance)
    }
}
