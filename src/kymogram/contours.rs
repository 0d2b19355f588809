//! Both contours of the opening, to a fraction of a pixel.
//!
//! The mask only says where to look. The edge is read from the grey picture, half way up the
//! steepest step, so neither the threshold nor the morphology moves it.

use std::ops::RangeInclusive;

use super::band::Band;
use crate::base::grid::Grid;
use crate::base::stats::best_by;

/// The columns of the `[left, right]` folds' edges in one frame, or `None` when they touch.
pub type Contour = Option<[f32; 2]>;

/// Noise does not darken this many pixels in a row.
const MIN_BRIEF_OPENING_PX: usize = 6;

/// `mask` covers the band's columns of `kymogram`.
pub fn contours(
    kymogram: &Grid<u8>,
    mask: &Grid<bool>,
    band: &Band,
    threshold: u8,
) -> Vec<Contour> {
    let dark_within = |frame: usize, columns: RangeInclusive<usize>| {
        let mut dark = columns.filter(|&x| kymogram[(x, frame)] <= threshold);
        let first = dark.next()?;
        let last = dark.next_back().unwrap_or(first);
        // Erosion works across time too, and so trims the widest frame of a short cycle.
        let is_dark = |&x: &usize| kymogram[(x, frame)] <= threshold;
        let first = (band.columns.start..first).rev().take_while(is_dark).last().unwrap_or(first);
        Some(first..=(last + 1..band.columns.end).take_while(is_dark).last().unwrap_or(last))
    };
    // Erosion wipes out an opening of one or two frames, however wide it is.
    let brief_opening = |frame: usize| {
        let row = &kymogram.row(frame)[band.columns.clone()];
        let dark: Vec<usize> = (0..row.len()).filter(|&x| row[x] <= threshold).collect();
        let run = dark.chunk_by(|a, b| b - a == 1).max_by_key(|run| run.len())?;
        (run.len() >= MIN_BRIEF_OPENING_PX).then(|| run[0]..=run[run.len() - 1])
    };
    let mut openings: Vec<_> = (0..kymogram.height())
        .map(|frame| {
            let run = widest_run(mask.row(frame)).or_else(|| brief_opening(frame))?;
            dark_within(frame, band.columns.start + run.start()..=band.columns.start + run.end())
        })
        .collect();

    // Erosion takes the thin tips of each opening. They grow back from their neighbours in time.
    let forward = (1..openings.len()).map(|frame| (frame - 1, frame));
    for (known, frame) in forward.clone().chain(forward.rev().map(|(a, b)| (b, a))) {
        if let (Some(columns), None) = (&openings[known], &openings[frame]) {
            let [first, last] = [columns.start().saturating_sub(1), columns.end() + 1];
            openings[frame] = dark_within(frame, first..=last.min(kymogram.width() - 1));
        }
    }

    let both_edges = |(opening, row): (Option<RangeInclusive<usize>>, &[u8])| {
        let (first, last) = opening?.into_inner();
        let edges = [(last, 1), (first, -1)].map(|(x, outward)| {
            let level = |step: i32| {
                f32::from(row[(x as i32 + outward * step).clamp(0, row.len() as i32 - 1) as usize])
            };
            x as f32 + outward as f32 * edge_offset(level, (last - first) as i32, band, threshold)
        });
        (edges[0] > edges[1]).then_some(edges)
    };
    openings.into_iter().zip(kymogram.rows()).map(both_edges).collect()
}

/// The run of set pixels with the most of them. It spans short gaps, such as a strand of mucus.
fn widest_run(mask: &[bool]) -> Option<RangeInclusive<usize>> {
    let set: Vec<usize> = (0..mask.len()).filter(|&x| mask[x]).collect();
    let runs = set.chunk_by(|a, b| b - a <= 2 + mask.len() / 8);
    runs.max_by_key(|run| run.len()).map(|run| run[0]..=run[run.len() - 1])
}

/// How far the edge lies beyond the outermost dark pixel. `level` counts outward from that pixel,
/// and `span` more dark pixels lie behind it.
fn edge_offset(level: impl Fn(i32) -> f32, span: i32, band: &Band, threshold: u8) -> f32 {
    let steps = -(span / 2).min(2)..=1;
    let steepest = best_by(steps.clone(), |&k| level(k + 1) - level(k)).unwrap_or(0);
    // The middle of a narrow slit is paler than the lumen, and a glint is brighter than any fold.
    let inside = if span + 2 * steepest >= 3 { level(steepest - 1) } else { band.lumen_level };
    let brightest = band.lumen_level + 1.5 * (band.fold_level - band.lumen_level);
    let outside = level(steepest + 1).max(level(steepest + 2)).min(brightest);
    let crossing = |target: f32| {
        let brackets = |&k: &i32| level(k) <= target && target < level(k + 1);
        let k = [steepest, steepest - 1, steepest + 1, 0]
            .into_iter()
            .filter(|&k| k >= -span)
            .find(brackets)?;
        Some(k as f32 + (target - level(k)) / (level(k + 1) - level(k)))
    };
    crossing(0.5 * (inside + outside)).or_else(|| crossing(threshold.into())).unwrap_or(0.5)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kymogram::morphology::denoised;

    /// A blurred opening between a dim fold and a bright one.
    fn found(edges: &[Contour], threshold: u8) -> Vec<Contour> {
        let step =
            |beyond_px: f32| 0.5 + 0.5 * libm::erff(beyond_px / (0.7 * std::f32::consts::SQRT_2));
        let kymogram = Grid::from_fn(40, edges.len(), |x, frame| match edges[frame] {
            Some([left, right]) => {
                (20.5 + 110.0 * step(right - x as f32) + 170.0 * step(x as f32 - left)) as u8
            }
            None => 160,
        });
        let band = Band { columns: 0..40, lumen_level: 20.0, fold_level: 135.0, evidence: 1.0 };
        contours(&kymogram, &denoised(&kymogram.map(|level| level <= threshold)), &band, threshold)
    }

    #[test]
    fn edges_are_found_to_an_eighth_of_a_pixel_at_any_threshold() {
        let edges: Vec<Contour> =
            (0..60).map(|k| Some([22.0 + 0.13 * k as f32, 18.5 - 0.17 * k as f32])).collect();
        for threshold in [45, 75, 105] {
            for (found, truth) in found(&edges, threshold).iter().zip(&edges) {
                let errors = [0, 1].map(|side| (found.unwrap()[side] - truth.unwrap()[side]).abs());
                assert!(errors[0].max(errors[1]) < 0.125, "{found:?} for {truth:?} at {threshold}");
            }
        }
    }

    #[test]
    fn the_widest_frame_of_a_short_cycle_keeps_its_width() {
        let edges = [0.0, 3.0, 13.0, 4.0, 0.0]
            .map(|half| (half > 0.0).then_some([20.0 + half, 20.0 - half]));
        let [left, right] = found(&edges, 75)[2].unwrap();
        assert!((left - right - 26.0).abs() < 0.25);
    }

    #[test]
    fn thin_tips_are_open_and_a_frame_shut_between_two_openings_is_not() {
        let [thin, wide] = [0.8, 6.0].map(|half| Some([20.0 + half, 20.0 - half]));
        let edges = [None, thin, thin, thin, thin, wide, wide, None, wide, wide, None, None, None];
        let is_open =
            |contours: &[Contour]| contours.iter().map(Option::is_some).collect::<Vec<_>>();
        assert_eq!(is_open(&found(&edges, 75)), is_open(&edges));
    }
}
