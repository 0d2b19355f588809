//! The frame under the cursor and the stretch of time in view, which all views share.

use std::ops::Range;

use kymotract::figures::{first_view, whole_view};
use leptos::prelude::*;

use crate::session::Session;

const MIN_VIEW_FRAMES: f64 = 6.0;

#[derive(Clone, Copy)]
pub struct Timeline {
    /// The frames analysed, by their index in the input.
    pub frames: Memo<Range<usize>>,
    /// An index in the input.
    pub cursor: RwSignal<usize>,
    /// Counted from the first frame analysed, as the figures do.
    pub view: RwSignal<Range<f64>>,
    pub whole: Memo<Range<f64>>,
}

impl Timeline {
    pub fn new(session: Session) -> Self {
        let frames = Memo::new(move |_| match session.analysis.get() {
            Some(analysis) => analysis.frames(),
            None => {
                0..session
                    .opened
                    .get()
                    .and_then(|opened| opened.video)
                    .map_or(1, |video| video.frames)
            }
        });
        let whole = Memo::new(move |_| {
            session.analysis.get().map_or(0.0..1.0, |analysis| whole_view(&analysis))
        });
        let timeline =
            Self { frames, cursor: RwSignal::new(0), view: RwSignal::new(0.0..1.0), whole };
        timeline.start_over(session);
        // A new fit of the same frames keeps the user's place.
        Effect::watch(
            move || (frames.get(), whole.get()),
            move |_, _, _| timeline.start_over(session),
            false,
        );
        timeline
    }

    /// Starts on a wide-open glottis.
    fn start_over(self, session: Session) {
        let Some(analysis) = session.analysis.get_untracked() else { return };
        let view = first_view(&analysis);
        let peaks = analysis
            .cues
            .cycles()
            .map(|cycle| analysis.cues.crossing_frame(cycle, kymotract::kymogram::Side::Left));
        let middle = (view.start + view.end) / 2.0;
        let peak = peaks.min_by(|a, b| (a - middle).abs().total_cmp(&(b - middle).abs()));
        self.cursor.set(analysis.first_frame + peak.unwrap_or(0.0).round() as usize);
        self.view.set(view);
    }

    /// The cursor, counted from the first frame analysed.
    pub fn offset(self) -> usize {
        self.cursor.get().saturating_sub(self.frames.get().start)
    }

    /// Moves the cursor, and the view too if the cursor would leave it.
    pub fn seek(self, offset: f64) {
        let frames = self.frames.get_untracked();
        let offset = offset.round().clamp(0.0, frames.len().saturating_sub(1) as f64);
        self.cursor.set(frames.start + offset as usize);
        let view = self.view.get_untracked();
        if !view.contains(&offset) {
            let span = view.end - view.start;
            self.look_at(offset - span / 2.0, span);
        }
    }

    pub fn step(self, frames: f64) {
        self.seek(untrack(|| self.offset()) as f64 + frames);
    }

    pub fn look_at(self, start: f64, span: f64) {
        let whole = self.whole.get_untracked();
        let span = span.max(MIN_VIEW_FRAMES).min(whole.end - whole.start);
        let start = start.min(whole.end - span).max(whole.start);
        self.view.set(start..start + span);
    }

    /// Keeps `anchor` where it is on screen. A factor above one zooms out.
    pub fn zoom(self, factor: f64, anchor: f64) {
        let view = self.view.get_untracked();
        let span = view.end - view.start;
        let factor = factor.max(MIN_VIEW_FRAMES / span);
        let anchor = if view.contains(&anchor) { anchor } else { view.start + span / 2.0 };
        self.look_at(anchor - (anchor - view.start) * factor, span * factor);
    }

    pub fn zoom_at_cursor(self, factor: f64) {
        self.zoom(factor, untrack(|| self.offset()) as f64);
    }
}
