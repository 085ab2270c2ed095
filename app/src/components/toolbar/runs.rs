//! What the run picker offers.

use std::collections::BTreeSet;

use cascadeboard_board::Result;
use cascadeboard_model::{Keyword, RunFilter, RunRef, ViewQuery, count, natural_order};
use leptos::prelude::*;

use super::choices::{ChoiceGroup, ChoiceGroups};
use crate::{components::RunName, context::PageContext, islands::ChoicePanel, prerender::Prerender};

pub struct RunsData {
    summary: String,
    /// Each with whether it is chosen.
    runs: Vec<(RunRef, bool)>,
    groups: Vec<ChoiceGroup>,
}

impl RunsData {
    /// Offers the runs that "all" stands for, and any other that the view names, such as an archived one.
    pub fn load(cx: &PageContext) -> Result<Self> {
        let benchmark = &cx.benchmark;
        let chosen: Vec<_> = cx.view.runs.iter().filter_map(|key| benchmark.find_run(key)).map(|run| &run.id).collect();
        let all = cx.board.chosen_runs(benchmark, &ViewQuery { pin: cx.view.pin.clone(), ..ViewQuery::default() })?;
        let offered: Vec<_> = benchmark
            .runs
            .iter()
            .filter(|run| all.iter().any(|one| one.id == run.id) || chosen.contains(&&run.id))
            .collect();
        let runs = offered.iter().map(|&run| (RunRef::from(run), chosen.contains(&&run.id)));
        let groups = RunFilter::ALL.iter().filter_map(|&filter| {
            let values: BTreeSet<_> = offered.iter().flat_map(|run| benchmark.run_values(run, filter)).collect();
            let mut values = Vec::from_iter(values);
            values.sort_by(|a, b| natural_order(a, b));
            let group = ChoiceGroup::new(filter, title(filter), values, &cx.view.run_filters);
            group.is_worth_showing(filter == RunFilter::Label).then_some(group)
        });
        let summary = summary(cx.board.chosen_runs(benchmark, &cx.view)?.len(), offered.len());
        Ok(Self { summary, runs: runs.collect(), groups: groups.collect() })
    }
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
    let RunsData { summary, runs, groups } = data;
    let checkbox = |(run, is_chosen): (RunRef, bool)| {
        view! {
            <label>
                <input r#type="checkbox" name="run" value=run.id.to_string() checked=is_chosen />
                <RunName run />
            </label>
        }
    };
    let choices = view! {
        <fieldset>
            <legend>"Runs"</legend>
            <div>{runs.into_iter().map(checkbox).collect_view()}</div>
        </fieldset>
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
