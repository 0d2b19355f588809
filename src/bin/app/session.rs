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

#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Folds,
    Tract,
}

#[derive(Clone, Copy)]
pub struct Session {
    pub tab: RwSignal<Tab>,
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
            tab: RwSignal::new(Tab::Folds),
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
        self.start(Some(input.title()), async move |worker, progress| {
            self.open_with(input, worker, progress).await
        });
    }

    pub async fn open_with(
        self,
        input: Input,
        worker: &mut Worker,
        progress: &dyn Fn(Progress),
    ) -> Result<()> {
        let (input, settings) = (
            Rc::new(input),
            Settings { fit: self.settings.get_untracked().fit, ..Settings::default() },
        );
        let opened = Opened { video: worker.open(&input).await?, input };
        match worker.analyse(settings, progress).await {
            Ok(analysis) => self.show(opened, Some(analysis)),
            Err(error @ (Error::NoVibration(_) | Error::Setting(_))) if opened.video.is_some() => {
                self.problem.set(Some(Problem {
                    title: Some(opened.input.title()),
                    error,
                    unanalysed: Some(opened),
                }));
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Analyses the open input again.
    pub fn change(self, change: impl FnOnce(&mut Settings)) {
        let Some(opened) = self.opened.get_untracked() else { return };
        let mut settings = self.settings.get_untracked();
        change(&mut settings);
        if settings != self.settings.get_untracked() {
            self.settings.set(settings);
            self.start(None, async move |worker, progress| {
                worker.open(&opened.input).await?;
                self.analysis.set(Some(Arc::new(worker.analyse(settings, progress).await?)));
                Ok(())
            });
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
        self.tab.set(Tab::Folds);
        self.problem.set(None);
    }

    fn settle(self) {
        self.job.set(None);
        if let Some(analysis) = self.analysis.get_untracked() {
            self.settings.set(analysis.settings);
        }
    }

    /// Replaces the running job, of either workspace. The worker lives in the job's future, so
    /// aborting that ends the worker.
    pub fn start(
        self,
        title: Option<String>,
        work: impl AsyncFnOnce(&mut Worker, &dyn Fn(Progress)) -> Result<()> + 'static,
    ) {
        self.problem.set(None);
        self.job.set(Some(Job {
            title: title.clone(),
            progress: Progress { stage: Stage::Opening, share: 0.0 },
        }));
        let (job, abort) = abortable(async move {
            let show_progress = |progress| {
                self.job.update(|job| job.iter_mut().for_each(|job| job.progress = progress))
            };
            let outcome = async {
                let idle = self.idle_worker.write_value().take();
                let mut worker = idle.map_or_else(Worker::start, Ok)?;
                let outcome = work(&mut worker, &show_progress).await;
                self.idle_worker.set_value((!worker.has_crashed()).then_some(worker));
                outcome
            };
            if let Err(error) = outcome.await {
                self.problem.set(Some(Problem { title, error, unanalysed: None }));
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
}
