//! The web worker: it holds one open recording, and answers the page's requests in order.

mod blob;
mod codecs;
#[path = "../shared/messages.rs"]
mod messages;
mod video;
mod warm_up;

use futures_util::StreamExt;
use kymotract::contours::{Corpus, Import};
use kymotract::job::tract::placed;
use kymotract::job::{Progress, Recording, Stage};
use kymotract::media::{InputFile, Levels};
use kymotract::tract::build::build;
use kymotract::{Error, Result};
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{DedicatedWorkerGlobalScope, File, MessageEvent};

use crate::messages::{BUILD, Reply, Request, pack, unpack};
use crate::video::WebCodecs;

const PROGRESS_INTERVAL_MS: f64 = 50.0;

fn main() {
    std::panic::set_hook(Box::new(|panic| send(&Reply::Crashed(panic.to_string()))));
    let (sender, mut requests) = futures_channel::mpsc::unbounded();
    let listener = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        let request = unpack(&event.data()).expect("the page is from the same build");
        sender.unbounded_send(request).expect("the job loop never ends");
    });
    scope().set_onmessage(Some(listener.into_js_value().unchecked_ref()));
    wasm_bindgen_futures::spawn_local(async move {
        let mut server = Server::default();
        while let Some((request, files)) = requests.next().await {
            send(&server.answer(request, files).await.unwrap_or_else(Reply::Refused));
        }
    });
    warm_up::folds();
    warm_up::tract();
    scope().post_message(&BUILD.into()).expect("a string can be posted");
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn send(reply: &Reply) {
    let (message, transfer) = pack(reply, &[]);
    scope().post_message_with_transfer(&message, &transfer).expect("bytes can be posted");
}

#[derive(Default)]
struct Server {
    recording: Option<Recording>,
    /// They only ever widen, so that the video does not flicker.
    shown_levels: Option<Levels>,
}

impl Server {
    async fn answer(&mut self, request: Request, files: Vec<File>) -> Result<Reply> {
        match request {
            Request::OpenFiles(names) => {
                *self = Self::default();
                Ok(self.hold(Recording::open(named(names, files), &WebCodecs).await?))
            }
            Request::OpenFilm(names) => {
                Ok(self.hold(Recording::film(named(names, files), &WebCodecs).await?))
            }
            Request::ReadContours => {
                let files = named(files.iter().map(File::name).collect(), files);
                let mut corpus = Corpus::read(&files[0])?;
                files[1..].iter().try_for_each(|table| corpus.read_recordings(table))?;
                Ok(Reply::Contours(corpus))
            }
            Request::Study(job) => Ok(Reply::Studied(Box::new(job.run(&mut progress_sender())?))),
            Request::Build { corpus, import, extra, settings } => {
                let extra = extra.map(|extra| placed(&extra, &Import::default())).transpose()?;
                let built = build(
                    &placed(&corpus, &import)?,
                    extra.as_ref(),
                    settings,
                    &mut stage_sender(Stage::Building),
                )?;
                Ok(Reply::Built(Box::new(built)))
            }
            Request::Tabulate(study, table) => {
                Ok(Reply::Table(study.table(table, &mut stage_sender(Stage::CuttingTubes))?))
            }
            Request::OpenSample(sample) => Ok(self.hold(Recording::simulated(sample))),
            Request::Analyse(settings) => {
                let analysis = self.recording()?.analyse(&settings, &mut progress_sender()).await?;
                Ok(Reply::Analysed(Box::new(analysis)))
            }
            Request::Frame(index) => {
                let Some(source) = self.recording()?.frames() else {
                    return Ok(Reply::Frame(None));
                };
                Ok(Reply::Frame(source.frame(index).await?.map(|frame| {
                    let levels = Levels::of(frame.values());
                    let levels = self.shown_levels.map_or(levels, |shown| shown.widened_to(levels));
                    self.shown_levels.insert(levels).to_bytes(&frame)
                })))
            }
        }
    }

    fn hold(&mut self, mut recording: Recording) -> Reply {
        let video = recording.frames().map(|source| source.info().clone());
        *self = Self { recording: Some(recording), shown_levels: None };
        Reply::Opened(video)
    }

    fn recording(&mut self) -> Result<&mut Recording> {
        self.recording.as_mut().ok_or_else(|| Error::System("No recording is open.".into()))
    }
}

fn progress_sender() -> impl FnMut(Progress) {
    let mut last = None;
    move |progress| {
        let now = js_sys::Date::now();
        if last.is_none_or(|(stage, time)| {
            stage != progress.stage || now - time > PROGRESS_INTERVAL_MS
        }) {
            last = Some((progress.stage, now));
            send(&Reply::Progress(progress));
        }
    }
}

fn stage_sender(stage: Stage) -> impl FnMut(f32) {
    let mut send = progress_sender();
    move |share| send(Progress { stage, share })
}

fn named(names: Vec<String>, files: Vec<File>) -> Vec<InputFile> {
    names.into_iter().zip(files).map(|(name, file)| blob::input_file(name, file)).collect()
}
