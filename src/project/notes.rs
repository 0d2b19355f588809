//! Why a value is missing, and what a reader should know before trusting the rest.

use super::Report;
use crate::base::number::{counted, significant};
use crate::folds::scores::WORST_PUBLISHED_ETE;
use crate::folds::{MIN_FRAMES_PER_CYCLE, Method};
use crate::job::Analysis;
use crate::kymogram::{Edits, FrameRange, Side};

const HUMAN_F0_HZ: std::ops::Range<f64> = 20.0..3000.0;
const COARSE_FRAMES_PER_CYCLE: f64 = 8.0;
const DIFFERENT_F0_RATIO: f64 = 1.05;
const LISTED_RANGES: usize = 5;

pub fn notes(analysis: &Analysis, report: &Report) -> Vec<String> {
    let simulated =
        report.simulated.then(|| "This recording is simulated. It shows no real larynx.".into());
    let notes = simulated.into_iter().chain(analysis.notes.iter().cloned());
    notes
        .chain(on_edits(analysis, report))
        .chain(on_vibration(analysis, report))
        .chain(on_fit(analysis, report))
        .chain(on_wall(analysis, report))
        .chain(on_units(report))
        .collect()
}

/// What a reader must see before any number, in a few words each.
pub fn cautions(report: &Report) -> Vec<&'static str> {
    let fit = match report.ete {
        None => Some("Too few cycles to judge the fit. Do not rely on the hidden edges."),
        Some(_) if report.fits_poorly => {
            Some("The model fits this recording poorly. Do not rely on the fitted edges.")
        }
        Some(_) if !report.poor_fit.is_empty() => Some(
            "The model fits poorly in the frames shaded red. Do not rely on the fitted edges there.",
        ),
        Some(_) => None,
    };
    let others = [
        (
            report.calibration.is_ordinary_rate(),
            "At this rate the video is stroboscopic: its cycles are sweeps, not the voice's own.",
        ),
        (
            report.f0_cycles_per_frame.recip() < MIN_FRAMES_PER_CYCLE,
            "Too few frames a cycle. Do not rely on the hidden edges.",
        ),
        (
            has_two_pitches(report),
            "The folds vibrate at different frequencies. Read each fold's F0.",
        ),
    ];
    fit.into_iter().chain(others.into_iter().filter(|other| other.0).map(|other| other.1)).collect()
}

fn has_two_pitches(report: &Report) -> bool {
    let f0s = report.left.f0_cycles_per_frame.zip(report.right.f0_cycles_per_frame);
    report.cycles >= 5
        && f0s.is_some_and(|(left, right)| left.max(right) > DIFFERENT_F0_RATIO * left.min(right))
}

fn on_vibration(analysis: &Analysis, report: &Report) -> Vec<String> {
    let mut notes = Vec::new();
    let unfitted = analysis
        .cues
        .kept
        .iter()
        .flat_map(|run| &analysis.fit.frames[run.clone()])
        .filter(|frame| frame.is_none())
        .count();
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
    if analysis.cues.jitter_percent().is_none() {
        notes.push(format!(
            "Jitter needs ten whole cycles, and this recording has {}.",
            report.cycles
        ));
    }
    if analysis.cues.alternates() {
        notes.push("Wide and narrow openings alternate. F0 counts every opening, so the pitch that is heard may be an octave lower.".into());
    }
    let frames_per_cycle = report.f0_cycles_per_frame.recip();
    if frames_per_cycle < MIN_FRAMES_PER_CYCLE {
        notes.push(format!("Too few frames a cycle: {frames_per_cycle:.1}. F0 holds, the open quotient is coarse, and no parameter of the model is identified."));
    } else if frames_per_cycle < COARSE_FRAMES_PER_CYCLE {
        notes.push(format!("A cycle spans only {frames_per_cycle:.1} frames, so the open quotient and the lag are coarse."));
    }
    match report.folds().map(|fold| fold.f0_cycles_per_frame) {
        _ if has_two_pitches(report) => {
            notes.push("The folds vibrate at different frequencies. Read each fold's F0; the overall F0 and jitter follow one, or mix the two.".into());
        }
        f0s => notes.extend(
            Side::BOTH.into_iter().filter(|&side| f0s[side as usize].is_none()).map(|side| {
                format!(
                    "The {} fold is still, or shows no period of its own, so it has no F0.",
                    side.name()
                )
            }),
        ),
    }
    notes
}

