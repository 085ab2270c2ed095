//! What runs are gathered by.

use std::fmt;

use serde::{Serialize, Serializer};

use super::{Field, Parameter, Params, QueryError, QueryValue, RunFilter};
use crate::{RunAbout, UnknownValue};

#[derive(Debug, Clone, Default, PartialEq)]
pub enum GroupBy {
    #[default]
    Method,
    Model,
    Tag(String),
}

impl GroupBy {
    pub fn value_of<'a>(&self, run: &'a RunAbout) -> Option<&'a str> {
        match self {
            Self::Method => run.method.as_deref(),
            Self::Model => run.model.as_deref(),
            Self::Tag(name) => run.tags.get(name.as_str()).map(|value| value.as_str()),
        }
    }

    /// The filter that keeps the runs with `value`.
    pub fn filter(&self, value: &str) -> (RunFilter, String) {
        match self {
            Self::Method => (RunFilter::Method, value.into()),
            Self::Model => (RunFilter::Model, value.into()),
            Self::Tag(name) => (RunFilter::Tag, format!("{name}:{value}")),
        }
    }

    /// Whether `value`, of the filter that [`Self::filter`] gives, is one of this grouping's.
    pub fn is_set_by(&self, value: &str) -> bool {
        !matches!(self, Self::Tag(_)) || value.starts_with(&self.filter("").1)
    }

    /// As a sentence names it.
    pub fn noun(&self) -> &str {
        match self {
            Self::Method => "method",
            Self::Model => "model",
            Self::Tag(name) => name,
        }
    }
}

/// As a query spells it.
impl fmt::Display for GroupBy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", if matches!(self, Self::Tag(_)) { "tag:" } else { "" }, self.noun())
    }
}

impl QueryValue for GroupBy {
    fn from_text(_: &str, text: &str) -> Result<Self, QueryError> {
        match (text, text.strip_prefix("tag:")) {
            ("method", _) => Ok(Self::Method),
            ("model", _) => Ok(Self::Model),
            (_, Some(name)) => Ok(Self::Tag(name.into())),
            _ => Err(UnknownValue::new("group", text, ["method", "model", "tag:NAME"]).into()),
        }
    }

    fn to_text(&self) -> String {
        self.to_string()
    }
}

/// As a required parameter.
impl Field for GroupBy {
    fn read(key: &str, params: &Params) -> Result<Self, QueryError> {
        Self::from_text(key, &String::read(key, params)?)
    }

    fn write(&self, key: &str, params: &mut Params) {
        self.to_text().write(key, params);
    }

    fn describe(parameter: Parameter) -> Vec<Parameter> {
        String::describe(parameter)
    }
}

impl Serialize for GroupBy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
