//! Scores one predicted cascade against its audit log.

use std::ops::{Add, Range};

use cascadeboard_model::{Change, CodedChange, Metric, Tier};
use foldhash::HashSet;
use serde::Serialize;

use crate::{
    FailureClass, Glossary, Lens, Print,
    fingerprint::{fingerprint_of, of_pair},
    spelling::{is_clock_time, is_id, respell_value},
};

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

#[derive(Debug, Clone, Copy)]
struct TrueField {
    /// Where its values end in [`Key::values`].
    end: u32,
    /// A position in [`Key::tables`].
    table: u32,
    tier: Option<Tier>,
    /// Every new value is an id or a time, which no predictor could know.
    unknowable: bool,
}

/// One distinct (old, new) of a field, and the looser forms that tell near misses apart.
#[derive(Debug, Clone, Copy)]
struct Values {
    exact: u64,
    respelled: u64,
    new: u64,
}

impl Values {
    fn of(Print { values, change, .. }: &Print, glossary: &Glossary) -> Self {
        let respelled = |value| fingerprint_of(&respell_value(glossary.string(value)));
        Self {
            exact: *values,
            respelled: if glossary.lens.respells() {
                *values
            } else {
                of_pair(respelled(change.old), respelled(change.new))
            },
            new: glossary.of_value(change.new),
        }
    }
}

/// A sample's truth under one profile, made ready for marking many predictions.
#[derive(Debug, Default)]
pub struct Key {
    /// The fingerprint of each of `fields`, ascending.
    names: Box<[u64]>,
    fields: Box<[TrueField]>,
    /// Within a field, ordered by `exact`.
    values: Box<[Values]>,
    /// Each table with the lowest tier among its fields, ordered by fingerprint.
    tables: Box<[(u64, Option<Tier>)]>,
    highest_tier: Option<Tier>,
}

/// How one prediction came out.
#[derive(Debug, Default)]
pub struct Marks {
    /// Tallies of fields and of whole changes: first for changes with no tier, then for each tier.
    tallies: [[Tally; 2]; 4],
    /// The class of each true field, in the order of [`field_fingerprint`](crate::field_fingerprint).
    pub classes: Vec<FailureClass>,
    pub invented_tables: u32,
    pub invented_fields: u32,
}

impl Marks {
    pub fn overall(&self, metric: Metric) -> Tally {
        self.tallies.iter().map(|tier| tier[usize::from(metric == Metric::Strict)]).fold(Tally::default(), Add::add)
    }

    pub fn of_tier(&self, tier: Tier, metric: Metric) -> Tally {
        self.tallies[usize::from(tier.number())][usize::from(metric == Metric::Strict)]
    }

    #[inline]
    fn count(&mut self, tier: Option<Tier>, changes: Tally) {
        let [of_fields, of_changes] = &mut self.tallies[usize::from(tier.map_or(0, Tier::number))];
        let (truth, predicted) = (changes.truth.min(1), changes.predicted.min(1));
        *of_fields = *of_fields + Tally { truth, predicted, common: truth * predicted };
        *of_changes = *of_changes + changes;
    }
}

impl Key {
    pub fn new(truth: &[Change], lens: &Lens) -> Self {
        Glossary::of_changes(truth, lens, |coded, glossary| {
            let prints =
                coded.iter().zip(truth).filter_map(|(&coded, change)| Some((glossary.print(coded)?, change.tier)));
            Self::of_prints(prints.collect(), glossary)
        })
    }

    fn of_prints(mut prints: Vec<(Print, Option<Tier>)>, glossary: &Glossary) -> Self {
        prints.sort_unstable_by_key(|(print, _)| (print.field, print.values));
        let by_field = || prints.chunk_by(|a, b| a.0.field == b.0.field);
        let tier_of = |group: &[(Print, Option<Tier>)]| group.iter().filter_map(|(_, tier)| *tier).max();
        let mut tables: Vec<_> = by_field().map(|group| (group[0].0.table, tier_of(group))).collect();
        let (mut names, mut fields) = (Vec::with_capacity(tables.len()), Vec::with_capacity(tables.len()));
        tables.sort_unstable_by_key(|&(table, tier)| (table, tier.is_none(), tier));
        tables.dedup_by_key(|(table, _)| *table);

        let mut values = Vec::with_capacity(prints.len());
        for group in by_field() {
            let distinct = group.chunk_by(|a, b| a.0.values == b.0.values);
            values.extend(distinct.map(|copies| Values::of(&copies[0].0, glossary)));
            let mut news = group.iter().map(|(print, _)| glossary.string(print.change.new).trim());
            names.push(group[0].0.field);
            fields.push(TrueField {
                end: values.len() as u32,
                table: tables.partition_point(|&(table, _)| table < group[0].0.table) as u32,
                tier: tier_of(group),
                unknowable: news.all(|new| is_id(new) || is_clock_time(new)),
            });
        }
        let highest_tier = fields.iter().filter_map(|field| field.tier).max();
        // A copy, since shrinking in place would keep the room of one table for each field.
        Self {
            names: names.into(),
            fields: fields.into(),
            values: values.into(),
            tables: tables[..].into(),
            highest_tier,
        }
    }

