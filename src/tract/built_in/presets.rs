//! Vowels, tuned toward one real speaker's formants, and the three stops.

use crate::acoustics::{AreaRule, Losses, Resonator};
use crate::tract::airway::{Airway, Ends, Larynx};
use crate::tract::model::{MAX_COEFFICIENT, Model, Preset};

/// The modes that presets use, by their place in the model: jaw, body (two), tip raising, root, tip
/// advancing, lips (two) and larynx height.
const MODES: [usize; 9] = [0, 1, 2, 3, 4, 5, 9, 10, 11];

/// F1 and F2 of Story, Titze and Hoffman's (1996) speaker, and a textbook posture to start from.
const VOWELS: [(&str, [f64; 2], [f64; 9]); 6] = [
    ("i", [333.0, 2332.0], [0.5, -1.5, 0.5, 0.0, -0.5, 0.0, 1.0, -1.0, 0.5]),
    ("ɛ", [624.0, 1853.0], [-1.0, -0.5, 0.0, 0.0, 0.0, 0.0, 1.0, -1.0, 0.5]),
    ("æ", [692.0, 1873.0], [-2.0, -0.5, -0.5, 0.0, 0.5, 0.0, 1.0, -1.0, 1.0]),
    ("a", [754.0, 1195.0], [-2.0, 1.5, -0.5, 0.0, 0.5, 0.0, 0.5, -0.5, 0.0]),
    ("o", [540.0, 922.0], [-0.7, 2.0, 1.0, 0.0, 0.0, -1.0, -1.0, 1.0, -0.5]),
    ("u", [389.0, 987.0], [0.3, 1.0, 1.5, 0.0, -1.0, -1.0, -0.5, 1.5, -1.0]),
];

/// A posture, and the modes that are then moved until the tract closes.
const STOPS: [(&str, [f64; 9], &[usize], f64); 3] = [
    ("p", [0.5, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], &[9], -1.0),
    ("t", [0.7, -0.3, -0.5, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0], &[3], 1.0),
    ("k", [1.0, 0.6, 1.5, 0.0, -0.7, 0.0, 1.0, 0.0, 0.0], &[2, 6, 8], 1.0),
];

pub fn all(model: &Model) -> Vec<Preset> {
    let posture = |values: [f64; 9]| {
        let mut coefficients = model.rest();
        MODES.into_iter().zip(values).for_each(|(mode, value)| coefficients[mode] = value);
        coefficients
    };
    let vowels =
        VOWELS.map(|(name, target_hz, start)| (name, tuned(model, target_hz, posture(start))));
    let stops =
        STOPS.map(|(name, start, modes, sign)| (name, closed(model, posture(start), modes, sign)));
    let rounded = |coefficients: Vec<f64>| {
        coefficients.into_iter().map(|value| (value * 100.0).round() / 100.0).collect()
    };
    vowels
        .into_iter()
        .chain(stops)
        .map(|(name, coefficients)| Preset {
            name: name.into(),
            coefficients: rounded(coefficients),
        })
        .collect()
}

fn airway(model: &Model, coefficients: &[f64]) -> Option<Airway> {
    Airway::of(&model.shape(coefficients), Larynx::default(), Ends::default()).ok()
}

/// A pattern search, since closures and the choice of path make the cost rough.
fn tuned(model: &Model, target_hz: [f64; 2], start: Vec<f64>) -> Vec<f64> {
    let cost = |coefficients: &[f64]| {
        let tubes = airway(model, coefficients)?.tubes(AreaRule::default());
        let formants = Resonator::new(&tubes, Losses::All)?.formants();
        let miss: f64 =
            (0..2).map(|k| libm::log(formants[k].hz / target_hz[k])).map(|log| log * log).sum();
        let strain: f64 = coefficients.iter().zip(&start).map(|(a, b)| (a - b) * (a - b)).sum();
        // A vowel is not a fricative.
        let pinch = tubes.iter().map(|tube| (0.2 - tube.area_cm2).max(0.0)).fold(0.0, f64::max);
        Some(miss + 0.0004 * strain + pinch * pinch)
    };
    let (mut best, mut least) = (start.clone(), cost(&start).unwrap_or(f64::INFINITY));
    for step in [0.5, 0.25, 0.1, 0.04].into_iter().flat_map(|step| [step; 8]) {
        for (mode, change) in MODES.into_iter().flat_map(|mode| [(mode, step), (mode, -step)]) {
            let mut tried = best.clone();
            tried[mode] = (tried[mode] + change).clamp(-MAX_COEFFICIENT, MAX_COEFFICIENT);
            if let Some(cost) = cost(&tried).filter(|&cost| cost < least) {
                (best, least) = (tried, cost);
            }
        }
    }
    best
}

fn closed(model: &Model, start: Vec<f64>, modes: &[usize], sign: f64) -> Vec<f64> {
    let moved = |by: f64| {
        let mut coefficients = start.clone();
        modes.iter().for_each(|&mode| {
            coefficients[mode] = (start[mode] + sign * by).clamp(-MAX_COEFFICIENT, MAX_COEFFICIENT)
        });
        coefficients
    };
    let is_closed = |&by: &f64| {
        airway(model, &moved(by)).is_some_and(|airway| airway.widths_cm().contains(&0.0))
    };
    // A little past the first touch, for a firm seal.
    moved(
        (0..30).map(|tenths| f64::from(tenths) / 10.0).find(is_closed).unwrap_or(MAX_COEFFICIENT)
            + 0.15,
    )
}
