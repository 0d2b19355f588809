//! The page's handle on one worker. Dropping it ends the worker, which is how work is cancelled.

use std::rc::Rc;

use futures_channel::mpsc::{UnboundedReceiver, unbounded};
use futures_util::StreamExt;
use kymotract::base::grid::Grid;
use kymotract::job::{Analysis, Progress, Settings};
use kymotract::media::VideoInfo;
use kymotract::{Error, Result};
use wasm_bindgen::prelude::*;
use web_sys::{Event, File, MessageEvent};

use crate::files::Input;
use crate::messages::{BUILD, Reply, Request, describe, pack, unpack};

pub struct Worker {
    worker: web_sys::Worker,
    events: UnboundedReceiver<Event>,
    _listener: Closure<dyn Fn(Event)>,
    is_ready: bool,
    has_crashed: bool,
    open: Option<(Rc<Input>, Option<VideoInfo>)>,
}

impl Worker {
    pub fn start() -> Result<Self> {
        // The build in the URL keeps a cached worker away from a newer page.
        let worker = web_sys::Worker::new(&format!("./start-worker.js?build={BUILD}"))
            .map_err(|thrown| crash(&describe(&thrown)))?;
        let (sender, events) = unbounded();
        let listener =
            Closure::<dyn Fn(Event)>::new(move |event| drop(sender.unbounded_send(event)));
        worker.set_onmessage(Some(listener.as_ref().unchecked_ref()));
        worker.set_onerror(Some(listener.as_ref().unchecked_ref()));
        Ok(Self {
            worker,
            events,
            _listener: listener,
            is_ready: false,
            has_crashed: false,
            open: None,
        })
    }

    pub fn has_crashed(&self) -> bool {
        self.has_crashed
    }

    /// Does nothing if this input is already open. Gives `None` for what is not a video.
    pub async fn open(&mut self, input: &Rc<Input>) -> Result<Option<VideoInfo>> {
        if let Some((_, video)) = self.open.as_ref().filter(|(open, _)| Rc::ptr_eq(open, input)) {
            return Ok(video.clone());
        }
        self.open = None;
        let (request, files) = match &**input {
            Input::Sample(sample) => (Request::OpenSample(*sample), Vec::new()),
            Input::Files(files) | Input::Film(files) => {
                let (names, files) = files.iter().cloned().unzip();
                (
                    if matches!(**input, Input::Film(_)) {
                        Request::OpenFilm(names)
                    } else {
                        Request::OpenFiles(names)
                    },
                    files,
                )
            }
        };
        match self.ask(&request, &files, &|_| {}).await? {
            Reply::Opened(video) => Ok(self.open.insert((input.clone(), video)).1.clone()),
            _ => Err(out_of_turn()),
        }
    }

    pub async fn analyse(
        &mut self,
        settings: Settings,
        progress: &dyn Fn(Progress),
    ) -> Result<Analysis> {
        match self.ask(&Request::Analyse(settings), &[], progress).await? {
            Reply::Analysed(analysis) => Ok(*analysis),
            _ => Err(out_of_turn()),
        }
    }

    /// Shows frames as they are wanted, skipping any that are overtaken, until the sender is dropped.
    pub async fn show_frames(
        mut self,
        mut wanted: UnboundedReceiver<usize>,
        show: impl Fn(usize, Option<Grid<u8>>),
    ) -> Result<()> {
        while let Some(mut index) = wanted.next().await {
            while let Ok(later) = wanted.try_recv() {
                index = later;
            }
            show(index, self.frame(index).await?);
        }
        Ok(())
    }

    async fn frame(&mut self, index: usize) -> Result<Option<Grid<u8>>> {
        match self.ask(&Request::Frame(index), &[], &|_| {}).await? {
            Reply::Frame(frame) => Ok(frame),
            _ => Err(out_of_turn()),
        }
    }

    pub async fn ask(
        &mut self,
        request: &Request,
        files: &[File],
        progress: &dyn Fn(Progress),
    ) -> Result<Reply> {
        // Only a proper reply clears this.
        self.has_crashed = true;
        if !self.is_ready && self.next_message().await?.as_string().as_deref() != Some(BUILD) {
            return Err(Error::System(
                "Kymotract has been updated since this page was loaded. Reload it.".into(),
            ));
        }
        self.is_ready = true;
        let (message, transfer) = pack(request, files);
        self.worker
            .post_message_with_transfer(&message, &transfer)
            .map_err(|thrown| crash(&describe(&thrown)))?;
        loop {
            match unpack(&self.next_message().await?).ok_or_else(out_of_turn)?.0 {
                Reply::Progress(step) => progress(step),
                Reply::Crashed(cause) => return Err(crash(&cause)),
                reply => {
                    self.has_crashed = false;
                    return if let Reply::Refused(error) = reply { Err(error) } else { Ok(reply) };
                }
            }
        }
    }

    async fn next_message(&mut self) -> Result<JsValue> {
        match self.events.next().await.ok_or_else(out_of_turn)?.dyn_into::<MessageEvent>() {
            Ok(message) => Ok(message.data()),
            Err(event) if self.is_ready => Err(crash(&describe(&event))),
            Err(_) => Err(Error::System(
                "The analysis code could not be loaded. Check the connection, and try again."
                    .into(),
            )),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}

fn crash(cause: &str) -> Error {
    Error::System(format!(
        "The analysis stopped unexpectedly, perhaps on a damaged file or for want of memory: {cause}."
    ))
}

pub fn out_of_turn() -> Error {
    crash("the worker answered out of turn")
}
