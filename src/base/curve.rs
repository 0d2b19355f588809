//! Polylines in the plane. Every function takes at least one point.

use kurbo::{Affine, Point, Vec2};

use super::stats::gaussian_kernel;

pub fn length(curve: &[Point]) -> f64 {
    curve.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

pub fn centroid(points: &[Point]) -> Point {
    (points.iter().fold(Vec2::ZERO, |sum, point| sum + point.to_vec2()) / points.len() as f64)
        .to_point()
}

/// The point at a fractional index.
pub fn at(curve: &[Point], place: f64) -> Point {
    let place = place.clamp(0.0, (curve.len() - 1) as f64);
    let index = place as usize;
    curve[index].lerp(curve[(index + 1).min(curve.len() - 1)], place - index as f64)
}

/// The fractional indices of `count` points that lie evenly along the curve, ends included.
pub fn even_places(curve: &[Point], count: usize) -> Vec<f64> {
    let lengths: Vec<f64> = curve.windows(2).map(|pair| pair[0].distance(pair[1])).collect();
    let step = lengths.iter().sum::<f64>() / (count - 1).max(1) as f64;
    let (mut segment, mut passed) = (0, 0.0);
    let place = |k: usize| {
        while segment + 1 < lengths.len() && passed + lengths[segment] < k as f64 * step {
            (segment, passed) = (segment + 1, passed + lengths[segment]);
        }
        let share = lengths
            .get(segment)
            .map_or(0.0, |length| (k as f64 * step - passed) / length.max(1e-12));
        segment as f64 + share.min(1.0)
    };
    (0..count).map(place).collect()
}

pub fn resampled(curve: &[Point], count: usize) -> Vec<Point> {
    even_places(curve, count).into_iter().map(|place| at(curve, place)).collect()
}

/// How many points make steps of about `spacing`.
pub fn count_for(curve: &[Point], spacing: f64) -> usize {
    ((length(curve) / spacing).round() as usize + 1).clamp(2, 4000)
}

/// A Gaussian of `sigma` points. The curve is reflected through its ends, so they stay put.
pub fn smoothed(curve: &[Point], sigma: f32) -> Vec<Point> {
    let (kernel, last) = (gaussian_kernel(sigma), curve.len() as isize - 1);
    let point = |k: isize| {
        let end = k.clamp(0, last);
        curve[end as usize].to_vec2() * 2.0 - curve[(2 * end - k).clamp(0, last) as usize].to_vec2()
    };
    let around = |k: isize| {
        let weights = (k - kernel.len() as isize / 2..).zip(&kernel);
        let offsets = weights.map(|(j, &weight)| (point(j) - point(k)) * f64::from(weight));
        curve[k as usize] + offsets.fold(Vec2::ZERO, |sum, offset| sum + offset)
    };
    (0..=last).map(around).collect()
}

/// The unit normal at a point, to the right of the way that the curve runs.
pub fn normal(curve: &[Point], index: usize) -> Vec2 {
    right_of(curve[(index + 1).min(curve.len() - 1)] - curve[index.saturating_sub(1)])
}

fn right_of(direction: Vec2) -> Vec2 {
    Vec2::new(direction.y, -direction.x) / direction.hypot().max(1e-12)
}

/// Twice the area enclosed when the ends are joined: positive if the curve runs anticlockwise.
pub fn winding(curve: &[Point]) -> f64 {
    curve.windows(2).map(|pair| (pair[0] - curve[0]).cross(pair[1] - curve[0])).sum()
}

#[derive(Clone, Copy, Debug)]
pub struct Nearest {
    /// A fractional index.
    pub place: f64,
    pub point: Point,
    pub distance: f64,
    /// The unit direction in which the distance is measured.
    pub normal: Vec2,
}

impl Nearest {
    pub fn is_at_an_end(&self, curve: &[Point]) -> bool {
        self.place <= 0.0 || self.place >= (curve.len() - 1) as f64
    }
}

pub fn nearest(curve: &[Point], target: Point) -> Nearest {
    let (mut place, mut least, mut direction) = (0.0, f64::INFINITY, Vec2::new(1.0, 0.0));
    for (index, pair) in curve.windows(2).enumerate() {
        let (along, offset) = (pair[1] - pair[0], target - pair[0]);
        let share = (offset.dot(along) / (along.hypot2() + 1e-18)).clamp(0.0, 1.0);
        let squared = (offset - along * share).hypot2();
        if squared < least {
            (place, least, direction) = (index as f64 + share, squared, along);
        }
    }
    let point = at(curve, place);
    let distance = point.distance(target);
    let normal = if distance > 1e-6 { (target - point) / distance } else { right_of(direction) };
    Nearest { place, point, distance, normal }
}

/// The nearest point on any of the curves, and that curve.
pub fn nearest_of<'a>(
    curves: impl IntoIterator<Item = &'a [Point]>,
    target: Point,
) -> Option<(Nearest, &'a [Point])> {
    let candidates = curves.into_iter().map(|curve| (nearest(curve, target), curve));
    candidates.min_by(|a, b| a.0.distance.total_cmp(&b.0.distance))
}

