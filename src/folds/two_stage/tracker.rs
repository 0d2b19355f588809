//! The second stage: an ensemble Kalman smoother follows the frames one by one.

use std::collections::VecDeque;
use std::ops::Range;

use super::ensemble::{Ensemble, MIDLINE_PX, Noise, Stepper};
use super::likelihood::{in_contact, visible};
use super::posterior::Draws;
use super::snapshot::{Outlook, Smoothed};
use super::stretch::{Sight, Stretch};
use super::unrest::Unrest;
use crate::base::simd::{Lanes, positive_part};

use crate::folds::filter::Generator;
use crate::folds::kalman::{self, BLOCKS, Measurement, Row, Update, row};
use crate::folds::model::{FourEdges, both};
use crate::kymogram::Cycle;

/// A frame's edges are revised for this long, until those that were hidden have come into view.
const HINDSIGHT_CYCLES: f32 = 0.75;

/// Standard deviations of what is measured.
#[derive(Clone, Copy)]
pub struct Doubt {
    pub edge_px: f32,
    /// `None` withholds that fold's wall.
    pub wall_px: [Option<f32>; 2],
}

pub struct Tracker<'a> {
    stretch: &'a Stretch<'a>,
    doubt: Doubt,
    ensemble: Ensemble<'a>,
    noise: Noise,
    stepper: Stepper,
    update: Update,
    /// The frames still being revised, oldest first.
    recent: VecDeque<FourEdges<Row>>,
    smoothed: Vec<Smoothed>,
}

impl<'a> Tracker<'a> {
    pub fn new(
        stretch: &'a Stretch,
        cycles: &[Cycle],
        draws: &'a [Draws; BLOCKS],
        doubt: Doubt,
        rng: Generator,
    ) -> Self {
        let ensemble = Ensemble::new(draws, stretch, cycles);
        Self {
            stretch,
            doubt,
            ensemble,
            noise: Noise::new(rng),
            stepper: Stepper::default(),
            update: Update::default(),
            recent: VecDeque::new(),
            smoothed: Vec::new(),
        }
    }

    /// Not inlined: browsers optimise a wasm function between calls, never during one.
    #[inline(never)]
    pub fn follow(&mut self, cycle: &Cycle, unrest: &Unrest) -> Outlook {
        let forecast_px = self.forecast(cycle.frames.clone());
        self.ensemble.wander(cycle, unrest, &mut self.noise);
        let mut squared_errors = Row::default();
        for frame in cycle.frames.clone() {
            let period_frames = self.stretch.period_frames(frame);
            self.ensemble.kick(unrest, period_frames, &mut self.noise);
            let mut edges = [FourEdges::default(); BLOCKS];
            self.ensemble.advance(frame, &mut self.stepper, &mut edges);
            self.recent.push_back(both(|level| both(|side| row(|b| edges[b][level][side]))));
            self.measure(frame, &edges, &mut squared_errors);
            self.ensemble.learn(&self.update);
            for edges in &mut self.recent {
                edges.as_flattened_mut().iter_mut().for_each(|edge| self.update.apply(edge));
            }
            self.settle((HINDSIGHT_CYCLES * period_frames) as usize);
        }
        let periods_frames = self.stretch.periods_frames(cycle.middle_frame() as usize);
        Outlook::new(&self.ensemble, periods_frames, &squared_errors, forecast_px)
    }

    /// Every frame followed, and the particle-steps that it took.
    pub fn finish(mut self) -> (Vec<Smoothed>, u64) {
        self.settle(0);
        (self.smoothed, self.stepper.particle_steps)
    }

    fn left_shares(&self) -> Row {
        row(|block| self.ensemble.placement(block).left_share())
    }

    /// The mean edges, if the ensemble ran on at its present pitch with nothing more to see.
    fn forecast(&mut self, frames: Range<usize>) -> Vec<FourEdges<f32>> {
        let mut edges = vec![FourEdges::default(); BLOCKS * frames.len()];
        self.ensemble.clone().advance(frames.start, &mut self.stepper, &mut edges);
        let (shares, drift_px) = (self.left_shares(), self.stretch.drift_px(frames.start));
        let mean_edges = |frame: usize, level: usize| {
            let met: [_; BLOCKS] = std::array::from_fn(|b| {
                in_contact(edges[b * frames.len() + frame][level], shares[b])
            });
            both(|side| kalman::mean(&row(|b| met[b][side])) + drift_px[side])
        };
        (0..frames.len()).map(|frame| both(|level| mean_edges(frame, level))).collect()
    }

    fn measure(
        &mut self,
        frame: usize,
        edges: &[FourEdges<Lanes>; BLOCKS],
        squared_errors: &mut Row,
    ) {
        self.update.clear();
        let mut add = |predicted: Row, seen: f32, noise_sd: f32| {
            for (sum, predicted) in squared_errors.iter_mut().zip(predicted) {
                let error = (predicted - seen) / noise_sd;
                *sum += error * error;
            }
            self.update.add(Measurement { predicted, seen, noise_sd });
        };
        let seen = edges.map(visible);
        match self.stretch.sight(frame) {
            Sight::Shut => {
                let width = row(|b| positive_part(seen[b][0] + seen[b][1]));
                add(width, 0.0, std::f32::consts::SQRT_2 * self.doubt.edge_px);
            }
            Sight::Open(open) => {
                for (side, edge) in open.into_iter().enumerate() {
                    let least = Lanes::splat(if edge.is_clipped { edge.px } else { f32::MIN });
                    let in_view = |b: usize| {
                        edge.class.map_or(seen[b][side], |level| edges[b][level as usize][side])
                    };
                    add(row(|b| in_view(b).fast_max(least)), edge.px, self.doubt.edge_px);
                }
            }
        }
        for (side, wall_px) in self.stretch.wall_px(frame).into_iter().enumerate() {
            if let Some((wall_px, noise_sd)) = wall_px.zip(self.doubt.wall_px[side]) {
                add(row(|b| edges[b][1][side]), wall_px, noise_sd);
            }
        }
    }

    /// Summarises all but the latest `kept` frames.
    fn settle(&mut self, kept: usize) {
        let (shares, midline) = (self.left_shares(), self.ensemble.row(MIDLINE_PX));
        let settled = self.recent.drain(..self.recent.len().saturating_sub(kept));
        self.smoothed.extend(settled.map(|edges| Smoothed::new(&edges, &shares, midline)));
    }
}
