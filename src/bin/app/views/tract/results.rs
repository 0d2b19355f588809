//! The numbers: of the shape on screen, and of the whole corpus.

use kymotract::acoustics::{AreaRule, narrowest};
use kymotract::base::number::significant;
use kymotract::figures::tract::draw_vowel_chart;
use kymotract::job::tract::{Acoustics, TubeSettings};
use kymotract::tract::airway::{Ends, Larynx};
use leptos::prelude::*;

use super::ShownMemo;
use super::charts::{Figure, with_acoustics};
use super::controls::{Slider, labelled_choice};
use crate::tract::Tract;

fn rows(rows: Vec<(&'static str, String)>) -> impl IntoView {
    let row = |(name, value)| view! { <tr><th scope="row">{name}</th> <td>{value}</td></tr> };
    view! { <table class="numbers"><tbody>{rows.into_iter().map(row).collect_view()}</tbody></table> }
}

fn formant_table(acoustics: &Acoustics) -> Option<impl IntoView + use<>> {
    let (formants, spread_hz) = acoustics.formants.zip(acoustics.spread_hz())?;
    let row = |k: usize| {
        view! {
            <tr>
                <th scope="row">"F" {k + 1}</th>
                <td><strong>{format!("{:.0}", formants[k].hz)}</strong></td>
                <td>{format!("{:.0}", formants[k].bandwidth_hz)}</td>
                <td>{format!("{:.0}–{:.0}", spread_hz[k][0], spread_hz[k][1])}</td>
            </tr>
        }
    };
    Some(view! {
        <table class="numbers formants">
            <thead><tr><td></td> <th scope="col">"Hz"</th> <th scope="col">"Bandwidth"</th> <th scope="col">"Over area rules"</th></tr></thead>
            <tbody>{(0..formants.len()).map(row).collect_view()}</tbody>
        </table>
    })
}

#[component]
pub fn ShapeCard() -> impl IntoView {
    let (tract, shown) = (expect_context::<Tract>(), expect_context::<ShownMemo>());
    let corpus_hz = Memo::new(move |_| {
        let study = tract.study.get().filter(|_| !tract.shows_model.get());
        study
            .iter()
            .flat_map(|study| &study.summaries)
            .filter_map(|summary| summary.ok()?)
            .map(|hz| [hz[0], hz[1]])
            .collect::<Vec<_>>()
    });
    let rule = Memo::new(move |_| tract.tube_settings.get().area_rule);
    let vowels_hz = Memo::new(move |_| {
        let (model, settings) =
            (tract.model.get(), TubeSettings { area_rule: rule.get(), ..TubeSettings::default() });
        let formants = |coefficients: &[f64]| {
            Acoustics::of(&model.shape(coefficients), Larynx::default(), settings).ok()?.formants
        };
        let presets = model
            .presets
            .iter()
            .filter_map(|preset| Some((preset.name.clone(), formants(&preset.coefficients)?)));
        presets.map(|(name, formants)| (name, [formants[0].hz, formants[1].hz])).collect::<Vec<_>>()
    });
    let caution = move || match shown.read().as_ref().map(|shown| &shown.acoustics) {
        None => Some("This frame has no result.".to_owned()),
        Some(Err(failure)) => Some(format!("No sound centerline: {failure}.")),
        Some(Ok(acoustics)) => acoustics
            .formants
            .is_none()
            .then(|| "The tract is closed, so it has no formants.".into()),
    };
    let geometry = move || {
        let shown = shown.read();
        let (mut measures, shown) = (Vec::new(), shown.as_ref()?);
        if let Ok(Acoustics { airway, tubes, .. }) = &shown.acoustics {
            measures.push(("Length", format!("{:.1} cm", airway.length_mm() / 10.0)));
            measures.extend(narrowest(tubes).map(|(k, cm)| {
                ("Narrowest", format!("{:.2} cm², {cm:.1} cm from the glottis", tubes[k].area_cm2))
            }));
            measures.extend(airway.walls.cavity.map(|cavity| {
                ("Sublingual cavity", format!("{:.1} cm³", cavity.volume_cm3(rule.get())))
            }));
        }
        measures.extend(
            shown
                .fit
                .as_ref()
                .map(|fit| ("Tongue error", format!("{:.2} mm", fit.tongue_error_mm))),
        );
        Some(rows(measures))
    };
    view! {
        <section class="card" aria-label="This shape">
            <Figure
                class="vowels"
                label="The vowel chart. The box spans the area rules, and letters mark the model's presets."
                draw=move |backend, sheet| with_acoustics(shown, |now| draw_vowel_chart(backend, sheet, now, &corpus_hz.read(), &vowels_hz.read()))
            />
            <div class="shape-numbers">
                {move || caution().map(|text| view! { <p class="caution">{text}</p> })}
                {move || with_acoustics(shown, |acoustics| acoustics.and_then(formant_table))}
                {geometry}
            </div>
        </section>
    }
}

#[component]
pub fn TubesCard() -> impl IntoView {
    let tract = expect_context::<Tract>();
    let settings = tract.tube_settings;
    let change = move |change: &dyn Fn(&mut TubeSettings)| {
        settings.update(change);
        tract.changed();
    };
    let range = [-Ends::MAX_MM, Ends::MAX_MM];
    let rules = AreaRule::ALL.map(|rule| (rule, rule.name()));
    view! {
        <section class="card settings" aria-label="Tubes">
            {labelled_choice("Width-to-area rule", rules, move || settings.get().area_rule, move |rule| change(&|s| s.area_rule = rule))}
            <Slider label="Glottis end, lower (mm)" range step=0.5 value=move || settings.get().ends.glottis_mm set=move |mm| change(&|s| s.ends.glottis_mm = mm) />
            <Slider label="Lip end, further (mm)" range step=0.5 value=move || settings.get().ends.lips_mm set=move |mm| change(&|s| s.ends.lips_mm = mm) />
        </section>
    }
}

#[component]
pub fn CorpusCard() -> impl IntoView {
    let tract = expect_context::<Tract>();
    move || {
        let study = tract.study.get()?;
        let tubes = &study.tubes;
        let mut measures = vec![(
            "Frames",
            format!(
                "{}: {} closed, {} failed",
                tubes.frames, tubes.closed_frames, tubes.failed_frames
            ),
        )];
        measures.extend(tubes.mean_length_cm.map(|cm| ("Mean length", format!("{cm:.1} cm"))));
        measures.extend(tubes.area_rule_spread_percent.map(|spread| {
            ("Area rules move", format!("F1 by {:.0}%, F2 by {:.0}%", spread[0], spread[1]))
        }));
        if let Ok(fit) = &study.fit {
            measures
                .push(("Mean tongue error", format!("{} mm", significant(fit.tongue_error_mm, 2))));
            measures.push((
                "Unlearned control",
                format!("{} mm", significant(fit.control_error_mm, 2)),
            ));
        }
        let is_left_stale = move || tract.is_stale.get() && tract.session.job.read().is_none();
        Some(view! {
            <section class="card notes" class:stale=tract.is_stale>
                <h2>"The whole corpus" <button class="link" hidden=move || !is_left_stale() on:click=move |_| tract.changed()>"Out of date: update"</button></h2>
                {rows(measures)}
                <ul>{study.notes().into_iter().map(|note| view! { <li>{note}</li> }).collect_view()}</ul>
            </section>
        })
    }
}
