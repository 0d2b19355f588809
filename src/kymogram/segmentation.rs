//! From a grey kymogram to each fold's distance from the midline: section 3.1 of the paper.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::band::{Band, column_levels, find_band};
use super::contours::{Contour, contours};
use super::edits::Edits;
use super::lighting::{evenly_lit, only_the_light_changes};
use super::morphology::denoised;
use super::threshold::euler_threshold;
use super::trend::{Midline, trend};
use super::vibration::Vibration;
use crate::base::grid::Grid;
use crate::base::stats::largest;
use crate::{Error, Result};

/// Each block of this many frames or more has its own band and threshold, which so follow the
/// endoscope and the light.
const BLOCK_FRAMES: usize = 1000;
/// A block with less than this share of the best evidence borrows its neighbour's band.
const EVIDENCE_SHARE: f32 = 0.25;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Segmentation {
    pub kymogram: Grid<u8>,
    /// The open glottis, after thresholding, erosion and dilation.
    pub mask: Grid<bool>,
    /// The columns of the `[left, right]` edges in each frame; `None` when the folds touch.
    pub contours: Vec<Contour>,
    /// The column of the midline in each frame.
    pub midline_px: Vec<f32>,
}

impl Segmentation {
    pub fn of(kymogram: Grid<u8>) -> Result<Self> {
        Self::new(kymogram, &Edits::default(), Midline::ThroughOpenings)
    }

    /// The edits count frames from the kymogram's first row.
    pub fn new(kymogram: Grid<u8>, edits: &Edits, midline: Midline) -> Result<Self> {
        let (width, frames) = (kymogram.width(), kymogram.height());
        let count = (frames / BLOCK_FRAMES).max(1);
        let bound = |block: usize| (block as u64 * frames as u64 / count as u64) as usize;
        let blocks: Vec<Range<usize>> =
            (0..count).map(|block| bound(block)..bound(block + 1)).collect();
        let lit = |rows: &Range<usize>| {
            let picture = kymogram.cropped(0..width, rows.clone());
            let [bright] = column_levels(&picture, [0.9]);
            evenly_lit(&picture, &bright)
        };
        let pictures: Vec<Grid<u8>> = blocks.iter().map(lit).collect();
        let clear = clear_bands(&pictures);

        let mut mask = Grid::filled(width, frames, false);
        let mut all_contours = Vec::with_capacity(frames);
        for (block, rows) in blocks.iter().enumerate() {
            let nearest = clear.iter().min_by_key(|(other, ..)| other.abs_diff(block));
            let (_, band, threshold) = nearest.ok_or_else(|| {
                Error::no_vibration("no dark gap opens and closes along the scan line")
            })?;
            let picture = &pictures[block];
            let dark = picture
                .cropped(band.columns.clone(), 0..rows.len())
                .map(|level| level <= *threshold);
            let open = denoised(&dark);
            all_contours.extend(contours(picture, &open, band, *threshold));
            for (frame, row) in rows.clone().zip(open.rows()) {
                mask.row_mut(frame)[band.columns.clone()].copy_from_slice(row);
            }
        }
        edits.correct_contours(&mut all_contours, width)?;
        let width_px: Vec<f32> =
            all_contours.iter().map(|c| c.map_or(0.0, |[left, right]| left - right)).collect();
        let cycles = Vibration::of(&all_contours, &edits.kept(frames))?.stretches.concat();
        let midline_px = trend(&all_contours, &cycles, midline);
        let is_flicker = |(block, band, _): &(usize, Band, u8)| {
            let rows = blocks[*block].clone();
            only_the_light_changes(
                &kymogram.cropped(0..width, rows.clone()),
                band.columns.clone(),
                &width_px[rows],
            )
        };
        if clear.iter().all(is_flicker) {
            return Err(Error::no_vibration(
                "the light flickers, but the folds' edges stay where they are",
            ));
        }
        Ok(Self { kymogram, mask, contours: all_contours, midline_px })
    }

    /// Whether the opening runs to an end of the line in this frame, so that its edge was not seen.
    pub fn is_cut_at(&self, frame: usize) -> bool {
        self.contours[frame]
            .is_some_and(|[left, right]| right < 1.0 || left + 2.0 > self.kymogram.width() as f32)
    }

    /// Outward from the midline, so negative for a fold that lies across it. Zero when closed.
    pub fn edges_px(&self) -> Vec<[f32; 2]> {
        let outward = |(contour, midline): (&Contour, &f32)| {
            contour.map_or([0.0; 2], |[left, right]| [left - midline, midline - right])
        };
        self.contours.iter().zip(&self.midline_px).map(outward).collect()
    }
}

/// The blocks that show the glottis clearly, each with its band and threshold.
fn clear_bands(pictures: &[Grid<u8>]) -> Vec<(usize, Band, u8)> {
    let measure = |(block, picture): (usize, &Grid<u8>)| {
        let band = find_band(picture)?;
        let folds = picture.cropped(band.columns.clone(), 0..picture.height());
        let threshold = euler_threshold(&folds, band.lumen_level, band.fold_level);
        Some((block, band, threshold))
    };
    let mut bands: Vec<_> = pictures.iter().enumerate().filter_map(measure).collect();
    let best = largest(bands.iter().map(|(_, band, _)| band.evidence));
    bands.retain(|(_, band, _)| band.evidence >= EVIDENCE_SHARE * best);
    bands
}
