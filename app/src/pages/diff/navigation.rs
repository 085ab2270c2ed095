//! The bar above a diff, which leads to other samples, steps, trials and runs.

use cascadeboard_board::{
    Result, Scope,
    questions::{Case, SampleFacts, SampleListQuery, Step},
};
use cascadeboard_model::{Page, RunRef, ViewQuery, with_commas};
use cascadeboard_present::words::{self, sanitize};
use leptos::prelude::*;

use crate::{
    context::PageContext,
    islands::{RunLabel, RunLink, RunSwitcher, RunToggle},
    pages::{
        diff_query::{DiffQuery, ListedRuns, MOST_RUNS},
        show_all::ShowAll,
    },
    prerender::Prerender,
};

const MOST_STEPS: usize = 25;

pub struct Navigation {
    previous_url: Option<String>,
    next_url: Option<String>,
    /// The sample's place in the list, in words.
    place: String,
    list_url: String,
    steps: Vec<Pill>,
    trials: Vec<Pill>,
    runs: Vec<RunLink>,
}

/// A link to a step or a trial.
struct Pill {
    label: String,
    href: String,
    tip: Option<String>,
    key: Option<&'static str>,
    /// The value of `aria-current`.
    current: Option<&'static str>,
}

impl Navigation {
    /// `listed` is the scope of the list that Previous and Next step through.
    pub fn load(
        cx: &PageContext,
        query: &DiffQuery,
        listed: &Scope,
        facts: &SampleFacts,
        cases: &[Case],
    ) -> Result<Self> {
        let neighbours = listed.neighbours(&query.list.samples, &facts.sample.id)?;
        let total = with_commas(neighbours.total);
        Ok(Self {
            previous_url: neighbours.previous.map(|id| sample_url(cx, query, &id)),
            next_url: neighbours.next.map(|id| sample_url(cx, query, &id)),
            place: match neighbours.place {
                Some(place) => format!("{} of {total}", with_commas(place)),
                None => format!("not among the {total} listed"),
            },
            list_url: cx.page_url(Page::Samples, &query.listed()),
            steps: steps(cx, query, facts),
            trials: cases.first().map(|case| trials(cx, query, case)).unwrap_or_default(),
            runs: run_links(cx, query, cases)?,
        })
    }
}

fn sample_url(cx: &PageContext, query: &DiffQuery, id: &str) -> String {
    cx.here_with(&DiffQuery { sample: Some(id.into()), trial: None, rows: ShowAll(false), ..query.clone() })
}

/// The steps of the trajectory that are nearest to this sample.
fn steps(cx: &PageContext, query: &DiffQuery, facts: &SampleFacts) -> Vec<Pill> {
    let Some(current) = facts.steps.iter().position(|step| step.id == facts.sample.id.as_str()) else {
        return Vec::new();
    };
    let pill = |(index, step): (usize, &Step)| Pill {
        label: step.step.map_or(index + 1, |step| step as usize).to_string(),
        href: sample_url(cx, query, &step.id),
        tip: Some(sanitize(&format!("{}: {}", step.tool.as_ref().unwrap_or(&step.id), words::score(step.score)))),
        key: (index + 1 == current).then_some("[").or((index == current + 1).then_some("]")),
        current: (index == current).then_some("step"),
    };
    facts.steps.iter().enumerate().skip(current.saturating_sub(MOST_STEPS / 2)).take(MOST_STEPS).map(pill).collect()
}

fn trials(cx: &PageContext, query: &DiffQuery, case: &Case) -> Vec<Pill> {
    let pill = |&trial: &u32| Pill {
        label: trial.to_string(),
        href: cx.here_with(&DiffQuery { trial: Some(trial.to_string()), ..query.clone() }),
        tip: None,
        key: None,
        current: (case.trial == Some(trial)).then_some("true"),
    };
    case.trials.iter().map(pill).collect()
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
    Ok(offered.into_iter().map(|run| run_link(cx, &query, &shown, &run.into())).collect())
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
    let Navigation { previous_url, next_url, place, list_url, steps, trials, runs } = navigation;
    let steps = (steps.len() > 1).then(|| {
        view! {
            <div class="pills">
                <span>"Steps"</span>
                <Pills pills=steps />
                <span class="with-islands">
                    <kbd>"["</kbd>
                    <kbd>"]"</kbd>
                </span>
            </div>
        }
    });
    let trials = (trials.len() > 1).then(|| {
        view! {
            <div class="pills">
                <span>"Trials"</span>
                <Pills pills=trials />
            </div>
        }
    });
    let switcher = (runs.len() > 1).then(|| view! { <RunSwitcher runs /> });
    view! {
        <nav class="flex flex-wrap items-center gap-x-5 gap-y-2" aria-label="Samples and runs">
            <div class="flex items-center gap-2">
                <StepButton href=previous_url label="Previous" shortcut="k" />
                <StepButton href=next_url label="Next" shortcut="j" />
                <a href=list_url>{place}</a>
            </div>
            {steps}
            {trials}
            {switcher}
        </nav>
    }
    .prerender()
}

/// Disabled if there is no `href`.
#[component]
fn StepButton(href: Option<String>, label: &'static str, shortcut: &'static str) -> impl IntoView {
    let content = view! {
        {label}
        <kbd class="with-islands">{shortcut}</kbd>
    };
    match href {
        Some(href) => view! {
            <a class="button" href=href data-key=shortcut>
                {content}
            </a>
        }
        .prerender(),
        None => view! {
            <span class="button" aria-disabled="true">
                {content}
            </span>
        }
        .prerender(),
    }
}

#[component]
fn Pills(pills: Vec<Pill>) -> impl IntoView {
    let pill = |Pill { label, href, tip, key, current }| {
        view! {
            <a class="pill" href=href title=tip data-key=key aria-current=current>
                {label}
            </a>
        }
    };
    pills.into_iter().map(pill).collect_view().prerender()
}
