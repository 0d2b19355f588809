//! The columns of a kymogram that hold the glottis, with the grey levels inside and beside it.
//!
//! A threshold only means something near the folds: the ventricles can be as dark as the lumen.

use std::ops::Range;

use crate::base::grid::Grid;
use crate::base::stats::{best_by, gaussian_kernel, largest, mean, quantile, smoothed};

#[derive(Clone, Debug)]
pub struct Band {
    pub columns: Range<usize>,
    pub lumen_level: f32,
    pub fold_level: f32,
    /// How clearly this looks like a moving glottis. Comparable within one kymogram.
    pub evidence: f32,
}

pub fn find_band(kymogram: &Grid<u8>) -> Option<Band> {
    let [dark, usual, bright] = column_levels(kymogram, [0.02, 0.5, 0.9]);
    let width = kymogram.width();
    let noise = quantile((0..width).map(|x| bright[x] - dark[x]), 0.2)?;
    let swing = |x: usize| (bright[x] - dark[x] - noise).max(0.0);
    let ambient = 0.3 * mean(usual.iter().map(|&level| level.into()))? as f32 + 1.0;
    let evidence: Vec<f32> = (banks(&dark).iter().enumerate())
        .map(|(x, bank)| (bank - dark[x]) / (bank + ambient) * swing(x))
        .collect();
    let evidence = smoothed(&evidence, &gaussian_kernel(1.5));
    let seed = best_by(0..width, |&x| evidence[x]).filter(|&x| evidence[x] > 0.0)?;

    // The folds cover the seed and uncover it, so it shows both levels.
    let near = seed.saturating_sub(2)..(seed + 3).min(width);
    let darkest = best_by(near.clone(), |&x| -dark[x])?;
    let covered = largest(near.map(|x| bright[x]));
    let half_way = 0.5 * (dark[darkest] + covered);
    let shore = |outward: &[usize]| {
        let crossing = outward.iter().copied().find(|&x| dark[x] > half_way);
        crossing.or_else(|| best_by(outward.iter().copied(), |&x| dark[x])).unwrap_or(darkest)
    };
    let first = shore(&(0..=darkest).rev().collect::<Vec<_>>());
    let last = shore(&(darkest..width).collect::<Vec<_>>());
    let margin = 2 + (last - first) / 8;
    let columns = first.saturating_sub(margin)..(last + margin + 1).min(width);

    let lumen_level = crate::base::stats::smallest(dark[first..=last].iter().copied());
    let [near_fold, far_fold] = [columns.start..darkest + 1, darkest..columns.end]
        .map(|side| largest(side.map(|x| usual[x])));
    let fold_level = covered.min(near_fold).min(far_fold);
    (fold_level > lumen_level + 4.0).then(|| Band {
        columns,
        lumen_level,
        fold_level,
        evidence: evidence[seed],
    })
}

/// Quantiles over time of each column, after a little smoothing across against noise.
pub fn column_levels<const N: usize>(kymogram: &Grid<u8>, shares: [f32; N]) -> [Vec<f32>; N] {
    let last = kymogram.width() - 1;
    let mut histograms = vec![[0_u32; 256]; kymogram.width()];
    for row in kymogram.rows() {
        for (x, histogram) in histograms.iter_mut().enumerate() {
            let [a, b, c] =
                [x.saturating_sub(1), x, (x + 1).min(last)].map(|x| usize::from(row[x]));
            histogram[(a + 4 * b + c + 3) / 6] += 1;
        }
    }
    shares.map(|share| {
        let rank = (share * kymogram.height() as f32) as u32;
        let level = |histogram: &[u32; 256]| {
            let totals = histogram.iter().scan(0, |total, count| {
                *total += count;
                Some(*total)
            });
            totals.take_while(|&total| total <= rank).count() as f32
        };
        histograms.iter().map(level).collect()
    })
}

/// The level to which water would stand in each valley of the profile.
fn banks(profile: &[f32]) -> Vec<f32> {
    let rising = |highest: &mut f32, &level: &f32| {
        *highest = highest.max(level);
        Some(*highest)
    };
    let from_end: Vec<f32> = profile.iter().rev().scan(0.0, rising).collect();
    profile.iter().scan(0.0, rising).zip(from_end.iter().rev()).map(|(a, &b)| a.min(b)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_band_holds_the_opening_and_not_a_darker_shadow() {
        let kymogram = Grid::from_fn(100, 60, |x, frame| match x {
            10..25 => 5,
            _ if x.abs_diff(60) < frame % 10 => 30,
            _ => 170,
        });
        let band = find_band(&kymogram).unwrap();
        assert!(
            (45..52).contains(&band.columns.start) && (69..76).contains(&band.columns.end),
            "{band:?}"
        );
        assert_eq!((band.lumen_level, band.fold_level), (30.0, 170.0));
    }

    #[test]
    fn a_still_picture_has_no_band() {
        assert!(find_band(&Grid::from_fn(40, 40, |x, _| if x == 20 { 0 } else { 200 })).is_none());
    }
}
