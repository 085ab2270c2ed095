//! Typed queries. One struct parses a query, writes it into links, documents it in OpenAPI and gives the flags.
//!
//! In every query an empty value is absent, the last value stands, and an unknown value lists the known ones.

mod field;
mod grouping;
mod parameter;
mod params;
mod view;

pub use field::{Field, QueryValue};
pub use grouping::GroupBy;
pub use parameter::{Flag, Occurrence, Parameter, ValueType, reordered};
pub use params::Params;
pub use view::{Exclusion, Filter, FilterKey, HorizonMode, OnFailure, ProfileName, RunFilter, Trials, ViewQuery};

use crate::UnknownValue;

/// Define one with [`query!`](crate::query!).
pub trait Query: Sized {
    /// Keys that the query does not have are ignored.
    fn parse(params: &Params) -> Result<Self, QueryError>;

    /// The shortest parameters that parse back to this query.
    fn params(&self) -> Params;

    fn parameters() -> Vec<Parameter>;

    fn keys() -> Vec<&'static str> {
        Self::parameters().iter().map(|parameter| parameter.key).collect()
    }
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct QueryError {
    pub message: String,
    pub help: String,
}

impl QueryError {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), help: help.into() }
    }

    pub fn missing(key: &str) -> Self {
        Self::new(format!("`{key}` is missing"), format!("add {key}= to the query"))
    }
}

impl From<UnknownValue> for QueryError {
    fn from(unknown: UnknownValue) -> Self {
        Self::new(unknown.to_string(), unknown.help())
    }
}

/// Defines a struct with public fields that implements [`Query`], and utoipa's `IntoParams`.
///
/// A field's type is any [`Field`], and its key is its name unless `"key" =>` stands before it. A field whose type is
/// another query stands for all of that query's parameters. A field's doc comment is its description in OpenAPI, and
/// its flag's help unless `#[flag(..)]` calls the methods of [`Flag`] to say otherwise. `#[after("key")]` lists it
/// among the parameters of a query that stands before it.
#[macro_export]
macro_rules! query {
    (@key $field:ident) => { stringify!($field) };
    (@key $field:ident $key:literal) => { $key };
    (
        $(#[$meta:meta])*
        $visibility:vis struct $name:ident {
            $(
                $(#[doc = $doc:literal])*
                $(#[after($after:literal)])?
                $(#[flag($($setting:ident = $value:expr),+)])?
                $($key:literal =>)? $field:ident: $type:ty,
            )+
        }
    ) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Default, PartialEq)]
        $visibility struct $name { $($(#[doc = $doc])* pub $field: $type,)+ }

        impl $crate::Query for $name {
            fn parse(params: &$crate::Params) -> ::std::result::Result<Self, $crate::QueryError> {
                Ok(Self { $($field: $crate::query::Field::read($crate::query!(@key $field $($key)?), params)?,)+ })
            }

            fn params(&self) -> $crate::Params {
                let mut params = $crate::Params::default();
                $crate::query::Field::write(self, "", &mut params);
                params
            }

            fn parameters() -> Vec<$crate::query::Parameter> {
                let mut parameters = Vec::new();
                $(
                    let flag = $crate::query::Flag::default()$($(.$setting($value))+)?;
                    let own = $crate::query::Parameter::new($crate::query!(@key $field $($key)?), concat!($($doc),*), flag);
                    $(let own = $crate::query::Parameter { after: Some($after), ..own };)?
                    parameters.extend(<$type as $crate::query::Field>::describe(own));
                )+
                $crate::query::reordered(parameters, |parameter| parameter.after)
            }
        }

        impl $crate::query::Field for $name {
            fn read(_: &str, params: &$crate::Params) -> ::std::result::Result<Self, $crate::QueryError> {
                $crate::Query::parse(params)
            }

            fn write(&self, _: &str, params: &mut $crate::Params) {
                $($crate::query::Field::write(&self.$field, $crate::query!(@key $field $($key)?), params);)+
            }

            fn describe(_: $crate::query::Parameter) -> Vec<$crate::query::Parameter> {
                <Self as $crate::Query>::parameters()
            }
        }

        impl $crate::utoipa::IntoParams for $name {
            fn into_params(
                _: impl Fn() -> Option<$crate::utoipa::openapi::path::ParameterIn>,
            ) -> Vec<$crate::utoipa::openapi::path::Parameter> {
                <Self as $crate::Query>::parameters().iter().map(Into::into).collect()
            }
        }
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    query! {
        struct Inner {
            /// A switch.
            wide: bool,
        }
    }

    query! {
        struct Example {
            /// Part of a name, in
            /// any `case`.
            "q" => search: Option<String>,
            #[flag(help = "Other words")]
            failed: OnFailure,
            tag: Vec<String>,
            sample: String,
            inner: Inner,
        }
    }

    fn parse(pairs: &[(&str, &str)]) -> Result<Example, QueryError> {
        Example::parse(&pairs.iter().copied().collect())
    }

    #[test]
    fn an_empty_value_is_absent_and_the_last_stands() {
        let pairs = [("q", "a"), ("q", "b"), ("q", ""), ("tag", "x"), ("tag", ""), ("tag", "y"), ("sample", "s")];
        let expected = Example {
            search: Some("b".into()),
            tag: vec!["x".into(), "y".into()],
            sample: "s".into(),
            ..Example::default()
        };
        assert_eq!(parse(&pairs), Ok(expected));
    }

    #[test]
    fn an_unknown_value_lists_the_known_ones() {
        let error = |pair| parse(&[("sample", "s"), pair]).unwrap_err();
        assert_eq!(
            error(("failed", "drop")),
            QueryError::new("unknown failed \"drop\"", "known values: zero, skip, empty")
        );
        assert_eq!(error(("wide", "yes")), QueryError::new("unknown wide \"yes\"", "known values: true, false"));
    }

    #[test]
    fn a_required_parameter_is_named_when_it_is_missing() {
        assert_eq!(parse(&[("sample", "")]), Err(QueryError::new("`sample` is missing", "add sample= to the query")));
    }

    #[test]
    fn links_leave_defaults_out() {
        let query = parse(&[("wide", "true"), ("failed", "zero"), ("other", "1"), ("sample", "s")]).unwrap();
        assert_eq!(query.params().iter().collect::<Vec<_>>(), [("sample", "s"), ("wide", "true")]);
    }

    #[test]
    fn the_struct_documents_its_parameters() {
        assert_eq!(Example::keys(), ["q", "failed", "tag", "sample", "wide"]);
        let parameters = Example::parameters();
        assert_eq!(parameters[0].description, "Part of a name, in any `case`.");
        assert_eq!([0, 1].map(|at| parameters[at].flag_help()), ["Part of a name, in any case", "Other words"]);
        assert_eq!(parameters[1].value_type, ValueType::OneOf(vec!["zero", "skip", "empty"]));
        assert_eq!([2, 3].map(|at| parameters[at].occurrence), [Occurrence::Repeated, Occurrence::Required]);
    }
}
