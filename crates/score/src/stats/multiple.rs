//! Many tests at once: rank ranges by Holm's correction, and flags by Benjamini and Hochberg's.

use super::{Figure, student};
use crate::TOLERANCE;

const LEVEL: f64 = 0.05;

#[derive(Debug, Clone, PartialEq)]
pub struct Rank {
    pub rank: usize,
    /// The best and the worst rank that the tests leave open.
    pub range: [usize; 2],
}

/// Ranks figures that were all estimated on the same samples.
pub fn rank(figures: &[&Figure]) -> Vec<Rank> {
    let mean = |index: usize| figures[index].estimate.mean.unwrap_or_default();
    let all = figures.len();
    let pairs = (0..all).flat_map(|a| (0..a).map(move |b| (a, b)));
    let mut tests: Vec<_> = pairs.map(|(a, b)| (figures[a].t_against(figures[b]).unwrap_or(0.0), a, b)).collect();
    tests.sort_unstable_by(|x, y| y.0.total_cmp(&x.0));
    let freedom = figures.first().map_or(1, |figure| figure.estimate.clusters.saturating_sub(1));
    // Holm's threshold rises with each rejection. All tests under the current one are rejected at once, by bisection.
    let mut passed = 0;
    while let more @ 1.. = tests[passed..]
        .partition_point(|test| student::p_value(test.0, freedom) * (tests.len() - passed) as f64 <= LEVEL)
    {
        passed += more;
    }

    let higher = |index| (0..all).filter(|&other| mean(other) > mean(index) + TOLERANCE).count();
    let mut ranks: Vec<_> = (0..all).map(|index| Rank { rank: 1 + higher(index), range: [1, all] }).collect();
    for &(_, a, b) in &tests[..passed] {
        let (winner, loser) = if mean(a) > mean(b) { (a, b) } else { (b, a) };
        ranks[winner].range[1] -= 1;
        ranks[loser].range[0] += 1;
    }
    ranks
}

/// Each p adjusted for the false discovery rate, and whether it then passes. A missing p is no test.
pub fn benjamini_hochberg(p_values: &[Option<f64>]) -> Vec<Option<(f64, bool)>> {
    let mut tests: Vec<_> = p_values.iter().enumerate().filter_map(|(index, p)| Some(((*p)?, index))).collect();
    tests.sort_by(|x, y| x.0.total_cmp(&y.0));
    let mut adjusted = vec![None; p_values.len()];
    let mut lowest = 1.0_f64;
    for (position, &(p, index)) in tests.iter().enumerate().rev() {
        lowest = lowest.min(p * tests.len() as f64 / (position + 1) as f64);
        adjusted[index] = Some((lowest, lowest <= LEVEL));
    }
    adjusted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_pass_carries_the_smaller_p_values_with_it() {
        // Of four tests, 0.03 fails its own threshold of 2/4 · 0.05, but 0.036 passes 3/4 · 0.05.
        let flags = benjamini_hochberg(&[Some(0.036), None, Some(0.5), Some(0.03), Some(0.001)]);
        let passed: Vec<_> = flags.iter().map(|flag| flag.map(|(_, passed)| passed)).collect();
        assert_eq!(passed, [Some(true), None, Some(false), Some(true), Some(true)]);
        assert!((flags[3].unwrap().0 - 0.048).abs() < 1e-12);
    }
}
