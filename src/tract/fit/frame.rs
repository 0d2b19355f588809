//! One frame's coefficients, by Gauss-Newton steps on closest points.
//!
//! Each traced point of the tongue is matched to the model's curve, so a partial contour needs no
//! special care. The jaw and the tongue are fitted first, then the lips and larynx on that jaw.

use kurbo::{Point, Vec2};
use serde::{Deserialize, Serialize};

use super::{counterparts, reaches_tip};
use crate::base::curve;
use crate::base::least_squares::{LeastSquares, robust_weight};
use crate::base::stats::mean;
use crate::contours::Articulator::*;
use crate::contours::{Shape, tongue_tip};
use crate::tract::model::{Group, MAX_COEFFICIENT, Model};

const STEPS: usize = 15;
/// The first steps pull hard on the tongue's ends and toward the mean, so that it does not slide.
const COARSE_STEPS: usize = 2;
/// From this step on, the mean distance is minimised rather than its square.
const ROBUST_STEP: usize = 5;
/// The weights of a tongue's points sum to this, and those of any other part to the second.
const TONGUE_WEIGHT: f64 = 40.0;
const PART_WEIGHT: f64 = 6.0;
/// For the coarse steps, then the rest.
const RIDGE: [f64; 2] = [2.0, 0.03];
const END_WEIGHT: [f64; 2] = [10.0, 0.015];
const MAX_TONGUE_POINTS: usize = 80;
/// A tracing's errors run together along it, so it is worth one point of 1 mm error in this length.
const INDEPENDENT_MM: f64 = 12.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrameFit {
    pub coefficients: Vec<f64>,
    /// The mean distance from each traced point to the model's tongue.
    pub tongue_error_mm: f64,
}

/// How well one point of the model's tongue is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TonguePoint {
    pub is_observed: bool,
    /// Along its normal.
    pub deviation_mm: f64,
}

pub struct Fitter<'a> {
    model: &'a Model,
    /// By part, then by mode.
    slopes: Vec<Vec<Vec<Vec2>>>,
}

/// A step's equations for some of the modes.
struct Step<'a> {
    fitter: &'a Fitter<'a>,
    modes: &'a [usize],
    problem: LeastSquares,
    row: Vec<f64>,
}

impl Step<'_> {
    /// Asks that the model's point at `place` move `distance` along `direction`.
    fn pull(&mut self, part: usize, place: f64, direction: Vec2, distance: f64, weight: f64) {
        let (index, share) = (place as usize, place.fract());
        for (slope, &mode) in self.row.iter_mut().zip(self.modes) {
            let slopes = &self.fitter.slopes[part][mode];
            *slope =
                slopes[index].lerp(slopes[(index + 1).min(slopes.len() - 1)], share).dot(direction);
        }
        self.problem.add(&self.row, distance, weight);
    }

    /// A coefficient that would pass its limit is held there, and the others are solved for again.
    fn take(mut self, coefficients: &mut [f64], ridge: f64) -> f64 {
        let start: Vec<f64> = self.modes.iter().map(|&mode| coefficients[mode]).collect();
        start
            .iter()
            .enumerate()
            .for_each(|(k, coefficient)| self.problem.add_prior(k, -coefficient, ridge));
        let mut steps = self.problem.solve();
        let is_past =
            |steps: &[f64], k: usize| (start[k] + steps[k]).abs() > MAX_COEFFICIENT + 0.01;
        for _ in 0..start.len() {
            let Some(k) = (0..start.len()).find(|&k| is_past(&steps, k)) else { break };
            self.problem.add_prior(
                k,
                MAX_COEFFICIENT.copysign(start[k] + steps[k]) - start[k],
                1e6,
            );
            steps = self.problem.solve();
        }
        for (&mode, step) in self.modes.iter().zip(&steps) {
            coefficients[mode] =
                (coefficients[mode] + step).clamp(-MAX_COEFFICIENT, MAX_COEFFICIENT);
        }
        steps.into_iter().map(f64::abs).fold(0.0, f64::max)
    }
}

impl<'a> Fitter<'a> {
    pub fn new(model: &'a Model) -> Self {
        let of_part =
            |part: usize| (0..model.modes.len()).map(|mode| model.slopes(mode, part)).collect();
        Self { model, slopes: (0..model.parts.len()).map(of_part).collect() }
    }

    /// `None` if no tongue is traced.
    pub fn fit(&self, shape: &Shape) -> Option<FrameFit> {
        let mut fit = self.fit_tongue(shape)?;
        for group in [Group::Lips, Group::Larynx] {
            let modes = self.model.modes_of(&[group]);
            let is_moved = |part: &usize| {
                modes
                    .iter()
                    .flat_map(|&mode| &self.model.modes[mode].moves)
                    .any(|moves| moves.0 == *part)
            };
            let parts: Vec<usize> = (1..self.model.parts.len()).filter(is_moved).collect();
            for _ in 0..6 {
                let mut step = self.step(&modes);
                parts
                    .iter()
                    .for_each(|&part| self.pull_part(&mut step, part, shape, &fit.coefficients));
                if step.take(&mut fit.coefficients, 0.3) < 0.02 {
                    break;
                }
            }
        }
        Some(fit)
    }

