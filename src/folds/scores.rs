//! How well fitted edges match the observed ones: Eq 12 to 14.

use super::model::FourEdges;
use super::{Fit, FrameFit};
use crate::base::stats::{best_by, mean};
use crate::kymogram::{Cues, Cycle, Level, Side};

/// The top of the range that the paper reports for its own recordings.
pub const WORST_PUBLISHED_ETE: f64 = 0.28;

/// Which of the model's outputs is scored.
#[derive(Clone, Copy)]
pub enum Curves {
    Fitted,
    Forecast,
}

impl Curves {
    pub fn edges_px(self, frame: &FrameFit) -> FourEdges<f32> {
        match self {
            Self::Fitted => frame.edges_px.map(|level| level.map(|edge| edge.estimate)),
            Self::Forecast => frame.forecast_px,
        }
    }
}

/// ETE: the four classes' RMS errors, summed, over the mean of both folds' peaks together.
pub fn edge_tracking_error<'a>(
    cues: &Cues,
    fit: &Fit,
    curves: Curves,
    cycles: impl Iterator<Item = &'a Cycle> + Clone,
) -> Option<f64> {
    let excursion =
        |cycle| f64::from(cues.peak_px(cycle, Side::Left) + cues.peak_px(cycle, Side::Right));
    let excursion_px = mean(cycles.clone().map(excursion))?;
    let mut squares: FourEdges<(f64, f64)> = Default::default();
    for frame in cycles.flat_map(|cycle| cycle.frames.clone()) {
        let model = curves.edges_px(fit.frames[frame].as_ref()?);
        for (side, class) in cues.classes[frame].into_iter().enumerate() {
            if let Some(level) = class {
                let error = f64::from(model[level as usize][side] - cues.edges_px[frame][side]);
                let (sum, count) = &mut squares[level as usize][side];
                (*sum, *count) = (*sum + error * error, *count + 1.0);
            }
        }
    }
    let total: f64 =
        squares.as_flattened().iter().map(|(sum, count)| (sum / count.max(1.0)).sqrt()).sum();
    Some(total / excursion_px)
}

/// ECE: how far the model's edge crossing lies from the observed one, as a share of the open time.
/// `None` if the model's edges do not cross in this cycle.
pub fn edge_crossing_error(cues: &Cues, fit: &Fit, cycle: &Cycle, side: Side) -> Option<f64> {
    let edge = |frame: usize, level: Level| {
        Some(fit.frames.get(frame)?.as_ref()?.edges_px[level as usize][side as usize].estimate)
    };
    let lead = |frame: usize| Some(edge(frame, Level::Lower)? - edge(frame, Level::Upper)?);
    let crossings = cycle.frames.clone().filter_map(|frame| {
        let (now, next) = (lead(frame)?, lead(frame + 1)?);
        let height = edge(frame, Level::Lower)?;
        (now > 0.0 && next <= 0.0).then(|| (frame as f64 + f64::from(now / (now - next)), height))
    });
    let (crossing, _) = best_by(crossings, |crossing| crossing.1)?;
    Some((crossing - cues.crossing_frame(cycle, side)).abs() / cycle.open_frames())
}

/// The paper's d, e and f: frames with only the lower edges shut, with both, and with only the upper.
///
/// `edges` are one larynx's, negative when held at the midline, and are interpolated between frames.
pub fn closed_frames(edges: &[FourEdges<f32>], shut_width: f32) -> [f32; 3] {
    const PARTS: usize = 8;
    let mut frames = [0.0; 3];
    for (k, now) in edges.iter().enumerate() {
        let next = edges.get(k + 1).unwrap_or(now);
        for share in (0..PARTS).map(|part| (part as f32 + 0.5) / PARTS as f32) {
            let edge = |level: usize, side: usize| {
                (now[level][side] + share * (next[level][side] - now[level][side])).max(0.0)
            };
            let phase = match [0, 1].map(|level| edge(level, 0) + edge(level, 1) <= shut_width) {
                [true, false] => 0,
                [true, true] => 1,
                [false, true] => 2,
                [false, false] => continue,
            };
            frames[phase] += 1.0 / PARTS as f32;
        }
    }
    frames
}

/// RCPd, RCPe and RCPf. `None` if the model never closes.
pub fn closed_shares(closed_frames: impl Iterator<Item = [f32; 3]>) -> Option<[f64; 3]> {
    let totals =
        closed_frames.fold([0.0; 3], |sums, next| [0, 1, 2].map(|k| sums[k] + f64::from(next[k])));
    let total: f64 = totals.iter().sum();
    (total > 0.0).then(|| totals.map(|frames| frames / total))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::folds::Interval;

    /// Sine edges of period 40. The upper lags by 4 frames, and crosses the lower at 20.5.
    fn true_edges(frame: f32) -> FourEdges<f32> {
        [8.5, 12.5]
            .map(|delay| [10.0 * libm::sinf(std::f32::consts::TAU * (frame - delay) / 40.0); 2])
    }

    fn scene(model: impl Fn(f32) -> FourEdges<f32>) -> (Cues, Fit) {
        let visible = |frame| [true_edges(frame)[0][0].min(true_edges(frame)[1][0]).max(0.0); 2];
        let cues =
            Cues::from_edges(&(0..400).map(|k| visible(k as f32)).collect::<Vec<_>>()).unwrap();
        let frame = |k: usize| FrameFit {
            edges_px: model(k as f32).map(|level| level.map(|px| Interval::around(px, [px; 2]))),
            forecast_px: true_edges(k as f32),
            flow_px: Interval::default(),
            particles: Default::default(),
        };
        let frames = (0..400).map(|k| Some(frame(k))).collect();
        (cues, Fit { frames, cycles: Vec::new(), prior_log_widths: [0.0; 3], particle_steps: 0 })
    }

    #[test]
    fn an_offset_of_one_pixel_in_four_edges_costs_four_over_the_excursion() {
        let (cues, fit) = scene(|frame| true_edges(frame).map(|level| level.map(|px| px + 1.0)));
        let error = |curves| edge_tracking_error(&cues, &fit, curves, cues.whole_cycles()).unwrap();
        assert!((error(Curves::Fitted) - 4.0 / 18.5).abs() < 0.005);
        assert!(error(Curves::Forecast) < 0.01);
    }

    #[test]
    fn a_late_model_has_a_crossing_error_of_its_delay_over_the_open_time() {
        let (cues, fit) = scene(|frame| true_edges(frame - 1.5));
        let cycle = cues.whole_cycles().nth(2).unwrap();
        let error = edge_crossing_error(&cues, &fit, cycle, Side::Left).unwrap();
        assert!((error - 1.5 / 15.4).abs() < 0.002, "{error}");
    }

    #[test]
    fn the_closed_phase_starts_and_ends_with_the_lag() {
        let cycle: Vec<_> = (20..60).map(|frame| true_edges(frame as f32)).collect();
        assert_eq!(closed_frames(&cycle, 0.0), [4.0, 16.0, 4.0]);
        assert_eq!(closed_shares([[0.0; 3]].into_iter()), None);
    }
}
