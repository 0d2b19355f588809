//! Statistical erosion and dilation, after Foresti and Regazzoni.
//!
//! With n₁ set and n₀ clear pixels under the element, a pixel is set if n₁·w > n₀. Erosion uses
//! w = exp(−β₁) and dilation w = exp(β₂). Large β gives the classical operators, and β = 0 a majority.

use crate::base::grid::Grid;

/// Five of the square's nine pixels must be set. Specks go, and an opening two pixels wide and
/// three frames long stays.
const EROSION_BETA: f32 = 0.2;
/// One of the cross's five pixels is enough.
const DILATION_BETA: f32 = 1.5;

const SQUARE: [(usize, usize); 9] =
    [(0, 0), (1, 0), (2, 0), (0, 1), (1, 1), (2, 1), (0, 2), (1, 2), (2, 2)];
const CROSS: [(usize, usize); 5] = [(1, 0), (0, 1), (1, 1), (2, 1), (1, 2)];

pub fn denoised(mask: &Grid<bool>) -> Grid<bool> {
    vote(&vote(mask, &SQUARE, libm::expf(-EROSION_BETA)), &CROSS, libm::expf(DILATION_BETA))
}

/// The element's offsets count from the corner of the 3×3 square around the pixel.
fn vote(mask: &Grid<bool>, element: &[(usize, usize)], weight: f32) -> Grid<bool> {
    let (width, height) = (mask.width(), mask.height());
    let bordered = Grid::from_fn(width + 2, height + 2, |x, y| {
        u8::from(mask[(x.clamp(1, width) - 1, y.clamp(1, height) - 1)])
    });
    let mut set = Grid::filled(width, height, 0_u8);
    for y in 0..height {
        for &(dx, dy) in element {
            set.row_mut(y)
                .iter_mut()
                .zip(&bordered.row(y + dy)[dx..])
                .for_each(|(n, vote)| *n += vote);
        }
    }
    set.map(|set| f32::from(set) * weight > f32::from(element.len() as u8 - set))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mask(rows: &[&str]) -> Grid<bool> {
        Grid::from_fn(rows[0].len(), rows.len(), |x, y| rows[y].as_bytes()[x] == b'#')
    }

    #[test]
    fn specks_go_and_an_opening_three_frames_long_stays() {
        let noisy = mask(&[
            "...........",
            ".#......##.",
            "....##.....",
            "....##.....",
            "....##..#..",
            "...........",
        ]);
        let clean = mask(&[
            "...........",
            "...........",
            "....##.....",
            "...####....",
            "....##.....",
            "...........",
        ]);
        assert_eq!(denoised(&noisy), clean);
    }

    #[test]
    fn a_glint_in_the_opening_is_filled() {
        assert_eq!(denoised(&mask(&["#####", "##.##", "#####"])), Grid::filled(5, 3, true));
    }

    #[test]
    fn a_large_beta_gives_classical_erosion() {
        let block = mask(&[".....", ".###.", ".###.", ".###.", "....."]);
        assert_eq!(
            vote(&block, &SQUARE, libm::expf(-9.0)),
            Grid::from_fn(5, 5, |x, y| (x, y) == (2, 2))
        );
    }
}
