//! Each sample's true (table, field) pairs under one profile. A run's field outcomes line up with them.

use std::ops::Range;

use cascadeboard_model::{Change, Sample, Text};
use cascadeboard_score::{CompiledProfile, field_fingerprint, fingerprint_of, stats::Selection, trigger_table};
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

use super::blocks::Blocks;
use crate::Result;

/// Stands for a rule that is not known.
pub const NO_RULE: u32 = u32::MAX;

/// Deeper changes are counted with this depth.
pub const DEEPEST: u8 = 5;

/// Where a true field came from.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Origin {
    /// A position in [`Fields::rules`], or [`NO_RULE`]: the first rule that wrote the field.
    pub rule: u32,
    /// A position in [`Fields::tables`]: the table that the rule is defined on.
    pub trigger: u32,
    /// How many causes lie between the action and the field's first change.
    pub depth: u16,
    /// The place, among the sample's fields, of that change's cause. It lies past them all if there is none.
    pub cause: u16,
}

impl Origin {
    const UNKNOWN: Self = Self { rule: NO_RULE, trigger: NO_RULE, depth: 0, cause: u16::MAX };
}

#[derive(Debug, Clone, Copy)]
pub struct Fingerprints {
    pub table: u64,
    pub field: u64,
}

#[derive(Debug, Default)]
pub struct Fields {
    ends: Vec<u32>,
    /// The true fields of one sample after another, as positions in [`Self::names`].
    pub entries: Vec<u32>,
    /// The origin of each entry, up to the last that has one.
    origins: Vec<Origin>,
    /// Each entry that several rules wrote, with each of them but the first. Ordered by entry.
    later_rules: Vec<(u32, u32)>,
    /// Each entry's depth, at most [`DEEPEST`]. Empty if the benchmark gives no causes.
    pub depths: Vec<u8>,
    /// Each field's table, as a position in [`Self::tables`], and its name, by fingerprint.
    pub names: IndexMap<u64, (u32, Text), RandomState>,
    /// One for each of `names`.
    fingerprints: Vec<Fingerprints>,
    pub tables: IndexSet<Text, RandomState>,
    pub rules: IndexSet<Text, RandomState>,
}

struct TrueField {
    fingerprint: u64,
    table: Text,
    field: Text,
    /// The rule, and the table that it is defined on.
    rule: Option<(Text, Text)>,
    later_rules: Vec<Text>,
    depth: u16,
    /// The fingerprint of the field whose change caused this one.
    cause: Option<u64>,
}

impl Fields {
    pub fn build(blocks: &Blocks, profile: &CompiledProfile) -> Result<Self> {
        let mut fields = Self::default();
        let find = |_, samples: Vec<Sample>| Ok(samples.iter().map(|sample| find(&sample.changes, profile)).collect());
        let add = |samples: Vec<_>| samples.into_iter().for_each(|found| fields.add(found));
        blocks.scan(cascadeboard_store::Parts::Core, find, add)?;
        if fields.origins.iter().any(|origin| origin.depth > 0) {
            let depth = |entry| fields.origin(entry).depth.min(DEEPEST.into()) as u8;
            fields.depths = (0..fields.entries.len()).map(depth).collect();
        }
        fields.entries.shrink_to_fit();
        fields.origins.shrink_to_fit();
        Ok(fields)
    }

    fn add(&mut self, sample: Vec<TrueField>) {
        let place = |cause| sample.binary_search_by_key(&cause, |found| found.fingerprint).ok()?.try_into().ok();
        let causes: Vec<u16> = sample.iter().map(|found| found.cause.and_then(place).unwrap_or(u16::MAX)).collect();
        for (TrueField { fingerprint, table, field, rule, later_rules, depth, .. }, cause) in
            sample.into_iter().zip(causes)
        {
            let entry = self.names.entry(fingerprint);
            let name = entry.index() as u32;
            entry.or_insert_with(|| {
                self.fingerprints.push(Fingerprints { table: fingerprint_of(&table), field: fingerprint });
                (self.tables.insert_full(table).0 as u32, field)
            });
            let (rule, trigger) = rule.map_or((NO_RULE, NO_RULE), |(rule, trigger)| {
                (self.rules.insert_full(rule).0 as u32, self.tables.insert_full(trigger).0 as u32)
            });
            let origin = Origin { rule, trigger, depth, cause };
            if origin != Origin::UNKNOWN {
                self.origins.resize(self.entries.len(), Origin::UNKNOWN);
                self.origins.push(origin);
            }
            for rule in later_rules {
                self.later_rules.push((self.entries.len() as u32, self.rules.insert_full(rule).0 as u32));
            }
            self.entries.push(name);
        }
        self.ends.push(self.entries.len() as u32);
    }

