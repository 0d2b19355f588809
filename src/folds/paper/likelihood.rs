//! Eq 10 and 11: Gaussians of each visible edge's error, summed over frames and classes.
//!
//! A sum, where Eq 5 would give a product, keeps the weights nearly flat. It is what the paper does.

use crate::base::simd::{self, Lanes, positive_part};
use crate::folds::model::{FourEdges, NOMINAL_PEAK};
use crate::kymogram::Level;

/// σ, in G.
const SIGMA: f32 = 0.05 * NOMINAL_PEAK;

/// One cycle's cues.
pub struct Observation<'a> {
    pub edges_px: &'a [[f32; 2]],
    pub classes: &'a [[Option<Level>; 2]],
    pub px_per_unit: f32,
}

impl Observation<'_> {
    /// A function from eight larynges' edges in this cycle to their likelihoods, up to a factor.
    pub fn likelihood(&self) -> impl Fn(&[FourEdges<Lanes>]) -> Lanes {
        let mut seen = Vec::new();
        for (frame, (edges_px, classes)) in self.edges_px.iter().zip(self.classes).enumerate() {
            for side in 0..2 {
                let place = classes[side].map(|level| 4 * frame + 2 * level as usize + side);
                seen.extend(
                    place.map(|place| (place, Lanes::splat(edges_px[side] / self.px_per_unit))),
                );
            }
        }
        move |edges| {
            let edges = edges.as_flattened().as_flattened();
            // A cycle with nothing to see then weighs all particles alike.
            seen.iter().fold(Lanes::splat(1e-30), |sum, &(place, observed)| {
                let error = positive_part(edges[place]) - observed;
                sum + simd::exp(error * error * (-0.5 / (SIGMA * SIGMA)))
            })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_open_edge_adds_a_gaussian_of_its_own_class_s_error() {
        let observation = Observation {
            edges_px: &[[0.0; 2], [4.0, 6.0], [2.0, 0.0]],
            classes: &[
                [None; 2],
                [Some(Level::Upper), Some(Level::Lower)],
                [Some(Level::Lower); 2],
            ],
            px_per_unit: 2.0,
        };
        let edges = [
            [[0.0; 2]; 2],
            [[9.0, 3.0 + SIGMA], [2.0, 9.0]],
            [[1.0 - 2.0 * SIGMA, -1.0], [9.0; 2]],
        ];
        let likelihood = observation.likelihood()(
            &edges.map(|frame| frame.map(|level| level.map(Lanes::splat))),
        );
        let expected = 1.0 + libm::expf(-0.5) + libm::expf(-2.0) + 1.0;
        assert!((likelihood.to_array()[0] - expected).abs() < 1e-4);
    }
}
