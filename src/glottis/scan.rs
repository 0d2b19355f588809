//! Reads a recording along one line, finding the line on the way if need be.
//!
//! Frames pass through in windows and are dropped. The glottis is looked for in the first window,
//! and again whenever a much livelier one comes. Only the frames before the last such window are
//! read a second time, so a steady recording is decoded once.

use std::ops::Range;
use std::rc::Rc;

use super::liveliness::Liveliness;
use super::{Glottis, ScanLine, locate};
use crate::base::grid::Grid;
use crate::media::{Frame, FrameSource};
use crate::{Error, Result};

const WINDOW_FRAMES: usize = 64;
const MAX_WINDOW_PIXELS: usize = 32 << 20;
const MIN_WINDOW_FRAMES: usize = 8;
/// A later window must be this much livelier to move the line.
const LIVELIER: f32 = 1.5;

pub struct Scan {
    /// A row for each frame that could be decoded, from the line's start to its end.
    pub levels: Grid<f32>,
    pub line: ScanLine,
    /// Where the line was found, unless it was given.
    pub glottis: Option<Glottis>,
}

/// `progress` gets the share of the current pass that is done.
pub async fn scan(
    source: &mut FrameSource,
    frames: Range<usize>,
    line: Option<ScanLine>,
    progress: &mut dyn FnMut(f32),
) -> Result<Scan> {
    let (width, height) = (source.info().width, source.info().height);
    let (line, glottis, unread, later_levels) = match line {
        Some(line) => (line.placed_in(width, height)?, None, frames, Vec::new()),
        None => {
            let found = search(source, frames.clone(), progress).await?;
            (found.glottis.line, Some(found.glottis), frames.start..found.first_frame, found.levels)
        }
    };
    let mut levels = Vec::new();
    for index in unread.clone() {
        let Some(frame) = source.frame(index).await? else { break };
        levels.extend(line.read(&frame));
        progress((index + 1 - unread.start) as f32 / unread.len() as f32);
    }
    levels.extend(later_levels);
    if levels.is_empty() {
        return Err(no_frames());
    }
    Ok(Scan {
        levels: Grid::new(line.samples(), levels.len() / line.samples(), levels),
        line,
        glottis,
    })
}

struct Found {
    glottis: Glottis,
    liveliness: f32,
    first_frame: usize,
    /// Along the line, from `first_frame` on.
    levels: Vec<f32>,
}

async fn search(
    source: &mut FrameSource,
    frames: Range<usize>,
    progress: &mut dyn FnMut(f32),
) -> Result<Found> {
    let pixels = source.info().width * source.info().height;
    let window_frames = (MAX_WINDOW_PIXELS / pixels).clamp(MIN_WINDOW_FRAMES, WINDOW_FRAMES);
    let mut best: Option<Found> = None;
    for first_frame in frames.clone().step_by(window_frames) {
        let mut window: Vec<Rc<Frame>> = Vec::new();
        let mut liveliness = Liveliness::default();
        for index in first_frame..frames.end.min(first_frame + window_frames) {
            let Some(frame) = source.frame(index).await? else { break };
            liveliness.add(&frame);
            window.push(frame);
            progress((index + 1 - frames.start) as f32 / frames.len() as f32);
        }
        if window.is_empty() && first_frame == frames.start {
            return Err(no_frames());
        }
        let liveliness = liveliness.score();
        if liveliness > best.as_ref().map_or(0.0, |best| LIVELIER * best.liveliness)
            && let Some(glottis) = locate(&window)
        {
            best = Some(Found { glottis, liveliness, first_frame, levels: Vec::new() });
        }
        if let Some(best) = &mut best {
            window.iter().for_each(|frame| best.levels.extend(best.glottis.line.read(frame)));
        }
        if window.len() < window_frames {
            break;
        }
    }
    best.ok_or_else(|| Error::no_vibration("no dark gap in the picture opens and closes"))
}

fn no_frames() -> Error {
    Error::Malformed(
        "None of the frames can be decoded: the recording is damaged or cut short.".into(),
    )
}
