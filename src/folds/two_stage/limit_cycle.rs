//! The cycle that eight larynges of given shapes settle into.

use super::shape::{self, MAX_LAG_PERIODS, Shape};
use super::wave::{Phase, Phasor, Wave};
use crate::base::simd::Lanes;
use crate::folds::model::{FourEdges, Integrator, State, both};

/// In a period of the folds' mean natural frequency.
pub const STEPS_PER_PERIOD: usize = 32;
const HISTORY_STEPS: usize = (MAX_LAG_PERIODS * STEPS_PER_PERIOD as f32) as usize + 2;
const RUN_IN_STEPS: usize = 7 * STEPS_PER_PERIOD;
/// A cycle may take from this many steps to that many.
const CYCLE_STEPS: [usize; 2] = [STEPS_PER_PERIOD * 6 / 10, STEPS_PER_PERIOD * 13 / 10];
/// Enough to hold two crests.
const WATCHED_STEPS: usize = 2 * CYCLE_STEPS[1] + 2;
pub const STEPS: usize = RUN_IN_STEPS + WATCHED_STEPS;
/// In G. A smaller swing is a ring-down, not a voice.
const MIN_AMPLITUDE: f32 = 0.08;

#[derive(Clone, Copy)]
pub struct LimitCycle {
    /// In G.
    edges: FourEdges<Wave>,
    /// The part of each edge's second harmonic that is distortion.
    overtones: FourEdges<Phasor>,
    /// In periods of the folds' mean natural frequency.
    pub duration: Lanes,
    /// A mask. In the other lanes the values are finite, and mean nothing.
    pub oscillates: Lanes,
}

impl LimitCycle {
    /// `distortion` is a second harmonic that the model lacks, as a share of the first: in all four
    /// edges, and then more in the upper two.
    pub fn of(shape: &Shape, distortion: [Phasor; 2], integrator: &mut Integrator) -> Self {
        let step = Lanes::splat((STEPS_PER_PERIOD as f32).recip());
        let parameters = shape::parameters(shape, [step; 2], HISTORY_STEPS);
        // The less damping, the wider the final swing, and the longer it takes to get there.
        let kick = Lanes::splat(0.2) / parameters.damping_ratio + 0.6;
        let mut state =
            State { lower_edge: [parameters.rest_half_gap + kick; 2], ..State::default() };
        let mut history = [state.lower_edge; HISTORY_STEPS];
        let mut watched = [FourEdges::default(); WATCHED_STEPS];
        integrator.advance(&parameters, &mut state, &mut history, RUN_IN_STEPS, &mut watched[..1]);
        integrator.advance(&parameters, &mut state, &mut history, 1, &mut watched);

        let found_steps = steps_between_last_crests(&watched);
        let [shortest, longest] = CYCLE_STEPS.map(|steps| Lanes::splat(steps as f32));
        let is_timely = found_steps.simd_gt(shortest) & found_steps.simd_lt(longest);
        let steps = is_timely.select(found_steps, longest);
        let last = watched.iter().rev().take(CYCLE_STEPS[1]).map(|edges| edges[0]);
        let lower = Wave::of_last_period(last, steps);
        let upper = both(|side| {
            let delay = Phasor::at(-parameters.lag_steps[side] / steps).powers();
            let delayed = lower[side].starting_at(&delay).raised(parameters.upper_rest_offset);
            delayed.scaled(parameters.upper_gain[side])
        });
        let mut shares = [distortion[0]; 2];
        shares[1].gather(distortion[1], Lanes::ONE);
        let pure = [lower, upper];
        let overtones = both(|level| both(|side| pure[level][side].overtone(shares[level])));
        let edges =
            both(|level| both(|side| pure[level][side].with_overtone(overtones[level][side])));
        let mut cycle = Self { edges, overtones, duration: steps * step, oscillates: is_timely };
        cycle.oscillates &= cycle.amplitude().simd_gt(Lanes::splat(MIN_AMPLITUDE));
        cycle
    }

    #[inline(always)]
    pub fn at(&self, phase: &Phase) -> FourEdges<Lanes> {
        both(|level| both(|side| self.edges[level][side].at(phase)))
    }

    #[inline(always)]
    pub fn upper_at(&self, phase: &Phase) -> [Lanes; 2] {
        both(|side| self.edges[1][side].at(phase))
    }

    /// What the distortion adds to one fold's lower and upper edge.
    #[inline(always)]
    pub fn distortion_at(&self, side: usize, phase: &Phase) -> [Lanes; 2] {
        both(|level| self.overtones[level][side].times(phase[1]).re)
    }

    /// Where the model itself has a lower edge.
    pub fn undistorted_at(&self, side: usize, phase: &Phase) -> Lanes {
        self.edges[0][side].at(phase) - self.distortion_at(side, phase)[0]
    }

    /// Makes `phase` the new zero.
    pub fn start_at(&mut self, phase: &Phase) {
        self.edges = self.edges.map(|level| level.map(|wave| wave.starting_at(phase)));
        self.overtones = self.overtones.map(|level| level.map(|overtone| overtone.times(phase[1])));
    }

    /// Of the lower edges, in G.
    pub fn amplitude(&self) -> Lanes {
        let [left, right] = self.edges[0].map(|wave| wave.harmonics[0].length());
        (left + right) * 0.5
    }
}

/// Of the width between the lower edges. Negative or very large with fewer than two crests.
fn steps_between_last_crests(edges: &[FourEdges<Lanes>]) -> Lanes {
    let width = |step: usize| edges[step][0][0] + edges[step][0][1];
    let [mut earlier, mut later] = [Lanes::splat(-1e3); 2];
    let mut rise = width(1) - width(0);
    for step in 2..edges.len() {
        let next_rise = width(step) - width(step - 1);
        let is_crest = rise.simd_gt(Lanes::ZERO) & next_rise.simd_le(Lanes::ZERO);
        earlier = is_crest.select(later, earlier);
        later = is_crest.select(rise / (rise - next_rise) + step as f32, later);
        rise = next_rise;
    }
    later - earlier
}

#[cfg(test)]
mod tests {
    use super::super::wave::phase;
    use super::*;

    fn settle(lag_periods: f32, damping_ratio: f32) -> LimitCycle {
        let lag = libm::logf(lag_periods);
        let shape =
            [0.0, lag, lag, 0.0, 0.0, 0.3, libm::logf(damping_ratio), 0.0].map(Lanes::splat);
        LimitCycle::of(&shape, Default::default(), &mut Integrator::default())
    }

    #[test]
    fn the_paper_s_larynx_has_its_nominal_pitch_and_peak_and_a_damped_one_with_little_lag_stops() {
        let cycle = settle(0.15, 0.1);
        assert!(cycle.oscillates.all());
        assert!((cycle.duration.to_array()[0] * 1.08 - 1.0).abs() < 0.03);
        let visible = (0..100).map(|k| {
            let [lower, upper] = cycle.at(&phase(k as f32 / 100.0)).map(|level| level[0]);
            lower.fast_min(upper).to_array()[0]
        });
        assert!((crate::base::stats::largest(visible) - 2.6).abs() < 0.3);
        assert!(settle(0.03, 0.4).oscillates.none());
    }
}
