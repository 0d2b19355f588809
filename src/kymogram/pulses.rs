//! The glottal pulses of a signal, grouped into stretches of unbroken vibration.

use super::period::{Probe, probe_periods};
use crate::base::stats::{best_by, gaussian_kernel, largest, quantile, smallest, smoothed};

/// A pulse stands out from the troughs beside it by this share of what the large pulses do.
const MIN_PROMINENCE_SHARE: f32 = 0.1;
const MIN_PROMINENCE_PX: f32 = 0.5;
/// Whatever the period, a hump is a pulse if it rises from the first of these shares of its
/// neighbours' height to the second, and falls again.
const FULL_PULSE_SHARES: [f32; 2] = [0.2, 0.7];
/// A longer wait for the next pulse, in periods, ends the stretch.
const MAX_GAP_PERIODS: f32 = 2.6;
/// A recording with room for more pulses than this must show at least this many in a row.
pub const MIN_STRETCH_PULSES: usize = 4;
/// The share of a stretch that must repeat itself.
const MIN_PERIODIC_SHARE: f32 = 0.4;

#[derive(Clone, Copy, Debug)]
pub struct Pulse {
    pub top_frame: usize,
    /// From the correlation around it; good to a few percent.
    pub rough_period_frames: f32,
}

pub struct PulseTrain {
    /// The signal with its noise smoothed away.
    pub smooth: Vec<f32>,
    pub stretches: Vec<Vec<Pulse>>,
}

/// `None` if the signal nowhere repeats itself.
pub fn find_pulses(signal: &[f32]) -> Option<PulseTrain> {
    let probes = probe_periods(signal);
    let periodic: Vec<(usize, f32)> =
        probes.iter().filter_map(|probe| Some((probe.frame, probe.period_frames?))).collect();
    let usual_period = quantile(periodic.iter().map(|probe| probe.1), 0.5)?;
    let smooth = smoothed(signal, &gaussian_kernel((usual_period / 20.0).max(0.4)));
    let period_at = |frame: usize| {
        let next = periodic.partition_point(|probe| probe.0 < frame);
        let near = &periodic[next.saturating_sub(3)..(next + 2).min(periodic.len())];
        quantile(near.iter().map(|probe| probe.1), 0.5).unwrap_or(usual_period)
    };

    let candidates: Vec<(Pulse, f32)> = (1..smooth.len() - 1)
        .filter(|&k| smooth[k - 1] < smooth[k] && smooth[k] >= smooth[k + 1])
        .map(|top_frame| Pulse { top_frame, rough_period_frames: period_at(top_frame) })
        .filter_map(|pulse| Some((pulse, prominence(&smooth, pulse)?)))
        .collect();
    let large = quantile(candidates.iter().map(|candidate| candidate.1), 0.95)?;
    let least = MIN_PROMINENCE_PX.max(MIN_PROMINENCE_SHARE * large);
    let pulses: Vec<Pulse> = candidates.iter().filter(|c| c.1 >= least).map(|c| c.0).collect();

    let room = (signal.len() as f32 / usual_period) as usize;
    let stretches: Vec<Vec<Pulse>> = pulses
        .chunk_by(|a, b| {
            (b.top_frame - a.top_frame) as f32 <= MAX_GAP_PERIODS * a.rough_period_frames
        })
        .filter(|stretch| stretch.len() >= MIN_STRETCH_PULSES.min(room.saturating_sub(1)))
        .filter(|stretch| is_periodic(stretch, &probes))
        .map(|stretch| with_missed_pulses(&smooth, stretch))
        .collect();
    (!stretches.is_empty()).then_some(PulseTrain { smooth, stretches })
}

/// Just after a jump in pitch, the old period hides whole pulses between those found.
fn with_missed_pulses(smooth: &[f32], found: &[Pulse]) -> Vec<Pulse> {
    let mut pulses = vec![found[0]];
    for &next in &found[1..] {
        let before = pulses[pulses.len() - 1];
        let between = &smooth[before.top_frame..=next.top_frame];
        let (floor, top) =
            (smallest(between.iter().copied()), between[0].min(between[between.len() - 1]));
        let [low, high] = FULL_PULSE_SHARES.map(|share| floor + share * (top - floor));
        let frames: Vec<usize> = (before.top_frame..=next.top_frame).collect();
        let humps: Vec<&[usize]> =
            frames.split(|&frame| smooth[frame] <= low).filter(|hump| !hump.is_empty()).collect();
        let inner = humps.get(1..humps.len().saturating_sub(1)).unwrap_or_default();
        let tops =
            inner.iter().filter_map(|hump| best_by(hump.iter().copied(), |&frame| smooth[frame]));
        let missed: Vec<usize> = tops.filter(|&frame| smooth[frame] >= high).collect();
        let rough_period_frames = between.len() as f32 / (missed.len() + 1) as f32;
        pulses.extend(missed.into_iter().map(|top_frame| Pulse { top_frame, rough_period_frames }));
        pulses.push(next);
    }
    pulses
}

/// How far the top stands above the troughs, or `None` if a higher top lies in the same cycle.
fn prominence(smooth: &[f32], Pulse { top_frame, rough_period_frames }: Pulse) -> Option<f32> {
    let sides = |periods: f32| {
        let reach = ((periods * rough_period_frames) as usize).max(1);
        let end = (top_frame + reach + 1).min(smooth.len());
        [&smooth[top_frame.saturating_sub(reach)..top_frame], &smooth[top_frame + 1..end]]
            .map(|s| s.iter().copied())
    };
    let top = smooth[top_frame];
    let ([before, after], [trough_before, trough_after]) =
        (sides(0.5).map(largest), sides(0.9).map(smallest));
    (before < top && after <= top).then_some(top - trough_before.max(trough_after))
}

fn is_periodic(stretch: &[Pulse], probes: &[Probe]) -> bool {
    let repeats = |pulse: &&Pulse| {
        let probe = &probes[probes.partition_point(|probe| probe.frame <= pulse.top_frame) - 1];
        probe
            .period_frames
            .is_some_and(|period| (0.7..1.4).contains(&(period / pulse.rough_period_frames)))
    };
    stretch.iter().filter(repeats).count() as f32 >= MIN_PERIODIC_SHARE * stretch.len() as f32
}
