//! Grey frames, and the one rule that turns colour into grey.

use crate::base::grid::Grid;
use crate::{Error, Result};

/// Grey levels as stored: 0 to 255 from an 8-bit file, more from a deeper one.
pub type Frame = Grid<u16>;

const MAX_FRAME_PIXELS: u64 = 4096 * 4096;

pub fn check_frame_size(width: usize, height: usize) -> Result<()> {
    match width as u64 * height as u64 {
        0 => Err(Error::Malformed("The recording's frames have no size.".into())),
        1..=MAX_FRAME_PIXELS => Ok(()),
        _ => Err(Error::OverLimit(format!(
            "Frames of {width}×{height} pixels are over the limit of 4096×4096."
        ))),
    }
}

/// BT.601 luma. Video that is stored as luma and chroma gives its luma plane instead.
pub fn luma(red: u16, green: u16, blue: u16) -> u16 {
    ((77 * u32::from(red) + 150 * u32::from(green) + 29 * u32::from(blue) + 128) >> 8) as u16
}

/// The range of grey levels that is spread over one byte.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Levels {
    pub black: f32,
    pub white: f32,
}

impl Levels {
    /// From the darkest level to the brightest but for glints, judged from an even sample.
    pub fn of<T: Copy + Into<f32>>(values: &[T]) -> Self {
        // An odd stride does not keep to one column of a picture with an even width.
        let sample = || values.iter().step_by((values.len() / 20_000) | 1).map(|&v| v.into());
        let black = crate::base::stats::smallest(sample());
        let white = crate::base::stats::quantile(sample(), 0.998).unwrap_or(black);
        Self { black, white: white.max(black + 1.0) }
    }

    pub fn widened_to(self, other: Self) -> Self {
        Self { black: self.black.min(other.black), white: self.white.max(other.white) }
    }

    pub fn to_bytes<T: Copy + Into<f32>>(self, picture: &Grid<T>) -> Grid<u8> {
        let gain = 255.0 / (self.white - self.black);
        picture.map(|level| ((level.into() - self.black) * gain + 0.5) as u8)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grey_keeps_its_level_at_any_depth() {
        for level in [0, 1, 128, 255, 4095, 65535] {
            assert_eq!(luma(level, level, level), level);
        }
    }

    #[test]
    fn a_glint_does_not_set_the_white_level() {
        let mut picture = Grid::from_fn(100, 100, |x, _| 1000 + x as u16);
        picture[(5, 5)] = 60_000;
        assert_eq!(Levels::of(picture.values()), Levels { black: 1000.0, white: 1099.0 });
    }
}
