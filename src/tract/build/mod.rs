//! Builds a model from one speaker's corpus: section 3 of the paper.

mod held_out;
mod learn;
mod pca;

use kurbo::{Affine, Point};
use serde::{Deserialize, Serialize};

pub use held_out::HeldOut;

use super::model::Model;
use crate::base::curve;
use crate::base::number::counted;
use crate::base::stats::{least_by, median};
use crate::contours::Articulator::*;
use crate::contours::{Shape, Speaker};
use crate::{Error, Result};

pub const MAX_TONGUE_MODES: usize = 20;
const MIN_FRAMES: usize = 4;
/// Where the upper incisor usually lies from the lips.
const USUAL_INCISOR: Point = Point::new(7.0, 0.0);
/// This much of a whole boundary, on each side of a lip's landmark, is taken as the lip.
const LIP_HALF_MM: f64 = 14.0;

/// How the jaw's influence is taken out of the tongue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum JawRemoval {
    /// Undo the jaw's rigid motion.
    #[default]
    Subtraction,
    /// Take away whatever correlates with it. This assumes a phonetically balanced corpus.
    Correlation,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BuildSettings {
    pub tongue_modes: usize,
    pub jaw_removal: JawRemoval,
    /// How many of the corpus's frames each extra frame counts for.
    pub extra_weight: f64,
}

impl Default for BuildSettings {
    fn default() -> Self {
        Self { tongue_modes: 6, jaw_removal: JawRemoval::default(), extra_weight: 10.0 }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Built {
    pub model: Model,
    /// Of the corpus, with a tongue.
    pub frames: usize,
    pub extra_frames: usize,
    pub held_out: HeldOut,
    pub notes: Vec<String>,
}

struct Example {
    shape: Shape,
    weight: f64,
    recording: Option<usize>,
}

/// `extra` is the same speaker from another source, such as the paper's MRI.
pub fn build(
    speaker: &Speaker,
    extra: Option<&Speaker>,
    settings: BuildSettings,
    progress: &mut dyn FnMut(f32),
) -> Result<Built> {
    if !(1..=MAX_TONGUE_MODES).contains(&settings.tongue_modes)
        || !(0.01..=1e4).contains(&settings.extra_weight)
    {
        return Err(Error::Setting(format!(
            "A model has 1 to {MAX_TONGUE_MODES} tongue modes, and extra frames weigh 0.01 to 10000."
        )));
    }
    let frames = speaker.frames.iter().filter(|frame| frame.shape.has(Tongue));
    let own: Vec<Example> = frames
        .map(|frame| Example {
            shape: with_lips(&frame.shape),
            weight: 1.0,
            recording: frame.recording,
        })
        .collect();
    if own.len() < MIN_FRAMES {
        let found = counted(own.len(), "frame");
        return Err(Error::Incomplete(format!(
            "A model needs at least {MIN_FRAMES} frames with a tongue, and these contours have {found}."
        )));
    }
    let extras = extra
        .map(|extra| registered(extra, speaker, settings.extra_weight))
        .transpose()?
        .unwrap_or_default();

    let mut model = learn::model(&own.iter().chain(&extras).collect::<Vec<_>>(), settings);
    learn::add_other_parts(&mut model, &own.iter().collect::<Vec<_>>());
    model.description = format!("Built from {}.", counted(own.len() + extras.len(), "frame"));
    model.to_input = speaker.to_input;
    model.upper_incisor = upper_incisor(speaker).unwrap_or(USUAL_INCISOR);
    let mouth_mm = median(speaker.shapes().filter_map(|shape| shape.mouth_length_mm(Point::ZERO)));
    model.pharynx_top =
        Point::new(mouth_mm.unwrap_or(92.0).max(model.upper_incisor.x + 20.0), 20.0);

    let held_out = held_out::evaluate(&own, &extras, settings, progress);
    Ok(Built {
        notes: notes(&model, settings, &held_out),
        model,
        frames: own.len(),
        extra_frames: extras.len(),
        held_out,
    })
}

fn notes(model: &Model, settings: BuildSettings, held_out: &HeldOut) -> Vec<String> {
    let lacks = |part| !model.parts.iter().any(|other| other.articulator == part);
    let lacking: Vec<&str> = [Jaw, UpperLip, LowerLip, Epiglottis]
        .into_iter()
        .filter(|&part| lacks(part))
        .map(|part| part.name())
        .collect();
    let mut notes = Vec::new();
    if !lacking.is_empty() {
        notes.push(format!(
            "The model has no {}: half of the frames or more lack it.",
            lacking.join(", ").replace('_', " ")
        ));
    }
    if model.tongue_modes() < settings.tongue_modes {
        notes.push(format!(
            "The frames vary in only {}.",
            counted(model.tongue_modes(), "tongue mode")
        ));
    }
    if !held_out.is_by_recording {
        notes.push("No table of frames names two or more recordings, so contiguous blocks were held out. Neighbouring frames are alike, which flatters the error.".into());
    }
    notes
}

/// The front of the palate, in the usual frame.
fn upper_incisor(speaker: &Speaker) -> Option<Point> {
    let front =
        |shape: &Shape| least_by(shape.get(Palate)?.iter().copied(), |point| point.x + point.y);
    let fronts: Vec<Point> = speaker.shapes().filter_map(front).collect();
    Some(Point::new(
        median(fronts.iter().map(|point| point.x))?,
        median(fronts.iter().map(|point| point.y))?,
    ))
}

/// Both sources are already upright, so a shift brings one incisor onto the other.
fn registered(extra: &Speaker, speaker: &Speaker, weight: f64) -> Result<Vec<Example>> {
    let (from, to) = upper_incisor(extra).zip(upper_incisor(speaker)).ok_or_else(|| {
        Error::Incomplete("Extra frames are registered on the upper incisor, so both sources need a palate that starts at it.".into())
    })?;
    let example = |shape: &Shape| {
        let mut shape = shape.clone();
        shape.transform(Affine::translate(to - from));
        Example { shape, weight, recording: None }
    };
    let examples: Vec<Example> =
        extra.shapes().filter(|shape| shape.has(Tongue)).map(example).collect();
    if examples.is_empty() {
        return Err(Error::Incomplete("None of the extra frames has a tongue.".into()));
    }
    Ok(examples)
}

/// Cuts the lips out of whole boundaries, around their landmarks.
fn with_lips(shape: &Shape) -> Shape {
    let mut completed = shape.clone();
    for (lip, landmark, boundary) in
        [(UpperLip, UpperLipPoint, UpperBoundary), (LowerLip, LowerLipPoint, LowerBoundary)]
    {
        if let (None, Some(landmark), Some(boundary)) =
            (shape.get(lip), shape.get(landmark), shape.get(boundary))
        {
            let dense = curve::resampled(boundary, curve::count_for(boundary, 1.0));
            let (middle, half) =
                (curve::nearest(&dense, landmark[0]).place as usize, LIP_HALF_MM as usize);
            completed.parts.push((
                lip,
                dense[middle.saturating_sub(half)..(middle + half + 1).min(dense.len())].to_vec(),
            ));
        }
    }
    completed
}
