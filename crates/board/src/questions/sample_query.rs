//! The query behind a list of samples.

use std::sync::Arc;

use cascadeboard_model::{
    Filter, Keyword, MetricRange, QueryError, Tier, ViewQuery, keywords, query, query::QueryValue, quoted,
};
use cascadeboard_score::{FailureClass, Retrieval, TOLERANCE};

use super::{Fix, Streak, Suspicion};
use crate::{Benchmark, Board, Result, Scope, Status, labels::Progress};

query! {
    /// Everything that decides which samples a list has, and their order.
    pub struct SampleListQuery {
        view: ViewQuery,
        focus: Focus,
        samples: SampleQuery,
    }
}

query! {
    pub struct Focus {
        /// Ask about just this run. The others in `run` then only decide the `common` samples.
        "focus" => runs: Vec<String>,
    }
}

query! {
    /// What narrows and orders a list, beyond the view. A condition on a prediction holds if any run meets it.
    pub struct SampleQuery {
        /// The default is `worst`.
        sort: Sort,
        /// Part of an id, a key, a tag, a table or a field.
        "q" => search: Option<String>,
        /// Only samples that have this tier, with that tier's scores.
        tier: Option<Tier>,
        /// Only samples that have this status in some run.
        status: Option<Status>,
        /// Only samples on which some run failed with this message.
        error: Option<String>,
        /// Only samples of this true label or tool.
        truth: Option<String>,
        /// Only samples that some run gave this label or tool.
        predicted: Option<String>,
        /// Only samples on which `candidate` minus `base` lies in this bin, such as `-0.2..-0.1`. Without those two,
        /// the second `run` minus the first.
        difference: Option<DifferenceRange>,
        mistakes: Mistakes,
        /// With `candidate`: list just these two runs, on the samples scored in both.
        base: Option<String>,
        /// See `base`.
        candidate: Option<String>,
        /// Only samples that some run has a score for.
        scored: bool,
        /// Only samples on which a trial of some run failed.
        failed_trial: bool,
        /// With `table` and `field`: only samples that some run's first trial `answered`, or in which all of those
        /// `missed` the field.
        seen: Option<Seen>,
        /// Only samples of this step or an earlier one.
        last_step: Option<LastStep>,
        /// Only samples at which some run's trajectory is `unbroken`, has its `first_break`, or was `broken_earlier`.
        "streak" => streaks: Vec<Streak>,
        /// A filter on this list alone, such as `split:shift`. The tabs of a page do not carry it on.
        "slice" => slices: Vec<SliceFilter>,
        /// Only samples whose score a fix would raise: `table:TABLE`, `field:TABLE.FIELD` or `rule:NAME`.
        fix: Option<Fix>,
        /// Only samples on which `candidate` fares so against `base`.
        progress: Option<Progress>,
        /// Only samples whose truth the health checks doubt for this reason.
        suspect: Option<Suspicion>,
    }
}

query! {
    /// Picks (sample, table, field) triples. Without a class or a retrieval it picks true fields, whatever became of them.
    pub struct Mistakes {
        /// Only fields of this failure class.
        class: Option<FailureClass>,
        /// Only missed fields whose rule met this fate in the trace.
        retrieval: Option<Retrieval>,
        /// Only fields of this table.
        table: Option<String>,
        /// Only fields of this name.
        field: Option<String>,
        /// Only fields that this rule wrote.
        rule: Option<String>,
    }
}

keywords! {
    /// By the mean score over the runs, by the distance between their highest and lowest, or by id.
    #[derive(Default)]
    pub enum Sort {
        #[default]
        Worst = "worst",
        Best = "best",
        Disagreement = "disagreement",
        Id = "id",
    }
}

