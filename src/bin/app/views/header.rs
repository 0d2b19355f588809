//! The bar on top: the two workspaces, what is open, and the ways in and out.

use kymotract::job::Analysis;
use kymotract::project::{Calibration, Report, cycles_csv, edges_csv};
use leptos::prelude::*;

use super::opening::Pickers;
use super::tract::ExportMenu;
use super::welcome::SampleMenu;
use crate::download::download;
use crate::files::Input;
use crate::session::Tab;
use crate::tract::Tract;

#[component]
pub fn Header() -> impl IntoView {
    let (tract, pickers) = (expect_context::<Tract>(), expect_context::<Pickers>());
    let session = tract.session;
    let in_folds = move || session.tab.get() == Tab::Folds;
    let title = move || {
        let folds = session
            .opened
            .get()
            .map(|opened| (opened.input.title(), matches!(*opened.input, Input::Sample(_))));
        let (title, is_simulated) =
            if in_folds() { folds } else { tract.title.get().map(|title| (title, false)) }?;
        Some(
            view! { <span class="title">{title}</span> {is_simulated.then(|| view! { <span class="badge">"Simulated"</span> })} },
        )
    };
    let tab = move |tab: Tab, label: &'static str| {
        view! { <button aria-pressed=move || (session.tab.get() == tab).to_string() on:click=move |_| session.tab.set(tab)>{label}</button> }
    };
    let folds_unready = move || session.job.read().is_some() || session.analysis.read().is_none();
    let save_folds = move |suffix: &str, write: fn(&Analysis, Calibration) -> String| {
        if let Some((opened, analysis)) = session.opened.get().zip(session.analysis.get()) {
            download(
                session,
                &format!("{}-{suffix}", opened.input.stem()),
                &write(&analysis, session.calibration.get()),
            );
        }
    };
    let save_summary = move |_| match in_folds() {
        true => save_folds("summary.json", |analysis, calibration| {
            Report::new(analysis, calibration).to_json()
        }),
        false => tract.save_summary(),
    };
    view! {
        <header>
            <img src="icon.svg" alt="" width="26" height="26" />
            <h1>"Kymotract"</h1>
            <nav class="segments" aria-label="Workspace">{tab(Tab::Folds, "Folds")} {tab(Tab::Tract, "Tract")}</nav>
            <div class="opened">{title}</div>
            <div class="group" hidden=move || in_folds() && session.opened.read().is_none()>
                <button on:click=move |_| pickers.pick_files()>"Open…"</button>
                <button on:click=move |_| pickers.pick_folder()>"Folder…"</button>
                <Show when=in_folds><SampleMenu /></Show>
            </div>
            <div class="group" role="group" aria-label="Downloads">
                <Show when=in_folds fallback=ExportMenu>
                    <button class="download" disabled=folds_unready on:click=move |_| save_folds("edges.csv", edges_csv)>"Edges CSV"</button>
                    <button class="download" disabled=folds_unready on:click=move |_| save_folds("cycles.csv", cycles_csv)>"Cycles CSV"</button>
                </Show>
                <button class="download" disabled=move || if in_folds() { folds_unready() } else { !tract.is_ready() } on:click=save_summary>
                    "JSON"
                </button>
            </div>
        </header>
    }
}
