//! An opened input: its header, and its records in batches.

use cascadeboard_model::{BenchmarkAbout, RunAbout, Task};

use crate::{Format, KnownBenchmark, LocatedError, Place, Warnings};

/// The most records of a file in a batch. A batch becomes one stored block, so readers also end one after about 2 MiB.
/// A record of a run may hold several predictions or none, so its batch may give more or fewer.
pub const BATCH_RECORDS: usize = 256;

pub struct Reading<T> {
    pub format: Format,
    pub header: Header,
    /// The input holds both the truth and predictions. Read for samples, it may then give one id once for each trial.
    pub combined: bool,
    /// In file order. An error ends the reading and cannot be skipped: a broken stream, or a limit on the whole input.
    pub batches: Batches<T>,
    /// How a table's headers were understood.
    pub columns: Option<Columns>,
    /// The ids went through a batch API, so each also matches the one sample whose [`fold_id`] it equals.
    pub folded_ids: bool,
    /// What [`Self::joining`] does.
    pub(crate) join: Option<Box<Join<T>>>,
}

type Join<T> = dyn FnOnce(Reading<T>, &dyn KnownBenchmark) -> Result<Reading<T>, LocatedError> + Send;

impl<T> Reading<T> {
    pub fn new(format: Format, batches: Batches<T>) -> Self {
        Self {
            format,
            header: Header::default(),
            combined: false,
            batches,
            columns: None,
            folded_ids: false,
            join: None,
        }
    }

    /// The reading of a run, with what only its benchmark can tell.
    pub fn joining(mut self, benchmark: &dyn KnownBenchmark) -> Result<Self, LocatedError> {
        match self.join.take() {
            Some(join) => join(self, benchmark),
            None => Ok(self),
        }
    }
}

pub type Batches<T> = Box<dyn Iterator<Item = Result<Pending<T>, LocatedError>> + Send>;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Columns {
    /// As the file spells them, in its order.
    pub headers: Vec<String>,
    /// Each of our columns that was found, as (ours, theirs).
    pub mapped: Vec<(String, String)>,
}

/// An id as a batch API's `custom_id` can hold it: every character outside `A-Za-z0-9_-` is `_`.
pub fn fold_id(id: &str) -> String {
    id.chars()
        .map(|character| if character.is_ascii_alphanumeric() || character == '-' { character } else { '_' })
        .collect()
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Header {
    pub benchmark_name: Option<String>,
    pub task: Option<Task>,
    pub benchmark: BenchmarkAbout,
    pub run_name: Option<String>,
    pub run: RunAbout,
}

/// Bytes that have been read and are yet to be parsed, so that the caller can parse batches in parallel.
pub struct Pending<T>(Box<Parse<T>>);

type Parse<T> = dyn FnOnce(&mut dyn FnMut(Parsed<T>)) -> Warnings + Send;

/// A record, or why it could not be read. `--skip-bad` leaves the bad ones out.
pub type Parsed<T> = Result<(Place, T), LocatedError>;

impl<T> Pending<T> {
    pub fn new(parse: impl FnOnce(&mut dyn FnMut(Parsed<T>)) -> Warnings + Send + 'static) -> Self {
        Self(Box::new(parse))
    }

    /// Hands each record over as soon as it is parsed.
    pub fn parse_each(self, mut take: impl FnMut(Parsed<T>)) -> Warnings {
        self.0(&mut take)
    }

    pub fn parse(self) -> Batch<T> {
        let mut records = Vec::with_capacity(BATCH_RECORDS);
        let warnings = self.parse_each(|record| records.push(record));
        Batch { records, warnings }
    }
}

#[derive(Debug)]
pub struct Batch<T> {
    pub records: Vec<Parsed<T>>,
    pub warnings: Warnings,
}
