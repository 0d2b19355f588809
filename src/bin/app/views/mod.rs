//! The page's views. Each finds the session, and in the workspace the timeline, as context.

mod calibration;
mod comparison;
mod edits;
mod header;
mod kymogram;
mod measures;
mod opening;
mod plots;
mod scan_line;
mod settings;
mod status;
mod tract;
mod video;
mod welcome;

use std::rc::Rc;

use leptos::prelude::*;

use crate::canvas::watch_theme;
use crate::session::{Opened, Session, Tab};
use crate::timeline::Timeline;

#[component]
pub fn App() -> impl IntoView {
    let session = Session::new();
    provide_context(session);
    provide_context(watch_theme());
    let tract = crate::tract::Tract::new(session);
    provide_context(tract);
    let pickers = opening::Pickers::provide(tract);
    request_animation_frame(move || session.warm_up());
    window_event_listener(leptos::ev::beforeunload, move |event| {
        if session.has_edits() {
            event.prevent_default();
        }
    });

    let is_loading_another =
        Memo::new(move |_| session.job.read().as_ref().is_some_and(|job| job.title.is_some()));
    let identity = move || session.opened.get().map(|opened| Rc::as_ptr(&opened.input) as usize);
    let workspace = move |_| {
        session
            .opened
            .get_untracked()
            .map(|opened| view! { <Workspace opened is_stale=is_loading_another /> })
    };
    view! {
        <header::Header />
        <opening::DropTarget pickers />
        <status::Status />
        <main hidden=move || session.tab.get() != Tab::Folds>
            <Show when=move || session.opened.read().is_none()><welcome::Welcome /></Show>
            // Keyed, since otherwise the elements would be reused, with what was typed into them.
            <For each=identity key=|identity| *identity children=workspace />
        </main>
        <Show when=move || session.tab.get() == Tab::Tract>
            <main inert=is_loading_another><tract::TractWorkspace /></main>
        </Show>
    }
}

/// Built anew for each input, so nothing of one recording's view outlives it.
#[component]
fn Workspace(opened: Opened, is_stale: Memo<bool>) -> impl IntoView {
    let session = expect_context::<Session>();
    provide_context(Timeline::new(session));
    let has_result = Memo::new(move |_| session.analysis.read().is_some());
    let is_video = opened.video.is_some();
    let video = opened.video.map(|info| view! { <video::VideoCard input=opened.input info /> });
    let without_result = || {
        view! {
            <section class="card empty">
                <h2>"No result yet"</h2>
                <p>"Drag the scan line across the glottis, or choose the frames in which the folds vibrate."</p>
            </section>
        }
    };
    view! {
        <div class="workspace" inert=is_stale>
            <div class="column inputs">{video} <settings::SettingsCard is_video />
                <Show when=move || has_result.get()><edits::EditsCard /></Show>
            </div>
            <div class="column figures">
                <Show when=move || has_result.get() fallback=without_result>
                    <kymogram::KymogramCard />
                    <plots::ParametersCard />
                    <measures::NotesCard />
                </Show>
            </div>
            <calibration::CalibrationCard />
            <measures::MeasuresCard />
        </div>
    }
}
