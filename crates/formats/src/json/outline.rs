//! A look at the top of a JSON file, in little memory however large its values are.

use cascadeboard_model::{Json, Text};

use super::scanner::Scanner;
use crate::{
    LocatedError, Warnings, limits,
    source::{Meter, Source},
};

const MOST_KEYS: usize = 1000;

/// The keys of a file's first object, as far as they can be read.
#[derive(Debug, Default)]
pub struct Outline {
    /// Each with whether its value is a list.
    keys: Vec<(Text, bool)>,
}

impl Outline {
    pub fn of(source: &Source, meter: &Meter) -> Result<Self, LocatedError> {
        let mut outline = Self::default();
        // What is wrong with the file is for its reader to say.
        _ = outline.fill(&mut Scanner::new(source.open(&meter.aside())?));
        Ok(outline)
    }

    fn fill(&mut self, scanner: &mut Scanner) -> Result<(), LocatedError> {
        scanner.eat(b'[')?;
        let mut more = scanner.eat(b'{')?;
        while more && let Some(key) = scanner.key()? {
            self.keys.push((key, scanner.peek()? == Some(b'[')));
            more = scanner.skip(limits::RECORD_BYTES)? && self.keys.len() < MOST_KEYS;
        }
        Ok(())
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.keys.iter().map(|(key, _)| key.as_str())
    }

    pub fn has(&self, key: &str) -> bool {
        self.keys().any(|name| name == key)
    }

    pub fn has_any(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.has(key))
    }

    pub fn has_list(&self, key: &str) -> bool {
        self.keys.iter().any(|(name, is_list)| name == key && *is_list)
    }
}

/// The value of `key` in the object that the file starts with.
pub fn member(source: &Source, meter: &Meter, key: &str) -> Result<Option<Json>, LocatedError> {
    let mut scanner = Scanner::new(source.open(&meter.aside())?);
    let mut more = scanner.eat(b'{')?;
    while more && let Some(name) = scanner.key()? {
        if name == key {
            let value = super::compact(&scanner.value()?, &mut Warnings::default());
            return value.map(Some).map_err(|error| error.at(scanner.place()));
        }
        more = scanner.skip(usize::MAX)?;
    }
    Ok(None)
}
