//! The summary of an analysis. Its JSON is the same from the page and the command line.

use serde::Serialize;

use super::Calibration;
use crate::base::stats::mean;
use crate::folds::scores::{
    Curves, WORST_PUBLISHED_ETE, closed_shares, edge_crossing_error, edge_tracking_error,
};
use crate::folds::{Estimate, Parameter};
use crate::glottis::{Point, ScanLine};
use crate::job::{Analysis, Origin, Settings};
use crate::kymogram::{OPEN_SHARE, Side, TimeAxis};

/// What cannot be measured is `None`, and `notes` says why. `docs/outputs.md` defines each key.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    pub version: &'static str,
    pub simulated: bool,
    pub settings: Settings,
    #[serde(flatten)]
    pub calibration: Calibration,
    pub frames: usize,
    pub first_frame: usize,
    pub line: Option<ScanLine>,
    pub axis: Option<[Point; 2]>,
    pub tilt_degrees: Option<f32>,
    pub time_axis: Option<TimeAxis>,
    pub cycles: usize,
    pub scored_cycles: usize,
    pub f0_cycles_per_frame: f64,
    pub f0_hz: Option<f64>,
    pub open_quotient: Option<f64>,
    pub open_threshold: f32,
    pub jitter_percent: Option<f64>,
    pub peak_width_px: Option<f64>,
    pub peak_width_mm: Option<f64>,
    pub rop: Option<f64>,
    pub rcp: Option<f64>,
    pub model_rcp: Option<f64>,
    pub rcp_d: Option<f64>,
    pub rcp_e: Option<f64>,
    pub rcp_f: Option<f64>,
    pub ete: Option<f64>,
    pub forecast_ete: Option<f64>,
    pub left: FoldReport,
    pub right: FoldReport,
    pub fit_seconds: f64,
    pub particle_steps: u64,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FoldReport {
    pub f0_cycles_per_frame: Option<f64>,
    pub f0_hz: Option<f64>,
    pub peak_px: Option<f64>,
    pub peak_mm: Option<f64>,
    pub ece: Option<f64>,
    pub natural_frequency_cycles_per_frame: Posterior,
    pub natural_frequency_hz: Option<Posterior>,
    pub lag_cycles: Posterior,
    pub lag_ms: Option<Posterior>,
    pub upper_gain: Posterior,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Posterior {
    pub estimate: f32,
    pub low: f32,
    pub high: f32,
    pub best: f32,
    /// The model fits, and the data have at least halved the prior's interval.
    pub identified: bool,
}

impl Posterior {
    fn times(self, factor: f64) -> Self {
        let [estimate, low, high, best] =
            [self.estimate, self.low, self.high, self.best].map(|v| v * factor as f32);
        Self { estimate, low, high, best, ..self }
    }
}

impl Report {
    pub fn new(analysis: &Analysis, calibration: Calibration) -> Self {
        let Analysis { cues, fit, .. } = analysis;
        let scored = || fit.scored(cues).map(|(cycle, _)| cycle);
        let [ete, forecast_ete] = [Curves::Fitted, Curves::Forecast]
            .map(|curves| edge_tracking_error(cues, fit, curves, scored()));
        let [left, right] = Side::BOTH.map(|side| fold_report(analysis, calibration, side, ete));
        let f0_cycles_per_frame = cues.f0_cycles_per_frame();
        let open_quotient = cues.open_quotient();
        let peak_width_px = mean(cues.whole_cycles().map(|cycle| cycle.peak_width_px.into()));
        let shares = closed_shares(fit.scored(cues).map(|(_, fit)| fit.closed_frames));
        let closed_share = |(cycle, fit): (&crate::kymogram::Cycle, &crate::folds::CycleFit)| {
            f64::from(fit.closed_frames.iter().sum::<f32>()) / cycle.frames.len() as f64
        };
        let (line, glottis, time_axis) = match &analysis.origin {
            Origin::Video { line, glottis, .. } => (Some(*line), *glottis, None),
            Origin::Kymogram(axis) => (None, None, Some(*axis)),
            Origin::Table => (None, None, None),
        };
        let mut report = Self {
            version: env!("CARGO_PKG_VERSION"),
            simulated: analysis.is_simulated,
            settings: analysis.settings,
            calibration,
            frames: cues.edges_px.len(),
            first_frame: analysis.first_frame,
            line,
            axis: glottis.map(|glottis| glottis.axis),
            tilt_degrees: glottis.map(|glottis| glottis.tilt_degrees()),
            time_axis,
            cycles: cues.whole_cycles().count(),
            scored_cycles: scored().count(),
            f0_cycles_per_frame,
            f0_hz: calibration.hz(f0_cycles_per_frame),
            open_quotient,
            open_threshold: OPEN_SHARE,
            jitter_percent: cues.jitter_percent(),
            peak_width_px,
            peak_width_mm: peak_width_px.and_then(|px| calibration.mm(px)),
            rop: open_quotient,
            rcp: open_quotient.map(|open| 1.0 - open),
            model_rcp: mean(fit.scored(cues).map(closed_share)),
            rcp_d: shares.map(|shares| shares[0]),
            rcp_e: shares.map(|shares| shares[1]),
            rcp_f: shares.map(|shares| shares[2]),
            ete,
            forecast_ete,
            left,
            right,
            fit_seconds: analysis.fit_seconds,
            particle_steps: fit.particle_steps,
            notes: Vec::new(),
        };
        report.notes = super::notes::notes(analysis, &report);
        report
    }

    pub fn folds(&self) -> [&FoldReport; 2] {
        [&self.left, &self.right]
    }

    /// Whether the fit is worse than any that the paper reports.
    pub fn fits_poorly(&self) -> bool {
        self.ete.is_some_and(|ete| ete > WORST_PUBLISHED_ETE)
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report has only strings for keys")
    }
}

fn fold_report(
    analysis: &Analysis,
    calibration: Calibration,
    side: Side,
    ete: Option<f64>,
) -> FoldReport {
    let Analysis { cues, fit, .. } = analysis;
    let [frequency, lag_cycles, upper_gain] = Parameter::ALL.map(|parameter| {
        let Estimate { interval, best } = fit.overall(cues, parameter, side);
        let identified =
            ete.is_some_and(|ete| ete <= WORST_PUBLISHED_ETE) && fit.narrows(parameter, interval);
        Posterior {
            estimate: interval.estimate,
            low: interval.low,
            high: interval.high,
            best,
            identified,
        }
    });
    let f0_cycles_per_frame = cues.fold_f0_cycles_per_frame[side as usize];
    let peak_px = mean(cues.whole_cycles().map(|cycle| cues.peak_px(cycle, side).into()));
    FoldReport {
        f0_cycles_per_frame,
        f0_hz: f0_cycles_per_frame.and_then(|f0| calibration.hz(f0)),
        peak_px,
        peak_mm: peak_px.and_then(|px| calibration.mm(px)),
        ece: mean(
            fit.scored(cues).filter_map(|(cycle, _)| edge_crossing_error(cues, fit, cycle, side)),
        ),
        natural_frequency_cycles_per_frame: frequency,
        natural_frequency_hz: calibration.capture_fps.map(|fps| frequency.times(fps)),
        lag_cycles,
        lag_ms: calibration
            .ms(cues.f0_cycles_per_frame().recip())
            .map(|period_ms| lag_cycles.times(period_ms)),
        upper_gain,
    }
}
