//! The head from the side, and everything that is done to it with the pointer.

use kurbo::{Affine, Point, Vec2};
use kymotract::base::stats::least_by;
use kymotract::contours::Articulator;
use kymotract::figures::tract::{Sagittal, Viewport};
use kymotract::tract::airway::Ends;
use leptos::html::Div;
use leptos::prelude::*;
use web_sys::{MouseEvent, PointerEvent, WheelEvent};

use super::ShownMemo;
use super::charts::Figure;
use super::tracing::{FilmLayer, Transport, film_to_units, on_key};
use crate::canvas::watch_size;
use crate::tract::{Tool, Tract};

/// How near the pointer must come to take hold of something.
const REACH_PX: f64 = 14.0;

#[derive(Clone, Copy)]
enum Hold {
    Pan(Point),
    /// Where it was taken, in the standard position, and the ends then.
    Glottis(Point, Ends),
    Lips(Point, Ends),
    /// A part and a point of the model.
    Model([usize; 2]),
    /// A contour and a point of the tracing.
    Traced([usize; 2]),
}

/// The film if there is one; else the tract, without the nose and neck that some tracings include.
fn first_viewport(tract: Tract) -> Viewport {
    if tract.shows_model.get() {
        let model = tract.model.get();
        let points = model.shape(&model.rest()).parts.into_iter().flat_map(|part| part.1);
        return Viewport::around(
            points.filter(|point| {
                point.x < model.pharynx_top.x + 25.0 && (-95.0..45.0).contains(&point.y)
            }),
            false,
        );
    }
    let is_y_down =
        tract.corpus.read_untracked().as_ref().is_some_and(|corpus| corpus.is_in_pixels);
    if let Some((film, to_units)) = tract.film.get().zip(film_to_units(tract)) {
        let corner = Point::new(film.info.width as f64, film.info.height as f64);
        return Viewport::around([to_units * Point::ZERO, to_units * corner], is_y_down);
    }
    let points = untrack(|| tract.tracing())
        .into_iter()
        .flat_map(|tracing| tracing.contours)
        .flat_map(|contour| contour.points);
    match tract.study.get_untracked() {
        Some(study) => {
            let to_units = study.speaker.to_input.then_scale(study.speaker.mm_per_unit.recip());
            let corners = [(-22.0, -88.0), (-22.0, 45.0), (112.0, -88.0), (112.0, 45.0)]
                .map(|corner| to_units * Point::from(corner));
            let is_bare =
                study.speaker.shapes().any(|shape| shape.is_bare_tube()) || study.fit.is_err();
            if is_bare {
                Viewport::around(points, is_y_down)
            } else {
                Viewport::around(corners, is_y_down)
            }
        }
        None => Viewport::around(points, is_y_down),
    }
}

fn take_hold(tract: Tract, shown: ShownMemo, place: Point, reach: f64) -> Option<Hold> {
    let shown = shown.get();
    match tract.tool.get() {
        _ if tract.shows_model.get() => {}
        Tool::Look => {}
        Tool::Pen => {
            tract.add_point(place);
            return None;
        }
        tool => {
            let Some(point) = tract.point_near(place, reach) else { return Some(Hold::Pan(place)) };
            if tool == Tool::Erase {
                tract.erase_point(point)
            } else {
                tract.checkpoint()
            };
            return (tool == Tool::Move).then_some(Hold::Traced(point));
        }
    }
    let grips = shown.iter().flat_map(|shown| {
        let (standard, ends) = (shown.placement.inverse() * place, tract.tube_settings.get().ends);
        let line = shown.acoustics.iter().map(|acoustics| &acoustics.airway.centerline);
        let ends = line.flat_map(move |line| {
            [
                (line[0], Hold::Glottis(standard, ends)),
                (line[line.len() - 1], Hold::Lips(standard, ends)),
            ]
        });
        let parts = shown
            .model
            .iter()
            .filter(|_| tract.shows_model.get())
            .flat_map(|shape| shape.parts.iter().enumerate());
        let moving = parts.filter(|(_, part)| part.0.is_inner() || part.0 == Articulator::UpperLip);
        let points = moving.flat_map(|(k, part)| {
            part.1.iter().enumerate().map(move |(j, &point)| (point, Hold::Model([k, j])))
        });
        ends.chain(points).map(|(point, hold)| ((shown.placement * point).distance(place), hold))
    });
    Some(
        least_by(grips, |grip| grip.0)
            .filter(|grip| grip.0 <= reach)
            .map_or(Hold::Pan(place), |grip| grip.1),
    )
}

