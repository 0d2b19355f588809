//! How the contours were read, for the user to correct.

use kymotract::contours::{Articulator, Import, PointOrder};
use leptos::prelude::*;

use super::controls::{NumberField, choice, labelled_choice};
use crate::tract::Tract;

const LISTED_FINDINGS: usize = 200;

fn correct(tract: Tract, change: impl FnOnce(&mut Import)) {
    tract.import.update(change);
    tract.changed();
}

#[component]
pub fn ImportCard() -> impl IntoView {
    let tract = expect_context::<Tract>();
    let is_in_pixels =
        Memo::new(move |_| tract.corpus.read().as_ref().is_some_and(|corpus| corpus.is_in_pixels));
    let names = Memo::new(move |_| {
        tract.corpus.read().as_ref().map(|corpus| corpus.names.clone()).unwrap_or_default()
    });
    // A picture's y runs down, which mirrors it once more.
    let faces_right = move || {
        let is_mirrored = tract
            .import
            .read()
            .is_mirrored
            .or_else(|| Some(tract.study.get()?.speaker.is_mirrored()));
        is_mirrored.is_some_and(|is_mirrored| is_mirrored != is_in_pixels.get())
    };
    let face = move |right: bool| {
        correct(tract, |import| import.is_mirrored = Some(right != is_in_pixels.get()))
    };
    view! {
        <details class="card" class:asking=move || tract.lacks_scale() open>
            <summary>"Import"</summary>
            <div class="settings">
                <p class="caution" hidden=move || !tract.lacks_scale()>"These contours are in pixels. Give their scale to get results."</p>
                <div class="pair">
                    <NumberField
                        label="Scale (mm a unit)"
                        range=[0.0001, 1000.0]
                        value=move || tract.import.read().mm_per_unit.or((!is_in_pixels.get()).then_some(1.0))
                        set=move |mm| correct(tract, |import| import.mm_per_unit = Some(mm))
                    />
                    {labelled_choice("The face points", [(false, "left"), (true, "right")], faces_right, face)}
                </div>
                <div class="readings"><For each=move || names.get() key=String::clone let:name><ReadingRow name /></For></div>
                <Findings />
            </div>
        </details>
    }
}

#[component]
fn ReadingRow(name: String) -> impl IntoView {
    let tract = expect_context::<Tract>();
    let name = StoredValue::new(name);
    let articulator = move || {
        name.with_value(|name| {
            tract.import.read().articulators.get(name).copied().or(Articulator::from_name(name))
        })
    };
    let parts = Articulator::all().map(|part| (part, part.name().replace('_', " "))).collect();
    let is_reversed = move || {
        let chosen = tract
            .import
            .read()
            .orders
            .get(&name.get_value())
            .map(|&order| order == PointOrder::Reversed);
        let found = || {
            tract
                .study
                .get()?
                .speaker
                .readings
                .iter()
                .find(|reading| reading.name == name.get_value())
                .map(|r| 2 * r.reversed_frames > r.frames)
        };
        chosen.or_else(found).unwrap_or(false)
    };
    let set_part =
        move |part| correct(tract, |import| import.articulators.extend([(name.get_value(), part)]));
    let set_order = move |is_reversed: bool| {
        correct(tract, |import| {
            import.orders.extend([(
                name.get_value(),
                if is_reversed { PointOrder::Reversed } else { PointOrder::AsTraced },
            )])
        });
    };
    view! {
        <span title=name.get_value()>{name.get_value()}</span>
        {choice(format!("{} is", name.get_value()), parts, move || articulator().unwrap_or(Articulator::Unused), set_part)}
        {choice(format!("{} point order", name.get_value()), vec![(false, "in order".into()), (true, "reversed".into())], is_reversed, set_order)}
    }
}

#[component]
fn Findings() -> impl IntoView {
    let tract = expect_context::<Tract>();
    move || {
        let study = tract.study.get().filter(|study| !study.speaker.findings.is_empty())?;
        let findings = &study.speaker.findings;
        let item = |finding: &kymotract::contours::Finding| {
            let frame = finding.frame;
            view! { <li><button class="link" on:click=move |_| tract.frame.set(frame)>"Frame " {frame}</button> ": " {finding.text.clone()}</li> }
        };
        let more = findings
            .len()
            .checked_sub(LISTED_FINDINGS + 1)
            .map(|more| view! { <li>"and " {more + 1} " more"</li> });
        Some(view! {
            <details>
                <summary>{kymotract::base::number::counted(findings.len(), "slip")} " in the tracing"</summary>
                <ul class="findings">{findings.iter().take(LISTED_FINDINGS).map(item).collect_view()} {more}</ul>
            </details>
        })
    }
}
