//! Thresholding by fast Euler number, after Snidaro and Foresti.
//!
//! The Euler number of a mask is its regions less its holes. Noise makes it swing at thresholds
//! near the lumen's level or the folds'. Between them it stays at the number of openings.

use crate::base::grid::Grid;

/// The Euler number of the pixels at or below each level, with four-connected regions.
///
/// It equals pixels − neighbouring pairs + 2×2 quads. Each of those joins the mask at its brightest
/// member's level, so one pass over the picture serves every threshold.
pub fn euler_numbers(picture: &Grid<u8>) -> [i32; 256] {
    let mut changes = [0; 256];
    let mut count = |level: u8, change: i32| changes[usize::from(level)] += change;
    for (y, row) in picture.rows().enumerate() {
        row.iter().for_each(|&level| count(level, 1));
        row.windows(2).for_each(|pair| count(pair[0].max(pair[1]), -1));
        if y > 0 {
            let above = picture.row(y - 1);
            row.iter().zip(above).for_each(|(&a, &b)| count(a.max(b), -1));
            for (a, b) in row.windows(2).zip(above.windows(2)) {
                count(a[0].max(a[1]).max(b[0]).max(b[1]), 1);
            }
        }
    }
    let mut total = 0;
    changes.map(|change| {
        total += change;
        total
    })
}

/// The middle of the flattest stretch of the Euler number that is a fifth of the range long.
///
/// Of equally flat stretches, the one nearest half way wins. The range's outer tenths are left out:
/// where no pixel joins the mask, its Euler number is flat for want of data.
pub fn euler_threshold(picture: &Grid<u8>, lumen_level: f32, fold_level: f32) -> u8 {
    let euler = euler_numbers(picture);
    let range = fold_level - lumen_level;
    let reach = ((range / 10.0) as usize).max(1);
    let half_way = (lumen_level + 0.5 * range) as usize;
    let [lowest, highest] = [0.2, 0.8].map(|share| (lumen_level + share * range) as usize);
    let unevenness = |middle: usize| -> i32 {
        let stretch = &euler[middle.saturating_sub(reach)..=(middle + reach).min(255)];
        stretch.windows(2).map(|pair| (pair[1] - pair[0]).abs()).sum()
    };
    let best =
        (lowest..=highest).min_by_key(|&middle| (unevenness(middle), middle.abs_diff(half_way)));
    best.unwrap_or(half_way) as u8
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn the_euler_number_is_regions_less_holes_at_every_level() {
        let rows = ["9999999999", "9111999393", "9151999939", "9111999999", "9999999999"];
        let picture = Grid::from_fn(10, 5, |x, y| rows[y].as_bytes()[x] - b'0');
        // Nothing; a ring; three specks more; the ring filled; everything.
        assert_eq!(euler_numbers(&picture)[..10], [0, 0, 0, 3, 3, 4, 4, 4, 4, 1]);
    }

    #[test]
    fn the_threshold_lies_between_two_noisy_levels_of_unequal_spread() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let is_open = |x: usize, frame: usize| x.abs_diff(15) + (frame % 20).abs_diff(10) < 7;
        let picture = Grid::from_fn(30, 200, |x, frame| match is_open(x, frame) {
            true => rng.random_range(10..40),
            false => rng.random_range(90..250),
        });
        let threshold = euler_threshold(&picture, 25.0, 170.0);
        assert_eq!(picture.map(|level| level <= threshold), Grid::from_fn(30, 200, is_open));
        assert_eq!(euler_numbers(&picture)[usize::from(threshold)], 10);
    }
}
