//! Joins loose articulators into an inner and an outer wall, from glottis to lips.

use std::ops::Range;

use kurbo::{Point, Vec2};
use serde::{Deserialize, Serialize};

use super::rays::Rays;
use super::{Ends, Failure, Larynx, Section};
use crate::acoustics::AreaRule;
use crate::base::curve;
use crate::base::stats::least_by;
use crate::contours::Articulator::{self, *};
use crate::contours::Shape;

/// The fan's centre, in lengths of the mouth from the lips.
const FAN_CENTRE: Vec2 = Vec2::new(0.58, -0.22);
/// Steeper rays would pass an open velum, into the nose.
const PHARYNX_DEGREES: f64 = 54.0;
/// Waves do not follow the walls into pockets of less than these radii: vallecula, nasal port, teeth.
const POCKET_RADII_MM: [f64; 2] = [8.0, 4.0];
const POCKET_RAYS: usize = 14;
/// The lips end where they have parted this much more than at their narrowest.
const LIP_FLARE_MM: f64 = 4.0;
/// Walls nearer than this touch.
const CLOSED_MM: f64 = 0.05;
/// Of an untraced larynx: its width, its length, and how fast the pharynx may widen above it.
const LARYNX_MM: [f64; 3] = [10.0, 16.0, 0.9];
/// Some tracings take the jawbone for air, so a cavity is followed no deeper than this.
const MAX_CAVITY_DEPTH_MM: f64 = 18.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Walls {
    /// Matching points on the two walls, about 1 mm apart.
    pub pairs: Vec<Section>,
    /// The same before pockets were filled, where the wall was traced.
    pub(super) traced: Vec<[Option<Point>; 2]>,
    pub cavity: Option<Cavity>,
    /// From the lips to the pharynx. Two bare walls have none.
    pub(super) mouth_mm: Option<f64>,
}

/// The air under and in front of the tongue's tip that the inner wall passes over.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cavity {
    pub mouth: Point,
    pub area_mm2: f64,
    pub depth_mm: f64,
}

impl Cavity {
    /// As a tube of its depth and mean width, at the alveolar ridge.
    pub fn volume_cm3(&self, rule: AreaRule) -> f64 {
        rule.area_cm2(self.area_mm2 / self.depth_mm / 10.0, 0.86) * self.depth_mm / 10.0
    }
}

impl Walls {
    pub fn of(shape: &Shape, larynx: Larynx, ends: Ends) -> Result<Self, Failure> {
        match shape.get(InnerWall).zip(shape.get(OuterWall)) {
            Some((inner, outer)) if shape.is_bare_tube() => Ok(Self::between(inner, outer, ends)),
            _ => Self::from_articulators(shape, larynx, ends),
        }
    }

    pub fn closures(&self) -> impl Iterator<Item = Point> {
        self.pairs
            .iter()
            .filter(|[inner, outer]| inner.distance(*outer) < CLOSED_MM)
            .map(|pair| pair[0])
    }

    /// Pairs the two walls' points by walking along both, always by the shorter link.
    fn between(inner: &[Point], outer: &[Point], ends: Ends) -> Self {
        let [inner, outer] =
            [inner, outer].map(|wall| curve::resampled(wall, curve::count_for(wall, 1.0)));
        let side = (0..16).map(|k| [&inner, &outer].map(|wall| k * (wall.len() - 1) / 15));
        let side = side
            .map(|[i, j]| (outer[j] - inner[i]).dot(curve::normal(&inner, i)))
            .sum::<f64>()
            .signum();
        let (mut i, mut j, mut pairs) = (0, 0, vec![[inner[0], outer[0]]]);
        while i + 1 < inner.len() || j + 1 < outer.len() {
            let moves = [(i + 1, j + 1), (i + 1, j), (i, j + 1)]
                .into_iter()
                .filter(|&(i, j)| i < inner.len() && j < outer.len());
            // Where one wall has a step, the shortest link would wait there, so lagging costs too.
            let lag = |i: usize, j: usize| {
                (i as f64 / inner.len() as f64 - j as f64 / outer.len() as f64).abs()
            };
            (i, j) = least_by(moves, |&(i, j)| inner[i].distance(outer[j]) + 60.0 * lag(i, j))
                .unwrap_or((i + 1, j + 1));
            let across =
                curve::nearest(&outer[j.saturating_sub(8)..(j + 9).min(outer.len())], inner[i])
                    .point;
            let has_crossed = side * (across - inner[i]).dot(curve::normal(&inner, i)) < CLOSED_MM
                && across.distance(inner[i]) < 4.0;
            pairs.push(if has_crossed {
                [inner[i].midpoint(across); 2]
            } else {
                [inner[i], outer[j]]
            });
        }
        // The walls end where they end, so their ends can only be moved inward.
        let cut = |mm: f64| ((-mm).max(0.0) as usize).min(pairs.len().saturating_sub(2) / 3);
        let pairs = pairs[cut(ends.glottis_mm)..pairs.len() - cut(ends.lips_mm)].to_vec();
        Self {
            traced: pairs.iter().map(|pair| pair.map(Some)).collect(),
            pairs,
            cavity: None,
            mouth_mm: None,
        }
    }

