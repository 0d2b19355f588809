//! One cycle's weighted particles → means and credible intervals.
//!
//! Means use every particle. Intervals use a fixed number of posterior draws, so that their cost
//! does not grow with the cloud.

use super::ensemble::Larynges;
use crate::base::simd::{self, LANES, Lanes, positive_part};
use crate::base::stats::best_by;
use crate::folds::model::{self, FourEdges, NOMINAL_PEAK};
use crate::folds::{Estimate, FrameFit, Interval, SHOWN_PARTICLES, scores};

/// A further draw falls between the kth lowest and the kth highest of 20k − 1 with probability 0.9.
const TAIL: usize = 5;
pub const DRAWS: usize = 20 * TAIL - 1;

pub struct Cloud<'a> {
    pub larynges: &'a Larynges,
    pub weights: &'a [f32],
    pub draws: &'a [usize],
}

#[derive(Clone, Copy, Default)]
struct Sums {
    unweighted: FourEdges<Lanes>,
    weighted: FourEdges<Lanes>,
    flow: Lanes,
}

impl Cloud<'_> {
    /// For each frame. A few blocks are summed in registers before each trip to memory.
    fn sums(&self) -> Vec<Sums> {
        const BLOCKS: usize = 8;
        let mut totals = vec![Sums::default(); self.larynges.frames()];
        let blocks: Vec<_> = (self.weights.chunks(LANES).map(simd::load).enumerate())
            .map(|(block, weights)| (self.larynges.edges(block), weights))
            .collect();
        for blocks in blocks.chunks(BLOCKS) {
            for (frame, total) in totals.iter_mut().enumerate() {
                let mut sums = *total;
                for &(edges, weights) in blocks {
                    // Only the lanes that pad the last block weigh nothing at all.
                    let is_particle = weights.simd_gt(Lanes::ZERO);
                    for (level, side) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                        let edge = positive_part(edges[frame][level][side]);
                        sums.unweighted[level][side] += edge & is_particle;
                        sums.weighted[level][side] += edge * weights;
                    }
                    sums.flow += model::flow(&edges[frame]) * weights;
                }
                *total = sums;
            }
        }
        totals
    }

    pub fn frames(&self, px_per_unit: f32) -> Vec<FrameFit> {
        let sums = self.sums();
        let px = |length: f32| px_per_unit * length.max(0.0);
        let mut fits = Vec::with_capacity(sums.len());
        for (group, sums) in sums.chunks(LANES).enumerate() {
            let draws = self.draws_across_frames(group * LANES);
            let edge_tails = four(|level, side| tails(draws.iter().map(|draw| draw[level][side])));
            let flow_tails = tails(draws.iter().map(model::flow));
            fits.extend(sums.iter().enumerate().map(|(lane, sums)| {
                let interval = |sum: Lanes, tails: [Lanes; 2]| {
                    Interval::around(simd::sum(sum), tails.map(|tail| tail.as_array()[lane]))
                        .map(px)
                };
                let shown = |k: usize| &draws[(2 * k + 1) * DRAWS / (2 * SHOWN_PARTICLES)];
                FrameFit {
                    edges_px: four(|level, side| {
                        interval(sums.weighted[level][side], edge_tails[level][side])
                    }),
                    forecast_px: four(|level, side| {
                        px(simd::sum(sums.unweighted[level][side]) / self.weights.len() as f32)
                    }),
                    flow_px: interval(sums.flow, flow_tails),
                    midline_px: Interval::default(),
                    particles: std::array::from_fn(|k| {
                        four(|level, side| {
                            FrameFit::eighths(px(shown(k)[level][side].as_array()[lane]))
                        })
                    }),
                }
            }));
        }
        fits
    }

    /// f in cycles a frame, τ in cycles of `period_frames`, and ξ. Means are geometric.
    pub fn parameters(&self, period_frames: f32) -> [[Estimate; 2]; 3] {
        let logs = |particle: usize| {
            let rows = self.larynges.log_parameters(particle / LANES).as_flattened();
            simd::from_fn(|k| rows.get(k).map_or(0.0, |lanes| lanes.as_array()[particle % LANES]))
        };
        let (bounds, best) = (tails(self.draws.iter().map(|&draw| logs(draw))), logs(self.best()));
        let mut sums = [Lanes::ZERO; 6];
        for (block, weights) in self.weights.chunks(LANES).map(simd::load).enumerate() {
            let logs = self.larynges.log_parameters(block).as_flattened();
            sums.iter_mut().zip(logs).for_each(|(sum, &log)| *sum += log * weights);
        }
        let first_period = self.larynges.first_period_frames();
        let units = [first_period.recip(), first_period / period_frames, 1.0];
        [0, 1, 2].map(|parameter| {
            [2 * parameter, 2 * parameter + 1].map(|k| {
                let value = |log: f32| units[parameter] * libm::expf(log);
                let interval =
                    Interval::around(simd::sum(sums[k]), bounds.map(|bound| bound.as_array()[k]));
                Estimate { interval: interval.map(value), best: value(best.as_array()[k]) }
            })
        })
    }

    pub fn closed_frames(&self) -> [f32; 3] {
        let best = self.best();
        let of_best = |edges: &FourEdges<Lanes>| {
            four(|level, side| edges[level][side].as_array()[best % LANES])
        };
        let edges: Vec<_> = self.larynges.edges(best / LANES).iter().map(of_best).collect();
        scores::closed_frames(&edges, scores::SHUT_SHARE * 2.0 * NOMINAL_PEAK)
    }

    fn best(&self) -> usize {
        best_by(0..self.weights.len(), |&particle| self.weights[particle]).unwrap_or(0)
    }

    /// Each draw's edges in eight frames from `first_frame` on, a frame to a lane.
    fn draws_across_frames(&self, first_frame: usize) -> Vec<FourEdges<Lanes>> {
        let across = |&draw: &usize| {
            let frames = self.larynges.edges(draw / LANES);
            let frames: [_; LANES] =
                std::array::from_fn(|k| &frames[(first_frame + k).min(frames.len() - 1)]);
            four(|level, side| simd::from_fn(|k| frames[k][level][side].as_array()[draw % LANES]))
        };
        self.draws.iter().map(across).collect()
    }
}

#[inline(always)]
fn four<T>(edge: impl Fn(usize, usize) -> T) -> FourEdges<T> {
    [[edge(0, 0), edge(0, 1)], [edge(1, 0), edge(1, 1)]]
}

/// In each lane, the `TAIL`th lowest and the `TAIL`th highest value.
fn tails(values: impl Iterator<Item = Lanes> + Clone) -> [Lanes; 2] {
    [1.0, -1.0].map(|sign: f32| {
        let mut lowest = [Lanes::splat(f32::INFINITY); TAIL];
        for value in values.clone() {
            let mut passed = value * sign;
            for kept in &mut lowest {
                (*kept, passed) = (kept.fast_min(passed), kept.fast_max(passed));
            }
        }
        lowest[TAIL - 1] * sign
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tails_are_the_5_and_95_percent_points_in_each_lane() {
        let shuffled = (0..DRAWS).map(|k| (1 + k * 37 % DRAWS) as f32 / (DRAWS + 1) as f32);
        let [low, high] = tails(shuffled.map(|value| simd::from_fn(|lane| value + lane as f32)));
        assert!(
            (low.to_array()[3] - 3.05).abs() < 1e-6 && (high.to_array()[0] - 0.95).abs() < 1e-6
        );
    }
}
