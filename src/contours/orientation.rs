//! Finds the standard position from the anatomy, however the contours were mirrored or turned.

use kurbo::{Affine, Point, Vec2};

use super::Articulator::{self, *};
use super::{Shape, tongue_tip};
use crate::base::curve::{self, centroid};
use crate::base::stats::median;

/// Mirrors and turns the shapes so that they face left with the pharynx upright, then moves their
/// lips to the origin. `is_mirrored` overrides what is found about facing.
pub fn standard_position(shapes: &[&Shape], is_mirrored: Option<bool>) -> Affine {
    let votes = shapes.iter().filter_map(|shape| axes_from_walls(shape));
    let (back, up) =
        votes.reduce(|a, b| (a.0 + b.0, a.1 + b.1)).unwrap_or_else(|| axes_from_tongues(shapes));
    let found_mirrored = back.cross(up) < 0.0;
    let mirror = if found_mirrored { Affine::FLIP_X } else { Affine::IDENTITY };
    let mut position = Affine::rotate(-(mirror * back.to_point()).to_vec2().atan2()) * mirror;
    if is_mirrored.is_some_and(|chosen| chosen != found_mirrored) {
        position = Affine::FLIP_X * position;
    }

    let placed = |position: Affine| {
        shapes.iter().map(move |&shape| {
            let mut shape = shape.clone();
            shape.transform(position);
            put_root_first(&mut shape);
            shape
        })
    };
    for _ in 0..3 {
        let lean = median(placed(position).filter_map(|shape| pharynx_lean_radians(&shape)));
        position = position.then_rotate(-lean.unwrap_or(0.0));
    }
    let lips: Vec<Point> = placed(position).filter_map(|shape| shape.lips()).collect();
    let [x, y] =
        [|p: &Point| p.x, |p: &Point| p.y].map(|axis| median(lips.iter().map(axis)).unwrap_or(0.0));
    position.then_translate(Vec2::new(-x, -y))
}

fn middle(shape: &Shape, parts: &[Articulator]) -> Option<Point> {
    let points: Vec<Point> = shape
        .all(|part| parts.contains(&part))
        .flat_map(|part| curve::resampled(part, 16))
        .collect();
    (!points.is_empty()).then(|| centroid(&points))
}

/// Toward the back of the head, and roughly toward its top.
fn axes_from_walls(shape: &Shape) -> Option<(Vec2, Vec2)> {
    let tongue = middle(shape, &[Tongue]);
    if let Some((outer, lips)) = shape.get(OuterWall).zip(shape.traced_lips()) {
        // The wall's second sixth runs up the pharynx.
        let wall = curve::resampled(outer, 13);
        let up = (wall[4] - wall[2]).normalize();
        let back = up.turn_90() * up.turn_90().dot(wall[3] - lips).signum();
        return back.is_finite().then_some((back, up));
    }

    let above = middle(shape, &[Palate, Velum, UpperLip, UpperBoundary]);
    let below = middle(shape, &[Tongue, Jaw, LowerLip, LowerBoundary, Epiglottis]);
    // The pharynx is sought from the tongue, since its tracing may run on over the nose to near the lips.
    let dorsum = || Some(curve::nearest(shape.get(LowerBoundary)?, above?).point);
    let throat = curve::nearest_of(
        shape.all(|part| part == Pharynx),
        tongue.or_else(|| Some(dorsum()?.midpoint(below?)))?,
    )?;
    let back = (throat.0.point - shape.traced_lips().or(tongue)?).normalize();
    let up = above
        .zip(below)
        .map(|(above, below)| above - below)
        .or_else(|| shape.get(Tongue).map(bulge))?;
    back.is_finite().then(|| (back, back.turn_90() * back.turn_90().dot(up).signum()))
}

/// From the middle of a curve's chord to its centroid.
fn bulge(tongue: &[Point]) -> Vec2 {
    centroid(&curve::resampled(tongue, 16)) - tongue[0].midpoint(tongue[tongue.len() - 1])
}

