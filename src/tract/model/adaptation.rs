//! The paper's speaker adaptation (its section 4), with a shift and the larynx's height added.

use kurbo::{Affine, Point, Vec2};
use serde::{Deserialize, Serialize};

use super::Model;

/// The pharynx bends fully this far below the line from the incisor to its top.
const FULL_BEND_DEPTH_MM: f64 = 45.0;
/// The larynx's height is taken up between these depths below the incisor.
const LARYNX_DEPTHS_MM: [f64; 2] = [25.0, 55.0];

/// A longer root stretches this share of the tongue's points.
const ROOT_SHARE: f64 = 0.2;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Adaptation {
    pub mouth_scale: f64,
    pub pharynx_scale: f64,
    /// Anticlockwise with the face to the left.
    pub rotation_degrees: f64,
    pub bend_degrees: f64,
    /// Upward.
    pub larynx_mm: f64,
    pub shift_x_mm: f64,
    pub shift_y_mm: f64,
    /// How much further down the tongue's root runs, since tracings stop anywhere along it.
    pub root_mm: f64,
}

impl Default for Adaptation {
    fn default() -> Self {
        Self::from([1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0])
    }
}

impl From<[f64; 8]> for Adaptation {
    fn from(
        [
            mouth_scale,
            pharynx_scale,
            rotation_degrees,
            bend_degrees,
            larynx_mm,
            shift_x_mm,
            shift_y_mm,
            root_mm,
        ]: [f64; 8],
    ) -> Self {
        Self {
            mouth_scale,
            pharynx_scale,
            rotation_degrees,
            bend_degrees,
            larynx_mm,
            shift_x_mm,
            shift_y_mm,
            root_mm,
        }
    }
}

impl Adaptation {
    /// Each value's name, and how far it may go, in the order of [`Self::values`].
    pub const RANGES: [(&str, [f64; 2]); 8] = [
        ("Mouth scale", [0.5, 1.5]),
        ("Pharynx scale", [0.5, 1.5]),
        ("Rotation (°)", [-60.0, 60.0]),
        ("Pharynx bend (°)", [-30.0, 30.0]),
        ("Larynx height (mm)", [-25.0, 18.0]),
        ("Shift back (mm)", [-80.0, 80.0]),
        ("Shift up (mm)", [-80.0, 80.0]),
        ("Longer root (mm)", [-8.0, 30.0]),
    ];

    pub fn values(self) -> [f64; 8] {
        [
            self.mouth_scale,
            self.pharynx_scale,
            self.rotation_degrees,
            self.bend_degrees,
            self.larynx_mm,
            self.shift_x_mm,
            self.shift_y_mm,
            self.root_mm,
        ]
    }

    /// Where each of the model's points goes.
    pub fn warp(self, model: &Model) -> impl Fn(Point) -> Point + use<> {
        let (incisor, top) = (model.upper_incisor, model.pharynx_top);
        let scaling = Affine::translate(-incisor.to_vec2())
            .then_scale_non_uniform(self.mouth_scale, self.pharynx_scale)
            .then_rotate(self.rotation_degrees.to_radians())
            .then_translate(incisor.to_vec2() + Vec2::new(self.shift_x_mm, self.shift_y_mm));
        let ramp = |share: f64| {
            share.clamp(0.0, 1.0) * share.clamp(0.0, 1.0) * (3.0 - 2.0 * share.clamp(0.0, 1.0))
        };
        move |point| {
            let [start_mm, end_mm] = LARYNX_DEPTHS_MM;
            let (line, offset) = (top - incisor, point - incisor);
            let (backward, depth_mm) =
                (offset.dot(line) / line.hypot2(), offset.cross(line) / line.hypot());
            let low_share =
                ((incisor.y - point.y - start_mm) / (end_mm - start_mm)).clamp(0.0, 1.0);
            let raised = point + Vec2::new(0.0, self.larynx_mm * low_share * ramp(backward / 0.5));
            let bend = self.bend_degrees.to_radians()
                * ramp(depth_mm / FULL_BEND_DEPTH_MM)
                * ramp(backward / 0.7);
            Affine::rotate_about(bend, scaling * top) * (scaling * raised)
        }
    }
}

impl Model {
    /// The warp is applied to the mean and the modes, not to each shape. So the adapted model is a
    /// model like any other, and a point of the tongue never slides in and out of the bend.
    pub fn adapted(&self, adaptation: Adaptation) -> Self {
        let warp = adaptation.warp(self);
        let warp_move =
            |point: Point, shift: Vec2| warp(point + shift / 2.0) - warp(point - shift / 2.0);
        let mut model = self.clone();
        for (part, moves) in model.modes.iter_mut().flat_map(|mode| &mut mode.moves) {
            moves
                .iter_mut()
                .zip(&self.parts[*part].mean)
                .for_each(|(shift, &point)| *shift = warp_move(point, *shift));
        }
        model
            .parts
            .iter_mut()
            .flat_map(|part| &mut part.mean)
            .for_each(|point| *point = warp(*point));
        let tongue = &mut model.parts[0].mean;
        let root_points = tongue.len() as f64 * ROOT_SHARE;
        for (k, point) in tongue.iter_mut().enumerate() {
            point.y -= adaptation.root_mm * (1.0 - k as f64 / root_points).max(0.0);
        }
        if let Some(jaw) = &mut model.jaw {
            (jaw.pivot, jaw.shift) = (warp(jaw.pivot), warp_move(jaw.pivot, jaw.shift));
        }
        (model.upper_incisor, model.pharynx_top) =
            (warp(self.upper_incisor), warp(self.pharynx_top));
        model
    }
}
