//! Area function, spectrum, vowel chart, and held-out error.

use plotters::style::Color;
use plotters_backend::DrawingBackend;

use crate::acoustics::{AreaRule, Losses, Resonator, Tube, narrowest};
use crate::figures::plot::{Axis, Drawn, Key, Plot, Sheet, Stroke};
use crate::figures::theme;
use crate::job::tract::Acoustics;
use crate::tract::build::HeldOut;

const TOP_HZ: f64 = 5000.0;
/// More dots than this add nothing to the vowel chart but time.
const MAX_DOTS: usize = 600;

fn steps(tubes: &[Tube]) -> Vec<(f64, f64)> {
    let ends = tubes.iter().scan(0.0, |passed_cm, tube| {
        *passed_cm += tube.length_cm;
        Some([(*passed_cm - tube.length_cm, tube.area_cm2), (*passed_cm, tube.area_cm2)])
    });
    ends.flatten().collect()
}

fn rule_keys(sheet: Sheet) -> [Key; 1] {
    [Key { label: "other rules", colour: sheet.theme.faint_ink, stroke: Stroke::Solid }]
}

fn other_rules(acoustics: &Acoustics) -> impl Iterator<Item = Vec<Tube>> {
    AreaRule::ALL
        .into_iter()
        .map(|rule| acoustics.airway.tubes(rule))
        .filter(|tubes| *tubes != acoustics.tubes)
}

pub fn draw_area_function<B: DrawingBackend>(
    backend: &mut B,
    sheet: Sheet,
    acoustics: Option<&Acoustics>,
) -> Drawn<B> {
    let outline = acoustics.map(|acoustics| steps(&acoustics.tubes)).unwrap_or_default();
    // The axes hold still unless a shape outgrows them.
    let (length_cm, top_cm2) = outline
        .iter()
        .fold((19.0_f64, 9.0_f64), |most, step| (most.0.max(step.0), most.1.max(1.05 * step.1)));
    let plot = &mut Plot::new(backend, sheet, 0.0..length_cm, 0.0..top_cm2);
    if let Some((acoustics, &(end_cm, _))) = acoustics.zip(outline.last()) {
        plot.polygon(
            outline.iter().copied().chain([(end_cm, 0.0), (0.0, 0.0)]),
            sheet.theme.flow.mix(0.16),
        )?;
        other_rules(acoustics).try_for_each(|tubes| {
            plot.curve(steps(&tubes), sheet.theme.faint_ink.mix(0.35), 1.0, Stroke::Solid)
        })?;
        plot.curve(outline, sheet.theme.flow.into(), 1.75, Stroke::Solid)?;
        if let Some((tube, place_cm)) = narrowest(&acoustics.tubes) {
            plot.dot((place_cm, acoustics.tubes[tube].area_cm2), 3.5, theme::CLOSURE.into())?;
        }
    }
    plot.finish("Area (cm²), glottis to lips", &rule_keys(sheet), "cm", [Axis::PLAIN; 2])
}

pub fn draw_spectrum<B: DrawingBackend>(
    backend: &mut B,
    sheet: Sheet,
    acoustics: Option<&Acoustics>,
) -> Drawn<B> {
    let plot = &mut Plot::new(backend, sheet, 0.0..TOP_HZ, -25.0..55.0);
    let gains = |tubes: &[Tube]| {
        let tract = Resonator::new(tubes, Losses::All)?;
        Some(
            (1..=330)
                .map(|k| TOP_HZ * f64::from(k) / 330.0)
                .map(|hz| (hz, tract.gain_db(hz)))
                .collect::<Vec<_>>(),
        )
    };
    match acoustics.map(|acoustics| (acoustics, acoustics.formants.zip(gains(&acoustics.tubes)))) {
        Some((acoustics, Some((formants, own)))) => {
            for gains in other_rules(acoustics).filter_map(|tubes| gains(&tubes)) {
                plot.curve(gains, sheet.theme.faint_ink.mix(0.3), 1.0, Stroke::Solid)?;
            }
            plot.curve(own, sheet.theme.flow.into(), 1.75, Stroke::Solid)?;
            (1..).zip(formants).try_for_each(|(k, formant)| {
                plot.label(&format!("F{k}"), (formant.hz, 49.0), 0.0, sheet.theme.ink)
            })?;
        }
        Some(_) => plot.label("The tract is closed", (TOP_HZ / 2.0, 15.0), 0.0, sheet.theme.ink)?,
        None => {}
    }
    plot.finish("Transfer function (dB)", &rule_keys(sheet), "Hz", [Axis::PLAIN; 2])
}

/// As phoneticians draw it: F2 falls to the right, and F1 rises downward. Points are `[F1, F2]`.
pub fn draw_vowel_chart<B: DrawingBackend>(
    backend: &mut B,
    sheet: Sheet,
    acoustics: Option<&Acoustics>,
    corpus_hz: &[[f64; 2]],
    vowels_hz: &[(String, [f64; 2])],
) -> Drawn<B> {
    let plot = &mut Plot::new(backend, sheet, 3000.0..500.0, 1050.0..150.0);
    for [f1, f2] in corpus_hz.iter().step_by(corpus_hz.len().div_ceil(MAX_DOTS).max(1)) {
        plot.dot((*f2, *f1), 1.6, sheet.theme.faint_ink.mix(0.35))?;
    }
    vowels_hz.iter().try_for_each(|(name, [f1, f2])| {
        plot.label(&format!("{name:.8}"), (*f2, *f1), 10.0, sheet.theme.model)
    })?;
    if let Some((formants, spread_hz)) =
        acoustics.and_then(|acoustics| acoustics.formants.zip(acoustics.spread_hz()))
    {
        let ([low_1, high_1], [low_2, high_2]) = (spread_hz[0], spread_hz[1]);
        plot.polygon(
            [(low_2, low_1), (low_2, high_1), (high_2, high_1), (high_2, low_1)],
            sheet.theme.flow.mix(0.2),
        )?;
        plot.dot((formants[1].hz, formants[0].hz), 4.5, sheet.theme.flow.into())?;
    }
    plot.finish("Vowel chart: F1 against F2", &[], "Hz", [Axis::PLAIN; 2])
}

pub fn draw_held_out<B: DrawingBackend>(
    backend: &mut B,
    sheet: Sheet,
    held_out: &HeldOut,
) -> Drawn<B> {
    let curves = [
        (&held_out.error_mm, sheet.theme.model, "learned"),
        (&held_out.control_error_mm, sheet.theme.faint_ink, "unlearned control"),
    ];
    let top_mm =
        curves.iter().flat_map(|curve| curve.0).fold(0.1, |most: f64, &mm| most.max(1.1 * mm));
    let plot =
        &mut Plot::new(backend, sheet, 0.5..held_out.error_mm.len() as f64 + 1.2, 0.0..top_mm);
    for (errors_mm, colour, _) in curves {
        let points = || (1..).map(f64::from).zip(errors_mm.iter().copied());
        plot.curve(points(), colour.into(), 1.75, Stroke::Solid)?;
        points().try_for_each(|point| plot.dot(point, 3.0, colour.into()))?;
    }
    let keys = curves.map(|(_, colour, label)| Key { label, colour, stroke: Stroke::Solid });
    plot.finish("Held-out tongue error (mm)", &keys, "modes", [Axis::PLAIN; 2])
}
