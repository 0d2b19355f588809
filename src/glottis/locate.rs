//! Finds the glottis: a dark valley whose brightness swings.
//!
//! Neither cue is enough alone. Glints and time stamps swing, and shadows are dark valleys.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::appearance::Appearance;
use super::filters::{blurred, closed, connected, dilated};
use super::{Point, ScanLine};
use crate::base::grid::Grid;
use crate::base::stats::{best_by, gaussian_kernel, largest, mean, quantile, smoothed};
use crate::media::Frame;

/// Half the width of the widest valley, in a small frame.
const REACH_PX: usize = 30;
/// Parts of the glottis that lie up to twice this far apart are taken together.
const BRIDGE_PX: usize = 5;
/// The glottis ends where the evidence falls to this share of its peak.
const EVIDENCE_SHARE: f32 = 0.2;
/// Out of 255. Compression alone changes a still picture by a level or two.
const MIN_SWING: u8 = 4;
/// A region that is not this much longer than wide shows no axis, and is taken as upright.
/// Endoscopes are mostly held upright, so an axis nearer to level must be the plainer.
const MIN_ELONGATION: f32 = 1.25;
const MIN_LEVEL_ELONGATION: f32 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Glottis {
    /// The ends of the vibrating part, the upper one first.
    pub axis: [Point; 2],
    /// Across the axis, as near its middle as the folds vibrate.
    pub line: ScanLine,
}

impl Glottis {
    /// Positive when the top of the axis leans to the picture's right.
    pub fn tilt_degrees(&self) -> f32 {
        let [top, bottom] = self.axis;
        libm::atan2f(top[0] - bottom[0], bottom[1] - top[1]).to_degrees()
    }
}

/// `None` if nothing in these consecutive frames looks like a moving glottis.
pub fn locate(frames: &[Rc<Frame>]) -> Option<Glottis> {
    let appearance = Appearance::of(frames);
    let region = region(&evidence(&appearance))?;
    let axes = Axes::of(&region);
    let (ends, middle) = extent_along(&region, &axes);
    let [left, right] = extent_across(&region, &axes, middle, &appearance.dark);
    // The folds' surface beside the opening shows the mucosal wave, and allows for drift.
    let margin = 0.6 * (right - left) + 12.0;

    let factor = appearance.factor as f32;
    let in_frame = |along, across| axes.point(along, across).map(|px| (px + 0.5) * factor - 0.5);
    let line =
        ScanLine { start: in_frame(middle, left - margin), end: in_frame(middle, right + margin) };
    Some(Glottis {
        axis: ends.map(|along| in_frame(along, 0.0)),
        line: line.placed_in(frames[0].width(), frames[0].height()).ok()?,
    })
}

/// Each pixel's depth in its valley times the swing around it, over the brightness of the banks.
fn evidence(Appearance { dark, bright, .. }: &Appearance) -> Grid<f32> {
    let swing = bright.zip_with(dark, u8::saturating_sub);
    let noise = quantile(swing.values().iter().step_by(7).map(|&s| s.into()), 0.5).unwrap_or(0.0);
    let swing = dilated(&swing, 2)
        .map(|s| if s < noise as u8 + MIN_SWING { 0.0 } else { f32::from(s) - noise });
    let banks = closed(dark, REACH_PX.max(dark.width().min(dark.height()) / 6));
    let ambient =
        0.3 * mean(bright.values().iter().map(|&level| level.into())).unwrap_or(0.0) as f32;
    let depth = banks
        .zip_with(dark, |bank, level| f32::from(bank - level) / (f32::from(bank) + ambient + 1.0));
    depth.zip_with(&swing, |depth, swing| depth * swing)
}

/// The pixels around the strongest evidence, each with its weight.
fn region(evidence: &Grid<f32>) -> Option<Vec<(Point, f32)>> {
    let pixels = || (0..evidence.height()).flat_map(|y| (0..evidence.width()).map(move |x| (x, y)));
    let broad = blurred(evidence, 4.0);
    let (x0, y0) = best_by(pixels(), |&pixel| broad[pixel])?;
    let near = pixels().filter(|&(x, y)| x.abs_diff(x0).max(y.abs_diff(y0)) <= BRIDGE_PX);
    let floor = EVIDENCE_SHARE * largest(near.map(|pixel| evidence[pixel]));
    let strong = evidence.map(|weight| u8::from(weight > floor));
    let joined = connected(&dilated(&strong, BRIDGE_PX), (x0, y0));
    let region: Vec<_> = pixels()
        .filter(|&pixel| joined[pixel] && strong[pixel] != 0)
        .map(|(x, y)| ([x as f32, y as f32], evidence[(x, y)]))
        .collect();
    (!region.is_empty()).then_some(region)
}

