//! The table of measures, and the notes on them.

use kymotract::project::{Inference, Measure, MeasureGroup, Value, measures};
use leptos::prelude::*;

use crate::session::Session;

#[component]
pub fn MeasuresCard() -> impl IntoView {
    let session = expect_context::<Session>();
    move || {
        let groups = measures(session.report.read().as_ref()?);
        Some(view! {
            <section class="card measures" aria-label="Measures">
                {groups.map(table)}
                <p class="hint">"Ranges are 90% credible intervals. “Best” is the likeliest particle. Where the data do not identify a parameter, its range stands in place of an estimate. Figures of the fit vary with the seed, most of all in short recordings."</p>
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

fn cell(value: Value) -> impl IntoView {
    let is_unidentified =
        value.inference.as_ref().is_some_and(|inference| !inference.is_identified);
    let (main, below) = match value.inference {
        None => (value.text, Vec::new()),
        Some(Inference { interval, best, is_identified }) => {
            let best = format!("best {best}");
            match is_identified {
                true => (value.text, vec![interval, best]),
                false => (interval, vec![best, "not identified".into()]),
            }
        }
    };
    view! {
        <td class="value" class:unidentified=is_unidentified>
            {main}
            {below.into_iter().map(|text| view! { <small>{text}</small> }).collect_view()}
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
