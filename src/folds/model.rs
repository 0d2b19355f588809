//! The one-mass model with a delayed upper edge: Eq 4, for eight larynges at once.
//!
//! Each fold's lower edge is a damped mass on a spring. Its upper edge repeats that motion τ later
//! and ξ times as large. While the upper edges are the narrower, air presses the folds apart; while
//! the lower ones are, Bernoulli's law takes the pressure away. So the folds gain energy each cycle.
//!
//! Mass, surface and lung pressure enter only through the length G = Pl·Sm/k, which a camera
//! cannot tell from its own scale. Lengths here are in G, and time is in integrator steps.

use std::cell::Cell;

use crate::base::simd::{self, LANES, Lanes, positive_part};

/// Indexed by [`Level`](crate::kymogram::Level), then by [`Side`](crate::kymogram::Side).
pub type FourEdges<T> = [[T; 2]; 2];

pub const MIN_STEPS_PER_CYCLE: f64 = 64.0;
pub const DAMPING_RATIO: f32 = 0.1;
pub const REST_HALF_GAP: f32 = 0.3;
/// With those two, the visible edge peaks near this.
pub const NOMINAL_PEAK: f32 = 2.6;
/// Keeps Bernoulli's 0/0 at closure finite, and equal to the lung pressure.
const CLOSURE_GAP: f32 = 0.25;

#[derive(Clone, Copy)]
pub struct Parameters {
    /// 2πf.
    pub radians_per_step: [Lanes; 2],
    /// τ: one step at least, and shorter than the history.
    pub lag_steps: [Lanes; 2],
    /// ξ.
    pub upper_gain: [Lanes; 2],
    pub damping_ratio: Lanes,
    pub rest_half_gap: Lanes,
    /// How much farther out the upper edges rest than the lower, before ξ.
    pub upper_rest_offset: Lanes,
}

#[derive(Clone, Copy, Default)]
pub struct State {
    /// Outward from the midline.
    pub lower_edge: [Lanes; 2],
    pub velocity: [Lanes; 2],
}

impl State {
    /// Near the limit cycle. Rest is an equilibrium, so folds that start there never move.
    pub fn kicked(phase_radians: [f32; LANES], radians_per_step: [Lanes; 2]) -> Self {
        let [cos, sin] = [libm::cosf, libm::sinf].map(|f| Lanes::from_array(phase_radians.map(f)));
        Self {
            lower_edge: [cos * 1.8 + (0.7 + REST_HALF_GAP); 2],
            velocity: radians_per_step.map(|omega| omega * sin * -1.8),
        }
    }
}

/// The narrower of the two glottal widths. Flow is proportional to it.
#[inline(always)]
pub fn flow([lower, upper]: &FourEdges<Lanes>) -> Lanes {
    width(lower).fast_min(width(upper))
}

/// Collision: neither fold passes the midline.
#[inline(always)]
fn width(edges: &[Lanes; 2]) -> Lanes {
    positive_part(edges[0]) + positive_part(edges[1])
}

/// Floats in one step of a trace.
const ROW: usize = 2 * LANES;
/// Steps taken between two trips to the history. A power of two, so that masks replace bounds checks.
const WINDOW_STEPS: usize = 512;

type Window = [Cell<f32>; WINDOW_STEPS * ROW];

/// Advances the model by semi-implicit Euler steps.
#[derive(Default)]
pub struct Integrator {
    /// The lower edges at each step: the history, then the steps being taken.
    trace: Vec<[Lanes; 2]>,
}

