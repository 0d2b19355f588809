//! Whether a centerline can be believed.

use kurbo::Point;
use serde::{Deserialize, Serialize};

use super::Airway;
use crate::base::curve;

/// Of an adult's tract. A shorter mouth lowers the first in proportion.
const LENGTH_MM: [f64; 2] = [120.0, 220.0];
const SHORTEST_ADULT_MOUTH_MM: f64 = 75.0;
/// Two bare walls may be any tube.
const BARE_LENGTH_MM: [f64; 2] = [30.0, 500.0];
const MAX_WIDTH_MM: f64 = 45.0;
const MAX_TURN_DEGREES_IN_5_MM: f64 = 75.0;
const MAX_IN_TISSUE_MM: f64 = 1.0;
/// Within this of a closure, the centerline has no air to stay in.
const CLOSURE_REACH_MM: f64 = 8.0;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, thiserror::Error,
)]
pub enum Failure {
    #[error("no tongue is traced")]
    NoTongue,
    #[error("no pharynx is traced behind the mouth")]
    NoPharynx,
    #[error("no palate is traced")]
    NoPalate,
    #[error("the two lips are not traced")]
    NoLips,
    #[error("its length is not a vocal tract's; check the scale and the two ends")]
    Length,
    #[error("a section is over 45 mm wide")]
    TooWide,
    #[error("its sections cross")]
    Crossed,
    #[error("it turns too sharply")]
    Kinked,
    #[error("it runs through tissue")]
    InTissue,
}

pub fn check(airway: &Airway) -> Result<(), Failure> {
    let (line, length_mm) = (&airway.centerline, airway.length_mm());
    let [shortest, longest] = match airway.walls.mouth_mm {
        Some(mouth_mm) => {
            [LENGTH_MM[0] * (mouth_mm / SHORTEST_ADULT_MOUTH_MM).clamp(0.5, 1.0), LENGTH_MM[1]]
        }
        None => BARE_LENGTH_MM,
    };
    if !(shortest..=longest).contains(&length_mm) {
        return Err(Failure::Length);
    }
    let stride = ((5.0 * line.len() as f64 / length_mm).round() as usize).max(1);
    let is_kink = |span: &[Point]| {
        let (before, after) = (span[stride] - span[0], span[2 * stride] - span[stride]);
        before.dot(after)
            < libm::cos(MAX_TURN_DEGREES_IN_5_MM.to_radians()) * before.hypot() * after.hypot()
    };
    // Sections that share an end may overlap there by a hair.
    let core = |[a, b]: [Point; 2]| [a.lerp(b, 0.1), a.lerp(b, 0.9)];
    let is_open = |&[a, b]: &[Point; 2]| !is_near_closure(airway, a.midpoint(b));
    let ends: Vec<_> = airway.tube_ends().filter(is_open).map(core).collect();
    let faults = [
        (airway.sections.iter().any(|[a, b]| a.distance(*b) > MAX_WIDTH_MM), Failure::TooWide),
        (ends.windows(2).any(|pair| curve::cross(pair[0], pair[1])), Failure::Crossed),
        (line.windows(2 * stride + 1).any(is_kink), Failure::Kinked),
        (enters_tissue(airway), Failure::InTissue),
    ];
    faults.into_iter().find(|fault| fault.0).map_or(Ok(()), |fault| Err(fault.1))
}

fn is_near_closure(airway: &Airway, point: Point) -> bool {
    airway.walls.closures().any(|closure| closure.distance(point) < CLOSURE_REACH_MM)
}

/// Where the centerline crosses the line of each traced pair, it must lie between the two.
fn enters_tissue(airway: &Airway) -> bool {
    let (traced, line) = (&airway.walls.traced, &airway.centerline);
    let mut at = 0;
    (0..traced.len()).any(|k| {
        let ([Some(inner), Some(outer)], [low, high]) = (traced[k], airway.walls.pairs[k]) else {
            return false;
        };
        let (middle, across) = (low.midpoint(high), outer - inner);
        let ahead = at..(at + 24).min(line.len());
        at = crate::base::stats::least_by(ahead, |&j| line[j].distance_squared(middle))
            .unwrap_or(at);
        let share = (line[at] - inner).dot(across) / across.hypot2();
        let side = usize::from(share > 0.5);
        if (0.0..=1.0).contains(&share) || is_near_closure(airway, line[at]) {
            return false;
        }
        let wall: Vec<Point> = traced[k.saturating_sub(6)..(k + 7).min(traced.len())]
            .iter()
            .filter_map(|pair| pair[side])
            .collect();
        curve::nearest(&wall, line[at]).distance > MAX_IN_TISSUE_MM
    })
}
