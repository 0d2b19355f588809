//! What the tract asks of the worker: reading, studying and building.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use kymotract::base::table::HEAD_BYTES;
use kymotract::contours::{Corpus, Import, is_contour_table, is_recording_table};
use kymotract::job::Progress;
use kymotract::media::InputFile;
use kymotract::project::tract::StudyJob;
use kymotract::tract::build::BuildSettings;
use kymotract::tract::model::{Model, is_model_file};
use kymotract::{Error, Result};
use leptos::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::File;

use super::{Film, Tool, Tract};
use crate::files::Input;
use crate::messages::{Reply, Request, describe};
use crate::session::Tab;
use crate::worker::{Worker, out_of_turn};

const PAUSE_BEFORE_STUDY: Duration = Duration::from_millis(300);
/// More files than this are the pictures of one recording.
const MAX_SNIFFED_FILES: usize = 12;
const MAX_MODEL_BYTES: usize = 6_000_000;

async fn first_bytes(file: &File, count: usize) -> Result<Vec<u8>> {
    let read = async {
        JsFuture::from(file.slice_with_f64_and_f64(0.0, count as f64)?.array_buffer()).await
    };
    Ok(js_sys::Uint8Array::new(
        &read.await.map_err(|thrown| Error::unreadable(&file.name(), describe(&thrown)))?,
    )
    .to_vec())
}

/// The files of one drop that only the tract can use.
#[derive(Default)]
struct Dropped {
    contours: Vec<File>,
    recordings: Vec<File>,
    model: Option<(String, Model)>,
    has_other_text: bool,
}

impl Dropped {
    async fn among(files: &[(String, File)]) -> Result<Self> {
        let mut dropped = Self::default();
        for (name, file) in files.iter().filter(|_| files.len() <= MAX_SNIFFED_FILES) {
            let head = first_bytes(file, HEAD_BYTES).await?;
            if is_model_file(&head) {
                let model = Model::read(&InputFile::from_bytes(
                    name,
                    first_bytes(file, MAX_MODEL_BYTES).await?,
                ))?;
                dropped.model = Some((file.name(), model));
            } else if InputFile::from_bytes(name, head.as_slice()).kind()
                != Ok(kymotract::media::FileKind::Text)
            {
                continue;
            } else if is_contour_table(&head) {
                dropped.contours.push(file.clone());
            } else if is_recording_table(name) {
                dropped.recordings.push(file.clone());
            } else {
                dropped.has_other_text = true;
            }
        }
        Ok(dropped)
    }
}

async fn read_contours(worker: &mut Worker, files: &[File]) -> Result<Corpus> {
    match worker.ask(&Request::ReadContours, files, &|_| {}).await? {
        Reply::Contours(corpus) => Ok(corpus),
        _ => Err(out_of_turn()),
    }
}

impl Tract {
    /// Contours and models come here. Pictures and video do too while this workspace is in front,
    /// and everything else goes to the folds.
    pub fn route(self, input: Input) {
        let Input::Files(files) = input else { return self.session.open(input) };
        let title = Input::Files(files.clone()).title();
        self.session.start(Some(title.clone()), async move |worker, progress| {
            let Dropped { contours, recordings, model, has_other_text } =
                Dropped::among(&files).await?;
            if contours.len() > 1 {
                return Err(Error::Unsupported(
                    "These are several tables of contours. Open one at a time.".into(),
                ));
            }
            match (contours.first().map(File::name), model) {
                (Some(name), model) => {
                    let corpus = read_contours(worker, &[contours, recordings].concat()).await?;
                    if !self.may_discard_tracing() {
                        return Ok(());
                    }
                    self.open_corpus(name, corpus);
                    model.into_iter().for_each(|(name, model)| self.use_model(name, model, None));
                    self.study_now(worker, progress).await?;
                }
                (None, Some((name, model))) => {
                    self.use_model(name, model, None);
                    self.session.tab.set(Tab::Tract);
                }
                _ if !recordings.is_empty() && files.len() == 1 => {
                    return Err(Error::Unsupported(
                        "A table of frames goes with its contours. Open the two together.".into(),
                    ));
                }
                _ if self.session.tab.get_untracked() == Tab::Tract
                    && !(has_other_text && files.len() == 1) =>
                {
                    let input = Rc::new(Input::Film(files));
                    let info = worker.open(&input).await?.ok_or_else(out_of_turn)?;
                    self.open_film(title, Film { input, info });
                }
                _ => self.session.open_with(Input::Files(files), worker, progress).await?,
            }
            Ok(())
        });
    }

