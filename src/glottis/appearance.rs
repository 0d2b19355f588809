//! How each pixel looks over a short window: at its darkest, and when the folds cover it.

use std::rc::Rc;

use super::filters::{blurred, opened, shrunk};
use crate::base::grid::Grid;
use crate::base::stats::{mean, quantile};
use crate::media::{Frame, Levels};

/// Larger frames are shrunk, so that the sizes of glints and of the glottis stay comparable.
const WORKING_PIXELS: f32 = 300_000.0;
const NOISE_SIGMA_PX: f32 = 0.9;
const GLINT_RADIUS_PX: usize = 2;

pub struct Appearance {
    pub dark: Grid<u8>,
    pub bright: Grid<u8>,
    /// Frame pixels to one of these.
    pub factor: usize,
}

impl Appearance {
    pub fn of(frames: &[Rc<Frame>]) -> Self {
        let lights: Vec<f32> = frames.iter().map(|frame| light(frame)).collect();
        let usual_light = quantile(lights.iter().copied(), 0.8).unwrap_or(1.0);
        // Blank frames would make every pixel swing.
        let frames: Vec<_> =
            frames.iter().zip(lights).filter(|(_, light)| *light > 0.6 * usual_light).collect();
        let (first, middle) = (frames[0].0, frames[frames.len() / 2].0);
        let factor = (first.values().len() as f32 / WORKING_PIXELS).sqrt().ceil() as usize;
        let factor = factor.min(first.width()).min(first.height());
        let levels = Levels::of(first.values()).widened_to(Levels::of(middle.values()));
        let (width, height) = (first.width() / factor, first.height() / factor);

        // Ranks, not extremes, so that a few odd frames change nothing.
        let mut darkest = vec![Grid::filled(width, height, u8::MAX); frames.len() / 16 + 1];
        let mut brightest = vec![Grid::filled(width, height, u8::MIN); frames.len() / 8 + 1];
        for (frame, light) in frames {
            // Levels that follow the light cancel its flicker.
            let [black, white] =
                [levels.black, levels.white].map(|level| level * light / usual_light);
            let smooth =
                Levels { black, white }.to_bytes(&blurred(&shrunk(frame, factor), NOISE_SIGMA_PX));
            let matt = opened(&smooth, GLINT_RADIUS_PX);
            insert(&mut darkest, matt.clone(), |a, b| (a.min(b), a.max(b)));
            insert(&mut brightest, matt, |a, b| (a.max(b), a.min(b)));
        }
        let [dark, bright] =
            [darkest, brightest].map(|mut ranks| ranks.swap_remove(ranks.len() - 1));
        Self { dark, bright, factor }
    }
}

/// The mean level, from a sample. Never zero.
fn light(frame: &Frame) -> f32 {
    mean(frame.values().iter().step_by(7).map(|&level| level.into())).unwrap_or(0.0) as f32 + 1.0
}

/// One step of an insertion sort in every pixel at once.
fn insert(ranks: &mut [Grid<u8>], mut picture: Grid<u8>, order: impl Fn(u8, u8) -> (u8, u8)) {
    for rank in ranks {
        for (kept, passed) in rank.values_mut().iter_mut().zip(picture.values_mut()) {
            (*kept, *passed) = order(*kept, *passed);
        }
    }
}
