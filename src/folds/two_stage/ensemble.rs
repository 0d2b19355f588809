//! The second stage's larynges: each has a shape, a pitch, a place in the picture and a state.

use rand::RngExt;
use rand_distr::StandardNormal;

use super::likelihood::{Match, Placement, visible};
use super::limit_cycle::STEPS_PER_PERIOD;
use super::posterior::Draws;
use super::shape::{self, MAX_LAG_PERIODS, Shape};
use super::stretch::Stretch;
use super::unrest::Unrest;
use super::wave::phase;
use crate::base::simd::{self, LANES, Lanes};
use crate::base::stats::{largest, smallest};
use crate::folds::filter::Generator;
use crate::folds::kalman::{self, BLOCKS, MEMBERS, Row, Update, row};
use crate::folds::model::{FourEdges, Integrator, State, both};
use crate::kymogram::{Cycle, frames_of};

/// The rows after the shape's. Pairs take two, left then right.
/// The folds' mean natural frequency, over the pitch of the record.
pub const LOG_FREQUENCY: usize = shape::COUNT;
const LOG_SCALE: usize = LOG_FREQUENCY + 1;
pub const MIDLINE_PX: usize = LOG_SCALE + 2;
/// How far both folds have been drawn apart since the mean cycle, as before an onset.
const ABDUCTION_PX: usize = MIDLINE_PX + 1;
const LOWER_EDGE: usize = ABDUCTION_PX + 1;
const VELOCITY: usize = LOWER_EDGE + 2;
const HISTORY: usize = VELOCITY + 2;

/// The share of their departure from the first stage that shape, and that pitch and placement,
/// keep from one cycle to the next. Without the pull, chance correlations would carry them off.
const KEPT_SHARES: [f32; 2] = [0.5, 0.8];
/// The shape takes only this share of each update, since the first stage has seen the same frames.
const SHAPE_LEARNING: f32 = 0.6;
/// Frames that no larynx makes could drive the ensemble anywhere. So shape, frequency and scale stay
/// this near their anchors, and edges within this many of the widest opening.
const MAX_DEPARTURE: f32 = 1.5;
const MAX_EDGE_WIDTHS: f32 = 3.0;

/// Standard normals, drawn once and then dealt from random places, which is several times faster.
pub struct Noise {
    deck: Vec<f32>,
    rng: Generator,
}

impl Noise {
    pub fn new(mut rng: Generator) -> Self {
        Self { deck: (0..4096 + MEMBERS).map(|_| rng.sample(StandardNormal)).collect(), rng }
    }

    /// With no mean, so that it spreads the ensemble without moving it.
    fn row(&mut self) -> Row {
        let dealt = &self.deck[self.rng.random::<u32>() as usize % 4096..];
        let draws = row(|block| simd::load(&dealt[block * LANES..]));
        let mean = kalman::mean(&draws);
        draws.map(|draw| draw - mean)
    }
}

#[derive(Clone)]
pub struct Ensemble<'a> {
    stretch: &'a Stretch<'a>,
    draws: &'a [Draws; BLOCKS],
    rows: Vec<Row>,
    /// What each member's parameters are drawn back to.
    anchors: [Row; LOWER_EDGE],
    /// What is added to the anchors for the present cycle.
    shifts: [f32; LOWER_EDGE],
    max_edge_px: f32,
    steps_per_frame: usize,
    /// Of the lower edges, in G.
    amplitude: Row,
    /// Of the mean limit cycle; negative where its folds overlap.
    width_range_px: [f32; 2],
}

/// What stepping an ensemble needs besides itself.
#[derive(Default)]
pub struct Stepper {
    integrator: Integrator,
    history: Vec<[Lanes; 2]>,
    pub particle_steps: u64,
}

