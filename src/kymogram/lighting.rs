//! Evens out the light from frame to frame, so that flicker and fades do not read as motion.

use std::ops::Range;

use crate::base::grid::Grid;
use crate::base::stats::{correlation, largest, mean, quantile};

/// A frame with less than this share of the usual light shows nothing.
const BLANK_SHARE: f32 = 0.25;
/// Edges that move by a pixel leave a lower correlation than this.
const SAME_PICTURE: f32 = 0.985;

/// Each row scaled to match `bright`, the columns' levels when the folds cover them. A blank frame
/// is replaced by those levels, and so reads as closed.
pub fn evenly_lit(kymogram: &Grid<u8>, bright: &[f32]) -> Grid<u8> {
    let floor = 0.2 * largest(bright.iter().copied()) + 1.0;
    let lit: Vec<usize> = (0..bright.len()).filter(|&x| bright[x] >= floor).collect();
    let mut even = kymogram.clone();
    // On a line that barely spans the opening, too little tissue is left to tell the light.
    let is_mostly_open = |row: &&[u8]| {
        let shares = || lit.iter().map(|&x| f32::from(row[x]) / bright[x]);
        let brightest = largest(shares()).min(1.0);
        brightest > 0.5
            && 10 * shares().filter(|&share| share < 0.5 * brightest).count() > 7 * lit.len()
    };
    if 100 * kymogram.rows().filter(is_mostly_open).count() > kymogram.height() {
        return even;
    }
    for frame in 0..even.height() {
        let row = even.row_mut(frame);
        // The opening only darkens columns, so a high quantile is the light's doing.
        let light =
            quantile(lit.iter().map(|&x| f32::from(row[x]) / bright[x]), 0.8).unwrap_or(1.0);
        for (level, covered) in row.iter_mut().zip(bright) {
            *level = (if light < BLANK_SHARE { *covered } else { f32::from(*level) / light } + 0.5)
                as u8;
        }
    }
    even
}

/// Whether frames that read as wide and as narrow show one and the same picture, only lit differently.
pub fn only_the_light_changes(
    kymogram: &Grid<u8>,
    columns: Range<usize>,
    width_px: &[f32],
) -> bool {
    let [narrow, wide] =
        [0.2, 0.8].map(|share| quantile(width_px.iter().copied(), share).unwrap_or(0.0));
    let profile = |is_chosen: &dyn Fn(f32) -> bool| -> Vec<f32> {
        let rows = || kymogram.rows().zip(width_px).filter(|&(_, &width)| is_chosen(width));
        columns
            .clone()
            .map(|x| mean(rows().map(|(row, _)| row[x].into())).unwrap_or(0.0) as f32)
            .collect()
    };
    narrow < wide
        && correlation(&profile(&|width| width <= narrow), &profile(&|width| width >= wide))
            > SAME_PICTURE
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dimming_is_undone_an_opening_is_kept_and_a_black_frame_is_closed() {
        let rows =
            [[200, 160, 160, 160, 200], [100, 80, 80, 80, 100], [100, 10, 10, 10, 100], [0; 5]];
        let even = evenly_lit(&Grid::new(5, 4, rows.concat()), &rows[0].map(f32::from));
        assert_eq!(even.values(), [rows[0], rows[0], [200, 20, 20, 20, 200], rows[0]].concat());
    }
}
