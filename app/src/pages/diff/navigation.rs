//! What leads from a diff to other samples, trials and runs.

use cascadeboard_board::{
    Result, Scope,
    questions::{Case, SampleFacts, SampleListQuery},
};
use cascadeboard_model::{Page, RunRef, ViewQuery, with_commas};
use leptos::prelude::*;

use super::steps::{StepStrip, Steps};
use crate::{
    components::Stepper,
    context::PageContext,
    islands::{RunLabel, RunLink, RunSwitcher, RunToggle},
    pages::{
        diff_query::{DiffQuery, ListedRuns, MOST_RUNS},
        samples,
        show_all::ShowAll,
    },
    prerender::Prerender,
};

pub struct Navigation {
    steps: Option<StepStrip>,
    /// Each trial's number and address, and whether it is shown.
    trials: Vec<(u32, String, bool)>,
    runs: Vec<RunLink>,
}

impl Navigation {
    /// `scope` has the runs that are shown.
    pub fn load(
        cx: &PageContext,
        query: &DiffQuery,
        scope: &Scope,
        facts: &SampleFacts,
        cases: &[Case],
    ) -> Result<Self> {
        Ok(Self {
            steps: StepStrip::load(scope, facts, |id| sample_url(cx, query, id))?,
            trials: cases.first().map(|case| trials(cx, query, case)).unwrap_or_default(),
            runs: run_links(cx, query, cases)?,
        })
    }
}

/// `listed` is the scope of the list that Previous and Next step through.
pub fn stepper(cx: &PageContext, query: &DiffQuery, listed: &Scope, id: &str) -> Result<Stepper> {
    let neighbours = listed.neighbours(&query.list.samples, id)?;
    let total = with_commas(neighbours.total);
    let (place, list_url) = match neighbours.place {
        Some(place) => (format!("{} of {total}", with_commas(place)), samples::row_url(cx, query.listed(), place)),
        None => (format!("not among the {total} listed"), cx.page_url(Page::Samples, &query.listed())),
    };
    Ok(Stepper {
        previous_url: neighbours.previous.map(|id| sample_url(cx, query, &id)),
        next_url: neighbours.next.map(|id| sample_url(cx, query, &id)),
        place,
        list_url,
    })
}

fn sample_url(cx: &PageContext, query: &DiffQuery, id: &str) -> String {
    cx.here_with(&DiffQuery { sample: Some(id.into()), trial: None, rows: ShowAll(false), ..query.clone() })
}

fn trials(cx: &PageContext, query: &DiffQuery, case: &Case) -> Vec<(u32, String, bool)> {
    let url = |trial: u32| cx.here_with(&DiffQuery { trial: Some(trial.to_string()), ..query.clone() });
    case.trials.iter().map(|&trial| (trial, url(trial), case.trial == Some(trial))).collect()
}

/// Links that show each run in place of those shown, or beside them.
fn run_links(cx: &PageContext, query: &DiffQuery, cases: &[Case]) -> Result<Vec<RunLink>> {
    let shown: Vec<_> = cases.iter().map(|case| case.run.id.as_str()).collect();
    // The list keeps the order that it had, whichever runs are shown next.
    let mut query = DiffQuery { trial: None, ..query.clone() };
    if query.among == ListedRuns::Shown {
        let mut list = SampleListQuery { view: query.readers_view(), ..query.listed() };
        if list.own_runs().is_empty() {
            list.focus.runs = shown.iter().copied().map(Into::into).collect();
        }
        let DiffQuery { list, among, .. } = DiffQuery::stepping_through(list);
        query = DiffQuery { list, among, ..query };
    }
    let offered = cx.board.chosen_runs(&cx.benchmark, &ViewQuery { runs: Vec::new(), ..cx.view.clone() })?;
    let offered = offered.into_iter().map(RunRef::from).chain(cx.benchmark.reference_lines());
    Ok(offered.map(|run| run_link(cx, &query, &shown, &run)).collect())
}

fn run_link(cx: &PageContext, query: &DiffQuery, shown: &[&str], run: &RunRef) -> RunLink {
    let (id, url) = (run.id.as_str(), |runs: &[&str]| cx.here_with(&query.clone().showing(runs)));
    let others: Vec<_> = shown.iter().copied().filter(|other| *other != id).collect();
    let toggle = if shown.contains(&id) {
        (!others.is_empty()).then(|| RunToggle::Remove(url(&others)))
    } else {
        (shown.len() < MOST_RUNS).then(|| RunToggle::Add(url(&[shown, &[id]].concat())))
    };
    RunLink { label: RunLabel::from(run), href: url(&[id]), toggle }
}

/// A choice among steps, trials or runs is offered only if there are several.
#[component]
pub fn NavigationBar(navigation: Navigation) -> impl IntoView {
    let Navigation { steps, trials, runs } = navigation;
    let pill = |(trial, href, is_shown): (u32, String, bool)| {
        view! {
            <a class="pill" href=href aria-current=is_shown.then_some("true") data-swap="">
                {trial}
            </a>
        }
    };
    let trials = (trials.len() > 1).then(|| {
        view! {
            <div class="pills">
                <span>"Trials"</span>
                {trials.into_iter().map(pill).collect_view()}
            </div>
        }
    });
    let switcher = (runs.len() > 1).then(|| view! { <RunSwitcher runs /> });
    view! {
        <nav
            class="flex flex-wrap items-start justify-between gap-x-5 gap-y-2 not-has-[a]:hidden"
            aria-label="Steps and runs"
        >
            {steps.map(|strip| view! { <Steps strip /> })}
            {trials}
            {switcher}
        </nav>
    }
    .prerender()
}
