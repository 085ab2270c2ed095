//! A list of samples as a table, with a column for each run.

use cascadeboard_board::{
    Result, Scope, Status,
    questions::{ListedSample, RunOnSample, SampleList, SampleListQuery, Sort},
};
use cascadeboard_model::{Keyword, Page};
use cascadeboard_present::{
    table::{Cell, Look, Table},
    words,
};

use crate::{
    context::{PageContext, SHOWN_RUNS},
    downloads::TableInParts,
    pages::diff_query::{DiffQuery, MOST_RUNS},
};

const NAME: &str = "samples";
const ROWS_AT_ONCE: usize = 2000;

pub struct SampleTable {
    title: &'static str,
    scope: Scope,
    /// What every link to a diff starts from, so that the diff page steps through this list.
    diff: DiffQuery,
}

impl SampleTable {
    pub fn new(title: &'static str, scope: Scope, query: SampleListQuery) -> Self {
        Self { title, scope, diff: DiffQuery::stepping_through(query) }
    }

    pub fn page(&self, cx: &PageContext, list: &SampleList) -> Table {
        self.with_every_column(cx, list).without_empty_columns()
    }

    fn with_every_column(&self, cx: &PageContext, list: &SampleList) -> Table {
        let all = self.scope.runs().len();
        let caption = (all > SHOWN_RUNS)
            .then(|| format!("The mean is over all {all} runs, and the top {SHOWN_RUNS} have a column."));
        let query = &self.diff.list.samples;
        let opened = if query.sort == Sort::Disagreement || query.pair().is_some() { MOST_RUNS } else { 1 };
        let opened: Vec<_> = self.scope.runs().take(opened).map(|run| run.id.as_str()).collect();
        let table = Table::new(NAME, self.title);
        if all > SHOWN_RUNS { table.about("Runs in the mean", all.to_string()) } else { table }
            .captioned(caption.unwrap_or_default())
            .in_fixed_order()
            .columns(["Sample", "Labels", "Split", "Tool", "Truth", "Changes", "Mean"])
            .with_minor(&["Split", "Tool", "Changes"])
            .run_columns(self.scope.runs().take(SHOWN_RUNS))
            .rows(list.samples.iter().map(|sample| self.row(cx, sample, &opened)))
    }

    /// The sample's id opens its diff with the runs in `opened`.
    fn row(&self, cx: &PageContext, sample: &ListedSample, opened: &[&str]) -> Vec<Cell> {
        let task = self.scope.task();
        let keys = [
            Cell::code(&sample.id).link(self.diff_url(cx, sample, opened)),
            Cell::optional(cx.with_notes.then(|| sample.labels.join(", "))),
            Cell::optional(sample.split.as_ref()),
            Cell::code(sample.tool.clone().unwrap_or_default()),
            Cell::optional(sample.truth.as_ref().filter(|_| task.answers_with_class())),
            if task.uses_changes() { Cell::count(sample.changes as usize) } else { Cell::text("") },
            Cell::number(sample.mean.filter(|_| self.scope.runs().len() > 1), words::score),
        ];
        keys.into_iter()
            .chain(sample.runs.iter().map(|run_on_sample| self.score_cell(cx, sample, run_on_sample)))
            .collect()
    }

    fn score_cell(
        &self,
        cx: &PageContext,
        sample: &ListedSample,
        RunOnSample { run, status, scores }: &RunOnSample,
    ) -> Cell {
        let score = scores.as_ref().and_then(|scores| scores.get(&self.scope.metric).copied());
        let cell = match status {
            Status::Answered => Cell::number(score, words::score)
                .look(Look::Heat(score.map_or(0.0, |score| self.scope.range().place_of(score)))),
            Status::Failed => Cell::number(score, |_| "failed".into()).look(Look::Warning),
            Status::Absent => Cell::number(None, |_| "absent".into()).look(Look::Faint),
        };
        cell.status(Some(status.key()))
            .link(self.diff_url(cx, sample, &[&run.id]).filter(|_| *status != Status::Absent))
    }

    /// `None` for a download, which has no links and may have very many rows.
    fn diff_url(&self, cx: &PageContext, sample: &ListedSample, runs: &[&str]) -> Option<String> {
        let query = || self.diff.clone().at(&sample.id).showing(runs);
        cx.wanted.is_none().then(|| cx.page_url(Page::Diff, &query()))
    }
}

impl TableInParts for SampleTable {
    fn name(&self) -> &'static str {
        NAME
    }

    fn parts<'a>(&'a self, cx: &'a PageContext) -> Result<Box<dyn Iterator<Item = Table> + 'a>> {
        // A column that is empty in one part may not be so in the next.
        let part = move |list: SampleList| {
            if list.samples.len() == list.total { self.page(cx, &list) } else { self.with_every_column(cx, &list) }
        };
        Ok(Box::new(self.scope.samples_in_parts(&self.diff.list.samples, ROWS_AT_ONCE, SHOWN_RUNS)?.map(part)))
    }
}
