//! The samples behind a figure. A figure's link is made from this value alone, so it opens what the figure counted.

use cascadeboard_model::{Filter, RunId, RunRef, Tier, ViewQuery};

use super::sample_query::{DifferenceRange, Focus, Mistakes, SampleListQuery, SampleQuery, Sort};
use crate::Status;

/// How a figure narrows the view that it was computed in. The default is all of the view's samples and runs.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SampleSet {
    runs: Vec<RunId>,
    filters: Vec<(Filter, String)>,
    query: SampleQuery,
}

impl SampleSet {
    /// A reference line's predictions cannot be opened, so its samples are listed with the view's runs.
    pub fn of(run: &RunRef) -> Self {
        Self { runs: (!run.is_baseline()).then(|| run.id.clone()).into_iter().collect(), ..Self::default() }
    }

    /// Sorted by how far the two runs differ.
    pub fn of_pair(base: &RunRef, candidate: &RunRef) -> Self {
        let query = SampleQuery { sort: Sort::Disagreement, ..SampleQuery::default() };
        Self { runs: vec![base.id.clone(), candidate.id.clone()], filters: Vec::new(), query }
    }

    /// Repeats of one filter are "or".
    pub fn with_filter(mut self, filter: Filter, value: impl Into<String>) -> Self {
        self.filters.push((filter, value.into()));
        self
    }

    pub fn with_status(mut self, status: Status) -> Self {
        self.query.status = Some(status);
        self
    }

    pub fn with_mistakes(mut self, mistakes: Mistakes) -> Self {
        self.query.mistakes = mistakes;
        self
    }

    pub(super) fn with_field(self, table: &str, field: &str) -> Self {
        self.with_mistakes(Mistakes { table: Some(table.into()), field: Some(field.into()), ..Mistakes::default() })
    }

    pub(super) fn with_tier(mut self, tier: Tier) -> Self {
        self.query.tier = Some(tier);
        self
    }

    pub(super) fn with_error(mut self, message: &str) -> Self {
        self.query.error = Some(message.into());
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

    pub(super) fn with_difference(mut self, range: DifferenceRange) -> Self {
        self.query.difference = Some(range);
        self
    }

    /// The query that lists these samples, for a figure that was computed in `view`.
    pub fn within(&self, view: &ViewQuery) -> SampleListQuery {
        let mut view = ViewQuery { baselines: false, ..view.clone() };
        view.filters.retain(|theirs| !self.filters.iter().any(|ours| replaces(ours, theirs)));
        view.filters.extend(self.filters.iter().cloned());

        let mut focus = Focus::default();
        if !self.runs.is_empty() {
            // Under `common` the view's runs decide which samples there are, so they have to stay.
            let runs = if view.common { &mut focus.runs } else { &mut view.runs };
            *runs = self.runs.iter().map(ToString::to_string).collect();
        }
        SampleListQuery { view, focus, samples: self.query.clone() }
    }
}

/// Two values of one filter would be "or", so the figure's replaces the view's. Each tag is a filter of its own.
fn replaces(ours: &(Filter, String), theirs: &(Filter, String)) -> bool {
    ours.0 == theirs.0 && (ours.0 != Filter::Tag || tag_name(&ours.1) == tag_name(&theirs.1))
}

fn tag_name(tag: &str) -> Option<&str> {
    tag.split_once(':').map(|(name, _)| name)
}

#[cfg(test)]
mod tests {
    use cascadeboard_model::{Baseline, Query, RunKind};

    use super::*;
    use crate::Urls;

    fn link(set: SampleSet, view: &str) -> String {
        let view = ViewQuery::parse(&Urls::parse_query(view.as_bytes())).unwrap();
        let params = set.within(&view).params();
        params.iter().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join("&")
    }

    fn run() -> RunRef {
        RunRef { id: "r".into(), name: "R".into(), kind: RunKind::Imported { ordinal: 0 } }
    }

    #[test]
    fn a_slice_replaces_the_views_filter_of_the_same_kind_only() {
        let slice = |filter, value| SampleSet::of(&run()).with_filter(filter, value);
        assert_eq!(link(slice(Filter::World, "a"), "world=a&world=b&step=1"), "run=r&step=1&world=a");
        assert_eq!(link(slice(Filter::Tag, "x:1"), "tag=x:1&tag=x:2&tag=y:1"), "run=r&tag=y:1&tag=x:1");
    }

    #[test]
    fn common_samples_keep_the_runs_that_decide_them() {
        assert_eq!(link(SampleSet::of(&run()), "run=r&run=s"), "run=r");
        assert_eq!(link(SampleSet::of(&run()), "run=r&run=s&common=true"), "common=true&run=r&run=s&focus=r");
    }

    #[test]
    fn a_reference_line_lists_the_views_runs() {
        assert_eq!(link(SampleSet::of(&Baseline::Lookup.into()), "run=s&baselines=true"), "run=s");
    }
}
