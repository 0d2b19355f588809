//! Sequential importance resampling: the paper's Algorithm 1, for any model.
//!
//! A cloud of particles stands for the posterior. Each step moves every particle by the model's
//! own dynamics (predict), scores it by how well it explains the new observation (weigh), and
//! later copies the likely particles over the unlikely ones (resample).
//!
//! The filter advances one step a call, and resamples at the start of the next. Between calls the
//! caller sees the weighted cloud, which estimates better than the resampled one.

use rand::RngExt;
pub use rand::rngs::Xoshiro256PlusPlus as Generator;

use crate::base::simd::{self, LANES};
use crate::base::stats::largest;

/// All the particles of one model, stored in whatever way suits it.
pub trait Ensemble {
    type Observation<'a>;

    /// Moves every particle on to the time of the observation, without looking at its values.
    fn predict(&mut self, observation: &Self::Observation<'_>, rng: &mut Generator);

    /// One for each particle, up to a constant.
    fn log_likelihoods(&self, observation: &Self::Observation<'_>) -> Vec<f32>;

    /// Makes particle `k` a copy of particle `ancestors[k]`.
    fn select(&mut self, ancestors: &[usize]);
}

pub struct ParticleFilter<E> {
    ensemble: E,
    /// Empty before the first observation.
    weights: Vec<f32>,
    rng: Generator,
}

impl<E: Ensemble> ParticleFilter<E> {
    /// The ensemble holds draws from the prior.
    pub fn new(ensemble: E, rng: Generator) -> Self {
        Self { ensemble, weights: Vec::new(), rng }
    }

    pub fn step(&mut self, observation: &E::Observation<'_>) {
        if !self.weights.is_empty() {
            let ancestors = self.draw(self.weights.len());
            self.ensemble.select(&ancestors);
        }
        self.ensemble.predict(observation, &mut self.rng);
        self.weights = normalised(self.ensemble.log_likelihoods(observation));
    }

    pub fn ensemble(&self) -> &E {
        &self.ensemble
    }

    /// They sum to one.
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    /// How many equally weighted particles the cloud is worth.
    pub fn effective_particles(&self) -> f32 {
        effective_count(&self.weights)
    }

    /// `count` particles, each as often as its weight deserves.
    pub fn draw(&mut self, count: usize) -> Vec<usize> {
        systematic(&self.weights, count, self.rng.random())
    }
}

pub(super) fn effective_count(weights: &[f32]) -> f32 {
    simd::dot(weights, weights).recip()
}

/// Weights stay in logs until the best is taken out, so that they cannot all underflow.
pub(super) fn normalised(mut log_weights: Vec<f32>) -> Vec<f32> {
    let best = largest(log_weights.iter().copied());
    for weights in log_weights.chunks_mut(LANES) {
        let relative = simd::exp(simd::load(weights) - best);
        weights.copy_from_slice(&relative.as_array()[..weights.len()]);
    }
    let total: f64 = log_weights.iter().map(|&weight| f64::from(weight)).sum();
    log_weights.iter_mut().for_each(|weight| *weight /= total as f32);
    log_weights
}

/// Lays a comb of `count` teeth, shifted by `offset` of a gap, over the cumulative weights.
pub(super) fn systematic(weights: &[f32], count: usize, offset: f64) -> Vec<usize> {
    // Each particle writes its number at its first tooth, and later ones overwrite it if it has
    // none. This avoids a branch that cannot be predicted.
    let mut ancestors = vec![0; count + 1];
    let mut passed = 1.0 - offset;
    for (particle, &weight) in weights.iter().enumerate() {
        ancestors[((passed - f64::EPSILON) as u32 as usize).min(count)] = particle;
        passed += f64::from(weight) * count as f64;
    }
    ancestors.truncate(count);
    let mut latest = 0;
    for ancestor in &mut ancestors {
        latest = latest.max(*ancestor);
        *ancestor = latest;
    }
    ancestors
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_distr::StandardNormal;

    use super::*;

    /// x ← 0.9·x + N(0, 1), seen through N(0, 0.5²). The Kalman filter gives its exact posterior.
    struct LinearGaussian(Vec<f32>);

    impl Ensemble for LinearGaussian {
        type Observation<'a> = f32;

        fn predict(&mut self, _: &f32, rng: &mut Generator) {
            self.0.iter_mut().for_each(|x| *x = 0.9 * *x + rng.sample::<f32, _>(StandardNormal));
        }

        fn log_likelihoods(&self, seen: &f32) -> Vec<f32> {
            self.0.iter().map(|x| -0.5 * (x - seen) * (x - seen) / 0.25).collect()
        }

        fn select(&mut self, ancestors: &[usize]) {
            self.0 = ancestors.iter().map(|&k| self.0[k]).collect();
        }
    }

    #[test]
    fn the_cloud_matches_the_kalman_posterior() {
        let mut filter =
            ParticleFilter::new(LinearGaussian(vec![0.0; 50_000]), Generator::seed_from_u64(3));
        let (mut mean, mut variance) = (0.0, 0.0);
        for seen in [0.4, 1.7, 2.2, 0.6, -0.9, -1.1, 0.3, 0.0] {
            filter.step(&seen);
            let (predicted, spread) = (0.9 * mean, 0.81 * variance + 1.0);
            let gain = spread / (spread + 0.25);
            (mean, variance) = (predicted + gain * (seen - predicted), (1.0 - gain) * spread);

            let cloud = || filter.ensemble().0.iter().zip(filter.weights());
            let cloud_mean: f32 = cloud().map(|(x, w)| w * x).sum();
            let cloud_variance: f32 =
                cloud().map(|(x, w)| w * (x - cloud_mean) * (x - cloud_mean)).sum();
            assert!((cloud_mean - mean).abs() < 0.015, "{cloud_mean} for {mean}");
            assert!(
                (cloud_variance / variance - 1.0).abs() < 0.04,
                "{cloud_variance} for {variance}"
            );
        }
    }

    #[test]
    fn resampling_gives_each_particle_its_share_to_within_one() {
        let mut rng = Generator::seed_from_u64(4);
        for _ in 0..200 {
            let (particles, count) = (rng.random_range(1..40), rng.random_range(1..90));
            let weights = normalised((0..particles).map(|_| rng.random_range(-9.0..0.0)).collect());
            let ancestors = systematic(&weights, count, rng.random());
            assert_eq!(ancestors.len(), count);
            for (particle, weight) in weights.iter().enumerate() {
                let copies = ancestors.iter().filter(|&&ancestor| ancestor == particle).count();
                assert!((copies as f32 - weight * count as f32).abs() < 1.001);
            }
        }
    }

    #[test]
    fn tiny_likelihoods_keep_their_ratio() {
        let weights = normalised(vec![-5000.0, -5000.0 + libm::logf(3.0)]);
        assert!((weights[1] - 0.75).abs() < 1e-3);
    }
}
