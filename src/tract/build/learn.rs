//! Learns the modes: the jaw first, then each other group with the jaw's influence taken out.

use kurbo::{Affine, Point, Vec2};

use super::pca::Table;
use super::{BuildSettings, Example, JawRemoval};
use crate::base::curve;
use crate::base::stats::{least_by, mean};
use crate::contours::Articulator::{self, *};
use crate::contours::sampled_tongue;
use crate::tract::model::{Group, JawMotion, Mode, Model, Part};

const TONGUE_POINTS: usize = 60;
const PART_POINTS: usize = 24;
const LIP_MODES: usize = 2;
const LARYNX_MODES: usize = 2;

fn is_usual(examples: &[&Example], part: Articulator) -> bool {
    2 * examples.iter().filter(|example| example.shape.has(part)).count() > examples.len()
}

/// A model of the jaw and the tongue.
pub fn model(examples: &[&Example], settings: BuildSettings) -> Model {
    let mut model = Model {
        description: String::new(),
        credits: Vec::new(),
        parts: Vec::new(),
        modes: Vec::new(),
        jaw: None,
        fits_underside: true,
        upper_incisor: Point::ZERO,
        pharynx_top: Point::ZERO,
        presets: Vec::new(),
        to_input: Affine::IDENTITY,
    };
    let jaw = Jaw::learn(examples);
    if let Some(jaw) = &jaw {
        model.jaw = Some(jaw.motion);
        let variance_share = Some(jaw.variance_share);
        model.modes.push(Mode {
            group: Group::Jaw,
            label: "Jaw, closing".into(),
            variance_share,
            moves: Vec::new(),
        });
    }
    let group = GroupPlan {
        group: Group::Tongue,
        name: "Tongue",
        parts: &[Tongue],
        modes: settings.tongue_modes,
        removal: settings.jaw_removal,
    };
    group.learn(&mut model, examples, jaw.as_ref());
    model.parts.extend(jaw.map(|jaw| Part {
        articulator: Articulator::Jaw,
        mean: jaw.mean,
        rides_jaw: true,
    }));
    model
}

/// The lips, the larynx, and the walls that do not move.
pub fn add_other_parts(model: &mut Model, examples: &[&Example]) {
    let jaw = model.parts.iter().find(|part| part.articulator == Articulator::Jaw).zip(model.jaw);
    let jaw =
        jaw.map(|(part, motion)| Jaw { mean: part.mean.clone(), motion, variance_share: 0.0 });
    for plan in [
        GroupPlan {
            group: Group::Lips,
            name: "Lips",
            parts: &[UpperLip, LowerLip],
            modes: LIP_MODES,
            removal: JawRemoval::Subtraction,
        },
        GroupPlan {
            group: Group::Larynx,
            name: "Larynx",
            parts: &[Epiglottis, BackLarynx, Glottis],
            modes: LARYNX_MODES,
            removal: JawRemoval::Correlation,
        },
    ] {
        plan.learn(model, examples, jaw.as_ref());
    }
    for articulator in [Palate, Velum, Pharynx, UpperBoundary, OuterWall, InnerWall]
        .into_iter()
        .filter(|&part| is_usual(examples, part))
    {
        // Tracings of a wall start and stop at different places, so their mean would be blurred.
        // The one nearest to it stands in.
        let traced: Vec<&[Point]> =
            examples.iter().filter_map(|example| example.shape.get(articulator)).collect();
        let even: Vec<Vec<Point>> =
            traced.iter().map(|part| curve::resampled(part, PART_POINTS)).collect();
        let usual = mean_curve(&even);
        let spread = |&k: &usize| {
            even[k].iter().zip(&usual).map(|(a, b)| a.distance_squared(*b)).sum::<f64>()
        };
        let typical = traced[least_by(0..traced.len(), spread).unwrap_or(0)];
        let mean =
            if typical.len() > 200 { curve::resampled(typical, 200) } else { typical.to_vec() };
        model.parts.push(Part { articulator, mean, rides_jaw: false });
    }
}

fn mean_curve(curves: &[Vec<Point>]) -> Vec<Point> {
    (0..curves[0].len())
        .map(|k| curve::centroid(&curves.iter().map(|curve| curve[k]).collect::<Vec<_>>()))
        .collect()
}

struct Jaw {
    mean: Vec<Point>,
    motion: JawMotion,
    variance_share: f64,
}

impl Jaw {
    /// The first principal component of the jaw's turn and shift.
    fn learn(examples: &[&Example]) -> Option<Self> {
        let traced = examples
            .iter()
            .filter(|example| example.weight == 1.0)
            .filter_map(|example| Self::outline(example));
        let outlines: Vec<Vec<Point>> = traced.collect();
        if outlines.is_empty() || !is_usual(examples, Articulator::Jaw) {
            return None;
        }
        // A mean of turned outlines shrinks, so they are brought onto it and averaged again.
        let rough = mean_curve(&outlines);
        let aligned: Vec<_> = outlines
            .iter()
            .map(|outline| curve::transformed(outline, curve::rigid_motion(outline, &rough)))
            .collect();
        let mean = mean_curve(&aligned);
        let mut table = Table {
            rows: outlines.iter().map(|outline| Self::pose(&mean, outline).into()).collect(),
            weights: vec![1.0; outlines.len()],
        };
        table.remove_mean();
        let first = table.components(1).pop()?;
        let [turn_mm, x, y] = [0, 1, 2].map(|k| first.loading[k] * first.loading[2].signum());
        let motion = JawMotion {
            pivot: curve::centroid(&mean),
            radians: turn_mm / Self::radius_mm(&mean),
            shift: Vec2::new(x, y),
        };
        Some(Self { mean, motion, variance_share: first.variance_share })
    }