    pub fn field_count(&self) -> usize {
        self.fields.len()
    }

    pub fn mark(&self, predicted: &[Change], lens: &Lens) -> Marks {
        Glossary::of_changes(predicted, lens, |coded, glossary| self.mark_coded(coded, glossary))
    }

    pub fn mark_coded(&self, predicted: &[CodedChange], glossary: &Glossary) -> Marks {
        let mut marks = Marks::default();
        // For each true field, how many distinct changes were predicted, and how many of those are true.
        let mut tallies = vec![Tally::default(); self.fields.len()];
        let mut seen = vec![false; self.tables.len() + self.values.len()];
        let (table_is_predicted, is_predicted) = seen.split_at_mut(self.tables.len());

        // Most changes are true ones, and only the others have to be sorted to be counted once.
        let mut untrue = Vec::with_capacity(predicted.len());
        for print in predicted.iter().filter_map(|&change| glossary.print(change)) {
            let field = self.names.binary_search(&print.field).ok();
            match field.and_then(|field| Some((field, self.find_values(field, print.values)?))) {
                Some((field, values)) => {
                    table_is_predicted[self.fields[field].table as usize] = true;
                    tallies[field].common += u32::from(!std::mem::replace(&mut is_predicted[values], true));
                }
                None => untrue.push((field, print)),
            }
        }
        untrue.sort_unstable_by_key(|(_, print)| (print.field, print.values));
        untrue.dedup_by_key(|(_, print)| (print.field, print.values));

        let by_field = || untrue.chunk_by(|a, b| a.1.field == b.1.field);
        for group in by_field() {
            let table = self.tables.binary_search_by_key(&group[0].1.table, |&(table, _)| table).ok();
            table.into_iter().for_each(|table| table_is_predicted[table] = true);
            match group[0].0 {
                Some(field) => tallies[field].predicted = group.len() as u32,
                None => {
                    *if table.is_some() { &mut marks.invented_fields } else { &mut marks.invented_tables } += 1;
                    let tier = table.map_or(self.highest_tier, |table| self.tables[table].1);
                    marks.count(tier, Tally { predicted: group.len() as u32, ..Tally::default() });
                }
            }
        }

        let mut start = 0;
        let classes = self.fields.iter().zip(&mut tallies).map(|(field, tally)| {
            (tally.truth, tally.predicted) = (field.end - start, tally.predicted + tally.common);
            start = field.end;
            marks.count(field.tier, *tally);
            rough_class(*tally, table_is_predicted[field.table as usize])
        });
        marks.classes = classes.collect();
        for group in by_field() {
            if let Some(field) = group[0].0.filter(|&field| tallies[field].common == 0) {
                marks.classes[field] =
                    self.near_miss(field, group.iter().map(|(_, print)| Values::of(print, glossary)));
            }
        }
        marks
    }

    fn values_of(&self, field: usize) -> Range<usize> {
        field.checked_sub(1).map_or(0, |before| self.fields[before].end as usize)..self.fields[field].end as usize
    }

    #[inline]
    fn find_values(&self, field: usize, exact: u64) -> Option<usize> {
        let range = self.values_of(field);
        Some(range.start + self.values[range].binary_search_by_key(&exact, |values| values.exact).ok()?)
    }

    /// The class of a field that was predicted with no (old, new) right.
    fn near_miss(&self, field: usize, mut guesses: impl ExactSizeIterator<Item = Values>) -> FailureClass {
        let truth = &self.values[self.values_of(field)];
        let (is_respelled, has_new) = match (truth, guesses.len()) {
            ([only], 1) => guesses
                .next()
                .map(|guess| (guess.respelled == only.respelled, guess.new == only.new))
                .unwrap_or_default(),
            _ => {
                let (respelled, news): (HashSet<_>, HashSet<_>) =
                    guesses.map(|guess| (guess.respelled, guess.new)).unzip();
                (
                    truth.iter().any(|one| respelled.contains(&one.respelled)),
                    truth.iter().any(|one| news.contains(&one.new)),
                )
            }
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

/// A true field's class, but for near misses, which it takes for partly right. A table spares the branches.
#[inline]
fn rough_class(changes: Tally, table_is_predicted: bool) -> FailureClass {
    use FailureClass::*;
    let steps = [table_is_predicted, changes.predicted > 0, changes.common == changes.union()];
    [MissedTable, MissedField, PartlyRight, Exact][steps.into_iter().map(usize::from).sum::<usize>()]
}
