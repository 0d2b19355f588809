//! Simulated larynges whose hidden edges are known, for the page's samples and for tests.
//!
//! Their motion is a prescribed wave, not the model that is fitted.

mod camera;
mod larynx;

use serde::{Deserialize, Serialize};

pub use camera::{Camera, SimulatedVideo};
pub use larynx::Larynx;

/// Simulated recordings are filmed at this rate.
pub const CAPTURE_FPS: f64 = 4000.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Sample {
    /// Symmetric folds at 125 Hz.
    Healthy,
    /// One fold moves less, and lags more.
    Asymmetric,
    /// Rising pitch, under a tilted and drifting endoscope.
    Glide,
    /// The folds never touch.
    Breathy,
}

impl Sample {
    pub const ALL: [Self; 4] = [Self::Healthy, Self::Asymmetric, Self::Glide, Self::Breathy];

    pub fn name(self) -> &'static str {
        ["Healthy voice", "Asymmetric folds", "Pitch glide", "Breathy voice"][self as usize]
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Healthy => "Symmetric folds at 125 Hz",
            Self::Asymmetric => "The left fold moves less",
            Self::Glide => "Tilted, drifting endoscope",
            Self::Breathy => "The folds never touch",
        }
    }

    pub fn larynx(self) -> Larynx {
        let healthy = Larynx::default();
        match self {
            Self::Healthy => healthy,
            Self::Asymmetric => Larynx {
                f0_hz: 170.0,
                amplitude_px: [9.0, 12.0],
                lag_cycles: [0.17, 0.11],
                right_delay_cycles: 0.03,
                ..healthy
            },
            Self::Glide => Larynx { f0_hz: 150.0, glide_hz_per_s: 110.0, ..healthy },
            Self::Breathy => {
                Larynx { f0_hz: 210.0, amplitude_px: [6.0; 2], rest_px: 8.0, ..healthy }
            }
        }
    }

    pub fn video(self) -> SimulatedVideo {
        let camera = match self {
            Self::Glide => Camera {
                tilt_degrees: 18.0,
                offset_px: [-14.0, 8.0],
                drift_px_per_s: 30.0,
                ..Camera::default()
            },
            _ => Camera::default(),
        };
        SimulatedVideo::new(self.larynx(), camera)
    }
}
