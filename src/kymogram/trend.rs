//! The midline as a trend through the opening points: Eq 6.

use super::Cycle;
use super::contours::Contour;
use crate::base::stats::{mean, piecewise_linear, smooth_trend};

/// The endoscope's drift is what is left after smoothing over this many cycles each way.
pub const DRIFT_CYCLES: f32 = 2.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Midline {
    /// Straight from each opening point to the next, as in the paper.
    ThroughOpenings,
    /// Only their drift, for an estimator that finds the midline itself.
    Smooth,
}

/// The midline's column in each frame. Before the first cycle and after the last, it stays put.
pub fn trend(contours: &[Contour], cycles: &[Cycle], midline: Midline) -> Vec<f32> {
    let corners_of = |whole_only: bool| -> Vec<(f64, f64)> {
        let cycles = cycles
            .iter()
            .filter(|cycle| cycle.is_whole || cycle.opening_frame.is_some() || !whole_only);
        cycles.filter_map(|cycle| corner(contours, cycle)).collect()
    };
    let corners = Some(corners_of(true))
        .filter(|corners| !corners.is_empty())
        .unwrap_or_else(|| corners_of(false));
    let corners =
        if midline == Midline::Smooth { smooth_trend(&corners, DRIFT_CYCLES) } else { corners };
    (0..contours.len()).map(|frame| piecewise_linear(&corners, frame as f64) as f32).collect()
}

/// The frame and column at which the cycle opens. Folds that never touch have no such point, and
/// the cycle's mean centre stands in for it.
fn corner(contours: &[Contour], cycle: &Cycle) -> Option<(f64, f64)> {
    let centre =
        |frame: usize| contours.get(frame)?.map(|[left, right]| f64::from(left + right) / 2.0);
    match cycle.opening_frame {
        Some(opening) => Some((opening, centre(opening as usize + 1)?)),
        None => Some((cycle.middle_frame(), mean(cycle.frames.clone().filter_map(centre))?)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kymogram::cycles::find_stretches;

    #[test]
    fn the_trend_follows_a_drifting_endoscope_with_closure_or_without() {
        let midline = |frame: usize| 30.0 + 0.02 * frame as f32;
        for rest_px in [0.0, 9.0] {
            let half = |frame: usize| (rest_px + 8.0 * libm::sinf(frame as f32 / 4.0)).max(0.0);
            let contours: Vec<Contour> = (0..400)
                .map(|k| (half(k) > 0.0).then(|| [midline(k) + half(k), midline(k) - half(k)]))
                .collect();
            let width_px: Vec<f32> = (0..400).map(|k| 2.0 * half(k)).collect();
            for kind in [Midline::ThroughOpenings, Midline::Smooth] {
                let trend_px = trend(&contours, &find_stretches(&width_px).unwrap().concat(), kind);
                assert!(
                    (40..360).all(|k| (trend_px[k] - midline(k)).abs() < 0.03),
                    "rest {rest_px}"
                );
            }
        }
    }
}
