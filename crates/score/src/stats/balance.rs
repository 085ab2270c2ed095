//! How evenly an estimate's samples fall into its clusters, and what that costs its interval.
//!
//! The clustered standard error is too small, and too unsteady, when a few clusters hold most of the samples. Both
//! faults follow from the clusters' sizes alone, if each cluster is taken to move as one.

use super::student::Student;

/// An interval that is too narrow by this factor still covers 93%, so up to it the usual one is kept.
const TOLERATED: f64 = 1.08;

#[derive(Debug, Clone, Copy)]
pub(super) struct Balance {
    /// The true variance of the mean, where a cluster's is 1.
    variance: f64,
    /// The mean of the sum of squares that estimates it, and half that sum's variance.
    expected: f64,
    unsteadiness: f64,
}

impl Balance {
    pub fn of(sizes: impl Iterator<Item = u32>) -> Self {
        let mut powers = [0.0; 5];
        for size in sizes.map(f64::from) {
            let square = size * size;
            let terms = [size, square, square * size, square * square, square * square * size];
            powers = std::array::from_fn(|power| powers[power] + terms[power]);
        }
        Self::of_shares([1, 2, 3, 4].map(|power| powers[power] / powers[0].powi(power as i32 + 1)))
    }

    pub fn equal(clusters: usize) -> Self {
        Self::of_shares([1, 2, 3, 4].map(|power| (clusters as f64).powi(-power)))
    }

    /// From the sums of the second to the fifth powers of the clusters' shares.
    fn of_shares([s2, s3, s4, s5]: [f64; 4]) -> Self {
        Self {
            variance: s2,
            expected: s2 - 2.0 * s3 + s2 * s2,
            unsteadiness: s4 + 4.0 * s2 * s4 - 4.0 * s5 + s2.powi(4) - 4.0 * s2 * s2 * s3 + 2.0 * s3 * s3,
        }
    }

    /// Of the difference of two independent means.
    pub fn and(self, other: Self) -> Self {
        Self {
            variance: self.variance + other.variance,
            expected: self.expected + other.expected,
            unsteadiness: self.unsteadiness + other.unsteadiness,
        }
    }

    /// How many equal clusters would tell as much.
    pub fn effective_clusters(self) -> f64 {
        1.0 / self.variance
    }

    /// t(C - 1), or else one scaled for the bias and with Satterthwaite's degrees of freedom.
    pub fn student(self, clusters: usize) -> Student {
        let usual_freedom = clusters as f64 - 1.0;
        let bias = self.expected / self.variance * clusters as f64 / usual_freedom;
        let freedom = (self.expected.powi(2) / self.unsteadiness).min(usual_freedom);
        let (usual, corrected) =
            (Student::new(usual_freedom, 1.0), Student::new(freedom, bias.min(1.0).sqrt().recip()));
        if corrected.reach(1.0) > TOLERATED * usual.reach(1.0) { corrected } else { usual }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_closed_forms_equal_the_traces_of_the_matrix() {
        let shares = [0.7, 0.2, 0.1];
        // Row g gives cluster g's weighted residual from the clusters' means.
        let residual = |g: usize, k: usize| shares[g] * (f64::from(g == k) - shares[k]);
        let covariance = |g, k| (0..3).map(|j| residual(g, j) * residual(k, j)).sum::<f64>();
        let trace: f64 = (0..3).map(|g| covariance(g, g)).sum();
        let squares: f64 = (0..9).map(|at| covariance(at / 3, at % 3).powi(2)).sum();
        let balance = Balance::of([14, 4, 2].into_iter());
        assert!((balance.expected - trace).abs() < 1e-12 && (balance.unsteadiness - squares).abs() < 1e-12);
    }
}
