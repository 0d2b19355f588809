//! An articulatory model: mean contours, linear modes, a rigid jaw, and a tongue that pushes the epiglottis.

mod adaptation;
mod file;

use kurbo::{Affine, Point, Vec2};
use serde::{Deserialize, Serialize};

pub use adaptation::Adaptation;
pub use file::is_model_file;

use crate::base::least_squares::LeastSquares;
use crate::contours::{Articulator, Shape};

/// Coefficients are in standard deviations, and stay within this of zero.
pub const MAX_COEFFICIENT: f64 = 3.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub description: String,
    pub credits: Vec<String>,
    /// The first is the tongue, from its root.
    pub parts: Vec<Part>,
    /// The jaw's comes first, if the model has a jaw.
    pub modes: Vec<Mode>,
    pub jaw: Option<JawMotion>,
    /// Whether the modes shape the tongue's underside, so that a traced one can be fitted.
    pub fits_underside: bool,
    /// The paper's UI and C, about which the model is adapted.
    pub upper_incisor: Point,
    pub pharynx_top: Point,
    pub presets: Vec<Preset>,
    /// From the model's axes to those of the contours that it was built from or adapted to.
    pub to_input: Affine,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub articulator: Articulator,
    pub mean: Vec<Point>,
    /// Whether it is carried by the jaw after its own modes have shaped it.
    pub rides_jaw: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Group {
    Jaw,
    Tongue,
    Lips,
    Larynx,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mode {
    pub group: Group,
    /// What it does, in a few words.
    pub label: String,
    /// Of its group's variance. A mode that was designed or borrowed has none.
    pub variance_share: Option<f64>,
    /// For one standard deviation: a part's index, and how each of its points moves.
    pub moves: Vec<(usize, Vec<Vec2>)>,
}

/// For one standard deviation. One coefficient drives both the turn and the shift.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct JawMotion {
    pub pivot: Point,
    pub radians: f64,
    pub shift: Vec2,
}

