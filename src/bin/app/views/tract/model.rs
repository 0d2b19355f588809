//! The model by itself: its sliders and presets, and its modes.

use kymotract::figures::tract::{draw_held_out, draw_mode};
use kymotract::tract::model::{MAX_COEFFICIENT, Mode, Preset};
use leptos::prelude::*;

use super::charts::Figure;
use super::controls::Slider;
use super::fitting::ModelName;
use crate::tract::Tract;

/// Builds its children anew for each model, since they hold its modes' indices.
fn for_model(
    tract: Tract,
    children: impl Fn() -> AnyView + Clone + Send + 'static,
) -> impl IntoView {
    let identity = move || Some(std::sync::Arc::as_ptr(&tract.model.get()) as usize);
    view! { <For each=identity key=|identity| *identity children=move |_| children() /> }
}

#[component]
pub fn SlidersCard() -> impl IntoView {
    let tract = expect_context::<Tract>();
    let coefficients = tract.coefficients;
    let controls = move || {
        let model = tract.model.get_untracked();
        let preset = |Preset { name, coefficients: values }: Preset| {
            let values = StoredValue::new(values);
            let is_chosen = move || (*coefficients.read() == values.get_value()).to_string();
            view! { <button aria-pressed=is_chosen on:click=move |_| coefficients.set(values.get_value())>{name}</button> }
        };
        let slider = |(k, mode): (usize, &Mode)| {
            let value = move || coefficients.read().get(k).copied().unwrap_or(0.0);
            let set = move |value| {
                coefficients
                    .write()
                    .get_mut(k)
                    .into_iter()
                    .for_each(|coefficient| *coefficient = value)
            };
            view! { <Slider label=mode.label.clone() range=[-MAX_COEFFICIENT, MAX_COEFFICIENT] step=0.01 value set /> }
        };
        let rest = Preset { name: "Rest".into(), coefficients: model.rest() };
        view! {
            <div class="presets" role="group" aria-label="Presets">{model.presets.iter().cloned().chain([rest]).map(preset).collect_view()}</div>
            {model.modes.iter().enumerate().map(slider).collect_view()}
        }
        .into_any()
    };
    view! { <section class="card settings" aria-label="The model's parameters"><ModelName /> {for_model(tract, controls)}</section> }
}

#[component]
pub fn ModesCard() -> impl IntoView {
    let tract = expect_context::<Tract>();
    let content = move || {
        let model = tract.model.get_untracked();
        let mode = |(k, mode): (usize, &Mode)| {
            let (model, share) = (
                model.clone(),
                mode.variance_share.map(|share| format!(": {:.0}%", 100.0 * share)),
            );
            view! {
                <figure>
                    <Figure class="mode" label=mode.label.clone() draw=move |backend, sheet| draw_mode(backend, sheet, &model, k) />
                    <figcaption>{mode.label.clone()} {share}</figcaption>
                </figure>
            }
        };
        let held_out = tract.built.get_untracked().map(|built| {
            let (held_out, modes) = (built.held_out.clone(), built.model.tongue_modes().max(1));
            let summary = format!(
                "With {modes} tongue modes, the error on held-out {} is {:.2} mm. Cosines that learn nothing reach {:.2} mm. {}",
                if held_out.is_by_recording { "recordings" } else { "blocks" },
                held_out.error_mm[modes - 1],
                held_out.control_error_mm[modes - 1],
                built.notes.join(" ")
            );
            view! {
                <Figure class="chart" label="Held-out tongue error by number of modes" draw=move |backend, sheet| draw_held_out(backend, sheet, &held_out) />
                <p class="held-out">{summary}</p>
            }
        });
        let about = [model.description.clone()].into_iter().chain(model.credits.clone());
        view! {
            {held_out}
            <div class="modes">{model.modes.iter().enumerate().map(mode).collect_view()}</div>
            {about.map(|text| view! { <p class="hint">{text}</p> }).collect_view()}
        }
        .into_any()
    };
    view! {
        <section class="card">
            <h2>"Modes" <small>"Solid +σ, dashed −σ. A percentage is of the variance in that mode's own group."</small></h2>
            {for_model(tract, content)}
        </section>
    }
}
