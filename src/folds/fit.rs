//! What an estimator gives back.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::model::FourEdges;
use crate::base::stats::mean;
use crate::kymogram::{Cues, Cycle, Side};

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
    /// In eighths of a pixel.
    pub particles: [FourEdges<u16>; SHOWN_PARTICLES],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CycleFit {
    /// Indexed by [`Parameter`], then by [`Side`].
    pub parameters: [[Estimate; 2]; 3],
    pub effective_particles: f32,
    /// The filter is still finding the phase. Overall figures leave such cycles out.
    pub is_locking_in: bool,
    /// Frames that the best particle spends with only its lower edges shut, with both shut, and
    /// with only its upper edges shut: the paper's d, e and f.
    pub closed_frames: [f32; 3],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fit {
    /// `None` outside the stretches of vibration.
    pub frames: Vec<Option<FrameFit>>,
    /// One for each of the cues' cycles.
    pub cycles: Vec<CycleFit>,
    /// The log of high over low in each parameter's 90% prior interval.
    pub prior_log_widths: [f32; 3],
    /// Integrator steps of both folds, over all particles.
    pub particle_steps: u64,
}

impl Fit {
    /// The whole cycles after lock-in.
    pub fn scored<'a>(
        &'a self,
        cues: &'a Cues,
    ) -> impl Iterator<Item = (&'a Cycle, &'a CycleFit)> + Clone {
        cues.cycles().zip(&self.cycles).filter(|(cycle, fit)| cycle.is_whole && !fit.is_locking_in)
    }

    /// The frames of each stretch's lock-in.
    pub fn locking_in(&self, cues: &Cues) -> Vec<Range<usize>> {
        let cycles: Vec<_> = cues.cycles().zip(&self.cycles).collect();
        let runs = cycles.chunk_by(|a, b| {
            a.1.is_locking_in == b.1.is_locking_in && a.0.frames.end == b.0.frames.start
        });
        runs.filter(|run| run[0].1.is_locking_in)
            .map(|run| run[0].0.frames.start..run[run.len() - 1].0.frames.end)
            .collect()
    }

    /// Geometric means over the scored cycles. With none, the last cycle, which has seen most.
    pub fn overall(&self, cues: &Cues, parameter: Parameter, side: Side) -> Estimate {
        let of = |fit: &CycleFit| fit.parameters[parameter as usize][side as usize];
        let last = self.cycles.last().map(of).unwrap_or_default();
        let over_cycles = |value: fn(Estimate) -> f32| {
            let logs = self.scored(cues).map(|(_, fit)| libm::log(value(of(fit)).into()));
            mean(logs).map_or(value(last), |log| libm::exp(log) as f32)
        };
        let bounds = [over_cycles(|e| e.interval.low), over_cycles(|e| e.interval.high)];
        Estimate {
            interval: Interval::around(over_cycles(|e| e.interval.estimate), bounds),
            best: over_cycles(|e| e.best),
        }
    }

    /// Whether the data have at least halved the prior's interval.
    pub fn narrows(&self, parameter: Parameter, interval: Interval) -> bool {
        libm::logf(interval.high / interval.low) < 0.5 * self.prior_log_widths[parameter as usize]
    }
}
