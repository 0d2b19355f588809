//! The default estimator: first the shape of the cycle, then its course from frame to frame.
//!
//! The paper's filter must find phase, pitch and shape at once, and spends its particles on the
//! phase. Here the record gives the phase. A sampler finds the limit cycles that explain the mean
//! cycle, and an ensemble of those larynges, already in step, is then steered through the frames.

mod allowance;
mod clock;
mod ensemble;
mod folded;
mod likelihood;
mod limit_cycle;
mod posterior;
mod shape;
mod snapshot;
mod stretch;
mod summary;
mod tracker;
mod unrest;
mod wave;
mod window;

use std::ops::Range;

use rand::SeedableRng;

use self::stretch::Stretch;
use self::summary::PRIOR_LOG_WIDTHS;
use super::filter::Generator;
use super::kalman;
use super::{Fit, FitSettings};
use crate::kymogram::{Cues, Cycle, frames_of};

pub const MIN_PARTICLES: usize = kalman::MEMBERS;
/// A window has one shape. Where the stretch allows, it holds this many cycles at least, and a
/// quarter of the stretch's frames within these limits.
const WINDOW_CYCLES: usize = 16;
const WINDOW_FRAMES: (usize, usize) = (700, 1600);

pub fn fit(cues: &Cues, settings: FitSettings, progress: &mut dyn FnMut(f32)) -> Fit {
    let mut fit = Fit::empty(cues, PRIOR_LOG_WIDTHS);
    let all_cycles = cues.cycles().count();
    for cycles in &cues.stretches {
        let stretch = Stretch::new(cues, cycles);
        for window in windows(cycles) {
            // Seeded by place, so that an edit leaves the fit of earlier windows as it was.
            let place = cycles[window.start].frames.start as u64;
            let rng = Generator::seed_from_u64(settings.seed ^ (place << 40));
            window::fit(&stretch, window, settings.particles, rng, &mut fit);
            progress(fit.cycles.len() as f32 / all_cycles as f32);
        }
    }
    fit
}

fn windows(cycles: &[Cycle]) -> impl Iterator<Item = Range<usize>> {
    let frames = frames_of(cycles).len();
    let count = (cycles.len() / WINDOW_CYCLES)
        .min(frames / (frames / 4).clamp(WINDOW_FRAMES.0, WINDOW_FRAMES.1))
        .max(1);
    let bound = move |window: usize| (window as u64 * cycles.len() as u64 / count as u64) as usize;
    (0..count).map(move |window| bound(window)..bound(window + 1))
}
