//! Bytes → grey frames, identified by index.
//!
//! A [`Decoder`] gives frames in order, and a [`FrameSource`] makes it seekable. Pictures are decoded
//! here. Compressed video goes to the platform's [`VideoOpener`]: WebCodecs in the page, ffmpeg on
//! the command line.

mod file;
mod frame;
pub mod mp4;
mod picture;
mod sequence;
mod source;

pub use file::{FileKind, InputFile, ReadSeek};
pub use frame::{Frame, Levels, check_frame_size, luma};
pub use picture::{encode_png, read_picture};
pub use sequence::PictureSequence;
pub use source::{Decoder, FrameSource, MAX_FRAMES, VideoInfo, VideoOpener};
