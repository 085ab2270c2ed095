//! What can go wrong in the store.

use cascadeboard_model::quoted;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot open the database {place}: {cause}")]
    Open { place: String, cause: String },
    #[error("cannot use the database {place}: {cause}")]
    Unsuitable { place: String, cause: &'static str, help: &'static str },
    #[error("{place} is not a cascadeboard database, and was left untouched")]
    Foreign { place: String },
    #[error(
        "{place} was written by a newer cascadeboard (schema {found}; this one knows {known}), and was left untouched"
    )]
    Newer { place: String, found: i64, known: i64 },
    #[error("{}", describe(.0))]
    Database(#[source] sqlx::Error),
    #[error("the database could not be migrated: {0}")]
    Migration(#[from] sqlx::migrate::MigrateError),
    #[error("stored data is damaged: {0}")]
    Damaged(String),
    #[error("cannot write a temporary file: {0}")]
    Spool(#[from] std::io::Error),
    #[error("a {kind} named {} is already there, with other content", quoted(name))]
    NameTaken { kind: &'static str, name: String },
    #[error("the {0} has just been deleted")]
    Gone(&'static str),
}

impl From<sqlx::Error> for Error {
    /// Unwraps our own error where converting a column raised it.
    fn from(error: sqlx::Error) -> Self {
        match error {
            sqlx::Error::ColumnDecode { index, source } => match source.downcast::<Self>() {
                Ok(own) => *own,
                Err(source) => Self::Database(sqlx::Error::ColumnDecode { index, source }),
            },
            sqlx::Error::Database(cause) if cause.code().is_some_and(|code| code == "11" || code == "XX001") => {
                Self::damaged(cause.message())
            }
            error => Self::Database(error),
        }
    }
}

impl Error {
    pub fn help(&self) -> Option<&'static str> {
        match self {
            Self::Open { .. } | Self::Foreign { .. } => Some("check --database, or CASCADEBOARD_DATABASE"),
            Self::Unsuitable { help, .. } => Some(help),
            Self::Newer { .. } => Some("upgrade cascadeboard"),
            Self::Damaged(_) => {
                Some("`cascadeboard check` names what is damaged; delete that and import it again, or restore a backup")
            }
            Self::Spool(_) => Some("free some disk space, or point TMPDIR at a disk that has some"),
            Self::NameTaken { kind: "benchmark", .. } => Some(
                "stored data never changes: import it with --revises as the next version, or give it another --name",
            ),
            Self::NameTaken { kind: "profile", .. } => Some("a saved profile never changes: choose another name"),
            Self::NameTaken { .. } => {
                Some("stored data never changes: give this one another --name, or rename or delete the old one")
            }
            _ if self.is_full_disk() => Some("free some space on the database's disk, and try again"),
            Self::Database(cause) if is_locked(cause) || is_cut_off(cause) => Some("try again"),
            Self::Database(cause) if is_down(cause) => Some("check that the database is running, and try again"),
            Self::Database(_) | Self::Migration(_) | Self::Gone(_) => None,
        }
    }

    pub(crate) fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }

    /// The store was closed, as it is when the program ends.
    pub fn is_closed(&self) -> bool {
        matches!(self, Self::Database(sqlx::Error::PoolClosed))
    }

    pub(crate) fn is_full_disk(&self) -> bool {
        matches!(self, Self::Database(cause) if is_full_disk(cause))
    }
}

fn describe(error: &sqlx::Error) -> String {
    let cause = error.as_database_error().map_or_else(|| error.to_string(), |error| error.message().into());
    if is_full_disk(error) {
        format!("the database's disk is full, and nothing was stored ({cause})")
    } else if is_locked(error) {
        format!("another write has held the database for too long, and nothing was stored ({cause})")
    } else if is_cut_off(error) {
        format!("this write stood still for too long, so the database ended it, and nothing was stored ({cause})")
    } else if is_down(error) {
        format!("the database is down or cannot be reached ({cause})")
    } else {
        format!("the database failed: {cause}")
    }
}

fn code_is(error: &sqlx::Error, codes: &[&str]) -> bool {
    error.as_database_error().and_then(|error| error.code()).is_some_and(|code| codes.contains(&&*code))
}

/// SQLite's `SQLITE_FULL` and `SQLITE_IOERR_SHMSIZE`, and PostgreSQL's `disk_full`.
fn is_full_disk(error: &sqlx::Error) -> bool {
    code_is(error, &["13", "4874", "53100"])
}

/// The codes are PostgreSQL's `admin_shutdown`, `crash_shutdown` and `cannot_connect_now`.
fn is_down(error: &sqlx::Error) -> bool {
    matches!(error, sqlx::Error::Io(_) | sqlx::Error::PoolTimedOut) || code_is(error, &["57P01", "57P02", "57P03"])
}

/// SQLite's `SQLITE_BUSY`, and PostgreSQL's `lock_not_available`.
fn is_locked(error: &sqlx::Error) -> bool {
    code_is(error, &["5", "55P03"])
}

/// PostgreSQL's `idle_in_transaction_session_timeout`.
fn is_cut_off(error: &sqlx::Error) -> bool {
    code_is(error, &["25P03"])
}

/// SQLite's `SQLITE_CORRUPT`, PostgreSQL's internal errors, and a value that is not of its column's type.
pub(crate) fn is_corruption(error: &sqlx::Error) -> bool {
    matches!(error, sqlx::Error::ColumnDecode { .. }) || code_is(error, &["11", "779", "XX000", "XX001", "XX002"])
}