impl Integrator {
    /// Runs for `frames.len()` frames, and writes the edges at the start of each. An edge is negative
    /// when collision holds it at the midline. `history` holds the lower edges before the present
    /// step, oldest first, and is brought up to date.
    pub fn advance(
        &mut self,
        parameters: &Parameters,
        state: &mut State,
        history: &mut [[Lanes; 2]],
        steps_per_frame: usize,
        frames: &mut [FourEdges<Lanes>],
    ) {
        self.trace.resize(history.len() + WINDOW_STEPS + 1, Default::default());
        let whole_lag = both(|side| parameters.lag_steps[side].fast_trunc_int());
        let law = Law::new(parameters, both(|side| whole_lag[side].round_float()));
        let mut lower = state.lower_edge;
        let mut before = both(|side| lower[side] - state.velocity[side]);
        let mut steps_left = frames.len() * steps_per_frame;
        let (mut frames, mut steps_to_frame) = (frames.iter_mut(), 0);
        while steps_left > 0 {
            self.trace[..history.len()].copy_from_slice(history);
            let trace = Cell::from_mut(bytemuck::cast_slice_mut::<_, f32>(&mut self.trace))
                .as_slice_of_cells();
            let window = |start: usize| -> &Window {
                trace[start..].first_chunk().expect("the trace has room")
            };
            // Every particle has its own delay, so each lane reads the trace through its own window.
            // Interpolation needs two taps, but the older one is the last step's newer one.
            let present = window(history.len() * ROW);
            let (mut taps, mut older) = ([present; ROW], [0.0; ROW]);
            for (k, lag) in bytemuck::cast::<_, [i32; ROW]>(whole_lag).into_iter().enumerate() {
                let start = (history.len() - lag as usize) * ROW + k;
                (taps[k], older[k]) = (window(start), trace[start - ROW].get());
            }
            let mut older_part = law.older_part(bytemuck::cast(older));

            let steps = steps_left.min(WINDOW_STEPS);
            for step in 0..steps {
                let place = step % WINDOW_STEPS * ROW;
                let newer = [gather(&taps, 0, place), gather(&taps, 1, place)];
                present[place..place + ROW]
                    .iter()
                    .zip(bytemuck::cast::<_, [f32; ROW]>(lower))
                    .for_each(|(cell, edge)| cell.set(edge));
                let edges = [lower, law.upper_edges(newer, older_part)];
                if steps_to_frame == 0
                    && let Some(frame) = frames.next()
                {
                    (*frame, steps_to_frame) = (edges, steps_per_frame);
                }
                steps_to_frame -= 1;
                (lower, before) = (law.next_lower_edges(&edges, before), lower);
                older_part = law.older_part(newer);
            }
            history.copy_from_slice(&self.trace[steps..][..history.len()]);
            steps_left -= steps;
        }
        *state = State { lower_edge: lower, velocity: both(|side| lower[side] - before[side]) };
    }
}

#[inline(always)]
fn gather(taps: &[&Window; ROW], side: usize, place: usize) -> Lanes {
    simd::from_fn(|lane| taps[side * LANES + lane][place].get())
}

/// One step's coefficients. The Euler step
///
/// ```text
/// v += ωl·ωr·Pm/Pl − 2ζω·v − ω²·(x − rest);   x += v
/// ```
///
/// is rearranged so that the velocity is the difference of the last two positions.
struct Law {
    push: Lanes,
    drive: [Lanes; 2],
    present_gain: [Lanes; 2],
    past_gain: [Lanes; 2],
    newer_gain: [Lanes; 2],
    older_gain: [Lanes; 2],
    upper_offset: [Lanes; 2],
}

impl Law {
    #[inline(always)]
    fn new(parameters: &Parameters, whole_lag_steps: [Lanes; 2]) -> Self {
        let Parameters {
            radians_per_step: omega,
            lag_steps,
            upper_gain,
            damping_ratio,
            rest_half_gap,
            upper_rest_offset,
        } = *parameters;
        let push = omega[0] * omega[1];
        let past_gain = both(|side| Lanes::ONE - omega[side] * damping_ratio * 2.0);
        let older_gain = both(|side| upper_gain[side] * (lag_steps[side] - whole_lag_steps[side]));
        Self {
            push,
            drive: both(|side| push + omega[side] * omega[side] * rest_half_gap),
            present_gain: both(|side| past_gain[side] - omega[side] * omega[side] + 1.0),
            past_gain,
            newer_gain: both(|side| upper_gain[side] - older_gain[side]),
            older_gain,
            upper_offset: both(|side| upper_gain[side] * upper_rest_offset),
        }
    }

    #[inline(always)]
    fn older_part(&self, older: [Lanes; 2]) -> [Lanes; 2] {
        both(|side| self.older_gain[side] * older[side] + self.upper_offset[side])
    }

    #[inline(always)]
    fn upper_edges(&self, newer: [Lanes; 2], older_part: [Lanes; 2]) -> [Lanes; 2] {
        both(|side| self.newer_gain[side] * newer[side] + older_part[side])
    }

    #[inline(always)]
    fn next_lower_edges(&self, edges: &FourEdges<Lanes>, before: [Lanes; 2]) -> [Lanes; 2] {
        let (entry, narrowest) = (width(&edges[0]), flow(edges));
        // Bernoulli: Pm/Pl = 1 − narrowest² / entry².
        let suction =
            self.push / (entry * entry + CLOSURE_GAP * CLOSURE_GAP) * (narrowest * narrowest);
        both(|side| {
            self.drive[side] - self.past_gain[side] * before[side]
                + self.present_gain[side] * edges[0][side]
                - suction
        })
    }
}

