//! The paper's centerline: a plane wave, carried from glottis to lips by dynamic programming.
//!
//! A wavefront is a segment from a point of the inner wall to one of the outer. A path of segments
//! costs Σ α·cos² + distance, where the cosine is between each segment and the step that joins its
//! middle to the last one's.

use kurbo::Point;

use super::{Section, Walls};
use crate::base::curve;

const SAMPLE_MM: f64 = 2.0;
/// α.
const SKEW_MM: f64 = 20.0;
/// An antecedent lies at most this many samples back on each wall.
const MAX_STRIDE: usize = 3;
/// Segments join points whose pairs in the walls lie at most this far apart.
const BAND_PAIRS: f64 = 16.0;
/// The first rule: an antecedent's middle is no farther than this.
const MAX_STEP_MM: f64 = 6.5;
/// What breaking the second or third rule costs. Inside a closure no path can keep them, so a
/// breach is a last resort rather than impossible.
const BREACH_MM: f64 = 1000.0;

#[derive(Clone, Copy)]
struct Node {
    cost: f64,
    antecedent: [usize; 2],
}

/// `count` evenly spaced points, and the section at each.
pub fn find(walls: &Walls, count: usize) -> (Vec<Point>, Vec<Section>) {
    let curves = [0, 1].map(|side| walls.pairs.iter().map(|pair| pair[side]).collect::<Vec<_>>());
    let places = [0, 1]
        .map(|side| curve::even_places(&curves[side], curve::count_for(&curves[side], SAMPLE_MM)));
    let samples = [0, 1].map(|side| {
        places[side].iter().map(|&place| curve::at(&curves[side], place)).collect::<Vec<_>>()
    });

    // The path is coarse and steps unevenly, so it is smoothed as a curve through the two walls' samples.
    let path: Vec<Point> = cheapest_path(&samples, &places)
        .into_iter()
        .map(|[i, j]| Point::new(i as f64, j as f64))
        .collect();
    let path = curve::smoothed(&curve::resampled(&path, count), 2.5);
    let section_at = |sample: Point| {
        let on_wall = |side: usize, sample: f64| {
            let (index, last) = (sample as usize, places[side].len() - 1);
            let [from, to] = [index.min(last), (index + 1).min(last)].map(|k| places[side][k]);
            curve::at(&curves[side], from + (to - from) * sample.fract())
        };
        [on_wall(0, sample.x), on_wall(1, sample.y)]
    };
    let middles = steadied(&path.iter().map(|&sample| section_at(sample)).collect::<Vec<_>>());
    let even = curve::even_places(&middles, count).into_iter();
    even.map(|place| (curve::at(&middles, place), section_at(curve::at(&path, place)))).unzip()
}

/// The sections' middles, smoothed as far as the width at each leaves room for.
fn steadied(sections: &[Section]) -> Vec<Point> {
    let middles: Vec<Point> =
        sections.iter().map(|[inner, outer]| inner.midpoint(*outer)).collect();
    // Smoothing pulls a bend inward. Smoothing again shows by how much, and that is given back.
    let once = curve::smoothed(&middles, 5.0);
    let twice = curve::smoothed(&once, 5.0);
    let moved = |k: usize| {
        let (shift, room_mm) = (
            once[k] + (once[k] - twice[k]) - middles[k],
            0.3 + 0.2 * sections[k][0].distance(sections[k][1]),
        );
        middles[k] + shift * (room_mm / shift.hypot().max(room_mm))
    };
    curve::smoothed(&(0..middles.len()).map(moved).collect::<Vec<_>>(), 1.0)
}

/// Indices into the inner and outer samples.
fn cheapest_path(
    [inner, outer]: &[Vec<Point>; 2],
    [inner_places, outer_places]: &[Vec<f64>; 2],
) -> Vec<[usize; 2]> {
    // Each inner sample's band of outer ones. Bands overlap, so that some path always exists.
    let band = |i: usize| {
        let [before, after] =
            [i.saturating_sub(1), (i + 1).min(inner.len() - 1)].map(|k| inner_places[k]);
        let start =
            outer_places.partition_point(|&place| place < before.min(inner_places[i] - BAND_PAIRS));
        let end =
            outer_places.partition_point(|&place| place <= after.max(inner_places[i] + BAND_PAIRS));
        (if i == 0 { 0 } else { start.saturating_sub(1) })..if i + 1 == inner.len() {
            outer.len()
        } else {
            end.max(start + 1).min(outer.len())
        }
    };
    let bands: Vec<_> = (0..inner.len()).map(band).collect();
    let middle = |i: usize, j: usize| inner[i].midpoint(outer[j]);
    let breaks_a_rule = |[a, b]: [usize; 2], [i, j]: [usize; 2]| {
        let step = [middle(a, b), middle(i, j)];
        let leaves =
            |wall: &[Point]| wall.windows(2).any(|pair| curve::cross(step, [pair[0], pair[1]]));
        curve::cross([inner[a], outer[b]], [inner[i], outer[j]])
            || leaves(&inner[a.saturating_sub(2)..(i + 3).min(inner.len())])
            || leaves(&outer[b.saturating_sub(2)..(j + 3).min(outer.len())])
    };

    let mut nodes: Vec<Vec<Node>> = Vec::with_capacity(inner.len());
    let mut candidates: Vec<Node> = Vec::new();
    for i in 0..inner.len() {
        nodes.push(Vec::with_capacity(bands[i].len()));
        for j in bands[i].clone() {
            let (across, here) = (outer[j] - inner[i], middle(i, j));
            // A segment of no length has no direction to be skew.
            let skew_weight = SKEW_MM / (across.hypot2() + 0.25);
            candidates.clear();
            for a in i.saturating_sub(MAX_STRIDE)..=i {
                let start = bands[a].start;
                for b in
                    j.saturating_sub(MAX_STRIDE).max(start)..(j + 1).min(start + nodes[a].len())
                {
                    let step = here - middle(a, b);
                    let (along, squared) = (step.dot(across), step.hypot2() + 1e-12);
                    if squared <= MAX_STEP_MM * MAX_STEP_MM {
                        let cost = nodes[a][b - start].cost
                            + skew_weight * along * along / squared
                            + squared.sqrt();
                        candidates.push(Node { cost, antecedent: [a, b] });
                    }
                }
            }
            let start =
                Node { cost: if i + j == 0 { 0.0 } else { f64::INFINITY }, antecedent: [0, 0] };
            nodes[i].push(
                cheapest(&mut candidates, |antecedent| breaks_a_rule(antecedent, [i, j]))
                    .unwrap_or(start),
            );
        }
    }

    let mut path = vec![[inner.len() - 1, outer.len() - 1]];
    while let Some(&[i, j]) = path.last().filter(|&&node| node != [0, 0]) {
        path.push(nodes[i][j - bands[i].start].antecedent);
    }
    path.reverse();
    path
}

/// The rules are slow to check, so only a candidate that would win is checked.
fn cheapest(candidates: &mut [Node], breaks_a_rule: impl Fn([usize; 2]) -> bool) -> Option<Node> {
    let mut checked = 0_u32;
    loop {
        let best = (0..candidates.len())
            .reduce(|best, k| if candidates[k].cost < candidates[best].cost { k } else { best })?;
        if checked & 1 << best != 0 || !breaks_a_rule(candidates[best].antecedent) {
            return Some(candidates[best]);
        }
        checked |= 1 << best;
        candidates[best].cost += BREACH_MM;
    }
}
