//! Profiles filter and respell truth and prediction alike, before anything is compared.

use std::{
    borrow::Cow,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use cascadeboard_model::{Change, keywords};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use wildmatch::WildMatch;

use crate::{
    field_fingerprint,
    spelling::{is_clock_time, respell_name, respell_value},
};

keywords! {
    #[derive(Default)]
    pub enum BaseProfile {
        #[default]
        Raw = "raw",
        Content = "content",
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct Profile {
    #[serde(default)]
    pub base: BaseProfile,
    /// `TABLE` or `TABLE.FIELD`, in any case, where `*` is any text and `?` any one character.
    #[serde(default)]
    pub ignore: Vec<String>,
}

/// The fields of a benchmark that hold only clock times.
#[derive(Debug, Default)]
pub struct ClockFields {
    /// For each field that has values, whether all of them are times.
    only_times: HashMap<u64, bool>,
}

impl ClockFields {
    pub fn observe(&mut self, changes: &[Change]) {
        for change in changes {
            let mut values = [&change.old, &change.new].into_iter().map(|value| value.trim()).filter(|v| !v.is_empty());
            if let Some(first) = values.next() {
                let only_times = self.only_times.entry(Self::key(&change.table, &change.field)).or_insert(true);
                *only_times = *only_times && is_clock_time(first) && values.all(is_clock_time);
            }
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (field, only_times) in other.only_times {
            *self.only_times.entry(field).or_insert(true) &= only_times;
        }
    }

    pub fn contains(&self, table: &str, field: &str) -> bool {
        self.only_times.get(&Self::key(table, field)) == Some(&true)
    }

    fn key(table: &str, field: &str) -> u64 {
        field_fingerprint(&respell_name(table), &respell_name(field))
    }
}

/// A change as a profile spells it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ProfiledChange<'a> {
    pub table: Cow<'a, str>,
    pub field: Cow<'a, str>,
    pub old: Cow<'a, str>,
    pub new: Cow<'a, str>,
}

impl<'a> ProfiledChange<'a> {
    #[inline]
    pub fn as_given(Change { table, field, old, new, .. }: &'a Change) -> Self {
        Self {
            table: table.as_str().into(),
            field: field.as_str().into(),
            old: old.as_str().into(),
            new: new.as_str().into(),
        }
    }
}

#[derive(Debug)]
struct Pattern {
    wildcard: WildMatch,
    names_a_field: bool,
}

impl Pattern {
    fn new(text: &str) -> Self {
        Self { wildcard: WildMatch::new(&text.to_lowercase()), names_a_field: text.contains('.') }
    }

    fn matches(&self, [table, qualified]: &[String; 2]) -> bool {
        self.wildcard.matches(if self.names_a_field { qualified } else { table })
    }
}

/// `TABLE` and `TABLE.FIELD`, as patterns are matched against them.
fn matched_names(table: &str, field: &str) -> [String; 2] {
    let table = respell_name(table);
    let qualified = [&table, ".", &respell_name(field)].concat();
    [table.into(), qualified]
}

/// Says of a pattern whether it matches any of `fields`, each a table and a field.
pub fn matches_any<'a>(fields: impl Iterator<Item = (&'a str, &'a str)>) -> impl Fn(&str) -> bool {
    let names: Vec<_> = fields.map(|(table, field)| matched_names(table, field)).collect();
    move |text| {
        let pattern = Pattern::new(text);
        names.iter().any(|names| pattern.matches(names))
    }
}

const KEEP_CACHE_SLOTS: usize = 1 << 17;

/// A profile compiled for one benchmark. The default is `raw`.
#[derive(Debug, Default)]
pub struct CompiledProfile {
    /// Present under `content`.
    clock_fields: Option<Arc<ClockFields>>,
    ignore: Vec<Pattern>,
    /// A direct-mapped cache of recent fields. A slot is a fingerprint whose lowest bit says if the field is kept.
    keep_cache: Box<[AtomicU64]>,
}

impl CompiledProfile {
    /// `clock_fields` is called only if the profile needs them, since finding them reads the whole benchmark.
    pub fn new<E>(profile: &Profile, clock_fields: impl FnOnce() -> Result<Arc<ClockFields>, E>) -> Result<Self, E> {
        let clock_fields = (profile.base == BaseProfile::Content).then(clock_fields).transpose()?;
        let drops_any = clock_fields.is_some() || !profile.ignore.is_empty();
        let keep_cache = (0..if drops_any { KEEP_CACHE_SLOTS } else { 0 }).map(|_| AtomicU64::new(0)).collect();
        Ok(Self { clock_fields, keep_cache, ..Self::ignoring(&profile.ignore) })
    }

    /// `raw`, but for the fields that `patterns` match.
    pub fn ignoring(patterns: &[String]) -> Self {
        Self { ignore: patterns.iter().map(|pattern| Pattern::new(pattern)).collect(), ..Self::default() }
    }

    /// `None` if the profile drops the change.
    #[inline]
    pub fn apply<'a>(&self, change: &'a Change) -> Option<ProfiledChange<'a>> {
        let (table, field) = (change.table.as_str(), change.field.as_str());
        if self.drops_any() && !self.keeps(field_fingerprint(table, field), || (table, field)) {
            return None;
        }
        if !self.respells() {
            return Some(ProfiledChange::as_given(change));
        }
        let (old, new) = (respell_value(&change.old), respell_value(&change.new));
        Some(ProfiledChange { table: self.name(&change.table), field: self.name(&change.field), old, new })
    }

    /// A table's or a field's name, as the profile spells it.
    pub fn name<'a>(&self, name: &'a str) -> Cow<'a, str> {
        if self.respells() { respell_name(name) } else { name.into() }
    }

    #[inline(always)]
    fn drops_any(&self) -> bool {
        self.clock_fields.is_some() || !self.ignore.is_empty()
    }

    fn drops(&self, table: &str, field: &str) -> bool {
        let is_noise = |clock_fields: &Arc<ClockFields>| {
            let (table, field) = (respell_name(table), respell_name(field));
            field.starts_with("sys_") || table.starts_with("wf_") || clock_fields.contains(&table, &field)
        };
        self.clock_fields.as_ref().is_some_and(is_noise) || self.ignores(table, field)
    }

    /// Whether the field with this fingerprint is kept. `names` gives its table and its own name, on a cache miss.
    #[inline(always)]
    pub(crate) fn keeps<'a>(&self, field: u64, names: impl FnOnce() -> (&'a str, &'a str)) -> bool {
        if !self.drops_any() {
            return true;
        }
        let slot = self.keep_cache.get((field >> 32) as usize % KEEP_CACHE_SLOTS);
        match slot.map(|slot| slot.load(Ordering::Relaxed)) {
            Some(known) if known | 1 == field | 1 => known & 1 == 1,
            _ => {
                let (table, name) = names();
                let is_kept = !self.drops(table, name);
                slot.inspect(|slot| slot.store(field & !1 | u64::from(is_kept), Ordering::Relaxed));
                is_kept
            }
        }
    }

    pub fn respells(&self) -> bool {
        self.clock_fields.is_some()
    }

    pub fn ignores(&self, table: &str, field: &str) -> bool {
        if self.ignore.is_empty() {
            return false;
        }
        let names = matched_names(table, field);
        self.ignore.iter().any(|pattern| pattern.matches(&names))
    }
}
