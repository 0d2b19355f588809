//! Both stages, for one window of cycles.

use std::ops::Range;

use rand::SeedableRng;

use super::folded::Folded;
use super::posterior::{Draws, Posterior};
use super::stretch::Stretch;
use super::summary::Summary;
use super::tracker::{Doubt, Tracker};
use super::unrest::Scatter;
use crate::folds::filter::Generator;
use crate::folds::kalman::BLOCKS;
use crate::folds::{CycleFit, Fit, FrameFit};
use crate::kymogram::{Cycle, frames_of};

/// Tracking starts this many cycles before a window and ends as many after, so that no seam shows.
const OVERLAP_CYCLES: usize = 1;
/// The wall's border is doubted this many times as much as a visible edge.
const WALL_DOUBT: f32 = 3.0;

/// `window` counts the stretch's cycles.
pub fn fit(
    stretch: &Stretch,
    window: Range<usize>,
    particles: usize,
    mut rng: Generator,
    fit: &mut Fit,
) {
    let own = &stretch.cycles[window.clone()];
    let folded = Folded::of(stretch, own);
    let scatter = &Scatter::new(stretch, &folded, frames_of(own));
    let mut window = Window { stretch, cycles: window, scatter, particle_steps: 0 };
    let mut posterior = Posterior::from_visible_edges(&folded, particles, &mut rng);
    let mut cycles = window.track(&posterior.draws(), [false; 2], &mut rng);

    // The fit so far has not seen the wall, and is kept to be checked against it.
    let sees_wall = posterior.sees_wall();
    if sees_wall != [false; 2] {
        let frames = cycles.iter().flat_map(|(_, frames)| frames);
        for (slot, frame) in fit.upper_without_wall_px[frames_of(own)].iter_mut().zip(frames) {
            *slot = Some(frame.edges_px[1]);
        }
        posterior.learn_wall(&mut rng);
        cycles = window.track(&posterior.draws(), sees_wall, &mut rng);
    }
    for (cycle, (of_cycle, frames)) in own.iter().zip(cycles) {
        fit.push(cycle, of_cycle, frames);
    }
    fit.particle_steps += posterior.particle_steps() + window.particle_steps;
}

struct Window<'a> {
    stretch: &'a Stretch<'a>,
    cycles: Range<usize>,
    scatter: &'a Scatter<'a>,
    particle_steps: u64,
}

impl Window<'_> {
    fn track(
        &mut self,
        draws: &[Draws; BLOCKS],
        uses_wall: [bool; 2],
        rng: &mut Generator,
    ) -> Vec<(CycleFit, Vec<FrameFit>)> {
        let Self { stretch, scatter, .. } = *self;
        let lead_in = self.cycles.start.min(OVERLAP_CYCLES);
        let end = (self.cycles.end + OVERLAP_CYCLES).min(stretch.cycles.len());
        let (own, tracked) = (
            &stretch.cycles[self.cycles.clone()],
            &stretch.cycles[self.cycles.start - lead_in..end],
        );

        let edge_px = 1.1 * libm::hypotf(scatter.noise_px, 0.5 * Draws::mean_misfit_px(draws));
        let doubt = Doubt {
            edge_px,
            wall_px: uses_wall.map(|is_used| is_used.then_some(WALL_DOUBT * edge_px)),
        };
        let mut tracker = Tracker::new(stretch, tracked, draws, doubt, Generator::from_rng(rng));
        let follow = |(k, cycle): (usize, &Cycle)| {
            tracker.follow(cycle, &scatter.unrest(tracked[..k].last(), cycle))
        };
        let outlooks: Vec<_> = tracked.iter().enumerate().map(follow).collect();
        let (smoothed, particle_steps) = tracker.finish();
        self.particle_steps += particle_steps;

        let during = |frames: Range<usize>| {
            &smoothed[frames.start - tracked[0].frames.start..][..frames.len()]
        };
        let summary = Summary::new(
            stretch,
            scatter,
            draws,
            uses_wall,
            frames_of(own),
            during(frames_of(own)),
        );
        (own.iter().zip(outlooks.into_iter().skip(lead_in)))
            .map(|(cycle, outlook)| summary.cycle(cycle, during(cycle.frames.clone()), outlook))
            .collect()
    }
}
