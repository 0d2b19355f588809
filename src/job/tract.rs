//! Whole corpora through the fit and through the acoustics.

use serde::{Deserialize, Serialize};
use web_time::Instant;

use crate::acoustics::{AreaRule, FORMANTS, Formant, Losses, Resonator, Tube};
use crate::base::stats::mean;
use crate::contours::{Articulator, Corpus, Import, Shape, Speaker};
use crate::tract::airway::{Airway, Ends, Failure, Larynx};
use crate::tract::fit::{Fitter, FrameFit, find_adaptation, sample_error_mm, unlearned_control};
use crate::tract::model::{Adaptation, Model};
use crate::{Error, Result};

const DEFAULT_TONGUE_MODES: usize = 6;
/// A partial tongue fits about as well either way, so only a clearly better fit turns it round.
const FACING_ERROR_RATIO: f64 = 0.8;

/// The corpus in the standard position. A tongue with nothing around it hardly shows which way it
/// faces, so the built-in model is tried on it both ways.
pub fn placed(corpus: &Corpus, import: &Import) -> Result<Speaker> {
    let found = Speaker::new(corpus, import)?;
    if found.shapes().any(Shape::has_walls) || import.is_mirrored.is_some() {
        return Ok(found);
    }
    let turned = Speaker::new(
        corpus,
        &Import { is_mirrored: Some(!found.is_mirrored()), ..import.clone() },
    )?;
    let model = Model::built_in().with_tongue_modes(DEFAULT_TONGUE_MODES);
    let error_mm =
        |speaker| sample_error_mm(&model.adapted(find_adaptation(&model, speaker)?), speaker);
    let errors_mm = error_mm(&turned).zip(error_mm(&found));
    Ok(if errors_mm.is_some_and(|(turned, found)| turned < FACING_ERROR_RATIO * found) {
        turned
    } else {
        found
    })
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TubeSettings {
    pub area_rule: AreaRule,
    pub ends: Ends,
}

/// What one shape sounds like.
#[derive(Clone, Debug, PartialEq)]
pub struct Acoustics {
    pub airway: Airway,
    pub tubes: Vec<Tube>,
    /// `None` if the tract is closed.
    pub formants: Option<[Formant; FORMANTS]>,
}

impl Acoustics {
    pub fn of(
        shape: &Shape,
        larynx: Larynx,
        settings: TubeSettings,
    ) -> std::result::Result<Self, Failure> {
        let airway = Airway::of(shape, larynx, settings.ends)?;
        let tubes = airway.tubes(settings.area_rule);
        Ok(Self { formants: formants(&tubes), tubes, airway })
    }

    /// Each formant's lowest and highest frequency over all the area rules.
    pub fn spread_hz(&self) -> Option<[[f64; 2]; FORMANTS]> {
        let by_rule: Option<Vec<_>> =
            AreaRule::ALL.into_iter().map(|rule| formants(&self.airway.tubes(rule))).collect();
        let by_rule = by_rule?;
        Some(std::array::from_fn(|k| {
            [f64::min, f64::max].map(|pick| {
                by_rule.iter().map(|formants| formants[k].hz).fold(by_rule[0][k].hz, pick)
            })
        }))
    }
}

fn formants(tubes: &[Tube]) -> Option<[Formant; FORMANTS]> {
    Resonator::new(tubes, Losses::All).map(|tract| tract.formants())
}

/// Every frame's acoustics, handed to `keep` one at a time. Gives the seconds spent outside `keep`.
pub fn each_frame_s_acoustics(
    speaker: &Speaker,
    settings: TubeSettings,
    mut keep: impl FnMut(usize, std::result::Result<Acoustics, Failure>),
) -> f64 {
    let mut started = Instant::now();
    let (larynx, mut seconds) = (Larynx::of(speaker), 0.0);
    for (index, shape) in speaker.shapes().enumerate() {
        let acoustics = Acoustics::of(shape, larynx, settings);
        seconds += started.elapsed().as_secs_f64();
        keep(index, acoustics);
        started = Instant::now();
    }
    seconds
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ModelSettings {
    /// By default all of a learned model's, and six of the built-in one's.
    pub tongue_modes: Option<usize>,
    /// By default it is found.
    pub adaptation: Option<Adaptation>,
}

impl ModelSettings {
    pub fn tongue_modes_of(&self, model: &Model) -> usize {
        let usual = if model.fits_underside { usize::MAX } else { DEFAULT_TONGUE_MODES };
        self.tongue_modes.unwrap_or(model.tongue_modes().min(usual))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CorpusFit {
    /// Adapted to the speaker, with only the modes that were fitted.
    pub model: Model,
    pub adaptation: Adaptation,
    /// One for each of the speaker's frames; `None` where it has no tongue.
    pub frames: Vec<Option<FrameFit>>,
    pub tongue_error_mm: f64,
    pub control_error_mm: f64,
}

impl CorpusFit {
    pub fn of(
        speaker: &Speaker,
        model: &Model,
        settings: ModelSettings,
        progress: &mut dyn FnMut(f32),
    ) -> Result<Self> {
        let modes = settings.tongue_modes_of(model);
        if modes > model.tongue_modes() {
            return Err(Error::Setting(format!(
                "The model has only {} tongue modes.",
                model.tongue_modes()
            )));
        }
        let no_tongue = || {
            Error::Incomplete(format!(
                "No frame has a contour named “{}”, so there is nothing to fit.",
                Articulator::Tongue.name()
            ))
        };
        let model = model.with_tongue_modes(modes);
        let adaptation = settings
            .adaptation
            .or_else(|| find_adaptation(&model, speaker))
            .ok_or_else(no_tongue)?;
        let model = Model { to_input: speaker.to_input, ..model.adapted(adaptation) };

        let control = unlearned_control(&model, modes);
        let (fitter, control) = (Fitter::new(&model), Fitter::new(&control));
        let (mut frames, mut control_errors_mm) = (Vec::new(), Vec::new());
        for shape in speaker.shapes() {
            frames.push(fitter.fit(shape));
            control_errors_mm.extend(control.fit_tongue(shape).map(|fit| fit.tongue_error_mm));
            progress(frames.len() as f32 / speaker.frames.len() as f32);
        }
        let tongue_error_mm =
            mean(frames.iter().flatten().map(|fit| fit.tongue_error_mm)).ok_or_else(no_tongue)?;
        let control_error_mm = mean(control_errors_mm).ok_or_else(no_tongue)?;
        Ok(Self { model, adaptation, frames, tongue_error_mm, control_error_mm })
    }
}