    fn from_articulators(shape: &Shape, larynx: Larynx, ends: Ends) -> Result<Self, Failure> {
        if !shape.has(Tongue) && !shape.has(LowerBoundary) {
            return Err(Failure::NoTongue);
        }
        let lips = shape.lips().ok_or(Failure::NoLips)?;
        let mouth_mm = shape.mouth_length_mm(lips).ok_or(Failure::NoPharynx)?;
        let lip_holders =
            [[UpperLip, UpperBoundary, OuterWall], [LowerLip, LowerBoundary, InnerWall]];
        if !lip_holders.iter().all(|holders| holders.iter().any(|&part| shape.has(part))) {
            return Err(Failure::NoLips);
        }
        let glottis_y_mm = larynx.glottis_y_mm(shape).ok_or(Failure::NoTongue)? - ends.glottis_mm;
        let rays = Rays::new(lips + FAN_CENTRE * mouth_mm, glottis_y_mm, lips.x - 25.0);
        let hits = Hits::of(shape, &rays);
        let front = lip_end(&hits, &rays, lips).ok_or(Failure::NoLips)?;
        let count = (front as f64 + 1.0 + ends.lips_mm.round())
            .clamp(rays.mouth_start() as f64 + 2.0, rays.count() as f64)
            as usize;
        if hits.outer[rays.at_degrees(PHARYNX_DEGREES)..front].iter().flatten().count() < 30 {
            return Err(Failure::NoPalate);
        }

        let [mut inner, outer] = [&hits.inner, &hits.outer]
            .map(|reaches| bridged(&reaches[..count.min(front + 1)], count));
        if !shape.parts.iter().any(|part| matches!(part.0, Epiglottis | InnerWall | LowerBoundary))
        {
            assume_larynx(&mut inner[..rays.level_rays], &outer);
        }
        let [smooth_inner, smooth_outer] = without_pockets(&inner, &outer);
        let pair = |ray: usize| {
            [smooth_inner[ray], smooth_outer[ray]].map(|reach_mm| rays.point(ray, reach_mm))
        };
        let traced = |ray: usize| {
            [hits.inner[ray], hits.outer[ray]].map(|reach| reach.map(|mm| rays.point(ray, mm)))
        };
        Ok(Self {
            pairs: (0..count).map(pair).collect(),
            traced: (0..count).map(traced).collect(),
            cavity: cavity(
                shape,
                &rays,
                &smooth_inner,
                rays.at_x(lips.x + 0.42 * mouth_mm)..rays.at_x(lips.x + 6.0).min(count),
            ),
            mouth_mm: Some(mouth_mm),
        })
    }
}

/// How far along each ray its walls lie.
struct Hits {
    inner: Vec<Option<f64>>,
    outer: Vec<Option<f64>>,
}

/// A whole boundary holds the tongue too.
fn inner_parts(shape: &Shape) -> impl Iterator<Item = &[Point]> {
    let is_whole = shape.has(LowerBoundary);
    shape.all(move |part: Articulator| part.is_inner() && !(is_whole && part == Tongue))
}

impl Hits {
    /// The outer wall is a ray's first outer hit, and the inner wall its last inner one.
    fn of(shape: &Shape, rays: &Rays) -> Self {
        let (mut inner, mut outer) =
            (vec![None::<f64>; rays.count()], vec![None::<f64>; rays.count()]);
        for (part, points) in shape.parts.iter().filter(|part| part.0.is_outer()) {
            let end =
                if *part == Pharynx { rays.at_degrees(PHARYNX_DEGREES) } else { rays.count() };
            rays.cast(points, |ray, reach_mm| {
                if ray < end && outer[ray].is_none_or(|first| reach_mm < first) {
                    outer[ray] = Some(reach_mm);
                }
            });
        }
        for points in inner_parts(shape) {
            rays.cast(points, |ray, reach_mm| {
                inner[ray] = Some(inner[ray].map_or(reach_mm, |last| last.max(reach_mm)))
            });
        }
        Self { inner, outer }
    }
}

/// The last ray between the lips.
fn lip_end(hits: &Hits, rays: &Rays, lips: Point) -> Option<usize> {
    let gap = |ray: usize| Some((hits.outer[ray]? - hits.inner[ray]?).max(0.0));
    // The teeth, just behind, may be narrower still. They count only if a lip stops short.
    let narrowest_from = |behind_mm: f64| {
        let near = (rays.at_x(lips.x + behind_mm)..=rays.at_x(lips.x - 10.0))
            .filter_map(|ray| Some((ray, gap(ray)?)));
        least_by(near, |&(_, gap_mm)| gap_mm)
    };
    let (narrowest, least_mm) = [1.0, 4.0, 8.0, 12.0].into_iter().find_map(narrowest_from)?;
    (narrowest..rays.count())
        .take_while(|&ray| gap(ray).is_some_and(|gap_mm| gap_mm <= least_mm + LIP_FLARE_MM))
        .last()
}

