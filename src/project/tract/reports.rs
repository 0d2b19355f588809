//! The summaries of building, of fitting and of one area function.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::acoustics::{Losses, Resonator, Tube, narrowest};
use crate::base::number::counted;
use crate::contours::{Articulator, Speaker};
use crate::job::tract::CorpusFit;
use crate::tract::build::Built;
use crate::tract::model::{Adaptation, Group, MAX_COEFFICIENT};

const LISTED_FRAMES: usize = 12;
/// Of a whole or partial human tongue.
const TONGUE_MM: std::ops::Range<f64> = 25.0..320.0;
/// Several times what the built-in model leaves on a new speaker.
const POOR_FIT_MM: f64 = 2.0;

pub(super) fn frame_list(frames: &[u32]) -> String {
    let listed: Vec<String> = frames.iter().take(LISTED_FRAMES).map(u32::to_string).collect();
    match frames.len() {
        1 => format!("frame {}", listed[0]),
        count if count <= LISTED_FRAMES => format!("frames {}", listed.join(", ")),
        count => format!("{count} frames ({}, …)", listed.join(", ")),
    }
}

/// How the contours were read, where that may surprise.
pub fn import_notes(speaker: &Speaker) -> Vec<String> {
    let mut notes = Vec::new();
    let unused =
        speaker.readings.iter().filter(|reading| reading.articulator == Articulator::Unused);
    let unused: Vec<String> = unused.map(|reading| format!("{:.40}", reading.name)).collect();
    if !unused.is_empty() {
        notes.push(format!("These contours are not used: {}.", unused.join(", ")));
    }
    let lengths = speaker
        .shapes()
        .filter_map(|shape| shape.get(Articulator::Tongue))
        .map(crate::base::curve::length);
    if let Some(length_mm) =
        crate::base::stats::median(lengths).filter(|length_mm| !TONGUE_MM.contains(length_mm))
    {
        notes.push(format!(
            "The tongue is {length_mm:.1} mm long, which no human tongue is. Check the scale."
        ));
    }
    let mut findings: BTreeMap<&str, Vec<u32>> = BTreeMap::new();
    speaker
        .findings
        .iter()
        .for_each(|finding| findings.entry(&finding.text).or_default().push(finding.frame));
    notes.extend(
        findings.iter().map(|(text, frames)| format!("In {}: {text}.", frame_list(frames))),
    );
    notes
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BuildReport {
    pub frames: usize,
    pub extra_frames: usize,
    pub modes: usize,
    pub tongue_error_mm: f64,
    pub control_error_mm: f64,
    pub held_out: &'static str,
    pub folds: usize,
    /// With 1, 2, … tongue modes.
    pub tongue_error_by_modes_mm: Vec<f64>,
    pub control_error_by_modes_mm: Vec<f64>,
    /// By parameter, as a share of its own group's variance.
    pub variance_explained: BTreeMap<String, f64>,
    pub notes: Vec<String>,
}

impl BuildReport {
    pub fn new(speaker: &Speaker, built: &Built) -> Self {
        let Built { model, held_out, .. } = built;
        let modes = model.tongue_modes();
        let shares = model
            .parameter_names()
            .into_iter()
            .zip(&model.modes)
            .filter_map(|(name, mode)| Some((name, mode.variance_share?)));
        Self {
            frames: built.frames,
            extra_frames: built.extra_frames,
            modes,
            tongue_error_mm: held_out.error_mm[modes.max(1) - 1],
            control_error_mm: held_out.control_error_mm[modes.max(1) - 1],
            held_out: if held_out.is_by_recording { "recordings" } else { "blocks" },
            folds: held_out.folds,
            tongue_error_by_modes_mm: held_out.error_mm.clone(),
            control_error_by_modes_mm: held_out.control_error_mm.clone(),
            variance_explained: shares.collect(),
            notes: [import_notes(speaker), built.notes.clone()].concat(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FitReport {
    pub frames: usize,
    pub modes: usize,
    pub tongue_error_mm: f64,
    pub control_error_mm: f64,
    /// `surface`, from root to tip, or `whole`.
    pub tongue_extent: &'static str,
    pub adaptation: Adaptation,
    pub notes: Vec<String>,
}

impl FitReport {
    pub fn new(speaker: &Speaker, fit: &CorpusFit) -> Self {
        let mut notes = import_notes(speaker);
        let skipped: Vec<u32> = speaker
            .frames
            .iter()
            .zip(&fit.frames)
            .filter(|(_, fit)| fit.is_none())
            .map(|(frame, _)| frame.number)
            .collect();
        if !skipped.is_empty() {
            notes.push(format!(
                "Nothing is fitted in {}: no tongue is traced.",
                frame_list(&skipped)
            ));
        }
        let is_traced = |part| speaker.shapes().any(|shape| shape.has(part));
        if fit.model.jaw.is_some() && !is_traced(Articulator::Jaw) {
            notes.push("No jaw is traced, and a tongue alone does not reveal it. Read its parameter as one more tongue mode.".into());
        }
        if !speaker.shapes().any(|shape| shape.has_walls()) {
            notes.push("Only the tongue is traced. The palate, lips and larynx are the model's, not the speaker's.".into());
        }
        let tongue_modes = fit.model.modes_of(&[Group::Tongue]);
        let at_limit = fit.frames.iter().flatten().filter(|fit| {
            tongue_modes.iter().any(|&k| fit.coefficients[k].abs() > MAX_COEFFICIENT - 0.01)
        });
        if let count @ 1.. = at_limit.count() {
            notes.push(format!(
                "A tongue mode is held at its limit of ±{MAX_COEFFICIENT} in {}.",
                counted(count, "frame")
            ));
        }
        if fit.tongue_error_mm > POOR_FIT_MM {
            notes.push(
                if fit.model.fits_underside { "The model fits poorly. It was built from one speaker's corpus: for another, use the built-in model." } else { "The model fits poorly. Check the scale, the facing and the adaptation." }.into(),
            );
        }
        Self {
            frames: speaker.frames.len() - skipped.len(),
            modes: tongue_modes.len(),
            tongue_error_mm: fit.tongue_error_mm,
            control_error_mm: fit.control_error_mm,
            tongue_extent: if fit.model.fits_underside { "whole" } else { "surface" },
            adaptation: fit.adaptation,
            notes,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FormantsReport {
    pub formants_hz: Option<Vec<f64>>,
    pub bandwidths_hz: Option<Vec<f64>>,
    pub closed: bool,
    pub length_cm: f64,
    /// From the glottis.
    pub constriction_cm: Option<f64>,
    pub constriction_cm2: Option<f64>,
    pub notes: Vec<String>,
}

impl FormantsReport {
    pub fn new(tubes: &[Tube], losses: Losses) -> Self {
        let formants = Resonator::new(tubes, losses).map(|tract| tract.formants());
        let constriction = narrowest(tubes);
        let closure = constriction.filter(|_| formants.is_none());
        Self {
            formants_hz: formants.map(|formants| formants.map(|formant| formant.hz).into()),
            bandwidths_hz: formants
                .map(|formants| formants.map(|formant| formant.bandwidth_hz).into()),
            closed: formants.is_none(),
            length_cm: tubes.iter().map(|tube| tube.length_cm).sum(),
            constriction_cm: constriction.map(|(_, place_cm)| place_cm),
            constriction_cm2: constriction.map(|(tube, _)| tubes[tube].area_cm2),
            notes: closure
                .iter()
                .map(|(_, cm)| {
                    format!(
                        "The tract is closed {cm:.1} cm from the glottis, so it has no formants."
                    )
                })
                .collect(),
        }
    }
}
