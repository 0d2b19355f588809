//! Simulated larynges whose hidden edges are known, for the page's samples and for tests.
//!
//! Their motion is a prescribed wave, not the model that is fitted.

mod camera;
mod larynx;

use serde::{Deserialize, Serialize};

pub use camera::{Camera, SimulatedVideo};
pub use larynx::Larynx;

use crate::base::grid::Grid;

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

    /// A small kymogram, with time running rightward.
    pub fn preview(self) -> Grid<u8> {
        const ROWS: usize = 64;
        // The glide is too slow to show in a few cycles, so the picture hurries it.
        let larynx =
            Larynx { glide_hz_per_s: 20.0 * self.larynx().glide_hz_per_s, ..self.larynx() };
        let video = SimulatedVideo::new(larynx, Camera { size_px: [ROWS, 1], ..Camera::default() });
        let lines: Vec<_> = (0..170).map(|frame| video.frame(frame)).collect();
        Grid::from_fn(lines.len(), ROWS, |frame, y| lines[frame][(ROWS - 1 - y, 0)] as u8)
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
