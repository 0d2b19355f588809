//! The film under the contours, the tracing tools, and moving between frames.

use std::rc::Rc;
use std::time::Duration;

use kurbo::Affine;
use kymotract::contours::Articulator;
use leptos::prelude::*;
use web_sys::KeyboardEvent;

use super::controls::{NumberField, labelled_choice};
use crate::tract::{Tool, Tract};
use crate::views::opening::Pickers;
use crate::views::video::{PlayButton, frame_canvas};

/// A faint contour is easier to see when it moves.
const FLICK_OFFSETS: [i32; 12] = [-2, -1, 0, 1, 2, 1, 0, -1, -2, -1, 1, 0];
const FLICK_STEP: Duration = Duration::from_millis(70);

/// How many frames the film is ahead of the contours, during a flick.
#[derive(Clone, Copy)]
pub struct Flick(pub RwSignal<i32>);

impl Flick {
    fn play(self) {
        for (step, offset) in (0..).zip(FLICK_OFFSETS) {
            set_timeout(move || self.0.try_set(offset).map_or((), drop), FLICK_STEP * step);
        }
    }
}

/// From the film's pixels to the contours' units. `None` until a scale is given for it.
pub fn film_to_units(tract: Tract) -> Option<Affine> {
    let (height, placement) =
        (tract.film.read().as_ref()?.info.height as f64, tract.film_placement.get());
    if tract.corpus.read_untracked().as_ref()?.is_in_pixels {
        return Some(Affine::IDENTITY);
    }
    let ([x, y], scale) = (placement.corner_mm, placement.mm_per_px?);
    Some(Affine::new([scale, 0.0, 0.0, -scale, x, y + scale * height]))
}

#[component]
pub fn FilmLayer(to_screen: Signal<Affine>) -> impl IntoView {
    let (tract, Flick(flick)) = (expect_context::<Tract>(), expect_context::<Flick>());
    let identity = move || {
        tract
            .film
            .get()
            .filter(|_| !tract.shows_model.get())
            .map(|film| Rc::as_ptr(&film.input) as usize)
    };
    let style = move || match film_to_units(tract)
        .map(|to_units| (to_screen.get() * to_units).as_coeffs())
    {
        Some([a, b, c, d, e, f]) => format!("transform:matrix({a},{b},{c},{d},{e},{f})"),
        None => "display:none".into(),
    };
    let layer = move |_| {
        let film = tract.film.get_untracked()?;
        let canvas = frame_canvas(film.input, move || {
            // A frame before the film's start is asked for past its end, and so shows nothing.
            let index = tract
                .frame
                .get()
                .checked_sub(tract.film_placement.read().first_frame)
                .map_or(film.info.frames, |k| k as usize);
            if index < film.info.frames {
                index.saturating_add_signed(flick.get() as isize).min(film.info.frames - 1)
            } else {
                index
            }
        });
        Some(view! { <canvas class="film" node_ref=canvas style=style></canvas> })
    };
    view! { <For each=identity key=|identity| *identity children=layer /> }
}

fn step(tract: Tract, by: isize) {
    let numbers = untrack(|| tract.frame_numbers());
    let place = numbers.partition_point(|&number| number < tract.frame.get_untracked()) as isize;
    numbers
        .get((place + by).rem_euclid(numbers.len().max(1) as isize) as usize)
        .into_iter()
        .for_each(|&number| tract.frame.set(number));
}

pub fn on_key(tract: Tract, flick: Flick, event: &KeyboardEvent) {
    match (event.key().to_lowercase().as_str(), event.ctrl_key() || event.meta_key()) {
        _ if tract.shows_model.get() => return,
        ("z", true) => tract.step_back(event.shift_key()),
        ("arrowleft", false) => step(tract, -1),
        ("arrowright", false) => step(tract, 1),
        ("f", false) => flick.play(),
        ("n", false) => tract.carry(),
        _ => return,
    }
    event.prevent_default();
}

