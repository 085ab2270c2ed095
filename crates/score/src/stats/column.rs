//! One run's score for each sample of a benchmark, under all three ways of treating failures.

use std::sync::OnceLock;

use cascadeboard_model::{MetricRange, OnFailure, Trials};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{Packed, Units};

/// A score and 1, or two zeros for a sample that is not scored, or a sum of these. One instruction adds both halves.
pub(super) type WeightedScore = [f64; 2];

/// The loop that pages spend their time in. Four lanes keep each addition from waiting for the one before.
#[inline(always)]
pub(super) fn add_up(places: &[u32], at: impl Fn(u32) -> WeightedScore) -> WeightedScore {
    let add = |a: WeightedScore, b: WeightedScore| [a[0] + b[0], a[1] + b[1]];
    let (fours, rest) = places.as_chunks::<4>();
    let mut lanes = [[0.0; 2]; 4];
    for &[a, b, c, d] in fours {
        lanes = [add(lanes[0], at(a)), add(lanes[1], at(b)), add(lanes[2], at(c)), add(lanes[3], at(d))];
    }
    rest.iter().map(|&place| at(place)).chain(lanes).fold([0.0; 2], add)
}

/// Scores are ratios of small counts, so few are distinct: a sample costs a byte or two and loses no precision.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Column {
    codes: Packed,
    /// One for each of `zero`, `skip` and `empty`, or one for all three if no trial failed.
    tables: Vec<CodeTable>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct CodeTable {
    /// The score of each code. NaN is "not scored".
    scores: Vec<f64>,
    #[serde(skip)]
    weighted: OnceLock<Vec<WeightedScore>>,
    /// A column belongs to one benchmark, so it is only ever summed over one set of cells.
    #[serde(skip)]
    by_cell: OnceLock<Vec<WeightedScore>>,
}

impl Column {
    /// A column in which no sample is scored.
    pub fn unscored(samples: usize) -> Self {
        ColumnBuilder::new(samples).finish()
    }

    pub fn values(&self, failed: OnFailure) -> ColumnValues<'_> {
        let table = &self.tables[failed as usize % self.tables.len()];
        ColumnValues { codes: &self.codes, scores: &table.scores, table, range: MetricRange::default() }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct ColumnValues<'a> {
    codes: &'a Packed,
    scores: &'a [f64],
    table: &'a CodeTable,
    pub range: MetricRange,
}

impl<'a> ColumnValues<'a> {
    pub fn within(self, range: MetricRange) -> Self {
        Self { range, ..self }
    }

    /// NaN if the sample is not scored, which spares the hot loops a branch.
    #[inline(always)]
    pub fn or_nan(self, sample: u32) -> f64 {
        self.scores[self.codes.get(sample) as usize]
    }

    #[inline]
    pub fn get(self, sample: u32) -> Option<f64> {
        Some(self.or_nan(sample)).filter(|score| !score.is_nan())
    }

    /// Whether each of `samples` that is scored has 0 or 1.
    pub(super) fn is_binary(self, samples: &[u32]) -> bool {
        let is_binary = |score: f64| score == 0.0 || score == 1.0 || score.is_nan();
        self.scores.iter().copied().all(is_binary) || samples.iter().all(|&sample| is_binary(self.or_nan(sample)))
    }

    /// What [`Self::or_nan`] gives for each of `samples`, written over `scores`.
    pub fn gather(self, samples: &[u32], scores: &mut [f64]) {
        let pairs = scores.iter_mut().zip(samples).map(|(score, &sample)| (score, sample as usize));
        match self.codes {
            Packed::Bytes(codes) => pairs.for_each(|(score, at)| *score = self.scores[usize::from(codes[at])]),
            Packed::Narrow(codes) => pairs.for_each(|(score, at)| *score = self.scores[usize::from(codes[at])]),
            Packed::Wide(codes) => pairs.for_each(|(score, at)| *score = self.scores[codes[at] as usize]),
        }
    }

    /// Picks the width of the codes once, and not for each sample.
    #[inline]
    pub(super) fn total(self, samples: &[u32]) -> WeightedScore {
        let weigh = |&score: &f64| if score.is_nan() { [0.0; 2] } else { [score, 1.0] };
        let weighted = self.table.weighted.get_or_init(|| self.scores.iter().map(weigh).collect()).as_slice();
        match self.codes {
            Packed::Bytes(codes) => add_up(samples, |sample| weighted[usize::from(codes[sample as usize])]),
            Packed::Narrow(codes) => add_up(samples, |sample| weighted[usize::from(codes[sample as usize])]),
            Packed::Wide(codes) => add_up(samples, |sample| weighted[codes[sample as usize] as usize]),
        }
    }

    pub(super) fn by_cell(self, units: &Units) -> &'a [WeightedScore] {
        self.table.by_cell.get_or_init(|| units.cells.iter().map(|cell| self.total(&cell.samples)).collect())
    }
}

#[derive(Debug)]
pub struct ColumnBuilder {
    codes: Vec<u32>,
    /// By the bits of a sample's three scores.
    known: HashMap<[u64; 3], u32>,
    scores: [Vec<f64>; 3],
    trials: Trials,
    lower_is_better: bool,
}

impl ColumnBuilder {
    /// Every sample starts absent.
    pub fn new(samples: usize) -> Self {
        Self::combining(samples, Trials::Mean, false)
    }

    pub fn combining(samples: usize, trials: Trials, lower_is_better: bool) -> Self {
        let scores = std::array::from_fn(|_| vec![f64::NAN]);
        Self { codes: vec![0; samples], known: HashMap::default(), scores, trials, lower_is_better }
    }

    /// Each trial is its score and whether it failed. A failed trial's score is that of an empty answer.
    #[inline]
    pub fn set(&mut self, sample: u32, trials: impl Iterator<Item = (f64, bool)>) {
        let mut trials = trials.map(|(score, failed)| if failed { [0.0, f64::NAN, score] } else { [score; 3] });
        let scores = match (trials.next(), trials.next()) {
            (Some(only), None) => only,
            (Some(first), Some(second)) => self.combine(&[first, second].into_iter().chain(trials).collect::<Vec<_>>()),
            (None, _) => return,
        };
        if scores[OnFailure::Empty as usize].is_nan() {
            return;
        }
        self.codes[sample as usize] = *self.known.entry(scores.map(f64::to_bits)).or_insert_with(|| {
            self.scores.iter_mut().zip(scores).for_each(|(all, score)| all.push(score));
            self.scores[0].len() as u32 - 1
        });
    }

    fn combine(&self, trials: &[[f64; 3]]) -> [f64; 3] {
        std::array::from_fn(|failed| {
            let scores = trials.iter().map(|trial| trial[failed]).filter(|score| !score.is_nan());
            match (self.trials, self.lower_is_better) {
                (Trials::Mean, _) => scores.clone().sum::<f64>() / scores.count() as f64,
                (Trials::Any, false) | (Trials::All, true) => scores.fold(f64::NAN, f64::max),
                (Trials::Any, true) | (Trials::All, false) => scores.fold(f64::NAN, f64::min),
            }
        })
    }

    pub fn finish(self) -> Column {
        let differ = self.known.keys().any(|[zero, skip, empty]| zero != skip || zero != empty);
        let table = |scores| CodeTable { scores, weighted: OnceLock::new(), by_cell: OnceLock::new() };
        let tables = self.scores.into_iter().take(if differ { 3 } else { 1 }).map(table).collect();
        Column { codes: self.codes.into(), tables }
    }
}
