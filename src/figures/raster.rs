//! The part of a kymogram that is in view, resampled with time running rightward.

use std::ops::Range;

use super::theme::MASK;
use crate::base::grid::Grid;
use crate::base::stats::interpolate;

/// The picture is dimmed, so that lines show on the bright folds.
const BRIGHTNESS: f32 = 0.62;

pub struct Raster {
    pub grey: Grid<u8>,
    /// How much of each pixel the mask covers, if it is shown.
    pub mask: Option<Grid<u8>>,
}

impl Raster {
    pub fn to_rgba(&self) -> Vec<u8> {
        let pixel = |(k, &grey): (usize, &u8)| {
            let cover = self.mask.as_ref().map_or(0, |mask| i32::from(mask.values()[k]));
            let tinted = |tint: u8| {
                (i32::from(grey) + (i32::from(tint) - i32::from(grey)) * cover / 400) as u8
            };
            [tinted(MASK.0), tinted(MASK.1), tinted(MASK.2), u8::MAX]
        };
        self.grey.values().iter().enumerate().map(pixel).collect::<Vec<_>>().into_flattened()
    }
}

pub(super) struct Window {
    pub frames: Range<f64>,
    pub columns: Range<f64>,
    pub size: [usize; 2],
}

impl Window {
    pub fn grey(&self, kymogram: &Grid<u8>) -> Grid<u8> {
        self.resample(kymogram, BRIGHTNESS, |place| place)
    }

    /// With hard edges, so that it shows the pixels that were set.
    pub fn mask(&self, mask: &Grid<bool>) -> Grid<u8> {
        self.resample(mask, 255.0, f32::round)
    }

    /// Interpolates between frames when they are wider than a pixel, and averages them otherwise.
    fn resample<T: Copy + Into<f32>>(
        &self,
        picture: &Grid<T>,
        gain: f32,
        snap: fn(f32) -> f32,
    ) -> Grid<u8> {
        let [width, height] = self.size;
        let frames_per_px = (self.frames.end - self.frames.start) / width as f64;
        let columns_per_px = (self.columns.end - self.columns.start) / height as f64;
        let columns: Vec<f32> = (0..height)
            .map(|y| snap((self.columns.end - (y as f64 + 0.5) * columns_per_px) as f32))
            .collect();
        let last = picture.height() - 1;
        let mut raster = Grid::filled(width, height, 0);
        let mut line = vec![0.0; picture.width()];
        for x in 0..width {
            let middle =
                (self.frames.start + (x as f64 + 0.5) * frames_per_px).clamp(0.0, last as f64);
            line.fill(0.0);
            let mut add = |frame: usize, weight: f32| {
                let levels = picture.row(frame.min(last)).iter().map(|&level| level.into());
                line.iter_mut()
                    .zip(levels)
                    .for_each(|(sum, level): (_, f32)| *sum += gain * weight * level);
            };
            if frames_per_px < 2.0 {
                let (before, share) = (middle as usize, snap(middle.fract() as f32));
                add(before, 1.0 - share);
                add(before + 1, share);
            } else {
                let (first, count) =
                    ((middle - frames_per_px / 2.0).round() as usize, frames_per_px as usize);
                (first..first + count).for_each(|frame| add(frame, (count as f32).recip()));
            }
            for (y, &column) in columns.iter().enumerate() {
                raster[(x, y)] = (interpolate(&line, column) + 0.5) as u8;
            }
        }
        raster
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_runs_rightward_and_the_last_column_is_on_top() {
        let mask = Grid::from_fn(3, 4, |column, frame| (column, frame) == (2, 1));
        let raster = Window { frames: -0.5..3.5, columns: -0.5..2.5, size: [4, 3] }.mask(&mask);
        assert_eq!(raster, Grid::from_fn(4, 3, |x, y| if (x, y) == (1, 0) { 255 } else { 0 }));
    }
}