/// `count` values: misses are interpolated, and the first and last hits are held.
fn bridged(reaches: &[Option<f64>], count: usize) -> Vec<f64> {
    let mut filled = Vec::with_capacity(count);
    for (ray, reach) in reaches.iter().enumerate().filter_map(|(ray, reach)| Some((ray, (*reach)?)))
    {
        let (start, before) = (filled.len(), filled.last().copied().unwrap_or(reach));
        filled.extend((start..=ray).map(|k| {
            before + (reach - before) * (k + 1 - start) as f64 / (ray + 1 - start) as f64
        }));
    }
    filled.resize(count, filled.last().copied().unwrap_or(0.0));
    filled
}

/// With no epiglottis, the tongue's root runs off toward the hyoid and leaves the larynx far too wide.
fn assume_larynx(inner: &mut [f64], outer: &[f64]) {
    let [width_mm, length_mm, flare] = LARYNX_MM;
    for (ray, (inner, outer)) in inner.iter_mut().zip(outer).enumerate() {
        *inner = inner.max(outer - width_mm - flare * (ray as f64 - length_mm).max(0.0));
    }
}

/// Morphological closing by a parabola: what a ball of this radius rolled over the profile touches.
fn closing(profile: &[f64], radius_mm: f64) -> Vec<f64> {
    let dilated = |profile: &[f64], sign: f64| -> Vec<f64> {
        let padded = crate::base::stats::padded(profile, POCKET_RAYS);
        let mut highest = vec![f64::MIN; profile.len()];
        for shift in 0..=2 * POCKET_RAYS {
            let drop = (shift.abs_diff(POCKET_RAYS).pow(2)) as f64 / (2.0 * radius_mm);
            for (highest, level) in highest.iter_mut().zip(&padded[shift..]) {
                let level = sign * level - drop;
                *highest = if level > *highest { level } else { *highest };
            }
        }
        highest.into_iter().map(|level| sign * level).collect()
    };
    dilated(&dilated(profile, 1.0), -1.0)
}

/// Fills the pockets of both walls, but never makes a place narrower than the tracing is nearby.
fn without_pockets(inner: &[f64], outer: &[f64]) -> [Vec<f64>; 2] {
    let mut smooth_inner = closing(inner, POCKET_RADII_MM[0]);
    let mut smooth_outer =
        closing(&outer.iter().map(|reach| -reach).collect::<Vec<_>>(), POCKET_RADII_MM[1]);
    for (ray, (low, high)) in smooth_inner.iter_mut().zip(&mut smooth_outer).enumerate() {
        *high = -*high;
        let nearby = ray.saturating_sub(6)..(ray + 7).min(inner.len());
        let traced_mm = |k: usize| (outer[k] - inner[k]).max(0.0);
        let least_mm =
            nearby.map(|k| traced_mm(k) + 0.1 * k.abs_diff(ray) as f64).fold(f64::MAX, f64::min);
        if *high - *low < least_mm || traced_mm(ray) == 0.0 {
            let middle = (*low + *high) / 2.0;
            let middle = if least_mm > 0.0 {
                middle.min(outer[ray] - least_mm / 2.0).max(inner[ray] + least_mm / 2.0)
            } else {
                middle
            };
            (*low, *high) = (middle - least_mm / 2.0, middle + least_mm / 2.0);
        }
    }
    [smooth_inner, smooth_outer]
}

/// Going down each ray from the wall: air to the first contour, and under an overhanging tip, air
/// again from the second to the third.
fn cavity(shape: &Shape, rays: &Rays, wall: &[f64], front: Range<usize>) -> Option<Cavity> {
    let mut depths: Vec<Vec<f64>> = vec![Vec::new(); rays.count()];
    for points in inner_parts(shape) {
        rays.cast(points, |ray, reach_mm| {
            if front.contains(&ray) {
                depths[ray].push((wall[ray] - reach_mm).clamp(0.0, MAX_CAVITY_DEPTH_MM));
            }
        });
    }
    let tip_x_mm = shape.tongue_surface().map_or(f64::MIN, |surface| surface[surface.len() - 1].x);
    let (mut area_mm2, mut depth_mm, mut opening) = (0.0, 0.0_f64, (0.0, Vec2::ZERO));
    for ray in front.filter(|&ray| !depths[ray].is_empty()).collect::<Vec<_>>() {
        let (depths, place) = (&mut depths[ray], rays.point(ray, wall[ray]));
        depths.sort_by(f64::total_cmp);
        let under_tip =
            depths.get(1..3).filter(|_| place.x > tip_x_mm - 1.0).filter(|pair| pair[1] > pair[0]);
        area_mm2 += depths[0] + under_tip.map_or(0.0, |pair| pair[1] - pair[0]);
        depth_mm = depth_mm.max(under_tip.map_or(depths[0], |pair| pair[1]));
        opening = (opening.0 + depths[0], opening.1 + place.to_vec2() * depths[0]);
    }
    (opening.0 > 0.5 && area_mm2 > 5.0).then(|| Cavity {
        mouth: (opening.1 / opening.0).to_point(),
        area_mm2,
        depth_mm,
    })
}
