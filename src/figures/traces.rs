//! The fitted parameters and the glottal flow against time, with their 90% bands.

use plotters::style::{Color, RGBColor};
use plotters_backend::DrawingBackend;

use super::Scene;
use super::plot::{Axis, Drawn, Key, Plot, Stroke};
use crate::base::stats::{largest, smallest};
use crate::folds::{FrameFit, Interval, Parameter};
use crate::kymogram::{Side, frames_of};

/// The unbroken runs of fitted frames in view.
pub(super) fn fitted_runs<'a>(scene: &Scene<'a>) -> Vec<Vec<(usize, &'a FrameFit)>> {
    let frames = &scene.analysis.fit.frames;
    let fitted: Vec<_> =
        scene.frames().filter_map(|frame| Some((frame, frames[frame].as_ref()?))).collect();
    fitted.chunk_by(|a, b| a.0 + 1 == b.0).map(<[_]>::to_vec).collect()
}

/// Flow has no absolute scale, so it is shown against its own peak.
pub fn draw_flow<B: DrawingBackend>(backend: &mut B, scene: &Scene) -> Drawn<B> {
    let flows = || scene.analysis.fit.frames.iter().flatten().map(|frame| frame.flow_px);
    let [peak, top] =
        [largest(flows().map(|flow| flow.estimate)), largest(flows().map(|flow| flow.high))]
            .map(|px| f64::from(px.max(0.01)));
    let plot = &mut scene.plot(backend, -0.03 * top..1.03 * top);
    scene.shade_doubts(plot, scene.theme.faint_ink.mix(0.1), None)?;
    for run in fitted_runs(scene) {
        draw_trace(
            plot,
            run.iter().map(|(frame, fit)| (*frame as f64, fit.flow_px)),
            scene.theme.flow,
        )?;
    }
    scene.finish(
        plot,
        "Glottal flow, inferred (share of its peak)",
        &[],
        Axis::scaled(peak.recip()),
    )
}

pub fn draw_parameter<B: DrawingBackend>(
    backend: &mut B,
    scene: &Scene,
    parameter: Parameter,
) -> Drawn<B> {
    let (cues, fits) = (&scene.analysis.cues, &scene.analysis.fit.cycles);
    let intervals = || {
        fits.iter()
            .flat_map(|fit| fit.parameters[parameter as usize])
            .map(|estimate| estimate.interval)
    };
    let (low, high) = (
        f64::from(smallest(intervals().map(|i| i.low))),
        f64::from(largest(intervals().map(|i| i.high))),
    );
    let margin = 0.05 * (high - low) + 0.01 * high;
    let plot = &mut scene.plot(backend, low - margin..high + margin);
    scene.shade_doubts(plot, scene.theme.faint_ink.mix(0.1), None)?;
    for side in Side::BOTH {
        let mut fits = fits.iter();
        for cycles in &cues.stretches {
            let mut trace: Vec<(f64, Interval)> = (cycles.iter().zip(&mut fits))
                .map(|(cycle, fit)| {
                    (
                        cycle.middle_frame(),
                        fit.parameters[parameter as usize][side as usize].interval,
                    )
                })
                .collect();
            let frames = frames_of(cycles);
            trace.insert(0, (frames.start as f64 - 0.5, trace[0].1));
            trace.push((frames.end as f64 - 0.5, trace[trace.len() - 1].1));
            draw_trace(plot, trace.into_iter(), scene.theme.sides[side as usize])?;
        }
    }
    let (title, factor) = match (parameter, scene.calibration.hz(1.0)) {
        (Parameter::Frequency, Some(fps)) => ("Frequency f (Hz)", fps),
        (Parameter::Frequency, None) => ("f (cycles/frame)", 1.0),
        (Parameter::Lag, _) => ("Lag τ (cycles)", 1.0),
        (Parameter::UpperGain, _) => ("Upper gain ξ", 1.0),
    };
    let keys = Side::BOTH.map(|side| Key {
        label: side.name(),
        colour: scene.theme.sides[side as usize],
        stroke: Stroke::Solid,
    });
    scene.finish(plot, title, &keys, Axis::scaled(factor))
}

fn draw_trace<B: DrawingBackend>(
    plot: &mut Plot<B>,
    trace: impl Iterator<Item = (f64, Interval)> + Clone,
    colour: RGBColor,
) -> Drawn<B> {
    plot.band(
        trace.clone().map(|(frame, value)| (frame, [value.low.into(), value.high.into()])),
        colour.mix(0.16),
    )?;
    plot.line(
        trace.map(|(frame, value)| (frame, value.estimate.into())),
        colour.into(),
        1.75,
        Stroke::Solid,
    )
}
