//! Summaries and smoothing of short series.

use super::simd::{dot, total};

/// `None` for an empty series.
pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    weighted_mean(values.into_iter().map(|value| (value, 1.0)))
}

/// The mean of `(value, weight)` pairs, or `None` if they weigh nothing.
pub fn weighted_mean(pairs: impl IntoIterator<Item = (f64, f64)>) -> Option<f64> {
    let (sum, total) = pairs
        .into_iter()
        .fold((0.0, 0.0), |(sum, total), (value, weight)| (sum + value * weight, total + weight));
    (total > 0.0).then(|| sum / total)
}

/// The value nearest to `share` of the way through the sorted series, or `None` if it is empty.
pub fn quantile(values: impl IntoIterator<Item = f32>, share: f32) -> Option<f32> {
    let mut values: Vec<f32> = values.into_iter().collect();
    let rank = (share * values.len().checked_sub(1)? as f32).round() as usize;
    Some(*values.select_nth_unstable_by(rank, f32::total_cmp).1)
}

pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// The first item with the lowest cost.
pub fn least_by<T>(items: impl IntoIterator<Item = T>, cost: impl Fn(&T) -> f64) -> Option<T> {
    items
        .into_iter()
        .map(|item| (cost(&item), item))
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|least| least.1)
}

pub fn largest(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().fold(f32::NEG_INFINITY, f32::max)
}

pub fn smallest(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().fold(f32::INFINITY, f32::min)
}

/// Pearson's. It is zero if either series varies by less than 0.15, which in pixels or grey levels
/// is no variation at all.
pub fn correlation(a: &[f32], b: &[f32]) -> f32 {
    let count = a.len() as f32;
    let [mean_a, mean_b] = [total(a) / count, total(b) / count];
    let [variance_a, variance_b] =
        [dot(a, a) / count - mean_a * mean_a, dot(b, b) / count - mean_b * mean_b];
    if variance_a.min(variance_b) < 0.15 * 0.15 {
        return 0.0;
    }
    (dot(a, b) / count - mean_a * mean_b) / (variance_a * variance_b).sqrt()
}

/// The first item with the highest score.
pub fn best_by<T>(items: impl IntoIterator<Item = T>, score: impl Fn(&T) -> f32) -> Option<T> {
    let scored = items.into_iter().map(|item| (score(&item), item));
    scored.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|best| best.1)
}

/// Linear interpolation between samples; the ends repeat.
pub fn interpolate<T: Copy + Into<f32>>(values: &[T], position: f32) -> f32 {
    let last = values.len() - 1;
    let position = position.clamp(0.0, last as f32);
    let index = position as usize;
    let (a, b): (f32, f32) = (values[index].into(), values[(index + 1).min(last)].into());
    a + (position - index as f32) * (b - a)
}

/// The line through `(x, y)` corners in order of x. Beyond them it is level, and with none, zero.
pub fn piecewise_linear(corners: &[(f64, f64)], x: f64) -> f64 {
    let next = corners.partition_point(|corner| corner.0 <= x);
    match (corners[..next].last(), corners.get(next)) {
        (Some(a), Some(b)) => a.1 + (b.1 - a.1) * (x - a.0) / (b.0 - a.0),
        (a, b) => a.or(b).map_or(0.0, |corner| corner.1),
    }
}

/// Each point moved onto the line that best fits its neighbours, which are weighted by a Gaussian
/// `sigma` points wide. Unlike a running mean, it follows a slope to its ends.
pub fn smooth_trend(points: &[(f64, f64)], sigma: f32) -> Vec<(f64, f64)> {
    let kernel = gaussian_kernel(sigma);
    let fitted = |(k, &(x, _)): (usize, &(f64, f64))| {
        let near = kernel.iter().enumerate().filter_map(|(place, &weight)| {
            Some((*points.get((k + place).checked_sub(kernel.len() / 2)?)?, f64::from(weight)))
        });
        let average = |of: &dyn Fn(f64, f64) -> f64| {
            weighted_mean(near.clone().map(|((x, y), weight)| (of(x, y), weight))).unwrap_or(0.0)
        };
        let (mean_x, mean_y) = (average(&|x, _| x), average(&|_, y| y));
        let spread = average(&|x, _| (x - mean_x) * (x - mean_x)).max(1e-9);
        (x, mean_y + (x - mean_x) * average(&|x, y| (x - mean_x) * (y - mean_y)) / spread)
    };
    points.iter().enumerate().map(fitted).collect()
}

/// Where the parabola through three evenly spaced values peaks: its offset from the middle
/// one, and its height.
pub fn parabola_peak(before: f32, at: f32, after: f32) -> (f32, f32) {
    let curvature = before - 2.0 * at + after;
    if curvature >= 0.0 {
        return (0.0, at);
    }
    let offset = (0.5 * (before - after) / curvature).clamp(-0.5, 0.5);
    (offset, at + 0.25 * (after - before) * offset)
}

/// Weights of a Gaussian cut at three standard deviations. They sum to one.
pub fn gaussian_kernel(sigma: f32) -> Vec<f32> {
    let radius = (3.0 * sigma).ceil() as i32;
    let bell: Vec<f32> =
        (-radius..=radius).map(|k| libm::expf(-0.5 * (k * k) as f32 / (sigma * sigma))).collect();
    let total: f32 = bell.iter().sum();
    bell.iter().map(|weight| weight / total).collect()
}

/// The series with each end repeated `margin` times.
pub fn padded<T: Copy>(values: &[T], margin: usize) -> Vec<T> {
    let mut padded = Vec::with_capacity(values.len() + 2 * margin);
    padded.resize(margin, values[0]);
    padded.extend_from_slice(values);
    padded.resize(values.len() + 2 * margin, values[values.len() - 1]);
    padded
}

/// Convolution with a symmetric kernel; the ends repeat.
pub fn smoothed(values: &[f32], kernel: &[f32]) -> Vec<f32> {
    let padded = padded(values, kernel.len() / 2);
    let mut sums = vec![0.0; values.len()];
    for (shift, weight) in kernel.iter().enumerate() {
        for (sum, value) in sums.iter_mut().zip(&padded[shift..]) {
            *sum += weight * value;
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parabola_is_recovered_from_three_points() {
        let parabola = |x: f32| 2.0 - (x - 0.25) * (x - 0.25);
        assert_eq!(parabola_peak(parabola(-1.0), parabola(0.0), parabola(1.0)), (0.25, 2.0));
    }

    #[test]
    fn smoothing_leaves_a_ramp_in_place() {
        let ramp: Vec<f32> = (0..20).map(|k| k as f32).collect();
        assert!((smoothed(&ramp, &gaussian_kernel(1.5))[9] - 9.0).abs() < 1e-5);
    }

    #[test]
    fn empty_series_have_no_summary() {
        assert_eq!((mean([]), quantile([], 0.5)), (None, None));
        assert_eq!(quantile([5.0, 1.0, 3.0], 0.5), Some(3.0));
    }
}
