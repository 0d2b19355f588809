//! The user's corrections and exclusions, as text. The kymogram's tools make the same edits.

use kymotract::base::number::{counted, parse_decimal};
use kymotract::kymogram::{FrameRange, Side};
use kymotract::{Error, Result};
use leptos::prelude::*;

use super::settings::Field;
use crate::session::Session;
use crate::timeline::Timeline;

#[component]
pub fn EditsCard() -> impl IntoView {
    let (session, timeline) = (expect_context::<Session>(), expect_context::<Timeline>());
    let edits = Memo::new(move |_| session.settings.read().edits.clone());
    let edge = move |side: Side, label: &'static str| {
        let seen_px = move || {
            Some(session.analysis.get()?.cues.edges_px.get(timeline.offset())?[side as usize])
        };
        view! {
            <Field
                label
                text=Signal::derive(move || seen_px().map(|px| px.to_string()).unwrap_or_default())
                apply=move |text, settings| {
                    let (px, frame) = (pixels(text)?, timeline.offset());
                    if let Some(analysis) = session.analysis.get() {
                        let column = analysis.origin_px(frame) + side.outward() * px;
                        settings.edits.correct(&[analysis.correction(frame, side, column)]);
                    }
                    Ok(())
                }
            />
        }
    };
    let exclusion = move |range: FrameRange| {
        let restore = move |_| {
            session.change(|settings| settings.edits.excluded.retain(|other| *other != range))
        };
        let frames = format!("{} to {}", range.first, range.last);
        view! {
            <li>
                <span>{format!("Frames {frames} excluded")}</span>
                <button aria-label=format!("Restore frames {frames}") on:click=restore>"Restore"</button>
            </li>
        }
    };
    let corrections = move || {
        let count = Some(edits.read().corrections.len()).filter(|&count| count > 0)?;
        Some(view! {
            <li>
                <span title="Moving the scan line drops them. Undo brings them back.">{counted(count, "edge")} " corrected"</span>
                <button aria-label="Restore all edges" on:click=move |_| session.change(|settings| settings.edits.corrections.clear())>"Restore"</button>
            </li>
        })
    };
    view! {
        <section class="card settings edits">
            <h2>"Edits" <small>"Edges in frame " {move || timeline.cursor.get()}</small></h2>
            <div class="pair">{edge(Side::Left, "Left edge (px)")} {edge(Side::Right, "Right edge (px)")}</div>
            <Field
                label="Exclude frames (first:last)"
                text=Signal::stored(String::new())
                apply=|text, settings| text.parse().map(|range| settings.edits.excluded.push(range))
            />
            <ul hidden=move || edits.read().is_empty()>
                {corrections} {move || edits.get().excluded.into_iter().map(exclusion).collect_view()}
            </ul>
        </section>
    }
}

fn pixels(text: &str) -> Result<f32> {
    let px = parse_decimal(text).map(|px| px as f32);
    px.ok_or_else(|| {
        Error::Setting(format!("“{}” is not a number of pixels from the midline.", text.trim()))
    })
}
