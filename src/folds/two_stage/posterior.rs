//! The first stage: which shapes of limit cycle explain a window's mean cycle.

use super::folded::Folded;
use super::likelihood::{Likelihood, Match};
use super::limit_cycle::{self, LimitCycle};
use super::shape::{self, Shape};
use super::wave::Phasor;
use crate::base::simd::{self, LANES, Lanes};
use crate::folds::filter::Generator;
use crate::folds::kalman::{self, BLOCKS, MEMBERS};
use crate::folds::model::Integrator;
use crate::folds::sampler::{Point, Sampler};

/// A shape; its delay against the record; and the two parts of each of its two distortions.
const UNKNOWNS: usize = shape::COUNT + 5;
/// No larynx has quite the model's waveform. Without this freedom, the difference would be read
/// as lag and upper gain.
const DISTORTION_SD: [f32; 4] = [0.015, 0.025, 0.03, 0.03];
const DELAY_SD_CYCLES: f32 = 0.02;

/// Eight draws from the posterior.
pub struct Draws {
    pub shape: Shape,
    pub matched: Match,
    pub misfit_px: Lanes,
}

impl Draws {
    pub fn mean_misfit_px(draws: &[Self; BLOCKS]) -> f32 {
        kalman::mean(&kalman::row(|block| draws[block].misfit_px))
    }
}

pub struct Posterior {
    sampler: Sampler<UNKNOWNS>,
    judge: Judge,
}

struct Judge {
    likelihood: Likelihood,
    integrator: Integrator,
    particle_steps: u64,
}

impl Judge {
    /// Not inlined: browsers optimise a wasm function between calls, never during one.
    #[inline(never)]
    fn try_out(&mut self, points: &[Point<UNKNOWNS>]) -> (Shape, Match) {
        let standard = |k: usize| simd::from_fn(|lane| points[lane.min(points.len() - 1)][k]);
        let shape = shape::from_standard(standard);
        let part = |k: usize| standard(shape::COUNT + 1 + k) * DISTORTION_SD[k];
        let cycle = LimitCycle::of(
            &shape,
            [0, 2].map(|k| Phasor { re: part(k), im: part(k + 1) }),
            &mut self.integrator,
        );
        self.particle_steps += (points.len() * limit_cycle::STEPS) as u64;
        (shape, self.likelihood.matched(cycle, standard(shape::COUNT) * DELAY_SD_CYCLES))
    }

    fn weigh(
        &mut self,
        points: &[Point<UNKNOWNS>],
        logs: fn(&Likelihood, &Match) -> [Lanes; 2],
    ) -> Vec<[f32; 2]> {
        let mut all = Vec::with_capacity(points.len());
        for block in points.chunks(LANES) {
            let (_, matched) = self.try_out(block);
            let logs = logs(&self.likelihood, &matched).map(Lanes::to_array);
            all.extend((0..block.len()).map(|lane| [logs[0][lane], logs[1][lane]]));
        }
        all
    }
}

impl Posterior {
    pub fn from_visible_edges(folded: &Folded, particles: usize, rng: &mut Generator) -> Self {
        let (likelihood, integrator) = (Likelihood::new(folded), Integrator::default());
        let mut judge = Judge { likelihood, integrator, particle_steps: 0 };
        let mut sampler = Sampler::from_prior(particles, rng);
        let logs = |likelihood: &Likelihood, matched: &Match| {
            [Lanes::ZERO, likelihood.of_visible_edges(matched)]
        };
        sampler.learn(|points| judge.weigh(points, logs), rng);
        Self { sampler, judge }
    }

    pub fn sees_wall(&self) -> [bool; 2] {
        self.judge.likelihood.sees_wall()
    }

    pub fn learn_wall(&mut self, rng: &mut Generator) {
        let logs = |likelihood: &Likelihood, matched: &Match| {
            [likelihood.of_visible_edges(matched), likelihood.of_wall(matched)]
        };
        self.sampler.learn(|points| self.judge.weigh(points, logs), rng);
    }

    /// One for each member of the tracking ensemble.
    pub fn draws(&mut self) -> [Draws; BLOCKS] {
        let points = self.sampler.points();
        std::array::from_fn(|block| {
            let chosen: [_; LANES] = std::array::from_fn(|lane| {
                points[(lane * BLOCKS + block) * points.len() / MEMBERS]
            });
            let (shape, matched) = self.judge.try_out(&chosen);
            Draws { shape, misfit_px: self.judge.likelihood.misfit_px(&matched), matched }
        })
    }

    pub fn particle_steps(&self) -> u64 {
        self.judge.particle_steps
    }
}