/// Coordinates along the region's longest direction, downward, and across it.
struct Axes {
    centre: Point,
    along: Point,
}

impl Axes {
    /// Weights are squared, so that shadows that move with the folds count for little.
    fn of(region: &[(Point, f32)]) -> Self {
        let moment = |term: &dyn Fn(Point) -> f32| {
            let terms = region
                .iter()
                .map(|&(point, weight)| (term(point).into(), (weight * weight).into()));
            crate::base::stats::weighted_mean(terms).unwrap_or(0.0) as f32
        };
        let centre = [moment(&|p| p[0]), moment(&|p| p[1])];
        let [xx, xy, yy] = [(0, 0), (0, 1), (1, 1)]
            .map(|(i, j)| moment(&|p| (p[i] - centre[i]) * (p[j] - centre[j])));
        let spread = libm::hypotf(yy - xx, 2.0 * xy);
        let least = if xx > yy { MIN_LEVEL_ELONGATION } else { MIN_ELONGATION };
        let is_long = xx + yy + spread > least * least * (xx + yy - spread);
        let angle = if is_long { 0.5 * libm::atan2f(2.0 * xy, yy - xx) } else { 0.0 };
        Self { centre, along: [libm::sinf(angle), libm::cosf(angle)] }
    }

    fn coordinates(&self, point: Point) -> (f32, f32) {
        let [x, y] = [0, 1].map(|k| point[k] - self.centre[k]);
        (x * self.along[0] + y * self.along[1], x * self.along[1] - y * self.along[0])
    }

    fn point(&self, along: f32, across: f32) -> Point {
        let [sin, cos] = self.along;
        [self.centre[0] + along * sin + across * cos, self.centre[1] + along * cos - across * sin]
    }
}

/// The region's two ends, and the lively place nearest to half way between them. A nodule or
/// polyp can keep the very middle shut.
fn extent_along(region: &[(Point, f32)], axes: &Axes) -> ([f32; 2], f32) {
    let places = || region.iter().map(|&(point, _)| axes.coordinates(point).0);
    let [first, last] = [0.005, 0.995].map(|share| quantile(places(), share).unwrap_or(0.0));
    let mut activity = vec![0.0; (last - first) as usize + 1];
    for (along, (_, weight)) in places().zip(region) {
        if (first..=last).contains(&along) {
            activity[(along - first) as usize] += weight;
        }
    }
    let activity = smoothed(&activity, &gaussian_kernel(2.0));
    let enough = 0.6 * largest(activity.iter().copied());
    let lively =
        (0..activity.len()).filter(|&k| activity[k] >= enough).map(|k| first + k as f32 + 0.5);
    let middle = 0.5 * (first + last);
    ([first, last], best_by(lively, |along| -(along - middle).abs()).unwrap_or(middle))
}

/// The widest opening at `along`. It runs on through a dark gap that does not move.
fn extent_across(region: &[(Point, f32)], axes: &Axes, along: f32, dark: &Grid<u8>) -> [f32; 2] {
    let coordinates = region.iter().map(|&(point, _)| axes.coordinates(point));
    let section: Vec<f32> =
        coordinates.filter(|c| (c.0 - along).abs() <= 3.0).map(|c| c.1).collect();
    let level = |across: f32| {
        let [x, y] = axes.point(along, across);
        dark.sample(x, y)
    };
    let lumen = quantile(section.iter().map(|&across| level(across)), 0.5).unwrap_or(0.0);
    [(0.0, -1.0), (1.0, 1.0)].map(|(share, outward)| {
        let edge = quantile(section.iter().copied(), share).unwrap_or(0.0);
        let beyond = (0..2 * REACH_PX).map(|step| edge + outward * step as f32);
        beyond.take_while(|&across| level(across) <= 1.15 * lumen + 1.0).last().unwrap_or(edge)
    })
}
