//! Which way time runs in a picture of a kymogram.

use serde::{Deserialize, Serialize};

use super::{Cues, Segmentation};
use crate::base::grid::Grid;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum TimeAxis {
    /// As in the paper. The top is the subject's left.
    Right,
    /// As in clinics. The picture's left is the subject's right.
    Down,
}

impl TimeAxis {
    /// The picture with a row for each frame, from the subject's right to the subject's left.
    pub fn upright(self, picture: &Grid<u8>) -> Grid<u8> {
        match self {
            Self::Right => picture.turned_clockwise(),
            Self::Down => picture.clone(),
        }
    }
}

/// The direction in which a dark gap opens and closes more often and more widely.
pub fn detect_time_axis(picture: &Grid<u8>) -> Result<TimeAxis> {
    let vibration = |axis: TimeAxis| {
        let cues =
            Cues::from_edges(&Segmentation::of(axis.upright(picture)).ok()?.edges_px()).ok()?;
        // A picture of one frame has a single opening, whichever way it is read.
        let peaks_px: Vec<f32> = cues.whole_cycles().map(|cycle| cycle.peak_width_px).collect();
        (peaks_px.len() >= 2 && cues.fold_f0_cycles_per_frame != [None; 2])
            .then(|| peaks_px.iter().map(|peak| peak.sqrt()).sum::<f32>())
    };
    match (vibration(TimeAxis::Right), vibration(TimeAxis::Down)) {
        (None, None) => Err(Error::no_vibration(
            "a single picture is read as a kymogram, and this one shows no opening that repeats, \
             with time running either rightward or downward",
        )),
        (right, down) if right > down => Ok(TimeAxis::Right),
        _ => Ok(TimeAxis::Down),
    }
}
