//! Tracing by hand. Each edit saves its frame first, so that it can be undone.

use kurbo::Point;
use kymotract::base::stats::least_by;
use kymotract::contours::{Contour, Corpus, Tracing};
use leptos::prelude::*;

use super::Tract;

const MAX_UNDO_STEPS: usize = 500;

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    /// Drag the centerline's ends, or pan.
    Look,
    Move,
    Pen,
    Erase,
}

/// Adds an empty frame if there is none of that number.
fn frame_mut(corpus: &mut Corpus, number: u32) -> &mut Tracing {
    let index = corpus
        .frames
        .binary_search_by_key(&number, |tracing| tracing.number)
        .unwrap_or_else(|index| {
            let recording = corpus.frames[..index].last().and_then(|before| before.recording);
            corpus.frames.insert(index, Tracing { number, recording, ..Tracing::default() });
            index
        });
    &mut corpus.frames[index]
}

impl Tract {
    pub fn tracing(self) -> Option<Tracing> {
        let (corpus, number) = (self.corpus.read(), self.frame.get());
        let frames = &corpus.as_ref()?.frames;
        Some(frames[frames.binary_search_by_key(&number, |tracing| tracing.number).ok()?].clone())
    }

    /// The contour and the point nearest to `place`, within `reach`.
    pub fn point_near(self, place: Point, reach: f64) -> Option<[usize; 2]> {
        let tracing = self.tracing()?;
        let points = tracing
            .contours
            .iter()
            .enumerate()
            .flat_map(|(c, contour)| (0..contour.points.len()).map(move |p| [c, p]));
        let distance = |&[contour, point]: &[usize; 2]| {
            tracing.contours[contour].points[point].distance(place)
        };
        least_by(points, distance).filter(|found| distance(found) <= reach)
    }

    /// Starts one step of the undo history.
    pub fn checkpoint(self) {
        let before =
            self.tracing().unwrap_or(Tracing { number: self.frame.get(), ..Tracing::default() });
        self.undo.update(|[done, undone]| {
            done.drain(..done.len().saturating_sub(MAX_UNDO_STEPS));
            done.push(before);
            undone.clear();
        });
    }

    fn edit(self, change: impl FnOnce(&mut Corpus, u32)) {
        let number = self.frame.get();
        self.corpus.update(|corpus| {
            if let Some(corpus) = corpus {
                change(corpus, number);
                frame_mut(corpus, number).contours.retain(|contour| !contour.points.is_empty());
            }
        });
        self.has_unsaved_tracing.set(true);
        self.changed();
    }

    pub fn move_point(self, [contour, point]: [usize; 2], place: Point) {
        self.edit(|corpus, number| {
            let held = frame_mut(corpus, number)
                .contours
                .get_mut(contour)
                .and_then(|contour| contour.points.get_mut(point));
            held.into_iter().for_each(|point| *point = place);
        });
    }

    pub fn erase_point(self, [contour, point]: [usize; 2]) {
        self.checkpoint();
        self.edit(|corpus, number| {
            drop(frame_mut(corpus, number).contours[contour].points.splice(point..=point, []))
        });
    }

    /// Extends the pen's contour.
    pub fn add_point(self, place: Point) {
        self.checkpoint();
        self.edit(|corpus, number| {
            let name = corpus.name_index(&self.pen_name.get());
            let contours = &mut frame_mut(corpus, number).contours;
            match contours.iter_mut().find(|contour| contour.name == name) {
                Some(contour) => contour.points.push(place),
                None => contours.push(Contour { name, points: vec![place] }),
            }
        });
    }

    pub fn clear_contour(self) {
        self.checkpoint();
        self.edit(|corpus, number| {
            let name = corpus.name_index(&self.pen_name.get());
            frame_mut(corpus, number).contours.retain(|contour| contour.name != name);
        });
    }

    /// Goes to the next frame, and copies there each contour that it lacks, and the pen's contour.
    pub fn carry(self) {
        let Some(tracing) = self.tracing() else { return };
        let next = self.frame_numbers().into_iter().find(|&number| number > tracing.number);
        self.frame.set(next.unwrap_or(tracing.number + 1));
        self.checkpoint();
        self.edit(|corpus, number| {
            let pen = corpus.name_index(&self.pen_name.get());
            let contours = &mut frame_mut(corpus, number).contours;
            for carried in tracing.contours {
                match contours.iter_mut().find(|contour| contour.name == carried.name) {
                    Some(contour) if contour.name == pen => *contour = carried,
                    Some(_) => {}
                    None => contours.push(carried),
                }
            }
        });
    }

    /// `is_redo` steps the other way.
    pub fn can_step_back(self, is_redo: bool) -> bool {
        !self.undo.read()[usize::from(is_redo)].is_empty()
    }

    pub fn step_back(self, is_redo: bool) {
        let Some(mut saved) = self.undo.write()[usize::from(is_redo)].pop() else { return };
        self.frame.set(saved.number);
        self.edit(|corpus, number| std::mem::swap(frame_mut(corpus, number), &mut saved));
        self.undo.write()[usize::from(!is_redo)].push(saved);
    }
}
