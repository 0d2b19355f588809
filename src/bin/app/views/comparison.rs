//! The other method's fit of the same recording, and both methods' figures side by side.

use kymotract::figures::Layers;
use kymotract::folds::Method;
use kymotract::project::{Measure, Report, measures};
use leptos::prelude::*;

use super::kymogram::figure;
use super::measures::cell;
use super::plots::{Span, TimePlot};
use crate::session::Session;

const COMPARED: [&str; 5] =
    ["Edge error (ETE)", "Forecast ETE", "Withheld wall error", "Lag τ", "Upper gain ξ"];

#[component]
pub fn Comparison(layers: RwSignal<Layers>, whole_line: RwSignal<bool>) -> impl IntoView {
    let session = expect_context::<Session>();
    let table = move || {
        let (shown, other) = (session.report.get()?, session.other_fit.get()?);
        let reports = [Report::new(&other, shown.calibration), shown];
        let [other, shown] = reports.each_ref().map(compared);
        let heads = shown.iter().map(|measure| {
            let sides = if measure.values.len() == 2 { ", left and right" } else { "" };
            view! { <th scope="col" colspan=measure.values.len()>{measure.name} " " <small>{measure.unit} {sides}</small></th> }
        });
        let heads = heads.collect_view();
        let row = |method: Method, measures: Vec<Measure>| {
            let cells =
                measures.into_iter().flat_map(|measure| measure.values).map(cell).collect_view();
            view! { <tbody><tr><th scope="row">{method.name()}</th> {cells}</tr></tbody> }
        };
        Some(view! {
            <table>
                <thead><tr><td></td> {heads}</tr></thead>
                {row(reports[1].settings.fit.method, shown)} {row(reports[0].settings.fit.method, other)}
            </table>
        })
    };
    view! {
        <TimePlot
            class="kymogram"
            label="The same kymogram, fitted by the other method"
            span=Span::Zoomed
            analysis=session.other_fit
            draw=move |backend, scene| figure(scene, layers, whole_line).draw(backend)
            picture=Box::new(move |scene| figure(scene, layers, whole_line).raster())
        />
        <div class="measures comparison" role="group" aria-label="The two methods compared">{table}</div>
    }
}

fn compared(report: &Report) -> Vec<Measure> {
    let all: Vec<Measure> = measures(report).into_iter().flat_map(|group| group.measures).collect();
    COMPARED
        .iter()
        .filter_map(|name| all.iter().find(|measure| measure.name == *name).cloned())
        .collect()
}
