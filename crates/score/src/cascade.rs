//! Scores one predicted cascade against its audit log.

use std::{cell::LazyCell, ops::Add};

use cascadeboard_model::{Change, CodedChange, Metric, Tier};
use foldhash::HashSet;
use serde::Serialize;

use crate::{Agreement, ChangeHash, CompiledProfile, FailureClass, PreparedTruth, StringHashes};

/// The sizes of two sets and of their intersection.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, utoipa::ToSchema)]
pub struct Tally {
    pub truth: u32,
    pub predicted: u32,
    pub common: u32,
}

impl Tally {
    pub fn union(self) -> u32 {
        self.truth + self.predicted - self.common
    }

    /// Two empty sets score 1.
    pub fn iou(self) -> f64 {
        if self.union() == 0 { 1.0 } else { f64::from(self.common) / f64::from(self.union()) }
    }

    /// Whether the two sets are equal.
    pub fn is_exact(self) -> bool {
        self.common == self.union()
    }

    /// `common` over `size`. With nothing to divide by it is 1 if both sets are empty, as IoU is, and else 0.
    pub(crate) fn share_of(self, size: u32) -> f64 {
        if size == 0 { self.iou() } else { f64::from(self.common) / f64::from(size) }
    }

    pub fn recall(self) -> Option<f64> {
        (self.truth > 0).then(|| f64::from(self.common) / f64::from(self.truth))
    }
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            truth: self.truth + other.truth,
            predicted: self.predicted + other.predicted,
            common: self.common + other.common,
        }
    }
}

/// A list of changes against the truth, counted by field and by whole change.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ChangeTallies {
    /// Distinct (table, field) pairs.
    pub fields: Tally,
    /// Distinct (table, field, old, new).
    pub changes: Tally,
}

impl ChangeTallies {
    /// The tally that `metric` is computed from.
    #[inline]
    pub fn behind(self, metric: &Metric) -> Tally {
        if metric.compares_values() { self.changes } else { self.fields }
    }

    #[inline(always)]
    pub fn agreement(self) -> Agreement {
        Agreement::of_changes(self.fields, self.changes)
    }
}

impl Add for ChangeTallies {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { fields: self.fields + other.fields, changes: self.changes + other.changes }
    }
}

/// First for changes with no tier, then for each tier.
#[derive(Debug, Clone, Copy, Default)]
pub struct TierTallies([ChangeTallies; 4]);

impl TierTallies {
    #[inline]
    pub fn overall(&self) -> ChangeTallies {
        self.0.iter().copied().fold(ChangeTallies::default(), Add::add)
    }

    #[inline]
    pub fn of_tier(&self, tier: Tier) -> ChangeTallies {
        self.0[usize::from(tier.number())]
    }

    /// Adds the changes of one field.
    #[inline]
    fn count(&mut self, tier: Option<Tier>, changes: Tally) {
        let (truth, predicted) = (changes.truth.min(1), changes.predicted.min(1));
        let fields = Tally { truth, predicted, common: truth * predicted };
        let total = &mut self.0[usize::from(tier.map_or(0, Tier::number))];
        *total = *total + ChangeTallies { fields, changes };
    }
}

/// How one predicted cascade came out.
#[derive(Debug, Default)]
pub struct SampleScore {
    pub tallies: TierTallies,
    /// The class of each true field, in the order of [`field_fingerprint`](crate::field_fingerprint).
    pub classes: Vec<FailureClass>,
    pub invented_tables: u32,
    pub invented_fields: u32,
}

