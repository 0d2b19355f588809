//! One frame's articulators → two walls → centerline → tubes.

mod centerline;
mod ends;
mod rays;
mod soundness;
mod walls;

use kurbo::Point;
use serde::{Deserialize, Serialize};

pub use ends::{Ends, Larynx};
pub use soundness::Failure;
pub use walls::{Cavity, Walls};

use crate::acoustics::{AreaRule, Tube};
use crate::base::curve;
use crate::contours::Shape;

pub const TUBES: usize = 44;
/// Sections cut for each tube.
const SECTIONS_PER_TUBE: usize = 4;

/// A cut across the airway, from the inner wall to the outer.
pub type Section = [Point; 2];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Airway {
    pub walls: Walls,
    /// From glottis to lips, evenly spaced.
    pub centerline: Vec<Point>,
    /// One at each point of the centerline.
    pub sections: Vec<Section>,
    /// Of each section, square to the centerline. Zero at a closure.
    widths_mm: Vec<f64>,
}

impl Airway {
    /// `shape` is in the standard position.
    pub fn of(shape: &Shape, larynx: Larynx, ends: Ends) -> Result<Self, Failure> {
        let walls = Walls::of(shape, larynx, ends)?;
        let (centerline, sections) = centerline::find(&walls, TUBES * SECTIONS_PER_TUBE + 1);
        let width =
            |k: usize| (sections[k][1] - sections[k][0]).dot(curve::normal(&centerline, k)).abs();
        let mut widths_mm: Vec<f64> = (0..sections.len()).map(width).collect();
        // A closure can be shorter than the step between two sections.
        for closure in walls.closures() {
            widths_mm[curve::nearest(&centerline, closure).place.round() as usize] = 0.0;
        }
        let airway = Self { walls, centerline, sections, widths_mm };
        soundness::check(&airway).map(|()| airway)
    }

    pub fn length_mm(&self) -> f64 {
        curve::length(&self.centerline)
    }

    /// The sections that part the tubes.
    pub fn tube_ends(&self) -> impl Iterator<Item = Section> {
        self.sections.iter().copied().step_by(SECTIONS_PER_TUBE)
    }

    /// Each tube's mean width, or zero if it is closed anywhere.
    pub fn widths_cm(&self) -> Vec<f64> {
        let width_cm = |widths: &[f64]| match widths.contains(&0.0) {
            true => 0.0,
            false => {
                (widths.iter().sum::<f64>() - (widths[0] + widths[SECTIONS_PER_TUBE]) / 2.0)
                    / SECTIONS_PER_TUBE as f64
                    / 10.0
            }
        };
        self.widths_mm
            .windows(SECTIONS_PER_TUBE + 1)
            .step_by(SECTIONS_PER_TUBE)
            .map(width_cm)
            .collect()
    }

    pub fn tubes(&self, rule: AreaRule) -> Vec<Tube> {
        let length_cm = self.length_mm() / 10.0 / TUBES as f64;
        let place = |tube: usize| (tube as f64 + 0.5) / TUBES as f64;
        let tube = |(k, width_cm)| Tube { length_cm, area_cm2: rule.area_cm2(width_cm, place(k)) };
        let mut tubes: Vec<Tube> = self.widths_cm().into_iter().enumerate().map(tube).collect();
        if let Some(cavity) = self.walls.cavity {
            // So short a side branch acts as a volume. It joins the tubes at its mouth in proportion
            // to their areas, and so opens no closure.
            let mouth =
                curve::nearest(&self.centerline, cavity.mouth).place as usize / SECTIONS_PER_TUBE;
            let at_mouth = &mut tubes[mouth.saturating_sub(1)..(mouth + 2).min(TUBES)];
            let volume_cm3: f64 = at_mouth.iter().map(|tube| tube.area_cm2 * length_cm).sum();
            let gain = 1.0 + cavity.volume_cm3(rule) / volume_cm3.max(0.2);
            at_mouth.iter_mut().for_each(|tube| tube.area_cm2 *= gain);
        }
        tubes
    }
}
