//! Many tests at once: rank ranges by Holm's correction, and flags by Benjamini and Hochberg's.

use super::{Figure, LEVEL, figure::PairedTest, student::Student};

/// A figure that is to be ranked among others, which were all estimated on the same samples.
pub struct Contender {
    figure: Figure,
    /// `None` with fewer than two clusters.
    student: Option<Student>,
    /// A difference of fewer standard errors than the first never passes, and one of more than the second always does.
    undecided: [f64; 2],
}

/// A contender against one other figure.
#[derive(Debug, Clone, Copy)]
pub struct Duel {
    /// Exact only where Holm's correction can turn on it.
    p: f64,
    is_behind: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct RankRange {
    /// The best and the worst rank that the tests leave open.
    pub range: [usize; 2],
    /// For each duel, whether it tells the two apart.
    pub told_apart: Vec<bool>,
}

impl Contender {
    /// `all` counts the ranked figures.
    pub fn new(figure: Figure, all: usize) -> Self {
        let student = (figure.estimate.clusters >= 2).then(|| figure.student());
        let undecided = student.map_or([0.0; 2], |student| [student.reach(1.0), student.beyond(LEVEL / all as f64)]);
        Self { figure, student, undecided }
    }

    pub fn against(&self, other: &Figure) -> Duel {
        let p = match (self.figure.paired_test(other), self.student) {
            (PairedTest::ByStudent { mean, se, least_p, .. }, Some(student)) => match mean.abs() / se {
                t if t < self.undecided[0] => 1.0,
                t if t > self.undecided[1] => least_p,
                t => student.p_value(t).max(least_p),
            },
            (PairedTest::Settled(contrast), _) => contrast.p.unwrap_or(1.0),
            (_, None) => 1.0,
        };
        Duel { p, is_behind: other.estimate.merit() > self.figure.estimate.merit() }
    }
}

impl RankRange {
    /// From one contender's duels with every other ranked figure. It is corrected for their number.
    pub fn of(duels: &[Duel]) -> Self {
        let mut passing: Vec<_> = (0..duels.len()).filter(|&other| duels[other].p <= LEVEL).collect();
        passing.sort_unstable_by(|&a, &b| duels[a].p.total_cmp(&duels[b].p));
        let mut rank = Self { range: [1, duels.len() + 1], told_apart: vec![false; duels.len()] };
        for (_, other) in
            (1..=duels.len()).rev().zip(passing).take_while(|&(left, other)| duels[other].p * left as f64 <= LEVEL)
        {
            rank.told_apart[other] = true;
            if duels[other].is_behind { rank.range[0] += 1 } else { rank.range[1] -= 1 }
        }
        rank
    }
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
