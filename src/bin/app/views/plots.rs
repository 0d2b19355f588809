//! A figure against time on a canvas, with the shared cursor; and the parameter plots.

use std::ops::Range;
use std::sync::Arc;

use kymotract::figures::{Area, Drawn, Raster, Scene, Theme, draw_parameter};
use kymotract::folds::Parameter;
use kymotract::job::Analysis;
use leptos::html::{Canvas, Div};
use leptos::prelude::*;
use plotters_canvas::CanvasBackend;
use web_sys::{KeyboardEvent, MouseEvent, PointerEvent, WheelEvent};

use crate::canvas::{draw_figure, put_picture, watch_size};
use crate::session::Session;
use crate::timeline::Timeline;

/// A press that moves less than this is a click.
const CLICK_SLOP_PX: f64 = 4.0;

type Picture = dyn Fn(Scene) -> Option<Raster>;

#[derive(Clone, Copy, PartialEq)]
pub enum Span {
    /// The shared view: dragging pans and the wheel zooms.
    Zoomed,
    /// The whole recording: dragging scrubs.
    Whole,
}

/// While a pen is down, dragging draws on the plot and does not pan it.
#[derive(Clone, Copy)]
pub struct Pen {
    pub is_down: Signal<bool>,
    /// Gets each point's frame, and its height as a share of the plot's.
    pub finish: Callback<Vec<(f64, f64)>>,
}

#[component]
pub fn TimePlot(
    class: &'static str,
    label: &'static str,
    span: Span,
    draw: impl Fn(&mut CanvasBackend, Scene) -> Drawn<CanvasBackend> + 'static,
    /// What lies under the plot.
    #[prop(optional)]
    picture: Option<Box<Picture>>,
    /// The session's own, unless given.
    #[prop(optional)]
    analysis: Option<RwSignal<Option<Arc<Analysis>>>>,
    #[prop(optional)] pen: Option<Pen>,
) -> impl IntoView {
    let (session, timeline) = (expect_context::<Session>(), expect_context::<Timeline>());
    let theme = expect_context::<Signal<Theme>>();
    let (frame, under, over) =
        (NodeRef::<Div>::new(), NodeRef::<Canvas>::new(), NodeRef::<Canvas>::new());
    let size = watch_size(frame);
    let area = move || Area::within(size.get().unwrap_or_default());
    let view =
        move || if span == Span::Zoomed { timeline.view.get() } else { timeline.whole.get() };

    Effect::new(move |_| {
        let (analysis, size_px) = (analysis.unwrap_or(session.analysis).get()?, size.get()?);
        let scene = Scene {
            analysis: &analysis,
            calibration: session.calibration.get(),
            theme: theme.get(),
            view: view(),
            size_px,
        };
        if let Some(raster) = picture.as_ref().and_then(|picture| picture(scene.clone())) {
            put_picture(&under.get()?, raster.grey.width(), &raster.to_rgba());
        }
        draw_figure(&over.get()?, size_px, |backend| draw(backend, scene));
        Some(())
    });

    let frame_under = move |event: &MouseEvent| {
        let left = frame.get().map_or(0.0, |frame| frame.get_bounding_client_rect().left());
        area().frame_at(&view(), f64::from(event.client_x()) - left)
    };
    // Where the press began, the view then, and whether it has since moved.
    let press = StoredValue::new(None::<(f64, Range<f64>, bool)>);
    let stroke = RwSignal::new(Vec::new());
    let extend_stroke = move |event: &MouseEvent| {
        let top = frame.get().map_or(0.0, |frame| frame.get_bounding_client_rect().top());
        let height = 1.0 - (f64::from(event.client_y()) - top - area().top) / area().height;
        stroke
            .write()
            .push((frame_under(event).clamp(view().start, view().end), height.clamp(0.0, 1.0)));
    };
    let is_drawing = move || pen.is_some_and(|pen| pen.is_down.get());
    let on_down = move |event: PointerEvent| {
        if event.button() == 0 {
            frame.get().map(|frame| frame.set_pointer_capture(event.pointer_id()));
            match is_drawing() {
                true => extend_stroke(&event),
                false => press.set_value(Some((event.client_x().into(), view(), false))),
            }
        }
    };
    let on_move = move |event: PointerEvent| {
        if !stroke.read().is_empty() {
            extend_stroke(&event);
        }
        let Some((start_x, start_view, has_moved)) = press.get_value() else { return };
        let shift_px = f64::from(event.client_x()) - start_x;
        let frames = start_view.end - start_view.start;
        match span {
            Span::Whole => timeline.seek(frame_under(&event)),
            Span::Zoomed if has_moved || shift_px.abs() > CLICK_SLOP_PX => {
                timeline.look_at(start_view.start - shift_px * frames / area().width, frames);
                press.set_value(Some((start_x, start_view, true)));
            }
            Span::Zoomed => {}
        }
    };
    let on_up = move |event: PointerEvent| {
        let drawn = std::mem::take(&mut *stroke.write());
        if let Some(pen) = pen.filter(|_| !drawn.is_empty()) {
            pen.finish.run(drawn);
        }
        if let Some((_, _, false)) = press.write_value().take() {
            timeline.seek(frame_under(&event));
        }
    };
    let on_wheel = move |event: WheelEvent| {
        if span == Span::Whole {
            return;
        }
        event.prevent_default();
        let px_per_unit =
            if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { 30.0 };
        let (shown, [across, along]) =
            (view(), [event.delta_x(), event.delta_y()].map(|delta| delta * px_per_unit));
        let frames = shown.end - shown.start;
        match across.abs() > along.abs() {
            true => timeline.look_at(shown.start + across * frames / area().width, frames),
            false => {
                timeline.zoom(libm::exp(along.clamp(-300.0, 300.0) / 400.0), frame_under(&event))
            }
        }
    };

    let covering = move |frames: Range<f64>| {
        let (area, view) = (area(), view());
        let [start, end] = [frames.start, frames.end].map(|frame| area.x_of(&view, frame));
        format!(
            "left:{start}px;width:{}px;top:{}px;height:{}px",
            end - start,
            area.top,
            area.height
        )
    };
    let cursor = move || timeline.offset() as f64;
    let stroke_points = move || {
        let (area, view) = (area(), view());
        let point = |&(frame, height): &(f64, f64)| {
            format!("{},{} ", area.x_of(&view, frame), area.top + (1.0 - height) * area.height)
        };
        stroke.read().iter().map(point).collect::<String>()
    };
    view! {
        <div
            class=format!("plot {class}")
            role="img"
            aria-label=label
            tabindex="0"
            node_ref=frame
            on:pointerdown=on_down
            on:pointermove=on_move
            on:pointerup=on_up
            on:pointercancel=move |_| { press.set_value(None); stroke.write().clear(); }
            class:pen=is_drawing
            on:wheel=on_wheel
            on:keydown=move |event| on_key(timeline, &event)
        >
            <canvas node_ref=under style=move || covering(view())></canvas>
            <canvas node_ref=over class="drawing"></canvas>
            <svg><polyline points=stroke_points /></svg>
            <div class="window" hidden=move || timeline.view.get() == view() style=move || covering(timeline.view.get())></div>
            <div class="cursor" hidden=move || !view().contains(&cursor()) style=move || covering(cursor()..cursor())></div>
        </div>
    }
}

