//! The ensemble square-root Kalman update, for any model.
//!
//! Where a particle filter reweighs its particles, this moves them: each quantity shifts by its
//! regression on what was predicted. No particle dies, so a few dozen can follow every frame.

use crate::base::simd::{self, LANES, Lanes};

pub const BLOCKS: usize = 8;
pub const MEMBERS: usize = BLOCKS * LANES;
/// A surprise counts for no more than this many standard deviations.
const MAX_SURPRISE: f32 = 5.0;

/// One quantity, in every member of the ensemble.
pub type Row = [Lanes; BLOCKS];

pub struct Measurement {
    pub predicted: Row,
    pub seen: f32,
    pub noise_sd: f32,
}

/// What a few measurements do to any quantity.
#[derive(Default)]
pub struct Update(Vec<Pull>);

struct Pull {
    /// The prediction's departures from its mean.
    anomalies: Row,
    /// Each member's shift, for a unit sum of products with the anomalies.
    shifts: Row,
}

impl Update {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Measurements are taken one after the other, and their noise must be independent.
    pub fn add(&mut self, Measurement { mut predicted, seen, noise_sd }: Measurement) {
        self.apply(&mut predicted);
        let (mean, variance) = moments(&predicted);
        if variance < 1e-6 * noise_sd * noise_sd {
            return;
        }
        let surprise = seen - mean;
        let noise = (noise_sd * noise_sd)
            .max(surprise * surprise / (MAX_SURPRISE * MAX_SURPRISE) - variance);
        let gain = ((variance + noise) * (MEMBERS - 1) as f32).recip();
        // Whitaker and Hamill's factor shrinks the spread without perturbing the measurement.
        let shrink = (1.0 + (noise / (variance + noise)).sqrt()).recip();
        let anomalies = predicted.map(|lanes| lanes - mean);
        let shifts = anomalies.map(|anomaly| (Lanes::splat(surprise) - anomaly * shrink) * gain);
        self.0.push(Pull { anomalies, shifts });
    }

    #[inline(always)]
    pub fn apply(&self, row: &mut Row) {
        for Pull { anomalies, shifts } in &self.0 {
            // The anomalies sum to zero only up to rounding, which a large mean would magnify.
            let level = Lanes::splat(row[0].as_array()[0]);
            let mut products = [Lanes::ZERO; 2];
            for block in 0..BLOCKS {
                products[block % 2] += (row[block] - level) * anomalies[block];
            }
            let product = Lanes::splat(simd::sum(products[0] + products[1]));
            for block in 0..BLOCKS {
                row[block] += product * shifts[block];
            }
        }
    }
}

#[inline(always)]
pub fn mean(row: &Row) -> f32 {
    simd::sum(row.iter().fold(Lanes::ZERO, |sum, &lanes| sum + lanes)) / MEMBERS as f32
}

/// The mean and the variance.
#[inline(always)]
pub fn moments(row: &Row) -> (f32, f32) {
    let mean = mean(row);
    let squares = row.iter().fold(Lanes::ZERO, |sum, &lanes| sum + (lanes - mean) * (lanes - mean));
    (mean, simd::sum(squares) / (MEMBERS - 1) as f32)
}

#[inline(always)]
pub fn row(of_block: impl FnMut(usize) -> Lanes) -> Row {
    std::array::from_fn(of_block)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ramp() -> Row {
        row(|block| simd::from_fn(|lane| (block * LANES + lane) as f32 / 10.0))
    }

    #[test]
    fn two_measurements_give_kalman_s_mean_and_variance_and_move_what_is_correlated() {
        let (prior_mean, prior_variance) = moments(&ramp());
        let mut update = Update::default();
        for seen in [4.0, 5.0] {
            update.add(Measurement { predicted: ramp(), seen, noise_sd: 2.0 });
        }
        let variance = (prior_variance.recip() + 2.0 / 4.0).recip();
        let mean = variance * (prior_mean / prior_variance + 9.0 / 4.0);
        let mut hidden = ramp().map(|lanes| lanes * -3.0 + 100.0);
        update.apply(&mut hidden);
        let found = moments(&hidden);
        assert!((found.0 - (100.0 - 3.0 * mean)).abs() < 1e-3, "{found:?}");
        assert!((found.1 - 9.0 * variance).abs() < 1e-3, "{found:?}");
    }

    #[test]
    fn a_wild_measurement_moves_the_ensemble_less_than_a_plausible_one() {
        let shift = |seen: f32| {
            let (mut update, mut values) = (Update::default(), ramp());
            update.add(Measurement { predicted: values, seen, noise_sd: 1.0 });
            update.apply(&mut values);
            mean(&values) - mean(&ramp())
        };
        assert!(shift(500.0) < 0.2 && shift(6.0) > 2.0);
    }
}
