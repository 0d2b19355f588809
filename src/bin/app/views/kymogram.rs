//! The kymogram with its layers and zoom, and the glottal flow beneath it.

use kymotract::base::number::significant;
use kymotract::figures::{KymogramFigure, Layer, Layers, Scene, columns_in_view, draw_flow};
use kymotract::job::{FrameRange, Place};
use kymotract::kymogram::Side;
use kymotract::project::cautions;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlInputElement;

use super::comparison::Comparison;
use super::plots::{Pen, Span, TimePlot};
use crate::session::{Session, Tab};
use crate::timeline::Timeline;

#[component]
pub fn KymogramCard() -> impl IntoView {
    let session = expect_context::<Session>();
    let (layers, whole_line) = (RwSignal::new(Layers::default()), RwSignal::new(false));
    let has_picture =
        session.analysis.get_untracked().is_some_and(|analysis| analysis.segmentation.is_some());
    let has_layer = move |layer: Layer| {
        let wall = session.report.read().as_ref().and_then(|report| report.wall);
        match layer {
            Layer::Mask => has_picture,
            Layer::Wall => wall.is_some(),
            Layer::WithoutWall => wall.is_some_and(|wall| wall.used),
            _ => true,
        }
    };
    let tool = RwSignal::new(Tool::Look);
    let finish = Callback::new(move |stroke: Vec<(f64, f64)>| {
        let Some(analysis) = session.analysis.get() else { return };
        let columns = columns_in_view(&analysis, whole_line.get());
        let stroke: Vec<Place> = stroke
            .iter()
            .map(|&(frame, height)| (frame, columns.start + height * (columns.end - columns.start)))
            .collect();
        session.change(|settings| match tool.get() {
            Tool::Exclude => settings.edits.excluded.push(analysis.exclusion_under(&stroke)),
            _ => settings.edits.correct(&analysis.corrections_along(&stroke)),
        });
    });
    let pen = Pen { is_down: Signal::derive(move || tool.get() != Tool::Look), finish };
    let is_compared = Memo::new(move |_| session.other_fit.read().is_some());
    let chip = move |layer: Layer| {
        view! {
            <label class="chip" title=layer.explanation()>
                <input
                    type="checkbox"
                    disabled=move || !has_layer(layer)
                    prop:checked=move || layers.get().shows(layer)
                    on:change=move |_| layers.set(layers.get().toggled(layer))
                />
                {layer.name()}
            </label>
        }
    };
    let cautions = move || {
        let texts = cautions(session.report.read().as_ref()?);
        Some(texts.into_iter().map(|text| view! { <p class="caution">{text}</p> }).collect_view())
    };
    view! {
        <section class="card" aria-label="Kymogram">
            <div class="toolbar">
                <div class="chips" role="group" aria-label="Layers that were seen">
                    <span>"Seen"</span> {Layer::SEEN.map(chip)}
                </div>
                <div class="chips" role="group" aria-label="Layers that are inferred">
                    <span>"Inferred"</span> {Layer::INFERRED.map(chip)}
                </div>
            </div>
            <TimePlot
                class="kymogram"
                label="Kymogram with the observed contours and the four fitted edges. Arrow keys move the cursor; plus and minus zoom."
                span=Span::Zoomed
                pen
                draw=move |backend, scene| figure(scene, layers, whole_line).draw(backend)
                picture=Box::new(move |scene| figure(scene, layers, whole_line).raster())
            />
            <div class="toolbar">
                <Readout />
                <label class="check" hidden=!has_picture>
                    <input type="checkbox" bind:checked=whole_line />
                    "Whole line"
                </label>
                <ZoomButtons />
            </div>
            <Tools tool />
            // Below the plot, so that one that appears does not move it from under the pen.
            {cautions}
            <Show when=move || is_compared.get()><Comparison layers whole_line /></Show>
            <TimePlot
                class="flow"
                label="The model's glottal flow, with its 90% band"
                span=Span::Zoomed
                draw=|backend, scene| draw_flow(backend, &scene)
            />
        </section>
    }
}

pub fn figure(
    scene: Scene,
    layers: RwSignal<Layers>,
    whole_line: RwSignal<bool>,
) -> KymogramFigure {
    KymogramFigure { scene, layers: layers.get(), shows_whole_line: whole_line.get() }
}

