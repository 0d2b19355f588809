//! What an estimator gives back.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::model::FourEdges;
use super::scores::is_scored;
use crate::base::stats::{mean, piecewise_linear};
use crate::kymogram::{Cues, Cycle, Side, rounded_px};

/// This many particles of each cycle are kept, to be drawn.
pub const SHOWN_PARTICLES: usize = 12;

/// A posterior mean, inside a 90% credible interval.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    pub estimate: f32,
    pub low: f32,
    pub high: f32,
}

impl Interval {
    /// A skewed posterior can have its mean outside its 5% to 95% range, which then widens.
    pub fn around(estimate: f32, [low, high]: [f32; 2]) -> Self {
        Self { estimate, low: low.min(estimate), high: high.max(estimate) }
    }

    pub fn map(self, increasing: impl Fn(f32) -> f32) -> Self {
        Self {
            estimate: increasing(self.estimate),
            low: increasing(self.low),
            high: increasing(self.high),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub interval: Interval,
    /// In the particle with the highest likelihood.
    pub best: f32,
}

/// What is estimated for each fold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Parameter {
    /// The natural frequency f, in cycles a frame.
    Frequency,
    /// The upper edge's delay τ, in cycles.
    Lag,
    /// The upper edge's amplitude over the lower edge's, ξ.
    UpperGain,
}

impl Parameter {
    pub const ALL: [Self; 3] = [Self::Frequency, Self::Lag, Self::UpperGain];
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrameFit {
    /// Outward from the midline.
    pub edges_px: FourEdges<Interval>,
    /// The mean before this cycle's data were used.
    pub forecast_px: FourEdges<f32>,
    /// The narrowest glottal width, to which flow is proportional.
    pub flow_px: Interval,
    /// Where the fit puts the midline, leftward of the line from which edges are measured.
    pub midline_px: Interval,
    /// In eighths of a pixel.
    pub particles: [FourEdges<i16>; SHOWN_PARTICLES],
}

impl FrameFit {
    fn move_midline(&mut self, leftward_px: f32) {
        self.midline_px = self.midline_px.map(|px| px - leftward_px);
        for (level, side) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let inward_px = Side::BOTH[side].outward() * leftward_px;
            self.edges_px[level][side] = self.edges_px[level][side].map(|px| px - inward_px);
            self.forecast_px[level][side] -= inward_px;
            for particle in &mut self.particles {
                particle[level][side] =
                    particle[level][side].saturating_sub(Self::eighths(inward_px));
            }
        }
    }
    pub(super) fn eighths(px: f32) -> i16 {
        (8.0 * px + 0.5_f32.copysign(px)) as i16
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CycleFit {
    /// Indexed by [`Parameter`], then by [`Side`].
    pub parameters: [[Estimate; 2]; 3],
    pub effective_particles: f32,
    /// The paper's filter is still finding the phase. Overall figures leave such cycles out.
    pub is_locking_in: bool,
    /// The fitted edges miss those in view, or no limit cycle has the shape of the cycles here.
    pub is_poor: bool,
    /// Frames that the model spends with only its lower edges shut, with both shut, and
    /// with only its upper edges shut: the paper's d, e and f.
    pub closed_frames: [f32; 3],
    /// Half the 90% interval of the closed share of the cycle, and of each sub-phase's share of
    /// that. The paper's method has none.
    pub closed_share_reach: Option<[f32; 4]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fit {
    /// `None` outside the stretches of vibration.
    pub frames: Vec<Option<FrameFit>>,
    /// One for each of the cues' cycles.
    pub cycles: Vec<CycleFit>,
    /// The upper edges of a fit from which the medial wall was withheld, where the wall is used.
    pub upper_without_wall_px: Vec<Option<[Interval; 2]>>,
    /// The log of high over low in each parameter's 90% prior interval.
    pub prior_log_widths: [f32; 3],
    /// Integrator steps of both folds, over all particles.
    pub particle_steps: u64,
}

impl Fit {
    pub(super) fn empty(cues: &Cues, prior_log_widths: [f32; 3]) -> Self {
        Self {
            frames: vec![None; cues.edges_px.len()],
            cycles: Vec::new(),
            upper_without_wall_px: vec![None; cues.edges_px.len()],
            prior_log_widths,
            particle_steps: 0,
        }
    }

    pub(super) fn push(&mut self, cycle: &Cycle, of_cycle: CycleFit, frames: Vec<FrameFit>) {
        self.cycles.push(of_cycle);
        for (slot, frame) in self.frames[cycle.frames.clone()].iter_mut().zip(frames) {
            *slot = Some(frame);
        }
    }
    /// Measures everything from the fitted midline, to the cues' precision. Gives how far left of the
    /// old midline that lies in each frame; between stretches it runs straight.
    pub fn move_to_own_midline(&mut self) -> Vec<f32> {
        let fitted = self.frames.iter().enumerate();
        let known: Vec<(f64, f64)> = fitted
            .filter_map(|(frame, fit)| {
                Some((frame as f64, fit.as_ref()?.midline_px.estimate.into()))
            })
            .collect();
        let shift_at = |frame: usize| rounded_px(piecewise_linear(&known, frame as f64) as f32);
        let shifts: Vec<f32> = (0..self.frames.len()).map(shift_at).collect();
        for ((fit, upper), &shift) in
            self.frames.iter_mut().zip(&mut self.upper_without_wall_px).zip(&shifts)
        {
            fit.iter_mut().for_each(|fit| fit.move_midline(shift));
            *upper =
                upper.map(|[left, right]| [left.map(|px| px - shift), right.map(|px| px + shift)]);
        }
        shifts
    }

    pub fn scored<'a>(
        &'a self,
        cues: &'a Cues,
    ) -> impl Iterator<Item = (&'a Cycle, &'a CycleFit)> + Clone {
        cues.cycles()
            .zip(&self.cycles)
            .zip(is_scored(cues))
            .filter(|pair| pair.1)
            .map(|pair| pair.0)
    }

    /// The whole cycles after any lock-in.
    pub fn settled<'a>(
        &'a self,
        cues: &'a Cues,
    ) -> impl Iterator<Item = (&'a Cycle, &'a CycleFit)> + Clone {
        cues.cycles().zip(&self.cycles).filter(|(cycle, fit)| cycle.is_whole && !fit.is_locking_in)
    }

    /// The frames of each stretch's lock-in.
    pub fn locking_in(&self, cues: &Cues) -> Vec<Range<usize>> {
        cues.runs_of_cycles(|number| self.cycles[number].is_locking_in)
    }

    pub fn poor_frames(&self, cues: &Cues) -> Vec<Range<usize>> {
        cues.runs_of_cycles(|number| self.cycles[number].is_poor)
    }

    /// Geometric means over the settled cycles. With none, the last cycle, which has seen most.
    pub fn overall(&self, cues: &Cues, parameter: Parameter, side: Side) -> Estimate {
        let of = |fit: &CycleFit| fit.parameters[parameter as usize][side as usize];
        let last = self.cycles.last().map(of).unwrap_or_default();
        let over_cycles = |value: fn(Estimate) -> f32| {
            let logs = self.settled(cues).map(|(_, fit)| libm::log(value(of(fit)).into()));
            mean(logs).map_or(value(last), |log| libm::exp(log) as f32)
        };
        let bounds = [over_cycles(|e| e.interval.low), over_cycles(|e| e.interval.high)];
        Estimate {
            interval: Interval::around(over_cycles(|e| e.interval.estimate), bounds),
            best: over_cycles(|e| e.best),
        }
    }
}
