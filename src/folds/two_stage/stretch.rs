//! A stretch of vibration as the estimator sees it: each frame's phase, pitch and sideways drift.

use std::ops::Range;

use super::clock::Clock;
use crate::base::stats::{best_by, piecewise_linear, smallest, smooth_trend, weighted_mean};
use crate::kymogram::{Cues, Cycle, DRIFT_CYCLES, Level, frames_of};

/// What one frame shows, with the drift taken out.
#[derive(Clone, Copy)]
pub enum Sight {
    /// The folds touch, on the midline or off it.
    Shut,
    Open([Edge; 2]),
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub px: f32,
    /// The table holds no negative edges, so its zero stands for any edge across its midline.
    pub is_clipped: bool,
    pub class: Option<Level>,
}

pub struct Stretch<'a> {
    cues: &'a Cues,
    pub cycles: &'a [Cycle],
    pub frames: Range<usize>,
    is_signed: bool,
    /// Each fold's. Folds in step share the glottis's.
    pub clocks: [Clock; 2],
    drift_px: Vec<f32>,
}

impl<'a> Stretch<'a> {
    pub fn new(cues: &'a Cues, cycles: &'a [Cycle]) -> Self {
        let frames = frames_of(cycles);
        let of_glottis = Clock::of(cycles.iter()).unwrap_or_else(|| {
            let widest = best_by(frames.clone(), |&frame| cues.width_px(frame));
            Clock::through(&[(widest.unwrap_or(frames.start) as f64, cycles[0].period_frames)])
        });
        let clocks = [0, 1].map(|side| {
            let own = cues.own_cycles.as_ref().map_or(&[][..], |cycles| &cycles[side]);
            let own = &own[own.partition_point(|cycle| cycle.frames.end <= frames.start)..];
            let own = own.iter().take_while(|cycle| cycle.frames.start < frames.end);
            Clock::of(own).unwrap_or_else(|| of_glottis.clone())
        });
        let centres = smooth_trend(&centres(cues, cycles), DRIFT_CYCLES);
        Self {
            cues,
            cycles,
            is_signed: cues.edges_px[frames.clone()].as_flattened().iter().any(|&px| px < 0.0),
            clocks,
            drift_px: frames.clone().map(|k| piecewise_linear(&centres, k as f64) as f32).collect(),
            frames,
        }
    }

    pub fn is_in_step(&self) -> bool {
        self.cues.own_cycles.is_none()
    }

    pub fn periods_frames(&self, frame: usize) -> [f32; 2] {
        self.clocks.each_ref().map(|clock| clock.period_frames(frame))
    }

    /// The geometric mean of the two.
    pub fn period_frames(&self, frame: usize) -> f32 {
        let [left, right] = self.periods_frames(frame);
        (left * right).sqrt()
    }

    /// How far each fold has drifted outward.
    pub fn drift_px(&self, frame: usize) -> [f32; 2] {
        let leftward = self.drift_px[frame - self.frames.start];
        [leftward, -leftward]
    }

    pub fn sight(&self, frame: usize) -> Sight {
        let (edges_px, drift_px) = (self.cues.edges_px[frame], self.drift_px(frame));
        if self.cues.width_px(frame) <= 0.0 {
            return Sight::Shut;
        }
        Sight::Open([0, 1].map(|side| Edge {
            px: edges_px[side] - drift_px[side],
            is_clipped: edges_px[side] == 0.0 && !self.is_signed,
            class: self.cues.classes[frame][side],
        }))
    }

    /// The upper edges, where the medial wall shows them.
    pub fn wall_px(&self, frame: usize) -> [Option<f32>; 2] {
        [0, 1].map(|side| Some(self.cues.wall_px[frame][side]? - self.drift_px(frame)[side]))
    }

    /// The narrowest and the widest that the glottis is in a cycle.
    pub fn width_range_px(&self, cycle: &Cycle) -> [f32; 2] {
        let widths = cycle.frames.clone().map(|frame| self.cues.width_px(frame));
        [smallest(widths).max(0.0), cycle.peak_width_px]
    }
}

/// Where each opening lies between the folds, leftward.
fn centres(cues: &Cues, cycles: &[Cycle]) -> Vec<(f64, f64)> {
    let centre = |cycle: &Cycle| {
        let weighted = cues.edges_px[cycle.frames.clone()].iter().map(|[left, right]| {
            (f64::from(left - right) / 2.0, f64::from((left + right) * (left + right)))
        });
        Some((cycle.middle_frame(), weighted_mean(weighted)?))
    };
    let has_whole = cycles.iter().any(|cycle| cycle.is_whole);
    cycles.iter().filter(|cycle| cycle.is_whole || !has_whole).filter_map(centre).collect()
}
