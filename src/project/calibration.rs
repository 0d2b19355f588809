//! What turns frames into seconds and pixels into millimetres. It changes units, never the fit.

use std::ops::RangeInclusive;

use serde::Serialize;

use crate::base::number::{could_be_thousands, parse_decimal};
use crate::job::Analysis;
use crate::{Error, Result};

/// Four frames a cycle of a low voice.
const MIN_HIGH_SPEED_FPS: f64 = 400.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Calibration {
    /// The camera's rate, which only the user knows.
    pub capture_fps: Option<f64>,
    pub mm_per_px: Option<f64>,
}

impl Calibration {
    /// Such a camera sees a cycle only as a stroboscope's sweep through many.
    pub fn is_ordinary_rate(&self) -> bool {
        self.capture_fps.is_some_and(|fps| fps < MIN_HIGH_SPEED_FPS)
    }

    /// `None` also at an ordinary rate, where the cycles on screen are not the voice's.
    pub fn hz(&self, cycles_per_frame: f64) -> Option<f64> {
        Some(cycles_per_frame * self.capture_fps.filter(|_| !self.is_ordinary_rate())?)
    }

    pub fn period_ms(&self, cycles_per_frame: f64) -> Option<f64> {
        Some(1000.0 / self.hz(cycles_per_frame)?)
    }

    pub fn ms(&self, frames: f64) -> Option<f64> {
        Some(1000.0 * frames / self.capture_fps?)
    }

    pub fn mm(&self, px: f64) -> Option<f64> {
        Some(px * self.mm_per_px?)
    }

    /// The time of an analysed frame since the start of the input.
    pub fn time_ms(&self, analysis: &Analysis, frame: f64) -> Option<f64> {
        self.ms(analysis.first_frame as f64 + frame)
    }
}

pub fn parse_capture_fps(text: &str) -> Result<f64> {
    if could_be_thousands(text) {
        return Err(Error::Setting(format!(
            "“{}” could mean thousands or thousandths. Write the rate without a thousands mark, as in 4000.",
            text.trim()
        )));
    }
    let digits: String = text.split_whitespace().collect();
    parse_within(&digits, 1.0..=1e6, "The capture rate", "frames a second")
}

pub fn parse_mm_per_px(text: &str) -> Result<f64> {
    parse_within(text, 0.0001..=10.0, "The scale", "mm a pixel")
}

fn parse_within(text: &str, range: RangeInclusive<f64>, what: &str, unit: &str) -> Result<f64> {
    parse_decimal(text).filter(|number| range.contains(number)).ok_or_else(|| {
        Error::Setting(format!(
            "{what} must be a number from {} to {} {unit}.",
            range.start(),
            range.end()
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_is_read_as_typed_or_refused_but_never_guessed() {
        assert_eq!(
            ["4000", " 4 000 ", "4000,0", "4e3"].map(parse_capture_fps),
            [4000.0; 4].map(Ok)
        );
        for text in ["4,000", "4.000", "0", "-4000", "fast", "NaN"] {
            assert!(parse_capture_fps(text).is_err(), "{text}");
        }
        assert_eq!(parse_mm_per_px("0,045"), Ok(0.045));
    }
}