impl PreparedTruth<'_> {
    pub fn score(&self, predicted: &[Change], profile: &CompiledProfile) -> SampleScore {
        StringHashes::of_changes(predicted, profile, |coded, hashes| self.score_coded(coded, hashes))
    }

    pub fn score_coded(&self, predicted: &[CodedChange], hashes: &StringHashes) -> SampleScore {
        let mut score = SampleScore::default();
        // For each true field, how many distinct changes were predicted, and how many of those are true.
        let mut tallies = vec![Tally::default(); self.fields.len()];
        let mut seen = vec![false; self.tables.len() + self.values.len()];
        let (table_is_predicted, is_predicted) = seen.split_at_mut(self.tables.len());

        // Most changes are true ones, and only the others have to be sorted to be counted once.
        let mut untrue = Vec::with_capacity(predicted.len());
        for hash in predicted.iter().filter_map(|&change| hashes.hash_change(change)) {
            let field = self.names.binary_search(&hash.field).ok();
            match field.and_then(|field| Some((field, self.find_values(field, hash.values)?))) {
                Some((field, values)) => {
                    table_is_predicted[self.fields[field].table as usize] = true;
                    tallies[field].common += u32::from(!std::mem::replace(&mut is_predicted[values], true));
                }
                None => untrue.push((field, hash)),
            }
        }
        untrue.sort_unstable_by_key(|(_, hash)| (hash.field, hash.values));
        untrue.dedup_by_key(|(_, hash)| (hash.field, hash.values));

        let highest_tier = LazyCell::new(|| self.highest_tier());
        let by_field = || untrue.chunk_by(|a, b| a.1.field == b.1.field);
        for group in by_field() {
            let table = self.tables.binary_search_by_key(&group[0].1.table, |&(table, _)| table).ok();
            table.into_iter().for_each(|table| table_is_predicted[table] = true);
            match group[0].0 {
                Some(field) => tallies[field].predicted = group.len() as u32,
                None => {
                    *if table.is_some() { &mut score.invented_fields } else { &mut score.invented_tables } += 1;
                    let tier = table.map_or_else(|| *highest_tier, |table| self.tables[table].1);
                    score.tallies.count(tier, Tally { predicted: group.len() as u32, ..Tally::default() });
                }
            }
        }

        let mut start = 0;
        let classes = self.fields.iter().zip(&mut tallies).map(|(field, tally)| {
            (tally.truth, tally.predicted) = (field.end - start, tally.predicted + tally.common);
            start = field.end;
            score.tallies.count(field.tier, *tally);
            coarse_class(*tally, table_is_predicted[field.table as usize])
        });
        score.classes = classes.collect();
        for group in by_field() {
            if let Some(field) = group[0].0.filter(|&field| tallies[field].common == 0) {
                score.classes[field] = self.near_miss(field, group, hashes);
            }
        }
        score
    }

    #[inline]
    fn find_values(&self, field: usize, exact: u64) -> Option<usize> {
        let range = self.values_of(field);
        Some(range.start + self.values[range].binary_search_by_key(&exact, |values| values.exact).ok()?)
    }

    /// The class of a field that was predicted with no (old, new) right.
    fn near_miss(&self, field: usize, guesses: &[(Option<usize>, ChangeHash)], hashes: &StringHashes) -> FailureClass {
        let looser = |(_, guess): &(_, ChangeHash)| (hashes.respelled(guess), hashes.of_value(guess.change.new));
        let truth = self.values_of(field).map(|values| (self.respelled(values), self.values[values].new));
        let either = |found: (bool, bool), one: (bool, bool)| (found.0 | one.0, found.1 | one.1);
        let (is_respelled, has_new) = if let [only] = guesses {
            let guess = looser(only);
            truth.map(|one| (one.0 == guess.0, one.1 == guess.1)).fold((false, false), either)
        } else {
            let (respelled, news): (HashSet<_>, HashSet<_>) = guesses.iter().map(looser).unzip();
            truth.map(|one| (respelled.contains(&one.0), news.contains(&one.1))).fold((false, false), either)
        };
        if is_respelled {
            FailureClass::SpellingOnly
        } else if has_new {
            FailureClass::WrongOld
        } else if self.fields[field].unknowable {
            FailureClass::WrongIdOrTime
        } else {
            FailureClass::WrongValue
        }
    }
}

/// A true field's class, except that a near miss comes out as partly right. A lookup table avoids branches.
#[inline]
fn coarse_class(changes: Tally, table_is_predicted: bool) -> FailureClass {
    use FailureClass::*;
    let steps = [table_is_predicted, changes.predicted > 0, changes.is_exact()];
    [MissedTable, MissedField, PartlyRight, Exact][steps.into_iter().map(usize::from).sum::<usize>()]
}
