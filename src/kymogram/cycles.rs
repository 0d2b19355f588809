//! Glottal cycles, with their opening and closing instants to a fraction of a frame.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::pulses::{MIN_STRETCH_PULSES, Pulse, find_pulses};
use crate::base::number::counted;
use crate::base::stats::{correlation, largest, mean, smallest, weighted_mean};
use crate::{Error, Result};

/// The glottis is open when it is wider than this share of the cycle's peak.
pub const OPEN_SHARE: f32 = 0.05;
const MIN_FRAMES: usize = 8;

/// From the middle of one trough of the glottal width to the middle of the next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cycle {
    pub frames: Range<usize>,
    /// False where the recording's start or end cuts the pulse. Measures leave such cycles out.
    pub is_whole: bool,
    /// The mean of the intervals to the pulses before and after.
    pub period_frames: f64,
    /// The centroid of the pulse's squared height, if it is whole.
    pub centre_frame: Option<f64>,
    /// The time from this pulse's centre to the next one's, if both are whole.
    pub interval_frames: Option<f64>,
    pub peak_width_px: f32,
    /// `None` if the folds did not touch before this pulse.
    pub opening_frame: Option<f64>,
    /// `None` if they did not touch after it.
    pub closing_frame: Option<f64>,
    /// Open frames outside those two instants, where the folds touch more than once.
    pub other_open_frames: usize,
}

impl Cycle {
    pub fn is_open(&self, width_px: f32) -> bool {
        width_px > OPEN_SHARE * self.peak_width_px
    }

    pub fn middle_frame(&self) -> f64 {
        (self.frames.start + self.frames.end - 1) as f64 / 2.0
    }

    fn delay(&mut self, frames: usize) {
        self.frames = self.frames.start + frames..self.frames.end + frames;
        for instant in [&mut self.centre_frame, &mut self.opening_frame, &mut self.closing_frame] {
            *instant = instant.map(|frame| frame + frames as f64);
        }
    }

    pub fn closes(&self) -> bool {
        self.opening_frame.or(self.closing_frame).is_some()
    }

    /// The paper's Tₒ.
    pub fn open_frames(&self) -> f64 {
        let opening = self.opening_frame.unwrap_or(self.frames.start as f64);
        self.closing_frame.unwrap_or(self.frames.end as f64) - opening
    }

    /// The paper's ROP.
    pub fn open_quotient(&self) -> f64 {
        let open_frames = self.open_frames() + self.other_open_frames as f64;
        if self.closes() { (open_frames / self.period_frames).min(1.0) } else { 1.0 }
    }
}

/// The stretches in each of the `kept` runs of frames. If there are none, the longest run says why.
///
/// The pulses are those of `guide_px`: the width itself, or one fold's edge.
pub fn stretches_within(
    guide_px: &[f32],
    width_px: &[f32],
    kept: &[Range<usize>],
) -> Result<Vec<Vec<Cycle>>> {
    let (mut stretches, mut refusal) =
        (Vec::new(), (0, Error::Setting("Every frame is excluded.".into())));
    for run in kept {
        match guided_stretches(&guide_px[run.clone()], &width_px[run.clone()]) {
            Ok(mut found) => {
                found.iter_mut().flatten().for_each(|cycle| cycle.delay(run.start));
                stretches.append(&mut found);
            }
            Err(error) if run.len() > refusal.0 => refusal = (run.len(), error),
            Err(_) => {}
        }
    }
    // A few cycles beside an exclusion can seem to repeat at a multiple of their period.
    let usual_f0 = stretches
        .iter()
        .max_by_key(|cycles| cycles.len())
        .and_then(|cycles| f0_cycles_per_frame(cycles.iter()));
    stretches.retain(|cycles| {
        let ratio = f0_cycles_per_frame(cycles.iter())
            .zip(usual_f0)
            .map_or(1.0, |(own, usual)| own / usual);
        cycles.iter().filter(|cycle| cycle.is_whole).count() >= MIN_STRETCH_PULSES || ratio > 0.6
    });
    if stretches.is_empty() { Err(refusal.1) } else { Ok(stretches) }
}

#[cfg(test)]
pub fn find_stretches(width_px: &[f32]) -> Result<Vec<Vec<Cycle>>> {
    guided_stretches(width_px, width_px)
}

fn guided_stretches(guide_px: &[f32], width_px: &[f32]) -> Result<Vec<Vec<Cycle>>> {
    let frames = counted(width_px.len(), "frame");
    if width_px.len() < MIN_FRAMES {
        return Err(Error::no_vibration(format!("{frames} cannot show a cycle and a half")));
    }
    let train = find_pulses(guide_px).ok_or_else(|| {
        let (narrowest, widest) =
            (smallest(width_px.iter().copied()), largest(width_px.iter().copied()));
        Error::no_vibration(match widest - narrowest {
            _ if widest <= 0.0 => "the glottis never opens".into(),
            swing if swing < 1.0 => "the glottis's width changes by less than a pixel".into(),
            _ if correlation(&width_px[1..], &width_px[..width_px.len() - 1]) < 0.3 => "the glottis's width jumps from each frame to the next, as it does in ordinary-rate video and with under three frames a cycle. The folds need a high-speed camera, or a stroboscope that is locked to the voice".into(),
            _ => format!("the glottis's width does not repeat itself within these {frames}, which must hold a cycle and a half at least"),
        })
    })?;
    Ok(train
        .stretches
        .iter()
        .map(|pulses| cycles(guide_px, width_px, &train.smooth, pulses))
        .collect())
}

