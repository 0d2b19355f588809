//! Where the glottis vibrates, and where each fold does.

use std::ops::Range;

use super::contours::Contour;
use super::cycles::{Cycle, f0_cycles_per_frame, stretches_within};
use crate::Result;
use crate::base::stats::{correlation, piecewise_linear};

/// A fold that moves less than this share of what the other does is still.
const STILL_SHARE: f32 = 0.15;
/// Folds are out of step if their edges correlate less than the first of these, or less than the
/// second while their pitches differ by the ratio below.
const IN_STEP_CORRELATIONS: [f32; 2] = [0.0, 0.5];
const TWO_PITCHES_RATIO: f64 = 1.03;
/// A fold's own cycles stand in for the glottis's if they cover this many times as many frames.
const FOLD_ADVANTAGE: f32 = 1.2;

pub struct Vibration {
    pub stretches: Vec<Vec<Cycle>>,
    /// Each fold's own. A still fold has none.
    pub fold_stretches: [Vec<Vec<Cycle>>; 2],
    pub is_in_step: bool,
}

impl Vibration {
    /// The contours run leftward, from any origin.
    pub fn of(contours: &[Contour], kept: &[Range<usize>]) -> Result<Self> {
        let width_px: Vec<f32> =
            contours.iter().map(|c| c.map_or(0.0, |[left, right]| left - right)).collect();
        let edges_px = unbroken_edges(contours, &width_px);
        let speeds = edges_px.each_ref().map(|edge_px| speed(edge_px, kept));
        let moves = |side: usize| speeds[side] > STILL_SHARE * speeds[1 - side];
        let mut fold_stretches = [0, 1].map(|side| {
            let own = moves(side).then(|| stretches_within(&edges_px[side], &width_px, kept).ok());
            own.flatten().unwrap_or_default()
        });
        let [low, high] = match fold_stretches.each_ref().map(|own| f0_of(own)) {
            [Some(left), Some(right)] => [left.min(right), left.max(right)],
            _ => [0.0; 2],
        };
        let least_agreement = IN_STEP_CORRELATIONS[usize::from(high > TWO_PITCHES_RATIO * low)];
        let is_in_step = high == 0.0
            || agreement(&edges_px, fold_stretches[0].iter().flatten()) > least_agreement;

        // Folds that are out of step can leave the width between them with no rhythm, or with that of
        // their beat, or with two openings a cycle.
        let is_a_fold_s =
            |f0: f64| (low / TWO_PITCHES_RATIO..high * TWO_PITCHES_RATIO).contains(&f0);
        let covered = |stretches: &[Vec<Cycle>]| {
            stretches.iter().flatten().map(|cycle| cycle.frames.len()).sum::<usize>() as f32
        };
        let livelier = &fold_stretches[usize::from(speeds[1] > speeds[0])];
        let stretches = match stretches_within(&width_px, &width_px, kept) {
            Ok(found) if is_in_step => found,
            Ok(found)
                if f0_of(&found).is_some_and(is_a_fold_s)
                    && covered(livelier) < FOLD_ADVANTAGE * covered(&found) =>
            {
                found
            }
            Err(error) if is_in_step => return Err(error),
            _ => livelier.clone(),
        };
        // A short or noisy edge may show no period alone, and yet keep time with the other.
        if agreement(&edges_px, stretches.iter().flatten()) > IN_STEP_CORRELATIONS[1] {
            for (_, own) in fold_stretches
                .iter_mut()
                .enumerate()
                .filter(|(side, own)| moves(*side) && own.is_empty())
            {
                own.clone_from(&stretches);
            }
        }
        Ok(Self { stretches, fold_stretches, is_in_step })
    }
}

pub fn f0_of(stretches: &[Vec<Cycle>]) -> Option<f64> {
    f0_cycles_per_frame(stretches.iter().flatten())
}

/// Each edge, outward. While the folds touch, it runs from where they met to where they part.
fn unbroken_edges(contours: &[Contour], width_px: &[f32]) -> [Vec<f32>; 2] {
    let open =
        || contours.iter().enumerate().filter_map(|(frame, contour)| Some((frame, (*contour)?)));
    // The left fold's share of each change in width, by regression.
    let (mut left_part, mut total) = (0.0, 1e-6);
    for ((before, a), (after, b)) in open().zip(open().skip(1)).filter(|(a, b)| a.0 + 1 == b.0) {
        let widening = f64::from(width_px[after] - width_px[before]);
        (left_part, total) =
            (left_part + f64::from(b[0] - a[0]) * widening, total + widening * widening);
    }
    let left_share = (left_part / total).clamp(0.0, 1.0) as f32;
    let meeting = |(frame, [left, _]): (usize, [f32; 2])| {
        (frame as f64, f64::from(left - left_share * width_px[frame]))
    };
    let meetings: Vec<_> = open().map(meeting).collect();
    [(0, 1.0), (1, -1.0)].map(|(side, outward)| {
        let at = |(frame, contour): (usize, &Contour)| {
            outward
                * contour.map_or_else(
                    || piecewise_linear(&meetings, frame as f64) as f32,
                    |edges| edges[side],
                )
        };
        contours.iter().enumerate().map(at).collect()
    })
}

/// The root of the summed squared changes over two frames, less what white noise would add.
fn speed(edge_px: &[f32], kept: &[Range<usize>]) -> f32 {
    let runs = kept.iter().flat_map(|run| edge_px[run.clone()].windows(3));
    let change = |a: f32, b: f32| f64::from((a - b) * (a - b));
    runs.map(|run| change(run[2], run[0]) - change(run[1], run[0])).sum::<f64>().max(0.0).sqrt()
        as f32
}

/// The mean correlation of the two edges within a cycle.
fn agreement<'a>(edges_px: &[Vec<f32>; 2], cycles: impl Iterator<Item = &'a Cycle>) -> f32 {
    let within = |cycle: &Cycle| {
        f64::from(correlation(
            &edges_px[0][cycle.frames.clone()],
            &edges_px[1][cycle.frames.clone()],
        ))
    };
    crate::base::stats::mean(cycles.filter(|cycle| cycle.is_whole).map(within)).unwrap_or(1.0)
        as f32
}
