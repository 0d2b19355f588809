//! Separable picture filters, written as whole-row operations so that they vectorise.

use crate::base::grid::Grid;
use crate::base::stats::{gaussian_kernel, padded, smoothed};
use crate::media::Frame;

/// Means of `factor × factor` blocks. A margin that fills no block is dropped.
pub fn shrunk(frame: &Frame, factor: usize) -> Grid<f32> {
    let mut small = Grid::filled(frame.width() / factor, frame.height() / factor, 0.0);
    let mut columns = vec![0_u32; frame.width()];
    for y in 0..small.height() {
        columns.fill(0);
        for row in y * factor..(y + 1) * factor {
            columns
                .iter_mut()
                .zip(frame.row(row))
                .for_each(|(sum, &level)| *sum += u32::from(level));
        }
        for (mean, block) in small.row_mut(y).iter_mut().zip(columns.chunks_exact(factor)) {
            *mean = block.iter().sum::<u32>() as f32 / (factor * factor) as f32;
        }
    }
    small
}

pub fn blurred(picture: &Grid<f32>, sigma_px: f32) -> Grid<f32> {
    let kernel = gaussian_kernel(sigma_px);
    let mut blurred = Grid::filled(picture.width(), picture.height(), 0.0);
    let mut sums = vec![0.0; picture.width()];
    for y in 0..picture.height() {
        sums.fill(0.0);
        for (k, weight) in kernel.iter().enumerate() {
            let row =
                picture.row((y + k).saturating_sub(kernel.len() / 2).min(picture.height() - 1));
            sums.iter_mut().zip(row).for_each(|(sum, level)| *sum += weight * level);
        }
        blurred.row_mut(y).copy_from_slice(&smoothed(&sums, &kernel));
    }
    blurred
}

/// Joins each pixel with all others in the square of `radius` around it.
fn over_square(picture: &Grid<u8>, radius: usize, join: impl Fn(u8, u8) -> u8) -> Grid<u8> {
    let (width, height) = (picture.width(), picture.height());
    let stride = width + 2 * radius;
    let rows =
        (0..height + 2 * radius).map(|y| picture.row(y.saturating_sub(radius).min(height - 1)));
    let mut values = rows.map(|row| padded(row, radius)).collect::<Vec<_>>().concat();
    // Each pass can double the span covered, across and then down.
    for unit in [1, stride] {
        let mut span = 1;
        while span < 2 * radius + 1 {
            let shift = span.min(2 * radius + 1 - span);
            values =
                values.iter().zip(&values[shift * unit..]).map(|(&a, &b)| join(a, b)).collect();
            span += shift;
        }
    }
    let rows: Vec<&[u8]> = values.chunks(stride).map(|row| &row[..width]).collect();
    Grid::new(width, height, rows.concat())
}

pub fn dilated(picture: &Grid<u8>, radius: usize) -> Grid<u8> {
    over_square(picture, radius, u8::max)
}

/// Without the bright things that the square does not fit into.
pub fn opened(picture: &Grid<u8>, radius: usize) -> Grid<u8> {
    dilated(&over_square(picture, radius, u8::min), radius)
}

/// With the dark things that the square does not fit into filled up.
pub fn closed(picture: &Grid<u8>, radius: usize) -> Grid<u8> {
    over_square(&dilated(picture, radius), radius, u8::min)
}

/// The set pixels that can be reached from `seed` through set pixels.
pub fn connected(mask: &Grid<u8>, seed: (usize, usize)) -> Grid<bool> {
    let mut reached = Grid::filled(mask.width(), mask.height(), false);
    let mut frontier = vec![seed];
    while let Some((x, y)) = frontier.pop() {
        if x < mask.width() && y < mask.height() && mask[(x, y)] != 0 && !reached[(x, y)] {
            reached[(x, y)] = true;
            frontier.extend([
                (x + 1, y),
                (x.wrapping_sub(1), y),
                (x, y + 1),
                (x, y.wrapping_sub(1)),
            ]);
        }
    }
    reached
}

#[cfg(test)]
mod tests {
    use super::*;

    fn square(x0: usize, side: usize) -> Grid<u8> {
        Grid::from_fn(30, 20, |x, y| {
            u8::from((x0..x0 + side).contains(&x) && (x0..x0 + side).contains(&y))
        })
    }

    #[test]
    fn a_point_dilates_to_the_square() {
        assert_eq!(dilated(&square(9, 1), 5), square(4, 11));
    }

    #[test]
    fn opening_keeps_only_what_the_square_fits_into() {
        assert_eq!(opened(&square(6, 5), 2), square(6, 5));
        assert_eq!(opened(&square(6, 4), 2), square(0, 0));
    }

    #[test]
    fn closing_fills_a_slit_at_any_angle() {
        let slit =
            Grid::from_fn(
                30,
                30,
                |x, y| if x.abs_diff(y) < 2 && (8..22).contains(&x) { 0 } else { 9 },
            );
        assert_eq!(closed(&slit, 2), Grid::filled(30, 30, 9));
    }

    #[test]
    fn shrinking_averages_whole_blocks() {
        let frame = Frame::from_fn(5, 2, |x, y| (x + 10 * y) as u16);
        assert_eq!(shrunk(&frame, 2).values(), [5.5, 7.5]);
    }
}
