//! The tract's downloads: of the whole corpus, or of the sliders' shape when that is on screen.

use kymotract::Error;
use kymotract::acoustics::{Losses, praat_vocal_tract};
use kymotract::contours::Pose;
use kymotract::project::tract::{
    BuildReport, FormantsReport, Posture, Study, StudyTable, TubeTables, contours_csv,
    parameters_csv, traced_csv,
};
use leptos::prelude::*;

use super::{Shown, Tract};
use crate::download::download;
use crate::messages::{Reply, Request};
use crate::worker::out_of_turn;

#[derive(Clone, Copy, PartialEq)]
pub enum Export {
    Table(StudyTable),
    Praat,
    Traced,
    Model,
    AdaptedModel,
}

impl Export {
    pub const ALL: [(Self, &str); 9] = [
        (Self::Table(StudyTable::Formants), "Formants (CSV)"),
        (Self::Table(StudyTable::Tubes), "Tubes (CSV)"),
        (Self::Table(StudyTable::Centerline), "Centerline (CSV)"),
        (Self::Table(StudyTable::Parameters), "Model parameters (CSV)"),
        (Self::Table(StudyTable::FittedContours), "Model contours (CSV)"),
        (Self::Praat, "This shape's areas (Praat VocalTract)"),
        (Self::Traced, "Traced contours (CSV)"),
        (Self::Model, "Model"),
        (Self::AdaptedModel, "Model, adapted to this speaker"),
    ];
}

impl Tract {
    fn save(self, suffix: &str, text: &str) {
        let title = self
            .title
            .get_untracked()
            .filter(|_| !self.shows_model.get_untracked())
            .unwrap_or_else(|| "model-shape".into());
        download(
            self.session,
            &format!(
                "{}-{suffix}",
                title.rsplit_once('.').map_or(title.as_str(), |(stem, _)| stem)
            ),
            text,
        );
    }

    fn shown_now(self) -> Option<Shown> {
        self.shown(self.adapted_model())
    }

    pub fn can_export(self, export: Export) -> bool {
        match export {
            Export::Model => true,
            Export::Traced => {
                self.corpus.read().as_ref().is_some_and(|corpus| !corpus.frames.is_empty())
            }
            Export::AdaptedModel => {
                self.is_ready()
                    && !self.is_stale.get()
                    && self.study.get().is_some_and(|study| study.fit.is_ok())
            }
            _ => self.is_ready(),
        }
    }

    pub fn export(self, export: Export) {
        match export {
            Export::Model => download(self.session, "tract.model", &self.model.get().to_json()),
            Export::AdaptedModel => {
                let json = self
                    .study
                    .get()
                    .and_then(|study| Some(study.fit.as_ref().ok()?.model.to_json()));
                json.into_iter().for_each(|json| self.save("adapted.model", &json));
            }
            Export::Traced => {
                self.corpus
                    .read()
                    .iter()
                    .for_each(|corpus| self.save("traced.csv", &traced_csv(corpus)));
                self.has_unsaved_tracing.set(false);
            }
            Export::Praat => match self.shown_now().and_then(|shown| shown.acoustics.ok()) {
                Some(acoustics) => {
                    self.save("areas.VocalTract", &praat_vocal_tract(&acoustics.tubes))
                }
                None => self
                    .session
                    .refuse(Error::Incomplete("The shape on screen has no tubes.".into())),
            },
            Export::Table(table) if self.shows_model.get() => {
                self.save(table.file_name(), &self.slider_table(table))
            }
            Export::Table(table) => {
                let Some(study) = self.study.get() else { return };
                self.session.start(None, async move |worker, progress| {
                    let request = Request::Tabulate(Box::new(Study::clone(&study)), table);
                    let Reply::Table(text) = worker.ask(&request, &[], progress).await? else {
                        return Err(out_of_turn());
                    };
                    self.save(table.file_name(), &text);
                    Ok(())
                });
            }
        }
    }

    fn slider_table(self, table: StudyTable) -> String {
        let model = self.model.get();
        let postures = [Posture {
            frame: 0,
            coefficients: self.coefficients.get(),
            head: Pose::default(),
            tongue_error_mm: None,
        }];
        match table {
            StudyTable::Parameters => parameters_csv(&model, &postures),
            StudyTable::FittedContours => contours_csv(&model, &postures),
            _ => {
                let mut tables = TubeTables::default();
                self.shown_now()
                    .into_iter()
                    .for_each(|shown| tables.add(0, model.to_input, shown.acoustics.as_ref()));
                std::mem::take(&mut tables.finish()[table as usize])
            }
        }
    }

    /// Of the corpus if one is open, whichever view is in front.
    pub fn save_summary(self) {
        if let Some(study) = self.study.get().filter(|_| !self.is_stale.get()) {
            let build = self.built.get().map(|built| BuildReport::new(&study.speaker, &built));
            return self.save("summary.json", &study.to_json(build.as_ref()));
        }
        match self.shown_now().map(|shown| shown.acoustics) {
            Some(Ok(acoustics)) => self.save(
                "summary.json",
                &format!(
                    "{:#}",
                    serde_json::json!(FormantsReport::new(&acoustics.tubes, Losses::All))
                ),
            ),
            _ => self.session.refuse(Error::Incomplete("The shape on screen has no tubes.".into())),
        }
    }
}
