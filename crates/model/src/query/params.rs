//! The pairs of a query string or a form, from which typed queries are read.

use crate::{Keyword, UnknownValue};

/// Decoded query parameters, in order. An empty value counts as not given, since that is what a form sends.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Params(Vec<(String, String)>);

impl Params {
    pub fn all(&self, key: &str) -> impl Iterator<Item = &str> {
        self.iter().filter(move |(name, _)| *name == key).map(|(_, value)| value)
    }

    /// The last value stands, so a setting appended to a link overrides the link's own.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.all(key).last()
    }

    pub fn keyword<K: Keyword>(&self, key: &str) -> Result<Option<K>, UnknownValue> {
        self.get(key).map(|text| K::parse(key, text)).transpose()
    }

    pub fn switch(&self, key: &str) -> Result<bool, UnknownValue> {
        match self.get(key) {
            None | Some("false") => Ok(false),
            Some("true") => Ok(true),
            Some(other) => Err(UnknownValue::new(key, other, ["true", "false"])),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    /// The keys that are not among `known`, each once.
    pub fn keys_besides(&self, known: &[&str]) -> Vec<&str> {
        let mut others: Vec<_> = self.iter().map(|(key, _)| key).filter(|key| !known.contains(key)).collect();
        others.sort_unstable();
        others.dedup();
        others
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn push(&mut self, key: &str, value: impl Into<String>) {
        let value = value.into();
        if !value.is_empty() {
            self.0.push((key.into(), value));
        }
    }

    /// These parameters with `key` set to `value` alone.
    pub fn with(self, key: &str, value: impl Into<String>) -> Self {
        self.with_all(key, [value])
    }

    pub fn with_all(self, key: &str, values: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let mut params = self.without(key);
        params.extend(values.into_iter().map(|value| (key, value)));
        params
    }

    pub fn without(mut self, key: &str) -> Self {
        self.0.retain(|(name, _)| name != key);
        self
    }
}

impl<K: AsRef<str>, V: Into<String>> Extend<(K, V)> for Params {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, pairs: I) {
        pairs.into_iter().for_each(|(key, value)| self.push(key.as_ref(), value));
    }
}

impl<K: AsRef<str>, V: Into<String>> FromIterator<(K, V)> for Params {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        let mut params = Self::default();
        params.extend(pairs);
        params
    }
}
