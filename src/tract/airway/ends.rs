//! Where the airway starts, and the user's say in where it starts and ends.

use serde::{Deserialize, Serialize};

use crate::base::curve;
use crate::base::stats::median;
use crate::contours::Articulator::*;
use crate::contours::{Shape, Speaker};

/// An unmarked glottis lies about this far below the tongue's root, and below the larynx's top.
const ROOT_TO_GLOTTIS_MM: f64 = 24.0;
const LARYNX_MM: f64 = 18.0;

/// How far the user has moved each end of the centerline outward.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ends {
    pub glottis_mm: f64,
    pub lips_mm: f64,
}

impl Ends {
    pub const MAX_MM: f64 = 50.0;
}

/// The glottis's height in frames that do not mark it. One height serves the whole corpus, since
/// the tongue's root, from which it is guessed, moves far more than it does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Larynx {
    pub unmarked_glottis_y_mm: Option<f64>,
}

impl Larynx {
    pub fn of(speaker: &Speaker) -> Self {
        let usual = |height: fn(&Shape) -> Option<f64>| median(speaker.shapes().filter_map(height));
        Self { unmarked_glottis_y_mm: usual(marked_y_mm).or_else(|| usual(guessed_y_mm)) }
    }

    pub fn glottis_y_mm(self, shape: &Shape) -> Option<f64> {
        marked_y_mm(shape).or(self.unmarked_glottis_y_mm).or_else(|| guessed_y_mm(shape))
    }

    pub fn is_marked(shape: &Shape) -> bool {
        marked_y_mm(shape).is_some()
    }
}

fn marked_y_mm(shape: &Shape) -> Option<f64> {
    let walls = || Some(shape.get(OuterWall)?[0].midpoint(shape.get(InnerWall)?[0]).y);
    shape
        .get(Glottis)
        .map(|glottis| curve::centroid(&curve::resampled(glottis, 8)).y)
        .or_else(walls)
}

fn guessed_y_mm(shape: &Shape) -> Option<f64> {
    let lowest = |part| shape.get(part)?.iter().map(|point| point.y).reduce(f64::min);
    // A tongue may be traced on, forward, to the hyoid. Its root ends where it turns that way.
    let below_root = shape.tongue_surface().map(|tongue| {
        let tongue = curve::resampled(tongue, curve::count_for(tongue, 0.5));
        let rear = tongue.iter().map(|point| point.x).fold(f64::MIN, f64::max);
        tongue.iter().find(|point| point.x > rear - 14.0).map_or(tongue[0].y, |root| root.y)
            - ROOT_TO_GLOTTIS_MM
    });
    let below_top = lowest(LarynxPoint).map(|top| top - LARYNX_MM);
    // An epiglottis that reaches well below the root takes in the larynx's front wall.
    let front_wall =
        lowest(Epiglottis).filter(|&y| below_root.is_none_or(|guess| y < guess + 14.0));
    front_wall.or_else(|| [below_root, below_top].into_iter().flatten().reduce(f64::min))
}
