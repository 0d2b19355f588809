//! The running job's progress, and the last problem.

use leptos::prelude::*;

use crate::session::{Problem, Session};

#[component]
pub fn Status() -> impl IntoView {
    let session = expect_context::<Session>();
    let is_running = Memo::new(move |_| session.job.read().is_some());
    let label = move || {
        let job = session.job.get()?;
        Some(
            job.title.map(|title| title + ": ").unwrap_or_default()
                + job.progress.stage.name()
                + "…",
        )
    };
    let share = move || session.job.read().as_ref().map_or(0.0, |job| job.progress.share);
    view! {
        <div class="status">
            <Show when=move || is_running.get()>
                <div class="toast">
                    <span role="status">{label}</span>
                    <progress max="1" value=share aria-label="Progress"></progress>
                    <button on:click=move |_| session.cancel()>"Cancel"</button>
                </div>
            </Show>
            {move || session.problem.get().map(|problem| view! { <ProblemToast problem /> })}
        </div>
    }
}

#[component]
fn ProblemToast(problem: Problem) -> impl IntoView {
    let session = expect_context::<Session>();
    let heading = problem.title.map(|title| view! { <strong>"Not analysed: " {title}</strong> });
    let is_kept = session.analysis.read_untracked().is_some();
    let by_hand = problem.unanalysed.map(|opened| {
        let opened = StoredValue::new_local(opened);
        view! { <button on:click=move |_| session.show(opened.get_value(), None)>"Place the line by hand"</button> }
    });
    view! {
        <div class="toast problem">
            <div role="alert">
                {heading} <p>{problem.error.to_string()}</p>
                {is_kept.then(|| view! { <p class="hint">"The result on screen is unchanged."</p> })}
            </div>
            {by_hand}
            <button on:click=move |_| session.problem.set(None)>"Dismiss"</button>
        </div>
    }
}