#[component]
pub fn SagittalCard() -> impl IntoView {
    let (tract, shown) = (expect_context::<Tract>(), expect_context::<ShownMemo>());
    let frame = NodeRef::<Div>::new();
    let size = watch_size(frame);
    let has_study = Memo::new(move |_| tract.study.read().is_some());
    let fitted = Memo::new(move |_| {
        tract.title.track();
        has_study.get();
        first_viewport(tract)
    });
    // The user's zoom lasts until there is something else to frame.
    let zoomed = RwSignal::new(None::<Viewport>);
    Effect::watch(move || fitted.get(), move |_, _, _| zoomed.set(None), false);
    let viewport = move || zoomed.get().unwrap_or_else(|| fitted.get());
    let to_screen = Signal::derive(move || viewport().to_screen(size.get().unwrap_or_default()));
    let place_of = move |event: &MouseEvent| {
        let corner = frame
            .get()
            .map(|frame| frame.get_bounding_client_rect())
            .map_or(Vec2::ZERO, |rect| Vec2::new(rect.left(), rect.top()));
        to_screen.get().inverse()
            * (Point::new(event.client_x().into(), event.client_y().into()) - corner)
    };

    let hold = StoredValue::new(None::<Hold>);
    let on_down = move |event: PointerEvent| {
        if event.button() == 0 {
            frame.get().map(|frame| frame.set_pointer_capture(event.pointer_id()));
            hold.set_value(take_hold(
                tract,
                shown,
                place_of(&event),
                REACH_PX / to_screen.get().as_coeffs()[0],
            ));
        }
    };
    let on_move = move |event: PointerEvent| {
        let Some(held) = hold.get_value() else { return };
        let place = place_of(&event);
        let standard =
            shown.read().as_ref().map_or(place, |shown| shown.placement.inverse() * place);
        let limited = |mm: f64| ((2.0 * mm).round() / 2.0).clamp(-Ends::MAX_MM, Ends::MAX_MM);
        let move_ends = |ends: Ends| {
            tract.tube_settings.update(|settings| settings.ends = ends);
            tract.changed();
        };
        match held {
            Hold::Pan(start) => zoomed
                .set(Some(Viewport { bounds: viewport().bounds + (start - place), ..viewport() })),
            Hold::Glottis(start, ends) => move_ends(Ends {
                glottis_mm: limited(ends.glottis_mm + start.y - standard.y),
                ..ends
            }),
            Hold::Lips(start, ends) => {
                move_ends(Ends { lips_mm: limited(ends.lips_mm + start.x - standard.x), ..ends })
            }
            Hold::Model([part, point]) => tract.coefficients.set(tract.model.get().dragged(
                &tract.coefficients.get(),
                part,
                point,
                standard,
            )),
            Hold::Traced(point) => tract.move_point(point, place),
        }
    };
    let on_wheel = move |event: WheelEvent| {
        event.prevent_default();
        let zoom = Affine::scale_about(
            if event.delta_y() > 0.0 { 1.12 } else { 1.0 / 1.12 },
            place_of(&event),
        );
        let (bounds, whole) =
            (zoom.transform_rect_bbox(viewport().bounds), fitted.get().bounds.width());
        if (0.05 * whole..4.0 * whole).contains(&bounds.width()) {
            zoomed.set(Some(Viewport { bounds, ..viewport() }));
        }
    };

    let layers = [(); 3].map(|()| RwSignal::new(true));
    layers[2].set(false);
    let [shows_fit, shows_tubes, shows_points] = layers;
    let draw = move |backend: &mut _, sheet| {
        let (is_model, corpus, shown) =
            (tract.shows_model.get(), tract.corpus.read(), shown.read());
        let (corpus, shown) = (corpus.as_ref().filter(|_| !is_model), shown.as_ref());
        let tracing = corpus.and_then(|_| tract.tracing());
        let contours =
            tracing.iter().flat_map(|tracing| &tracing.contours).zip(std::iter::repeat(corpus));
        let title =
            if is_model { tract.model_name.get() } else { format!("Frame {}", tract.frame.get()) };
        Sagittal {
            title: &format!("{title:.60}"),
            unit: if corpus.is_some_and(|corpus| corpus.is_in_pixels) { "px" } else { "mm" },
            viewport: viewport(),
            traced: contours
                .filter_map(|(contour, corpus)| {
                    Some((corpus?.names.get(contour.name)?.as_str(), contour.points.as_slice()))
                })
                .collect(),
            shows_points: shows_points.get() || tract.tool.get() != Tool::Look,
            is_over_film: !is_model
                && tract.film.read().is_some()
                && film_to_units(tract).is_some(),
            placement: shown.map_or(Affine::IDENTITY, |shown| shown.placement),
            model: shown
                .and_then(|shown| shown.model.as_ref())
                .filter(|_| is_model || shows_fit.get()),
            certainty: shown.filter(|_| shows_fit.get()).map_or(&[], |shown| &shown.certainty),
            airway: shown
                .and_then(|shown| shown.acoustics.as_ref().ok())
                .map(|acoustics| &acoustics.airway)
                .filter(|_| shows_tubes.get()),
        }
        .draw(backend, sheet)
    };
    let chip = move |label: &'static str, is_on: RwSignal<bool>, is_for_corpus: bool| {
        view! { <label class="chip" hidden=move || is_for_corpus && tract.shows_model.get()><input type="checkbox" bind:checked=is_on /> {label}</label> }
    };
    let segment = move |label: &'static str, is_model: bool| {
        view! {
            <button
                aria-pressed=move || (tract.shows_model.get() == is_model).to_string()
                disabled=move || !is_model && tract.corpus.read().is_none()
                on:click=move |_| tract.shows_model.set(is_model)
            >
                {label}
            </button>
        }
    };
    let flick = expect_context::<super::tracing::Flick>();
    view! {
        <section class="card" aria-label="Midsagittal view">
            <div class="toolbar">
                <div class="segments">{segment("Contours", false)} {segment("Model", true)}</div>
                <div class="chips">{chip("Fitted model", shows_fit, true)} {chip("Tubes", shows_tubes, false)} {chip("Points and names", shows_points, true)}</div>
                <p class="readout">{move || if tract.shows_model.get() { "Drag the tongue, lips or jaw. Drop contours to study your own." } else { "" }}</p>
                <button hidden=move || zoomed.read().is_none() on:click=move |_| zoomed.set(None)>"Reset view"</button>
            </div>
            <div
                class="sagittal"
                tabindex="0"
                node_ref=frame
                on:pointerdown=on_down
                on:pointermove=on_move
                on:pointerup=move |_| hold.set_value(None)
                on:pointercancel=move |_| hold.set_value(None)
                on:wheel=on_wheel
                on:keydown=move |event| on_key(tract, flick, &event)
            >
                <FilmLayer to_screen />
                <Figure class="head" label="The head from the side: contours, model, centerline and tubes" draw />
            </div>
            <Show when=move || !tract.shows_model.get()><Transport /></Show>
        </section>
    }
}
