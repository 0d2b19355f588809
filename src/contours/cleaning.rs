//! Slips of the hand and of trackers: repeated and stray points.

use kurbo::Point;

use crate::base::stats::median;

/// A stray lies this many usual steps from the contour, and this far at least.
const STRAY_STEPS: f64 = 3.5;
const STRAY_MM: f64 = 10.0;

/// Returns how many went.
pub fn drop_repeats(points: &mut Vec<Point>) -> usize {
    let before = points.len();
    points.dedup_by(|a, b| a.distance(*b) < 1e-6);
    before - points.len()
}

/// Drops points that the contour leaps out to and straight back from, and returns how many went.
/// With `at_ends`, a leap to either end counts too; long walls are often closed off with one.
pub fn drop_strays(points: &mut Vec<Point>, at_ends: bool) -> usize {
    let usual_mm = median(points.windows(2).map(|pair| pair[0].distance(pair[1]))).unwrap_or(0.0);
    let (far_mm, count) = (STRAY_MM.max(STRAY_STEPS * usual_mm), points.len());
    if count < 5 {
        return 0;
    }
    let is_spike = |k: usize| {
        let leap_mm = points[k].distance(points[k - 1]).min(points[k].distance(points[k + 1]));
        leap_mm > far_mm && points[k - 1].distance(points[k + 1]) < 0.7 * leap_mm
    };
    let is_far_end = |end: usize, next: usize| {
        at_ends && !is_spike(next) && points[end].distance(points[next]) > 1.6 * far_mm
    };
    let is_stray = |k: usize| match k {
        0 => is_far_end(0, 1),
        _ if k == count - 1 => is_far_end(k, k - 1),
        _ => is_spike(k),
    };
    *points = (0..count).filter(|&k| !is_stray(k)).map(|k| points[k]).collect();
    count - points.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spike_and_a_far_end_go_but_a_long_straight_step_stays() {
        let line = |xs: &[f64]| xs.iter().map(|&x| Point::new(x, 0.0)).collect::<Vec<_>>();
        let clean = line(&[0.0, 2.0, 4.0, 6.0, 8.0, 30.0, 32.0, 34.0]);
        let mut traced = clean.clone();
        traced.insert(3, Point::new(5.0, 40.0));
        traced.insert(6, traced[6]);
        traced.push(Point::new(-90.0, -90.0));
        assert_eq!((drop_repeats(&mut traced), drop_strays(&mut traced, true)), (1, 2));
        assert_eq!(traced, clean);
    }
}
