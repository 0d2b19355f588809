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
    /// The same settings under the other method, while the user compares the two.
    pub other_fit: RwSignal<Option<Arc<Analysis>>>,
    /// What gave each earlier result, the latest last. An earlier input stays only for its edits.
    history: RwSignal<Vec<(Opened, Settings)>, LocalStorage>,
    /// As it was when the result on screen arrived, to go back to if a job fails.
    shown_history: StoredValue<Vec<(Opened, Settings)>, LocalStorage>,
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
            other_fit: RwSignal::new(None),
            history: RwSignal::new_local(Vec::new()),
            shown_history: StoredValue::new_local(Vec::new()),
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
        let before = self.settings.get_untracked();
        let mut settings = before.clone();
        change(&mut settings);
        if let Some(analysis) = self.analysis.get_untracked() {
            analysis.carry_edits(&before, &mut settings);
        }
        if settings != before {
            if self.analysis.read_untracked().is_some() {
                self.history.write().push((opened.clone(), before));
            }
            self.refit(opened, settings);
        }
    }

    fn refit(self, opened: Opened, settings: Settings) {
        self.settings.set(settings.clone());
        self.start(None, async move |worker, progress| {
            self.show_fits(self.fit(&opened, settings, worker, progress).await?);
            Ok(())
        });
    }

    /// Where [`Self::undo`] leads, if anywhere: to an earlier input's title, or `None` within this one.
    pub fn undo_target(self) -> Option<Option<String>> {
        let (earlier, shown) =
            (self.history.read().last()?.0.input.clone(), self.opened.get()?.input);
        Some((!Rc::ptr_eq(&earlier, &shown)).then(|| earlier.title()))
    }

    pub fn undo(self) {
        let Some((opened, settings)) = self.history.read_untracked().last().cloned() else {
            return;
        };
        let Some(title) = untrack(|| self.undo_target()).flatten() else {
            self.history.write().pop();
            return self.refit(opened, settings);
        };
        self.start(Some(title), async move |worker, progress| {
            worker.open(&opened.input).await?;
            let analysis = worker.analyse(settings, progress).await?;
            self.shown_history.write_value().pop();
            self.show(opened, Some(analysis));
            Ok(())
        });
    }

    /// Shows or hides the other method's fit.
    pub fn compare(self, is_wanted: bool) {
        match self.on_screen().filter(|_| is_wanted) {
            None => self.other_fit.set(None),
            Some((opened, settings)) => self.start(None, async move |worker, progress| {
                worker.open(&opened.input).await?;
                self.other_fit.set(Some(Arc::new(
                    worker.analyse(settings.under_other_method(), progress).await?,
                )));
                Ok(())
            }),
        }
    }

    /// Whether closing the page would lose corrections or exclusions.
    pub fn has_edits(self) -> bool {
        let earlier = self.history.read_untracked();
        let shown = self.opened.get_untracked().map(|opened| opened.input);
        let is_other =
            |opened: &Opened| shown.as_ref().is_none_or(|shown| !Rc::ptr_eq(shown, &opened.input));
        !self.settings.read_untracked().edits.is_empty()
            || earlier.iter().any(|(opened, _)| is_other(opened))
    }

    async fn fit(
        self,
        opened: &Opened,
        settings: Settings,
        worker: &mut Worker,
        progress: &dyn Fn(Progress),
    ) -> Result<(Analysis, Option<Analysis>)> {
        worker.open(&opened.input).await?;
        let analysis = worker.analyse(settings.clone(), progress).await?;
        let other = match self.other_fit.get_untracked() {
            Some(_) => Some(worker.analyse(settings.under_other_method(), progress).await?),
            None => None,
        };
        Ok((analysis, other))
    }

    fn show_fits(self, (analysis, other): (Analysis, Option<Analysis>)) {
        self.shown_history.set_value(self.history.get_untracked());
        self.analysis.set(Some(Arc::new(analysis)));
        self.other_fit.update(|shown| *shown = shown.take().and(other.map(Arc::new)));
    }

    fn on_screen(self) -> Option<(Opened, Settings)> {
        Some((self.opened.get_untracked()?, self.analysis.get_untracked()?.settings.clone()))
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
        let (left, shown) = (self.on_screen(), self.opened.get_untracked());
        self.shown_history.update_value(|history| {
            history.retain(|(earlier, _)| {
                shown.as_ref().is_some_and(|shown| !Rc::ptr_eq(&earlier.input, &shown.input))
            });
            history.extend(left.filter(|(_, settings)| !settings.edits.is_empty()));
        });
        self.history.set(self.shown_history.get_value());
        self.other_fit.set(None);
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
        self.history.set(self.shown_history.get_value());
        if let Some(analysis) = self.analysis.get_untracked() {
            self.settings.set(analysis.settings.clone());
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
