//! The bar on top: what is open, and the ways in and out.

use kymotract::Error;
use kymotract::job::Analysis;
use kymotract::project::{Calibration, Report, cycles_csv, edges_csv};
use leptos::prelude::*;

use super::opening::Pickers;
use crate::download::download;
use crate::files::Input;
use crate::messages::describe;
use crate::session::Session;

#[component]
pub fn Header() -> impl IntoView {
    let (session, pickers) = (expect_context::<Session>(), expect_context::<Pickers>());
    let title = move || {
        let input = session.opened.get()?.input;
        let badge = matches!(*input, Input::Sample(_))
            .then(|| view! { <span class="badge">"Simulated"</span> });
        Some(view! { <span class="title">{input.title()}</span> {badge} })
    };
    let actions = move || {
        view! {
            <div class="group">
                <button on:click=move |_| pickers.pick_files()>"Open…"</button>
                <button on:click=move |_| pickers.pick_folder()>"Folder…"</button>
                <super::welcome::SampleMenu />
            </div>
        }
    };
    view! {
        <header>
            <img src="icon.svg" alt="" width="26" height="26" />
            <h1>"Kymotract"</h1>
            <div class="opened">{title}</div>
            <Show when=move || session.opened.read().is_some()>{actions}</Show>
            <div class="group" role="group" aria-label="Downloads">
                <Download label="Edges CSV" suffix="edges.csv" media_type="text/csv" write=edges_csv />
                <Download label="Cycles CSV" suffix="cycles.csv" media_type="text/csv" write=cycles_csv />
                <Download label="JSON" suffix="summary.json" media_type="application/json" write=summary_json />
            </div>
        </header>
    }
}

fn summary_json(analysis: &Analysis, calibration: Calibration) -> String {
    Report::new(analysis, calibration).to_json()
}

#[component]
fn Download(
    label: &'static str,
    suffix: &'static str,
    media_type: &'static str,
    write: fn(&Analysis, Calibration) -> String,
) -> impl IntoView {
    let session = expect_context::<Session>();
    let save = move |_| {
        let Some((opened, analysis)) = session.opened.get().zip(session.analysis.get()) else {
            return;
        };
        let name = format!("{}-{suffix}", opened.input.stem());
        if let Err(thrown) =
            download(&name, media_type, &write(&analysis, session.calibration.get()))
        {
            session.refuse(Error::System(format!("The download failed: {}.", describe(&thrown))));
        }
    };
    let is_unready = move || session.job.read().is_some() || session.analysis.read().is_none();
    view! { <button class="download" disabled=is_unready on:click=save>{label}</button> }
}
