//! What the user opens: picked files, dropped files and folders, or a sample.

use js_sys::{Array, Function, Promise, Reflect};
use kymotract::simulate::Sample;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    DataTransfer, File, FileList, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry,
};

pub enum Input {
    /// Each with its name, after any folders that it came in.
    Files(Vec<(String, File)>),
    /// The same, to trace on.
    Film(Vec<(String, File)>),
    Sample(Sample),
}

impl Input {
    pub fn from_list(list: &FileList) -> Self {
        let named = |file: File| {
            let path = Reflect::get(&file, &"webkitRelativePath".into())
                .ok()
                .and_then(|path| path.as_string());
            (path.filter(|path| !path.is_empty()).unwrap_or_else(|| file.name()), file)
        };
        Self::Files((0..list.length()).filter_map(|k| list.get(k)).map(named).collect())
    }

    /// A drop can only be read during its event, so this takes what it needs at once. It gives
    /// `None` for a drop of something other than files.
    pub fn from_drop(
        transfer: &DataTransfer,
    ) -> Option<impl Future<Output = Result<Self, JsValue>> + use<>> {
        let loose = Self::from_list(&transfer.files().filter(|files| files.length() > 0)?);
        let items = transfer.items();
        let entry = |k| items.get(k)?.webkit_get_as_entry().ok()?;
        let entries: Vec<FileSystemEntry> = (0..items.length()).filter_map(entry).collect();
        Some(async move {
            match entries.iter().any(FileSystemEntry::is_directory) {
                true => walk(entries).await.map(Self::Files),
                false => Ok(loose),
            }
        })
    }

    pub fn title(&self) -> String {
        match self {
            Self::Sample(sample) => sample.name().into(),
            Self::Files(files) | Self::Film(files) => {
                match (files.as_slice(), files.first().and_then(|(name, _)| name.split_once('/'))) {
                    (_, Some((folder, _))) => folder.into(),
                    ([(name, _)], _) => name.clone(),
                    _ => format!("{} files", files.len()),
                }
            }
        }
    }

    /// What downloads are named after.
    pub fn stem(&self) -> String {
        let title = self.title();
        match self {
            Self::Sample(_) => format!("simulated-{}", title.to_lowercase().replace(' ', "-")),
            _ => title.rsplit_once('.').map_or(title.as_str(), |(stem, _)| stem).into(),
        }
    }
}

async fn walk(mut entries: Vec<FileSystemEntry>) -> Result<Vec<(String, File)>, JsValue> {
    let mut files = Vec::new();
    while let Some(entry) = entries.pop() {
        if entry.is_file() {
            let name = entry.full_path().trim_start_matches('/').to_owned();
            let entry: FileSystemFileEntry = entry.unchecked_into();
            let file =
                called_back(|done, failed| entry.file_with_callback_and_callback(done, failed));
            files.push((name, file.await?.unchecked_into()));
            continue;
        }
        // Each call gives a batch of a folder's entries, and the last gives none.
        let reader = entry.unchecked_into::<FileSystemDirectoryEntry>().create_reader();
        loop {
            let batch = called_back(|done, failed| {
                if let Err(thrown) = reader.read_entries_with_callback_and_callback(done, failed) {
                    let _ = failed.call1(&JsValue::NULL, &thrown);
                }
            });
            let batch: Array = batch.await?.unchecked_into();
            if batch.length() == 0 {
                break;
            }
            entries.extend(batch.iter().map(JsCast::unchecked_into));
        }
    }
    Ok(files)
}

fn called_back(call: impl Fn(&Function, &Function)) -> JsFuture {
    Promise::new(&mut |done, failed| call(&done, &failed)).into()
}
