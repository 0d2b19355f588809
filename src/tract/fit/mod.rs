//! Fits a model to traced contours: once to the speaker, then to each frame.

mod adapt;
mod frame;

pub use adapt::{find_adaptation, sample_error_mm};
pub use frame::{Fitter, FrameFit, TonguePoint};

use kurbo::Vec2;

use super::model::{Group, Mode, Model};
use crate::base::curve;
use crate::contours::Articulator::{self, *};
use crate::contours::Shape;

/// Large enough that the limit on coefficients never holds the control back.
const CONTROL_MM: f64 = 5.0;

/// The same model, but with `count` cosines along the normal for tongue modes. Nothing in them is
/// learned, so their error shows how much of a good fit is owed to tongues being smooth.
pub fn unlearned_control(model: &Model, count: usize) -> Model {
    let mean = &model.parts[0].mean;
    let span = if model.fits_underside {
        mean.len() - 1
    } else {
        crate::contours::tongue_tip(mean).max(1)
    };
    let cosine = |order: usize| {
        let along = |k: usize| (k as f64 / span as f64).min(1.0);
        let shift = |k: usize| -> Vec2 {
            curve::normal(mean, k)
                * CONTROL_MM
                * libm::cos(std::f64::consts::PI * order as f64 * along(k))
        };
        Mode {
            group: Group::Tongue,
            label: String::new(),
            variance_share: None,
            moves: vec![(0, (0..mean.len()).map(shift).collect())],
        }
    };
    let mut control = model.with_tongue_modes(0);
    control.modes.extend((0..count).map(cosine));
    control.presets.clear();
    control
}

/// The traced contours on which a part of the model may lie.
fn counterparts(shape: &Shape, part: Articulator) -> impl Iterator<Item = &[kurbo::Point]> + Clone {
    let within: &[Articulator] = match part {
        UpperLip | Palate | Velum => &[UpperBoundary, OuterWall],
        Pharynx | BackLarynx => &[Pharynx, OuterWall],
        LowerLip | Epiglottis => &[LowerBoundary, InnerWall],
        _ => &[],
    };
    let is_traced = shape.has(part);
    shape.all(move |other| if is_traced { other == part } else { within.contains(&other) })
}

/// Whether the front end of a traced tongue is its tip. Ultrasound loses both ends.
fn reaches_tip(tongue: &[kurbo::Point], model_surface_mm: f64) -> bool {
    let tip = crate::contours::tongue_tip(tongue);
    curve::length(&tongue[tip..]) > 3.0 || curve::length(&tongue[..=tip]) > 0.8 * model_surface_mm
}
