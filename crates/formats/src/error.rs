//! What can be wrong with a file, and where.

use std::{collections::BTreeMap, fmt, sync::Arc};

use cascadeboard_model::{Warning, visible};

#[derive(Debug, Clone, PartialEq)]
pub enum Place {
    File(Arc<str>),
    /// Lines count from 1.
    Line(Arc<str>, u64),
    /// A part of a file that has no useful lines, such as `step 3` or `sheet "Page 2" row 7`.
    Part(Arc<str>, String),
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(file) => write!(formatter, "{}", visible(file)),
            Self::Line(file, line) => write!(formatter, "{} line {line}", visible(file)),
            Self::Part(file, part) => write!(formatter, "{} {}", visible(file), visible(part)),
        }
    }
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{place}: {cause}")]
pub struct LocatedError {
    pub place: Place,
    pub cause: String,
    /// What to do about it.
    pub help: Option<String>,
    /// The file's headers, when its columns could not be mapped. Otherwise empty.
    pub headers: Vec<String>,
    pub skipping: Skipping,
}

/// What leaving a faulty record out with `--skip-bad` would do. Only the importer advises that flag, and by this.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Skipping {
    #[default]
    Safe,
    /// It would bias the figures, so it is allowed and never advised.
    Harmful,
    /// It would make the other records false, so the import is refused even with the flag.
    Refused,
}

impl LocatedError {
    pub fn new(place: Place, cause: impl Into<String>) -> Self {
        Self { place, cause: cause.into(), help: None, headers: Vec::new(), skipping: Skipping::Safe }
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn with_skipping(self, skipping: Skipping) -> Self {
        Self { skipping, ..self }
    }
}

/// An error that has yet to be given its place in a file.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{cause}")]
pub(crate) struct ParseError {
    pub cause: String,
    pub help: Option<String>,
    pub skipping: Skipping,
}

impl ParseError {
    pub fn new(cause: impl Into<String>, help: impl Into<String>) -> Self {
        Self { cause: cause.into(), help: Some(help.into()), skipping: Skipping::Safe }
    }

    pub fn with_skipping(self, skipping: Skipping) -> Self {
        Self { skipping, ..self }
    }

    pub fn no_records() -> Self {
        Self::new("there are no records in it", "check that the program that wrote it finished")
    }

    /// Names the part of a record that the error is in.
    pub fn within(self, part: impl fmt::Display) -> Self {
        Self { cause: format!("{part}: {}", self.cause), ..self }
    }

    pub fn at(self, place: Place) -> LocatedError {
        LocatedError { help: self.help, skipping: self.skipping, ..LocatedError::new(place, self.cause) }
    }
}

/// Each kind of warning, with how often it arose.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Warnings(BTreeMap<String, usize>);

impl Warnings {
    pub fn add(&mut self, message: &str) {
        self.add_times(message, 1);
    }

    pub fn add_times(&mut self, message: &str, times: usize) {
        match self.0.get_mut(message) {
            Some(count) => *count += times,
            None => _ = self.0.insert(message.into(), times),
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (message, count) in other.0 {
            *self.0.entry(message).or_default() += count;
        }
    }

    pub fn into_list(self) -> Vec<Warning> {
        self.0.into_iter().map(|(message, count)| Warning { message, count }).collect()
    }
}
