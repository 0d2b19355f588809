//! Folds that move as sinusoids, the upper edge behind the lower.

use std::f64::consts::TAU;

use super::CAPTURE_FPS;
use crate::folds::model::FourEdges;

/// Pairs are `[left, right]`. Lengths hold at the middle of the glottis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Larynx {
    pub f0_hz: f64,
    pub glide_hz_per_s: f64,
    pub amplitude_px: [f32; 2],
    pub lag_cycles: [f32; 2],
    pub right_delay_cycles: f32,
    /// Each edge's distance from the midline at rest.
    pub rest_px: f32,
}

impl Default for Larynx {
    fn default() -> Self {
        Self {
            f0_hz: 125.0,
            glide_hz_per_s: 0.0,
            amplitude_px: [11.0; 2],
            lag_cycles: [0.14; 2],
            right_delay_cycles: 0.0,
            rest_px: 4.5,
        }
    }
}

impl Larynx {
    pub fn phase_cycles(&self, frame: usize) -> f64 {
        let seconds = frame as f64 / CAPTURE_FPS;
        seconds * (self.f0_hz + 0.5 * self.glide_hz_per_s * seconds) - 0.2
    }

    /// Outward from the midline, and zero in contact.
    pub fn edges_px(&self, frame: usize) -> FourEdges<f32> {
        [0.0, 1.0].map(|upper: f32| {
            [0, 1].map(|side| {
                let delay = upper * self.lag_cycles[side] + side as f32 * self.right_delay_cycles;
                let swing = libm::sin(TAU * (self.phase_cycles(frame) - f64::from(delay))) as f32;
                (self.rest_px + self.amplitude_px[side] * swing).max(0.0)
            })
        })
    }

    /// What a camera sees from above.
    pub fn visible_px(&self, frame: usize) -> [f32; 2] {
        let [lower, upper] = self.edges_px(frame);
        [0, 1].map(|side| lower[side].min(upper[side]))
    }
}
