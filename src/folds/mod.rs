//! Edge cues → the biomechanical model, fitted by a particle filter, and how well it fits.
//!
//! [`model`] knows nothing of data and [`filter`] nothing of larynges. `paper` joins the two.

pub mod filter;
mod fit;
pub mod model;
mod paper;
pub mod scores;

use serde::{Deserialize, Serialize};

pub use fit::{CycleFit, Estimate, Fit, FrameFit, Interval, Parameter, SHOWN_PARTICLES};

use crate::kymogram::Cues;
use crate::{Error, Result};

pub const PARTICLES: std::ops::RangeInclusive<usize> = 1..=200_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Method {
    /// Drioli and Foresti's pitch-synchronous filter, as printed.
    #[default]
    Paper,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FitSettings {
    pub method: Method,
    pub particles: usize,
    pub seed: u64,
}

impl Default for FitSettings {
    fn default() -> Self {
        Self { method: Method::default(), particles: 2000, seed: 0 }
    }
}

impl FitSettings {
    pub fn check(&self) -> Result<()> {
        if PARTICLES.contains(&self.particles) {
            return Ok(());
        }
        let (least, most) = PARTICLES.into_inner();
        Err(Error::Setting(format!("The number of particles must be from {least} to {most}.")))
    }
}

/// `progress` gets the share of the cycles that is done.
pub fn fit(cues: &Cues, settings: FitSettings, progress: &mut dyn FnMut(f32)) -> Result<Fit> {
    settings.check()?;
    match settings.method {
        Method::Paper => paper::fit(cues, settings, progress),
    }
}
