//! A choice of runs, filters and settings. It lives in the URL.

use crate::{Keyword, Metric, UnknownValue, keywords};

keywords! {
    /// Failed calls score zero by default: leaving them out rewards a predictor for giving up on hard samples.
    #[derive(Default)]
    pub enum OnFailure {
        #[default]
        Zero = "zero",
        Skip = "skip",
        Empty = "empty",
    }
}

keywords! {
    #[derive(Default)]
    pub enum HorizonMode {
        #[default]
        At = "at",
        Upto = "upto",
    }
}

keywords! {
    /// The query parameters that narrow the samples.
    pub enum Filter {
        Split = "split",
        World = "world",
        Trajectory = "trajectory",
        Step = "step",
        Tool = "tool",
        Size = "size",
        Tag = "tag",
        /// A label that a reviewer put on the sample.
        Label = "label",
    }
}

keywords! {
    /// The query parameters that narrow the runs.
    pub enum RunFilter {
        Method = "method",
        Model = "model",
        Tag = "run_tag",
        Label = "run_label",
    }
}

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

    /// The parameters whose keys are among `keys`.
    pub fn only(&self, keys: &[&str]) -> Self {
        self.iter().filter(|(key, _)| keys.contains(key)).collect()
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

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ViewQuery {
    /// `None` is the task's first metric.
    pub metric: Option<Metric>,
    /// `None` is `raw`.
    pub profile: Option<String>,
    pub failed: OnFailure,
    /// Keep only the samples that every chosen run has scored.
    pub common: bool,
    pub mode: HorizonMode,
    /// The split that the others are compared with.
    pub reference: Option<String>,
    /// Add the reference lines, "no change" and "lookup".
    pub baselines: bool,
    /// Ids or names. None means the pinned runs, or else all that are not archived.
    pub runs: Vec<String>,
    /// A short link, whose runs stand for "all".
    pub pin: Option<String>,
    pub run_filters: Vec<(RunFilter, String)>,
    /// Repeats of one filter are "or", different filters "and".
    pub filters: Vec<(Filter, String)>,
}

impl ViewQuery {
    pub fn parse(params: &Params) -> Result<Self, UnknownValue> {
        fn filters<K: Keyword>(params: &Params) -> Vec<(K, String)> {
            K::ALL
                .iter()
                .flat_map(|&filter| params.all(filter.key()).map(move |value| (filter, value.into())))
                .collect()
        }
        Ok(Self {
            metric: params.keyword("metric")?,
            profile: params.get("profile").filter(|name| *name != "raw").map(Into::into),
            failed: params.keyword("failed")?.unwrap_or_default(),
            common: params.switch("common")?,
            mode: params.keyword("mode")?.unwrap_or_default(),
            reference: params.get("reference").map(Into::into),
            runs: params.all("run").map(Into::into).collect(),
            baselines: params.switch("baselines")?,
            pin: params.get("pin").map(Into::into),
            run_filters: filters(params),
            filters: filters(params),
        })
    }

    /// The shortest parameters that parse back to this view.
    pub fn params(&self) -> Params {
        fn unless_default<K: Keyword + Default>(value: K) -> &'static str {
            if value == K::default() { "" } else { value.key() }
        }
        let settings = [
            ("metric", self.metric.map_or("", Keyword::key)),
            ("profile", self.profile.as_deref().unwrap_or_default()),
            ("failed", unless_default(self.failed)),
            ("common", if self.common { "true" } else { "" }),
            ("mode", unless_default(self.mode)),
            ("reference", self.reference.as_deref().unwrap_or_default()),
            ("baselines", if self.baselines { "true" } else { "" }),
            ("pin", self.pin.as_deref().unwrap_or_default()),
        ];
        let run_filters = self.run_filters.iter().map(|(filter, value)| (filter.key(), value.as_str()));
        let filters = self.filters.iter().map(|(filter, value)| (filter.key(), value.as_str()));
        let runs = self.runs.iter().map(|run| ("run", run.as_str()));
        settings.into_iter().chain(filters).chain(run_filters).chain(runs).collect()
    }

    pub fn profile_name(&self) -> &str {
        self.profile.as_deref().unwrap_or("raw")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_view_survives_its_url() {
        let params: Params = [("metric", "strict"), ("failed", "skip"), ("step", "1"), ("step", "2"), ("run", "a b")]
            .into_iter()
            .collect();
        assert_eq!(ViewQuery::parse(&params).unwrap().params(), params);
    }

    #[test]
    fn an_unknown_value_lists_the_known_ones() {
        let error = ViewQuery::parse(&Params::default().with("failed", "drop")).unwrap_err();
        assert_eq!(error.to_string(), "unknown failed \"drop\"");
        assert_eq!(error.help(), "known values: zero, skip, empty");
    }
}