/// Of consecutive cycles, of which there is one at least.
pub fn frames_of(cycles: &[Cycle]) -> Range<usize> {
    cycles[0].frames.start..cycles[cycles.len() - 1].frames.end
}

/// Mean cycles a frame, from the intervals between pulses where there are any.
pub fn f0_cycles_per_frame<'a>(cycles: impl Iterator<Item = &'a Cycle> + Clone) -> Option<f64> {
    let timed = mean(cycles.clone().filter_map(|cycle| cycle.interval_frames));
    timed.or_else(|| mean(cycles.map(|cycle| cycle.period_frames))).map(f64::recip)
}

fn cycles(guide_px: &[f32], width_px: &[f32], smooth: &[f32], pulses: &[Pulse]) -> Vec<Cycle> {
    let (first, last, frames) = (pulses[0], pulses[pulses.len() - 1], width_px.len());
    let period = |pulse: Pulse| pulse.rough_period_frames.ceil() as usize;
    let mut tops = vec![first.top_frame.saturating_sub(period(first))];
    tops.extend(pulses.iter().map(|pulse| pulse.top_frame));
    tops.push((last.top_frame + period(last)).min(frames - 1));
    let bounds: Vec<usize> =
        tops.windows(2).map(|pair| trough(smooth, pair[0]..pair[1] + 1)).collect();

    let measured = bounds.windows(2).zip(pulses).map(|(pair, &pulse)| {
        let (before, after) = (smooth[pair[0]], smooth[pair[1]]);
        // A pulse is cut if it is still well above its other trough at the recording's end.
        let slack = 0.1 * (smooth[pulse.top_frame] - before.min(after));
        let is_cut = (pair[0] == 0 && before > after + slack)
            || (pair[1] == frames - 1 && after > before + slack);
        cycle(width_px, pair[0]..pair[1], pulse, !is_cut)
    });
    let mut cycles: Vec<Cycle> = measured.collect();
    time_pulses(guide_px, &mut cycles);

    // What is left of a cycle at either end of the recording is fitted, though not measured.
    let (start, end) = (bounds[0], bounds[bounds.len() - 1]);
    if (1..2 * period(first)).contains(&start) {
        cycles.insert(0, cycle(width_px, 0..start, first, false));
    }
    if frames - end < 2 * period(last) {
        cycles.push(cycle(width_px, end..frames, last, false));
    }
    // The shreds of a pulse are no yardstick for what counts as open.
    let peaks_px: Vec<f32> = cycles.iter().map(|cycle| cycle.peak_width_px).collect();
    for (k, cycle) in cycles.iter_mut().enumerate().filter(|(_, cycle)| !cycle.is_whole) {
        cycle.peak_width_px = largest(peaks_px[k.saturating_sub(1)..].iter().take(3).copied());
    }
    cycles
}

/// The middle of the lowest part.
fn trough(smooth: &[f32], frames: Range<usize>) -> usize {
    let levels = || smooth[frames.clone()].iter().copied();
    let floor = smallest(levels()) + 0.02 * (largest(levels()) - smallest(levels()));
    let low: Vec<usize> = frames.clone().filter(|&frame| smooth[frame] <= floor).collect();
    low[low.len() / 2]
}

fn cycle(width_px: &[f32], frames: Range<usize>, pulse: Pulse, is_whole: bool) -> Cycle {
    let top = crate::base::stats::best_by(frames.clone(), |&frame| width_px[frame])
        .unwrap_or(frames.start);
    let threshold_px = OPEN_SHARE * width_px[top];
    let is_shut = |&frame: &usize| width_px[frame] <= threshold_px;
    let before = (frames.start..top).rev().find(is_shut);
    let after = (top + 1..(frames.end + 1).min(width_px.len()))
        .find(is_shut)
        .filter(|_| threshold_px > 0.0);
    let crossing = |shut: usize, open: usize, next_open: usize| {
        // A width of zero hides how long the folds have touched. The open frames' slope tells.
        let rise = width_px[open] - width_px[shut];
        let next_rise = width_px.get(next_open).map_or(0.0, |next| next - width_px[open]);
        let slope = if width_px[shut] <= 0.0 { rise.max(next_rise) } else { rise };
        open as f64
            + (shut as f64 - open as f64) * f64::from((width_px[open] - threshold_px) / slope)
    };
    let outside = (frames.start..before.unwrap_or(frames.start))
        .chain(after.unwrap_or(frames.end)..frames.end);
    Cycle {
        other_open_frames: outside.filter(|frame| !is_shut(frame)).count(),
        opening_frame: before.map(|shut| crossing(shut, shut + 1, shut + 2)),
        closing_frame: after.map(|shut| crossing(shut, shut - 1, shut.wrapping_sub(2))),
        frames,
        is_whole,
        period_frames: pulse.rough_period_frames.into(),
        centre_frame: None,
        interval_frames: None,
        peak_width_px: width_px[top],
    }
}

