//! The model that is fitted to the corpus, and building a new one from it.

use kymotract::tract::build::{BuildSettings, JawRemoval, MAX_TONGUE_MODES};
use kymotract::tract::model::{Adaptation, Model};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{File, HtmlInputElement};

use super::controls::{NumberField, Slider, labelled_choice};
use crate::tract::Tract;

#[component]
pub fn FitCard() -> impl IntoView {
    let tract = expect_context::<Tract>();
    let adaptation = Memo::new(move |_| {
        let found = || Some(tract.study.get()?.fit.as_ref().ok()?.adaptation);
        tract.model_settings.get().adaptation.or_else(found).unwrap_or_default()
    });
    let adapt = move |adaptation: Option<Adaptation>| {
        tract.model_settings.write().adaptation = adaptation;
        tract.changed();
    };
    let slider = move |(k, (label, range)): (usize, (&'static str, [f64; 2]))| {
        let set = move |value: f64| {
            let mut values = adaptation.get().values();
            values[k] = value;
            adapt(Some(values.into()));
        };
        view! { <Slider label range step=if k < 2 { 0.01 } else { 0.1 } value=move || adaptation.get().values()[k] set /> }
    };
    let modes = move || {
        let model = tract.model.get();
        let options = (0..=model.tongue_modes()).map(|count| (count, count.to_string()));
        let set = move |count| {
            tract.model_settings.write().tongue_modes = Some(count);
            tract.changed();
        };
        labelled_choice(
            "Tongue modes",
            options,
            move || tract.model_settings.get().tongue_modes_of(&tract.model.get()),
            set,
        )
    };
    // A built model stays in use for the next corpus, which must not go unnoticed.
    let is_built = Memo::new(move |_| tract.model.get().fits_underside);
    view! {
        <details class="card" open=is_built>
            <summary>"Model and adaptation"</summary>
            <div class="settings">
                <ModelName />
                {modes}
                {Adaptation::RANGES.into_iter().enumerate().map(slider).collect_view()}
                <button disabled=move || tract.model_settings.get().adaptation.is_none() on:click=move |_| adapt(None)>"Adapt automatically"</button>
            </div>
        </details>
    }
}

#[component]
pub fn ModelName() -> impl IntoView {
    let tract = expect_context::<Tract>();
    let go_back = move |_| {
        let question = "The model that you built is not kept unless you export it. Go back to the built-in one?";
        if tract.built.read().is_none() || window().confirm_with_message(question).unwrap_or(false)
        {
            tract.use_model(Tract::BUILT_IN.into(), Model::built_in(), None);
        }
    };
    view! {
        <p class="model-name">
            <strong>{tract.model_name}</strong> " "
            <button class="link" hidden=move || tract.model_name.get() == Tract::BUILT_IN on:click=go_back>"Use the built-in model"</button>
        </p>
    }
}

#[component]
pub fn BuildCard() -> impl IntoView {
    let tract = expect_context::<Tract>();
    let (settings, extra) =
        (RwSignal::new(BuildSettings::default()), RwSignal::new_local(None::<File>));
    let chooser = StoredValue::new_local(
        document().create_element("input").ok().map(JsCast::unchecked_into::<HtmlInputElement>),
    );
    let choose_extra = move |_| {
        let Some(input) = chooser.get_value() else { return };
        let chosen = Closure::<dyn Fn(web_sys::Event)>::new(move |event| {
            extra.try_set(
                event_target::<HtmlInputElement>(&event).files().and_then(|files| files.get(0)),
            );
        });
        input.set_type("file");
        input.set_value("");
        input.set_onchange(Some(chosen.into_js_value().unchecked_ref()));
        input.click();
    };
    let removals =
        [(JawRemoval::Subtraction, "subtraction"), (JawRemoval::Correlation, "correlation")];
    view! {
        <details class="card">
            <summary>"Build a model from this corpus"</summary>
            <div class="settings">
                <div class="pair">
                    {labelled_choice(
                        "Modes to learn",
                        (1..=MAX_TONGUE_MODES).map(|count| (count, count.to_string())),
                        move || settings.get().tongue_modes,
                        move |count| settings.write().tongue_modes = count,
                    )}
                    {labelled_choice("Remove the jaw by", removals, move || settings.get().jaw_removal, move |way| settings.write().jaw_removal = way)}
                </div>
                <button title="The same speaker from another source. They are registered on the upper incisor." on:click=choose_extra>"Add extra frames…"</button>
                <Show when=move || extra.read().is_some()>
                    <p class="model-name">{move || extra.get().map(|file| file.name())} " " <button class="link" on:click=move |_| extra.set(None)>"Remove"</button></p>
                    <NumberField
                        label="Weight of each extra frame"
                        range=[0.01, 1e4]
                        value=move || Some(settings.get().extra_weight)
                        set=move |weight| settings.write().extra_weight = weight
                    />
                </Show>
                <button class="primary" disabled=move || tract.study.read().is_none() on:click=move |_| tract.build(settings.get(), extra.get())>"Build"</button>
                <p class="hint">"Open NAME.frames.csv together with NAME.csv to hold out whole recordings."</p>
            </div>
        </details>
    }
}
