//! How well fitted edges match the observed ones: Eq 12 to 14.

use super::model::FourEdges;
use super::{CycleFit, Fit, FrameFit, Interval};
use crate::base::least_squares::LeastSquares;
use crate::base::stats::{best_by, mean};
use crate::kymogram::{Cues, Cycle, Level, Side};

/// The top of the range that the paper reports for its own recordings.
pub const WORST_PUBLISHED_ETE: f64 = 0.28;
/// The model counts as shut below this share of its peak width.
pub const SHUT_SHARE: f32 = 0.02;

/// Lock-in takes a quarter of a stretch, within these numbers of cycles.
const LOCK_IN_CYCLES: (usize, usize) = (3, 30);

/// How many of a stretch's first cycles the paper's filter gets to find the phase.
pub fn lock_in_cycles(cycles: &[Cycle]) -> usize {
    let whole = cycles.iter().filter(|cycle| cycle.is_whole).count();
    let lead_in = cycles.iter().take_while(|cycle| !cycle.is_whole).count();
    lead_in + (whole / 4).clamp(LOCK_IN_CYCLES.0, LOCK_IN_CYCLES.1)
}

/// For each cycle. Both methods are scored on the whole cycles after that, so that they compare.
pub fn is_scored(cues: &Cues) -> impl Iterator<Item = bool> + Clone {
    cues.stretches.iter().flat_map(|cycles| {
        let lock_in = lock_in_cycles(cycles);
        cycles.iter().enumerate().map(move |(number, cycle)| cycle.is_whole && number >= lock_in)
    })
}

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
    let model = |cycle: &Cycle| {
        cycle
            .frames
            .clone()
            .map(|frame| Some(curves.edges_px(fit.frames[frame].as_ref()?)))
            .collect()
    };
    error_of(cues, cycles, model)
}

/// The ETE of a yardstick that knows no physics: a sinusoid for each fold and cycle, fitted to the
/// open frames by least squares.
pub fn sinusoid_error<'a>(
    cues: &Cues,
    cycles: impl Iterator<Item = &'a Cycle> + Clone,
) -> Option<f64> {
    let sinusoids = |cycle: &Cycle| {
        let terms = |frame: usize| {
            let (sin, cos) =
                libm::sincos(std::f64::consts::TAU * frame as f64 / cycle.period_frames);
            [1.0, sin, cos]
        };
        let weights = [0, 1].map(|side| {
            let mut problem = LeastSquares::new(3);
            for frame in cycle.frames.clone().filter(|&frame| cues.classes[frame][side].is_some()) {
                problem.add(&terms(frame), cues.edges_px[frame][side].into(), 1.0);
            }
            problem.solve()
        });
        let at = |frame: usize| {
            let terms = terms(frame);
            [weights
                .each_ref()
                .map(|weights| weights.iter().zip(terms).map(|(a, b)| a * b).sum::<f64>() as f32);
                2]
        };
        Some(cycle.frames.clone().map(at).collect())
    };
    error_of(cues, cycles, sinusoids)
}

/// `model` gives the edges in each frame of a cycle.
fn error_of<'a>(
    cues: &Cues,
    cycles: impl Iterator<Item = &'a Cycle> + Clone,
    model: impl Fn(&Cycle) -> Option<Vec<FourEdges<f32>>>,
) -> Option<f64> {
    let excursion =
        |cycle| f64::from(cues.peak_px(cycle, Side::Left) + cues.peak_px(cycle, Side::Right));
    let excursion_px = mean(cycles.clone().map(excursion))?;
    let mut squares: FourEdges<(f64, f64)> = Default::default();
    for cycle in cycles {
        for (frame, model) in cycle.frames.clone().zip(model(cycle)?) {
            for (side, class) in cues.classes[frame].into_iter().enumerate() {
                if let Some(level) = class {
                    let error = f64::from(model[level as usize][side] - cues.edges_px[frame][side]);
                    let (sum, count) = &mut squares[level as usize][side];
                    (*sum, *count) = (*sum + error * error, *count + 1.0);
                }
            }
        }
    }
    let total: f64 =
        squares.as_flattened().iter().map(|(sum, count)| (sum / count.max(1.0)).sqrt()).sum();
    Some(total / excursion_px)
}

