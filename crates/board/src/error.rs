//! One error type, which knows its kind and the way out.

use std::fmt;

use cascadeboard_formats::{LocatedError, Skipping};
use cascadeboard_model::{InvalidName, QueryError, UnknownValue, with_commas};
use cascadeboard_store as store;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{message}")]
    Message { kind: ErrorKind, message: String, help: Option<String> },
    #[error("{0}")]
    Refused(Box<Refusal>),
    #[error(transparent)]
    Store(#[from] store::Error),
    #[error("cannot write the output: {0}")]
    Output(#[from] std::io::Error),
}

/// What decides a status code or an exit status.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ErrorKind {
    Invalid,
    NotFound,
    Deleted,
    Conflict,
    /// The caller may not do or see this one thing.
    Forbidden,
    TooLarge,
    /// The database cannot be reached or written.
    Unavailable,
    Internal,
}

impl Error {
    pub fn invalid(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::Message { kind: ErrorKind::Invalid, message: message.into(), help: Some(help.into()) }
    }

    pub fn not_found(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::Message { kind: ErrorKind::NotFound, message: message.into(), help: Some(help.into()) }
    }

    pub fn forbidden(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::Message { kind: ErrorKind::Forbidden, message: message.into(), help: Some(help.into()) }
    }

    pub fn conflict(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::Message { kind: ErrorKind::Conflict, message: message.into(), help: Some(help.into()) }
    }

    pub fn internal(message: impl ToString) -> Self {
        Self::Message { kind: ErrorKind::Internal, message: message.to_string(), help: None }
    }

    pub fn temporary_file(cause: std::io::Error) -> Self {
        store::Error::Spool(cause).into()
    }

    /// Work in the background meets this when the program ends, and it is no fault.
    pub fn is_shutdown(&self) -> bool {
        matches!(self, Self::Store(error) if error.is_closed())
    }

    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Message { kind, .. } => *kind,
            Self::Refused(_) => ErrorKind::Invalid,
            Self::Store(store::Error::NameTaken { .. }) => ErrorKind::Conflict,
            Self::Store(store::Error::Gone(_)) => ErrorKind::Deleted,
            Self::Store(store::Error::Foreign { .. } | store::Error::Newer { .. }) => ErrorKind::Invalid,
            Self::Store(
                store::Error::Database(_)
                | store::Error::Open { .. }
                | store::Error::Unsuitable { .. }
                | store::Error::Spool(_),
            ) => ErrorKind::Unavailable,
            Self::Store(_) | Self::Output(_) => ErrorKind::Internal,
        }
    }

    pub fn help(&self) -> Option<String> {
        match self {
            Self::Message { help, .. } => help.clone(),
            Self::Refused(refusal) => refusal.help(),
            Self::Store(error) => error.help().map(Into::into),
            Self::Output(_) => None,
        }
    }
}

impl From<UnknownValue> for Error {
    fn from(unknown: UnknownValue) -> Self {
        Self::invalid(unknown.to_string(), unknown.help())
    }
}

impl From<QueryError> for Error {
    fn from(QueryError { message, help }: QueryError) -> Self {
        Self::invalid(message, help)
    }
}

impl From<InvalidName> for Error {
    fn from(invalid: InvalidName) -> Self {
        Self::invalid(invalid.to_string(), "choose another name")
    }
}

impl From<LocatedError> for Error {
    fn from(fault: LocatedError) -> Self {
        Self::Refused(Box::new(Refusal { skipping: fault.skipping, faults: vec![fault], total: 1, good: 0 }))
    }
}

/// Why an import was refused.
#[derive(Debug, Default)]
pub struct Refusal {
    /// The first ten.
    pub faults: Vec<LocatedError>,
    pub total: usize,
    /// How many records `--skip-bad` would take.
    pub good: usize,
    /// The worst of all the faults.
    pub skipping: Skipping,
}

impl Refusal {
    pub(crate) fn add(&mut self, fault: LocatedError) {
        self.total += 1;
        let is_worst = fault.skipping > self.skipping;
        self.skipping = self.skipping.max(fault.skipping);
        if self.faults.len() < 10 {
            self.faults.push(fault);
        } else if is_worst {
            // It is why the others cannot simply be skipped.
            self.faults[9] = fault;
        }
    }

    fn help(&self) -> Option<String> {
        let skip = (self.good > 0 && self.skipping == Skipping::Safe)
            .then(|| format!("pass --skip-bad to import the other {}", with_commas(self.good)));
        match (
            self.faults.iter().filter(|fault| fault.skipping == self.skipping).find_map(|fault| fault.help.clone()),
            skip,
        ) {
            (Some(mend), Some(skip)) if !mend.contains("--skip-bad") => Some(format!("{mend}, or {skip}")),
            (mend, skip) => mend.or(skip),
        }
    }
}

/// One fault a line.
impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines: Vec<_> = self.faults.iter().map(LocatedError::to_string).collect();
        if self.total > lines.len() {
            lines.push(format!("and {} more", with_commas(self.total - lines.len())));
        }
        formatter.write_str(&lines.join("\n"))
    }
}
