//! How well a limit cycle explains the folded record.
//!
//! Each fold's scale and the midline enter linearly, so each larynx gets those that suit it best.
//! The noise level is unknown and is integrated out. A misfit that runs smoothly from bin to bin is
//! the model's fault and not noise, so it counts as fewer observations.

use super::folded::Folded;
use super::limit_cycle::LimitCycle;
use super::wave::{Phase, Phasor, phase};
use crate::base::least_squares::robust_weight;
use crate::base::simd::{self, Lanes, positive_part};
use crate::folds::model::{FourEdges, both};

/// No misfit counts as smaller than this share of the swing.
const LEAST_MISFIT: f32 = 0.003;
/// Below this width, in swings of one fold, bins count for less: the model knows little of
/// collision, and a camera little of narrow slits.
const NARROW_SWINGS: f32 = 1.5;
const MAX_SMOOTHNESS: f32 = 0.9;
/// A fold that stands still keeps this share of the other's scale.
const LEAST_SCALE_SHARE: f32 = 0.01;
/// Bins' worth of belief in the given midline. It fades when the edges put the midline this many
/// swings away, or drift as far.
const MIDLINE_WEIGHT: f32 = 1.0;
const MIDLINE_DOUBT_SWINGS: f32 = 0.07;
const MIN_WALL_BINS: usize = 3;
const NO_OSCILLATION: f32 = -1e6;

/// From the model's lengths to the picture's.
#[derive(Clone, Copy)]
pub struct Placement {
    pub px_per_unit: [Lanes; 2],
    /// Outward.
    pub offset_px: [Lanes; 2],
}

impl Placement {
    #[inline(always)]
    pub fn px(&self, edges: [Lanes; 2]) -> [Lanes; 2] {
        both(|side| edges[side] * self.px_per_unit[side] + self.offset_px[side])
    }

    /// The left fold's share of any overlap. A fold that moves less also yields less.
    #[inline(always)]
    pub fn left_share(&self) -> Lanes {
        self.px_per_unit[0] / (self.px_per_unit[0] + self.px_per_unit[1])
    }
}

/// Folds that would overlap meet in between.
#[inline(always)]
pub fn in_contact(edges_px: [Lanes; 2], left_share: Lanes) -> [Lanes; 2] {
    let overlap = positive_part(-(edges_px[0] + edges_px[1]));
    let left_part = overlap * left_share;
    [edges_px[0] + left_part, edges_px[1] + (overlap - left_part)]
}

#[inline(always)]
pub fn visible([lower, upper]: FourEdges<Lanes>) -> [Lanes; 2] {
    both(|side| lower[side].fast_min(upper[side]))
}

/// Eight limit cycles, timed and scaled to the record.
pub struct Match {
    pub cycle: LimitCycle,
    pub placement: Placement,
    /// Of the visible edges.
    pub misfit: Misfit,
}

/// Sums over the residuals of a run of bins.
#[derive(Clone, Copy, Default)]
pub struct Misfit {
    squares: Lanes,
    neighbour_products: Lanes,
    last: [Lanes; 2],
}

impl Misfit {
    #[inline(always)]
    fn add(&mut self, side: usize, residual: Lanes) {
        self.squares += residual * residual;
        self.neighbour_products += residual * self.last[side];
        self.last[side] = residual;
    }
}

/// One phase of the folded record. Weights are roots, and zero for a fold with no bin here.
#[derive(Default)]
struct Point {
    phase: Phase,
    open_weight: [f32; 2],
    shut_weight: f32,
    edges_px: [f32; 2],
    clipped_share: [f32; 2],
    wall_px: [f32; 2],
    wall_weight: [f32; 2],
}

