//! The phase and the pitch of a run of cycles, in every frame.

use crate::base::stats::{piecewise_linear, quantile};
use crate::kymogram::Cycle;

/// The pitch is a median over this many cycles each way, which drops jitter and keeps a jump.
const PITCH_REACH_CYCLES: usize = 2;

#[derive(Clone)]
pub struct Clock {
    /// Frames at which the phase is a whole number of cycles, and that number.
    pulses: Vec<(f64, f64)>,
    periods: Vec<(f64, f64)>,
}

impl Clock {
    /// `None` if no cycle is whole.
    pub fn of<'a>(cycles: impl Iterator<Item = &'a Cycle>) -> Option<Self> {
        let pulses: Vec<(f64, f64)> =
            cycles.filter_map(|cycle| Some((cycle.centre_frame?, cycle.period_frames))).collect();
        (!pulses.is_empty()).then(|| Self::through(&pulses))
    }

    /// Each pulse is its frame and its period. There is one at least.
    pub fn through(pulses: &[(f64, f64)]) -> Self {
        let steadied = |k: usize| {
            let near = &pulses[k.saturating_sub(PITCH_REACH_CYCLES)
                ..(k + 1 + PITCH_REACH_CYCLES).min(pulses.len())];
            (
                pulses[k].0,
                quantile(near.iter().map(|pulse| pulse.1 as f32), 0.5).map_or(1.0, f64::from),
            )
        };
        let periods: Vec<_> = (0..pulses.len()).map(steadied).collect();
        let mut counted = vec![(pulses[0].0, 0.0)];
        for (k, pair) in periods.windows(2).enumerate() {
            // Where two pitches beat, a pulse can go missing.
            let cycles = (pair[1].0 - pair[0].0) / pair[0].1.max(pair[1].1);
            counted.push((pair[1].0, counted[k].1 + cycles.round().max(1.0)));
        }
        Self { pulses: counted, periods }
    }

    /// From 0 to 1, starting at the centre of an opening.
    pub fn phase_cycles(&self, frame: usize) -> f32 {
        let (first, last) = (self.pulses[0].0, self.pulses[self.pulses.len() - 1].0);
        let beyond = frame as f64 - (frame as f64).clamp(first, last);
        let phase = piecewise_linear(&self.pulses, frame as f64)
            + beyond / f64::from(self.period_frames(frame));
        (phase - phase.floor()) as f32
    }

    pub fn period_frames(&self, frame: usize) -> f32 {
        piecewise_linear(&self.periods, frame as f64) as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn phase_runs_on_past_the_ends_and_through_a_missing_pulse() {
        let clock = Clock::through(&[15.0, 25.0, 45.0, 55.0].map(|frame| (frame, 10.0)));
        for frame in 0..80 {
            assert!(
                (clock.phase_cycles(frame) - ((frame + 5) % 10) as f32 / 10.0).abs() < 1e-6,
                "{frame}"
            );
        }
    }

    #[test]
    fn pitch_keeps_a_jump_and_drops_one_odd_cycle() {
        let periods = [20.0, 20.0, 29.0, 20.0, 20.0, 20.0, 12.0, 12.0, 12.0, 12.0];
        let pulses: Vec<_> =
            periods.into_iter().enumerate().map(|(k, period)| (20.0 * k as f64, period)).collect();
        assert_eq!(
            [40, 100, 120].map(|frame| Clock::through(&pulses).period_frames(frame)),
            [20.0, 20.0, 12.0]
        );
    }
}
