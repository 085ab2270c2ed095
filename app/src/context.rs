//! One request for a page of a benchmark: what was asked, and where its links lead.

use std::{path::Path, sync::Arc, time::Duration};

use cascadeboard_board::{
    Benchmark, Board, Result, Scope,
    questions::{Focus, SampleSet},
};
use cascadeboard_model::{Keyword, Metric, Page, Params, Query, RunRef, Task, ViewQuery};

use crate::environment::{ALL_KEY, CurrentPage, DOWNLOAD_KEY, Medium, ORDER_KEY};

/// How many runs a chart, or a table with a column a run, can show and still be read.
pub const SHOWN_RUNS: usize = 8;
pub const CHECK_PATIENCE: Duration = Duration::from_millis(500);

/// The parameters that are always spelled out, that name runs, or that change no figure.
const NOT_IN_WORDS: [&str; 19] = [
    "metric",
    "profile",
    "failed",
    "run",
    "pin",
    "focus",
    "base",
    "candidate",
    "among",
    "baselines",
    "slices",
    "rows",
    "after",
    "hide",
    "zero",
    "name",
    "edit",
    ORDER_KEY,
    ALL_KEY,
];

/// What a page's `load` function is given. Components never see it, so rendering asks the board nothing.
pub struct PageContext<'a> {
    pub board: &'a Board,
    pub benchmark: Arc<Benchmark>,
    /// The path below the benchmark's.
    pub below: String,
    /// Without `download`.
    pub params: Params,
    /// The keys among `params` that this page does not read.
    pub ignored: Vec<String>,
    /// The reader's own choice, which every link and tab carries on.
    pub view: ViewQuery,
    pub medium: Medium,
    /// The file name of the table or chart that is wanted in place of the page. A file may hold more rows than a page.
    pub wanted: Option<String>,
    /// A CSV file keeps its columns in fixed places, which scripts may rely on.
    pub is_csv: bool,
    /// False for a report that was not asked to have them. Labels go with them.
    pub with_notes: bool,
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
            ignored: Vec::new(),
            medium,
            with_notes: true,
            is_csv: params.get(DOWNLOAD_KEY).is_some_and(|name| Path::new(name).extension() == Some("csv".as_ref())),
            wanted: params.get(DOWNLOAD_KEY).map(Into::into),
            params: params.without(DOWNLOAD_KEY),
        })
    }

    pub fn query<Q: Query>(&self) -> Result<Q> {
        Ok(Q::parse(&self.params)?)
    }

    /// A parameter's value, if this page reads it.
    pub fn given(&self, key: &str) -> Option<&str> {
        self.params.get(key).filter(|_| !self.ignored.iter().any(|ignored| ignored == key))
    }

    pub fn scope(&self) -> Result<Scope> {
        self.board.scope(&self.benchmark, &self.view)
    }

    /// The runs in `focus`, or else the view's, with the best first and in the view's metric alone.
    pub fn focused_scope(&self) -> Result<Scope> {
        let focus = self.query::<Focus>()?;
        Ok(self.board.scope_focused(&self.benchmark, &self.view, &focus.runs)?.in_its_metric().best_first())
    }

    pub fn task(&self) -> Task {
        self.benchmark.row.task
    }

    pub fn metric(&self) -> Metric {
        self.view.metric_for(self.task())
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

    /// The view's parameters, and then those of `query`.
    pub fn view_with(&self, query: &impl Query) -> Params {
        self.view.params().iter().chain(query.params().iter()).collect()
    }

    /// As [`Self::page_url`], unless the reader's share link withholds the page.
    pub fn offered_url(&self, page: Page, query: &impl Query) -> Option<String> {
        self.benchmark.offers(page).then(|| self.page_url(page, query))
    }

    /// The list of the samples behind a figure, if the reader can open it.
    pub fn samples_url(&self, samples: &SampleSet) -> Option<String> {
        // Beside the runs, a reference line is scored on their samples, and a list of it would have all.
        let is_listed_alike =
            |run: &RunRef| self.benchmark.can_name(run) && !(run.is_baseline() && self.view.baselines);
        let can_be_listed = self.benchmark.offers(Page::Samples) && samples.run().is_none_or(is_listed_alike);
        can_be_listed.then(|| self.page_url(Page::Samples, &samples.within(&self.view)))
    }

    /// How many rows the list called `name` may have: `usual`, unless the reader asked for all, or for a download.
    pub fn limit(&self, name: &str, usual: usize) -> usize {
        if self.wanted.is_some() || self.params.all(ALL_KEY).any(|all| all == name) { usize::MAX } else { usual }
    }

    /// How long a check may hold up the page. `None` for a file, which cannot be fetched again once the check is done.
    pub fn patience(&self) -> Option<Duration> {
        self.is_on_screen().then_some(CHECK_PATIENCE)
    }

    pub fn is_on_screen(&self) -> bool {
        self.medium == Medium::Site && self.wanted.is_none()
    }

    /// This page, as it was asked for.
    pub fn own_url(&self) -> String {
        self.at(&self.below, &self.params)
    }

    /// This page, with the parameters of `query` in place of its own. Those that `Q` does not have stay.
    pub fn here_with<Q: Query>(&self, query: &Q) -> String {
        self.replacing(&Q::keys(), &query.params())
    }

    pub fn here_without(&self, keys: &[&str]) -> String {
        self.replacing(keys, &Params::default())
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

    pub fn run_page(&self, run: &RunRef) -> Option<String> {
        self.benchmark
            .can_name(run)
            .then(|| self.board.urls.run(&self.benchmark.row.slug, &run.id, &self.view.params()))
    }

    /// The settings and filters that the figures were computed under, for when they are pasted elsewhere.
    pub fn view_in_words(&self) -> String {
        let view = &self.view;
        let metric = self.metric();
        let settings = [
            ("benchmark", &*self.benchmark.row.name),
            ("metric", metric.key()),
            ("profile", view.profile_name()),
            ("failed", view.failed.key()),
        ];
        let run = |key| Some((key, &*self.benchmark.find_run(self.given(key)?)?.name));
        let is_of_groups = self.below == Page::CompareGroups.key();
        let pair = ["base", "candidate"]
            .into_iter()
            .filter_map(|key| if is_of_groups { Some((key, self.given(key)?)) } else { run(key) });
        let others = self.params.iter().filter(|(key, _)| {
            (!NOT_IN_WORDS.contains(key) || (*key == "rows" && self.below == Page::Table.key()))
                && self.given(key).is_some()
        });
        let all = settings
            .into_iter()
            .chain(pair)
            .chain(others)
            .map(|(key, value)| format!("{key}={}", value.replace('\n', " ")));
        format!("View: {}.", all.collect::<Vec<_>>().join(", "))
    }

    /// `text`, unless this is a report or a download: it speaks of links or controls, which those lack.
    pub fn hint<'t>(&self, text: &'t str) -> &'t str {
        if self.is_on_screen() { text } else { "" }
    }
}
