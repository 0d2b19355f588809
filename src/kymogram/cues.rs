//! What the model is fitted to: each visible edge, classed as upper or lower. Section 3.2.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::cycles::{Cycle, f0_cycles_per_frame};
use super::two_pitches::two_pitches;
use super::vibration::{Vibration, f0_of};
use crate::Result;
use crate::base::stats::{largest, mean, smallest, weighted_mean};

/// Edges are rounded to this, so that what was fitted can be written down exactly.
const EDGE_STEP_PX: f32 = 0.125;
/// The edge crossing is the centroid of the contour above this share of its peak.
const CROSSING_SHARE: f32 = 0.8;
/// Jitter from fewer cycles is mostly chance.
const MIN_JITTER_CYCLES: usize = 10;

/// The subject's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    pub fn name(self) -> &'static str {
        ["left", "right"][self as usize]
    }

    pub fn other(self) -> Self {
        Self::BOTH[1 - self as usize]
    }

    /// Which way along the scan line this fold opens.
    pub fn outward(self) -> f32 {
        [1.0, -1.0][self as usize]
    }
}

/// Which of a fold's edges the camera sees: the upper while it opens, the lower while it closes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Level {
    Lower,
    Upper,
}

impl Level {
    pub const BOTH: [Self; 2] = [Self::Lower, Self::Upper];

