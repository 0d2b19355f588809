//! The tract workspace's state. Whole corpora go to the worker; the one frame on screen is worked
//! out here, so that it follows a drag or a slider at once.

mod editing;
mod exports;
mod jobs;
mod shown;

use std::rc::Rc;
use std::sync::Arc;

pub use editing::Tool;
pub use exports::Export;
use kymotract::contours::{Corpus, Import, Tracing};
use kymotract::job::tract::{ModelSettings, TubeSettings};
use kymotract::media::VideoInfo;
use kymotract::project::tract::Study;
use kymotract::tract::build::Built;
use kymotract::tract::model::Model;
use leptos::prelude::*;
pub use shown::Shown;

use crate::files::Input;
use crate::session::Session;

#[derive(Clone)]
pub struct Film {
    pub input: Rc<Input>,
    pub info: VideoInfo,
}

/// How a film lies under contours that are in millimetres. Under contours in pixels it needs only
/// its first frame's number.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct FilmPlacement {
    pub mm_per_px: Option<f64>,
    /// Of its bottom left corner.
    pub corner_mm: [f64; 2],
    pub first_frame: u32,
}

#[derive(Clone, Copy)]
pub struct Tract {
    pub session: Session,
    pub title: RwSignal<Option<String>>,
    pub corpus: RwSignal<Option<Corpus>>,
    pub import: RwSignal<Import>,
    /// Before it is adapted.
    pub model: RwSignal<Arc<Model>>,
    pub model_name: RwSignal<String>,
    pub model_settings: RwSignal<ModelSettings>,
    pub tube_settings: RwSignal<TubeSettings>,
    pub study: RwSignal<Option<Arc<Study>>>,
    /// Something has changed since the study was made.
    pub is_stale: RwSignal<bool>,
    pub built: RwSignal<Option<Arc<Built>>>,
    /// Otherwise a frame of the corpus is shown.
    pub shows_model: RwSignal<bool>,
    /// The sliders'.
    pub coefficients: RwSignal<Vec<f64>>,
    /// The number of the frame on screen.
    pub frame: RwSignal<u32>,
    pub film: RwSignal<Option<Film>, LocalStorage>,
    pub film_placement: RwSignal<FilmPlacement>,
    pub tool: RwSignal<Tool>,
    /// The contour that the pen adds to.
    pub pen_name: RwSignal<String>,
    undo: RwSignal<[Vec<Tracing>; 2]>,
    has_unsaved_tracing: RwSignal<bool>,
    /// Counts changes, so that only the last of a burst starts a job.
    revision: StoredValue<u64>,
}

impl Tract {
    pub fn new(session: Session) -> Self {
        let model = Model::built_in();
        let tract = Self {
            session,
            title: RwSignal::default(),
            corpus: RwSignal::default(),
            import: RwSignal::default(),
            coefficients: RwSignal::new(model.rest()),
            model: RwSignal::new(Arc::new(model)),
            model_name: RwSignal::new(Self::BUILT_IN.into()),
            model_settings: RwSignal::default(),
            tube_settings: RwSignal::default(),
            study: RwSignal::default(),
            is_stale: RwSignal::default(),
            built: RwSignal::default(),
            shows_model: RwSignal::new(true),
            frame: RwSignal::default(),
            film: RwSignal::new_local(None),
            film_placement: RwSignal::default(),
            tool: RwSignal::new(Tool::Look),
            pen_name: RwSignal::new("tongue".into()),
            undo: RwSignal::default(),
            has_unsaved_tracing: RwSignal::default(),
            revision: StoredValue::new(0),
        };
        window_event_listener(leptos::ev::beforeunload, move |event| {
            if tract.has_unsaved_tracing.get_untracked() {
                event.prevent_default();
            }
        });
        tract
    }

    pub const BUILT_IN: &str = "Built-in composite";

    /// Whether what would be downloaded matches what is on screen.
    pub fn is_ready(self) -> bool {
        let is_studied = self.study.read().is_some() && !self.is_stale.get();
        let has_result = is_studied || (self.shows_model.get() && self.study.read().is_none());
        has_result && self.session.job.read().is_none()
    }

    pub fn use_model(self, name: String, model: Model, built: Option<Built>) {
        self.coefficients.set(model.rest());
        self.model.set(Arc::new(model));
        self.model_name.set(name);
        self.built.set(built.map(Arc::new));
        self.model_settings.set(ModelSettings::default());
        self.changed();
    }

    /// The numbers of the corpus's frames and the film's, in order.
    pub fn frame_numbers(self) -> Vec<u32> {
        let first = self.film_placement.read().first_frame;
        let mut numbers: Vec<u32> = (first
            ..first + self.film.read().as_ref().map_or(0, |film| film.info.frames as u32))
            .collect();
        numbers.extend(
            self.corpus
                .read()
                .iter()
                .flat_map(|corpus| &corpus.frames)
                .map(|tracing| tracing.number),
        );
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }
}