#[component]
pub fn Transport() -> impl IntoView {
    let tract = expect_context::<Tract>();
    let numbers = Memo::new(move |_| tract.frame_numbers());
    let seek = move |event| {
        let place: usize = event_target_value(&event).parse().unwrap_or(0);
        numbers.read().get(place).into_iter().for_each(|&number| tract.frame.set(number));
    };
    view! {
        <div class="transport">
            <PlayButton advance=move || step(tract, 1) />
            <input
                type="range"
                aria-label="Frame"
                min="0"
                max=move || numbers.read().len().saturating_sub(1)
                prop:value=move || numbers.read().partition_point(|&number| number < tract.frame.get())
                aria-valuetext=move || tract.frame.get()
                on:input=seek
            />
            <span class="readout">{move || tract.frame.get()}</span>
        </div>
    }
}

#[component]
pub fn TracingCard() -> impl IntoView {
    let (tract, pickers, flick) =
        (expect_context::<Tract>(), expect_context::<Pickers>(), expect_context::<Flick>());
    let tool = move |(tool, label): (Tool, &'static str)| {
        view! { <button aria-pressed=move || (tract.tool.get() == tool).to_string() on:click=move |_| tract.tool.set(tool)>{label}</button> }
    };
    // The file's own names, then those of the articulators that it lacks.
    let names = Memo::new(move |_| {
        let mut names =
            tract.corpus.read().as_ref().map(|corpus| corpus.names.clone()).unwrap_or_default();
        let known: Vec<_> = names.iter().filter_map(|name| Articulator::from_name(name)).collect();
        names.extend(
            Articulator::all()
                .filter(|part| !known.contains(part) && *part != Articulator::Unused)
                .map(|part| part.name().into()),
        );
        names
    });
    let pen = move || {
        let options = names.get().into_iter().map(|name| (name.clone(), name));
        labelled_choice(
            "Contour to trace",
            options,
            move || tract.pen_name.get(),
            move |name| tract.pen_name.set(name),
        )
    };
    let has_film = Memo::new(move |_| tract.film.read().is_some());
    view! {
        <details class="card" open=has_film>
            <summary>"Film and tracing"</summary>
            <div class="settings">
                <button on:click=move |_| pickers.pick_files()>"Lay a film under it…"</button>
                <Show when=move || has_film.get()><FilmFields /></Show>
                <div class="segments">{[(Tool::Look, "Look"), (Tool::Move, "Move"), (Tool::Pen, "Trace"), (Tool::Erase, "Erase")].map(tool)}</div>
                {pen}
                <div class="pair">
                    <button disabled=move || !tract.can_step_back(false) on:click=move |_| tract.step_back(false)>"Undo"</button>
                    <button disabled=move || !tract.can_step_back(true) on:click=move |_| tract.step_back(true)>"Redo"</button>
                    <button title="Runs through the neighbouring frames (F)" disabled=move || !has_film.get() on:click=move |_| flick.play()>"Flick"</button>
                    <button title="Copies this tracing to the next frame (N)" on:click=move |_| tract.carry()>"Carry to next"</button>
                    <button on:click=move |_| tract.clear_contour()>"Clear contour"</button>
                </div>
                <p class="hint">"To keep a tracing, choose Export, then Traced contours."</p>
            </div>
        </details>
    }
}

#[component]
fn FilmFields() -> impl IntoView {
    let tract = expect_context::<Tract>();
    let placement = tract.film_placement;
    let is_in_mm = move || tract.corpus.read().as_ref().is_some_and(|corpus| !corpus.is_in_pixels);
    let corner = move |label, axis: usize| {
        view! { <NumberField label range=[-1e4, 1e4] value=move || Some(placement.get().corner_mm[axis]) set=move |mm| placement.write().corner_mm[axis] = mm /> }
    };
    view! {
        <div class="pair">
            <NumberField
                label="Its first frame is"
                range=[0.0, 1e9]
                value=move || Some(f64::from(placement.get().first_frame))
                set=move |number| placement.write().first_frame = number as u32
            />
            <Show when=is_in_mm>
                <NumberField label="Film mm/px" range=[0.01, 10.0] value=move || placement.get().mm_per_px set=move |mm| placement.write().mm_per_px = Some(mm) />
                {corner("Left edge (mm)", 0)}
                {corner("Bottom edge (mm)", 1)}
            </Show>
        </div>
        <p class="caution" hidden=move || film_to_units(tract).is_some()>"Give the film's scale to see it."</p>
    }
}