fn on_fit(analysis: &Analysis, report: &Report) -> Vec<String> {
    let is_paper = report.settings.fit.method == Method::Paper;
    let Some(ete) = report.ete else {
        return vec![format!(
            "Too few cycles: a fit is scored from the fourth whole cycle of a stretch, and the longest \
             has {}. ETE and ECE are not measured, and no parameter or closed sub-phase is identified.",
            analysis
                .cues
                .stretches
                .iter()
                .map(|cycles| cycles.iter().filter(|cycle| cycle.is_whole).count())
                .max()
                .unwrap_or(0)
        )];
    };
    let mut notes = Vec::new();
    if report.fits_poorly {
        let cause = match ete > WORST_PUBLISHED_ETE {
            true => format!("ETE is {ete:.2}, and the paper's worst is {WORST_PUBLISHED_ETE}."),
            false => "most of these cycles are unlike any that it can make.".into(),
        };
        let never_closes = is_paper && report.open_quotient.is_some_and(|open| open > 0.85);
        let hint = if never_closes {
            " The paper's model always closes, and these folds barely do."
        } else {
            ""
        };
        notes.push(format!(
            "The model fits poorly: {cause}{hint} Do not rely on the fitted edges or parameters. \
             The measures seen on the scan line do not depend on them."
        ));
    } else {
        if !report.poor_fit.is_empty() {
            notes.push(format!(
                "The model fits poorly in frames {}. Do not rely on the fitted edges there.",
                listed(&report.poor_fit)
            ));
        }
        let unidentified = unidentified(report);
        if !unidentified.is_empty() {
            notes.push(format!(
                "Not identified by these data, so read only the interval: {}.",
                unidentified.join(", ")
            ));
        }
    }
    if is_paper {
        notes.push(
            "The paper's intervals allow nothing for error in the model, and are often too narrow."
                .into(),
        );
    } else if analysis.cues.own_cycles.is_some() {
        notes.push("The folds are too far out of step for the air to drive them as the model has it. Each is followed at its own pace, with wider intervals.".into());
    }
    if report.closed_phases.map_or(report.rcp_d.is_none(), |phases| phases.d.is_none()) {
        notes.push("The fitted model never closes, so it has no closed sub-phases.".into());
    }
    if report.folds().iter().any(|fold| fold.ece.is_none()) {
        notes.push("A fold's fitted edges never cross, so it has no ECE.".into());
    }
    notes
}

fn unidentified(report: &Report) -> Vec<String> {
    let of_folds = Side::BOTH.into_iter().zip(report.folds()).flat_map(|(side, fold)| {
        [
            ("f", fold.natural_frequency_cycles_per_frame),
            ("τ", fold.lag_cycles),
            ("ξ", fold.upper_gain),
        ]
        .map(|(name, posterior)| (format!("{} {name}", side.name()), posterior.identified))
    });
    let shares = report.closed_phases.into_iter().flat_map(|phases| {
        [
            ("the model's RCP", phases.closed),
            ("sub-phase d", phases.d),
            ("sub-phase e", phases.e),
            ("sub-phase f", phases.f),
        ]
    });
    let shares = shares.filter_map(|(name, share)| Some((name.to_owned(), share?.identified)));
    of_folds
        .chain(shares)
        .filter(|(_, is_identified)| !is_identified)
        .map(|(name, _)| name)
        .collect()
}

fn on_wall(analysis: &Analysis, report: &Report) -> Option<String> {
    match report.wall {
        None if analysis.segmentation.is_some() => Some(
            "No medial wall shows while the folds close, so no inferred edge could be checked against the picture.".into(),
        ),
        Some(wall) if !wall.used && report.settings.fit.method != Method::Paper => {
            Some("The medial wall shows too seldom to guide the fit, and only checks it.".into())
        }
        _ => None,
    }
}

fn on_edits(analysis: &Analysis, report: &Report) -> Vec<String> {
    let Edits { corrections, excluded } = &report.settings.edits;
    let corrected = corrections.iter().filter(|at| analysis.frames().contains(&at.frame)).count();
    let mut notes = Vec::new();
    if corrected > 0 {
        notes.push(format!("The user has corrected {}.", counted(corrected, "edge")));
    }
    if !excluded.is_empty() {
        notes.push(format!("The user has excluded frames {}.", listed(excluded)));
    }
    notes
}

fn listed(ranges: &[FrameRange]) -> String {
    let named: Vec<_> = ranges
        .iter()
        .take(LISTED_RANGES)
        .map(|range| format!("{} to {}", range.first, range.last))
        .collect();
    match ranges.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {}", named.join(", "), counted(more, "more run")),
    }
}

fn on_units(report: &Report) -> Vec<String> {
    let rate = match report.f0_hz {
        None if report.calibration.is_ordinary_rate() => Some(
            "This is an ordinary video rate, too slow for the folds. Cycles that show at such a rate are stroboscopic: each is a sweep \
             through many real ones. Cycles a frame, the open quotient and the lag in cycles describe that sweep; F0 in Hz, jitter and the lag in ms \
             cannot be measured. If a high-speed camera took the video, give its capture rate and not the playback rate.".into(),
        ),
        None => Some("The capture rate is not known, so times are in frames and cycles. A file's own frame rate is never used. In stroboscopic video, these cycles are sweeps and not the voice's own.".into()),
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
