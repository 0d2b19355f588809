//! The summary of an analysis. Its JSON is the same from the page and the command line.

use serde::Serialize;

use super::Calibration;
use crate::base::stats::mean;
use crate::folds::scores::{
    Curves, closed_shares, edge_crossing_error, edge_tracking_error, sinusoid_error, wall_scores,
};
use crate::folds::{Estimate, Interval, Method, Parameter, Verdict};
use crate::glottis::{Point, ScanLine};
use crate::job::{Analysis, Origin, Settings};
use crate::kymogram::{FrameRange, OPEN_SHARE, Side, TimeAxis, frames_of};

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
    pub stretches: Vec<FrameRange>,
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
    pub closed_phases: Option<ClosedPhases>,
    pub midline_px: Option<Interval>,
    pub ete: Option<f64>,
    pub forecast_ete: Option<f64>,
    pub sinusoid_ete: Option<f64>,
    pub fits_poorly: bool,
    pub poor_fit: Vec<FrameRange>,
    pub wall: Option<WallReport>,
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

/// The model's closed share of a cycle, and each sub-phase's share of that.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ClosedPhases {
    pub closed: Option<Share>,
    pub d: Option<Share>,
    pub e: Option<Share>,
    pub f: Option<Share>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Share {
    #[serde(flatten)]
    pub interval: Interval,
    pub identified: bool,
}

/// The second contour. Errors are RMS, over one fold's peak.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct WallReport {
    pub points: usize,
    pub used: bool,
    pub error: Option<f64>,
    /// Of a fit that has not seen it.
    pub withheld_error: Option<f64>,
    pub withheld_coverage: Option<f64>,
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
        let verdict = Verdict::new(cues, fit);
        let [left, right] =
            Side::BOTH.map(|side| fold_report(analysis, calibration, side, &verdict));
        let f0_cycles_per_frame = cues.f0_cycles_per_frame();
        let open_quotient = cues.open_quotient();
        let peak_width_px = mean(cues.whole_cycles().map(|cycle| cycle.peak_width_px.into()));
        let has_intervals = analysis.settings.fit.method != Method::Paper;
        let shares = closed_shares(fit.settled(cues)).map(|share| {
            share.map(|interval| Share { interval, identified: verdict.identifies_share(interval) })
        });
        let [model_rcp, rcp_d, rcp_e, rcp_f] = shares.map(|share| {
            share
                .filter(|share| share.identified || !has_intervals)
                .map(|share| share.interval.estimate.into())
        });
        let [closed, d, e, f] = shares;
        let in_input = |frames: std::ops::Range<usize>| FrameRange {
            first: analysis.first_frame + frames.start,
            last: analysis.first_frame + frames.end - 1,
        };
        let (line, glottis, time_axis) = match &analysis.origin {
            Origin::Video { line, glottis, .. } => (Some(*line), *glottis, None),
            Origin::Kymogram(axis) => (None, None, Some(*axis)),
            Origin::Table => (None, None, None),
        };
        let mut report = Self {
            version: env!("CARGO_PKG_VERSION"),
            simulated: analysis.is_simulated,
            settings: analysis.settings.clone(),
            calibration,
            frames: cues.edges_px.len(),
            first_frame: analysis.first_frame,
            line,
            axis: glottis.map(|glottis| glottis.axis),
            tilt_degrees: glottis.map(|glottis| glottis.tilt_degrees()),
            time_axis,
            stretches: cues.stretches.iter().map(|cycles| in_input(frames_of(cycles))).collect(),
            cycles: cues.whole_cycles().count(),
            scored_cycles: scored().count(),
            f0_cycles_per_frame,
            f0_hz: calibration.hz(f0_cycles_per_frame),
            open_quotient,
            open_threshold: OPEN_SHARE,
            jitter_percent: cues.jitter_percent().filter(|_| !calibration.is_ordinary_rate()),
            peak_width_px,
            peak_width_mm: peak_width_px.and_then(|px| calibration.mm(px)),
            rop: open_quotient,
            rcp: open_quotient.map(|open| 1.0 - open),
            model_rcp,
            rcp_d,
            rcp_e,
            rcp_f,
            closed_phases: has_intervals.then_some(ClosedPhases { closed, d, e, f }),
            midline_px: mean_midline_px(analysis),
            ete: verdict.ete,
            forecast_ete: edge_tracking_error(cues, fit, Curves::Forecast, scored()),
            sinusoid_ete: sinusoid_error(cues, scored()),
            fits_poorly: verdict.fits_poorly,
            poor_fit: fit.poor_frames(cues).into_iter().map(in_input).collect(),
            wall: wall_report(analysis),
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

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report has only strings for keys")
    }
}

