//! Tempered sequential Monte Carlo, for parameters that do not change with time.
//!
//! A likelihood much sharper than the prior would leave one survivor of the prior's draws. So it is
//! raised to a power that climbs from 0 to 1, each rise as large as leaves half the cloud alive.
//! After each rise the cloud is resampled, and Metropolis moves part the copies again.

use nalgebra::{SMatrix, SVector};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::filter::{Generator, effective_count, normalised, systematic};

/// The prior is a standard normal in these coordinates.
pub type Point<const N: usize> = SVector<f32, N>;

/// Prior draws for each particle of the cloud.
const FIRST_DRAWS: usize = 4;
const MOVES: usize = 4;
const AIMED_ACCEPTANCE: f32 = 0.3;
/// The last rise takes what is left, however few survive it.
const MAX_RISES: usize = 30;

/// Equally weighted draws from a posterior.
#[derive(Clone)]
pub struct Sampler<const N: usize> {
    points: Vec<Point<N>>,
    particles: usize,
    stride: f32,
}

/// The log-likelihood of what has been learnt already, and of what is being learnt.
pub type LogLikelihoods = [f32; 2];

impl<const N: usize> Sampler<N> {
    pub fn from_prior(particles: usize, rng: &mut Generator) -> Self {
        let points = (0..FIRST_DRAWS * particles).map(|_| gaussian(rng)).collect();
        Self { points, particles, stride: 0.5 }
    }

    pub fn points(&self) -> &[Point<N>] {
        &self.points
    }

    /// Brings one more piece of evidence into the posterior.
    pub fn learn(
        &mut self,
        mut weigh: impl FnMut(&[Point<N>]) -> Vec<LogLikelihoods>,
        rng: &mut Generator,
    ) {
        let (mut logs, mut power) = (weigh(&self.points), 0.0);
        for rises in 1..=MAX_RISES {
            let room = 1.0 - power;
            let rise = if rises == MAX_RISES { room } else { self.largest_rise(&logs, room) };
            let ancestors = systematic(&weights(&logs, rise), self.particles, rng.random());
            self.points = ancestors.iter().map(|&k| self.points[k]).collect();
            logs = ancestors.iter().map(|&k| logs[k]).collect();
            power += rise;
            let is_last = rise == room;
            for _ in 0..MOVES * (1 + usize::from(is_last)) {
                self.shake(&mut logs, power, &mut weigh, rng);
            }
            if is_last {
                break;
            }
        }
    }

    fn largest_rise(&self, logs: &[LogLikelihoods], room: f32) -> f32 {
        let leaves_half =
            |rise| 2.0 * effective_count(&weights(logs, rise)) >= self.particles as f32;
        if leaves_half(room) {
            return room;
        }
        let (mut low, mut high) = (1e-5 * room, room);
        for _ in 0..8 {
            let middle = (low * high).sqrt();
            *(if leaves_half(middle) { &mut low } else { &mut high }) = middle;
        }
        low
    }

    /// One Crank-Nicolson move of each particle. It leaves the cloud's own Gaussian unchanged, so
    /// only the posterior's departure from that Gaussian can refuse it.
    fn shake(
        &mut self,
        logs: &mut [LogLikelihoods],
        power: f32,
        weigh: &mut impl FnMut(&[Point<N>]) -> Vec<LogLikelihoods>,
        rng: &mut Generator,
    ) {
        let count = self.points.len() as f32;
        let centre = self.points.iter().sum::<Point<N>>() / count;
        let scatter: SMatrix<f32, N, N> =
            self.points.iter().map(|point| (point - centre) * (point - centre).transpose()).sum();
        let covariance = scatter / count + SMatrix::identity() * 1e-5;
        let spread = covariance.cholesky().map_or(SMatrix::identity(), |factors| factors.l());
        let whiten = spread.solve_lower_triangular_unchecked(&SMatrix::<f32, N, N>::identity());

        let kept = (1.0 - self.stride * self.stride).sqrt();
        let (proposals, gains): (Vec<Point<N>>, Vec<f32>) = (self.points.iter())
            .map(|point| {
                let from = whiten * (point - centre);
                let to = from * kept + gaussian(rng) * self.stride;
                let proposal = centre + spread * to;
                let [before, after] = [(point, from), (&proposal, to)]
                    .map(|(point, white)| white.norm_squared() - point.norm_squared());
                (proposal, 0.5 * (after - before))
            })
            .unzip();
        let mut accepted = 0.0;
        for (k, new) in weigh(&proposals).into_iter().enumerate() {
            let gain = gains[k] + new[0] - logs[k][0] + power * (new[1] - logs[k][1]);
            if libm::logf(rng.random()) < gain {
                (self.points[k], logs[k]) = (proposals[k], new);
                accepted += 1.0;
            }
        }
        self.stride =
            (self.stride * libm::expf(accepted / count - AIMED_ACCEPTANCE)).clamp(0.05, 1.0);
    }
}

fn weights(logs: &[LogLikelihoods], rise: f32) -> Vec<f32> {
    normalised(logs.iter().map(|log| rise * log[1]).collect())
}

fn gaussian<const N: usize>(rng: &mut Generator) -> Point<N> {
    Point::from_fn(|_, _| rng.sample(StandardNormal))
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    /// The mean and variance of `direction · point`.
    fn moments(sampler: &Sampler<3>, direction: [f32; 3]) -> (f32, f32) {
        let values = || sampler.points().iter().map(|point| point.dot(&Point::from(direction)));
        let count = sampler.points().len() as f32;
        let mean = values().sum::<f32>() / count;
        (mean, values().map(|value| (value - mean) * (value - mean)).sum::<f32>() / count)
    }

    #[test]
    fn two_sharp_measurements_in_turn_give_the_exact_gaussian_posterior() {
        let rng = &mut Generator::seed_from_u64(1);
        let bell = |error: f32| -0.5 * error * error;
        let sum = |point: &Point<3>| bell((point[0] + point[1] - 2.0) / 0.02);
        let last = |point: &Point<3>| bell((point[2] + 1.0) / 0.5);
        let mut sampler = Sampler::from_prior(4000, rng);
        sampler.learn(|points| points.iter().map(|point| [0.0, sum(point)]).collect(), rng);
        sampler.learn(|points| points.iter().map(|point| [sum(point), last(point)]).collect(), rng);
        for (direction, mean, variance) in [
            ([1.0, 1.0, 0.0], 2.0, 4e-4),
            ([1.0, -1.0, 0.0], 0.0, 2.0),
            ([0.0, 0.0, 1.0], -0.8, 0.2),
        ] {
            let found = moments(&sampler, direction);
            assert!((found.0 - mean).abs() < 0.08 * f32::sqrt(variance), "{found:?}");
            assert!((found.1 / variance - 1.0).abs() < 0.1, "{found:?}");
        }
    }
}
