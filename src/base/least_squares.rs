//! One Gauss-Newton step: the normal equations of a small weighted linear problem.

use nalgebra::{DMatrix, DVector};

#[derive(Clone)]
pub struct LeastSquares {
    /// Only the lower triangle is filled.
    curvature: DMatrix<f64>,
    pull: DVector<f64>,
}

impl LeastSquares {
    pub fn new(unknowns: usize) -> Self {
        Self {
            curvature: DMatrix::identity(unknowns, unknowns) * 1e-9,
            pull: DVector::zeros(unknowns),
        }
    }

    /// Asks that `slopes · step` be `target`.
    pub fn add(&mut self, slopes: &[f64], target: f64, weight: f64) {
        for (column, &slope) in slopes.iter().enumerate().filter(|(_, slope)| **slope != 0.0) {
            self.pull[column] += weight * slope * target;
            for (row, other) in slopes.iter().enumerate().skip(column) {
                self.curvature[(row, column)] += weight * slope * other;
            }
        }
    }

    /// Asks that one unknown's step be `target`.
    pub fn add_prior(&mut self, unknown: usize, target: f64, weight: f64) {
        self.curvature[(unknown, unknown)] += weight;
        self.pull[unknown] += weight * target;
    }

    /// No step at all if the problem has no solution.
    pub fn solve(&self) -> Vec<f64> {
        let step = self.curvature.clone().cholesky().map(|factors| factors.solve(&self.pull));
        let step = step.filter(|step| step.iter().all(|value| value.is_finite()));
        step.map_or_else(|| vec![0.0; self.pull.len()], |step| step.as_slice().to_vec())
    }

    /// A function from slopes to the variance of `slopes · step`, if weights are inverse variances.
    pub fn variance(&self) -> impl Fn(&[f64]) -> f64 + use<> {
        let factors = self.curvature.clone().cholesky();
        move |slopes| {
            let slopes = DVector::from_column_slice(slopes);
            factors.as_ref().map_or(f64::INFINITY, |factors| slopes.dot(&factors.solve(&slopes)))
        }
    }
}

/// Cauchy's weight: near 1 for residuals well under `scale`, and falling fast beyond it.
pub fn robust_weight(residual: f64, scale: f64) -> f64 {
    1.0 / (1.0 + residual * residual / (scale * scale))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_fitted_with_its_textbook_variance() {
        let mut problem = LeastSquares::new(2);
        for x in [-1.0, 0.0, 1.0] {
            problem.add(&[1.0, x], 2.0 + 3.0 * x, 1.0);
        }
        let step = problem.solve();
        assert!((step[0] - 2.0).abs() < 1e-6 && (step[1] - 3.0).abs() < 1e-6);
        assert!((problem.variance()(&[1.0, 2.0]) - (1.0 / 3.0 + 2.0)).abs() < 1e-6);
    }
}