fn points(folded: &Folded) -> Vec<Point> {
    let (mut points, narrow_px) = (Vec::new(), NARROW_SWINGS * folded.swing_px());
    for (side, bins) in folded.bins.iter().enumerate() {
        let usual_count =
            bins.iter().map(|bin| bin.phase_cycles.count).sum::<f32>() / bins.len() as f32;
        let weight = |count: f32| (count / usual_count).min(1.0).sqrt();
        if side == 0 || !folded.is_in_step {
            points.extend(
                bins.iter()
                    .map(|bin| Point { phase: phase(bin.phase_cycles.value), ..Point::default() }),
            );
        }
        let first = points.len() - bins.len();
        for (point, bin) in points[first..].iter_mut().zip(bins) {
            let trust =
                if folded.is_in_step { (bin.width_px.value / narrow_px).min(1.0) } else { 1.0 };
            point.open_weight[side] = weight(bin.phase_cycles.count) * bin.open_share() * trust;
            point.shut_weight = weight(bin.phase_cycles.count) * (1.0 - bin.open_share());
            (point.edges_px[side], point.clipped_share[side]) =
                (bin.edge_px.value, bin.clipped_share.value);
            // A wall that shows in few of the bin's frames shows only when it is unusually wide.
            if 2.0 * bin.wall_px.count > bin.phase_cycles.count {
                (point.wall_px[side], point.wall_weight[side]) =
                    (bin.wall_px.value, weight(bin.wall_px.count));
            }
        }
        if points.iter().filter(|point| point.wall_weight[side] > 0.0).count() < MIN_WALL_BINS {
            points.iter_mut().for_each(|point| point.wall_weight[side] = 0.0);
        }
    }
    points
}

pub struct Likelihood {
    points: Vec<Point>,
    /// Evenly spaced, to find a limit cycle's own phase.
    probes: [Phase; 12],
    /// Toward the crest of the observed width's first harmonic.
    crest: Phasor,
    swings_px: [f32; 2],
    given_midline_px: f32,
    midline_weight: f32,
    midline_doubt_px: f32,
    least_variance: f32,
    observations: f32,
    wall_observations: f32,
    visible: Vec<[Lanes; 2]>,
}

impl Likelihood {
    pub fn new(folded: &Folded) -> Self {
        let (points, mut crest) = (points(folded), Phasor::default());
        for bins in &folded.bins {
            let mean_px =
                bins.iter().map(|bin| bin.width_px.value).sum::<f32>() / bins.len() as f32;
            for bin in bins {
                crest.gather(
                    phase(bin.phase_cycles.value)[0],
                    Lanes::splat(bin.width_px.value - mean_px),
                );
            }
        }
        let midline_doubt_px = MIDLINE_DOUBT_SWINGS * folded.swing_px();
        let least_px = LEAST_MISFIT * folded.swing_px();
        let walls = points.iter().flat_map(|point| point.wall_weight);
        Self {
            probes: std::array::from_fn(|k| phase(k as f32 / 12.0)),
            crest,
            swings_px: folded.swings_px(),
            given_midline_px: folded.given_midline_px,
            midline_weight: MIDLINE_WEIGHT
                * robust_weight(folded.drift_px.into(), midline_doubt_px.into()) as f32,
            midline_doubt_px,
            least_variance: least_px * least_px,
            observations: folded
                .bins
                .iter()
                .flatten()
                .filter(|bin| bin.open_share() > 0.2)
                .count()
                .max(1) as f32,
            wall_observations: walls.filter(|&weight| weight > 0.0).count() as f32,
            visible: Vec::new(),
            points,
        }
    }

    /// For each fold.
    pub fn sees_wall(&self) -> [bool; 2] {
        both(|side| self.points.iter().any(|point| point.wall_weight[side] > 0.0))
    }

