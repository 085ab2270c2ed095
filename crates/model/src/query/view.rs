//! A choice of runs, filters and settings. It lives in the URL.

use super::{Field, Flag, Parameter, Params, QueryError};
use crate::{Keyword, Metric, Task, keywords, query};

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
    /// How the trials of one sample make its score. For scores of 0 and 1, `any` is pass@k and `all` is pass^k.
    #[derive(Default)]
    pub enum Trials {
        #[default]
        Mean = "mean",
        Any = "any",
        All = "all",
    }
}

keywords! {
    #[derive(Default)]
    pub enum HorizonMode {
        #[default]
        At = "at",
        Upto = "upto",
        Unbroken = "unbroken",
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
    /// The opposite of each [`Filter`], in the same order.
    pub enum Exclusion {
        Split = "not_split",
        World = "not_world",
        Trajectory = "not_trajectory",
        Step = "not_step",
        Tool = "not_tool",
        Size = "not_size",
        Tag = "not_tag",
        Label = "not_label",
    }
}

impl Filter {
    pub fn opposite(self) -> Exclusion {
        Exclusion::ALL[self as usize]
    }
}

impl Exclusion {
    pub fn opposite(self) -> Filter {
        Filter::ALL[self as usize]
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

query! {
    /// Runs are named by id or by name. Repeats of one filter are "or", and different filters "and".
    pub struct ViewQuery {
        /// One of the task's metrics, or one that runs report. The default is the task's first.
        #[flag(help = "What ranks the runs [default: the task's first]")]
        metric: Option<Metric>,
        /// `raw` (the default), `content`, or the name of a saved profile.
        #[flag(help = "raw, content, or a saved profile [default: raw]")]
        profile: ProfileName,
        /// How a failed prediction is scored. The default is `zero`.
        #[flag(help = "How a failed prediction is scored [default: zero]")]
        failed: OnFailure,
        /// A sample's score is the `mean` of its trials (the default), its best (`any`, pass@k) or its worst (`all`, pass^k).
        #[flag(help = "Score a sample by the mean of its trials, its best (pass@k) or its worst (pass^k) [default: mean]")]
        trials: Trials,
        /// Keep only the samples that every chosen run has scored.
        common: bool,
        /// Of the horizon. The default is `at`.
        #[flag(help = "The horizon's kind [default: at]")]
        mode: HorizonMode,
        /// The split that the others are compared with.
        #[flag(value_name = "SPLIT")]
        reference: Option<String>,
        /// Add the reference lines, "no change" and "lookup".
        #[flag(listed_after = "common")]
        baselines: bool,
        /// A run's id or name. None means all that are not archived.
        #[flag(help = "A run's name or id; repeat it [default: all that are not archived]")]
        "run" => runs: Vec<String>,
        /// The id of a short link, whose runs stand for all.
        #[flag(help = "Take the runs that this short link pins", value_name = "LINK_ID")]
        pin: Option<String>,
        run_filters: Vec<(RunFilter, String)>,
        filters: Vec<(Filter, String)>,
        exclusions: Vec<(Exclusion, String)>,
    }
}

impl ViewQuery {
    /// The same runs and settings, on all samples.
    pub fn unfiltered(&self) -> Self {
        Self { filters: Vec::new(), exclusions: Vec::new(), common: false, ..self.clone() }
    }

    pub fn metric_for(&self, task: Task) -> Metric {
        self.metric.unwrap_or_else(|| self.default_metric(task))
    }

    pub fn default_metric(&self, task: Task) -> Metric {
        self.built_in_metrics(task).next().unwrap_or(task.default_metric())
    }

    /// A pooled metric has no score for one trial, and so no best or worst trial.
    pub fn built_in_metrics(&self, task: Task) -> impl Iterator<Item = Metric> {
        task.metrics().iter().copied().filter(|metric| self.trials == Trials::Mean || !metric.is_pooled())
    }

    pub fn profile_name(&self) -> &str {
        self.profile.unless_raw().unwrap_or(RAW)
    }
}

const RAW: &str = "raw";

/// The name of a built-in or saved profile. The default is `raw`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ProfileName(Option<String>);

impl ProfileName {
    pub fn unless_raw(&self) -> Option<&str> {
        self.0.as_deref()
    }
}

impl From<&str> for ProfileName {
    fn from(name: &str) -> Self {
        Self((name != RAW).then(|| name.into()))
    }
}

impl Field for ProfileName {
    fn read(key: &str, params: &Params) -> Result<Self, QueryError> {
        Ok(params.get(key).map(Self::from).unwrap_or_default())
    }

    fn write(&self, key: &str, params: &mut Params) {
        self.0.write(key, params);
    }

    fn describe(parameter: Parameter) -> Vec<Parameter> {
        vec![parameter]
    }
}

/// An enum whose values are the keys of repeatable parameters.
pub trait FilterKey: Keyword {
    fn parameter(self) -> Parameter;
}

impl<K: FilterKey> Field for Vec<(K, String)> {
    fn read(_: &str, params: &Params) -> Result<Self, QueryError> {
        let values = |&filter: &K| params.all(filter.key()).map(move |value| (filter, value.into()));
        Ok(K::ALL.iter().flat_map(values).collect())
    }

    fn write(&self, _: &str, params: &mut Params) {
        params.extend(self.iter().map(|(filter, value)| (filter.key(), value)));
    }

    fn describe(_: Parameter) -> Vec<Parameter> {
        K::ALL.iter().flat_map(|filter| Vec::<String>::describe(filter.parameter())).collect()
    }
}

impl FilterKey for Filter {
    fn parameter(self) -> Parameter {
        let (description, flag) = match self {
            Self::Split => (
                "Keep the samples of this split. Repeats of one filter are \"or\", different filters \"and\".",
                Flag::default().help(
                    "Keep the samples of this split; repeats of one filter are \"or\", different filters \"and\"",
                ),
            ),
            Self::World => ("Keep the samples of this world.", Flag::default()),
            Self::Trajectory => ("Keep the samples of this trajectory.", Flag::default()),
            Self::Step => ("Keep the samples of this step.", Flag::default()),
            Self::Tool => ("Keep the samples whose action used this tool.", Flag::default()),
            Self::Size => (
                "Keep the samples with this many changes: `0`, `1-4`, `5-9`, `10-19`, `20-49` or `50+`.",
                Flag::default(),
            ),
            Self::Tag => (
                "Keep the samples with this tag, as `name:value`.",
                Flag::default().help("Keep the samples with this tag").value_name("NAME:VALUE"),
            ),
            Self::Label => ("Keep the samples with this label, in any case.", Flag::default()),
        };
        Parameter::new(self.key(), description, flag)
    }
}

impl FilterKey for Exclusion {
    fn parameter(self) -> Parameter {
        let (description, value_name) = match self {
            Self::Split => ("Leave out the samples of this split.", "SPLIT"),
            Self::World => ("Leave out the samples of this world.", "WORLD"),
            Self::Trajectory => ("Leave out the samples of this trajectory.", "TRAJECTORY"),
            Self::Step => ("Leave out the samples of this step.", "STEP"),
            Self::Tool => ("Leave out the samples whose action used this tool.", "TOOL"),
            Self::Size => ("Leave out the samples with this many changes.", "SIZE"),
            Self::Tag => ("Leave out the samples with this tag.", "NAME:VALUE"),
            Self::Label => ("Leave out the samples with this label.", "LABEL"),
        };
        Parameter::new(self.key(), description, Flag::default().value_name(value_name))
    }
}

impl FilterKey for RunFilter {
    fn parameter(self) -> Parameter {
        let (description, flag) = match self {
            Self::Method => ("Keep the runs of this method.", Flag::default()),
            Self::Model => ("Keep the runs of this model.", Flag::default()),
            Self::Tag => (
                "Keep the runs with this tag, as `name:value`.",
                Flag::default().help("Keep the runs with this tag").value_name("NAME:VALUE"),
            ),
            Self::Label => ("Keep the runs that a note gives this label.", Flag::default().value_name("LABEL")),
        };
        Parameter::new(self.key(), description, flag)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_filter_has_an_opposite_of_its_own_name() {
        for filter in Filter::ALL {
            assert_eq!(filter.opposite().key(), format!("not_{}", filter.key()));
        }
    }
    use crate::Query;

    #[test]
    fn a_view_survives_its_url() {
        let params: Params = [("metric", "strict"), ("failed", "skip"), ("run", "a b"), ("step", "1"), ("step", "2")]
            .into_iter()
            .collect();
        assert_eq!(ViewQuery::parse(&params).unwrap().params(), params);
    }

    #[test]
    fn the_raw_profile_is_the_default() {
        assert_eq!(ViewQuery::parse(&Params::default().with("profile", "raw")), Ok(ViewQuery::default()));
    }
}
