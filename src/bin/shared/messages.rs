//! What the page and its workers say to each other.
//!
//! A message is an array: postcard bytes, whose buffer is transferred, then any files. A worker's
//! first message is instead its [`BUILD`], which also says that it is ready.

use js_sys::{Array, Uint8Array};
use kymotract::Error;
use kymotract::base::grid::Grid;
use kymotract::contours::{Corpus, Import};
use kymotract::job::{Analysis, Progress, Settings};
use kymotract::media::VideoInfo;
use kymotract::project::tract::{Study, StudyJob, StudyTable};
use kymotract::simulate::Sample;
use kymotract::tract::build::{BuildSettings, Built};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::File;

/// Postcard does not describe itself, so a page may only talk to a worker from the same sources.
pub const BUILD: &str = match option_env!("KYMOTRACT_BUILD") {
    Some(checksum) => checksum,
    None => env!("CARGO_PKG_VERSION"),
};

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// The names, folders included, of the files that come with the message.
    OpenFiles(Vec<String>),
    OpenSample(Sample),
    Analyse(Settings),
    Frame(usize),
    /// Like `OpenFiles`, for pictures to trace on.
    OpenFilm(Vec<String>),
    /// A table of contours comes with the message, and then perhaps its table of frames.
    ReadContours,
    Study(Box<StudyJob>),
    Build {
        corpus: Corpus,
        import: Import,
        extra: Option<Corpus>,
        settings: BuildSettings,
    },
    Tabulate(Box<Study>, StudyTable),
}

/// Each request gets any number of `Progress` replies, then one other.
#[derive(Serialize, Deserialize)]
pub enum Reply {
    Progress(Progress),
    Opened(Option<VideoInfo>),
    Analysed(Box<Analysis>),
    Frame(Option<Grid<u8>>),
    Contours(Corpus),
    Studied(Box<Study>),
    Built(Box<Built>),
    Table(String),
    Refused(Error),
    /// The worker is of no more use.
    Crashed(String),
}

/// The message, and what to transfer with it.
pub fn pack(value: &impl Serialize, files: &[File]) -> (Array, Array) {
    let bytes = postcard::to_allocvec(value).expect("messages hold only plain values");
    let bytes = Uint8Array::from(bytes.as_slice());
    (Array::of2(&bytes, &files.iter().collect::<Array>()), Array::of1(&bytes.buffer()))
}

pub fn unpack<T: DeserializeOwned>(message: &JsValue) -> Option<(T, Vec<File>)> {
    let parts = message.dyn_ref::<Array>()?;
    let value = postcard::from_bytes(&parts.get(0).dyn_into::<Uint8Array>().ok()?.to_vec()).ok()?;
    let files = parts.get(1).dyn_into::<Array>().ok()?;
    Some((value, files.iter().map(JsCast::unchecked_into).collect()))
}

/// What a thrown value says.
pub fn describe(thrown: &JsValue) -> String {
    let message =
        js_sys::Reflect::get(thrown, &"message".into()).ok().and_then(|text| text.as_string());
    let message = message.or_else(|| thrown.as_string()).unwrap_or_else(|| "unknown error".into());
    message.trim_end_matches('.').to_owned()
}