impl<'a> Ensemble<'a> {
    /// Each member on its own limit cycle, in step with the record at the start of `cycles`.
    pub fn new(draws: &'a [Draws; BLOCKS], stretch: &'a Stretch, cycles: &[Cycle]) -> Self {
        let frames = frames_of(cycles);
        let periods = frames.clone().flat_map(|frame| stretch.periods_frames(frame));
        let (shortest_frames, longest_frames) = (smallest(periods.clone()), largest(periods));
        let steps_per_frame = (STEPS_PER_PERIOD as f32 / shortest_frames).ceil() as usize;
        let history = (MAX_LAG_PERIODS * longest_frames * steps_per_frame as f32) as usize + 2;
        let log = |lanes: Lanes| Lanes::from_array(lanes.to_array().map(libm::logf));
        let mut rows: Vec<Row> = (0..shape::COUNT).map(|k| row(|b| draws[b].shape[k])).collect();
        rows.push(row(|b| log(draws[b].matched.cycle.duration)));

        rows.extend(both(|side| row(|b| log(draws[b].matched.placement.px_per_unit[side]))));
        rows.push(row(|b| draws[b].matched.placement.offset_px[0]));
        rows.push(Row::default());
        let anchors = std::array::from_fn(|k| rows[k]);

        let lower_edges = |steps_ago: usize| {
            both(|side| {
                let clock = &stretch.clocks[side];
                let period_steps = clock.period_frames(frames.start) * steps_per_frame as f32;
                let then =
                    phase(clock.phase_cycles(frames.start) - steps_ago as f32 / period_steps);
                row(|b| draws[b].matched.cycle.undistorted_at(side, &then))
            })
        };
        let (now, before) = (lower_edges(0), lower_edges(1));
        rows.extend(now);
        rows.extend(both(|side| row(|b| now[side][b] - before[side][b])));
        rows.extend((1..=history).rev().flat_map(lower_edges));
        let amplitude = row(|b| draws[b].matched.cycle.amplitude());
        let mut ensemble = Self {
            stretch,
            draws,
            rows,
            anchors,
            shifts: Default::default(),
            max_edge_px: MAX_EDGE_WIDTHS * largest(cycles.iter().map(|cycle| cycle.peak_width_px)),
            steps_per_frame,
            amplitude,
            width_range_px: width_range_px(draws),
        };
        let first = cycles.iter().find(|cycle| cycle.is_whole);
        ensemble.shifts = first.map(|first| ensemble.resizing(first)).unwrap_or_default();
        for (values, shift) in ensemble.rows.iter_mut().zip(ensemble.shifts) {
            *values = values.map(|value| value + shift);
        }
        ensemble
    }

    /// What to add to each parameter to give the mean cycle this cycle's range of widths.
    fn resizing(&self, cycle: &Cycle) -> [f32; LOWER_EDGE] {
        let mut shifts = [0.0; LOWER_EDGE];
        if self.stretch.is_in_step() {
            let ([trough_px, peak_px], [narrowest_px, widest_px]) =
                (self.stretch.width_range_px(cycle), self.width_range_px);
            let narrowest_px = if trough_px > 0.0 { narrowest_px } else { narrowest_px.max(0.0) };
            let growth =
                ((peak_px - trough_px) / (widest_px - narrowest_px).max(0.1)).clamp(0.05, 5.0);
            shifts[LOG_SCALE..][..2].fill(libm::logf(growth));
            shifts[ABDUCTION_PX] = 0.5 * (peak_px - growth * widest_px);
        }
        shifts
    }

    pub fn row(&self, place: usize) -> &Row {
        &self.rows[place]
    }

    #[inline(always)]
    pub fn placement(&self, block: usize) -> Placement {
        let [midline_px, abduction_px] = [MIDLINE_PX, ABDUCTION_PX].map(|k| self.rows[k][block]);
        Placement {
            px_per_unit: both(|side| simd::exp(self.rows[LOG_SCALE + side][block])),
            offset_px: [abduction_px + midline_px, abduction_px - midline_px],
        }
    }

    /// Runs on for as many frames as `frames` holds for each block, and writes the edges at the
    /// start of each, in pixels and before contact.
    pub fn advance(
        &mut self,
        first_frame: usize,
        stepper: &mut Stepper,
        frames: &mut [FourEdges<Lanes>],
    ) {
        let periods_frames = self.stretch.periods_frames(first_frame);
        let first_phases =
            self.stretch.clocks.each_ref().map(|clock| clock.phase_cycles(first_frame));
        let cycles_per_step =
            periods_frames.map(|period| (period * self.steps_per_frame as f32).recip());
        stepper.particle_steps += (frames.len() * LANES * self.steps_per_frame) as u64;
        let count = frames.len() / BLOCKS;
        for (block, frames) in frames.chunks_exact_mut(count).enumerate() {
            let (rows, past) = self.rows.split_at_mut(HISTORY);
            let (past, _) = past.as_chunks_mut::<2>();
            let shape: Shape = std::array::from_fn(|k| rows[k][block]);
            let frequency = simd::exp(rows[LOG_FREQUENCY][block]);
            let parameters = shape::parameters(
                &shape,
                both(|side| frequency * cycles_per_step[side]),
                past.len(),
            );
            let mut state = State {
                lower_edge: both(|side| rows[LOWER_EDGE + side][block]),
                velocity: both(|side| rows[VELOCITY + side][block]),
            };
            let Stepper { integrator, history, .. } = stepper;
            history.clear();
            history.extend(past.iter().map(|pair| both(|side| pair[side][block])));
            integrator.advance(&parameters, &mut state, history, self.steps_per_frame, frames);
            for (pair, edges) in past.iter_mut().zip(history) {
                (pair[0][block], pair[1][block]) = (edges[0], edges[1]);
            }
            for side in 0..2 {
                rows[LOWER_EDGE + side][block] = state.lower_edge[side];
                rows[VELOCITY + side][block] = state.velocity[side];
            }
        }
        let placements: [_; BLOCKS] = std::array::from_fn(|block| self.placement(block));
        for k in 0..count {
            let phases = both(|side| phase(first_phases[side] + k as f32 / periods_frames[side]));
            for (block, placement) in placements.iter().enumerate() {
                let added =
                    both(|side| self.draws[block].matched.cycle.distortion_at(side, &phases[side]));
                let edges = &mut frames[block * count + k];
                *edges = both(|level| {
                    let px = placement.px(both(|side| edges[level][side] + added[side][level]));
                    both(|side| within(px[side], Lanes::ZERO, self.max_edge_px))
                });
            }
        }
    }

