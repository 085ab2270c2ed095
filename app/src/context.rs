//! One request for a page of a benchmark: what was asked, and where its links lead.

use std::{
    cell::{Cell, RefCell},
    sync::Arc,
};

use cascadeboard_board::{Benchmark, Board, Page, Result, RunRef, Scope};
use cascadeboard_model::{Keyword, Metric, Params, Query, Task, ViewQuery};
use leptos::prelude::*;

use crate::Download;

/// How many runs a chart, or a table with a column a run, can show and still be read.
pub const SHOWN_RUNS: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Medium {
    Site,
    /// A file that opens with no server, and so has no links or forms.
    Report,
}

pub struct PageContext<'a> {
    pub board: &'a Board,
    pub benchmark: Arc<Benchmark>,
    /// The path below the benchmark's.
    pub below: String,
    /// Without `download`.
    pub params: Params,
    pub view: ViewQuery,
    pub medium: Medium,
    /// The file name of the table or chart that is wanted in place of the page.
    pub wanted: Option<String>,
    /// Set by a page that lacks something which is on its way, and should soon be fetched again.
    pub is_unfinished: Cell<bool>,
    settled: RefCell<Params>,
    offered: RefCell<Vec<String>>,
    found: RefCell<Option<Download>>,
}

pub type Changes<'a> = &'a [(&'a str, &'a str)];

/// Each key of `changes` takes the values given there. An empty value removes its key.
fn changed(params: Params, changes: Changes) -> Params {
    let mut params = changes.iter().fold(params, |params, (key, _)| params.without(key));
    params.extend(changes.iter().copied());
    params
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
            wanted: params.get("download").map(Into::into),
            params: params.without("download"),
            is_unfinished: Cell::new(false),
            settled: RefCell::default(),
            offered: RefCell::default(),
            found: RefCell::default(),
        })
    }

    pub fn scope(&self) -> Result<Scope> {
        self.board.scope(&self.benchmark, &self.view)
    }

    pub fn task(&self) -> Task {
        self.benchmark.row.task
    }

    pub fn metric_label(&self, metric: Metric) -> &'static str {
        self.task().metric_label(metric)
    }

    pub fn is_simulated(&self) -> bool {
        self.benchmark.row.about.simulated
    }

    /// This page, with all its parameters.
    pub fn here(&self, changes: Changes) -> String {
        self.at(&self.below, &changed(self.params.clone(), changes))
    }

    /// Records a choice that the page made by itself, so that a link to it does not choose anew.
    pub fn settle(&self, key: &str, value: &str) {
        self.settled.borrow_mut().push(key, value);
    }

    /// This page, with the choices that it made by itself spelled out.
    pub fn permalink(&self) -> String {
        self.here(&self.settled.borrow().iter().collect::<Vec<_>>())
    }

    /// What figures were computed under, for when they are pasted elsewhere.
    pub fn view_in_words(&self) -> String {
        let view = &self.view;
        let metric = view.metric.unwrap_or(self.task().metrics()[0]);
        let settings = [
            ("benchmark", &*self.benchmark.row.name),
            ("metric", metric.key()),
            ("profile", view.profile_name()),
            ("failed", view.failed.key()),
        ];
        let others = view
            .params()
            .without("metric")
            .without("profile")
            .without("failed")
            .without("run")
            .without("pin")
            .without("baselines");
        let all: Vec<_> =
            settings.into_iter().chain(others.iter()).map(|(key, value)| format!("{key}={value}")).collect();
        format!("View: {}.", all.join(", "))
    }

    /// Another page, in the same view.
    pub fn to(&self, page: Page, changes: Changes) -> String {
        self.at(page.key(), &changed(self.view.params(), changes))
    }

    pub fn at(&self, below: &str, params: &Params) -> String {
        self.board.urls.below(&self.benchmark.row.slug, below, params)
    }

    /// `None` for a reference line.
    pub fn run_page(&self, run: &RunRef) -> Option<String> {
        (!run.is_baseline()).then(|| self.board.urls.run(&self.benchmark.row.slug, &run.id, &self.view.params()))
    }

    /// The samples behind a figure of `run`.
    pub fn samples_of(&self, run: &RunRef, changes: Changes) -> String {
        self.samples_behind((!run.is_baseline()).then_some(run.id.as_str()).as_slice(), changes)
    }

    /// The samples behind a figure of these runs, or of the view's if there are none.
    pub fn samples_behind(&self, runs: &[&str], changes: Changes) -> String {
        // Under `common` the other runs decide which samples there are, so they stay, behind these.
        let key = if self.view.common { "focus" } else { "run" };
        let mut params = self.view.params().without("baselines");
        if !runs.is_empty() {
            params = params.with_all(key, runs.iter().copied());
        }
        // A tag narrows the view further, unless it is another value of a tag that the view has.
        let (tags, others): (Vec<_>, Vec<_>) = changes.iter().copied().partition(|(key, _)| *key == "tag");
        for (_, tag) in tags {
            let name = |tag: &str| tag.split_once(':').map(|(name, _)| name.to_owned());
            let kept: Vec<String> =
                params.all("tag").filter(|other| name(other) != name(tag)).map(Into::into).collect();
            params = params.with_all("tag", kept.into_iter().chain([tag.into()]));
        }
        self.at(Page::Samples.key(), &changed(params, &others))
    }

    /// A sentence about links or controls, which a report lacks.
    pub fn hint<'t>(&self, text: &'t str) -> &'t str {
        if self.medium == Medium::Site { text } else { "" }
    }

    /// A link on the site, and plain text in a report.
    pub fn link(&self, href: impl Into<Option<String>>, content: impl IntoAny) -> AnyView {
        match href.into().filter(|_| self.medium == Medium::Site) {
            Some(href) => view! { <a href=href>{content.into_any()}</a> }.into_any(),
            None => content.into_any(),
        }
    }

    /// Left out of a report.
    pub fn on_site(&self, content: impl FnOnce() -> AnyView) -> Option<AnyView> {
        (self.medium == Medium::Site).then(content)
    }

    /// Makes a table or a chart downloadable, and returns its address.
    pub fn offer(&self, file_name: String, media_type: &'static str, content: impl FnOnce() -> String) -> String {
        let href = self.here(&[("download", &file_name)]);
        if self.wanted.as_ref() == Some(&file_name) {
            let file_name = format!("{}-{file_name}", self.benchmark.row.slug);
            self.found.replace(Some(Download { file_name, media_type, content: content() }));
        }
        self.offered.borrow_mut().push(file_name);
        href
    }

    /// The file that was wanted, once the page has been built.
    pub fn download(&self) -> Result<Option<Download>> {
        let Some(wanted) = &self.wanted else { return Ok(None) };
        let unknown = || cascadeboard_model::UnknownValue::new("download", wanted, self.offered.take());
        Ok(Some(self.found.take().ok_or_else(unknown)?))
    }
}
