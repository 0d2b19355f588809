//! The tract workspace: controls on the left, the head and its acoustics in the middle, numbers on the right.

mod charts;
mod controls;
mod fitting;
mod import;
mod model;
mod results;
mod sagittal;
mod tracing;

use leptos::prelude::*;

use crate::tract::{Export, Shown, Tract};

/// The shape on screen, as context.
type ShownMemo = Memo<Option<Shown>>;

#[component]
pub fn TractWorkspace() -> impl IntoView {
    let tract = expect_context::<Tract>();
    let adapted = tract.adapted_model();
    provide_context::<ShownMemo>(Memo::new(move |_| tract.shown(adapted)));
    provide_context(tracing::Flick(RwSignal::new(0)));
    let corpus_cards = || {
        view! {
            <import::ImportCard />
            <tracing::TracingCard />
            <fitting::FitCard />
            <fitting::BuildCard />
        }
    };
    view! {
        <div class="workspace tract">
            <div class="column inputs">
                <Show when=move || tract.shows_model.get() fallback=corpus_cards><model::SlidersCard /></Show>
            </div>
            <div class="column figures">
                <sagittal::SagittalCard />
                <charts::AcousticsCard />
                <Show when=move || tract.shows_model.get()><model::ModesCard /></Show>
            </div>
            <div class="column side">
                <results::ShapeCard />
                <results::TubesCard />
                <Show when=move || !tract.shows_model.get()><results::CorpusCard /></Show>
            </div>
        </div>
    }
}

#[component]
pub fn ExportMenu() -> impl IntoView {
    let tract = expect_context::<Tract>();
    let choose = move |event| {
        let menu: web_sys::HtmlSelectElement = event_target(&event);
        let chosen = menu.value();
        menu.set_value("");
        Export::ALL
            .into_iter()
            .filter(|(_, label)| *label == chosen)
            .for_each(|(export, _)| tract.export(export));
    };
    let option = move |(export, label): (Export, &'static str)| view! { <option value=label disabled=move || !tract.can_export(export)>{label}</option> };
    view! {
        <select aria-label="Export" on:change=choose>
            <option value="" selected hidden>"Export"</option>
            {Export::ALL.map(option)}
        </select>
    }
}
