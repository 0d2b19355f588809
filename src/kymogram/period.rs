//! Where a signal repeats itself, and after how many frames.
//!
//! This only guides the search for pulses, and tells vibration from noise. Measures come from the
//! pulses themselves.

use crate::base::stats::{correlation, interpolate, parabola_peak, quantile};

const MIN_PERIOD_FRAMES: f32 = 2.5;
/// 50 Hz at 25,000 frames/s.
const MAX_PERIOD_FRAMES: usize = 500;
const MIN_WINDOW_FRAMES: usize = 48;
/// A period is the first lag at which the correlation has risen by this much, to at least this much.
const MIN_CORRELATION: f32 = 0.6;
/// A short recording offers fewer frames to compare, and chance fits those better.
const MIN_SHORT_CORRELATION: f32 = 0.85;

const MIN_HALF_PERIOD_RISE: f32 = 0.25;

/// One look at the signal.
#[derive(Clone, Copy, Debug)]
pub struct Probe {
    pub frame: usize,
    pub period_frames: Option<f32>,
}

/// Probes from start to end, about two periods apart. Periods that no neighbour shares are dropped.
pub fn probe_periods(signal: &[f32]) -> Vec<Probe> {
    let mut probes: Vec<Probe> = Vec::new();
    let (mut frame, mut longest) = (0, MAX_PERIOD_FRAMES);
    while frame < signal.len() {
        let period_frames = period_near(signal, frame, longest);
        probes.push(Probe { frame, period_frames });
        frame += period_frames
            .map_or(MIN_WINDOW_FRAMES, |period| (2.0 * period).clamp(16.0, 128.0) as usize);
        if let [.., a, b, c] = probes[..]
            && agree(a, b)
            && agree(b, c)
        {
            // Longer lags would reach from a pause into the voice beside it.
            longest = MAX_PERIOD_FRAMES.min((4.0 * c.period_frames.unwrap_or(0.0)) as usize);
        }
    }
    let periods = || probes.iter().filter_map(|probe| probe.period_frames);
    let usual = quantile(periods(), 0.5).unwrap_or(0.0);
    let is_sound = |k: usize| {
        let neighbours = [k.wrapping_sub(1), k + 1].map(|other| probes.get(other));
        let is_shared = neighbours.into_iter().flatten().any(|&other| agree(probes[k], other));
        let is_plausible = |period: f32| (usual / 4.0..4.0 * usual).contains(&period);
        (is_shared || probes.len() <= 2) && probes[k].period_frames.is_some_and(is_plausible)
    };
    let checked = |k: usize| Probe {
        period_frames: probes[k].period_frames.filter(|_| is_sound(k)),
        ..probes[k]
    };
    (0..probes.len()).map(checked).collect()
}

fn agree(a: Probe, b: Probe) -> bool {
    a.period_frames.zip(b.period_frames).is_some_and(|(a, b)| a.max(b) < 1.25 * a.min(b))
}

fn period_near(signal: &[f32], frame: usize, longest: usize) -> Option<f32> {
    let window = |lag: usize| (3 * lag).max(MIN_WINDOW_FRAMES).min(signal.len() - lag);
    let correlation_at = |lag: usize| {
        let span = window(lag) + lag;
        let start = frame.saturating_sub(span / 2).min(signal.len() - span);
        correlation(&signal[start..start + window(lag)], &signal[start + lag..start + span])
    };
    let mut correlations = vec![1.0];
    let mut lowest = 1.0_f32;
    let mut best: Option<(f32, f32)> = None;
    // Two thirds: a cycle and a half is the least that shows a period.
    for lag in 1..=(longest + 1).min(2 * signal.len() / 3 + 1).min(signal.len().saturating_sub(4)) {
        let latest = correlation_at(lag);
        correlations.push(latest);
        if let [.., before, at, after] = correlations[..]
            && before < at
            && at >= after
        {
            let (offset, height) = parabola_peak(before, at, after);
            let is_short = signal.len() < (5 * lag).max(MIN_WINDOW_FRAMES);
            let needed = if is_short { MIN_SHORT_CORRELATION } else { MIN_CORRELATION };
            if height >= needed.max(lowest + MIN_CORRELATION)
                && best.is_none_or(|best| height > best.1)
            {
                best = Some(((lag - 1) as f32 + offset, height));
            }
        }
        if best.is_some_and(|(_, height)| latest < height - 0.3) {
            break;
        }
        lowest = lowest.min(latest);
    }
    let (period, _) = best?;
    // Large and small openings may alternate. Each is a cycle, though only every other one repeats.
    let at = |share: f32| interpolate(&correlations, share * period);
    let is_doubled = period >= 8.0 && at(0.5) > at(0.3).max(at(0.7)) + MIN_HALF_PERIOD_RISE;
    Some(if is_doubled { period / 2.0 } else { period })
        .filter(|&period| period >= MIN_PERIOD_FRAMES)
}