/// Times each whole pulse by its centroid, which uses all of its frames.
fn time_pulses(width_px: &[f32], cycles: &mut [Cycle]) {
    let centre = |cycle: &Cycle| {
        let floor = width_px[cycle.frames.start].max(width_px[cycle.frames.end]);
        let height = |frame: usize| f64::from(width_px[frame] - floor).max(0.0);
        // Squared, the pulse meets the floor smoothly, and so depends less on where frames fall.
        let weighted =
            cycle.frames.clone().map(|frame| (frame as f64, height(frame) * height(frame)));
        weighted_mean(weighted).filter(|_| cycle.is_whole)
    };
    let centres: Vec<Option<f64>> = cycles.iter().map(centre).collect();
    let interval = |k: usize| Some((*centres.get(k.checked_add(1)?)?)? - centres[k]?);
    for (k, cycle) in cycles.iter_mut().enumerate() {
        (cycle.centre_frame, cycle.interval_frames) = (centres[k], interval(k));
        let intervals = [k.wrapping_sub(1), k].into_iter().filter_map(interval);
        cycle.period_frames = mean(intervals).unwrap_or(cycle.period_frames);
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// Triangles that rise from `3.3 + k·period` and last for `open_share` of it.
    fn triangles(frames: usize, period: f64, open_share: f64) -> Vec<f32> {
        let phase = |frame: usize| ((frame as f64 - 3.3) / period).rem_euclid(1.0) / open_share;
        (0..frames)
            .map(|frame| (20.0 * (1.0 - (2.0 * phase(frame) - 1.0).abs())).max(0.0) as f32)
            .collect()
    }

    fn whole_cycles(width_px: &[f32]) -> Vec<Cycle> {
        find_stretches(width_px)
            .unwrap()
            .concat()
            .into_iter()
            .filter(|cycle| cycle.is_whole)
            .collect()
    }

    #[test]
    fn instants_are_found_between_frames() {
        let (period, open_share) = (17.39, 0.6);
        let cycles = whole_cycles(&triangles(400, period, open_share));
        assert_eq!(cycles.len(), 23);
        let rise_frames = 0.05 * period * open_share / 2.0;
        for (k, cycle) in cycles.iter().enumerate() {
            let start = 3.3 + k as f64 * period;
            assert!((cycle.opening_frame.unwrap() - start - rise_frames).abs() < 0.05, "{cycle:?}");
            assert!((cycle.open_quotient() - 0.95 * open_share).abs() < 0.006, "{cycle:?}");
        }
    }

    #[test]
    fn f0_is_right_from_four_frames_a_cycle_to_four_hundred() {
        for period in [4.3, 6.7, 11.1, 32.4, 97.0, 400.0] {
            for open_share in [0.5, 0.75, 1.0] {
                let cycles = whole_cycles(&triangles((12.0 * period) as usize, period, open_share));
                let error = f0_cycles_per_frame(cycles.iter()).unwrap() * period - 1.0;
                assert!(error.abs() < 0.005, "{error} at {period} frames, open {open_share}");
            }
        }
    }

    #[test]
    fn ripple_in_the_closed_phase_makes_no_cycles() {
        let mut width_px = triangles(640, 32.0, 0.4);
        width_px
            .iter_mut()
            .enumerate()
            .for_each(|(k, width)| *width += 0.3 * (1.0 + libm::sinf(k as f32 * 0.76)));
        assert_eq!(whole_cycles(&width_px).len(), 20);
    }

    #[test]
    fn a_pause_parts_two_stretches_and_belongs_to_neither() {
        let width_px =
            [triangles(300, 20.0, 0.6), vec![0.0; 500], triangles(300, 15.0, 0.6)].concat();
        let stretches = find_stretches(&width_px).unwrap();
        assert_eq!(stretches.len(), 2);
        assert!(
            stretches
                .concat()
                .iter()
                .all(|cycle| cycle.frames.end < 320 || cycle.frames.start > 780)
        );
        assert!((f0_cycles_per_frame(stretches[1].iter()).unwrap() * 15.0 - 1.0).abs() < 0.001);
    }

    #[test]
    fn noise_of_any_colour_and_length_is_not_vibration() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
        let mut mistaken = Vec::new();
        for frames in [30, 100, 330, 1000, 5000] {
            for memory in [0.0, 0.5, 0.9, 0.99] {
                for _ in 0..20 {
                    let walk = (0..frames).scan(0.0, |level: &mut f32, _| {
                        *level = memory * *level + rng.random_range(-2.0..2.0);
                        Some((*level + 10.0).max(0.0))
                    });
                    if find_stretches(&walk.collect::<Vec<_>>()).is_ok() {
                        mistaken.push((frames, memory));
                    }
                }
            }
        }
        assert!(mistaken.len() <= 4, "{mistaken:?} of 400");
    }
}