    /// The jaw and the tongue alone.
    pub fn fit_tongue(&self, shape: &Shape) -> Option<FrameFit> {
        let (model, whole) = (self.model, shape.get(Tongue)?);
        let traced = self.fitted_points(shape)?;
        let points: Vec<Point> =
            traced.iter().copied().step_by(traced.len().div_ceil(MAX_TONGUE_POINTS)).collect();
        let tip = tongue_tip(&model.parts[0].mean);
        let has_tip = reaches_tip(whole, curve::length(&model.parts[0].mean[..=tip]));
        // A model that was learned from whole tongues also knows where they start and end.
        let is_whole = model.fits_underside
            && curve::length(whole) > 0.8 * curve::length(&model.parts[0].mean);
        let even = crate::contours::sampled_tongue(whole, model.parts[0].mean.len(), tip);
        let ties: Vec<(usize, Point)> = match is_whole {
            true => even.iter().copied().enumerate().step_by(4).collect(),
            false => has_tip.then(|| (tip, whole[tongue_tip(whole)])).into_iter().collect(),
        };

        let (modes, mut coefficients) =
            (model.modes_of(&[Group::Jaw, Group::Tongue]), model.rest());
        for number in 0..STEPS {
            let (tongue, is_fine) =
                (self.fitted_curve(&coefficients), usize::from(number >= COARSE_STEPS));
            let mut step = self.step(&modes);
            for nearest in points.iter().map(|&point| curve::nearest(&tongue, point)) {
                let robust = if number >= ROBUST_STEP {
                    robust_weight(nearest.distance, 0.35).sqrt()
                } else {
                    1.0
                };
                step.pull(
                    0,
                    nearest.place,
                    nearest.normal,
                    nearest.distance,
                    robust * TONGUE_WEIGHT / points.len() as f64,
                );
            }
            for &(index, target) in &ties {
                let (offset, weight) =
                    (target - tongue[index], END_WEIGHT[is_fine] / (ties.len() as f64).sqrt());
                step.pull(0, index as f64, Vec2::new(1.0, 0.0), offset.x, weight);
                step.pull(0, index as f64, Vec2::new(0.0, 1.0), offset.y, weight);
            }
            for jaw in (0..model.parts.len()).filter(|&part| model.parts[part].articulator == Jaw) {
                self.pull_part(&mut step, jaw, shape, &coefficients);
            }
            if step.take(&mut coefficients, RIDGE[is_fine]) < 0.01 && number > ROBUST_STEP {
                break;
            }
        }
        let tongue = self.fitted_curve(&coefficients);
        let tongue_error_mm =
            mean(traced.iter().map(|&point| curve::nearest(&tongue, point).distance))?;
        Some(FrameFit { coefficients, tongue_error_mm })
    }

    /// One for each point of the model's tongue. The deviation is the posterior's, with standard
    /// normal coefficients as the prior, so it grows where the tracing says nothing.
    pub fn uncertainty(&self, shape: &Shape, coefficients: &[f64]) -> Vec<TonguePoint> {
        let (tongue, modes) =
            (self.model.part(0, coefficients), self.model.modes_of(&[Group::Jaw, Group::Tongue]));
        let traced = self.fitted_points(shape).unwrap_or_default();
        let (mut step, fitted) = (self.step(&modes), self.fitted_curve(coefficients));
        let mut span = [f64::MAX, f64::MIN];
        for nearest in traced.iter().map(|&point| curve::nearest(&fitted, point)) {
            step.pull(
                0,
                nearest.place,
                nearest.normal,
                0.0,
                curve::length(traced) / INDEPENDENT_MM / traced.len() as f64,
            );
            span = [span[0].min(nearest.place), span[1].max(nearest.place)];
        }
        (0..modes.len()).for_each(|k| step.problem.add_prior(k, 0.0, 1.0));
        let variance = step.problem.variance();
        let point = |k: usize| {
            let slopes: Vec<f64> = modes
                .iter()
                .map(|&mode| self.slopes[0][mode][k].dot(curve::normal(&tongue, k)))
                .collect();
            TonguePoint {
                is_observed: (span[0] - 1.0..=span[1] + 1.0).contains(&(k as f64)),
                deviation_mm: variance(&slopes).sqrt(),
            }
        };
        (0..tongue.len()).map(point).collect()
    }

    fn fitted_points<'s>(&self, shape: &'s Shape) -> Option<&'s [Point]> {
        if self.model.fits_underside { shape.get(Tongue) } else { shape.tongue_surface() }
    }

    /// With a little of the underside, since a traced tip may lie just round the model's.
    fn fitted_curve(&self, coefficients: &[f64]) -> Vec<Point> {
        let mut tongue = self.model.part(0, coefficients);
        if !self.model.fits_underside {
            tongue.truncate(tongue_tip(&self.model.parts[0].mean) + 3);
        }
        tongue
    }

    fn step<'s>(&'s self, modes: &'s [usize]) -> Step<'s> {
        Step {
            fitter: self,
            modes,
            problem: LeastSquares::new(modes.len()),
            row: vec![0.0; modes.len()],
        }
    }

    /// Other parts are matched from the model to the tracing, which may run on far beyond them.
    fn pull_part(&self, step: &mut Step, part: usize, shape: &Shape, coefficients: &[f64]) {
        let (points, traced) = (
            self.model.part(part, coefficients),
            counterparts(shape, self.model.parts[part].articulator),
        );
        let stride = points.len().div_ceil(16);
        for (index, &point) in points.iter().enumerate().step_by(stride) {
            if let Some((nearest, _)) = curve::nearest_of(traced.clone(), point)
                .filter(|(nearest, on)| !nearest.is_at_an_end(on))
            {
                let weight = robust_weight(nearest.distance, 3.0) * PART_WEIGHT * stride as f64
                    / points.len() as f64;
                step.pull(part, index as f64, nearest.normal, -nearest.distance, weight);
            }
        }
    }
}
