//! Asks for the capture rate and the scale. Results never wait for either.

use kymotract::Result;
use kymotract::project::{Calibration, parse_capture_fps, parse_mm_per_px};
use leptos::prelude::*;

use crate::session::Session;

#[component]
pub fn CalibrationCard() -> impl IntoView {
    let session = expect_context::<Session>();
    let lacks_rate = move || session.calibration.read().capture_fps.is_none();
    view! {
        <section class="card units" class:asking=lacks_rate aria-label="Units">
            <div class="pair">
                <Unit label="Capture rate" unit="frames/s" parse=parse_capture_fps field=|c| &mut c.capture_fps />
                <Unit label="Scale" unit="mm/px" parse=parse_mm_per_px field=|c| &mut c.mm_per_px />
            </div>
            <p class="hint">
                {move || match lacks_rate() {
                    true => "How fast did the camera film? A file's own rate is often not the camera's. Enter it to get Hz and ms.",
                    false => "The rate and the scale change only the units. The fit stays the same.",
                }}
            </p>
        </section>
    }
}

/// Takes effect while it is typed, but complains only once the user has finished.
#[component]
fn Unit(
    label: &'static str,
    unit: &'static str,
    parse: fn(&str) -> Result<f64>,
    field: fn(&mut Calibration) -> &mut Option<f64>,
) -> impl IntoView {
    let session = expect_context::<Session>();
    let complaint = RwSignal::new(None::<String>);
    let initial = field(&mut session.calibration.get_untracked()).map(|value| value.to_string());
    let apply = move |text: &str| {
        let parsed = (!text.trim().is_empty()).then(|| parse(text)).transpose();
        session
            .calibration
            .update(|calibration| *field(calibration) = parsed.clone().unwrap_or_default());
        complaint.set(None);
        parsed.err().map(|error| error.to_string())
    };
    view! {
        <label class="field">
            <span>{label} " " <small>{unit}</small></span>
            <input
                inputmode="decimal"
                placeholder="unknown"
                value=initial
                aria-invalid=move || complaint.read().is_some().to_string()
                on:input=move |event| drop(apply(&event_target_value(&event)))
                on:change=move |event| complaint.set(apply(&event_target_value(&event)))
            />
        </label>
        {move || complaint.get().map(|text| view! { <p class="complaint" role="alert">{text}</p> })}
    }
}
