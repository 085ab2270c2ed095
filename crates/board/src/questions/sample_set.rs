//! The samples behind a figure. A figure's link is made from this value alone, so it opens what the figure counted.

use cascadeboard_model::{Filter, RunRef, Tier, ViewQuery};

use super::sample_query::{
    DifferenceRange, Focus, LastStep, Mistakes, SampleListQuery, SampleQuery, Seen, SliceFilter, Sort,
};
use super::{Fix, Streak, Suspicion};
use crate::{Status, labels::Progress};

/// How a figure narrows the view that it was computed in. The default is all of the view's samples and runs.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SampleSet {
    run: Option<RunRef>,
    query: Box<SampleQuery>,
}

impl SampleSet {
    /// The samples that `run` has a score for.
    pub fn of(run: &RunRef) -> Self {
        Self { run: Some(run.clone()), query: Box::new(SampleQuery { scored: true, ..SampleQuery::default() }) }
    }

    /// The samples scored in both, sorted by how far the two runs differ.
    pub fn of_pair(base: &RunRef, candidate: &RunRef) -> Self {
        let [base, candidate] = [base, candidate].map(|run| Some(run.id.to_string()));
        Self {
            run: None,
            query: Box::new(SampleQuery { sort: Sort::Disagreement, base, candidate, ..SampleQuery::default() }),
        }
    }

    /// Lists `run` alone, whether it has a score for them or not.
    pub(super) fn about(self, run: &RunRef) -> Self {
        Self { run: Some(run.clone()), ..self }
    }

    /// Repeats of one filter are "or".
    pub fn with_filter(mut self, filter: Filter, value: impl Into<String>) -> Self {
        self.query.slices.push(SliceFilter(filter, value.into()));
        self
    }

    /// Whether they are scored or not.
    pub fn with_status(mut self, status: Status) -> Self {
        (self.query.status, self.query.scored) = (Some(status), false);
        self
    }

    pub fn with_mistakes(mut self, mistakes: Mistakes) -> Self {
        self.query.mistakes = mistakes;
        self
    }

    pub fn with_difference(mut self, range: DifferenceRange) -> Self {
        self.query.difference = Some(range);
        self
    }

    pub(crate) fn with_progress(mut self, progress: Progress) -> Self {
        self.query.progress = Some(progress);
        self
    }

    pub(super) fn with_suspicion(mut self, suspicion: Suspicion) -> Self {
        self.query.suspect = Some(suspicion);
        self
    }

    pub(super) fn with_fix(mut self, fix: Fix) -> Self {
        self.query.fix = Some(fix);
        self
    }

    pub(super) fn with_field(self, table: &str, field: &str) -> Self {
        self.with_mistakes(Mistakes { table: Some(table.into()), field: Some(field.into()), ..Mistakes::default() })
    }

    pub(super) fn up_to_step(mut self, step: u32) -> Self {
        self.query.last_step = Some(LastStep(step));
        self
    }

    pub(super) fn with_streaks(mut self, streaks: &[Streak]) -> Self {
        self.query.streaks = streaks.into();
        self
    }

    pub(super) fn with_seen(mut self, seen: Seen) -> Self {
        self.query.seen = Some(seen);
        self
    }

    pub(super) fn with_tier(mut self, tier: Tier) -> Self {
        self.query.tier = Some(tier);
        self
    }

    /// Whether they are scored or not.
    pub(super) fn with_error(mut self, message: &str) -> Self {
        (self.query.error, self.query.scored) = (Some(message.into()), false);
        self
    }

    pub(super) fn with_failed_trial(mut self) -> Self {
        self.query.failed_trial = true;
        self
    }

    pub(super) fn with_truth(mut self, class: &str) -> Self {
        self.query.truth = Some(class.into());
        self
    }

    pub(super) fn with_predicted(mut self, class: &str) -> Self {
        self.query.predicted = Some(class.into());
        self
    }

    /// The one run that they are of.
    pub fn run(&self) -> Option<&RunRef> {
        self.run.as_ref()
    }

    /// The query that lists these samples. It leaves `view` as it is, so that the reader can go back to it by any tab.
    pub fn within(&self, view: &ViewQuery) -> SampleListQuery {
        let focus = Focus { runs: self.run.iter().map(|run| run.id.to_string()).collect() };
        SampleListQuery { view: view.clone(), focus, samples: (*self.query).clone() }
    }
}
