//! What the run picker offers.

use std::collections::{BTreeSet, HashSet};

use cascadeboard_board::{Result, RunRow};
use cascadeboard_model::{Keyword, RunFilter, RunRef, ViewQuery, count, natural_order};
use leptos::prelude::*;

use super::choices::{ChoiceGroup, ChoiceGroups};
use crate::{
    components::RunName, context::PageContext, environment::ALL_KEY, islands::ChoicePanel, prerender::Prerender,
};

const MOST_LISTED: usize = 200;
/// The name under which a reader asks for the whole list.
const PICKER: &str = "picker";

pub struct RunsData {
    summary: String,
    /// Each with whether it is chosen.
    runs: Vec<(RunRef, bool)>,
    /// If not all are listed: how many are, and the address that lists all.
    cut: Option<(String, String)>,
    groups: Vec<ChoiceGroup>,
}

impl RunsData {
    /// Offers the runs that "all" stands for, and any other that the view names, such as an archived one.
    pub fn load(cx: &PageContext) -> Result<Self> {
        let benchmark = &cx.benchmark;
        let chosen: HashSet<_> =
            cx.view.runs.iter().filter_map(|key| benchmark.find_run(key)).map(|run| &run.id).collect();
        let all = cx.board.chosen_runs(benchmark, &ViewQuery { pin: cx.view.pin.clone(), ..ViewQuery::default() })?;
        let all: HashSet<_> = all.iter().map(|run| &run.id).collect();
        let offered: Vec<_> =
            benchmark.runs.iter().filter(|run| all.contains(&run.id) || chosen.contains(&run.id)).collect();
        let older = offered.len().saturating_sub(cx.limit(PICKER, MOST_LISTED));
        let listed = offered.iter().enumerate().filter(|(place, run)| *place >= older || chosen.contains(&run.id));
        let whole = || cx.at(&cx.below, &cx.params.iter().chain([(ALL_KEY, PICKER)]).collect());
        Ok(Self {
            summary: summary(cx.board.chosen_runs(benchmark, &cx.view)?.len(), offered.len()),
            runs: listed.map(|(_, &run)| (RunRef::from(run), chosen.contains(&run.id))).collect(),
            cut: (older > 0)
                .then(|| (format!("The latest {MOST_LISTED} of {}.", count(offered.len(), "run")), whole())),
            groups: groups(cx, &offered),
        })
    }

    /// `None` if no filter would narrow the runs.
    pub fn of_filters(cx: &PageContext) -> Option<Self> {
        let groups = groups(cx, &Vec::from_iter(&cx.benchmark.runs));
        (!groups.is_empty()).then(|| Self { summary: "Filter runs".into(), runs: Vec::new(), cut: None, groups })
    }
}

/// Among many runs, a tag that measures each of them, such as its loss, is not offered.
fn groups(cx: &PageContext, runs: &[&RunRow]) -> Vec<ChoiceGroup> {
    let benchmark = &cx.benchmark;
    let is_measurement =
        |value: &str| value.split_once(':').is_some_and(|(name, _)| benchmark.run_tags().is_measurement(name));
    let group = |&filter: &RunFilter| {
        let values: BTreeSet<_> = runs.iter().flat_map(|run| benchmark.run_values(run, filter)).collect();
        let is_offered =
            |value: &String| filter != RunFilter::Tag || runs.len() <= MOST_LISTED || !is_measurement(value);
        let mut values: Vec<_> = values.into_iter().filter(is_offered).collect();
        values.sort_by(|a, b| natural_order(a, b));
        let group = ChoiceGroup::new(filter, title(filter), values, &cx.view.run_filters);
        group.is_worth_showing(filter == RunFilter::Label).then_some(group)
    };
    RunFilter::ALL.iter().filter_map(group).collect()
}

fn summary(shown: usize, offered: usize) -> String {
    match offered {
        1 => "1 run".into(),
        _ if shown == offered => format!("All {}", count(shown, "run")),
        _ => format!("{shown} of {}", count(offered, "run")),
    }
}

fn title(filter: RunFilter) -> &'static str {
    match filter {
        RunFilter::Method => "Method",
        RunFilter::Model => "Model",
        RunFilter::Tag => "Tag",
        RunFilter::Label => "Label",
    }
}

#[component]
pub fn Runs(data: RunsData) -> impl IntoView {
    let RunsData { summary, runs, cut, groups } = data;
    let checkbox = |(run, is_chosen): (RunRef, bool)| {
        view! {
            <label>
                <input r#type="checkbox" name="run" value=run.id.to_string() checked=is_chosen />
                <RunName run />
            </label>
        }
    };
    let cut = cut.map(|(text, href)| view! { <p class="mb-1 text-muted">{text}" "<a href=href>"List all"</a></p> });
    let runs = (!runs.is_empty()).then(|| {
        view! {
            <fieldset>
                <legend>"Runs"</legend>
                {cut}
                <div>{runs.into_iter().map(checkbox).collect_view()}</div>
            </fieldset>
        }
    });
    let choices = view! {
        {runs}
        <ChoiceGroups groups />
    }
    .prerender();
    view! {
        <ChoicePanel id="choose-runs" summary search_label="Find a run">
            {choices}
        </ChoicePanel>
    }
    .prerender()
}