/// Whether each segment has its ends on both sides of the other. Touching is not crossing.
pub fn cross([a, b]: [Point; 2], [c, d]: [Point; 2]) -> bool {
    const TOUCH: f64 = -1e-6;
    (b - a).cross(c - a) * (b - a).cross(d - a) < TOUCH
        && (d - c).cross(a - c) * (d - c).cross(b - c) < TOUCH
}

/// The rotation and shift that take each point nearest to its partner.
pub fn rigid_motion(from: &[Point], to: &[Point]) -> Affine {
    let (start, end) = (centroid(from), centroid(to));
    let pairs = from
        .iter()
        .zip(to)
        .map(|(&a, &b)| Vec2::new((a - start).dot(b - end), (a - start).cross(b - end)));
    let turn = pairs.fold(Vec2::ZERO, |sum, pair| sum + pair).atan2();
    Affine::translate(end.to_vec2()) * Affine::rotate(turn) * Affine::translate(-start.to_vec2())
}

/// Of a rigid motion.
pub fn angle_radians(motion: Affine) -> f64 {
    let [cos, sin, ..] = motion.as_coeffs();
    libm::atan2(sin, cos)
}

pub fn transformed(curve: &[Point], transform: Affine) -> Vec<Point> {
    curve.iter().map(|&point| transform * point).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const CORNER: [Point; 4] =
        [Point::new(0.0, 0.0), Point::new(3.0, 0.0), Point::new(3.0, 0.0), Point::new(3.0, 1.0)];

    #[test]
    fn resampling_steps_evenly_past_a_repeated_point() {
        let expected =
            [(0.0, 0.0), (1.0, 0.0), (2.0, 0.0), (3.0, 0.0), (3.0, 1.0)].map(Point::from);
        assert!(resampled(&CORNER, 5).iter().zip(expected).all(|(a, b)| a.distance(b) < 1e-9));
        assert_eq!(resampled(&CORNER[..1], 2), [CORNER[0]; 2]);
    }

    #[test]
    fn the_nearest_point_may_lie_between_two_or_at_an_end() {
        let beside = nearest(&CORNER, Point::new(1.5, -2.0));
        assert_eq!(
            (beside.place, beside.distance, beside.normal),
            (0.5, 2.0, Vec2::new(0.0, -1.0))
        );
        assert!(nearest(&CORNER, Point::new(3.0, 9.0)).is_at_an_end(&CORNER));
    }

    #[test]
    fn a_rigid_motion_is_recovered() {
        let motion = Affine::translate((4.0, -7.0)) * Affine::rotate(0.3);
        let found = rigid_motion(&CORNER, &transformed(&CORNER, motion));
        assert!(
            (angle_radians(found) - 0.3).abs() < 1e-12
                && (found.translation() - motion.translation()).hypot() < 1e-9
        );
    }

    #[test]
    fn smoothing_keeps_a_straight_line_and_its_ends() {
        let line: Vec<Point> = (0..9).map(|k| Point::new(k.into(), 2.0 * f64::from(k))).collect();
        assert!(smoothed(&line, 1.5).iter().zip(&line).all(|(a, &b)| a.distance(b) < 1e-6));
    }
}
