//! `edges.csv` and `cycles.csv`.

use super::Calibration;
use super::csv::Csv;
use crate::folds::scores::{
    Curves, closed_shares, edge_crossing_error, edge_tracking_error, is_scored,
};
use crate::folds::{CycleFit, Interval, Parameter, Verdict};
use crate::job::Analysis;
use crate::kymogram::{Cycle, Level, Side};

/// Each [`Parameter`]'s name in a column.
const QUANTITIES: [&str; 3] = ["natural_frequency", "lag", "upper_gain"];

impl Csv {
    fn interval(&mut self, name: std::fmt::Arguments, unit: &str, interval: Option<Interval>) {
        self.number(format_args!("{name}{unit}"), interval.map(|i| i.estimate));
        self.number(format_args!("{name}_low{unit}"), interval.map(|i| i.low));
        self.number(format_args!("{name}_high{unit}"), interval.map(|i| i.high));
    }

    fn flag(&mut self, name: std::fmt::Arguments, is_set: bool) {
        self.cell(name, Some(u8::from(is_set)));
    }

    fn end_row_of(&mut self, analysis: &Analysis) {
        if analysis.is_simulated {
            self.cell(format_args!("simulated"), Some(1));
        }
        self.end_row();
    }
}

/// A row for each frame.
pub fn edges_csv(analysis: &Analysis, calibration: Calibration) -> String {
    let edges = || Level::BOTH.into_iter().flat_map(|level| Side::BOTH.map(|side| (level, side)));
    let [mut is_poor, mut is_corrected] = [0, 1].map(|_| vec![false; analysis.fit.frames.len()]);
    for frames in analysis.fit.poor_frames(&analysis.cues) {
        is_poor[frames].fill(true);
    }
    for correction in analysis.settings.edits.within(&analysis.frames()).corrections {
        is_corrected[correction.frame] = true;
    }
    let mut csv = Csv::default();
    for (frame, fit) in analysis.fit.frames.iter().enumerate() {
        csv.cell(format_args!("frame"), Some(analysis.first_frame + frame));
        for side in Side::BOTH {
            csv.number(
                format_args!("{}_px", side.name()),
                Some(analysis.cues.edges_px[frame][side as usize]),
            );
        }

        for (level, side) in edges() {
            let edge = fit.as_ref().map(|fit| fit.edges_px[level as usize][side as usize]);
            csv.interval(format_args!("{}_{}", side.name(), level.name()), "_px", edge);
        }
        for (level, side) in edges() {
            let edge = fit.as_ref().map(|fit| fit.forecast_px[level as usize][side as usize]);
            csv.number(format_args!("{}_{}_forecast_px", side.name(), level.name()), edge);
        }
        csv.interval(format_args!("flow"), "_px", fit.as_ref().map(|fit| fit.flow_px));
        for side in Side::BOTH {
            let class = analysis.cues.classes[frame][side as usize];
            csv.cell(
                format_args!("{}_class", side.name()),
                Some(class.map_or(0, |level| level as u8 + 1)),
            );
        }
        if let Some(segmentation) = &analysis.segmentation {
            csv.number(format_args!("midline_px"), Some(segmentation.midline_px[frame]));
        }
        csv.interval(format_args!("fitted_midline"), "_px", analysis.fitted_midline_px(frame));
        for side in Side::BOTH {
            csv.number(
                format_args!("{}_wall_px", side.name()),
                analysis.cues.wall_px[frame][side as usize],
            );
        }
        csv.flag(format_args!("poor_fit"), is_poor[frame]);
        csv.flag(format_args!("excluded"), analysis.cues.is_excluded(frame));
        csv.flag(format_args!("corrected"), is_corrected[frame]);
        if let Some(time_ms) = calibration.time_ms(analysis, frame as f64) {
            csv.number(format_args!("time_ms"), Some(time_ms));
        }
        if let Some(mm_per_px) = calibration.mm_per_px {
            for (side, px) in Side::BOTH.into_iter().zip(analysis.cues.edges_px[frame]) {
                csv.number(format_args!("{}_mm", side.name()), Some(f64::from(px) * mm_per_px));
            }
        }
        csv.end_row_of(analysis);
    }
    csv.finish()
}

