//! Why a value is missing, and what a reader should know before trusting the rest.

use super::Report;
use crate::base::number::{counted, significant};
use crate::folds::scores::WORST_PUBLISHED_ETE;
use crate::job::Analysis;
use crate::kymogram::Side;

const HUMAN_F0_HZ: std::ops::Range<f64> = 20.0..3000.0;
const COARSE_FRAMES_PER_CYCLE: f64 = 8.0;
const DIFFERENT_F0_RATIO: f64 = 1.05;

pub fn notes(analysis: &Analysis, report: &Report) -> Vec<String> {
    let simulated =
        report.simulated.then(|| "This recording is simulated. It shows no real larynx.".into());
    let notes = simulated.into_iter().chain(analysis.notes.iter().cloned());
    notes
        .chain(on_vibration(analysis, report))
        .chain(on_fit(report))
        .chain(on_units(report))
        .collect()
}

fn on_vibration(analysis: &Analysis, report: &Report) -> Vec<String> {
    let mut notes = Vec::new();
    let unfitted = analysis.fit.frames.iter().filter(|frame| frame.is_none()).count();
    if unfitted > 0 {
        notes.push(format!(
            "No steady vibration shows in {}, and the model is not fitted there.",
            counted(unfitted, "frame")
        ));
    }
    if report.cycles == 0 {
        notes.push(
            "No cycle is whole, so F0 is rough, and the open quotient and peaks are not measured."
                .into(),
        );
    }
    if report.jitter_percent.is_none() {
        notes.push(format!(
            "Jitter needs ten whole cycles, and this recording has {}.",
            report.cycles
        ));
    }
    if analysis.cues.alternates() {
        notes.push("Wide and narrow openings alternate. F0 counts every opening, so the pitch that is heard may be an octave lower.".into());
    }
    let frames_per_cycle = report.f0_cycles_per_frame.recip();
    if frames_per_cycle < COARSE_FRAMES_PER_CYCLE {
        notes.push(format!("A cycle spans only {frames_per_cycle:.1} frames, so the open quotient and the lag are coarse."));
    }
    match report.folds().map(|fold| fold.f0_cycles_per_frame) {
        [Some(left), Some(right)]
            if left.max(right) > DIFFERENT_F0_RATIO * left.min(right) && report.cycles >= 5 =>
        {
            notes.push("The folds vibrate at different frequencies. Read each fold's F0; the overall F0 and jitter mix the two.".into());
        }
        f0s => notes.extend(
            Side::BOTH.into_iter().filter(|&side| f0s[side as usize].is_none()).map(|side| {
                format!(
                    "The {} fold's edge shows no period of its own, so it has no F0.",
                    side.name()
                )
            }),
        ),
    }
    notes
}

fn on_fit(report: &Report) -> Vec<String> {
    let Some(ete) = report.ete else {
        return vec![format!(
            "The filter needs three whole cycles to lock in and one more to be scored, and this recording \
             has {}. ETE, ECE and the closed sub-phases are not measured, and no parameter is identified.",
            report.cycles
        )];
    };
    let mut notes = Vec::new();
    if report.fits_poorly() {
        let cause = match report.open_quotient.is_some_and(|open| open > 0.85) {
            true => " The paper's model always closes, and these folds barely do.",
            false => "",
        };
        notes.push(format!(
            "The model fits poorly: ETE is {ete:.2}, and the paper's worst is {WORST_PUBLISHED_ETE}.{cause} \
             Do not rely on the fitted edges or parameters. The measures seen on the scan line do not depend on them."
        ));
    } else {
        let unidentified: Vec<String> = (Side::BOTH.into_iter().zip(report.folds()))
            .flat_map(|(side, fold)| {
                let named = [
                    ("f", fold.natural_frequency_cycles_per_frame),
                    ("τ", fold.lag_cycles),
                    ("ξ", fold.upper_gain),
                ];
                named
                    .into_iter()
                    .filter(|(_, posterior)| !posterior.identified)
                    .map(move |(name, _)| format!("{} {name}", side.name()))
            })
            .collect();
        if !unidentified.is_empty() {
            notes.push(format!(
                "Not identified, since the interval is still over half as wide as the prior's: {}.",
                unidentified.join(", ")
            ));
        }
    }
    if report.rcp_d.is_none() {
        notes.push("The fitted model never closes, so it has no closed sub-phases.".into());
    }
    if report.folds().iter().any(|fold| fold.ece.is_none()) {
        notes.push("A fold's fitted edges never cross, so it has no ECE.".into());
    }
    notes
}

fn on_units(report: &Report) -> Vec<String> {
    let rate = match report.f0_hz {
        None => Some("The capture rate is not known, so times are in frames and cycles. A file's own frame rate is never used.".into()),
        Some(hz) if !HUMAN_F0_HZ.contains(&hz) => Some(format!(
            "An F0 of {} Hz is no human voice. The rate should be the camera's, not the video's playback rate.",
            significant(hz, 3)
        )),
        Some(_) => None,
    };
    let scale = report
        .calibration
        .mm_per_px
        .is_none()
        .then(|| "No scale is given, so lengths are in pixels.".into());
    rate.into_iter().chain(scale).collect()
}