    pub fn name(self) -> &'static str {
        ["lower", "upper"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cues {
    /// Each frame's visible edges, outward from the midline.
    pub edges_px: Vec<[f32; 2]>,
    /// The outer border of each fold's medial wall, where it shows: its upper edge.
    pub wall_px: Vec<[Option<f32>; 2]>,
    /// The class of each edge. `None` when the glottis is closed or does not vibrate.
    pub classes: Vec<[Option<Level>; 2]>,
    /// The runs of frames that the user has not excluded.
    pub kept: Vec<Range<usize>>,
    /// The cycles of each stretch of unbroken vibration.
    pub stretches: Vec<Vec<Cycle>>,
    /// Each fold's own cycles, if the two are too far out of step to share the glottis's.
    pub own_cycles: Option<[Vec<Cycle>; 2]>,
    /// From each fold's edge alone. `None` if it has no period of its own.
    pub fold_f0_cycles_per_frame: [Option<f64>; 2],
}

impl Cues {
    pub fn from_edges(edges_px: &[[f32; 2]]) -> Result<Self> {
        Self::new(edges_px, std::iter::once(0..edges_px.len()).collect())
    }

    pub fn new(edges_px: &[[f32; 2]], kept: Vec<Range<usize>>) -> Result<Self> {
        let edges_px: Vec<[f32; 2]> = edges_px.iter().map(|edges| edges.map(rounded_px)).collect();
        let contours: Vec<_> = edges_px
            .iter()
            .map(|&[left, right]| (left + right > 0.0).then_some([left, -right]))
            .collect();
        let vibration = Vibration::of(&contours, &kept)?;
        let mut cues = Self {
            fold_f0_cycles_per_frame: fold_f0s(&edges_px, &kept, &vibration),
            own_cycles: (!vibration.is_in_step)
                .then(|| vibration.fold_stretches.map(|own| own.concat())),
            wall_px: vec![[None; 2]; edges_px.len()],
            classes: Vec::new(),
            edges_px,
            kept,
            stretches: vibration.stretches,
        };
        cues.classify();
        Ok(cues)
    }

    fn classify(&mut self) {
        let class = |frame: usize, crossing: f64| {
            if (frame as f64) < crossing { Level::Upper } else { Level::Lower }
        };
        let mut classes = vec![[None; 2]; self.edges_px.len()];
        for cycle in self.cycles() {
            let crossings = Side::BOTH.map(|side| self.crossing_frame(cycle, side));
            for frame in cycle.frames.clone().filter(|&frame| cycle.is_open(self.width_px(frame))) {
                classes[frame] = crossings.map(|crossing| Some(class(frame, crossing)));
            }
        }
        // Folds that are out of step peak in their own time.
        for (side, cycles) in Side::BOTH.into_iter().zip(self.own_cycles.iter().flatten()) {
            for cycle in cycles {
                let crossing = self.crossing_frame(cycle, side);
                for frame in cycle.frames.clone() {
                    classes[frame][side as usize]
                        .iter_mut()
                        .for_each(|level| *level = class(frame, crossing));
                }
            }
        }
        self.classes = classes;
    }

    /// Measures the edges from a midline that lies so much farther left in each frame. Their classes
    /// stay as they were fitted.
    pub fn move_midline(&mut self, leftward_px: &[f32]) {
        for ((edges, walls), shift) in
            self.edges_px.iter_mut().zip(&mut self.wall_px).zip(leftward_px)
        {
            let moved = |side: Side, px: f32| px - side.outward() * shift;
            if *edges != [0.0; 2] {
                *edges = Side::BOTH.map(|side| moved(side, edges[side as usize]));
            }
            *walls = Side::BOTH.map(|side| walls[side as usize].map(|px| moved(side, px)));
        }
    }

    pub fn width_px(&self, frame: usize) -> f32 {
        self.edges_px[frame][0] + self.edges_px[frame][1]
    }

    pub fn is_excluded(&self, frame: usize) -> bool {
        let next = self.kept.partition_point(|run| run.end <= frame);
        self.kept.get(next).is_none_or(|run| frame < run.start)
    }

    /// Takes the cycles that hold such a frame out of the measures, and returns how many there were.
    pub fn discount(&mut self, is_unseen: impl Fn(usize) -> bool) -> usize {
        let cycles = self.stretches.iter_mut().flatten();
        let spoilt = cycles.filter(|cycle| cycle.is_whole && cycle.frames.clone().any(&is_unseen));
        spoilt.map(|cycle| cycle.is_whole = false).count()
    }

    /// Whether every other opening is clearly the wider, as in period doubling.
    pub fn alternates(&self) -> bool {
        let peaks_px: Vec<f64> =
            self.whole_cycles().map(|cycle| cycle.peak_width_px.into()).collect();
        let change = |apart: usize| {
            mean(
                peaks_px
                    .windows(apart + 1)
                    .map(|run| (run[apart] - run[0]).abs() / run[apart].max(run[0])),
            )
        };
        peaks_px.len() >= 6
            && change(1)
                .zip(change(2))
                .is_some_and(|(next, second)| next > 0.15 && next > 2.5 * second)
    }

    pub fn cycles(&self) -> impl Iterator<Item = &Cycle> + Clone {
        self.stretches.iter().flatten()
    }

    /// The frames of each unbroken run of cycles that are chosen by their number.
    pub fn runs_of_cycles(&self, is_chosen: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for (_, cycle) in self.cycles().enumerate().filter(|&(number, _)| is_chosen(number)) {
            match runs.last_mut() {
                Some(run) if run.end == cycle.frames.start => run.end = cycle.frames.end,
                _ => runs.push(cycle.frames.clone()),
            }
        }
        runs
    }

    pub fn whole_cycles(&self) -> impl Iterator<Item = &Cycle> + Clone {
        self.cycles().filter(|cycle| cycle.is_whole)
    }

    fn edge_during(&self, cycle: &Cycle, side: Side) -> impl Iterator<Item = f32> {
        self.edges_px[cycle.frames.clone()].iter().map(move |edges| edges[side as usize])
    }

    pub fn peak_px(&self, cycle: &Cycle, side: Side) -> f32 {
        largest(self.edge_during(cycle, side))
    }

    /// When the lower edge comes out from under the upper: the paper's t_EC.
    pub fn crossing_frame(&self, cycle: &Cycle, side: Side) -> f64 {
        let (base, peak) = (smallest(self.edge_during(cycle, side)), self.peak_px(cycle, side));
        let floor = base + CROSSING_SHARE * (peak - base);
        let heights = self.edge_during(cycle, side).map(|px| f64::from(px - floor).max(0.0));
        let middle = (cycle.frames.start + cycle.frames.end) as f64 / 2.0;
        weighted_mean(cycle.frames.clone().map(|frame| frame as f64).zip(heights)).unwrap_or(middle)
    }

    pub fn f0_cycles_per_frame(&self) -> f64 {
        f0_cycles_per_frame(self.cycles()).expect("cues hold at least one cycle")
    }

    pub fn open_quotient(&self) -> Option<f64> {
        mean(self.whole_cycles().map(Cycle::open_quotient))
    }

    /// The mean change from one period to the next, as a percentage of the mean period.
    pub fn jitter_percent(&self) -> Option<f64> {
        let pairs = self.stretches.iter().flat_map(|cycles| cycles.windows(2));
        let changes = pairs
            .filter_map(|pair| Some((pair[1].interval_frames? - pair[0].interval_frames?).abs()));
        let change = mean(changes).filter(|_| self.whole_cycles().count() >= MIN_JITTER_CYCLES)?;
        Some(100.0 * change * self.f0_cycles_per_frame())
    }
}

pub fn rounded_px(px: f32) -> f32 {
    (px / EDGE_STEP_PX).round() * EDGE_STEP_PX + 0.0
}

fn fold_f0s(
    edges_px: &[[f32; 2]],
    kept: &[Range<usize>],
    vibration: &Vibration,
) -> [Option<f64>; 2] {
    let own = vibration.fold_stretches.each_ref().map(|own| f0_of(own));
    let Some(shared) = f0_of(&vibration.stretches).filter(|_| vibration.is_in_step) else {
        return own;
    };
    let longest = kept.iter().max_by_key(|run| run.len()).map(|run| &edges_px[run.clone()]);
    // Folds in step differ in their count of pulses only where one of them has lost some in noise.
    let trusted = |f0: f64| if (f0 / shared - 1.0).abs() < 0.02 { f0 } else { shared };
    let pitches = longest.and_then(|edges_px| two_pitches(edges_px, shared));
    pitches.map_or(own.map(|f0| f0.map(trusted)), |pitches| pitches.map(Some))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn half_sine(phase_cycles: f64) -> f32 {
        (10.0 * libm::sin(std::f64::consts::TAU * phase_cycles)).max(0.0) as f32
    }

    #[test]
    fn each_fold_shows_its_upper_edge_until_its_own_peak() {
        let edges: Vec<[f32; 2]> = (0..400)
            .map(|k| [10.5, 13.5].map(|delay| half_sine((k as f64 - delay) / 40.0)))
            .collect();
        let cues = Cues::from_edges(&edges).unwrap();
        let cycle = cues.whole_cycles().next().unwrap();
        assert_eq!(
            Side::BOTH.map(|side| (cues.crossing_frame(cycle, side) * 10.0).round()),
            [205.0, 235.0]
        );
        let (upper, lower) = (Some(Level::Upper), Some(Level::Lower));
        let classes = [5, 15, 22, 28, 38].map(|frame| cues.classes[frame]);
        assert_eq!(classes, [[None; 2], [upper; 2], [lower, upper], [lower; 2], [None; 2]]);
    }

    #[test]
    fn a_periodic_voice_has_no_jitter_and_an_alternating_one_has_its_own() {
        let periodic: Vec<[f32; 2]> =
            (0..800).map(|k| [half_sine(k as f64 * 230.0 / 4000.0); 2]).collect();
        assert!(Cues::from_edges(&periodic).unwrap().jitter_percent().unwrap() < 0.2);

        // Every other pulse comes 0.25 frames late, so periods alternate by 0.5 in 25.
        let late = |frame: usize| 0.25 * (frame / 25 % 2) as f64;
        let uneven: Vec<[f32; 2]> =
            (0..800).map(|k| [half_sine((k as f64 - 6.0 - late(k)) / 25.0); 2]).collect();
        assert!((Cues::from_edges(&uneven).unwrap().jitter_percent().unwrap() - 2.0).abs() < 0.1);
    }

    #[test]
    fn a_small_opening_between_two_large_ones_is_a_cycle_of_its_own() {
        for small_share in [0.25, 0.4, 0.7] {
            let share =
                |frame: usize| if (frame / 20).is_multiple_of(2) { 1.0 } else { small_share };
            let edges: Vec<[f32; 2]> =
                (0..800).map(|k| [share(k) * half_sine((k as f64 - 4.0) / 20.0); 2]).collect();
            let cues = Cues::from_edges(&edges).unwrap();
            assert!(
                (cues.f0_cycles_per_frame() - 0.05).abs() < 1e-4 && cues.alternates(),
                "{small_share}"
            );
            assert!((cues.open_quotient().unwrap() - 0.484).abs() < 0.01);
        }
    }

    #[test]
    fn each_fold_has_its_own_frequency_or_none() {
        let fold = |frame: usize, f0: f64| {
            8.0 + 5.0 * libm::sin(std::f64::consts::TAU * f0 * frame as f64) as f32
        };
        let f0s = |right_f0: f64| {
            let edges: Vec<[f32; 2]> =
                (0..600).map(|k| [fold(k, 0.06), fold(k, right_f0)]).collect();
            let cues = Cues::from_edges(&edges).unwrap();
            cues.fold_f0_cycles_per_frame.map(|f0| f0.map(|f0| (f0 * 1000.0).round()))
        };
        assert_eq!(f0s(0.068), [Some(60.0), Some(68.0)]);
        assert_eq!(f0s(0.0), [Some(60.0), None]);
    }
}