    /// `delay_cycles` is beyond what lines up the two widths' first harmonics.
    pub fn matched(&mut self, mut cycle: LimitCycle, delay_cycles: Lanes) -> Match {
        let mut crest = Phasor::default();
        for probe in &self.probes {
            let [left, right] = visible(cycle.at(probe));
            crest.gather(
                probe[0],
                positive_part(left * self.swings_px[0] + right * self.swings_px[1]),
            );
        }
        let turn = crest.times(self.crest.conjugate()).times(Phasor::at(-delay_cycles));
        let turn = turn.scaled(Lanes::ONE / (turn.length() + 1e-12)).powers();
        cycle.start_at(&turn);

        self.visible.clear();
        self.visible.extend(self.points.iter().map(|point| visible(cycle.at(&point.phase))));
        let (placement, mut misfit) = (self.placement(), Misfit::default());
        for (point, &edges) in self.points.iter().zip(&self.visible) {
            let edges_px = placement.px(edges);
            let gap = positive_part(edges_px[0] + edges_px[1]) * (0.5 * point.shut_weight);
            for (side, edge_px) in edges_px.into_iter().enumerate() {
                let error = edge_px - point.edges_px[side];
                let error = error + positive_part(-error) * point.clipped_share[side];
                misfit.add(side, error * point.open_weight[side] + gap);
            }
        }
        Match { cycle, placement, misfit }
    }

    /// Least squares over the open bins.
    fn placement(&self) -> Placement {
        let [mut sums, mut squares, mut products] = [[Lanes::ZERO; 2]; 3];
        let (mut total_weight, mut seen_sums) = (1e-3, [0.0; 2]);
        for (point, edges) in self.points.iter().zip(&self.visible) {
            for side in 0..2 {
                let weight = point.open_weight[side]
                    * point.open_weight[side]
                    * (1.0 - point.clipped_share[side]);
                let weighted = edges[side] * weight;
                sums[side] += weighted;
                squares[side] += weighted * edges[side];
                products[side] += weighted * point.edges_px[side];
                seen_sums[side] += weight * point.edges_px[side];
                total_weight += weight;
            }
        }
        let squares = squares.map(|square| square + 1e-6);
        let pull = both(|side| {
            Lanes::splat(seen_sums[side]) - sums[side] * products[side] / squares[side]
        });
        let explained = both(|side| sums[side] * sums[side] / squares[side]);
        let evidence = Lanes::splat(total_weight) - explained[0] - explained[1];
        let free_px = (pull[0] - pull[1]) / evidence;
        let doubt = (free_px - self.given_midline_px) / self.midline_doubt_px;
        let belief = Lanes::splat(self.midline_weight) / (doubt * doubt * doubt * doubt + 1.0);
        let midline_px =
            (free_px * evidence + belief * self.given_midline_px) / (evidence + belief);
        let scales = [
            (products[0] - midline_px * sums[0]) / squares[0],
            (products[1] + midline_px * sums[1]) / squares[1],
        ];
        let least = scales[0].fast_max(scales[1]).fast_max(Lanes::splat(1e-3)) * LEAST_SCALE_SHARE;
        Placement {
            px_per_unit: scales.map(|scale| scale.fast_max(least)),
            offset_px: [midline_px, -midline_px],
        }
    }

    pub fn of_visible_edges(&self, matched: &Match) -> Lanes {
        let log = self.log(matched.misfit, self.observations);
        matched.cycle.oscillates.select(log, Lanes::splat(NO_OSCILLATION))
    }

    pub fn of_wall(&self, Match { cycle, placement, .. }: &Match) -> Lanes {
        let (mut misfit, left_share) = (Misfit::default(), placement.left_share());
        for point in self.points.iter().filter(|point| point.wall_weight != [0.0; 2]) {
            let upper_px = in_contact(placement.px(cycle.upper_at(&point.phase)), left_share);
            for (side, edge_px) in upper_px.into_iter().enumerate() {
                misfit.add(side, (edge_px - point.wall_px[side]) * point.wall_weight[side]);
            }
        }
        self.log(misfit, self.wall_observations)
    }

    /// The RMS error of one edge.
    pub fn misfit_px(&self, matched: &Match) -> Lanes {
        (matched.misfit.squares / self.observations).sqrt()
    }

    fn log(&self, misfit: Misfit, observations: f32) -> Lanes {
        let squares = misfit.squares + self.least_variance * observations;
        let smoothness = positive_part(misfit.neighbour_products / squares)
            .fast_min(Lanes::splat(MAX_SMOOTHNESS));
        let unexplained = (squares * (Lanes::ONE - smoothness * smoothness)).to_array();
        simd::from_fn(|lane| libm::logf(unexplained[lane])) * (-0.5 * observations)
    }
}