/// How well an upper edge follows the medial wall's border: their RMS distance over one fold's mean
/// peak, and the share of the border that lies within the edge's interval.
pub fn wall_scores(
    cues: &Cues,
    upper_px: impl Fn(usize) -> Option<[Interval; 2]>,
) -> Option<[f64; 2]> {
    let pairs = || {
        let frames = cues.wall_px.iter().enumerate();
        frames
            .flat_map(|(frame, walls)| {
                [0, 1].map(|side| Some((walls[side]?, upper_px(frame)?[side])))
            })
            .flatten()
    };
    let peak_px = mean(cues.whole_cycles().map(|cycle| 0.5 * f64::from(cycle.peak_width_px)))?;
    let square = mean(
        pairs().map(|(wall, upper)| f64::from((wall - upper.estimate) * (wall - upper.estimate))),
    )?;
    let coverage =
        mean(pairs().map(|(wall, upper)| f64::from((upper.low..=upper.high).contains(&wall))))?;
    Some([square.sqrt() / peak_px, coverage])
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

/// The model's closed share of these cycles, then RCPd, RCPe and RCPf, which need it to close.
/// The intervals have no width where the method gives none.
pub fn closed_shares<'a>(
    cycles: impl Iterator<Item = (&'a Cycle, &'a CycleFit)> + Clone,
) -> [Option<Interval>; 4] {
    let total = |of: &dyn Fn(&Cycle, &CycleFit) -> f32| {
        cycles.clone().map(|(cycle, fit)| f64::from(of(cycle, fit))).sum::<f64>()
    };
    let [d, e, f] = [0, 1, 2].map(|k| total(&|_, fit| fit.closed_frames[k]));
    let (closed, frames) = (d + e + f, total(&|cycle, _| cycle.frames.len() as f32));
    let shares = [(closed, frames), (d, closed), (e, closed), (f, closed)];
    std::array::from_fn(|k| {
        let (part, whole) = Some(shares[k]).filter(|share| share.1 > 0.0)?;
        let reach =
            mean(cycles.clone().filter_map(|(_, fit)| Some(fit.closed_share_reach?[k].into())));
        let bounded = |offset: f64| (part / whole + offset).clamp(0.0, 1.0) as f32;
        Some(Interval::around(
            bounded(0.0),
            [-1.0, 1.0].map(|sign| bounded(sign * reach.unwrap_or(0.0))),
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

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
            midline_px: Interval::default(),
            particles: Default::default(),
        };
        let frames = (0..400).map(|k| Some(frame(k))).collect();
        let fit = Fit { frames, ..Fit::empty(&cues, [0.0; 3]) };
        (cues, fit)
    }

    #[test]
    fn an_offset_of_one_pixel_in_four_edges_costs_four_over_the_excursion() {
        let (cues, fit) = scene(|frame| true_edges(frame).map(|level| level.map(|px| px + 1.0)));
        let error = |curves| edge_tracking_error(&cues, &fit, curves, cues.whole_cycles()).unwrap();
        assert!((error(Curves::Fitted) - 4.0 / 18.5).abs() < 0.005);
        assert!(error(Curves::Forecast) < 0.01);
    }

    #[test]
    fn a_sinusoid_explains_folds_with_no_lag_and_not_the_corner_that_a_lag_makes() {
        let error = |cues: &Cues| sinusoid_error(cues, cues.whole_cycles()).unwrap();
        let smooth: Vec<_> =
            (0..400).map(|k| true_edges(k as f32)[0].map(|px| px.max(0.0))).collect();
        assert!(error(&Cues::from_edges(&smooth).unwrap()) < 0.01);
        assert!(error(&scene(true_edges).0) > 0.03);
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
    }
}
