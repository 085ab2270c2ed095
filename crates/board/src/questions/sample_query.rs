//! The query behind a list of samples.

use cascadeboard_model::{QueryError, Tier, ViewQuery, keywords, query, query::QueryValue, quoted};
use cascadeboard_score::{FailureClass, Retrieval, TOLERANCE};

use crate::Status;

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
        /// Only samples on which the second `run` minus the first lies in this bin, such as `-0.2..-0.1`.
        difference: Option<DifferenceRange>,
        mistakes: Mistakes,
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

/// A range of differences in score. It includes the end that is further from 0, and not the nearer one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DifferenceRange {
    pub from: f64,
    pub to: f64,
}

impl DifferenceRange {
    pub const REGRESSIONS: Self = Self { from: -1.0, to: 0.0 };
    pub const GAINS: Self = Self { from: 0.0, to: 1.0 };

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