/// With no pharynx, the axes are kept level. A tongue arches upward, and its root is its lower end,
/// unless both ends hang down: then its tip is the sharper bend.
fn axes_from_tongues(shapes: &[&Shape]) -> (Vec2, Vec2) {
    let tongues = || shapes.iter().filter_map(|shape| shape.get(Tongue));
    let up = tongues().map(|tongue| bulge(tongue).y).sum::<f64>().signum();
    let rearward = |tongue: &[Point]| {
        let points = curve::resampled(tongue, 21);
        let sharpness =
            |k: usize| 1.0 - points[k - 2].distance(points[k + 2]) * 5.0 / curve::length(&points);
        let bend = crate::base::stats::least_by(2..19, |&k| -sharpness(k)).unwrap_or(10);
        match sharpness(bend) > 0.3 {
            true => (centroid(&points).x - points[bend].x).signum(),
            false => (up * (points[20].y - points[0].y) * (points[0].x - points[20].x)).signum(),
        }
    };
    let lips_in_front =
        |shape: &&Shape| Some((middle(shape, &[Tongue])?.x - shape.traced_lips()?.x).signum());
    let votes = shapes.iter().filter_map(lips_in_front).reduce(|a, b| a + b);
    let back = votes.unwrap_or_else(|| tongues().map(rearward).sum::<f64>() + 0.5).signum();
    (Vec2::new(back, 0.0), Vec2::new(0.0, if tongues().count() > 0 { up } else { 1.0 }))
}

/// Anticlockwise from upright: the median slope between pairs of points down the wall.
fn pharynx_lean_radians(shape: &Shape) -> Option<f64> {
    let wall = shape.pharynx_at(shape.lips()?, (0..13).map(|k| 4.0 * f64::from(k)));
    let pairs = (0..wall.len()).flat_map(|a| (a + 2..wall.len()).map(move |b| (a, b)));
    median(pairs.map(|(a, b)| libm::atan2(wall[b].x - wall[a].x, wall[a].y - wall[b].y)))
}

/// In the standard position, a tongue runs anticlockwise from its root. A short, flat one runs leftward.
pub fn runs_from_root(tongue: &[Point]) -> bool {
    let length = curve::length(tongue);
    match curve::winding(tongue) / (length * length) {
        roundness if roundness.abs() > 0.1 => roundness > 0.0,
        _ => tongue_tip(tongue) > tongue.len() / 2 || tongue[0].x > tongue[tongue.len() - 1].x,
    }
}

fn put_root_first(shape: &mut Shape) {
    for (_, tongue) in
        shape.parts.iter_mut().filter(|(part, points)| *part == Tongue && !runs_from_root(points))
    {
        tongue.reverse();
    }
}

/// Whether the outer wall starts at the glottis, in any position.
///
/// An epiglottis settles it. Otherwise three signs vote: tables usually start at the glottis, the
/// glottis is the lower end, and the pharynx is straighter than the palate.
pub fn runs_from_glottis(shape: &Shape, outer: &[Point]) -> bool {
    let (first, last) = (outer[0], outer[outer.len() - 1]);
    if let Some(epiglottis) = middle(shape, &[Epiglottis, Glottis]) {
        return epiglottis.distance(first) < epiglottis.distance(last);
    }
    let wall = curve::resampled(outer, 41);
    let arch = |part: &[Point]| curve::winding(part).abs();
    let is_straighter_first =
        arch(&wall[..17]) <= arch(&wall[24..]) + 1e-4 * curve::length(&wall) * curve::length(&wall);
    first.y <= last.y + 0.2 * first.distance(last) || is_straighter_first
}

/// Whether two curves run the same way.
pub fn run_alike(a: &[Point], b: &[Point]) -> bool {
    let (a, b) = (curve::resampled(a, 8), curve::resampled(b, 8));
    let (from_a, from_b) = (centroid(&a), centroid(&b));
    let agreement = |k: usize, j: usize| (a[k] - from_a).dot(b[j] - from_b);
    (0..8).map(|k| agreement(k, k) - agreement(k, 7 - k)).sum::<f64>() >= 0.0
}
