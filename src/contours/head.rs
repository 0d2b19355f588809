//! The head's pose in each frame, from rigid structures alone: teeth, hard palate and nose.

use kurbo::{Affine, Point};
use serde::{Deserialize, Serialize};

use super::Articulator::{self, *};
use super::Shape;
use crate::base::curve;
use crate::base::least_squares::{LeastSquares, robust_weight};

const STEPS: usize = 8;
const USUAL_MOUTH_MM: f64 = 92.0;

/// From the standard position to where the head was: a turn about the origin, then a shift.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    pub x_mm: f64,
    pub y_mm: f64,
    pub degrees: f64,
}

impl Pose {
    pub fn motion(self) -> Affine {
        Affine::rotate(self.degrees.to_radians()).then_translate((self.x_mm, self.y_mm).into())
    }

    fn of(motion: Affine) -> Self {
        let shift = motion.translation();
        Self { x_mm: shift.x, y_mm: shift.y, degrees: curve::angle_radians(motion).to_degrees() }
    }
}

pub fn holds_rigid_parts(part: Articulator) -> bool {
    matches!(part, Palate | UpperBoundary | OuterWall)
}

/// The frame that all others are brought onto.
pub struct Reference {
    /// Points on the rigid parts, which are looked for in each frame.
    marks: Vec<Point>,
    palate: Option<Vec<Point>>,
    lips: Option<Point>,
}

impl Reference {
    pub fn new(shape: &Shape) -> Self {
        let mouth_mm = shape.mouth_length_mm(Point::ZERO).unwrap_or(USUAL_MOUTH_MM);
        let is_rigid = |point: &Point| {
            let is_palate = (0.14 * mouth_mm..0.52 * mouth_mm).contains(&point.x)
                && (-8.0..32.0).contains(&point.y);
            is_palate || (point.x < 0.14 * mouth_mm && (22.0..60.0).contains(&point.y))
        };
        let dense = |part: &[Point]| curve::resampled(part, curve::count_for(part, 3.0));
        let marks: Vec<Point> =
            shape.all(holds_rigid_parts).flat_map(dense).filter(is_rigid).collect();
        // A palate that stops short of the velum is rigid from end to end.
        let is_hard = |palate: &&[Point]| palate.iter().all(|point| point.x < 0.8 * mouth_mm);
        let palate = shape.get(Palate).filter(is_hard).map(|palate| curve::resampled(palate, 12));
        Self { marks, palate, lips: shape.traced_lips() }
    }

    /// `None` if the frame shows nothing rigid.
    pub fn pose_of(&self, shape: &Shape) -> Option<Pose> {
        let curves = shape.all(holds_rigid_parts);
        if self.marks.len() < 4 || curves.clone().next().is_none() {
            return None;
        }
        let mut motion = self.first_guess(shape);
        let pivot = curve::centroid(&self.marks);
        for step in 0..STEPS {
            let (mut problem, pivot) = (LeastSquares::new(3), motion * pivot);
            for mark in self.marks.iter().map(|&mark| motion * mark) {
                let (nearest, part) = curve::nearest_of(curves.clone(), mark)?;
                let slopes = [
                    nearest.normal.x,
                    nearest.normal.y,
                    (mark - pivot).cross(nearest.normal) / 30.0,
                ];
                let weight = robust_weight(nearest.distance, if step < 3 { 5.0 } else { 1.5 });
                problem.add(
                    &slopes,
                    -nearest.distance,
                    if nearest.is_at_an_end(part) { 0.0 } else { weight },
                );
            }
            // An arch can slide along itself. Damping keeps it from doing so on noise.
            (0..3).for_each(|unknown| problem.add_prior(unknown, 0.0, 1.0));
            let change = problem.solve();
            motion = motion
                .then_rotate_about(change[2] / 30.0, pivot)
                .then_translate((change[0], change[1]).into());
            if change.iter().all(|mm| mm.abs() < 0.01) {
                break;
            }
        }
        Some(Pose::of(motion))
    }

    fn first_guess(&self, shape: &Shape) -> Affine {
        if let Some((reference, palate)) = self.palate.as_ref().zip(shape.get(Palate))
            && (curve::length(palate) / curve::length(reference) - 1.0).abs() < 0.15
        {
            return curve::rigid_motion(reference, &curve::resampled(palate, reference.len()));
        }
        // The lips move too, but never this far.
        let shift = self
            .lips
            .zip(shape.traced_lips())
            .map(|(from, to)| to - from)
            .filter(|shift| shift.hypot() > 12.0);
        Affine::translate(shift.unwrap_or_default())
    }
}
