//! Frames by index, from a decoder that only goes forward, through a bounded cache.

use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use super::{Frame, InputFile, check_frame_size};
use crate::{Error, Result};

/// Four minutes at 4,000 frames/s.
pub const MAX_FRAMES: usize = 1_000_000;
const CACHE_BYTES: usize = 64 << 20;

/// A container's frame rate is left out on purpose: it is rarely the camera's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VideoInfo {
    pub frames: usize,
    pub width: usize,
    pub height: usize,
    /// What the user should know about how the file was read.
    pub notes: Vec<String>,
}

/// Gives frames in the order in which they were filmed, starting at frame 0.
#[async_trait(?Send)]
pub trait Decoder {
    fn info(&self) -> &VideoInfo;

    /// Moves to the cheapest place at or before `frame`, and returns the index of the next frame.
    async fn seek(&mut self, frame: usize) -> Result<usize>;

    /// `None` at the end, which comes early in a recording that was cut short.
    async fn next_frame(&mut self) -> Result<Option<Frame>>;
}

/// The platform's decoder for compressed video.
#[async_trait(?Send)]
pub trait VideoOpener {
    async fn open(&self, file: &InputFile) -> Result<Box<dyn Decoder>>;
}

pub struct FrameSource {
    decoder: Box<dyn Decoder>,
    /// The frame that the decoder gives next; unknown after a failure.
    next: Option<usize>,
    cache: HashMap<usize, Rc<Frame>>,
    oldest_first: VecDeque<usize>,
    capacity_frames: usize,
}

impl FrameSource {
    pub fn new(decoder: Box<dyn Decoder>) -> Result<Self> {
        let &VideoInfo { frames, width, height, .. } = decoder.info();
        check_frame_size(width, height)?;
        if frames > MAX_FRAMES {
            return Err(Error::OverLimit(format!(
                "The recording has {frames} frames, and the limit is {MAX_FRAMES}."
            )));
        }
        let capacity_frames = CACHE_BYTES / (width * height * size_of::<u16>());
        let (cache, oldest_first) = Default::default();
        Ok(Self { decoder, next: Some(0), cache, oldest_first, capacity_frames })
    }

    pub fn info(&self) -> &VideoInfo {
        self.decoder.info()
    }

    /// `None` past the last frame that can be decoded.
    pub async fn frame(&mut self, index: usize) -> Result<Option<Rc<Frame>>> {
        if let Some(frame) = self.cache.get(&index) {
            return Ok(Some(frame.clone()));
        }
        if index >= self.info().frames {
            return Ok(None);
        }
        let start = match self.next.take() {
            Some(next) if next == index => next,
            _ => self.decoder.seek(index).await?,
        };
        let mut last = None;
        for decoded in start..=index {
            let Some(frame) = self.decoder.next_frame().await? else { return Ok(None) };
            if (frame.width(), frame.height()) != (self.info().width, self.info().height) {
                return Err(Error::Malformed(format!(
                    "The frame size changes at frame {decoded}."
                )));
            }
            last = Some(self.remember(decoded, frame));
        }
        self.next = Some(index + 1);
        Ok(last)
    }

    fn remember(&mut self, index: usize, frame: Frame) -> Rc<Frame> {
        let frame = Rc::new(frame);
        if self.cache.insert(index, frame.clone()).is_none() {
            self.oldest_first.push_back(index);
        }
        if self.oldest_first.len() > self.capacity_frames
            && let Some(oldest) = self.oldest_first.pop_front()
        {
            self.cache.remove(&oldest);
        }
        frame
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    /// Has a key frame every ten, shows each frame's index, and ends before its header says.
    struct Counter {
        info: VideoInfo,
        next: usize,
        decoded: Rc<Cell<usize>>,
    }

    #[async_trait(?Send)]
    impl Decoder for Counter {
        fn info(&self) -> &VideoInfo {
            &self.info
        }

        async fn seek(&mut self, frame: usize) -> Result<usize> {
            self.next = frame / 10 * 10;
            Ok(self.next)
        }

        async fn next_frame(&mut self) -> Result<Option<Frame>> {
            self.decoded.set(self.decoded.get() + 1);
            self.next += 1;
            Ok((self.next <= 95).then(|| Frame::filled(1024, 1024, self.next as u16 - 1)))
        }
    }

    fn counter() -> (FrameSource, Rc<Cell<usize>>) {
        let decoded = Rc::new(Cell::new(0));
        let info = VideoInfo { frames: 100, width: 1024, height: 1024, notes: Vec::new() };
        let decoder = Counter { info, next: 0, decoded: decoded.clone() };
        (FrameSource::new(Box::new(decoder)).unwrap(), decoded)
    }

    fn shown(source: &mut FrameSource, index: usize) -> Option<usize> {
        pollster::block_on(source.frame(index)).unwrap().map(|frame| frame[(0, 0)].into())
    }

    #[test]
    fn any_order_of_requests_gives_the_frame_asked_for() {
        let (mut source, _) = counter();
        for index in [57, 3, 94, 58, 0, 99, 19, 100, 20, 57, 21] {
            assert_eq!(shown(&mut source, index), (index < 95).then_some(index));
        }
    }

    #[test]
    fn a_pass_decodes_each_frame_once_and_keeps_only_the_latest() {
        let (mut source, decoded) = counter();
        for index in (0..95).chain(70..95) {
            shown(&mut source, index);
        }
        assert_eq!(decoded.get(), 95);
        assert_eq!(source.cache.len() * (2 << 20), CACHE_BYTES);
    }
}
