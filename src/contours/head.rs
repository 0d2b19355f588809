//! The head's pose in each frame, from rigid structures alone: teeth, hard palate, nose, and the
//! top of the pharynx.

use kurbo::{Affine, Point};
use serde::{Deserialize, Serialize};

use super::Articulator::{self, *};
use super::Shape;
use crate::base::curve::{self, Nearest};
use crate::base::least_squares::{LeastSquares, robust_weight};
use crate::base::stats::least_by;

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
    marks: Vec<(Articulator, Point)>,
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
        let mut marks: Vec<_> = shape
            .all(holds_rigid_parts)
            .flat_map(dense)
            .filter(is_rigid)
            .map(|point| (Palate, point))
            .collect();
        if marks.len() >= 4 {
            // An arch alone can turn in its own place. The wall behind the nose keeps it from doing so.
            let is_skull =
                |point: &Point| (-25.0..50.0).contains(&point.y) && point.x < 1.25 * mouth_mm;
            let wall =
                shape.all(|part| part == Pharynx).flat_map(dense).filter(is_skull).step_by(2);
            marks.extend(wall.map(|point| (Pharynx, point)));
        }
        // A palate that stops short of the velum is rigid from end to end.
        let is_hard = |palate: &&[Point]| palate.iter().all(|point| point.x < 0.8 * mouth_mm);
        let palate = shape.get(Palate).filter(is_hard).map(|palate| curve::resampled(palate, 12));
        Self { marks, palate, lips: shape.traced_lips() }
    }

    /// `None` if the frame shows nothing rigid.
    pub fn pose_of(&self, shape: &Shape) -> Option<Pose> {
        if self.marks.len() < 4 || shape.all(holds_rigid_parts).next().is_none() {
            return None;
        }
        let guesses = self.first_guesses(shape);
        let shape = &searched_parts(shape);
        let mut motion = least_by(guesses, |&motion| self.mismatch(shape, motion))?;
        let pivot = curve::centroid(&self.marks.iter().map(|mark| mark.1).collect::<Vec<_>>());
        for step in 0..STEPS {
            let (mut problem, pivot) = (LeastSquares::new(3), motion * pivot);
            for (kind, mark) in self.marks.iter().map(|&(kind, mark)| (kind, motion * mark)) {
                let Some((nearest, part)) = nearest_like(shape, kind, mark) else { continue };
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
            // Damping keeps noise from moving the head in ways that the marks barely tell.
            (0..3).for_each(|unknown| problem.add_prior(unknown, 0.0, 0.5));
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

    /// No motion; the palate laid end to end; and the lips' shift, for a head that moved far.
    fn first_guesses(&self, shape: &Shape) -> impl Iterator<Item = Affine> + use<> {
        let palates = self.palate.as_ref().zip(shape.get(Palate));
        let by_palate =
            palates.map(|(from, to)| curve::rigid_motion(from, &curve::resampled(to, from.len())));
        let shift = self.lips.zip(shape.traced_lips()).map(|(from, to)| to - from);
        [
            Some(Affine::IDENTITY),
            by_palate,
            shift.filter(|shift| shift.hypot() > 8.0).map(Affine::translate),
        ]
        .into_iter()
        .flatten()
    }

    fn mismatch(&self, shape: &Shape, motion: Affine) -> f64 {
        let nearest = self
            .marks
            .iter()
            .step_by(2)
            .filter_map(|&(kind, mark)| nearest_like(shape, kind, motion * mark));
        nearest.map(|(nearest, _)| nearest.distance).sum()
    }
}

/// Dense tracings are thinned, since every mark searches them at every step.
fn searched_parts(shape: &Shape) -> Shape {
    let parts = shape.parts.iter().filter(|part| part.0 == Pharynx || holds_rigid_parts(part.0));
    let thinned = |points: &Vec<Point>| match curve::count_for(points, 2.0) {
        count if count < points.len() => curve::resampled(points, count),
        _ => points.clone(),
    };
    Shape { parts: parts.map(|(part, points)| (*part, thinned(points))).collect() }
}

fn nearest_like(shape: &Shape, kind: Articulator, mark: Point) -> Option<(Nearest, &[Point])> {
    curve::nearest_of(
        shape.all(
            move |part| if kind == Pharynx { part == Pharynx } else { holds_rigid_parts(part) },
        ),
        mark,
    )
}
