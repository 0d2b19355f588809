//! The settings that decide the result. Changing one analyses the recording again.

use kymotract::folds::Method;
use kymotract::job::{FrameRange, Origin, Settings};
use kymotract::kymogram::TimeAxis;
use kymotract::{Error, Result};
use leptos::prelude::*;

use crate::session::Session;
use crate::timeline::Timeline;

#[component]
pub fn SettingsCard(is_video: bool) -> impl IntoView {
    let session = expect_context::<Session>();
    let settings = session.settings;
    let new_seed = move |_| match getrandom::u32() {
        Ok(random) => session.change(|settings| settings.fit.seed = u64::from(random % 1_000_000)),
        Err(cause) => {
            session.refuse(Error::System(format!("The browser gave no random number: {cause}.")))
        }
    };
    // The box stays ticked while the other fit is on its way.
    let is_comparing = RwSignal::new(false);
    Effect::new(move |_| session.job.read().is_none().then(|| is_comparing.set(false)));
    let compare = move |event| {
        is_comparing.set(event_target_checked(&event));
        session.compare(is_comparing.get());
    };
    let choose_method = move |event| {
        let chosen =
            Method::BOTH.into_iter().find(|method| method.name() == event_target_value(&event));
        session
            .change(|settings| settings.fit = settings.fit.with_method(chosen.unwrap_or_default()));
    };
    view! {
        <section class="card settings">
            <h2>"Analysis"</h2>
            {is_video.then(LineSetting)}
            <TimeAxisSetting />
            <RangeSetting />
            <label class="check">
                <input
                    type="checkbox"
                    prop:checked=move || settings.read().flip
                    on:change=move |event| session.change(|settings| settings.flip = event_target_checked(&event))
                />
                "Swap left and right"
            </label>
            <label class="field">
                <span>"Method"</span>
                <select prop:value=move || settings.read().fit.method.name() on:change=choose_method>
                    {Method::BOTH.map(|method| view! { <option value=method.name()>{method.name()}</option> })}
                </select>
            </label>
            <label class="check">
                <input
                    type="checkbox"
                    disabled=move || session.job.read().is_some() || session.analysis.read().is_none()
                    prop:checked=move || session.other_fit.read().is_some() || is_comparing.get()
                    on:change=compare
                />
                "Show both methods"
            </label>
            <div class="pair with-action">
                <Field
                    label="Particles"
                    text=Signal::derive(move || settings.read().fit.particles.to_string())
                    apply=|text, settings| whole_number(text).map(|count| settings.fit.particles = count)
                />
                <Field
                    label="Seed"
                    text=Signal::derive(move || settings.read().fit.seed.to_string())
                    apply=|text, settings| whole_number(text).map(|seed| settings.fit.seed = seed)
                />
                <button title="Fit again with a random seed" on:click=new_seed>"New"</button>
            </div>
        </section>
    }
}

#[component]
fn LineSetting() -> impl IntoView {
    let session = expect_context::<Session>();
    let line = move || {
        let (asked, used) = (
            session.settings.read().line,
            session.report.read().as_ref().and_then(|report| report.line),
        );
        if session.job.read().is_some() { asked.or(used) } else { used.or(asked) }
    };
    view! {
        <div class="with-action">
            <Field
                label="Scan line (x1,y1,x2,y2)"
                text=Signal::derive(move || line().map(|line| line.to_string()).unwrap_or_default())
                apply=|text, settings| text.parse().map(|line| settings.line = Some(line))
            />
            <button
                title="Find the glottis and its middle again"
                disabled=move || session.settings.read().line.is_none()
                on:click=move |_| session.change(|settings| settings.line = None)
            >
                "Auto"
            </button>
        </div>
    }
}

#[component]
fn TimeAxisSetting() -> impl IntoView {
    let session = expect_context::<Session>();
    let axis = Memo::new(move |_| match session.analysis.get()?.origin {
        Origin::Kymogram(found) => Some(session.settings.read().time_axis.unwrap_or(found)),
        _ => None,
    });
    let choose = move |event| {
        let axis =
            if event_target_value(&event) == "right" { TimeAxis::Right } else { TimeAxis::Down };
        session.change(|settings| (settings.time_axis, settings.frames) = (Some(axis), None));
    };
    view! {
        <Show when=move || axis.read().is_some()>
            <label class="field">
                <span>"In the picture, time runs"</span>
                <select prop:value=move || if axis.get() == Some(TimeAxis::Right) { "right" } else { "down" } on:change=choose>
                    <option value="right">"rightward"</option>
                    <option value="down">"downward"</option>
                </select>
            </label>
        </Show>
    }
}

#[component]
fn RangeSetting() -> impl IntoView {
    let (session, timeline) = (expect_context::<Session>(), expect_context::<Timeline>());
    let range = Memo::new(move |_| {
        let frames = timeline.frames.get();
        let is_pending = session.job.read().is_some() || session.analysis.read().is_none();
        session
            .settings
            .read()
            .frames
            .filter(|_| is_pending)
            .unwrap_or(FrameRange { first: frames.start, last: frames.end.saturating_sub(1) })
    });
    view! {
        <div class="pair with-action">
            <Field
                label="First frame"
                text=Signal::derive(move || range.get().first.to_string())
                apply=move |text, settings| whole_number(text).map(|first| settings.frames = Some(FrameRange { first, ..range.get() }))
            />
            <Field
                label="Last frame"
                text=Signal::derive(move || range.get().last.to_string())
                apply=move |text, settings| whole_number(text).map(|last| settings.frames = Some(FrameRange { last, ..range.get() }))
            />
            <button
                title="Analyse the whole recording"
                disabled=move || session.settings.read().frames.is_none()
                on:click=move |_| session.change(|settings| settings.frames = None)
            >
                "All"
            </button>
        </div>
    }
}

fn whole_number<T: std::str::FromStr>(text: &str) -> Result<T> {
    let digits: String = text.split_whitespace().collect();
    digits.parse().map_err(|_| {
        Error::Setting(format!("“{}” is not a whole number from 0, in digits alone.", text.trim()))
    })
}

/// A setting as text. It always goes back to showing what is in force.
#[component]
pub fn Field(
    label: &'static str,
    text: Signal<String>,
    apply: impl Fn(&str, &mut Settings) -> Result<()> + 'static,
) -> impl IntoView {
    let session = expect_context::<Session>();
    // Without the memo, a result that arrives would wipe what is being typed here.
    let text = Memo::new(move |_| text.get());
    let commit = move |event| {
        let input: web_sys::HtmlInputElement = event_target(&event);
        session.change(|settings| {
            apply(&input.value(), settings).unwrap_or_else(|error| session.refuse(error))
        });
        input.set_value(&text.get());
    };
    view! {
        <label class="field">
            <span>{label}</span>
            <input prop:value=text spellcheck="false" on:change=commit />
        </label>
    }
}
