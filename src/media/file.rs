//! A named file that is read piece by piece, wherever it lives.

use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::{Error, Result};

pub trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

type Opener = dyn Fn() -> io::Result<Box<dyn ReadSeek>>;

#[derive(Clone)]
pub struct InputFile {
    /// The file's name, after any folders that it was dropped in.
    pub name: String,
    /// Where a program outside this one can find it.
    pub path: Option<PathBuf>,
    open: Rc<Opener>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileKind {
    Picture,
    Zip,
    Text,
    /// Anything else is offered to the video decoder.
    Other,
}

impl InputFile {
    pub fn new(name: String, open: impl Fn() -> io::Result<Box<dyn ReadSeek>> + 'static) -> Self {
        Self { name, path: None, open: Rc::new(open) }
    }

    pub fn from_path(path: &Path) -> Self {
        let owned = path.to_owned();
        let open = move || Ok(Box::new(io::BufReader::new(std::fs::File::open(&owned)?)) as _);
        Self { path: Some(path.to_owned()), ..Self::new(path.display().to_string(), open) }
    }

    pub fn from_bytes(name: &str, bytes: impl Into<Rc<[u8]>>) -> Self {
        let bytes = bytes.into();
        Self::new(name.to_owned(), move || Ok(Box::new(Cursor::new(bytes.clone()))))
    }

    /// A reader at the file's start, and the file's length in bytes.
    pub fn open(&self) -> Result<(Box<dyn ReadSeek>, u64)> {
        let opened = (self.open)().and_then(|mut reader| {
            let length = reader.seek(SeekFrom::End(0))?;
            reader.rewind()?;
            Ok((reader, length))
        });
        opened.map_err(|cause| Error::unreadable(&self.name, cause))
    }

    pub fn read_all(&self, limit_bytes: u64) -> Result<Vec<u8>> {
        let (reader, length) = self.open()?;
        read_limited(&self.name, reader, length, limit_bytes)
    }

    /// What the first bytes say that the file is, whatever its name says.
    pub fn kind(&self) -> Result<FileKind> {
        let mut head = Vec::new();
        let read = self.open()?.0.take(512).read_to_end(&mut head);
        read.map_err(|cause| Error::unreadable(&self.name, cause))?;
        let printable = |byte: &u8| *byte >= b' ' || byte.is_ascii_whitespace();
        Ok(match head.as_slice() {
            [] => return Err(Error::Malformed(format!("“{}” is empty.", self.name))),
            [0x89, b'P', b'N', b'G', ..] | [0xff, 0xd8, 0xff, ..] => FileKind::Picture,
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => FileKind::Zip,
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => FileKind::Text,
            // Raw video with a header in text.
            _ if head.starts_with(b"YUV4MPEG2") => FileKind::Other,
            _ if head.iter().all(printable) => FileKind::Text,
            _ => FileKind::Other,
        })
    }
}

/// Reads to the end. The stated length can refuse early, but nothing is allocated on its word.
pub(super) fn read_limited(
    name: &str,
    reader: impl Read,
    stated_bytes: u64,
    limit_bytes: u64,
) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if stated_bytes <= limit_bytes {
        let read = reader.take(limit_bytes + 1).read_to_end(&mut bytes);
        read.map_err(|cause| Error::unreadable(name, cause))?;
    }
    if stated_bytes.max(bytes.len() as u64) > limit_bytes {
        let megabytes = limit_bytes / 1_000_000;
        return Err(Error::OverLimit(format!("“{name}” is over the limit of {megabytes} MB.")));
    }
    Ok(bytes)
}
