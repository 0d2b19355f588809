//! The open recording, its result, and the one job that may be running.
//!
//! What is on screen changes only when a job succeeds. After a failure or a cancel, the result and
//! its settings are as they were.

use std::rc::Rc;
use std::sync::Arc;

use futures_util::future::{AbortHandle, abortable};
use kymotract::job::{Analysis, Progress, Settings, Stage};
use kymotract::media::VideoInfo;
use kymotract::project::{Calibration, Report};
use kymotract::{Error, Result};
use leptos::prelude::*;

use crate::files::Input;
use crate::worker::Worker;

#[derive(Clone)]
pub struct Opened {
    pub input: Rc<Input>,
    pub video: Option<VideoInfo>,
}

#[derive(Clone)]
pub struct Problem {
    /// The input that could not be opened, unless it is the one on screen.
    pub title: Option<String>,
    pub error: Error,
    /// A video in which no vibration was found. The user may know where to look.
    pub unanalysed: Option<Opened>,
}

#[derive(Clone, PartialEq)]
pub struct Job {
    /// Of a new input; `None` while the open one is analysed again.
    pub title: Option<String>,
    pub progress: Progress,
}

#[derive(Clone, Copy)]
pub struct Session {
    pub opened: RwSignal<Option<Opened>, LocalStorage>,
    pub analysis: RwSignal<Option<Arc<Analysis>>>,
    pub report: Memo<Option<Report>>,
    /// The running job's, or else the result's.
    pub settings: RwSignal<Settings>,
    pub calibration: RwSignal<Calibration>,
    pub job: RwSignal<Option<Job>>,
    pub problem: RwSignal<Option<Problem>, LocalStorage>,
    abort: StoredValue<Option<AbortHandle>>,
    /// It keeps its decoded frames, so that the next job on the same input is quick.
    idle_worker: StoredValue<Option<Worker>, LocalStorage>,
}

impl Session {
    pub fn new() -> Self {
        let (analysis, calibration) = (RwSignal::new(None::<Arc<Analysis>>), RwSignal::default());
        Self {
            opened: RwSignal::new_local(None),
            analysis,
            report: Memo::new(move |_| {
                analysis.get().map(|analysis| Report::new(&analysis, calibration.get()))
            }),
            settings: RwSignal::default(),
            calibration,
            job: RwSignal::new(None),
            problem: RwSignal::new_local(None),
            abort: StoredValue::new(None),
            idle_worker: StoredValue::new_local(None),
        }
    }

    /// Loads the analysis code before it is needed.
    pub fn warm_up(self) {
        self.idle_worker.set_value(Worker::start().ok());
    }

    pub fn open(self, input: Input) {
        let settings = Settings { fit: self.settings.get_untracked().fit, ..Settings::default() };
        self.run(Rc::new(input), settings, true);
    }

    /// Analyses the open input again.
    pub fn change(self, change: impl FnOnce(&mut Settings)) {
        let Some(opened) = self.opened.get_untracked() else { return };
        let mut settings = self.settings.get_untracked();
        change(&mut settings);
        if settings != self.settings.get_untracked() {
            self.settings.set(settings);
            self.run(opened.input, settings, false);
        }
    }

    pub fn cancel(self) {
        self.abort.with_value(|abort| abort.as_ref().map(AbortHandle::abort));
        self.settle();
    }

    pub fn refuse(self, error: Error) {
        self.problem.set(Some(Problem { title: None, error, unanalysed: None }));
    }

    /// Puts an input on screen, with or without a result.
    pub fn show(self, opened: Opened, analysis: Option<Analysis>) {
        let capture_fps =
            matches!(*opened.input, Input::Sample(_)).then_some(kymotract::simulate::CAPTURE_FPS);
        // One recording's rate and scale say nothing about the next one's.
        self.calibration.set(Calibration { capture_fps, mm_per_px: None });
        self.settings
            .update(|settings| *settings = Settings { fit: settings.fit, ..Settings::default() });
        self.analysis.set(analysis.map(Arc::new));
        self.opened.set(Some(opened));
        self.problem.set(None);
    }

    fn settle(self) {
        self.job.set(None);
        if let Some(analysis) = self.analysis.get_untracked() {
            self.settings.set(analysis.settings);
        }
    }

    fn run(self, input: Rc<Input>, settings: Settings, is_new: bool) {
        let title = is_new.then(|| input.title());
        self.problem.set(None);
        self.job.set(Some(Job {
            title: title.clone(),
            progress: Progress { stage: Stage::Opening, share: 0.0 },
        }));
        let (job, abort) = abortable(async move {
            let mut video = None;
            let outcome = self.work(&input, settings, &mut video).await;
            let opened = Opened { input, video };
            match outcome {
                Ok(analysis) if is_new => self.show(opened, Some(analysis)),
                Ok(analysis) => self.analysis.set(Some(Arc::new(analysis))),
                Err(error) => {
                    let can_be_placed =
                        is_new && opened.video.is_some() && matches!(error, Error::NoVibration(_));
                    self.problem.set(Some(Problem {
                        title,
                        error,
                        unanalysed: can_be_placed.then_some(opened),
                    }));
                }
            }
            self.settle();
        });
        if let Some(earlier) = self.abort.write_value().replace(abort) {
            earlier.abort();
        }
        wasm_bindgen_futures::spawn_local(async move {
            let _ = job.await;
        });
    }

    /// The worker lives in this future, so aborting the future ends the worker.
    async fn work(
        self,
        input: &Rc<Input>,
        settings: Settings,
        video: &mut Option<VideoInfo>,
    ) -> Result<Analysis> {
        let idle = self.idle_worker.write_value().take();
        let mut worker = idle.map_or_else(Worker::start, Ok)?;
        let show_progress = |progress| {
            self.job.update(|job| job.iter_mut().for_each(|job| job.progress = progress))
        };
        let outcome = async {
            *video = worker.open(input).await?;
            worker.analyse(settings, &show_progress).await
        }
        .await;
        self.idle_worker.set_value((!worker.has_crashed()).then_some(worker));
        outcome
    }
}