    #[inline]
    pub fn range(&self, sample: u32) -> Range<usize> {
        let start = sample.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        start as usize..self.ends[sample as usize] as usize
    }

    /// The entries of `selection`, with those of neighbouring samples as one range.
    pub fn stretches(&self, selection: &Selection) -> impl Iterator<Item = Range<usize>> {
        let stretches = selection.samples().chunk_by(|a, b| a + 1 == *b);
        stretches.map(|samples| self.range(samples[0]).start..self.range(samples[samples.len() - 1]).end)
    }

    #[inline]
    pub fn of(&self, sample: u32) -> &[u32] {
        &self.entries[self.range(sample)]
    }

    /// Ordered by field.
    pub fn fingerprints(&self, sample: u32) -> impl Iterator<Item = Fingerprints> {
        self.of(sample).iter().map(|&name| self.fingerprints[name as usize])
    }

    #[inline]
    pub fn origin(&self, entry: usize) -> Origin {
        self.origins.get(entry).copied().unwrap_or(Origin::UNKNOWN)
    }

    /// Every rule that wrote an entry, as positions in [`Self::rules`]. One may come twice.
    pub fn writers(&self, entry: usize) -> impl Iterator<Item = u32> {
        let later = &self.later_rules[self.later_rules.partition_point(|later| (later.0 as usize) < entry)..];
        let later = later.iter().take_while(move |later| later.0 as usize == entry).map(|later| later.1);
        Some(self.origin(entry).rule).filter(|rule| *rule != NO_RULE).into_iter().chain(later)
    }

    /// The entry of `sample` whose change set off that of `entry`. Its depth is lower, so a chain cannot loop.
    pub fn cause(&self, sample: u32, entry: usize) -> Option<usize> {
        let origin = self.origin(entry);
        self.range(sample).nth(origin.cause.into()).filter(|&cause| self.origin(cause).depth < origin.depth)
    }

    /// The table and the field.
    pub fn name(&self, name: u32) -> (&str, &str) {
        let (table, field) = &self.names[name as usize];
        (&self.tables[*table as usize], field)
    }

    /// The rule behind an entry, and the table that it is defined on.
    pub fn rule(&self, entry: usize) -> Option<(&str, &str)> {
        let Origin { rule, trigger, .. } = self.origin(entry);
        Some((self.rules.get_index(rule as usize)?, &self.tables[trigger as usize]))
    }
}

fn find(changes: &[Change], profile: &CompiledProfile) -> Vec<TrueField> {
    let mut depths: Vec<u16> = Vec::with_capacity(changes.len());
    let mut found = Vec::with_capacity(changes.len());
    for change in changes {
        let depth =
            change.cause.and_then(|cause| depths.get(cause as usize)).map_or(0, |depth| depth.saturating_add(1));
        depths.push(depth);
        if let Some(profiled) = profile.apply(change) {
            found.push(TrueField {
                fingerprint: field_fingerprint(&profiled.table, &profiled.field),
                table: profiled.table.into(),
                field: profiled.field.into(),
                rule: change.rule.clone().map(|rule| (rule, trigger_table(change, changes).into())),
                later_rules: Vec::new(),
                depth,
                cause: change
                    .cause
                    .and_then(|cause| profile.apply(changes.get(cause as usize)?))
                    .map(|profiled| field_fingerprint(&profiled.table, &profiled.field)),
            });
        }
    }
    found.sort_by_key(|found| found.fingerprint);
    found.dedup_by(|later, first| {
        let same = later.fingerprint == first.fingerprint;
        if same && first.rule.is_none() {
            first.rule = later.rule.take();
        } else if same {
            let is_another = |rule: &Text| first.rule.as_ref().is_some_and(|(own, _)| own != rule);
            first.later_rules.extend(later.rule.take().map(|(rule, _)| rule).filter(is_another));
        }
        same
    });
    found
}
