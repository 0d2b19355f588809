//! The error on frames that the model was not built from.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{BuildSettings, Example, learn};
use crate::tract::fit::{Fitter, unlearned_control};

const BLOCKS: usize = 5;
/// More recordings than this are held out several at a time.
const MAX_FOLDS: usize = 10;
/// The curves run to this many modes at least.
const CURVE_MODES: usize = 8;
/// Past this many frames, only an even sample of them is scored.
const MAX_SCORED_FRAMES: usize = 3000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeldOut {
    pub folds: usize,
    pub is_by_recording: bool,
    /// The mean distance from each traced point to the fitted tongue, with 1, 2, … modes.
    pub error_mm: Vec<f64>,
    /// The same with cosines for modes.
    pub control_error_mm: Vec<f64>,
}

pub fn evaluate(
    own: &[Example],
    extras: &[Example],
    settings: BuildSettings,
    progress: &mut dyn FnMut(f32),
) -> HeldOut {
    let mut recordings = BTreeMap::new();
    for example in own {
        let next = recordings.len();
        recordings.entry(example.recording).or_insert(next);
    }
    let is_by_recording = recordings.len() > 1;
    let folds =
        if is_by_recording { recordings.len().min(MAX_FOLDS) } else { BLOCKS.min(own.len()) };
    let fold_of = |k: usize| {
        if is_by_recording { recordings[&own[k].recording] % folds } else { k * folds / own.len() }
    };

    let most_modes = settings.tongue_modes.max(CURVE_MODES);
    let scored: Vec<usize> =
        (0..own.len()).step_by(own.len().div_ceil(MAX_SCORED_FRAMES)).collect();
    let mut errors_mm = [vec![0.0; most_modes], vec![0.0; most_modes]];
    for fold in 0..folds {
        let training: Vec<&Example> =
            (0..own.len()).filter(|&k| fold_of(k) != fold).map(|k| &own[k]).chain(extras).collect();
        let learned =
            learn::model(&training, BuildSettings { tongue_modes: most_modes, ..settings });
        for modes in 1..=most_modes {
            for (model, errors_mm) in
                [learned.with_tongue_modes(modes), unlearned_control(&learned, modes)]
                    .iter()
                    .zip(&mut errors_mm)
            {
                let fitter = Fitter::new(model);
                let fits = scored
                    .iter()
                    .filter(|&&k| fold_of(k) == fold)
                    .filter_map(|&k| fitter.fit_tongue(&own[k].shape));
                errors_mm[modes - 1] +=
                    fits.map(|fit| fit.tongue_error_mm).sum::<f64>() / scored.len() as f64;
            }
            progress((fold * most_modes + modes) as f32 / (folds * most_modes) as f32);
        }
    }
    let [error_mm, control_error_mm] = errors_mm;
    HeldOut { folds, is_by_recording, error_mm, control_error_mm }
}
