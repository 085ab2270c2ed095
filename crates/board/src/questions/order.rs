//! The order of a list of samples.

use cascadeboard_score::{TOLERANCE, stats::ColumnValues};
use rayon::prelude::*;

use super::{SampleQuery, Sort};
use crate::data::Index;

/// Few enough that their figures stay in the processor's cache while each run is added.
const AT_ONCE: usize = 512;

/// Sorts as the list does. It is one number, which compares several times faster than a tuple.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Position(i128);

impl Position {
    /// Of samples with an equal key, the one with more changes says more, and comes first.
    pub fn new(key: i64, sample: u32, index: &Index) -> Self {
        Self(i128::from(key) << 64 | i128::from(!index.sizes[sample as usize]) << 32 | i128::from(sample))
    }

    pub fn sample(self) -> u32 {
        self.0 as u32
    }
}

/// A figure as a key that keeps its order, and is equal for figures that differ only by rounding.
#[inline]
pub(crate) fn as_key(figure: f64) -> i64 {
    /// Beyond it a figure has no digits as fine as the tolerance, and its bits count up with it.
    const LARGE: f64 = 4096.0;
    let size = figure.abs();
    let key = (size.min(LARGE) / TOLERANCE + 0.5) as i64 + size.to_bits().saturating_sub(LARGE.to_bits()) as i64;
    if figure < 0.0 { -key } else { key }
}

/// Samples that no column scores come last, or are left out of a tier's list.
pub(super) fn positions(
    index: &Index,
    samples: &[u32],
    columns: &[ColumnValues],
    query: &SampleQuery,
) -> Vec<Position> {
    let id_ranks = if query.sort == Sort::Id { index.id_ranks() } else { &[] };
    let range = columns.first().map(|column| column.range).unwrap_or_default();
    let of_some = |samples: &[u32]| {
        let figures = if query.sort == Sort::Disagreement { ranges(samples, columns) } else { means(samples, columns) };
        let listed = samples.iter().zip(figures).filter(|(_, figure)| !figure.is_nan() || query.tier.is_none());
        let position = |(&sample, figure): (&u32, f64)| {
            let key = match query.sort {
                Sort::Id => id_ranks[sample as usize].into(),
                _ if figure.is_nan() => i64::MAX,
                Sort::Worst => as_key(range.merit(figure)),
                Sort::Best => -as_key(range.merit(figure)),
                Sort::Disagreement => -as_key(figure),
            };
            Position::new(key, sample, index)
        };
        listed.map(position).collect::<Vec<_>>()
    };
    samples.par_chunks(AT_ONCE).map(of_some).collect::<Vec<_>>().concat()
}

/// Each sample's mean over the columns that score it, or NaN.
fn means(samples: &[u32], columns: &[ColumnValues]) -> [f64; AT_ONCE] {
    let add = |total: f64, part: f64, score: f64| total + if score.is_nan() { 0.0 } else { part };
    let [sums, counts] = fold(samples, columns, 0.0, |[sum, n], score| [add(sum, score, score), add(n, 1.0, score)]);
    std::array::from_fn(|place| sums[place] / counts[place])
}

/// The distance between each sample's highest and lowest score, or NaN.
fn ranges(samples: &[u32], columns: &[ColumnValues]) -> [f64; AT_ONCE] {
    let [lows, highs] = fold(samples, columns, f64::NAN, |[low, high], score| [low.min(score), high.max(score)]);
    std::array::from_fn(|place| highs[place] - lows[place])
}

/// Two figures for each sample, kept apart so that the loop over the samples is vectorised.
fn fold(
    samples: &[u32],
    columns: &[ColumnValues],
    start: f64,
    step: impl Fn([f64; 2], f64) -> [f64; 2],
) -> [[f64; AT_ONCE]; 2] {
    let [mut firsts, mut seconds, mut scores] = [[start; AT_ONCE]; 3];
    for column in columns {
        column.gather(samples, &mut scores);
        for ((first, second), &score) in firsts.iter_mut().zip(&mut seconds).zip(&scores) {
            [*first, *second] = step([*first, *second], score);
        }
    }
    [firsts, seconds]
}
