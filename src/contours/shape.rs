//! One frame's articulators, in millimetres.

use kurbo::{Affine, Point, Vec2};
use serde::{Deserialize, Serialize};

use super::Articulator::{self, *};
use crate::base::curve;
use crate::base::stats::{least_by, median};

/// Where the lips usually lie from the tongue's tip, in the standard position.
const TIP_TO_LIPS: Vec2 = Vec2::new(-15.0, 3.0);

/// Several contours may show the same articulator. Each has a point at least.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    pub parts: Vec<(Articulator, Vec<Point>)>,
}

/// The index of the tip, where the surface of a tongue in the standard position ends.
pub fn tongue_tip(tongue: &[Point]) -> usize {
    least_by(0..tongue.len(), |&k| tongue[k].x - 0.3 * tongue[k].y).unwrap_or(0)
}

/// The paper's curvilinear coordinates: `count` points, evenly along the surface up to the one
/// numbered `tip`, then evenly along the underside.
pub fn sampled_tongue(tongue: &[Point], count: usize, tip: usize) -> Vec<Point> {
    if tip + 1 >= count {
        return curve::resampled(tongue, count);
    }
    // A round tongue has no one foremost point, so its foremost part is averaged.
    let dense = curve::resampled(tongue, 2 * count);
    let lead = |point: &Point| point.x - 0.3 * point.y;
    let foremost = lead(&dense[tongue_tip(&dense)]);
    let leading = dense
        .iter()
        .enumerate()
        .map(|(k, point)| (k as f64, (foremost + 3.0 - lead(point)).max(0.0)));
    let at_tip = crate::base::stats::weighted_mean(leading).unwrap_or(0.0).round() as usize;
    let mut points = curve::resampled(&dense[..=at_tip], tip + 1);
    points.extend(&curve::resampled(&dense[at_tip..], count - tip)[1..]);
    points
}

impl Shape {
    pub fn all(
        &self,
        is_wanted: impl Fn(Articulator) -> bool + Clone,
    ) -> impl Iterator<Item = &[Point]> + Clone {
        self.parts.iter().filter(move |part| is_wanted(part.0)).map(|part| part.1.as_slice())
    }

    pub fn get(&self, articulator: Articulator) -> Option<&[Point]> {
        self.all(move |other| other == articulator).next()
    }

    pub fn has(&self, articulator: Articulator) -> bool {
        self.get(articulator).is_some()
    }

    /// Whether anything above or behind the airway is traced.
    pub fn has_walls(&self) -> bool {
        self.parts.iter().any(|part| part.0.is_outer())
    }

    pub fn transform(&mut self, transform: Affine) {
        self.parts
            .iter_mut()
            .flat_map(|part| &mut part.1)
            .for_each(|point| *point = transform * *point);
    }

    /// Two walls with no tongue between them: they are the airway as they stand.
    pub fn is_bare_tube(&self) -> bool {
        self.has(OuterWall) && self.has(InnerWall) && !self.has(Tongue)
    }

    /// From root to tip.
    pub fn tongue_surface(&self) -> Option<&[Point]> {
        self.get(Tongue).map(|tongue| &tongue[..=tongue_tip(tongue).max(1)])
    }

    /// Between the lips, in any position. Walls must run from glottis to lips.
    pub fn traced_lips(&self) -> Option<Point> {
        let pair = |upper, lower| self.get(upper).zip(self.get(lower));
        if let Some((upper, lower)) = pair(UpperLipPoint, LowerLipPoint) {
            return Some(upper[0].midpoint(lower[0]));
        }
        if let Some((outer, inner)) = pair(OuterWall, InnerWall) {
            return Some(outer[outer.len() - 1].midpoint(inner[inner.len() - 1]));
        }
        // A soft minimum, since the one narrowest place jumps about along parallel lips.
        let (upper, lower) = pair(UpperLip, LowerLip)
            .map(|(a, b)| (curve::resampled(a, 24), curve::resampled(b, 32)))?;
        let gaps: Vec<_> =
            upper.iter().map(|&point| (point, curve::nearest(&lower, point))).collect();
        let narrowest = least_by(&gaps, |gap| gap.1.distance)?.1.distance;
        let weighted = gaps.iter().map(|(point, gap)| {
            (point.midpoint(gap.point), (narrowest + 2.0 - gap.distance).max(0.0))
        });
        let (sum, total) = weighted
            .fold((Vec2::ZERO, 0.0), |(sum, total), (p, w)| (sum + p.to_vec2() * w, total + w));
        Some((sum / total).to_point())
    }

    /// In the standard position, guessed from the tongue if they are not traced.
    pub fn lips(&self) -> Option<Point> {
        self.traced_lips().or_else(|| {
            self.tongue_surface().map(|surface| surface[surface.len() - 1] + TIP_TO_LIPS)
        })
    }

    /// In the standard position, the x of the pharynx's wall at each height where it is traced.
    pub fn pharynx_at(&self, lips: Point, depths_mm: impl Iterator<Item = f64>) -> Vec<Point> {
        let wall_at = |y: f64| {
            let segments = self
                .all(|part| matches!(part, Pharynx | OuterWall))
                .flat_map(|wall| wall.windows(2));
            let crossing = segments.filter(|pair| (pair[0].y < y) != (pair[1].y < y));
            let hits = crossing
                .map(|pair| pair[0].lerp(pair[1], (y - pair[0].y) / (pair[1].y - pair[0].y)));
            least_by(hits.filter(|hit| hit.x > lips.x + 35.0), |hit| hit.x)
        };
        depths_mm.filter_map(|depth| wall_at(lips.y - depth)).collect()
    }

    /// From the lips back to the pharynx, in the standard position.
    pub fn mouth_length_mm(&self, lips: Point) -> Option<f64> {
        let wall = self.pharynx_at(lips, (1..8).map(|k| 5.0 * f64::from(k)));
        median(wall.iter().map(|point| point.x - lips.x))
    }
}
