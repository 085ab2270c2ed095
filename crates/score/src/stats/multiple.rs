//! Many tests at once: rank ranges by Holm's correction, and flags by Benjamini and Hochberg's.

use super::{Figure, LEVEL};
use crate::TOLERANCE;

#[derive(Debug, Clone, PartialEq)]
pub struct Rank {
    pub rank: usize,
    /// The best and the worst rank that the tests leave open.
    pub range: [usize; 2],
    /// For each figure, whether this one is told apart from it.
    pub told_apart: Vec<bool>,
}

/// Ranks figures that were all estimated on the same samples. Each range is corrected for its own comparisons.
pub fn rank(figures: &[&Figure]) -> Vec<Rank> {
    let (all, mean) = (figures.len(), |index: usize| figures[index].estimate.mean.unwrap_or_default());
    let with_earlier = |a: usize| (0..a).map(|b| figures[a].minus(figures[b]).p.unwrap_or(1.0)).collect::<Vec<_>>();
    let p_values: Vec<_> = (0..all).map(with_earlier).collect();
    let rank = |own: usize| {
        let others = (0..all).filter(|&other| other != own);
        let mut tests: Vec<_> = others.map(|other| (p_values[own.max(other)][own.min(other)], other)).collect();
        tests.sort_unstable_by(|x, y| x.0.total_cmp(&y.0));
        let higher = (0..all).filter(|&other| mean(other) > mean(own) + TOLERANCE).count();
        let mut rank = Rank { rank: 1 + higher, range: [1, all], told_apart: vec![false; all] };
        for (_, &(_, other)) in (1..all).rev().zip(&tests).take_while(|(left, (p, _))| p * *left as f64 <= LEVEL) {
            rank.told_apart[other] = true;
            if mean(other) > mean(own) { rank.range[0] += 1 } else { rank.range[1] -= 1 }
        }
        rank
    };
    (0..all).map(rank).collect()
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
