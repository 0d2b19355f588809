//! The scan line over the video, to be dragged or moved with the arrow keys.

use kymotract::glottis::{Point, ScanLine};
use leptos::html::Div;
use leptos::prelude::*;
use web_sys::{Element, KeyboardEvent, PointerEvent};

use crate::session::Session;
use crate::timeline::Timeline;

#[derive(Clone, Copy, PartialEq)]
enum Grip {
    Start,
    End,
    Whole,
}

/// What is gripped moves by `shift_px`, as far as the frame allows.
fn moved(line: ScanLine, grip: Grip, shift_px: Point, size: [usize; 2]) -> ScanLine {
    let mut ends = [line.start, line.end];
    let held = match grip {
        Grip::Start => &mut ends[..1],
        Grip::End => &mut ends[1..],
        Grip::Whole => &mut ends[..],
    };
    for axis in 0..2 {
        let room = |shift: f32, end: &Point| {
            shift.min((size[axis] - 1) as f32 - end[axis]).max(-end[axis])
        };
        let shift = (held.iter().fold(shift_px[axis], room) * 4.0).round() / 4.0;
        held.iter_mut().for_each(|end| end[axis] += shift);
    }
    ScanLine { start: ends[0], end: ends[1] }
}

#[component]
pub fn ScanLineOverlay(size: [usize; 2]) -> impl IntoView {
    let session = expect_context::<Session>();
    let [width, height] = size.map(|px| px as f32);
    let overlay = NodeRef::<Div>::new();
    // From the subject's right to the subject's left.
    let settled = move || {
        let settings = session.settings.get();
        let found = session.report.read().as_ref().and_then(|report| report.line);
        let across =
            ScanLine { start: [0.25 * width, 0.5 * height], end: [0.75 * width, 0.5 * height] };
        let line = settings
            .line
            .or(found)
            .and_then(|line| line.placed_in(size[0], size[1]).ok())
            .unwrap_or(across);
        if settings.flip { line.reversed() } else { line }
    };
    let dragged = RwSignal::new(None);
    let line = Memo::new(move |_| dragged.get().unwrap_or_else(settled));
    let commit = move |line: ScanLine| {
        if line != settled() {
            session.change(|settings| settings.line = Some(line));
        }
    };

    let press = StoredValue::new(None::<(Grip, [i32; 2], ScanLine)>);
    let grab = move |grip: Grip, event: PointerEvent| {
        let _ = event_target::<Element>(&event).set_pointer_capture(event.pointer_id());
        press.set_value(Some((grip, [event.client_x(), event.client_y()], line.get())));
    };
    let drag = move |event: PointerEvent| {
        if let Some(((grip, [x, y], start), overlay)) = press.get_value().zip(overlay.get()) {
            let px_per_screen_px = width / overlay.client_width() as f32;
            let shift_px =
                [event.client_x() - x, event.client_y() - y].map(|px| px as f32 * px_per_screen_px);
            dragged.set(Some(moved(start, grip, shift_px, size)));
        }
    };
    let release = move |is_kept: bool| {
        dragged.get().filter(|_| is_kept).map(commit);
        press.set_value(None);
        dragged.set(None);
    };
    let nudge = move |grip: Grip, event: KeyboardEvent| {
        let step = if event.shift_key() { 10.0 } else { 1.0 };
        let shift_px = match event.key().as_str() {
            "ArrowLeft" => [-step, 0.0],
            "ArrowRight" => [step, 0.0],
            "ArrowUp" => [0.0, -step],
            "ArrowDown" => [0.0, step],
            _ => return,
        };
        event.prevent_default();
        commit(moved(line.get(), grip, shift_px, size));
    };

    let handle = move |grip: Grip, text: &'static str, label: &'static str| {
        let place = move || {
            let line = if grip == Grip::Start { line.get() } else { line.get().reversed() };
            let ([x, y], [behind_x, behind_y]) = (line.start, line.point_at(-1.0));
            let [left, top] = [100.0 * (x + 0.5) / width, 100.0 * (y + 0.5) / height];
            format!("left:{left}%;top:{top}%;--cos:{};--sin:{}", behind_x - x, behind_y - y)
        };
        view! {
            <button class="handle" aria-label=label style=place on:pointerdown=move |event| grab(grip, event) on:keydown=move |event| nudge(grip, event)>
                {text}
            </button>
        }
    };
    let path = move || segment(line.get().start, line.get().end);
    view! {
        <div class="overlay" node_ref=overlay on:pointermove=drag on:pointerup=move |_| release(true) on:pointercancel=move |_| release(false)>
            <svg viewBox=format!("-0.5 -0.5 {width} {height}")>
                <path class="line" d=path />
                <g class:hidden=move || dragged.read().is_some()><Findings /></g>
                <path
                    class="grip"
                    d=path
                    role="button"
                    tabindex="0"
                    aria-label="Scan line. Arrow keys move it."
                    on:pointerdown=move |event| grab(Grip::Whole, event)
                    on:keydown=move |event| nudge(Grip::Whole, event)
                />
            </svg>
            {handle(Grip::Start, "R", "The line's end on the subject's right")}
            {handle(Grip::End, "L", "The line's end on the subject's left")}
        </div>
    }
}

fn segment([x1, y1]: Point, [x2, y2]: Point) -> String {
    format!("M{x1} {y1}L{x2} {y2}")
}

/// The axis that was found, and the edges seen in this frame.
#[component]
fn Findings() -> impl IntoView {
    let (session, timeline) = (expect_context::<Session>(), expect_context::<Timeline>());
    let axis =
        move || session.report.read().as_ref()?.axis.map(|[top, bottom]| segment(top, bottom));
    let edges = move || {
        let (analysis, line) = (session.analysis.get()?, session.report.read().as_ref()?.line?);
        let segmentation = analysis.segmentation.as_ref()?;
        // Swapping the sides mirrors the samples, and the last one stops short of the line's end.
        let spare_px = if analysis.settings.flip { line.length_px().fract() } else { 0.0 };
        let points = (*segmentation.contours.get(timeline.offset())?)?
            .map(|column| line.point_at(column + spare_px));
        Some(points.map(|point| segment(point, point)).concat())
    };
    view! {
        <path class="axis" d=axis />
        <path class="edges" d=edges />
    }
}
