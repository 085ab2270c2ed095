//! One request for a page of a benchmark: what was asked, and where its links lead.

use std::sync::Arc;

use cascadeboard_board::{Benchmark, Board, Result, Scope, questions::SampleSet};
use cascadeboard_model::{
    Keyword, Metric, OnFailure, Page, Params, Query, RunRef, Task, ViewQuery, query::ProfileName,
};

use crate::environment::{CurrentPage, DOWNLOAD_KEY, Medium};

/// How many runs a chart, or a table with a column a run, can show and still be read.
pub const SHOWN_RUNS: usize = 8;

/// What a page's `load` function is given. Components never see it, so rendering asks the board nothing.
pub struct PageContext<'a> {
    pub board: &'a Board,
    pub benchmark: Arc<Benchmark>,
    /// The path below the benchmark's.
    pub below: String,
    /// Without `download`.
    pub params: Params,
    pub view: ViewQuery,
    pub medium: Medium,
    /// The file name of the table or chart that is wanted in place of the page. A file may hold more rows than a page.
    pub wanted: Option<String>,
}

impl<'a> PageContext<'a> {
    pub fn new(
        board: &'a Board,
        benchmark: Arc<Benchmark>,
        below: &str,
        params: Params,
        medium: Medium,
    ) -> Result<Self> {
        Ok(Self {
            board,
            benchmark,
            below: below.into(),
            view: ViewQuery::parse(&params)?,
            medium,
            wanted: params.get(DOWNLOAD_KEY).map(Into::into),
            params: params.without(DOWNLOAD_KEY),
        })
    }

    pub fn query<Q: Query>(&self) -> Result<Q> {
        Ok(Q::parse(&self.params)?)
    }

    pub fn scope(&self) -> Result<Scope> {
        self.board.scope(&self.benchmark, &self.view)
    }

    pub fn task(&self) -> Task {
        self.benchmark.row.task
    }

    pub fn metric_label(&self, metric: Metric) -> std::borrow::Cow<'static, str> {
        self.task().metric_label(metric)
    }

    pub fn is_simulated(&self) -> bool {
        self.benchmark.row.about.simulated
    }

    pub fn current_page(&self) -> CurrentPage {
        CurrentPage {
            slug: self.benchmark.row.slug.clone(),
            below: self.below.clone(),
            params: self.params.clone(),
            is_simulated: self.is_simulated(),
        }
    }

    /// Another page of this benchmark, with only the parameters of `query`. Pass `&cx.view` to keep the view.
    pub fn page_url(&self, page: Page, query: &impl Query) -> String {
        self.at(page.key(), &query.params())
    }

    /// The list of the samples behind a figure.
    pub fn samples_url(&self, samples: &SampleSet) -> String {
        self.page_url(Page::Samples, &samples.within(&self.view))
    }

    /// This page, as it was asked for.
    pub fn own_url(&self) -> String {
        self.at(&self.below, &self.params)
    }

    /// This page, with the parameters of `query` in place of its own. Those that `Q` does not have stay.
    pub fn here_with<Q: Query>(&self, query: &Q) -> String {
        self.replacing(&Q::keys(), &query.params())
    }

    /// This page, with the choices that it made by itself spelled out.
    pub fn permalink(&self, settled: &Params) -> String {
        self.replacing(&settled.iter().map(|(key, _)| key).collect::<Vec<_>>(), settled)
    }

    fn replacing(&self, keys: &[&str], values: &Params) -> String {
        let kept = self.params.iter().filter(|(key, _)| !keys.contains(key));
        self.at(&self.below, &kept.chain(values.iter()).collect())
    }

    pub fn at(&self, below: &str, params: &Params) -> String {
        self.board.urls.below(&self.benchmark.row.slug, below, params)
    }

    /// `None` for a reference line.
    pub fn run_page(&self, run: &RunRef) -> Option<String> {
        (!run.is_baseline()).then(|| self.board.urls.run(&self.benchmark.row.slug, &run.id, &self.view.params()))
    }

    /// The settings that the figures were computed under, for when they are pasted elsewhere.
    pub fn view_in_words(&self) -> String {
        let view = &self.view;
        let metric = view.metric.unwrap_or(self.task().default_metric());
        let settings = [
            ("benchmark", &*self.benchmark.row.name),
            ("metric", metric.key()),
            ("profile", view.profile_name()),
            ("failed", view.failed.key()),
        ];
        let others = ViewQuery {
            metric: None,
            profile: ProfileName::default(),
            failed: OnFailure::default(),
            baselines: false,
            runs: Vec::new(),
            pin: None,
            run_filters: Vec::new(),
            ..view.clone()
        };
        let of_runs = ViewQuery { run_filters: view.run_filters.clone(), ..ViewQuery::default() };
        let (others, of_runs) = (others.params(), of_runs.params());
        let all = settings.into_iter().chain(others.iter()).chain(of_runs.iter());
        format!("View: {}.", all.map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(", "))
    }

    /// `text`, unless this is a report: it speaks of links or controls, which a report lacks.
    pub fn hint<'t>(&self, text: &'t str) -> &'t str {
        match self.medium {
            Medium::Site => text,
            Medium::Report => "",
        }
    }
}
