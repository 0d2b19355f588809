//! Weighted principal components, and regression on one score.

use nalgebra::{DMatrix, DVector};

/// Rows of equal length, each with its weight.
pub struct Table {
    pub rows: Vec<Vec<f64>>,
    pub weights: Vec<f64>,
}

pub struct Component {
    /// The change for one standard deviation. Its largest element is positive.
    pub loading: Vec<f64>,
    pub variance_share: f64,
}

impl Component {
    /// Of a centred row, in standard deviations.
    pub fn score(&self, row: &[f64]) -> f64 {
        let dot = |other: &[f64]| self.loading.iter().zip(other).map(|(a, b)| a * b).sum::<f64>();
        dot(row) / dot(&self.loading)
    }
}

impl Table {
    /// Takes out, and returns, the part of the rows that goes with the scores. Scores of one take out the mean.
    pub fn remove_regression(&mut self, scores: &[f64]) -> Vec<f64> {
        let weighted = || scores.iter().zip(&self.weights).map(|(score, weight)| score * weight);
        let total = weighted().zip(scores).map(|(a, b)| a * b).sum::<f64>().max(1e-12);
        let mut slopes = vec![0.0; self.rows[0].len()];
        for (row, weight) in self.rows.iter().zip(weighted()) {
            slopes.iter_mut().zip(row).for_each(|(slope, value)| *slope += value * weight / total);
        }
        for (row, score) in self.rows.iter_mut().zip(scores) {
            row.iter_mut().zip(&slopes).for_each(|(value, slope)| *value -= slope * score);
        }
        slopes
    }

    pub fn remove_mean(&mut self) -> Vec<f64> {
        self.remove_regression(&vec![1.0; self.rows.len()])
    }

    /// Of centred rows, largest first. There are fewer than `count` if the rows vary in fewer ways.
    pub fn components(&self, count: usize) -> Vec<Component> {
        let (size, total_weight) = (self.rows[0].len(), self.weights.iter().sum::<f64>());
        let mut covariance = DMatrix::zeros(size, size);
        for (row, weight) in self.rows.iter().zip(&self.weights) {
            let row = DVector::from_column_slice(row);
            covariance.syger(weight / total_weight, &row, &row, 1.0);
        }
        let total = covariance.trace();
        let eigen = covariance.symmetric_eigen();
        let mut order: Vec<usize> =
            (0..size).filter(|&k| eigen.eigenvalues[k] > 1e-9 * total + 1e-8).collect();
        order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
        let component = |k: usize| {
            let (direction, variance): (_, f64) =
                (eigen.eigenvectors.column(k), eigen.eigenvalues[k]);
            let scale = variance.sqrt().copysign(direction[direction.iamax()]);
            Component {
                loading: direction.iter().map(|value| value * scale).collect(),
                variance_share: variance / total,
            }
        };
        order.into_iter().take(count).map(component).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_weight_counts_as_that_many_copies() {
        let rows = [[8.0, 1.0], [2.0, 1.0], [5.0, 2.0], [5.0, -1.0]].map(Vec::from).to_vec();
        let mut table = Table { rows, weights: vec![1.0, 1.0, 2.0, 1.0] };
        assert!(table.remove_mean().iter().zip([5.0, 1.0]).all(|(a, b)| (a - b).abs() < 1e-12));
        let components = table.components(5);
        assert_eq!(components.len(), 2);
        assert!(
            (components[0].loading[0] - 3.6_f64.sqrt()).abs() < 1e-9
                && (components[0].variance_share - 0.75).abs() < 1e-9
        );
        assert!((components[0].score(&table.rows[0]) - 3.0 / 3.6_f64.sqrt()).abs() < 1e-9);
    }
}
