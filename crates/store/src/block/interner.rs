//! The distinct strings of one part of a block, numbered in the order of their first use.

use std::{hash::BuildHasher, ops::Range};

use foldhash::{HashMap, fast::RandomState};
use hashbrown::{HashTable, hash_table};

#[derive(Default)]
pub struct Interner {
    /// All the strings, one after another.
    pub text: String,
    /// By [`as_number`]. Most names and values are here, where no bytes have to be compared.
    short: HashMap<(u64, u64), u32>,
    /// Each with where it is in `text`.
    long: HashTable<(Range<usize>, u32)>,
    hasher: RandomState,
}

impl Interner {
    pub fn with_capacity(strings: usize) -> Self {
        Self {
            text: String::with_capacity(strings * 16),
            short: HashMap::with_capacity_and_hasher(strings / 2, RandomState::default()),
            long: HashTable::with_capacity(strings / 2),
            hasher: RandomState::default(),
        }
    }

    /// The number of a string that came before. Any other is added, and gives `None`.
    #[inline(always)]
    pub fn find_or_add(&mut self, string: &str) -> Option<u32> {
        match as_number(string.as_bytes()) {
            Some(key) => self.short.get(&key).copied().or_else(|| self.add_short(key, string)),
            None => self.find_or_add_long(string),
        }
    }

    fn next_number(&self) -> u32 {
        (self.short.len() + self.long.len()) as u32
    }

    fn add_short(&mut self, key: (u64, u64), string: &str) -> Option<u32> {
        self.text.push_str(string);
        self.short.insert(key, self.next_number())
    }

    fn find_or_add_long(&mut self, string: &str) -> Option<u32> {
        let (number, Self { text, long, hasher, .. }) = (self.next_number(), self);
        let is_it = |(place, _): &(Range<usize>, u32)| text.as_bytes()[place.clone()] == *string.as_bytes();
        match long.entry(hasher.hash_one(string), is_it, |(place, _)| hasher.hash_one(&text[place.clone()])) {
            hash_table::Entry::Occupied(known) => Some(known.get().1),
            hash_table::Entry::Vacant(room) => {
                room.insert((text.len()..text.len() + string.len(), number));
                text.push_str(string);
                None
            }
        }
    }
}

/// A different number for each string of up to 15 bytes: its length, and two overlapping reads that cover it.
#[inline(always)]
fn as_number(bytes: &[u8]) -> Option<(u64, u64)> {
    let length = bytes.len();
    let (first, last) = match length {
        16.. => return None,
        8.. => (u64::from_le_bytes(*bytes.first_chunk()?), u64::from_le_bytes(*bytes.last_chunk()?) >> 8),
        4.. => (u32::from_le_bytes(*bytes.first_chunk()?).into(), u32::from_le_bytes(*bytes.last_chunk()?).into()),
        1.. => (u16::from_le_bytes([bytes[0], bytes[length / 2]]).into(), bytes[length - 1].into()),
        0 => (0, 0),
    };
    Some((first, last | (length as u64) << 56))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_that_differ_in_one_byte_or_in_length_stay_apart() {
        let with_one = |length: usize, at: usize| (0..length).map(|own| if own == at { 'x' } else { '\0' }).collect();
        let strings: Vec<String> =
            (0..40).flat_map(|length| (0..=length).map(move |at| with_one(length, at))).collect();
        let mut interner = Interner::default();
        assert!(strings.iter().all(|string| interner.find_or_add(string).is_none()));
        assert!((0..).zip(&strings).all(|(number, string)| interner.find_or_add(string) == Some(number)));
        assert_eq!(interner.text, strings.concat());
    }
}
