//! Small controls that the tract's cards share.

use kymotract::base::number::parse_decimal;
use leptos::prelude::*;

#[component]
pub fn Slider(
    #[prop(into)] label: String,
    range: [f64; 2],
    step: f64,
    #[prop(into)] value: Signal<f64>,
    set: impl Fn(f64) + 'static,
) -> impl IntoView {
    let decimals = if step < 0.1 { 2 } else { usize::from(step < 1.0) };
    view! {
        <label class="slider">
            <span>{label}</span>
            <small aria-hidden="true">{move || format!("{:.decimals$}", value.get() + 0.0).replace('-', "−")}</small>
            <input
                type="range"
                min=range[0]
                max=range[1]
                step=step
                prop:value=move || value.get()
                on:input=move |event| parse_decimal(&event_target_value(&event)).into_iter().for_each(&set)
            />
        </label>
    }
}

/// What is typed takes effect only if it is a number in range. The box then shows what is in force.
#[component]
pub fn NumberField(
    label: &'static str,
    range: [f64; 2],
    #[prop(into)] value: Signal<Option<f64>>,
    set: impl Fn(f64) + 'static,
) -> impl IntoView {
    let session = expect_context::<crate::session::Session>();
    let text = Memo::new(move |_| value.get().map(|number| number.to_string()).unwrap_or_default());
    let commit = move |event| {
        let input: web_sys::HtmlInputElement = event_target(&event);
        match parse_decimal(&input.value()).filter(|number| (range[0]..=range[1]).contains(number))
        {
            Some(number) => set(number),
            None => session.refuse(kymotract::Error::Setting(format!(
                "{label} must be a number from {} to {}.",
                range[0], range[1]
            ))),
        }
        input.set_value(&text.get());
    };
    view! {
        <label class="field">
            <span>{label}</span>
            <input inputmode="decimal" placeholder="unknown" prop:value=text on:change=commit />
        </label>
    }
}

/// A menu of values, each with its text.
pub fn choice<T: Clone + PartialEq + Send + Sync + 'static>(
    label: String,
    options: Vec<(T, String)>,
    value: impl Fn() -> T + Clone + Send + Sync + 'static,
    set: impl Fn(T) + 'static,
) -> impl IntoView {
    let values: Vec<T> = options.iter().map(|option| option.0.clone()).collect();
    let choose = move |event| {
        let index = event_target::<web_sys::HtmlSelectElement>(&event).selected_index();
        values.get(index as usize).cloned().into_iter().for_each(&set);
    };
    let option = move |(option, text): (T, String)| {
        let value = value.clone();
        view! { <option prop:selected=move || value() == option>{text}</option> }
    };
    view! { <select aria-label=label on:change=choose>{options.into_iter().map(option).collect_view()}</select> }.into_any()
}

pub fn labelled_choice<T: Clone + PartialEq + Send + Sync + 'static>(
    label: &'static str,
    options: impl IntoIterator<Item = (T, impl Into<String>)>,
    value: impl Fn() -> T + Clone + Send + Sync + 'static,
    set: impl Fn(T) + 'static,
) -> AnyView {
    let options = options.into_iter().map(|(value, text)| (value, text.into())).collect();
    view! { <label class="field"><span>{label}</span> {choice(label.into(), options, value, set)}</label> }.into_any()
}
