//! A browser's file as a seekable reader.

use std::io::{self, Read, Seek, SeekFrom};

use js_sys::Uint8Array;
use kymotract::media::InputFile;
use web_sys::{File, FileReaderSync};

use crate::messages::describe;

/// A read costs milliseconds whatever its size, so whole blocks are read and the last is kept.
const BLOCK_BYTES: u64 = 2 << 20;

pub fn input_file(name: String, file: File) -> InputFile {
    InputFile::new(name, move || {
        let length = file.size() as u64;
        Ok(Box::new(BlockReader {
            file: file.clone(),
            length,
            position: 0,
            block: Vec::new(),
            block_start: 0,
        }))
    })
}

struct BlockReader {
    file: File,
    length: u64,
    position: u64,
    block: Vec<u8>,
    block_start: u64,
}

impl BlockReader {
    fn load_block(&mut self) -> Result<(), wasm_bindgen::JsValue> {
        let start = self.position / BLOCK_BYTES * BLOCK_BYTES;
        let slice = self.file.slice_with_f64_and_f64(start as f64, (start + BLOCK_BYTES) as f64)?;
        let buffer = FileReaderSync::new()?.read_as_array_buffer(&slice)?;
        (self.block, self.block_start) = (Uint8Array::new(&buffer).to_vec(), start);
        Ok(())
    }
}

impl Read for BlockReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position >= self.length {
            return Ok(0);
        }
        if !(self.block_start..self.block_start + self.block.len() as u64).contains(&self.position)
        {
            self.load_block().map_err(|thrown| io::Error::other(describe(&thrown)))?;
        }
        let mut unread =
            self.block.get((self.position - self.block_start) as usize..).unwrap_or_default();
        let count = unread.read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for BlockReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
