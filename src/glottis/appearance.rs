//! How each pixel looks over a short window: at its darkest, and when the folds cover it.

use std::rc::Rc;

use super::filters::{blurred, opened, shrunk};
use crate::base::grid::Grid;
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
        let (first, middle) = (&frames[0], &frames[frames.len() / 2]);
        let factor = (first.values().len() as f32 / WORKING_PIXELS).sqrt().ceil() as usize;
        let factor = factor.min(first.width()).min(first.height());
        let levels = Levels::of(first.values()).widened_to(Levels::of(middle.values()));
        let (width, height) = (first.width() / factor, first.height() / factor);

        // Ranks, not extremes, so that a few odd frames change nothing.
        let mut darkest = vec![Grid::filled(width, height, u8::MAX); frames.len() / 16 + 1];
        let mut brightest = vec![Grid::filled(width, height, u8::MIN); frames.len() / 8 + 1];
        for frame in frames {
            let smooth = levels.to_bytes(&blurred(&shrunk(frame, factor), NOISE_SIGMA_PX));
            let matt = opened(&smooth, GLINT_RADIUS_PX);
            insert(&mut darkest, matt.clone(), |a, b| (a.min(b), a.max(b)));
            insert(&mut brightest, matt, |a, b| (a.max(b), a.min(b)));
        }
        let [dark, bright] =
            [darkest, brightest].map(|mut ranks| ranks.swap_remove(ranks.len() - 1));
        Self { dark, bright, factor }
    }
}

/// One step of an insertion sort in every pixel at once.
fn insert(ranks: &mut [Grid<u8>], mut picture: Grid<u8>, order: impl Fn(u8, u8) -> (u8, u8)) {
    for rank in ranks {
        for (kept, passed) in rank.values_mut().iter_mut().zip(picture.values_mut()) {
            (*kept, *passed) = order(*kept, *passed);
        }
    }
}
