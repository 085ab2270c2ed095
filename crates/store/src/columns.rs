//! How a column becomes a field, for `#[sqlx(try_from = "Stored<...>")]`.
//!
//! The schema has only text, integers and bytes, and no NULL, so that one SQL text serves both databases.

use cascadeboard_model::{BenchmarkAbout, BenchmarkId, Disclosure, Keyword, Name, Provenance, RunAbout, RunId, Task};
use serde::{Serialize, de::DeserializeOwned};
use sqlx::{Database, Decode, Type, error::BoxDynError};

use crate::Error;

/// A field, converted while its column is decoded: `FromRow` keeps a decoder's error, but discards that of a `TryFrom`.
pub struct Stored<T>(pub T);

pub trait FromColumn: Sized {
    type Column;

    fn from_column(column: Self::Column) -> Result<Self, Error>;
}

impl<DB: Database, T: FromColumn<Column: Type<DB>>> Type<DB> for Stored<T> {
    fn type_info() -> DB::TypeInfo {
        T::Column::type_info()
    }

    fn compatible(found: &DB::TypeInfo) -> bool {
        T::Column::compatible(found)
    }
}

impl<'r, DB: Database, T: FromColumn<Column: Decode<'r, DB>>> Decode<'r, DB> for Stored<T> {
    fn decode(value: DB::ValueRef<'r>) -> Result<Self, BoxDynError> {
        Ok(Self(T::from_column(T::Column::decode(value)?)?))
    }
}

/// Declares each field type with how its column is read. The orphan rule forbids one `From` for all of them.
macro_rules! stored {
    ($($field:ty = |$value:ident: $column:ty| $read:expr;)+) => {$(
        impl $crate::columns::FromColumn for $field {
            type Column = $column;

            fn from_column($value: $column) -> Result<Self, $crate::Error> {
                $read
            }
        }

        impl From<$crate::columns::Stored<$field>> for $field {
            fn from(stored: $crate::columns::Stored<$field>) -> Self {
                stored.0
            }
        }
    )+};
}
pub(crate) use stored;

stored! {
    bool = |number: i64| Ok(number != 0);
    Option<String> = |text: String| Ok((!text.is_empty()).then_some(text));
    Option<RunId> = |id: String| Ok((!id.is_empty()).then(|| id.into()));
    Option<BenchmarkId> = |id: String| Ok((!id.is_empty()).then(|| id.into()));
    Disclosure = |key: String| Disclosure::parse("shows", &key).map_err(Error::damaged);
    Name = |bytes: Vec<u8>| str::from_utf8(&bytes).map_err(Error::damaged)?.parse().map_err(Error::damaged);
    Task = |key: String| Task::parse("task", &key).map_err(Error::damaged);
    BenchmarkAbout = |json: String| from_json(&json);
    RunAbout = |json: String| from_json(&json);
    Provenance = |json: String| from_json(&json);
}

pub fn from_json<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
    serde_json::from_str(text).map_err(Error::damaged)
}

pub fn to_json(value: &impl Serialize) -> Result<String, Error> {
    serde_json::to_string(value).map_err(Error::damaged)
}
