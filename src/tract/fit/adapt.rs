//! Finds one adaptation for a whole corpus, by bringing the model's mean onto the speaker's.

use kurbo::{Point, Vec2};

use super::{Fitter, counterparts, reaches_tip};
use crate::base::curve;
use crate::base::least_squares::{LeastSquares, robust_weight};
use crate::base::stats::{least_by, mean, quantile};
use crate::contours::Articulator::*;
use crate::contours::{Shape, Speaker, tongue_tip};
use crate::tract::airway::Larynx;
use crate::tract::model::{Adaptation, Model};

const STEPS: usize = 25;
const SAMPLE_TONGUES: usize = 200;
const SAMPLE_WALLS: usize = 7;
const TONGUE_POINTS: usize = 30;
/// How far each value is expected to stray from no change.
const PRIOR_DEVIATIONS: [f64; 7] = [0.1, 0.1, 10.0, 6.0, 8.0, 50.0, 50.0];
const SCORED_TONGUES: usize = 100;
/// How far the model's root may end below the lowest traced roots. The best fit chooses.
const ROOT_MARGINS_MM: [f64; 5] = [8.0, 4.0, 0.0, 12.0, -4.0];
/// Where the middle of a partial tongue usually lies, from root to tip.
const PARTIAL_MIDDLE: f64 = 0.55;

/// A point of the model, and the line that it should lie on.
struct Pull {
    from: Point,
    to: Point,
    direction: Vec2,
    weight: f64,
}

impl Pull {
    fn to_point(from: Point, to: Point, weight: f64) -> [Self; 2] {
        [(1.0, 0.0), (0.0, 1.0)].map(|direction| Self {
            from,
            to,
            direction: direction.into(),
            weight,
        })
    }

    fn to_height(from: Point, y: f64, weight: f64) -> Self {
        Self { from, to: Point::new(0.0, y), direction: Vec2::new(0.0, 1.0), weight }
    }
}

struct Evidence<'a> {
    /// The mean traced surface.
    tongue: Vec<Point>,
    has_tip: bool,
    low_root_y_mm: f64,
    /// A few frames, for everything else.
    shapes: Vec<&'a Shape>,
    glottis_y_mm: Option<f64>,
}

/// `None` if no frame has a tongue.
pub fn find_adaptation(model: &Model, speaker: &Speaker) -> Option<Adaptation> {
    let mean_shape = model.shape(&model.rest());
    let surface = mean_shape.tongue_surface()?;
    let evidence = Evidence::of(speaker, curve::length(surface))?;
    let has_walls = evidence.shapes.iter().any(|shape| shape.has_walls());
    let neutral = Adaptation::default().values();
    let mut values = neutral;
    for step in 0..STEPS {
        let warp = Adaptation::from(values).warp(model);
        let pulls = match step {
            0..3 => evidence.first_pulls(&mean_shape, surface, has_walls),
            _ => evidence
                .tongue_pulls(surface, &warp, has_walls)
                .chain(evidence.wall_pulls(model, &mean_shape, &warp))
                .collect(),
        };
        let nudged = std::array::from_fn::<_, 7, _>(|k| {
            let mut values = values;
            values[k] += 0.01;
            Adaptation::from(values).warp(model)
        });
        let mut problem = LeastSquares::new(PRIOR_DEVIATIONS.len());
        for Pull { from, to, direction, weight } in pulls {
            let now = warp(from);
            problem.add(
                &nudged.each_ref().map(|warp| (warp(from) - now).dot(direction) / 0.01),
                (to - now).dot(direction),
                weight,
            );
        }
        for (k, deviation) in PRIOR_DEVIATIONS.into_iter().enumerate() {
            // A tongue alone cannot tell its speaker's size from its own posture.
            let weight = if has_walls || evidence.has_tip || k == 2 || k > 4 { 4.0 } else { 40.0 };
            problem.add_prior(k, neutral[k] - values[k], weight / (deviation * deviation));
        }
        for ((value, change), (_, [least, most])) in
            values.iter_mut().zip(problem.solve()).zip(Adaptation::RANGES)
        {
            *value = (*value + change).clamp(least, most);
        }
    }
    let adaptation = Adaptation::from(values);
    // A learned model's modes already lengthen and shorten its root.
    if model.fits_underside {
        return Some(adaptation);
    }
    let excess_mm = adaptation.warp(model)(surface[0]).y - evidence.low_root_y_mm;
    let [least_mm, most_mm] = Adaptation::RANGES[7].1;
    let least_mm = if evidence.has_tip { least_mm } else { 0.0 };
    let candidates = ROOT_MARGINS_MM.map(|margin_mm| Adaptation {
        root_mm: (excess_mm + margin_mm).clamp(least_mm, most_mm),
        ..adaptation
    });
    let scored = candidates.into_iter().filter_map(|candidate| {
        Some((candidate, sample_error_mm(&model.adapted(candidate), speaker)?))
    });
    least_by(scored, |&(_, error_mm)| error_mm).map(|(best, _)| best)
}