/// For the left fold and the right. Unlike `map` on an array, it is always inlined.
#[inline(always)]
pub fn both<T>(mut of_side: impl FnMut(usize) -> T) -> [T; 2] {
    [of_side(0), of_side(1)]
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use super::*;

    fn parameters(
        period_steps: [f32; 2],
        lag_steps: f32,
        upper_gain: f32,
        rest_half_gap: f32,
    ) -> Parameters {
        Parameters {
            radians_per_step: period_steps.map(|period| Lanes::splat(TAU / period)),
            lag_steps: [Lanes::splat(lag_steps); 2],
            upper_gain: [Lanes::splat(upper_gain); 2],
            damping_ratio: Lanes::splat(DAMPING_RATIO),
            rest_half_gap: Lanes::splat(rest_half_gap),
            upper_rest_offset: Lanes::ZERO,
        }
    }

    /// Every step's edges, from rest at a displacement of 2.5, in runs of `chunk` steps.
    fn run(parameters: &Parameters, steps: usize, chunk: usize) -> Vec<FourEdges<Lanes>> {
        let mut state =
            State { lower_edge: [parameters.rest_half_gap + 2.5; 2], ..State::default() };
        let mut history = [state.lower_edge; 40];
        let mut edges = vec![FourEdges::default(); steps];
        for frames in edges.chunks_mut(chunk) {
            Integrator::default().advance(parameters, &mut state, &mut history, 1, frames);
        }
        edges
    }

    fn first(lanes: Lanes) -> f32 {
        lanes.to_array()[0]
    }

    #[test]
    fn a_divergent_glottis_feels_no_pressure_and_rings_down_as_a_damped_spring() {
        let edges = run(&parameters([500.0; 2], 1.0, 2.0, 10.0), 1000, 1000);
        let damped = (1.0 - DAMPING_RATIO * DAMPING_RATIO).sqrt();
        for (step, edges) in edges.iter().enumerate() {
            // Semi-implicit Euler keeps its velocity half a step behind its position.
            let angle = TAU * (step as f32 + 0.5) / 500.0;
            let swing =
                libm::cosf(damped * angle) + DAMPING_RATIO / damped * libm::sinf(damped * angle);
            let expected = 10.0 + 2.5 * libm::expf(-DAMPING_RATIO * angle) * swing;
            assert!((first(edges[0][0]) - expected).abs() < 0.02, "step {step}");
        }
    }

    #[test]
    fn shut_folds_feel_the_whole_lung_pressure_and_let_no_air_through() {
        let settled = run(&parameters([64.0, 80.0], 5.0, 1.0, -9.0), 4000, 4000)[3999];
        // ωl·ωr/ω² for each fold.
        assert!(
            (first(settled[0][0]) + 9.0 - 0.8).abs() < 1e-3
                && (first(settled[0][1]) + 9.0 - 1.25).abs() < 1e-3
        );
        assert_eq!(first(flow(&settled)), 0.0);
    }

    #[test]
    fn a_convergent_glottis_settles_where_bernoulli_balances_the_spring() {
        let settled = run(&parameters([64.0; 2], 1.0, 0.5, 20.0), 4000, 4000)[3999];
        // Pm/Pl = 1 − (a₂/a₁)² = 1 − ξ².
        assert!((first(settled[0][0]) - 20.75).abs() < 1e-3);
        assert!((first(flow(&settled)) - 20.75).abs() < 1e-3);
    }

    #[test]
    fn each_upper_edge_is_its_own_lower_edge_delayed_and_scaled() {
        let mut model = parameters([64.0, 66.0], 0.0, 1.3, REST_HALF_GAP);
        let lag = |side: usize, lane: usize| 1.25 + 3.5 * lane as f32 + side as f32;
        model.lag_steps = [0, 1].map(|side| simd::from_fn(|lane| lag(side, lane)));
        let edges = run(&model, 700, 13);
        for (side, lane) in (0..2).flat_map(|side| (0..LANES).map(move |lane| (side, lane))) {
            let lower: Vec<f32> =
                edges.iter().map(|edges| edges[0][side].to_array()[lane]).collect();
            for (step, edges) in edges.iter().enumerate().skip(40) {
                let expected =
                    1.3 * crate::base::stats::interpolate(&lower, step as f32 - lag(side, lane));
                assert!((edges[1][side].to_array()[lane] - expected).abs() < 1e-4);
            }
        }
    }

    #[test]
    fn only_a_lagging_upper_edge_sustains_oscillation_with_closure() {
        let visible = |lag_steps: f32| -> Vec<f32> {
            let edges = run(&parameters([256.0; 2], lag_steps, 1.0, REST_HALF_GAP), 25_600, 25_600);
            edges[12_800..].iter().map(|edges| first(flow(edges)) / 2.0).collect()
        };
        let lagging = visible(0.15 * 256.0);
        let openings = lagging.windows(2).filter(|pair| pair[0] == 0.0 && pair[1] > 0.0).count();
        assert!((52..=56).contains(&openings), "F0 is about 1.08 f, and was {openings}/50");
        assert!((crate::base::stats::largest(lagging) - NOMINAL_PEAK).abs() < 0.3);
        assert!(visible(1.0).windows(2).all(|pair| (pair[0] - pair[1]).abs() < 1e-4));
    }
}
