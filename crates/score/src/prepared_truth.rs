//! Samples' truths under one profile, hashed and sorted for scoring many predictions.

use std::ops::Range;

use cascadeboard_model::{Change, Tier};

use crate::{
    ChangeHash, CompiledProfile, StringHashes,
    spelling::{is_clock_time, is_id},
};

#[derive(Debug, Clone, Copy)]
pub(crate) struct TrueField {
    /// Where its values end in [`PreparedTruth::values`].
    pub end: u32,
    /// A position in [`PreparedTruth::tables`].
    pub table: u32,
    pub tier: Option<Tier>,
    /// Every new value is an id or a time, which no predictor could know.
    pub unknowable: bool,
}

/// The fingerprints of one distinct (old, new) of a field, and of its new value alone.
#[derive(Debug, Clone, Copy)]
pub(crate) struct TrueValues {
    pub exact: u64,
    pub new: u64,
}

/// The truths of several samples, one after another. Scoring holds one for every sample, so they are kept small.
#[derive(Debug, Default)]
pub struct PreparedTruths {
    /// Where each sample's part of `fields`, `values`, `respelled` and `tables` ends.
    ends: Vec<[u32; 4]>,
    names: Vec<u64>,
    fields: Vec<TrueField>,
    values: Vec<TrueValues>,
    respelled: Vec<(u32, u64)>,
    tables: Vec<(u64, Option<Tier>)>,
}

/// One sample's truth.
#[derive(Debug, Clone, Copy)]
pub struct PreparedTruth<'a> {
    /// The fingerprint of each of `fields`, ascending.
    pub(crate) names: &'a [u64],
    pub(crate) fields: &'a [TrueField],
    /// Within a field, ordered by `exact`.
    pub(crate) values: &'a [TrueValues],
    /// The position of each of the few values that respelling changes, with its fingerprint then.
    respelled: &'a [(u32, u64)],
    /// Each table with the lowest tier among its fields, ordered by fingerprint.
    pub(crate) tables: &'a [(u64, Option<Tier>)],
}

impl PreparedTruths {
    pub fn new<'a>(truths: impl IntoIterator<Item = &'a [Change]>, profile: &CompiledProfile) -> Self {
        let mut prepared = Self::default();
        for truth in truths {
            StringHashes::of_changes(truth, profile, |coded, hashes| {
                let with_tier = |(&coded, change): (_, &Change)| Some((hashes.hash_change(coded)?, change.tier));
                prepared.add(coded.iter().zip(truth).filter_map(with_tier).collect(), hashes);
            });
        }
        // Copied, since an allocator may keep all the room of a list that is shrunk in place.
        let Self { ends, names, fields, values, respelled, tables } = &prepared;
        let (ends, names, fields) = (ends.clone(), names.clone(), fields.clone());
        Self { ends, names, fields, values: values.clone(), respelled: respelled.clone(), tables: tables.clone() }
    }

    fn add(&mut self, mut hashed: Vec<(ChangeHash, Option<Tier>)>, hashes: &StringHashes) {
        hashed.sort_unstable_by_key(|(hash, _)| (hash.field, hash.values));
        let by_field = || hashed.chunk_by(|a, b| a.0.field == b.0.field);
        let tier_of = |group: &[(ChangeHash, Option<Tier>)]| group.iter().filter_map(|(_, tier)| *tier).max();
        let mut tables: Vec<_> = by_field().map(|group| (group[0].0.table, tier_of(group))).collect();
        tables.sort_unstable_by_key(|&(table, tier)| (table, tier.is_none(), tier));
        tables.dedup_by_key(|(table, _)| *table);

        let mut end = 0;
        for group in by_field() {
            for (hash, _) in group.chunk_by(|a, b| a.0.values == b.0.values).map(|copies| &copies[0]) {
                self.values.push(TrueValues { exact: hash.values, new: hashes.of_value(hash.change.new) });
                let respelled = hashes.respelled(hash);
                self.respelled.extend((respelled != hash.values).then_some((end, respelled)));
                end += 1;
            }
            let mut news = group.iter().map(|(hash, _)| hashes.string(hash.change.new).trim());
            self.names.push(group[0].0.field);
            self.fields.push(TrueField {
                end,
                table: tables.partition_point(|&(table, _)| table < group[0].0.table) as u32,
                tier: tier_of(group),
                unknowable: news.all(|new| is_id(new) || is_clock_time(new)),
            });
        }
        self.tables.extend(tables);
        let ends = [self.fields.len(), self.values.len(), self.respelled.len(), self.tables.len()];
        self.ends.push(ends.map(|end| end as u32));
    }

    #[inline]
    pub fn get(&self, sample: usize) -> PreparedTruth<'_> {
        let starts = sample.checked_sub(1).map_or([0; 4], |before| self.ends[before]);
        let range = |part: usize| starts[part] as usize..self.ends[sample][part] as usize;
        PreparedTruth {
            names: &self.names[range(0)],
            fields: &self.fields[range(0)],
            values: &self.values[range(1)],
            respelled: &self.respelled[range(2)],
            tables: &self.tables[range(3)],
        }
    }
}

impl PreparedTruth<'_> {
    pub fn field_count(&self) -> usize {
        self.fields.len()
    }

    #[inline]
    pub(crate) fn values_of(&self, field: usize) -> Range<usize> {
        field.checked_sub(1).map_or(0, |before| self.fields[before].end as usize)..self.fields[field].end as usize
    }

    /// The fingerprint of one of the values once it is respelled.
    pub(crate) fn respelled(&self, values: usize) -> u64 {
        let found = self.respelled.binary_search_by_key(&values, |&(own, _)| own as usize);
        found.map_or(self.values[values].exact, |found| self.respelled[found].1)
    }

    pub(crate) fn highest_tier(&self) -> Option<Tier> {
        self.fields.iter().filter_map(|field| field.tier).max()
    }
}