    /// One frame's share of the forces that the model does not know.
    pub fn kick(&mut self, unrest: &Unrest, period_frames: f32, noise: &mut Noise) {
        let radians_per_step =
            std::f32::consts::TAU / (period_frames * self.steps_per_frame as f32);
        let size = radians_per_step / period_frames.sqrt();
        let shared = noise.row();
        for velocity in &mut self.rows[VELOCITY..][..2] {
            let own = noise.row();
            for block in 0..BLOCKS {
                let push = shared[block] * unrest.shared_kick + own[block] * unrest.own_kick;
                velocity[block] += push * self.amplitude[block] * size;
            }
        }
    }

    /// One cycle's random walk of the parameters.
    pub fn wander(&mut self, cycle: &Cycle, unrest: &Unrest, noise: &mut Noise) {
        if cycle.is_whole {
            self.shifts = self.resizing(cycle);
        }
        let standard: [Row; shape::COUNT] = std::array::from_fn(|_| noise.row());
        let [pitch, size, left, right, midline, abduction] = std::array::from_fn(|_| noise.row());
        for block in 0..BLOCKS {
            let mut steps = [Lanes::ZERO; LOWER_EDGE];
            for (step, departure) in steps.iter_mut().zip(shape::departure(|k| standard[k][block]))
            {
                *step = departure * unrest.shape;
            }

            steps[LOG_FREQUENCY] = pitch[block] * unrest.pitch;
            steps[LOG_SCALE] = size[block] * unrest.size + left[block] * unrest.balance;
            steps[LOG_SCALE + 1] = size[block] * unrest.size + right[block] * unrest.balance;
            steps[MIDLINE_PX] = midline[block] * unrest.midline_px;
            steps[ABDUCTION_PX] = abduction[block] * unrest.abduction_px;
            for (k, step) in steps.into_iter().enumerate() {
                let anchor = self.anchors[k][block] + self.shifts[k];
                let kept =
                    if cycle.is_whole { KEPT_SHARES[usize::from(k >= shape::COUNT)] } else { 1.0 };
                let departure = (self.rows[k][block] - anchor) * kept + step;
                self.rows[k][block] = anchor + departure;
            }
        }
    }

    pub fn learn(&mut self, update: &Update) {
        let (shape, rest) = self.rows.split_at_mut(shape::COUNT);
        for values in shape {
            let mut learnt = *values;
            update.apply(&mut learnt);
            *values = row(|b| values[b] + (learnt[b] - values[b]) * SHAPE_LEARNING);
        }
        rest.iter_mut().for_each(|values| update.apply(values));
        for ((values, anchors), shift) in
            self.rows[..MIDLINE_PX].iter_mut().zip(&self.anchors).zip(self.shifts)
        {
            *values = row(|b| within(values[b], anchors[b] + shift, MAX_DEPARTURE));
        }
    }
}

fn width_range_px(draws: &[Draws; BLOCKS]) -> [f32; 2] {
    let widths_px = (0..24).map(|k| phase(k as f32 / 24.0)).map(|phase| {
        kalman::mean(&row(|b| {
            let Match { cycle, placement, .. } = &draws[b].matched;
            let [left, right] = placement.px(visible(cycle.at(&phase)));
            left + right
        }))
    });
    [smallest(widths_px.clone()), largest(widths_px)]
}

#[inline(always)]
fn within(value: Lanes, centre: Lanes, reach: f32) -> Lanes {
    value.fast_max(centre - reach).fast_min(centre + reach)
}