    fn outline(example: &Example) -> Option<Vec<Point>> {
        Some(curve::resampled(example.shape.get(Articulator::Jaw)?, PART_POINTS))
    }

    fn radius_mm(outline: &[Point]) -> f64 {
        let centre = curve::centroid(outline);
        mean(outline.iter().map(|point| point.distance_squared(centre)))
            .unwrap_or(0.0)
            .sqrt()
            .max(1.0)
    }

    /// The turn is measured by how far it moves the outline's points, so that it compares with the shift.
    fn pose(mean: &[Point], outline: &[Point]) -> [f64; 3] {
        let shift = curve::centroid(outline) - curve::centroid(mean);
        [
            curve::angle_radians(curve::rigid_motion(mean, outline)) * Self::radius_mm(mean),
            shift.x,
            shift.y,
        ]
    }

    /// Zero where the jaw is not traced. Extra frames trace it their own way, which cannot be compared.
    fn score(&self, example: &Example) -> f64 {
        let Some(outline) = Self::outline(example).filter(|_| example.weight == 1.0) else {
            return 0.0;
        };
        let loading = vec![
            self.motion.radians * Self::radius_mm(&self.mean),
            self.motion.shift.x,
            self.motion.shift.y,
        ];
        super::pca::Component { loading, variance_share: 0.0 }
            .score(&Self::pose(&self.mean, &outline))
    }
}

struct GroupPlan {
    group: Group,
    name: &'static str,
    parts: &'static [Articulator],
    modes: usize,
    removal: JawRemoval,
}

impl GroupPlan {
    /// Contours are sampled evenly along their length: the paper's curvilinear coordinates.
    fn learn(&self, model: &mut Model, examples: &[&Example], jaw: Option<&Jaw>) {
        let parts: Vec<Articulator> =
            self.parts.iter().copied().filter(|&part| is_usual(examples, part)).collect();
        let complete: Vec<&Example> = examples
            .iter()
            .copied()
            .filter(|example| parts.iter().all(|&part| example.shape.has(part)))
            .collect();
        if parts.is_empty() || complete.is_empty() {
            return;
        }
        let points = if self.group == Group::Tongue { TONGUE_POINTS } else { PART_POINTS };
        let surface_share = |example: &&Example| {
            Some(
                curve::length(example.shape.tongue_surface()?)
                    / curve::length(example.shape.get(Tongue)?),
            )
        };
        let tip = (mean(complete.iter().filter_map(surface_share)).unwrap_or(1.0)
            * (points - 1) as f64)
            .round() as usize;
        let rides_jaw = |part: Articulator| {
            jaw.is_some() && self.removal == JawRemoval::Subtraction && part != UpperLip
        };
        let mut scores: Vec<f64> =
            complete.iter().map(|example| jaw.map_or(0.0, |jaw| jaw.score(example))).collect();
        let row = |(example, &score): (&&Example, &f64)| -> Vec<f64> {
            let undone = |part: Articulator| {
                let motion = jaw
                    .filter(|_| rides_jaw(part))
                    .map_or(Affine::IDENTITY, |jaw| jaw.motion.at(score).inverse());
                let traced = example.shape.get(part).unwrap_or_default();
                curve::transformed(
                    &if part == Tongue {
                        sampled_tongue(traced, points, tip)
                    } else {
                        curve::resampled(traced, points)
                    },
                    motion,
                )
            };
            parts
                .iter()
                .flat_map(|&part| undone(part))
                .flat_map(|point| [point.x, point.y])
                .collect()
        };
        let mut table = Table {
            rows: complete.iter().zip(&scores).map(row).collect(),
            weights: complete.iter().map(|example| example.weight).collect(),
        };

        let first_part = model.parts.len();
        let by_part = |row: &[f64]| -> Vec<(usize, Vec<Vec2>)> {
            let vectors =
                |part: &[f64]| part.as_chunks().0.iter().map(|&[x, y]| Vec2::new(x, y)).collect();
            (first_part..).zip(row.chunks(2 * points).map(vectors)).collect()
        };
        for (&articulator, (_, mean)) in parts.iter().zip(by_part(&table.remove_mean())) {
            let mean = mean.into_iter().map(Vec2::to_point).collect();
            model.parts.push(Part { articulator, mean, rides_jaw: rides_jaw(articulator) });
        }
        if jaw.is_some() && self.removal == JawRemoval::Correlation {
            let centre = mean(scores.iter().copied()).unwrap_or(0.0);
            scores.iter_mut().for_each(|score| *score -= centre);
            model.modes[0].moves.extend(by_part(&table.remove_regression(&scores)));
        }
        model.modes.extend(table.components(self.modes).into_iter().enumerate().map(
            |(k, component)| Mode {
                group: self.group,
                label: format!("{} {}", self.name, k + 1),
                variance_share: Some(component.variance_share),
                moves: by_part(&component.loading),
            },
        ));
    }
}
