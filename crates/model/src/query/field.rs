//! The types that a query's fields can have.

use super::{Occurrence, Parameter, Params, QueryError, ValueType};
use crate::{Keyword, Metric};

/// One value of one parameter.
pub trait QueryValue: Sized {
    fn value_type() -> ValueType {
        ValueType::Text
    }

    fn from_text(key: &str, text: &str) -> Result<Self, QueryError>;

    fn to_text(&self) -> String;
}

impl QueryValue for String {
    fn from_text(_: &str, text: &str) -> Result<Self, QueryError> {
        Ok(text.into())
    }

    fn to_text(&self) -> String {
        self.clone()
    }
}

impl<K: Keyword> QueryValue for K {
    fn value_type() -> ValueType {
        ValueType::OneOf(K::ALL.iter().map(|value| value.key()).collect())
    }

    fn from_text(key: &str, text: &str) -> Result<Self, QueryError> {
        Ok(K::parse(key, text)?)
    }

    fn to_text(&self) -> String {
        self.key().into()
    }
}

/// Whether a benchmark has the metric is known only from its runs.
impl QueryValue for Metric {
    fn from_text(_: &str, text: &str) -> Result<Self, QueryError> {
        Self::named(text)
            .map_err(|error| QueryError::new(error.to_string(), "the leaderboard has a column for each metric"))
    }

    fn to_text(&self) -> String {
        self.key().into()
    }
}

/// What a query holds for one key: an `Option` or a `Vec` of values, a switch, a keyword with a default, or required text.
pub trait Field: Sized {
    fn read(key: &str, params: &Params) -> Result<Self, QueryError>;

    /// Writes nothing for the default.
    fn write(&self, key: &str, params: &mut Params);

    /// Completes `parameter` with this type's values, and how often it may occur.
    fn describe(parameter: Parameter) -> Vec<Parameter>;
}

impl<T: QueryValue> Field for Option<T> {
    fn read(key: &str, params: &Params) -> Result<Self, QueryError> {
        params.get(key).map(|text| T::from_text(key, text)).transpose()
    }

    fn write(&self, key: &str, params: &mut Params) {
        params.extend(self.iter().map(|value| (key, value.to_text())));
    }

    fn describe(parameter: Parameter) -> Vec<Parameter> {
        vec![Parameter { value_type: T::value_type(), ..parameter }]
    }
}

impl<T: QueryValue> Field for Vec<T> {
    fn read(key: &str, params: &Params) -> Result<Self, QueryError> {
        params.all(key).map(|text| T::from_text(key, text)).collect()
    }

    fn write(&self, key: &str, params: &mut Params) {
        params.extend(self.iter().map(|value| (key, value.to_text())));
    }

    fn describe(parameter: Parameter) -> Vec<Parameter> {
        vec![Parameter { value_type: T::value_type(), occurrence: Occurrence::Repeated, ..parameter }]
    }
}

impl<K: Keyword + Default> Field for K {
    fn read(key: &str, params: &Params) -> Result<Self, QueryError> {
        Option::read(key, params).map(Option::unwrap_or_default)
    }

    fn write(&self, key: &str, params: &mut Params) {
        (*self != K::default()).then_some(*self).write(key, params);
    }

    fn describe(parameter: Parameter) -> Vec<Parameter> {
        Option::<K>::describe(parameter)
    }
}

impl Field for bool {
    fn read(key: &str, params: &Params) -> Result<Self, QueryError> {
        Ok(params.switch(key)?)
    }

    fn write(&self, key: &str, params: &mut Params) {
        params.extend(self.then_some((key, "true")));
    }

    fn describe(parameter: Parameter) -> Vec<Parameter> {
        vec![Parameter { value_type: ValueType::Switch, ..parameter }]
    }
}

impl Field for String {
    fn read(key: &str, params: &Params) -> Result<Self, QueryError> {
        params.get(key).map(Into::into).ok_or_else(|| QueryError::missing(key))
    }

    fn write(&self, key: &str, params: &mut Params) {
        params.push(key, self);
    }

    fn describe(parameter: Parameter) -> Vec<Parameter> {
        vec![Parameter { occurrence: Occurrence::Required, ..parameter }]
    }
}
