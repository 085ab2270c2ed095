//! Enums that users spell out in URLs, flags and files.

use utoipa::openapi::{ObjectBuilder, RefOr, Schema, Type};

use crate::quoted;

/// An enum with one fixed spelling for each value. Define one with [`keywords!`](crate::keywords).
pub trait Keyword: Copy + PartialEq + 'static {
    const ALL: &'static [Self];

    fn key(self) -> &'static str;

    fn parse(parameter: &str, text: &str) -> Result<Self, UnknownValue> {
        let found = Self::ALL.iter().copied().find(|value| value.key() == text);
        found.ok_or_else(|| UnknownValue::new(parameter, text, Self::ALL.iter().map(|value| value.key())))
    }
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("unknown {parameter} {}", quoted(value))]
pub struct UnknownValue {
    pub parameter: String,
    pub value: String,
    pub known: Vec<String>,
}

impl UnknownValue {
    pub fn new(parameter: &str, value: &str, known: impl IntoIterator<Item = impl ToString>) -> Self {
        let known = known.into_iter().map(|value| value.to_string()).collect();
        Self { parameter: parameter.into(), value: value.into(), known }
    }

    pub fn help(&self) -> String {
        const LISTED: usize = 30;
        let listed: Vec<_> = self.known.iter().take(LISTED).map(|value| crate::visible(value)).collect();
        match self.known.len() {
            0 => format!("there is no {} here to choose", self.parameter),
            all if all > LISTED => format!("known values: {} and {} more", listed.join(", "), all - LISTED),
            _ => format!("known values: {}", listed.join(", ")),
        }
    }
}

/// The schema that [`keywords!`](crate::keywords) derives, for an enum that is defined without it.
pub(crate) fn schema_of_keys(keys: impl Iterator<Item = &'static str>) -> RefOr<Schema> {
    ObjectBuilder::new().schema_type(Type::String).enum_values(Some(keys)).into()
}

/// Defines an enum with its spellings, which serve [`Keyword`], JSON and the OpenAPI document alike.
// A key is matched as `tt`, since utoipa passes over a `literal` fragment and would list the variants' names.
#[macro_export]
macro_rules! keywords {
    ($(#[$meta:meta])* $visibility:vis enum $name:ident { $($(#[$each:meta])* $variant:ident = $key:tt,)+ }) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
        $(#[$meta])*
        $visibility enum $name { $($(#[$each])* #[serde(rename = $key)] $variant,)+ }

        impl $crate::Keyword for $name {
            const ALL: &'static [Self] = &[$(Self::$variant),+];

            fn key(self) -> &'static str {
                match self { $(Self::$variant => $key),+ }
            }
        }
    };
}
