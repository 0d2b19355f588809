//! Contours → formants for a whole corpus: the report, and the three tables.

use std::collections::BTreeMap;

use kurbo::Affine;
use serde::{Deserialize, Serialize};

use super::reports::{frame_list, import_notes};
use crate::acoustics::{AreaRule, FORMANTS, narrowest};
use crate::base::number::counted;
use crate::base::stats::mean;
use crate::contours::{Articulator, Speaker};
use crate::job::tract::{Acoustics, TubeSettings, each_frame_s_acoustics};
use crate::project::csv::Csv;
use crate::tract::airway::{Failure, Larynx};

/// The spread between area rules is averaged over about this many frames.
const SPREAD_FRAMES: usize = 60;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TubesReport {
    pub frames: usize,
    pub failed_frames: usize,
    pub closed_frames: usize,
    pub seconds: f64,
    pub area_rule: AreaRule,
    pub mean_length_cm: Option<f64>,
    /// For F1 to F4: the range over all area rules, as a percentage of the formant.
    pub area_rule_spread_percent: Option<[f64; FORMANTS]>,
    pub notes: Vec<String>,
}

/// A frame's formants, `None` if it is closed, or why it has none.
pub type FrameSummary = Result<Option<[f64; FORMANTS]>, Failure>;

#[derive(Default)]
pub struct TubeTables {
    centerline: Csv,
    tubes: Csv,
    formants: Csv,
}

impl TubeTables {
    pub const NAMES: [&str; 3] = ["centerline.csv", "tubes.csv", "formants.csv"];

    /// In the order of [`Self::NAMES`].
    pub fn finish(self) -> [String; 3] {
        let Self { centerline, tubes, formants } = self;
        [
            (centerline, "frame,point,x_mm,y_mm\n"),
            (tubes, "frame,section,length_cm,width_cm,area_cm2\n"),
            (formants, ""),
        ]
        .map(|(csv, header)| if csv.is_empty() { header.into() } else { csv.finish() })
    }

    pub fn add(&mut self, frame: u32, to_input: Affine, acoustics: Result<&Acoustics, &Failure>) {
        if let Ok(Acoustics { airway, tubes, .. }) = acoustics {
            for (index, &point) in airway.centerline.iter().step_by(2).enumerate() {
                self.centerline.cell(format_args!("frame"), Some(frame));
                self.centerline.cell(format_args!("point"), Some(index));
                self.centerline.place("mm", to_input * point);
                self.centerline.end_row();
            }
            for (index, (tube, width_cm)) in tubes.iter().zip(airway.widths_cm()).enumerate() {
                self.tubes.cell(format_args!("frame"), Some(frame));
                self.tubes.cell(format_args!("section"), Some(index));
                for (name, value) in [
                    ("length_cm", tube.length_cm),
                    ("width_cm", width_cm),
                    ("area_cm2", tube.area_cm2),
                ] {
                    self.tubes.number(format_args!("{name}"), Some(value));
                }
                self.tubes.end_row();
            }
        }
        self.add_formants(frame, acoustics);
    }