fn mean_midline_px(analysis: &Analysis) -> Option<Interval> {
    let midlines =
        || (0..analysis.fit.frames.len()).filter_map(|frame| analysis.fitted_midline_px(frame));
    let over_frames =
        |value: fn(Interval) -> f32| Some(mean(midlines().map(|at| value(at).into()))? as f32);
    Some(Interval::around(
        over_frames(|at| at.estimate)?,
        [over_frames(|at| at.low)?, over_frames(|at| at.high)?],
    ))
}

fn wall_report(Analysis { cues, fit, .. }: &Analysis) -> Option<WallReport> {
    let points = cues.wall_px.as_flattened().iter().flatten().count();
    let fitted = |frame: usize| Some(fit.frames[frame].as_ref()?.edges_px[1]);
    let withheld = wall_scores(cues, |frame| fit.upper_without_wall_px[frame].or(fitted(frame)));
    (points > 0).then(|| WallReport {
        points,
        used: fit.upper_without_wall_px.iter().any(Option::is_some),
        error: wall_scores(cues, fitted).map(|[error, _]| error),
        withheld_error: withheld.map(|[error, _]| error),
        withheld_coverage: withheld.map(|[_, coverage]| coverage),
    })
}

fn fold_report(
    analysis: &Analysis,
    calibration: Calibration,
    side: Side,
    verdict: &Verdict,
) -> FoldReport {
    let Analysis { cues, fit, .. } = analysis;
    let [frequency, lag_cycles, upper_gain] = Parameter::ALL.map(|parameter| {
        let Estimate { interval, best } = fit.overall(cues, parameter, side);
        let identified = verdict.identifies(parameter, side, interval);
        Posterior {
            estimate: interval.estimate,
            low: interval.low,
            high: interval.high,
            best,
            identified,
        }
    });
    let f0_cycles_per_frame = cues.fold_f0_cycles_per_frame[side as usize];
    // A fold that is out of step crosses once in each of its own cycles.
    let cycles: Vec<_> = match (&cues.own_cycles, verdict.ete) {
        (Some(own), Some(_)) => own[side as usize].iter().filter(|cycle| cycle.is_whole).collect(),
        _ => fit.scored(cues).map(|(cycle, _)| cycle).collect(),
    };
    let peak_px = mean(cues.whole_cycles().map(|cycle| cues.peak_px(cycle, side).into()));
    FoldReport {
        f0_cycles_per_frame,
        f0_hz: f0_cycles_per_frame.and_then(|f0| calibration.hz(f0)),
        peak_px,
        peak_mm: peak_px.and_then(|px| calibration.mm(px)),
        ece: mean(
            cycles.into_iter().filter_map(|cycle| edge_crossing_error(cues, fit, cycle, side)),
        ),
        natural_frequency_cycles_per_frame: frequency,
        natural_frequency_hz: calibration.hz(1.0).map(|fps| frequency.times(fps)),
        lag_cycles,
        lag_ms: calibration
            .period_ms(
                f0_cycles_per_frame
                    .filter(|_| cues.own_cycles.is_some())
                    .unwrap_or(cues.f0_cycles_per_frame()),
            )
            .map(|period_ms| lag_cycles.times(period_ms)),
        upper_gain,
    }
}
