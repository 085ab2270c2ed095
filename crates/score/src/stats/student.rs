//! Student's t distribution.

use std::cell::RefCell;

use foldhash::HashMap;
use statrs::distribution::{Continuous, ContinuousCDF, StudentsT};

/// The half-width of a normal 95% interval, in standard errors.
pub const Z: f64 = 1.959_963_984_540_054;

/// The distribution of an estimate's error, in its standard errors.
#[derive(Debug, Clone, Copy)]
pub struct Student {
    /// The degrees of freedom, rounded down to tenths so that critical values can be cached.
    tenths: usize,
    scale: f64,
}

impl Student {
    pub const NORMAL: Self = Self { tenths: 100_000_000, scale: 1.0 };

    pub fn new(freedom: f64, scale: f64) -> Self {
        let tenths = (freedom.max(1.0) * 10.0 + 1e-6) as usize;
        Self { tenths: if tenths > 300 { tenths - tenths % 10 } else { tenths }, scale }
    }

    fn distribution(self) -> StudentsT {
        StudentsT::new(0.0, 1.0, self.tenths as f64 / 10.0).expect("the degrees of freedom are positive")
    }

    /// The two-sided p of an estimate that lies `t` standard errors from 0.
    pub fn p_value(self, t: f64) -> f64 {
        (2.0 * self.distribution().sf(t.abs() / self.scale)).min(1.0)
    }

    /// A t beyond which every p is below `p`. It is not the least such.
    pub fn beyond(self, p: f64) -> f64 {
        std::iter::successors(Some(Z), |t| Some(t * 1.15)).find(|&t| self.p_value(t) < p).unwrap_or(f64::MAX)
    }

    /// The half-width of a 95% interval.
    pub fn reach(self, se: f64) -> f64 {
        thread_local! {
            // A page can hold thousands of intervals, with few distinct degrees of freedom among them.
            static CRITICAL: RefCell<HashMap<usize, f64>> = RefCell::default();
        }
        // Newton's method from the normal's value, which lies below every t's, climbs without overshooting.
        let solve = || {
            let t = self.distribution();
            (0..12).fold(Z, |x, _| x + (t.sf(x) - 0.025) / t.pdf(x))
        };
        se * self.scale * CRITICAL.with_borrow_mut(|known| *known.entry(self.tenths).or_insert_with(solve))
    }
}

/// How much wider each of `intervals` 95% intervals must be for all to hold together, by Bonferroni's correction.
pub fn widening(clusters: usize, intervals: usize) -> f64 {
    let t = Student::new(clusters as f64 - 1.0, 1.0).distribution();
    t.inverse_cdf(1.0 - 0.025 / intervals as f64) / t.inverse_cdf(0.975)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn critical_values_agree_with_scipy() {
        let scipy = [
            (1, 12.706_204_736),
            (2, 4.302_652_730),
            (36, 2.028_094_001),
            (999, 1.962_341_461),
            (272_429, 1.959_972_692),
        ];
        for (freedom, expected) in scipy {
            let critical = Student::new(f64::from(freedom), 1.0).reach(1.0);
            assert!((critical - expected).abs() < 1e-7, "{freedom}: {critical}");
        }
    }

    #[test]
    fn widening_agrees_with_scipy() {
        assert!((widening(6, 8) - 1.760_580_502).abs() < 1e-6);
        assert_eq!(widening(6, 1), 1.0);
    }

    #[test]
    fn one_degree_of_freedom_is_the_cauchy_distribution() {
        assert!((Student::new(1.0, 1.0).p_value(-1.0) - 0.5).abs() < 1e-12);
    }
}
