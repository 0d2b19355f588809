//! The table of measures, and the notes on them.

use kymotract::folds::Method;
use kymotract::project::{Inference, Measure, MeasureGroup, Value, measures};
use leptos::prelude::*;

use crate::session::Session;

#[component]
pub fn MeasuresCard() -> impl IntoView {
    let session = expect_context::<Session>();
    move || {
        let report = session.report.get()?;
        let about_method = match report.settings.fit.method {
            Method::TwoStage => "They allow for error in the model.",
            Method::Paper => {
                "“Best” is the likeliest particle. The paper's figures vary with the seed."
            }
        };
        let groups = measures(&report);
        Some(view! {
            <section class="card measures" aria-label="Measures">
                {groups.map(table)}
                <p class="hint">"Ranges are 90% credible intervals. " {about_method} " Where the data do not identify a quantity, its range stands in place of an estimate."</p>
            </section>
        })
    }
}

fn table(group: MeasureGroup) -> impl IntoView {
    let columns = if group.is_per_fold { 2 } else { 1 };
    let sides = match group.is_per_fold {
        true => view! { <th scope="col" class="left">"Left"</th> <th scope="col" class="right">"Right"</th> }.into_any(),
        false => view! { <td></td> }.into_any(),
    };
    let rows = move |measure: Measure| {
        view! {
            <tbody>
                <tr>
                    <th scope="row">{measure.name} " " <small>{measure.unit}</small></th>
                    {measure.values.into_iter().map(cell).collect_view()}
                </tr>
                <tr>
                    <td class="hint" colspan=columns + 1>{measure.explanation}</td>
                </tr>
            </tbody>
        }
    };
    view! {
        <table>
            <thead>
                <tr><th scope="col">{group.title}</th> {sides}</tr>
            </thead>
            {group.measures.into_iter().map(rows).collect_view()}
        </table>
    }
}

pub fn cell(value: Value) -> impl IntoView {
    let is_unidentified =
        value.inference.as_ref().is_some_and(|inference| !inference.is_identified);
    let (main, below) = match value.inference {
        None => (value.text, [None, None]),
        Some(Inference { interval, best, is_identified }) => {
            let best = best.map(|best| format!("best {best}"));
            match is_identified {
                true => (value.text, [Some(interval), best]),
                false => (interval, [best, Some("not identified".into())]),
            }
        }
    };
    view! {
        <td class="value" class:unidentified=is_unidentified>
            {main}
            {below.into_iter().flatten().map(|text| view! { <small>{text}</small> }).collect_view()}
        </td>
    }
}

#[component]
pub fn NotesCard() -> impl IntoView {
    let session = expect_context::<Session>();
    let notes = move || {
        session.report.read().as_ref().map(|report| report.notes.clone()).unwrap_or_default()
    };
    view! {
        <section class="card notes" hidden=move || notes().is_empty()>
            <h2>"Notes"</h2>
            <ul>{move || notes().into_iter().map(|note| view! { <li>{note}</li> }).collect_view()}</ul>
        </section>
    }
}