keywords! {
    pub enum Seen {
        Answered = "answered",
        Missed = "missed",
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct SliceFilter(pub Filter, pub String);

impl QueryValue for SliceFilter {
    fn from_text(key: &str, text: &str) -> Result<Self, QueryError> {
        let malformed = || QueryError::new(format!("{} is not a slice", quoted(text)), "write it like split:shift");
        let (filter, value) = text.split_once(':').ok_or_else(malformed)?;
        Ok(Self(Filter::parse(key, filter)?, value.into()))
    }

    fn to_text(&self) -> String {
        format!("{}:{}", self.0.key(), self.1)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LastStep(pub u32);

impl QueryValue for LastStep {
    fn from_text(_: &str, text: &str) -> Result<Self, QueryError> {
        text.parse()
            .map(Self)
            .map_err(|_| QueryError::new(format!("{} is not a step", quoted(text)), "give a whole number"))
    }

    fn to_text(&self) -> String {
        self.0.to_string()
    }
}

impl SampleQuery {
    /// The base and the candidate.
    pub fn pair(&self) -> Option<[&str; 2]> {
        Some([self.base.as_deref()?, self.candidate.as_deref()?])
    }
}

impl SampleListQuery {
    /// The runs that the list shows in place of the view's. Empty if it shows the view's.
    pub fn own_runs(&self) -> Vec<&str> {
        match self.samples.pair() {
            Some(pair) if self.focus.runs.is_empty() => pair.into(),
            _ => self.focus.runs.iter().map(String::as_str).collect(),
        }
    }
}

impl Board {
    /// Names the two runs of a `difference` that leaves them to the order of its runs, which a form does not keep.
    pub fn with_named_pair(&self, benchmark: &Benchmark, mut list: SampleListQuery) -> Result<SampleListQuery> {
        let SampleQuery { difference, base, candidate, .. } = &mut list.samples;
        if difference.is_some() && base.is_none() && candidate.is_none() {
            let runs = match &list.focus.runs[..] {
                [] if list.view.runs.is_empty() && list.view.pin.is_none() => Vec::new(),
                [] => self.chosen_runs(benchmark, &list.view)?.iter().map(|run| run.id.to_string()).collect(),
                focus => focus.to_vec(),
            };
            (*base, *candidate) = <[String; 2]>::try_from(runs).ok().map(Into::into).unzip();
        }
        Ok(list)
    }

    /// The scope that a list is asked of.
    pub fn scope_of_list(&self, benchmark: &Arc<Benchmark>, list: &SampleListQuery) -> Result<Scope> {
        self.scope_focused(benchmark, &list.view, &list.own_runs())
    }
}

/// A range of differences in score. It includes the end that is further from 0, and not the nearer one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DifferenceRange {
    pub from: f64,
    pub to: f64,
}

impl DifferenceRange {
    pub const NONE: Self = Self { from: 0.0, to: 0.0 };

    /// A round number that no difference in a metric exceeds.
    pub fn widest(range: MetricRange) -> f64 {
        let power = 10_f64.powf(range.span().log10().floor());
        (range.span() / power).ceil() * power
    }

    pub fn gains(range: MetricRange) -> Self {
        let end = range.merit(Self::widest(range));
        Self { from: end.min(0.0), to: end.max(0.0) }
    }

    pub fn regressions(range: MetricRange) -> Self {
        Self::gains(MetricRange { lower_is_better: !range.lower_is_better, ..range })
    }

    pub(super) fn contains(self, difference: f64) -> bool {
        let Self { from, to } = self;
        let lowest = if from >= 0.0 && to > from { from + TOLERANCE } else { from - TOLERANCE };
        let highest = if to <= 0.0 && to > from { to - TOLERANCE } else { to + TOLERANCE };
        (lowest..=highest).contains(&difference)
    }
}

impl QueryValue for DifferenceRange {
    fn from_text(_: &str, text: &str) -> Result<Self, QueryError> {
        let ends = text.split_once("..").and_then(|(from, to)| from.parse().ok().zip(to.parse().ok()));
        ends.map(|(from, to)| Self { from, to }).ok_or_else(|| {
            QueryError::new(format!("{} is not a range of differences", quoted(text)), "write it like -0.2..-0.1")
        })
    }

    fn to_text(&self) -> String {
        format!("{}..{}", self.from, self.to)
    }
}
