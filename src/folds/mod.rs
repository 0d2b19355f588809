//! Edge cues → the biomechanical model, fitted by a particle filter, and how well it fits.
//!
//! [`model`] knows nothing of data, and [`filter`], `sampler` and `kalman` nothing of larynges. The
//! two estimators, `two_stage` and `paper`, join them.

pub mod filter;
mod fit;
mod kalman;
pub mod model;
mod paper;
mod sampler;
pub mod scores;
mod two_stage;
mod verdict;

use serde::{Deserialize, Serialize};

pub use fit::{CycleFit, Estimate, Fit, FrameFit, Interval, Parameter, SHOWN_PARTICLES};
pub use verdict::{MIN_FRAMES_PER_CYCLE, Verdict};

use crate::kymogram::Cues;
use crate::{Error, Result};

const MAX_PARTICLES: usize = 200_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Method {
    /// The cycle's shape by sequential Monte Carlo, then an ensemble smoother over the frames.
    #[default]
    TwoStage,
    /// Drioli and Foresti's pitch-synchronous filter, as printed.
    Paper,
}

impl Method {
    pub const BOTH: [Self; 2] = [Self::TwoStage, Self::Paper];

    pub fn name(self) -> &'static str {
        ["Two-stage", "Paper"][self as usize]
    }

    pub fn other(self) -> Self {
        Self::BOTH[1 - self as usize]
    }

    pub fn default_particles(self) -> usize {
        [256, 2000][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FitSettings {
    pub method: Method,
    pub particles: usize,
    pub seed: u64,
}

impl Default for FitSettings {
    fn default() -> Self {
        Self {
            method: Method::default(),
            particles: Method::default().default_particles(),
            seed: 0,
        }
    }
}

impl FitSettings {
    /// The same seed under another method, with that method's usual particles.
    pub fn with_method(self, method: Method) -> Self {
        Self { method, particles: method.default_particles(), ..self }
    }

    pub fn check(&self) -> Result<()> {
        let least = [two_stage::MIN_PARTICLES, 1][self.method as usize];
        if (least..=MAX_PARTICLES).contains(&self.particles) {
            return Ok(());
        }
        Err(Error::Setting(format!(
            "The number of particles must be from {least} to {MAX_PARTICLES} with this method."
        )))
    }
}

/// `progress` gets the share of the cycles that is done.
pub fn fit(cues: &Cues, settings: FitSettings, progress: &mut dyn FnMut(f32)) -> Result<Fit> {
    settings.check()?;
    let mut fit = match settings.method {
        Method::TwoStage => two_stage::fit(cues, settings, progress),
        Method::Paper => paper::fit(cues, settings, progress)?,
    };
    verdict::mark_missed_cycles(cues, &mut fit);
    Ok(fit)
}
