//! The one-mass model with a delayed upper edge: Eq 4, for eight larynges at once.
//!
//! Each fold's lower edge is a damped mass on a spring. Its upper edge repeats that motion τ later
//! and ξ times as large. While the upper edges are the narrower, air presses the folds apart; while
//! the lower ones are, Bernoulli's law takes the pressure away. So the folds gain energy each cycle.
//!
//! Mass, surface and lung pressure enter only through the length G = Pl·Sm/k, which a camera
//! cannot tell from its own scale. Lengths here are in G, and time is in integrator steps.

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

const RING_STEPS: usize = 256;
pub const MAX_HISTORY_STEPS: usize = RING_STEPS - 1;

#[derive(Clone, Copy)]
pub struct Parameters {
    /// 2πf.
    pub radians_per_step: [Lanes; 2],
    /// τ. It must be shorter than the history.
    pub lag_steps: [Lanes; 2],
    /// ξ.
    pub upper_gain: [Lanes; 2],
    pub damping_ratio: Lanes,
    pub rest_half_gap: Lanes,
}

/// The lower edges' displacement from rest.
#[derive(Clone, Copy, Default)]
pub struct State {
    pub position: [Lanes; 2],
    pub velocity: [Lanes; 2],
}

impl State {
    /// Near the limit cycle. Rest is an equilibrium, so folds that start there never move.
    pub fn kicked(phase_radians: [f32; LANES], radians_per_step: [Lanes; 2]) -> Self {
        let [cos, sin] = [libm::cosf, libm::sinf].map(|f| Lanes::from_array(phase_radians.map(f)));
        Self {
            position: [cos * 1.8 + 0.7; 2],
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

/// Advances the model by semi-implicit Euler steps.
pub struct Integrator {
    /// Recent positions. A power of two long, so that a masked index needs no bounds check.
    ring: Box<[[Lanes; 2]; RING_STEPS]>,
}

impl Default for Integrator {
    fn default() -> Self {
        Self { ring: Box::new([[Lanes::ZERO; 2]; RING_STEPS]) }
    }
}

impl Integrator {
    /// Runs for `frames.len()` frames, and writes the edges at the start of each. An edge is negative
    /// when collision holds it at the midline. `history` holds the positions before the present one,
    /// oldest first, and is brought up to date.
    pub fn advance(
        &mut self,
        parameters: &Parameters,
        state: &mut State,
        history: &mut [[Lanes; 2]],
        steps_per_frame: usize,
        frames: &mut [FourEdges<Lanes>],
    ) {
        const STRIDE: usize = 2 * LANES;
        const FLOATS: usize = RING_STEPS * STRIDE;
        let Parameters {
            radians_per_step: omega,
            lag_steps,
            upper_gain,
            damping_ratio,
            rest_half_gap,
        } = *parameters;
        let push = omega[0] * omega[1];
        let stiffness = omega.map(|omega| omega * omega);
        let kept = omega.map(|omega| Lanes::ONE - omega * damping_ratio * 2.0);
        let whole_lag = lag_steps.map(|lag| lag.to_array().map(|steps| steps as usize));
        let fraction =
            [0, 1].map(|side| lag_steps[side] - simd::from_fn(|lane| whole_lag[side][lane] as f32));
        let taps: [[usize; LANES]; 2] = [0, 1].map(|side| {
            std::array::from_fn(|lane| {
                (side * LANES + lane).wrapping_sub(whole_lag[side][lane] * STRIDE)
            })
        });
        // Every particle has its own delay, so this gather is the kernel's main cost. Interpolation
        // needs two taps, but the older one is the last step's newer one.
        let delayed = |ring: &[[Lanes; 2]; RING_STEPS], step: usize, side: usize| {
            let floats: &[f32; FLOATS] = bytemuck::cast_ref(ring);
            simd::from_fn(|lane| {
                floats[(step.wrapping_mul(STRIDE)).wrapping_add(taps[side][lane]) % FLOATS]
            })
        };

        let ring = &mut *self.ring;
        ring[..history.len()].copy_from_slice(history);
        let mut step = history.len();
        let mut older = [0, 1].map(|side| delayed(ring, step - 1, side));
        let State { mut position, mut velocity } = *state;
        for frame in frames {
            for substep in 0..steps_per_frame {
                ring[step % RING_STEPS] = position;
                let newer = [delayed(ring, step, 0), delayed(ring, step, 1)];
                let upper = |side: usize| {
                    upper_gain[side]
                        * (newer[side]
                            + fraction[side] * (older[side] - newer[side])
                            + rest_half_gap)
                };
                let edges = [
                    [position[0] + rest_half_gap, position[1] + rest_half_gap],
                    [upper(0), upper(1)],
                ];
                if substep == 0 {
                    *frame = edges;
                }
                let (entry, narrowest) = (width(&edges[0]), flow(&edges));
                let suction =
                    push * narrowest * narrowest / (entry * entry + CLOSURE_GAP * CLOSURE_GAP);
                for side in 0..2 {
                    velocity[side] = velocity[side] * kept[side] - stiffness[side] * position[side]
                        + push
                        - suction;
                    position[side] += velocity[side];
                }
                older = newer;
                step += 1;
            }
        }
        *state = State { position, velocity };
        let oldest = step - history.len();
        for (age, past) in history.iter_mut().enumerate() {
            *past = ring[(oldest + age) % RING_STEPS];
        }
    }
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
        }
    }

    /// Every step's edges, from rest at a displacement of 2.5, in runs of `chunk` steps.
    fn run(parameters: &Parameters, steps: usize, chunk: usize) -> Vec<FourEdges<Lanes>> {
        let mut state = State { position: [Lanes::splat(2.5); 2], ..State::default() };
        let mut history = [state.position; 40];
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
    fn wide_parallel_folds_feel_no_pressure_and_ring_down_as_a_damped_spring() {
        let edges = run(&parameters([4000.0; 2], 0.0, 1.0, 100.0), 8000, 8000);
        let damped = (1.0 - DAMPING_RATIO * DAMPING_RATIO).sqrt();
        for (step, edges) in edges.iter().enumerate() {
            let angle = TAU * step as f32 / 4000.0;
            let swing =
                libm::cosf(damped * angle) + DAMPING_RATIO / damped * libm::sinf(damped * angle);
            let expected = 100.0 + 2.5 * libm::expf(-DAMPING_RATIO * angle) * swing;
            assert!((first(edges[0][0]) - expected).abs() < 0.005, "step {step}");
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
        let settled = run(&parameters([64.0; 2], 0.0, 0.5, 20.0), 4000, 4000)[3999];
        // Pm/Pl = 1 − (a₂/a₁)² = 1 − ξ².
        assert!((first(settled[0][0]) - 20.75).abs() < 1e-3);
        assert!((first(flow(&settled)) - 20.75).abs() < 1e-3);
    }

    #[test]
    fn each_upper_edge_is_its_own_lower_edge_delayed_and_scaled() {
        let mut model = parameters([64.0, 66.0], 0.0, 1.3, REST_HALF_GAP);
        let lag = |side: usize, lane: usize| 0.25 + 3.5 * lane as f32 + side as f32;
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
            let edges = run(&parameters([64.0; 2], lag_steps, 1.0, REST_HALF_GAP), 6400, 6400);
            edges[3200..].iter().map(|edges| first(flow(edges)) / 2.0).collect()
        };
        let lagging = visible(0.15 * 64.0);
        let openings = lagging.windows(2).filter(|pair| pair[0] == 0.0 && pair[1] > 0.0).count();
        assert!((52..=56).contains(&openings), "F0 is about 1.08 f, and was {openings}/50");
        assert!((crate::base::stats::largest(lagging) - NOMINAL_PEAK).abs() < 0.3);
        assert!(visible(0.0).windows(2).all(|pair| (pair[0] - pair[1]).abs() < 1e-4));
    }
}