#[derive(Clone, Copy, PartialEq)]
enum Tool {
    Look,
    Correct,
    Exclude,
}

#[component]
fn Tools(tool: RwSignal<Tool>) -> impl IntoView {
    let session = expect_context::<Session>();
    let button = move |chosen: Tool, label: &'static str| {
        view! { <button aria-pressed=move || (tool.get() == chosen).to_string() on:click=move |_| tool.set(chosen)>{label}</button> }
    };
    let hint = move || match tool.get() {
        Tool::Look => "Scroll to zoom, drag to pan, click to move the cursor.",
        Tool::Correct => "Click or draw where a fold's edge really is. The model is fitted again.",
        Tool::Exclude => "Drag across the frames to leave out. The model is fitted again.",
    };
    let keys = window_event_listener(leptos::ev::keydown, move |event| {
        let is_typing = event.target().is_some_and(|target| {
            target.dyn_ref::<HtmlInputElement>().is_some_and(|input| input.type_() == "text")
        });
        let is_undo =
            (event.ctrl_key() || event.meta_key()) && !event.shift_key() && event.key() == "z";
        if is_undo && !is_typing && session.tab.get_untracked() == Tab::Folds {
            event.prevent_default();
            session.undo();
        }
    });
    on_cleanup(move || keys.remove());
    let undo_label = move || {
        session
            .undo_target()
            .flatten()
            .map_or("Undo".into(), |title| format!("Undo: back to {title}"))
    };
    view! {
        <div class="toolbar">
            <div class="segments" role="group" aria-label="Tool">
                {button(Tool::Look, "Look")} {button(Tool::Correct, "Correct edge")} {button(Tool::Exclude, "Exclude")}
            </div>
            <p class="readout">{hint}</p>
            <button
                title="Take back the last edit or change of settings"
                disabled=move || session.undo_target().is_none()
                on:click=move |_| session.undo()
            >
                {undo_label}
            </button>
        </div>
    }
}

#[component]
fn ZoomButtons() -> impl IntoView {
    let (session, timeline) = (expect_context::<Session>(), expect_context::<Timeline>());
    let shows_all = move || timeline.view.get() == timeline.whole.get();
    let analyse_view = move |_| {
        let (view, start) = (timeline.view.get(), timeline.frames.get().start);
        let frames = FrameRange {
            first: start + view.start.ceil() as usize,
            last: start + view.end as usize,
        };
        session.change(|settings| settings.frames = Some(frames));
    };
    view! {
        <div class="group">
            <button aria-label="Zoom out" disabled=shows_all on:click=move |_| timeline.zoom_at_cursor(2.0)>"−"</button>
            <button aria-label="Zoom in" on:click=move |_| timeline.zoom_at_cursor(0.5)>"+"</button>
            <button disabled=shows_all on:click=move |_| timeline.view.set(timeline.whole.get())>"Show all"</button>
            <button title="Analyse only the frames in view" disabled=shows_all on:click=analyse_view>"Analyse this range"</button>
        </div>
    }
}

/// What was seen at the cursor.
#[component]
fn Readout() -> impl IntoView {
    let (session, timeline) = (expect_context::<Session>(), expect_context::<Timeline>());
    let text = move || {
        let (analysis, calibration, offset) =
            (session.analysis.get()?, session.calibration.get(), timeline.offset());
        let edges_px = analysis.cues.edges_px.get(offset)?;
        let time = calibration
            .time_ms(&analysis, offset as f64)
            .map(|ms| format!(" ({ms:.2} ms)"))
            .unwrap_or_default();
        let edge = |side: Side| {
            let px = f64::from(edges_px[side as usize]);
            let length = calibration
                .mm(px)
                .map_or(format!("{px:.1} px"), |mm| format!("{} mm", significant(mm, 3)));
            format!("{} {length}", side.name())
        };
        let seen =
            if *edges_px == [0.0; 2] { "closed".into() } else { Side::BOTH.map(edge).join(", ") };
        Some(format!("Frame {}{time}: {seen}", timeline.cursor.get()))
    };
    view! { <p class="readout">{text}</p> }
}
