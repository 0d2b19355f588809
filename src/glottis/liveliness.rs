//! A cheap measure of how much a stretch of video vibrates, to choose where to look for the glottis.

use super::filters::shrunk;
use crate::base::grid::Grid;
use crate::base::stats::{largest, quantile};
use crate::media::Frame;

const CELL_PX: usize = 8;

#[derive(Default)]
pub struct Liveliness {
    cells: Option<Grid<f32>>,
    last_change: Vec<f32>,
    total_change: Vec<f32>,
}

impl Liveliness {
    pub fn add(&mut self, frame: &Frame) {
        let cells = shrunk(frame, CELL_PX.min(frame.width()).min(frame.height()));
        let count = cells.values().len();
        self.last_change.resize(count, 0.0);
        self.total_change.resize(count, 0.0);
        if let Some(before) = &self.cells {
            let changes = cells.values().iter().zip(before.values()).map(|(a, b)| (a - b).abs());
            for ((change, last), total) in
                changes.zip(&mut self.last_change).zip(&mut self.total_change)
            {
                // A cut between scenes changes one frame, and so counts for nothing.
                *total += change.min(*last);
                *last = change;
            }
        }
        self.cells = Some(cells);
    }

    /// How far the liveliest cell stands out. Noise and flicker change all cells alike.
    pub fn score(&self) -> f32 {
        let totals = || self.total_change.iter().copied();
        quantile(totals(), 0.5).map_or(0.0, |usual| largest(totals()) - usual)
    }
}
