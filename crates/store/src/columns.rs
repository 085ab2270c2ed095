//! How a column becomes a field, for `#[sqlx(try_from = "...")]`.
//!
//! The schema has only text, integers and bytes, and no NULL, so that one SQL text serves both databases.

use cascadeboard_model::{BenchmarkAbout, Keyword, Name, Provenance, RunAbout, RunId, Task};
use serde::{Serialize, de::DeserializeOwned};

use crate::Error;

/// A name, stored as its UTF-8 bytes.
#[derive(sqlx::Type)]
#[sqlx(transparent, no_pg_array)]
pub struct NameBytes(Vec<u8>);

impl TryFrom<NameBytes> for Name {
    type Error = Error;

    fn try_from(NameBytes(bytes): NameBytes) -> Result<Self, Error> {
        str::from_utf8(&bytes).map_err(Error::damaged)?.parse().map_err(Error::damaged)
    }
}

#[derive(sqlx::Type)]
#[sqlx(transparent, no_pg_array)]
pub struct TaskKey(String);

impl TryFrom<TaskKey> for Task {
    type Error = Error;

    fn try_from(TaskKey(key): TaskKey) -> Result<Self, Error> {
        Self::parse("task", &key).map_err(Error::damaged)
    }
}

/// 0 or 1.
#[derive(sqlx::Type)]
#[sqlx(transparent, no_pg_array)]
pub struct Flag(i64);

impl From<Flag> for bool {
    fn from(Flag(number): Flag) -> Self {
        number != 0
    }
}

/// Text that is empty for `None`.
#[derive(sqlx::Type)]
#[sqlx(transparent, no_pg_array)]
pub struct OptionalText(String);

impl From<OptionalText> for Option<String> {
    fn from(OptionalText(text): OptionalText) -> Self {
        Some(text).filter(|text| !text.is_empty())
    }
}

impl From<OptionalText> for Option<RunId> {
    fn from(text: OptionalText) -> Self {
        Option::<String>::from(text).map(Into::into)
    }
}

#[derive(sqlx::Type)]
#[sqlx(transparent, no_pg_array)]
pub struct JsonText(String);

impl JsonText {
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        serde_json::from_str(&self.0).map_err(Error::damaged)
    }
}

/// Lets each type be read from a [`JsonText`]. The orphan rule forbids one `impl` for all of them.
macro_rules! stored_as_json {
    ($($name:ty),+) => {$(
        impl TryFrom<JsonText> for $name {
            type Error = Error;

            fn try_from(text: JsonText) -> Result<Self, Error> {
                text.parse()
            }
        }
    )+};
}
pub(crate) use stored_as_json;

stored_as_json!(BenchmarkAbout, RunAbout, Provenance);

pub fn to_json(value: &impl Serialize) -> Result<String, Error> {
    serde_json::to_string(value).map_err(Error::damaged)
}
