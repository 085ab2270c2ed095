//! The 64-bit numbers by which scoring compares names and values.
//!
//! They are compared only within a sample, where a collision among even a thousand changes has a chance under 1e-13.
//! The diff compares the text itself, and a property test ties the two together.

use std::borrow::Cow;

use cascadeboard_model::{Change, CodedChange};
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    CompiledProfile,
    spelling::{respell_name, respell_value},
};

#[inline]
pub fn fingerprint_of(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}

/// Combines two fingerprints, in this order. Both are as good as random, so an odd multiplier is mixing enough.
#[inline]
fn of_pair(first: u64, second: u64) -> u64 {
    first.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(second)
}

/// A sample's true fields are listed in the order of this number, wherever they are listed.
pub fn field_fingerprint(table: &str, field: &str) -> u64 {
    of_pair(fingerprint_of(table), fingerprint_of(field))
}

/// Most text is the same once respelled, and need not be hashed again.
#[inline]
fn respelled_fingerprint(respelled: Cow<str>, given: &str, of_given: u64) -> u64 {
    if std::ptr::eq(&*respelled, given) { of_given } else { fingerprint_of(&respelled) }
}

/// A change that a profile kept.
#[derive(Debug, Clone, Copy)]
pub struct ChangeHash {
    pub table: u64,
    /// As [`field_fingerprint`] gives it.
    pub field: u64,
    /// The fingerprint of the old and new values together.
    pub values: u64,
    pub change: CodedChange,
}

/// A list of strings with their fingerprints under one profile. A block's changes use each string many times.
pub struct StringHashes<'a> {
    strings: &'a [&'a str],
    profile: &'a CompiledProfile,
    /// Each string's fingerprint as a name, and as a value.
    fingerprints: Vec<[u64; 2]>,
}

impl<'a> StringHashes<'a> {
    pub fn new(strings: &'a [&'a str], profile: &'a CompiledProfile) -> Self {
        let fingerprints_of = |string: &&str| {
            let given = fingerprint_of(string);
            let of_respelled = |respelled| respelled_fingerprint(respelled, string, given);
            if profile.respells() {
                [respell_name(string), respell_value(string)].map(of_respelled)
            } else {
                [given; 2]
            }
        };
        Self { strings, profile, fingerprints: strings.iter().map(fingerprints_of).collect() }
    }

    /// Codes `changes` as a block would, and gives them to `work` with the hashes of their strings.
    pub fn of_changes<R>(
        changes: &[Change],
        profile: &CompiledProfile,
        work: impl FnOnce(&[CodedChange], &StringHashes) -> R,
    ) -> R {
        let parts = changes.iter().flat_map(|change| [&change.table, &change.field, &change.old, &change.new]);
        let strings: Vec<_> = parts.map(|part| part.as_str()).collect();
        let starts = (0..strings.len() as u32).step_by(4);
        let coded: Vec<_> =
            starts.map(|at| CodedChange { table: at, field: at + 1, old: at + 2, new: at + 3 }).collect();
        work(&coded, &StringHashes::new(&strings, profile))
    }

    #[inline]
    pub fn string(&self, position: u32) -> &'a str {
        self.strings[position as usize]
    }

    pub(crate) fn of_value(&self, position: u32) -> u64 {
        self.fingerprints[position as usize][1]
    }

    /// The fingerprint of a change's values once they are respelled, whatever the profile.
    pub(crate) fn respelled(&self, ChangeHash { values, change, .. }: &ChangeHash) -> u64 {
        let of_respelled =
            |value| respelled_fingerprint(respell_value(self.string(value)), self.string(value), self.of_value(value));
        if self.profile.respells() { *values } else { of_pair(of_respelled(change.old), of_respelled(change.new)) }
    }

    /// `None` if the profile drops the change.
    #[inline(always)]
    pub fn hash_change(&self, change: CodedChange) -> Option<ChangeHash> {
        let [table, field] = [change.table, change.field].map(|name| self.fingerprints[name as usize][0]);
        let (field, values) = (of_pair(table, field), of_pair(self.of_value(change.old), self.of_value(change.new)));
        let is_kept = self.profile.keeps(field, || (self.string(change.table), self.string(change.field)));
        is_kept.then_some(ChangeHash { table, field, values, change })
    }
}
