//! The parameters that decide the shape of a cycle, apart from its pitch and size, and their prior.

use std::f32::consts::TAU;

use crate::base::simd::{self, Lanes};
use crate::folds::model::{Parameters, both};

/// Places in a [`Shape`]. Pairs take two, left then right.
pub const LOG_FREQUENCY_RATIO: usize = 0;
/// τ, in periods of the folds' mean natural frequency.
pub const LOG_LAG: usize = 1;
pub const LOG_UPPER_GAIN: usize = 3;
pub const REST_HALF_GAP: usize = 5;
pub const LOG_DAMPING_RATIO: usize = 6;
pub const UPPER_REST_OFFSET: usize = 7;
pub const COUNT: usize = 8;

pub type Shape = [Lanes; COUNT];

/// A lag of 0.14 cycle, a damping ratio of 0.12, and a glottis that narrows slightly upward.
const PRIOR_MEAN: [f32; COUNT] = [0.0, -1.966, -1.966, 0.0, 0.0, 0.4, -2.12, -0.04];
const PRIOR_SD: [f32; COUNT] = [0.04, 0.45, 0.45, 0.125, 0.125, 0.7, 0.35, 0.06];
/// Most larynges are near the mean in frequency ratio and upper gain, and a few far from it.
const TAIL_WEIGHT: [f32; COUNT] = [0.2, 0.0, 0.0, 0.2, 0.2, 0.0, 0.0, 0.0];
/// Where real folds show their upper edge, it mostly swings the wider.
const SKEW: [f32; COUNT] = [0.0, 0.0, 0.0, 0.3, 0.3, 0.0, 0.0, 0.0];
/// One person's two folds are alike in lag and in upper gain.
const FOLD_CORRELATION: f32 = 0.7;
pub const MAX_LAG_PERIODS: f32 = 0.45;
/// Euler steps longer than this, or more damped, would not be stable.
const MAX_RADIANS_PER_STEP: f32 = 0.6;
const MAX_DAMPING_RATIO: f32 = 1.0;

/// The departure from the prior's mean that independent standard normals stand for.
pub fn departure(standard: impl Fn(usize) -> Lanes) -> Shape {
    let mut shape: Shape = std::array::from_fn(standard);
    let own_share = (1.0 - FOLD_CORRELATION * FOLD_CORRELATION).sqrt();
    for left in [LOG_LAG, LOG_UPPER_GAIN] {
        shape[left + 1] = shape[left] * FOLD_CORRELATION + shape[left + 1] * own_share;
    }
    std::array::from_fn(|k| {
        let stretch =
            shape[k] * shape[k] * TAIL_WEIGHT[k] + simd::positive_part(shape[k]) * SKEW[k] + 1.0;
        shape[k] * stretch * PRIOR_SD[k]
    })
}

/// Of the interval that reaches so many standard deviations each way.
pub const fn prior_width(place: usize, reach: f32) -> f32 {
    reach * (2.0 + reach * (2.0 * reach * TAIL_WEIGHT[place] + SKEW[place])) * PRIOR_SD[place]
}

pub fn from_standard(standard: impl Fn(usize) -> Lanes) -> Shape {
    let departure = departure(standard);
    std::array::from_fn(|k| departure[k] + PRIOR_MEAN[k])
}

/// The model's parameters, for steps of `periods_per_step` and a history of `history_steps`.
#[inline(always)]
pub fn parameters(shape: &Shape, periods_per_step: [Lanes; 2], history_steps: usize) -> Parameters {
    let at_most = |value: Lanes, most: f32| value.fast_min(Lanes::splat(most));
    let ratio = simd::exp(shape[LOG_FREQUENCY_RATIO] * 0.5);
    let mean_upper_gain = simd::exp((shape[LOG_UPPER_GAIN] + shape[LOG_UPPER_GAIN + 1]) * 0.5);
    let own_periods = [periods_per_step[0] * ratio, periods_per_step[1] / ratio];
    Parameters {
        radians_per_step: both(|side| at_most(own_periods[side] * TAU, MAX_RADIANS_PER_STEP)),
        lag_steps: both(|side| {
            let lag = at_most(simd::exp(shape[LOG_LAG + side]), MAX_LAG_PERIODS);
            at_most(lag / periods_per_step[side], (history_steps - 1) as f32).fast_max(Lanes::ONE)
        }),
        upper_gain: both(|side| simd::exp(shape[LOG_UPPER_GAIN + side])),
        damping_ratio: at_most(simd::exp(shape[LOG_DAMPING_RATIO]), MAX_DAMPING_RATIO),
        rest_half_gap: shape[REST_HALF_GAP],
        // ξ scales the upper edges' motion, and not the gap at which they rest.
        upper_rest_offset: shape[UPPER_REST_OFFSET]
            + shape[REST_HALF_GAP] * (Lanes::ONE / mean_upper_gain - 1.0),
    }
}