impl JawMotion {
    pub fn at(self, coefficient: f64) -> Affine {
        Affine::rotate_about(coefficient * self.radians, self.pivot)
            .then_translate(self.shift * coefficient)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Preset {
    pub name: String,
    pub coefficients: Vec<f64>,
}

impl Model {
    /// `jaw`, `tongue_1`, `lips_2`: one for each mode.
    pub fn parameter_names(&self) -> Vec<String> {
        let name = |(k, mode): (usize, &Mode)| {
            let number = self.modes[..=k].iter().filter(|other| other.group == mode.group).count();
            match mode.group {
                Group::Jaw => "jaw".into(),
                Group::Tongue => format!("tongue_{number}"),
                Group::Lips => format!("lips_{number}"),
                Group::Larynx => format!("larynx_{number}"),
            }
        };
        self.modes.iter().enumerate().map(name).collect()
    }

    pub fn modes_of(&self, groups: &[Group]) -> Vec<usize> {
        (0..self.modes.len()).filter(|&k| groups.contains(&self.modes[k].group)).collect()
    }

    pub fn tongue_modes(&self) -> usize {
        self.modes_of(&[Group::Tongue]).len()
    }

    /// Without the tongue's modes after the first `count`.
    pub fn with_tongue_modes(&self, count: usize) -> Self {
        let dropped = self.modes_of(&[Group::Tongue]).split_off(count.min(self.tongue_modes()));
        let mut model = self.clone();
        for &mode in dropped.iter().rev() {
            model.modes.remove(mode);
            model.presets.retain_mut(|preset| preset.coefficients.remove(mode) == 0.0);
        }
        model
    }

    pub fn rest(&self) -> Vec<f64> {
        vec![0.0; self.modes.len()]
    }

    /// One part, before the tongue has pushed anything.
    pub fn part(&self, index: usize, coefficients: &[f64]) -> Vec<Point> {
        let mut points = self.parts[index].mean.clone();
        for (mode, &coefficient) in self.modes.iter().zip(coefficients) {
            for (_, moves) in mode.moves.iter().filter(|moves| moves.0 == index) {
                points
                    .iter_mut()
                    .zip(moves)
                    .for_each(|(point, &shift)| *point += shift * coefficient);
            }
        }
        if let Some(jaw) = self.jaw.filter(|_| self.parts[index].rides_jaw) {
            let motion = jaw.at(coefficients[0]);
            points.iter_mut().for_each(|point| *point = motion * *point);
        }
        points
    }

    pub fn shape(&self, coefficients: &[f64]) -> Shape {
        let part =
            |(index, part): (usize, &Part)| (part.articulator, self.part(index, coefficients));
        let mut shape = Shape { parts: self.parts.iter().enumerate().map(part).collect() };
        let tongue = shape.tongue_surface().unwrap_or_default().to_vec();
        for (_, epiglottis) in
            shape.parts.iter_mut().filter(|part| part.0 == Articulator::Epiglottis)
        {
            push_epiglottis(epiglottis, &tongue);
        }
        shape
    }

    /// How each point of a part moves with one mode, near the mean shape.
    pub fn slopes(&self, mode: usize, part: usize) -> Vec<Vec2> {
        let [ahead, behind] = [0.5, -0.5].map(|coefficient| {
            let mut coefficients = self.rest();
            coefficients[mode] = coefficient;
            self.part(part, &coefficients)
        });
        ahead.into_iter().zip(behind).map(|(ahead, behind)| ahead - behind).collect()
    }

    /// The coefficients nearest to these that bring one point toward `target`.
    pub fn dragged(
        &self,
        coefficients: &[f64],
        part: usize,
        point: usize,
        target: Point,
    ) -> Vec<f64> {
        let slopes: Vec<Vec2> =
            (0..self.modes.len()).map(|mode| self.slopes(mode, part)[point]).collect();
        let wanted = target - self.part(part, coefficients)[point];
        let mut problem = LeastSquares::new(slopes.len());
        problem.add(&slopes.iter().map(|slope| slope.x).collect::<Vec<_>>(), wanted.x, 1.0);
        problem.add(&slopes.iter().map(|slope| slope.y).collect::<Vec<_>>(), wanted.y, 1.0);
        for (k, mode) in self.modes.iter().enumerate() {
            // The jaw moves everything, so it gives way last.
            problem.add_prior(k, 0.0, if mode.group == Group::Jaw { 2.0 } else { 0.3 });
        }
        let moved =
            coefficients.iter().zip(problem.solve()).map(|(coefficient, step)| coefficient + step);
        moved.map(|coefficient| coefficient.clamp(-MAX_COEFFICIENT, MAX_COEFFICIENT)).collect()
    }
}

/// The epiglottis leans back from its base, just far enough to stay behind the tongue.
fn push_epiglottis(epiglottis: &mut [Point], tongue: &[Point]) {
    const BASE_BELOW_ROOT_MM: f64 = 10.0;
    let top_y = epiglottis.iter().map(|point| point.y).fold(f64::MIN, f64::max);
    let base_y = tongue.first().map_or(top_y, |root| root.y.min(top_y)) - BASE_BELOW_ROOT_MM;
    let height = |point: &Point| ((point.y - base_y) / (top_y - base_y)).max(0.0);
    let overlap = |point: &Point| {
        let beside = tongue.windows(2).find(|pair| pair[0].y <= point.y && point.y < pair[1].y)?;
        Some(
            beside[0].lerp(beside[1], (point.y - beside[0].y) / (beside[1].y - beside[0].y)).x
                - point.x,
        )
    };
    let leaning = epiglottis.iter().filter(|point| height(point) > 0.6);
    let lean_mm =
        leaning.filter_map(|point| Some(overlap(point)? / height(point))).fold(0.0, f64::max);
    epiglottis.iter_mut().for_each(|point| point.x += lean_mm * height(point));
}