    fn add_formants(&mut self, frame: u32, outcome: Result<&Acoustics, &Failure>) {
        let (csv, acoustics) = (&mut self.formants, outcome.ok());
        let (formants, spread_hz) =
            (acoustics.and_then(|a| a.formants), acoustics.and_then(Acoustics::spread_hz));
        let tenths = |hz: f64| (10.0 * hz).round() / 10.0;
        csv.cell(format_args!("frame"), Some(frame));
        (0..FORMANTS).for_each(|k| {
            csv.number(format_args!("f{}_hz", k + 1), formants.map(|f| tenths(f[k].hz)))
        });
        (0..FORMANTS).for_each(|k| {
            csv.number(format_args!("b{}_hz", k + 1), formants.map(|f| tenths(f[k].bandwidth_hz)))
        });
        for k in 0..FORMANTS {
            csv.number(
                format_args!("f{}_rule_low_hz", k + 1),
                spread_hz.map(|spread| tenths(spread[k][0])),
            );
            csv.number(
                format_args!("f{}_rule_high_hz", k + 1),
                spread_hz.map(|spread| tenths(spread[k][1])),
            );
        }
        let constriction = acoustics
            .and_then(|a| narrowest(&a.tubes).map(|(k, place_cm)| (place_cm, a.tubes[k].area_cm2)));
        csv.number(format_args!("length_cm"), acoustics.map(|a| a.airway.length_mm() / 10.0));
        csv.number(format_args!("constriction_cm"), constriction.map(|c| c.0));
        csv.number(format_args!("constriction_cm2"), constriction.map(|c| c.1));
        csv.number(
            format_args!("sublingual_cm2"),
            acoustics.map(|a| a.airway.walls.cavity.map_or(0.0, |c| c.area_mm2 / 100.0)),
        );
        let status = match outcome {
            Ok(acoustics) => if acoustics.formants.is_some() { "open" } else { "closed" }.into(),
            Err(failure) => format!("failed: {failure}"),
        };
        csv.text(format_args!("status"), &status);
        csv.end_row();
    }
}

/// `placing_seconds` is what it took to make the speaker from its contours.
pub fn run_tubes(
    speaker: &Speaker,
    placing_seconds: f64,
    settings: TubeSettings,
    mut tables: Option<&mut TubeTables>,
    progress: &mut dyn FnMut(f32),
) -> (TubesReport, Vec<FrameSummary>) {
    let frames = speaker.frames.len();
    let (mut summaries, mut lengths_cm, mut spreads) = (Vec::new(), Vec::new(), Vec::new());
    let mut failures: BTreeMap<Failure, Vec<u32>> = BTreeMap::new();
    let seconds = each_frame_s_acoustics(speaker, settings, |index, outcome| {
        let frame = &speaker.frames[index];
        tables.iter_mut().for_each(|tables| {
            tables.add(frame.number, speaker.to_input_at(frame), outcome.as_ref())
        });
        match &outcome {
            Ok(acoustics) => {
                lengths_cm.push(acoustics.airway.length_mm() / 10.0);
                let formants =
                    acoustics.formants.filter(|_| spreads.len() * frames <= index * SPREAD_FRAMES);
                spreads
                    .extend(formants.and_then(|formants| Some((formants, acoustics.spread_hz()?))));
            }
            Err(failure) => failures.entry(*failure).or_default().push(frame.number),
        }
        summaries.push(outcome.map(|acoustics| {
            acoustics.formants.map(|formants| formants.map(|formant| formant.hz))
        }));
        progress((index + 1) as f32 / frames as f32);
    });

    let closed_frames = summaries.iter().filter(|summary| **summary == Ok(None)).count();
    let mut notes = import_notes(speaker);
    notes.extend(failures.iter().map(|(failure, frames)| {
        format!("No sound centerline in {}: {failure}.", frame_list(frames))
    }));
    if closed_frames > 0 {
        notes.push(format!(
            "The tract is closed in {}, which so have no formants.",
            counted(closed_frames, "frame")
        ));
    }
    if !lengths_cm.is_empty() && !speaker.shapes().any(Larynx::is_marked) {
        let has_front_wall = [Articulator::Epiglottis, Articulator::LowerBoundary]
            .iter()
            .any(|&part| speaker.shapes().any(|shape| shape.has(part)));
        let also = if has_front_wall { "" } else { ", and so is the larynx's front wall" };
        notes.push(format!("No glottis is traced, so its height is estimated{also}."));
    }
    let spread_percent = |k: usize| {
        mean(spreads.iter().map(|(formants, hz)| 100.0 * (hz[k][1] - hz[k][0]) / formants[k].hz))
    };
    let report = TubesReport {
        frames,
        failed_frames: frames - lengths_cm.len(),
        closed_frames,
        seconds: placing_seconds + seconds,
        area_rule: settings.area_rule,
        mean_length_cm: mean(lengths_cm),
        area_rule_spread_percent: (!spreads.is_empty())
            .then(|| std::array::from_fn(|k| spread_percent(k).unwrap_or(0.0))),
        notes,
    };
    (report, summaries)
}
