//! Drioli and Foresti's estimator: one step of the particle filter for each glottal cycle.

mod ensemble;
mod likelihood;
mod summary;

use rand::SeedableRng;

use self::ensemble::{Larynges, PRIORS};
use self::likelihood::Observation;
use super::filter::{Generator, ParticleFilter};
use super::model::NOMINAL_PEAK;
use super::scores::lock_in_cycles;
use super::{CycleFit, Fit, FitSettings};
use crate::base::stats::mean;
use crate::kymogram::{Cues, Cycle, Side};
use crate::{Error, Result};

/// Each particle's edges are kept for one cycle, at 16 bytes a frame.
const MAX_PARTICLE_FRAMES: usize = 20_000_000;

pub fn fit(cues: &Cues, settings: FitSettings, progress: &mut dyn FnMut(f32)) -> Result<Fit> {
    let longest_frames = cues.cycles().map(|cycle| cycle.frames.len()).max().unwrap_or(1);
    if settings.particles > MAX_PARTICLE_FRAMES / longest_frames {
        return Err(Error::OverLimit(format!(
            "With cycles of up to {longest_frames} frames, the limit is {} particles.",
            MAX_PARTICLE_FRAMES / longest_frames
        )));
    }
    let mut fit = Fit::empty(cues, PRIORS.map(|prior| prior.log_width()));
    let all_cycles = cues.cycles().count();
    let mut seeds = Generator::seed_from_u64(settings.seed);
    for cycles in &cues.stretches {
        let mut rng = Generator::from_rng(&mut seeds);
        let px_per_unit = mean_peak_px(cues, cycles) / NOMINAL_PEAK;
        let first_period =
            mean(cycles.iter().take(4).map(|cycle| cycle.period_frames)).unwrap_or(1.0);
        let larynges = Larynges::from_prior(settings.particles, first_period, &mut rng);
        let mut filter = ParticleFilter::new(larynges, rng);

        let lock_in = lock_in_cycles(cycles);
        for (number, cycle) in cycles.iter().enumerate() {
            fit_cycle(&mut filter, cues, cycle, px_per_unit, number < lock_in, &mut fit);
            progress(fit.cycles.len() as f32 / all_cycles as f32);
        }
        fit.particle_steps += filter.ensemble().particle_steps();
    }
    Ok(fit)
}

/// Not inlined: browsers optimise a wasm function between calls, never during one.
#[inline(never)]
fn fit_cycle(
    filter: &mut ParticleFilter<Larynges>,
    cues: &Cues,
    cycle: &Cycle,
    px_per_unit: f32,
    is_locking_in: bool,
    fit: &mut Fit,
) {
    let frames = cycle.frames.clone();
    let (edges_px, classes) = (&cues.edges_px[frames.clone()], &cues.classes[frames]);
    filter.step(&Observation { edges_px, classes, px_per_unit });
    let draws = filter.draw(summary::DRAWS);
    let cloud =
        summary::Cloud { larynges: filter.ensemble(), weights: filter.weights(), draws: &draws };
    let of_cycle = CycleFit {
        parameters: cloud.parameters(cycle.period_frames as f32),
        effective_particles: filter.effective_particles(),
        is_locking_in,
        is_poor: false,
        closed_frames: cloud.closed_frames(),
        closed_share_reach: None,
    };
    fit.push(cycle, of_cycle, cloud.frames(px_per_unit));
}

/// One fold's. The model is scaled to this: the paper's “arbitrary normalisation”.
fn mean_peak_px(cues: &Cues, cycles: &[Cycle]) -> f32 {
    let peak = |cycle: &Cycle| {
        f64::from(cues.peak_px(cycle, Side::Left) + cues.peak_px(cycle, Side::Right)) / 2.0
    };
    let of_whole = mean(cycles.iter().filter(|cycle| cycle.is_whole).map(peak));
    of_whole.unwrap_or_else(|| cycles.iter().map(peak).fold(0.0, f64::max)) as f32
}
