//! The line across the glottis whose grey levels, frame after frame, make the kymogram.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::base::number::parse_decimal;
use crate::media::Frame;
use crate::{Error, Result};

/// In pixels from the centre of the frame's top left pixel, y downward.
pub type Point = [f32; 2];

const MIN_LENGTH_PX: f32 = 7.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScanLine {
    pub start: Point,
    pub end: Point,
}

impl ScanLine {
    pub fn length_px(&self) -> f32 {
        libm::hypotf(self.end[0] - self.start[0], self.end[1] - self.start[1])
    }

    /// The point `distance_px` from the start.
    pub fn point_at(&self, distance_px: f32) -> Point {
        let length_px = self.length_px();
        [0, 1].map(|k| self.start[k] + (self.end[k] - self.start[k]) / length_px * distance_px)
    }

    pub fn reversed(self) -> Self {
        Self { start: self.end, end: self.start }
    }

    /// The part that lies inside the frame, starting at the picture's left, or at its bottom if
    /// the line is upright. Ends are rounded to ¼ px, so that a line that is printed can be reused.
    pub fn placed_in(self, width: usize, height: usize) -> Result<Self> {
        let last = [width, height].map(|size| (size - 1) as f32);
        let (mut enters, mut leaves) = (0.0_f32, 1.0_f32);
        for ((from, to), last) in self.start.into_iter().zip(self.end).zip(last) {
            if from != to {
                let [a, b] = [0.0, last].map(|border| (border - from) / (to - from));
                (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
            } else if !(0.0..=last).contains(&from) {
                leaves = 0.0;
            }
        }
        let length_px = self.length_px();
        if !length_px.is_finite() || (leaves - enters) * length_px < MIN_LENGTH_PX {
            return Err(Error::Setting(format!(
                "The scan line must run for at least {MIN_LENGTH_PX} px inside the {width}×{height} \
                 frame."
            )));
        }
        let [start, end] = [enters, leaves]
            .map(|share| self.point_at(share * length_px).map(|px| (px * 4.0).round().abs() / 4.0));
        let line = Self { start, end };
        Ok(if (start[0], -start[1]) <= (end[0], -end[1]) { line } else { line.reversed() })
    }

    /// Samples lie one pixel apart.
    pub fn samples(&self) -> usize {
        self.length_px() as usize + 1
    }

    pub fn read(self, frame: &Frame) -> impl Iterator<Item = f32> {
        let step = self.point_at(1.0);
        let step = [0, 1].map(|k| step[k] - self.start[k]);
        (0..self.samples()).map(move |k| {
            frame.sample(self.start[0] + step[0] * k as f32, self.start[1] + step[1] * k as f32)
        })
    }
}

impl FromStr for ScanLine {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers: Option<Vec<f64>> = text.split(',').map(parse_decimal).collect();
        match numbers.as_deref() {
            Some(&[x1, y1, x2, y2]) => {
                Ok(Self { start: [x1 as f32, y1 as f32], end: [x2 as f32, y2 as f32] })
            }
            _ => Err(Error::Setting("A scan line is four numbers in pixels: X1,Y1,X2,Y2.".into())),
        }
    }
}

impl std::fmt::Display for ScanLine {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{},{},{},{}", self.start[0], self.start[1], self.end[0], self.end[1])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn placed(text: &str) -> Result<String> {
        Ok(text.parse::<ScanLine>()?.placed_in(100, 50)?.to_string())
    }

    #[test]
    fn a_line_is_cut_to_the_frame_and_starts_at_the_left() {
        assert_eq!(placed("300,20,-5,20").unwrap(), "0,20,99,20");
        assert_eq!(placed("-10,-10,80,80").unwrap(), "0,0,49,49");
        assert_eq!(placed("30,5,30,40").unwrap(), "30,40,30,5");
    }

    #[test]
    fn a_line_outside_the_frame_or_too_short_is_refused() {
        for text in ["0,60,99,60", "5,5,5,5", "97,9,140,9", "1,2,3", "0,0,1e99,9"] {
            assert!(matches!(placed(text), Err(Error::Setting(_))), "{text}");
        }
    }

    #[test]
    fn a_slanted_line_is_read_a_pixel_at_a_time() {
        let frame = Frame::from_fn(20, 20, |x, y| (10 * x + 100 * y) as u16);
        let levels: Vec<f32> =
            ScanLine { start: [1.0, 1.0], end: [7.0, 9.0] }.read(&frame).collect();
        assert_eq!(levels.len(), 11);
        assert!((levels[10] - 970.0).abs() < 0.01 && (levels[1] - 196.0).abs() < 0.01);
    }
}