/// The mean tongue error over a few of the speaker's frames.
pub fn sample_error_mm(model: &Model, speaker: &Speaker) -> Option<f64> {
    let (fitter, tongues) =
        (Fitter::new(model), speaker.sample(SCORED_TONGUES, |shape| shape.has(Tongue)));
    mean(tongues.into_iter().filter_map(|shape| Some(fitter.fit_tongue(shape)?.tongue_error_mm)))
}

impl<'a> Evidence<'a> {
    fn of(speaker: &'a Speaker, model_surface_mm: f64) -> Option<Self> {
        let shapes = speaker.sample(SAMPLE_TONGUES, |shape| shape.has(Tongue));
        let surfaces: Vec<Vec<Point>> = shapes
            .iter()
            .filter_map(|shape| Some(curve::resampled(shape.tongue_surface()?, TONGUE_POINTS)))
            .collect();
        let tips = shapes
            .iter()
            .filter_map(|shape| shape.get(Tongue))
            .map(|tongue| f64::from(u8::from(reaches_tip(tongue, model_surface_mm))));
        let has_glottis = shapes.iter().any(|shape| Larynx::is_marked(shape) || shape.has(Pharynx));
        Some(Self {
            has_tip: mean(tips)? > 0.5,
            tongue: (0..TONGUE_POINTS)
                .map(|k| {
                    curve::centroid(&surfaces.iter().map(|surface| surface[k]).collect::<Vec<_>>())
                })
                .collect(),
            low_root_y_mm: quantile(surfaces.iter().map(|surface| surface[0].y as f32), 0.05)?
                .into(),
            shapes: speaker.sample(SAMPLE_WALLS, |shape| shape.has(Tongue)),
            glottis_y_mm: Larynx::of(speaker).unmarked_glottis_y_mm.filter(|_| has_glottis),
        })
    }

    /// Closest points need a rough start: the lips and the mouth's length, or else the tongue laid
    /// along the model's by arc length.
    fn first_pulls(&self, mean_shape: &Shape, surface: &[Point], has_walls: bool) -> Vec<Pull> {
        let (model_mm, traced_mm) = (curve::length(surface), curve::length(&self.tongue));
        let span = (traced_mm / model_mm).min(1.0);
        let end = if self.has_tip { 1.0 } else { (PARTIAL_MIDDLE + span / 2.0).min(1.0) };
        let even = curve::resampled(surface, 101);
        let along = |k: usize| {
            curve::at(&even, 100.0 * (end - span * (1.0 - k as f64 / (TONGUE_POINTS - 1) as f64)))
        };
        let weight = if has_walls && !self.has_tip { 0.05 } else { 0.5 };
        let mut pulls: Vec<Pull> = (0..TONGUE_POINTS)
            .flat_map(|k| Pull::to_point(along(k), self.tongue[k], weight))
            .collect();
        pulls.extend(self.landmark_pulls(mean_shape, 10.0));
        pulls
    }