fn on_key(timeline: Timeline, event: &KeyboardEvent) {
    if event.ctrl_key() || event.meta_key() || event.alt_key() {
        return;
    }
    let stride = if event.shift_key() { 10.0 } else { 1.0 };
    match event.key().as_str() {
        "ArrowLeft" => timeline.step(-stride),
        "ArrowRight" => timeline.step(stride),
        "Home" => timeline.seek(0.0),
        "End" => timeline.seek(f64::MAX),
        "+" | "=" => timeline.zoom_at_cursor(0.5),
        "-" => timeline.zoom_at_cursor(2.0),
        _ => return,
    }
    event.prevent_default();
}

#[component]
pub fn ParametersCard() -> impl IntoView {
    let labels = [
        "Each fold's natural frequency in each cycle, with its 90% band",
        "Each fold's lag in each cycle, with its 90% band",
        "Each fold's upper gain in each cycle, with its 90% band",
    ];
    let plot = |parameter: Parameter| {
        let draw = move |backend: &mut CanvasBackend, scene: Scene| {
            draw_parameter(backend, &scene, parameter)
        };
        view! { <TimePlot class="parameter" label=labels[parameter as usize] span=Span::Whole draw /> }
    };
    view! {
        <section class="card">
            <h2>"Parameters, cycle by cycle" <small>"Inferred, with 90% bands, over all frames analysed"</small></h2>
            <div class="parameters">{Parameter::ALL.map(plot)}</div>
        </section>
    }
}
