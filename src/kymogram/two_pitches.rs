//! Biphonation: two frequencies that are not harmonics, each driven by one fold.
//!
//! The air couples the folds, so both edges carry both frequencies, and the stronger may dominate
//! both. A frequency belongs to the fold that carries the larger share of it.

use crate::base::simd::{self, LANES, Lanes};
use crate::base::stats::{best_by, mean, parabola_peak};

/// Spectra are summed over half-overlapping windows of this many cycles at most.
const WINDOW_CYCLES: f64 = 48.0;
/// Fewer cycles cannot part two frequencies from one that wavers.
const MIN_CYCLES: f64 = 16.0;
/// Frequencies searched, as multiples of the glottis's F0.
const SEARCH: [f64; 2] = [0.6, 1.7];
const BINS: usize = 24 * LANES;
/// The weaker peak has this share of the stronger one's power at least, and a valley between them.
const MIN_POWER_SHARE: f32 = 0.1;
/// The folds' power ratios at the two peaks differ by this factor at least.
const MIN_CONTRAST: f32 = 2.0;

/// Each fold's own frequency in cycles a frame, or `None` if the folds share one.
pub fn two_pitches(edges_px: &[[f32; 2]], f0_cycles_per_frame: f64) -> Option<[f64; 2]> {
    if (edges_px.len() as f64) * f0_cycles_per_frame < MIN_CYCLES {
        return None;
    }
    let [lowest, highest] = SEARCH.map(|multiple| (multiple * f0_cycles_per_frame).min(0.5));
    let frequency = |bin: f64| lowest + (highest - lowest) * bin / BINS as f64;
    let window_frames = ((WINDOW_CYCLES / f0_cycles_per_frame) as usize).min(edges_px.len());
    let [left, right] = [0, 1].map(|side| {
        let edge_px: Vec<f32> = edges_px.iter().map(|edges| edges[side]).collect();
        power(&edge_px, window_frames, std::array::from_fn(|bin| frequency(bin as f64)))
    });
    let both: Vec<f32> = left.iter().zip(&right).map(|(left, right)| left + right).collect();

    let peaks = (1..BINS - 1).filter(|&k| both[k - 1] < both[k] && both[k] >= both[k + 1]);
    let first = best_by(peaks.clone(), |&k| both[k])?;
    let is_parted =
        |&k: &usize| both[k.min(first)..k.max(first)].iter().any(|&p| p < 0.2 * both[k]);
    let second = best_by(peaks.filter(is_parted), |&k| both[k])
        .filter(|&k| both[k] > MIN_POWER_SHARE * both[first])?;
    let bins = match (left[first] * right[second], left[second] * right[first]) {
        (straight, crossed) if straight > MIN_CONTRAST * crossed => [first, second],
        (straight, crossed) if crossed > MIN_CONTRAST * straight => [second, first],
        _ => return None,
    };
    Some(bins.map(|k| {
        frequency(k as f64 + f64::from(parabola_peak(both[k - 1], both[k], both[k + 1]).0))
    }))
}

/// Goertzel's recurrence, for eight frequencies at a time.
fn power(signal: &[f32], window_frames: usize, frequencies: [f64; BINS]) -> Vec<f32> {
    let cosine = |cycles: f64| libm::cos(std::f64::consts::TAU * cycles) as f32;
    let taper: Vec<f32> =
        (0..window_frames).map(|k| 1.0 - cosine((k as f64 + 0.5) / window_frames as f64)).collect();
    let gains: [Lanes; BINS / LANES] = std::array::from_fn(|group| {
        simd::from_fn(|lane| 2.0 * cosine(frequencies[group * LANES + lane]))
    });
    let mut totals = [Lanes::ZERO; BINS / LANES];
    for window in signal.windows(window_frames).step_by(window_frames / 2) {
        let level = mean(window.iter().map(|&px| px.into())).unwrap_or(0.0) as f32;
        let mut states = [[Lanes::ZERO; 2]; BINS / LANES];
        for (px, weight) in window.iter().zip(&taper) {
            for (state, &gain) in states.iter_mut().zip(&gains) {
                *state = [gain * state[0] - state[1] + weight * (px - level), state[0]];
            }
        }
        for ((total, [a, b]), &gain) in totals.iter_mut().zip(states).zip(&gains) {
            *total += a * a + b * b - gain * a * b;
        }
    }
    totals.iter().flat_map(|lanes| lanes.to_array()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wave(cycles: f64) -> f32 {
        libm::sin(std::f64::consts::TAU * cycles) as f32
    }

    fn mixed(left_share: f32, right_share: f32) -> Vec<[f32; 2]> {
        (0..600)
            .map(|k| {
                [left_share, right_share].map(|share| {
                    9.0 + 4.0 * wave(0.1 * k as f64) + 4.0 * share * wave(0.117 * k as f64)
                })
            })
            .collect()
    }

    #[test]
    fn a_frequency_goes_to_the_fold_with_the_larger_share_of_it() {
        let [left, right] = two_pitches(&mixed(0.3, 0.8), 0.1).unwrap();
        assert!((left - 0.1).abs() < 1e-4 && (right - 0.117).abs() < 1e-4, "{left} {right}");
    }

    #[test]
    fn beats_and_glides_that_both_folds_share_are_one_pitch() {
        assert_eq!(two_pitches(&mixed(0.6, 0.6), 0.1), None);
        let glide: Vec<[f32; 2]> = (0..900)
            .map(|k| [3.0, 7.0].map(|px| px * wave(k as f64 * (0.08 + 3e-5 * k as f64))))
            .collect();
        assert_eq!(two_pitches(&glide, 0.107), None);
    }
}
