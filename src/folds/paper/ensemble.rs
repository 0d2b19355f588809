//! The particles: each is a whole larynx, with f, τ and ξ for each fold. They are stored in blocks
//! of eight, a lane each.

use std::f32::consts::TAU;

use rand::RngExt;
use rand_distr::StandardNormal;

use super::likelihood::Observation;
use crate::base::simd::{self, LANES, Lanes};
use crate::folds::filter::{Ensemble, Generator};
use crate::folds::model::{self, FourEdges, Integrator, Parameters, State, both};

/// A log-uniform prior, and a random walk in the log between two walls: Eq 3.
#[derive(Clone, Copy)]
pub struct Prior {
    range: [f32; 2],
    walls: [f32; 2],
    walk_per_cycle: f32,
}

impl Prior {
    pub fn log_width(&self) -> f32 {
        0.9 * libm::logf(self.range[1] / self.range[0])
    }
}

/// f in units of the first cycles' F0, τ in units of their period, and ξ.
pub const PRIORS: [Prior; 3] = [
    Prior { range: [0.75, 1.10], walls: [0.3, 2.2], walk_per_cycle: 0.02 },
    Prior { range: [0.05, 0.30], walls: [0.02, 0.39], walk_per_cycle: 0.05 },
    Prior { range: [0.5, 2.0], walls: [0.4, 2.5], walk_per_cycle: 0.05 },
];
/// Each cycle kicks the velocity by this many G times ω, so that copies of a particle part.
const STATE_NOISE: f32 = 0.03;
const RUN_IN_CYCLES: f64 = 6.0;

/// A block's rows, each a value for both folds: three log parameters, lower edge, velocity, history.
const LOWER_EDGE: usize = 3;
const VELOCITY: usize = 4;
const HISTORY: usize = 5;

pub struct Larynges {
    particles: usize,
    block_rows: usize,
    rows: Vec<[Lanes; 2]>,
    spare_rows: Vec<[Lanes; 2]>,
    /// The last cycle's, block after block.
    edges: Vec<FourEdges<Lanes>>,
    integrator: Integrator,
    first_period_frames: f32,
    steps_per_frame: usize,
    steps: u64,
}

impl Larynges {
    /// Draws from the prior, each at a random phase of its own limit cycle.
    pub fn from_prior(particles: usize, first_period_frames: f64, rng: &mut Generator) -> Self {
        let steps_per_frame = (model::MIN_STEPS_PER_CYCLE / first_period_frames).ceil() as usize;
        let period_steps = first_period_frames as f32 * steps_per_frame as f32;
        let history = (PRIORS[1].walls[1] * period_steps) as usize + 2;
        let block_rows = HISTORY + history;
        let mut rows = vec![[Lanes::ZERO; 2]; particles.div_ceil(LANES) * block_rows];
        let mut integrator = Integrator::default();
        let run_in_steps = (RUN_IN_CYCLES * first_period_frames) as usize * steps_per_frame;
        for block in rows.chunks_exact_mut(block_rows) {
            for (row, prior) in block.iter_mut().zip(PRIORS) {
                let [low, high] = prior.range.map(libm::logf);
                *row = [0, 1].map(|_| simd::from_fn(|_| rng.random()) * (high - low) + low);
            }
            let parameters = parameters(block, period_steps);
            let phases = std::array::from_fn(|_| TAU * rng.random::<f32>());
            let mut state = State::kicked(phases, parameters.radians_per_step);
            integrator.advance(
                &parameters,
                &mut state,
                &mut block[HISTORY..],
                run_in_steps,
                &mut [Default::default()],
            );
            (block[LOWER_EDGE], block[VELOCITY]) = (state.lower_edge, state.velocity);
        }
        Self {
            particles,
            block_rows,
            spare_rows: rows.clone(),
            rows,
            edges: Vec::new(),
            integrator,
            first_period_frames: first_period_frames as f32,
            steps_per_frame,
            steps: run_in_steps as u64,
        }
    }

    pub fn particle_steps(&self) -> u64 {
        self.steps * self.particles as u64
    }

    pub fn first_period_frames(&self) -> f32 {
        self.first_period_frames
    }

    pub fn frames(&self) -> usize {
        self.edges.len() / self.particles.div_ceil(LANES)
    }

    /// A block's edges in each frame of the last cycle, in G.
    pub fn edges(&self, block: usize) -> &[FourEdges<Lanes>] {
        &self.edges[block * self.frames()..][..self.frames()]
    }