    fn landmark_pulls(&self, mean_shape: &Shape, weight: f64) -> Vec<Pull> {
        let back_of_mouth = |shape: &Shape| {
            shape
                .lips()
                .and_then(|lips| Some(lips + Vec2::new(shape.mouth_length_mm(lips)?, -20.0)))
        };
        let landmarks = [Shape::traced_lips, back_of_mouth];
        let pairs = landmarks.into_iter().flat_map(|find| {
            self.shapes.iter().filter_map(move |shape| find(mean_shape).zip(find(shape)))
        });
        pairs
            .flat_map(|(from, to)| Pull::to_point(from, to, weight / self.shapes.len() as f64))
            .collect()
    }

    fn tongue_pulls(
        &self,
        surface: &[Point],
        warp: &impl Fn(Point) -> Point,
        has_walls: bool,
    ) -> impl Iterator<Item = Pull> {
        let warped: Vec<Point> = surface.iter().map(|&point| warp(point)).collect();
        let onto_model = |&to: &Point| {
            let nearest = curve::nearest(&warped, to);
            Pull {
                from: curve::at(surface, nearest.place),
                to,
                direction: nearest.normal,
                // Tracings stop anywhere along the root, so the two roots are never paired.
                weight: if nearest.place > 0.0 { 40.0 / TONGUE_POINTS as f64 } else { 0.0 },
            }
        };
        let mut pulls: Vec<Pull> = self.tongue.iter().map(onto_model).collect();
        if self.has_tip {
            pulls.extend(Pull::to_point(
                surface[tongue_tip(surface)],
                self.tongue[TONGUE_POINTS - 1],
                4.0,
            ));
        } else if !has_walls {
            let middle = curve::at(surface, PARTIAL_MIDDLE * (surface.len() - 1) as f64);
            pulls.extend(Pull::to_point(middle, self.tongue[TONGUE_POINTS / 2], 0.5));
        }
        pulls.into_iter()
    }

    fn wall_pulls(
        &self,
        model: &Model,
        mean_shape: &Shape,
        warp: &impl Fn(Point) -> Point,
    ) -> Vec<Pull> {
        let mut pulls = self.landmark_pulls(mean_shape, 1.0);
        let glottis = mean_shape.get(Glottis).map(curve::centroid);
        pulls.extend(glottis.zip(self.glottis_y_mm).map(|(from, y)| Pull::to_height(from, y, 1.0)));
        let (incisor, top) = (model.upper_incisor, model.pharynx_top);
        for part in &model.parts {
            // Only the rigid walls that face the airway.
            let (weight, is_used): (f64, &dyn Fn(&Point) -> bool) = match part.articulator {
                Palate | UpperBoundary | OuterWall => (15.0, &|point| {
                    (incisor.x + 5.0..incisor.x + 45.0).contains(&point.x)
                        && point.y < incisor.y + 32.0
                }),
                Pharynx => (10.0, &|point| {
                    (top.y - 65.0..top.y - 15.0).contains(&point.y) && point.x < top.x + 15.0
                }),
                _ => continue,
            };
            let marks: Vec<Point> = curve::resampled(&part.mean, curve::count_for(&part.mean, 4.0))
                .into_iter()
                .filter(is_used)
                .collect();
            for (shape, &from) in
                self.shapes.iter().flat_map(|shape| marks.iter().map(move |mark| (shape, mark)))
            {
                let found = curve::nearest_of(counterparts(shape, part.articulator), warp(from));
                pulls.extend(found.filter(|(nearest, on)| !nearest.is_at_an_end(on)).map(
                    |(nearest, _)| Pull {
                        from,
                        to: nearest.point,
                        direction: nearest.normal,
                        weight: weight * robust_weight(nearest.distance, 5.0)
                            / (marks.len() * self.shapes.len()) as f64,
                    },
                ));
            }
        }
        pulls
    }
}
