//! Periodic motion as a short Fourier series, so that it can be delayed and read at any phase.

use crate::base::simd::{self, Lanes};

/// A mass on a spring passes little of its force's higher harmonics.
pub const HARMONICS: usize = 3;

/// A complex number in each lane.
#[derive(Clone, Copy, Default)]
pub struct Phasor {
    pub re: Lanes,
    pub im: Lanes,
}

impl Phasor {
    pub const ONE: Self = Self { re: Lanes::ONE, im: Lanes::ZERO };

    /// The unit phasor at this many turns.
    pub fn at(cycles: Lanes) -> Self {
        let [re, im] = simd::cos_sin_of_turns(cycles);
        Self { re, im }
    }

    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self {
            re: self.re * other.re - self.im * other.im,
            im: self.re * other.im + self.im * other.re,
        }
    }

    #[inline(always)]
    pub fn conjugate(self) -> Self {
        Self { re: self.re, im: -self.im }
    }

    #[inline(always)]
    pub fn scaled(self, factor: Lanes) -> Self {
        Self { re: self.re * factor, im: self.im * factor }
    }

    /// Adds `other`, scaled.
    #[inline(always)]
    pub fn gather(&mut self, other: Self, factor: Lanes) {
        (self.re, self.im) = (self.re + other.re * factor, self.im + other.im * factor);
    }

    pub fn length(self) -> Lanes {
        (self.re * self.re + self.im * self.im).sqrt()
    }

    #[inline(always)]
    pub fn powers(self) -> Phase {
        let mut powers = [self; HARMONICS];
        for k in 1..HARMONICS {
            powers[k] = powers[k - 1].times(self);
        }
        powers
    }
}

/// A point in the cycle, as each harmonic's phasor there.
pub type Phase = [Phasor; HARMONICS];

pub fn phase(cycles: f32) -> Phase {
    Phasor::at(Lanes::splat(cycles)).powers()
}

#[derive(Clone, Copy, Default)]
pub struct Wave {
    pub mean: Lanes,
    pub harmonics: [Phasor; HARMONICS],
}

impl Wave {
    /// From `period_steps` of samples, the latest first. Phase zero is the latest.
    pub fn of_last_period(
        samples: impl Iterator<Item = [Lanes; 2]>,
        period_steps: Lanes,
    ) -> [Self; 2] {
        let share = Lanes::ONE / period_steps;
        let (step, mut back, mut left) = (Phasor::at(share), Phasor::ONE, period_steps);
        let mut waves = [Self::default(); 2];
        for values in samples {
            let weight = simd::positive_part(left).fast_min(Lanes::ONE) * share;
            let powers = back.powers();
            for (wave, value) in waves.iter_mut().zip(values) {
                let part = value * weight;
                wave.mean += part;
                for (harmonic, power) in wave.harmonics.iter_mut().zip(powers) {
                    harmonic.gather(power, part + part);
                }
            }
            (back, left) = (back.times(step), left - 1.0);
        }
        waves
    }

    #[inline(always)]
    pub fn at(&self, phase: &Phase) -> Lanes {
        let terms = self.harmonics.iter().zip(phase);
        terms.fold(self.mean, |sum, (term, phase)| sum + (term.re * phase.re - term.im * phase.im))
    }

    /// The wave that has at phase zero what this one has at `phase`.
    pub fn starting_at(&self, phase: &Phase) -> Self {
        Self {
            mean: self.mean,
            harmonics: std::array::from_fn(|k| self.harmonics[k].times(phase[k])),
        }
    }

    /// A second harmonic that is `share` of the first, and in step with it.
    pub fn overtone(&self, share: Phasor) -> Phasor {
        let first = self.harmonics[0];
        first.times(first).times(share).scaled(Lanes::ONE / (first.length() + 1e-6))
    }

    pub fn with_overtone(mut self, overtone: Phasor) -> Self {
        self.harmonics[1].gather(overtone, Lanes::ONE);
        self
    }

    pub fn raised(self, offset: Lanes) -> Self {
        Self { mean: self.mean + offset, ..self }
    }

    pub fn scaled(self, factor: Lanes) -> Self {
        Self { mean: self.mean * factor, harmonics: self.harmonics.map(|term| term.scaled(factor)) }
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use super::*;

    #[test]
    fn a_period_that_is_no_whole_number_of_steps_is_read_back_at_any_phase() {
        let signal = |cycles: f32| {
            0.7 + 2.0 * libm::cosf(TAU * cycles + 1.0) + 0.3 * libm::sinf(2.0 * TAU * cycles)
        };
        let samples = (0..48).map(|back| [Lanes::splat(signal(-(back as f32) / 29.4)); 2]);
        let [wave, _] = Wave::of_last_period(samples, Lanes::splat(29.4));
        for cycles in [0.0, 0.13, 0.5, 0.81] {
            let later = wave.starting_at(&phase(0.25)).at(&phase(cycles)).to_array()[0];
            assert!((later - signal(cycles + 0.25)).abs() < 0.02, "{later} at {cycles}");
        }
    }
}