/// A row for each cycle.
pub fn cycles_csv(analysis: &Analysis, calibration: Calibration) -> String {
    let (mut csv, verdict) = (Csv::default(), Verdict::new(&analysis.cues, &analysis.fit));
    let cycles = analysis.cues.cycles().zip(&analysis.fit.cycles).zip(is_scored(&analysis.cues));
    for (number, ((cycle, fit), is_scored)) in cycles.enumerate() {
        csv.cell(format_args!("cycle"), Some(number));
        csv.cell(format_args!("first_frame"), Some(analysis.first_frame + cycle.frames.start));
        csv.cell(format_args!("last_frame"), Some(analysis.first_frame + cycle.frames.end - 1));
        csv.flag(format_args!("whole"), cycle.is_whole);
        csv.flag(format_args!("scored"), is_scored);
        observed_cells(&mut csv, analysis, calibration, cycle);
        fitted_cells(&mut csv, analysis, calibration, cycle, fit);
        let is_poor = fit.is_poor;
        csv.flag(format_args!("poor_fit"), is_poor);
        let [_, shares @ ..] = closed_shares(cycle.is_whole.then_some((cycle, fit)).into_iter());
        for (phase, share) in ["d", "e", "f"].into_iter().zip(shares) {
            let interval = share.filter(|_| fit.closed_share_reach.is_some());
            csv.number(format_args!("rcp_{phase}"), share.map(|share| share.estimate));
            csv.number(format_args!("rcp_{phase}_low"), interval.map(|share| share.low));
            csv.number(format_args!("rcp_{phase}_high"), interval.map(|share| share.high));
            csv.flag(
                format_args!("rcp_{phase}_identified"),
                !is_poor && interval.is_some_and(|share| verdict.identifies_share(share)),
            );
        }
        for (side, parameter) in
            Side::BOTH.into_iter().flat_map(|side| Parameter::ALL.map(|of| (side, of)))
        {
            let interval = fit.parameters[parameter as usize][side as usize].interval;
            let is_identified =
                !is_poor && !fit.is_locking_in && verdict.identifies(parameter, side, interval);
            csv.flag(
                format_args!("{}_{}_identified", side.name(), QUANTITIES[parameter as usize]),
                is_identified,
            );
        }
        csv.end_row_of(analysis);
    }
    csv.finish()
}

fn observed_cells(csv: &mut Csv, analysis: &Analysis, calibration: Calibration, cycle: &Cycle) {
    let in_input = |frame: f64| analysis.first_frame as f64 + frame;
    let whole = |value: f64| cycle.is_whole.then_some(value);
    csv.number(format_args!("opening_frame"), cycle.opening_frame.map(in_input));
    csv.number(format_args!("closing_frame"), cycle.closing_frame.map(in_input));
    csv.number(format_args!("period_frames"), whole(cycle.period_frames));
    csv.number(format_args!("interval_frames"), cycle.interval_frames);
    let f0 = whole(cycle.period_frames.recip());
    csv.number(format_args!("f0_cycles_per_frame"), f0);
    csv.number(format_args!("f0_hz"), f0.and_then(|f0| calibration.hz(f0)));
    csv.number(format_args!("rop"), whole(cycle.open_quotient()));
    csv.number(format_args!("rcp"), whole(1.0 - cycle.open_quotient()));
    let peak_px = whole(cycle.peak_width_px.into());
    csv.number(format_args!("peak_width_px"), peak_px);
    csv.number(format_args!("peak_width_mm"), peak_px.and_then(|px| calibration.mm(px)));
    for side in Side::BOTH {
        let (name, cues) = (side.name(), &analysis.cues);
        csv.number(format_args!("{name}_peak_px"), whole(cues.peak_px(cycle, side).into()));
        csv.number(
            format_args!("{name}_crossing_frame"),
            whole(in_input(cues.crossing_frame(cycle, side))),
        );
    }
}

fn fitted_cells(
    csv: &mut Csv,
    analysis: &Analysis,
    calibration: Calibration,
    cycle: &Cycle,
    of_cycle: &CycleFit,
) {
    let Analysis { cues, fit, .. } = analysis;
    let if_whole = cycle.is_whole.then_some(cycle);
    for (name, curves) in [("ete", Curves::Fitted), ("forecast_ete", Curves::Forecast)] {
        csv.number(
            format_args!("{name}"),
            edge_tracking_error(cues, fit, curves, if_whole.into_iter()),
        );
    }
    csv.number(format_args!("effective_particles"), Some(of_cycle.effective_particles.round()));
    for side in Side::BOTH {
        let name = side.name();
        csv.number(
            format_args!("{name}_ece"),
            if_whole.and_then(|cycle| edge_crossing_error(cues, fit, cycle, side)),
        );
        for (parameter, unit, factor) in [
            (Parameter::Frequency, "_cycles_per_frame", Some(1.0)),
            (Parameter::Frequency, "_hz", calibration.hz(1.0)),
            (Parameter::Lag, "_cycles", Some(1.0)),
            (Parameter::Lag, "_ms", calibration.period_ms(cycle.period_frames.recip())),
            (Parameter::UpperGain, "", Some(1.0)),
        ] {
            let quantity = QUANTITIES[parameter as usize];
            let estimate = of_cycle.parameters[parameter as usize][side as usize];
            let factor = factor.map(|factor| factor as f32);
            csv.interval(
                format_args!("{name}_{quantity}"),
                unit,
                factor.map(|k| estimate.interval.map(|v| k * v)),
            );
            csv.number(
                format_args!("{name}_{quantity}_best{unit}"),
                factor.map(|k| k * estimate.best),
            );
        }
    }
}
