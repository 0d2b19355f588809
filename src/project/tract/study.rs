//! What the page does with a corpus: the command line's `fit` and `tubes`, both at once.

use serde::{Deserialize, Serialize};
use web_time::Instant;

use super::{
    BuildReport, FitReport, FrameSummary, TubeTables, TubesReport, contours_csv, parameters_csv,
    postures, run_tubes,
};
use crate::Result;
use crate::contours::{Corpus, Import, Speaker};
use crate::job::tract::{CorpusFit, ModelSettings, TubeSettings, placed};
use crate::job::{Progress, Stage};
use crate::tract::airway::Larynx;
use crate::tract::model::Model;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StudyJob {
    pub corpus: Corpus,
    pub import: Import,
    pub model: Model,
    pub model_settings: ModelSettings,
    pub tube_settings: TubeSettings,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Study {
    pub speaker: Speaker,
    pub larynx: Larynx,
    /// Two bare walls have tubes, and nothing to fit.
    pub fit: Result<CorpusFit>,
    pub tube_settings: TubeSettings,
    pub tubes: TubesReport,
    /// One for each of the speaker's frames.
    pub summaries: Vec<FrameSummary>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum StudyTable {
    Centerline,
    Tubes,
    Formants,
    Parameters,
    FittedContours,
}

impl StudyTable {
    pub fn file_name(self) -> &'static str {
        TubeTables::NAMES.get(self as usize).unwrap_or(if self == Self::Parameters {
            &"parameters.csv"
        } else {
            &"contours.csv"
        })
    }
}

impl StudyJob {
    pub fn run(&self, progress: &mut dyn FnMut(Progress)) -> Result<Study> {
        let started = Instant::now();
        let speaker = placed(&self.corpus, &self.import)?;
        let placing_seconds = started.elapsed().as_secs_f64();
        let fit = CorpusFit::of(&speaker, &self.model, self.model_settings, &mut |share| {
            progress(Progress { stage: Stage::Fitting, share })
        });
        let mut cutting = |share| progress(Progress { stage: Stage::CuttingTubes, share });
        let (tubes, summaries) =
            run_tubes(&speaker, placing_seconds, self.tube_settings, None, &mut cutting);
        Ok(Study {
            larynx: Larynx::of(&speaker),
            speaker,
            fit,
            tube_settings: self.tube_settings,
            tubes,
            summaries,
        })
    }
}

impl Study {
    pub fn table(&self, table: StudyTable, progress: &mut dyn FnMut(f32)) -> Result<String> {
        let write = match table {
            StudyTable::Parameters => parameters_csv,
            StudyTable::FittedContours => contours_csv,
            _ => {
                let mut tables = TubeTables::default();
                run_tubes(&self.speaker, 0.0, self.tube_settings, Some(&mut tables), progress);
                return Ok(std::mem::take(&mut tables.finish()[table as usize]));
            }
        };
        let fit = self.fit.as_ref().map_err(Clone::clone)?;
        Ok(write(&fit.model, &postures(&self.speaker, fit)))
    }

    /// The notes of the tubes and of the fit, each once.
    pub fn notes(&self) -> Vec<String> {
        let of_fit = self.fit.as_ref().map_or_else(
            |error| vec![error.to_string()],
            |fit| FitReport::new(&self.speaker, fit).notes,
        );
        let mut notes = self.tubes.notes.clone();
        notes.extend(of_fit.into_iter().filter(|note| !self.tubes.notes.contains(note)));
        notes
    }

    /// The keys of `fit` and of `tubes` together, and those of `build` under that name.
    pub fn to_json(&self, build: Option<&BuildReport>) -> String {
        use serde_json::{Value, json};
        let fit = self.fit.as_ref().map_or(json!({ "tongue_error_mm": null }), |fit| {
            json!(FitReport::new(&self.speaker, fit))
        });
        let rest = json!({ "notes": self.notes(), "build": build });
        let objects = [fit, json!(self.tubes), rest]
            .into_iter()
            .filter_map(|value| value.as_object().cloned());
        format!("{:#}", Value::Object(objects.flatten().collect()))
    }
}