    fn may_discard_tracing(self) -> bool {
        let question = "Your tracing has not been downloaded. Replace it all the same?";
        !self.has_unsaved_tracing.get_untracked()
            || window().confirm_with_message(question).unwrap_or(false)
    }

    fn open_corpus(self, title: String, corpus: Corpus) {
        self.frame.set(
            corpus
                .frames
                .iter()
                .find(|tracing| !tracing.contours.is_empty())
                .map_or(0, |tracing| tracing.number),
        );
        self.corpus.set(Some(corpus));
        self.title.set(Some(title));
        self.study.set(None);
        self.film.set(None);
        // One speaker's corrections say nothing about the next one's.
        self.import.set(Import::default());
        self.model_settings.update(|settings| settings.adaptation = None);
        self.tube_settings.update(|settings| settings.ends = Default::default());
        self.undo.set(Default::default());
        self.has_unsaved_tracing.set(false);
        self.tool.set(Tool::Look);
        self.shows_model.set(false);
        self.session.tab.set(Tab::Tract);
    }

    /// With no contours open, a film starts a new tracing, in its own pixels.
    fn open_film(self, title: String, film: Film) {
        if self.corpus.read_untracked().is_none() {
            self.open_corpus(title, Corpus { is_in_pixels: true, ..Corpus::default() });
            self.tool.set(Tool::Pen);
        }
        self.film.set(Some(film));
        self.shows_model.set(false);
    }

    /// Studies the corpus again once the changes pause.
    pub fn changed(self) {
        if self.corpus.read_untracked().is_none() {
            return;
        }
        self.is_stale.set(true);
        *self.revision.write_value() += 1;
        let revision = self.revision.get_value();
        let study = move || {
            // Another recording that is being opened must not be interrupted.
            let is_opening =
                self.session.job.read_untracked().as_ref().is_some_and(|job| job.title.is_some());
            if self.revision.get_value() == revision && self.is_stale.get_untracked() && !is_opening
            {
                self.session.start(None, async move |worker, progress| {
                    self.study_now(worker, progress).await
                });
            }
        };
        set_timeout(study, PAUSE_BEFORE_STUDY);
    }

    pub fn lacks_scale(self) -> bool {
        self.corpus.read().as_ref().is_some_and(|corpus| corpus.is_in_pixels)
            && self.import.read().mm_per_unit.is_none()
    }

    async fn study_now(self, worker: &mut Worker, progress: &dyn Fn(Progress)) -> Result<()> {
        let Some(corpus) = self
            .corpus
            .get_untracked()
            .filter(|corpus| !corpus.frames.is_empty() && !untrack(|| self.lacks_scale()))
        else {
            self.study.set(None);
            return Ok(());
        };
        let revision = self.revision.get_value();
        let job = untrack(|| StudyJob {
            corpus,
            import: self.import.get(),
            model: Model::clone(&self.model.get()),
            model_settings: self.model_settings.get(),
            tube_settings: self.tube_settings.get(),
        });
        let Reply::Studied(study) =
            worker.ask(&Request::Study(Box::new(job)), &[], progress).await?
        else {
            return Err(out_of_turn());
        };
        self.study.set(Some(Arc::from(study)));
        self.is_stale.set(self.revision.get_value() != revision);
        Ok(())
    }

    /// `extra` is a second table of contours, from another source.
    pub fn build(self, settings: BuildSettings, extra: Option<File>) {
        let Some((corpus, title)) = self.corpus.get_untracked().zip(self.title.get_untracked())
        else {
            return;
        };
        let import = self.import.get_untracked();
        // No study that is waiting may take the worker from this job.
        *self.revision.write_value() += 1;
        self.session.start(None, async move |worker, progress| {
            let extra = match extra {
                Some(file) => Some(read_contours(worker, &[file]).await?),
                None => None,
            };
            let Reply::Built(built) = worker
                .ask(&Request::Build { corpus, import, extra, settings }, &[], progress)
                .await?
            else {
                return Err(out_of_turn());
            };
            self.use_model(format!("Built from {title}"), built.model.clone(), Some(*built));
            self.shows_model.set(true);
            Ok(())
        });
    }
}