    /// In the order and units of [`PRIORS`].
    pub fn log_parameters(&self, block: usize) -> &[[Lanes; 2]] {
        &self.rows[block * self.block_rows..][..PRIORS.len()]
    }
}

fn parameters(block: &[[Lanes; 2]], period_steps: f32) -> Parameters {
    let value = |row: usize, unit: f32| both(|side| simd::exp(block[row][side]) * unit);
    Parameters {
        radians_per_step: value(0, TAU / period_steps),
        lag_steps: value(1, period_steps),
        upper_gain: value(2, 1.0),
        damping_ratio: Lanes::splat(model::DAMPING_RATIO),
        rest_half_gap: Lanes::splat(model::REST_HALF_GAP),
        upper_rest_offset: Lanes::ZERO,
    }
}

fn gaussian(rng: &mut Generator) -> Lanes {
    let mut draws = [0.0; LANES];
    draws.fill_with(|| rng.sample(StandardNormal));
    Lanes::from_array(draws)
}

impl Ensemble for Larynges {
    type Observation<'a> = Observation<'a>;

    fn predict(&mut self, observation: &Observation, rng: &mut Generator) {
        let frames = observation.edges_px.len();
        let period_steps = self.first_period_frames * self.steps_per_frame as f32;
        let walls = PRIORS.map(|prior| prior.walls.map(|wall| Lanes::splat(libm::logf(wall))));
        let mut noise = || gaussian(rng);
        self.edges.resize(self.particles.div_ceil(LANES) * frames, Default::default());
        for (block, edges) in
            self.rows.chunks_exact_mut(self.block_rows).zip(self.edges.chunks_exact_mut(frames))
        {
            for ((row, prior), [low, high]) in block.iter_mut().zip(PRIORS).zip(walls) {
                *row = both(|side| {
                    (row[side] + noise() * prior.walk_per_cycle).fast_max(low).fast_min(high)
                });
            }
            let parameters = parameters(block, period_steps);
            let omega = parameters.radians_per_step;
            let velocity = both(|side| block[VELOCITY][side] + omega[side] * noise() * STATE_NOISE);
            let mut state = State { lower_edge: block[LOWER_EDGE], velocity };
            self.integrator.advance(
                &parameters,
                &mut state,
                &mut block[HISTORY..],
                self.steps_per_frame,
                edges,
            );
            (block[LOWER_EDGE], block[VELOCITY]) = (state.lower_edge, state.velocity);
        }
        self.steps += (frames * self.steps_per_frame) as u64;
    }

    fn log_likelihoods(&self, observation: &Observation) -> Vec<f32> {
        let likelihood = observation.likelihood();
        let mut logs = Vec::with_capacity(self.particles + LANES);
        for edges in self.edges.chunks_exact(self.frames()) {
            logs.extend(likelihood(edges).to_array().map(libm::logf));
        }
        logs.truncate(self.particles);
        logs
    }

    fn select(&mut self, ancestors: &[usize]) {
        let floats: &[f32] = bytemuck::cast_slice(&self.rows);
        let span = (2 * self.block_rows - 1) * LANES + 1;
        for (block, ancestors) in
            self.spare_rows.chunks_exact_mut(self.block_rows).zip(ancestors.chunks(LANES))
        {
            let sources: [&[f32]; LANES] = std::array::from_fn(|lane| {
                let ancestor = ancestors[lane.min(ancestors.len() - 1)];
                &floats[ancestor / LANES * self.block_rows * 2 * LANES + ancestor % LANES..][..span]
            });
            for (place, lanes) in (0..span).step_by(LANES).zip(block.as_flattened_mut()) {
                *lanes = simd::from_fn(|lane| sources[lane][place]);
            }
        }
        std::mem::swap(&mut self.rows, &mut self.spare_rows);
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn a_copy_takes_its_ancestor_s_parameters_state_and_history() {
        let mut larynges = Larynges::from_prior(19, 20.0, &mut Generator::seed_from_u64(5));
        let particle = |larynges: &Larynges, k: usize| -> Vec<f32> {
            let block = &larynges.rows[k / LANES * larynges.block_rows..][..larynges.block_rows];
            block.as_flattened().iter().map(|lanes| lanes.to_array()[k % LANES]).collect()
        };
        let ancestors: Vec<usize> = (0..19).map(|k| (k * k + 18) % 19).collect();
        let expected: Vec<_> = ancestors.iter().map(|&k| particle(&larynges, k)).collect();
        larynges.select(&ancestors);
        assert_eq!((0..19).map(|k| particle(&larynges, k)).collect::<Vec<_>>(), expected);
    }
}
