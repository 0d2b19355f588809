//! The report as people read it: rounded, with units and a line of explanation.

use super::{ClosedPhases, FoldReport, Posterior, Report};
use crate::base::number::significant;
use crate::folds::{Interval, Method};

#[derive(Clone, Debug, PartialEq)]
pub struct Measure {
    pub name: &'static str,
    /// One, or the left fold's and the right fold's.
    pub values: Vec<Value>,
    pub unit: &'static str,
    pub explanation: &'static str,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    pub text: String,
    pub inference: Option<Inference>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Inference {
    /// The 90% credible interval.
    pub interval: String,
    /// The likeliest particle's value, which the paper reports.
    pub best: Option<String>,
    pub is_identified: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MeasureGroup {
    pub title: &'static str,
    pub is_per_fold: bool,
    pub measures: Vec<Measure>,
}

pub fn measures(report: &Report) -> [MeasureGroup; 3] {
    [
        MeasureGroup { title: "Seen on the scan line", is_per_fold: false, measures: seen(report) },
        MeasureGroup { title: "Each fold", is_per_fold: true, measures: per_fold(report) },
        MeasureGroup { title: "The model's fit", is_per_fold: false, measures: of_fit(report) },
    ]
}

fn seen(report: &Report) -> Vec<Measure> {
    let (frequency_unit, length_unit) = units(report);
    let f0 = report.f0_hz.or(Some(report.f0_cycles_per_frame));
    vec![
        single("F0", number(f0, 4), frequency_unit, "How often the glottis opens."),
        single(
            "Open quotient (ROP)",
            ratio(report.rop),
            "of a cycle",
            "Time spent wider than 5% of the cycle's peak width.",
        ),
        single("Closed quotient (RCP)", ratio(report.rcp), "of a cycle", "The rest of the cycle."),
        single(
            "Jitter",
            ratio(report.jitter_percent),
            "%",
            "Mean change from one period to the next.",
        ),
        single(
            "Peak width",
            number(report.peak_width_mm.or(report.peak_width_px), 3),
            length_unit,
            "The widest opening of a cycle, on average.",
        ),
        single(
            "Whole cycles",
            plain(Some(report.cycles.to_string())),
            "",
            "These measures are means over them.",
        ),
    ]
}

fn per_fold(report: &Report) -> Vec<Measure> {
    let (frequency_unit, length_unit) = units(report);
    let inferred = |posterior, digits| {
        inferred(posterior, digits, report.settings.fit.method == Method::Paper)
    };
    let both = |name, value: &dyn Fn(&FoldReport) -> Value, unit, explanation| Measure {
        name,
        values: report.folds().map(value).into(),
        unit,
        explanation,
    };
    let mut measures = vec![
        both(
            "F0",
            &|f| number(f.f0_hz.or(f.f0_cycles_per_frame), 4),
            frequency_unit,
            "From this fold's edge alone.",
        ),
        both(
            "Peak",
            &|f| number(f.peak_mm.or(f.peak_px), 3),
            length_unit,
            "The visible edge's farthest reach from the midline.",
        ),
        both(
            "Frequency f",
            &|f| {
                inferred(f.natural_frequency_hz.unwrap_or(f.natural_frequency_cycles_per_frame), 3)
            },
            frequency_unit,
            "Natural frequency of the fold as a spring, without air.",
        ),
        both(
            "Lag τ",
            &|f| inferred(f.lag_cycles, 2),
            "cycles",
            "How far the upper edge runs behind the lower.",
        ),
        both(
            "Upper gain ξ",
            &|f| inferred(f.upper_gain, 2),
            "ratio",
            "The upper edge's amplitude over the lower edge's.",
        ),
        both(
            "ECE",
            &|f| ratio(f.ece),
            "of open time",
            "Crossing error: how far the model mistimes the peak.",
        ),
    ];
    if report.left.lag_ms.is_some() {
        let lag_ms = |fold: &FoldReport| fold.lag_ms.map_or(plain(None), |lag| inferred(lag, 2));
        measures.insert(4, both("Lag τ", &lag_ms, "ms", "The same delay, in time."));
    }
    measures
}

fn of_fit(report: &Report) -> Vec<Measure> {
    let [closed, d, e, f] = match report.closed_phases {
        Some(ClosedPhases { closed, d, e, f }) => [closed, d, e, f].map(|share| {
            share.map_or(plain(None), |share| bounded(share.interval, 2, share.identified))
        }),
        None => [report.model_rcp, report.rcp_d, report.rcp_e, report.rcp_f].map(ratio),
    };
    let midline =
        report.midline_px.map_or(plain(None), |midline| bounded(midline, 1, !report.fits_poorly));
    vec![
        single(
            "Edge error (ETE)",
            number(report.ete, 3),
            "of peak width",
            "Four RMS errors, summed. The paper has 0.06 to 0.28.",
        ),
        single(
            "Forecast ETE",
            number(report.forecast_ete, 3),
            "of peak width",
            "The same, with the model left to run through each cycle alone.",
        ),
        single(
            "Sinusoid's ETE",
            number(report.sinusoid_ete, 3),
            "of peak width",
            "The same for a sinusoid in each cycle, as a yardstick.",
        ),
        single(
            "Withheld wall error",
            number(report.wall.and_then(|wall| wall.withheld_error), 2),
            "of a fold's peak",
            "How far the upper edge, inferred without the medial wall, lies from it.",
        ),
        single(
            "Midline",
            midline,
            "px",
            "Its mean place along the line, or left of a table's midline.",
        ),
        single("Model's RCP", closed, "of a cycle", "Time for which the model is closed."),
        single("Sub-phase d", d, "of closed time", "Lower edges shut, upper edges still open."),
        single("Sub-phase e", e, "of closed time", "Both pairs of edges shut."),
        single("Sub-phase f", f, "of closed time", "Lower edges opening under shut upper edges."),
    ]
}

fn units(report: &Report) -> (&'static str, &'static str) {
    (
        report.f0_hz.map_or("cycles/frame", |_| "Hz"),
        report.calibration.mm_per_px.map_or("px", |_| "mm"),
    )
}

fn single(
    name: &'static str,
    value: Value,
    unit: &'static str,
    explanation: &'static str,
) -> Measure {
    Measure { name, values: vec![value], unit, explanation }
}

fn plain(text: Option<String>) -> Value {
    Value { text: text.unwrap_or_else(|| "—".into()), inference: None }
}

fn number(value: Option<f64>, digits: usize) -> Value {
    plain(value.map(|value| significant(value, digits)))
}

fn ratio(value: Option<f64>) -> Value {
    plain(value.map(|value| format!("{value:.2}")))
}

fn inferred(posterior: Posterior, digits: usize, shows_best: bool) -> Value {
    let [text, low, high, best] =
        [posterior.estimate, posterior.low, posterior.high, posterior.best]
            .map(|v| significant(v.into(), digits));
    let inference = Inference {
        interval: format!("{low}–{high}"),
        best: shows_best.then_some(best),
        is_identified: posterior.identified,
    };
    Value { text, inference: Some(inference) }
}

fn bounded(
    Interval { estimate, low, high }: Interval,
    decimals: usize,
    is_identified: bool,
) -> Value {
    let dash = if low < 0.0 { " to " } else { "–" };
    let interval = format!("{low:.decimals$}{dash}{high:.decimals$}");
    Value {
        text: format!("{estimate:.decimals$}"),
        inference: Some(Inference { interval, best: None, is_identified }),
    }
}
