//! The form that holds the view. It is a plain GET form, so every choice ends up in the URL.

use std::collections::BTreeSet;

use cascadeboard_board::{Result, RunRef, questions::SampleQuery};
use cascadeboard_model::{Filter, Keyword, Params, Query, RunFilter, Task, count};
use leptos::prelude::*;

use super::{hidden_fields, run_finder, run_name};
use crate::{
    context::PageContext,
    words::{sanitize, shortened},
};

/// A filter with more values than this offers only the first. Any can still be put in the URL.
const MOST_CHOICES: usize = 150;

/// One input of the toolbar.
pub enum Control {
    /// Each option is a value and its label. An empty value is the default.
    Select {
        name: &'static str,
        label: &'static str,
        help: &'static str,
        options: Vec<(String, String)>,
        chosen: String,
    },
    Switch {
        name: &'static str,
        label: &'static str,
        help: &'static str,
    },
    Search,
    /// The picker of runs, for pages about several.
    Runs,
    /// The filters on samples.
    Filters,
}

impl Control {
    const COMMON: Self = Self::Switch {
        name: "common",
        label: "Common samples",
        help: "Keep only the samples that every chosen run has scored.",
    };

    /// The option that is chosen is the one in the URL, or else the first, which must be the default.
    pub fn select<V: Into<String>, L: Into<String>>(
        cx: &PageContext,
        name: &'static str,
        label: &'static str,
        help: &'static str,
        options: impl IntoIterator<Item = (V, L)>,
    ) -> Self {
        let mut options: Vec<(String, String)> =
            options.into_iter().map(|(value, label)| (value.into(), label.into())).collect();
        let default = options.first_mut().map(|(value, _)| std::mem::take(value));
        let chosen = cx.params.get(name).filter(|given| Some(*given) != default.as_deref()).unwrap_or_default().into();
        Self::Select { name, label, help, options, chosen }
    }

    /// A choice of one run. It is always written into the URL, since no run is a lasting default.
    pub fn run<'a>(
        name: &'static str,
        label: &'static str,
        runs: impl IntoIterator<Item = &'a RunRef>,
        chosen: &str,
    ) -> Self {
        let options = runs.into_iter().map(|run| (run.id.to_string(), run.name.clone())).collect();
        Self::Select { name, label, help: "", options, chosen: chosen.into() }
    }

    /// The settings that change how a sample is scored.
    pub fn scoring(cx: &PageContext) -> Vec<Self> {
        let metrics = cx.task().metrics().iter().map(|metric| (metric.key(), cx.metric_label(*metric)));
        let profiles = cx.board.profiles().into_iter().map(|named| (named.name.clone(), named.name));
        let profile_help =
            "raw compares changes as they were logged. content respells values and drops bookkeeping and clock fields.";
        let failed = [("zero", "score 0"), ("skip", "are left out"), ("empty", "count as empty")];
        let mut controls = vec![Self::select(cx, "metric", "Metric", "What a sample's score measures.", metrics)];
        controls.extend(
            (cx.task() == Task::Cascade).then(|| Self::select(cx, "profile", "Profile", profile_help, profiles)),
        );
        controls.push(Self::select(
            cx,
            "failed",
            "Failed calls",
            "A call failed if it gave an error or no readable answer.",
            failed,
        ));
        controls
    }

    /// The controls of a page that sets several runs side by side.
    pub fn of_runs(cx: &PageContext, own: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let rest = [Self::Runs, Self::Filters, Self::COMMON];
        own.into_iter().chain(Self::scoring(cx)).chain(rest).collect()
    }

    /// As [`Self::of_runs`], with the switch for the reference lines.
    pub fn with_baselines(cx: &PageContext, own: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let help =
            "Add two predictors that need no model: \"no change\", and a lookup of what the same tool usually did.";
        let switch =
            (cx.task() == Task::Cascade).then_some(Self::Switch { name: "baselines", label: "Reference lines", help });
        Self::of_runs(cx, own).into_iter().chain(switch).collect()
    }

    fn names(&self) -> Vec<&'static str> {
        match self {
            Self::Select { name, .. } | Self::Switch { name, .. } => vec![name],
            Self::Search => vec!["q"],
            Self::Runs => RunFilter::ALL.iter().map(|filter| filter.key()).chain(["run"]).collect(),
            Self::Filters => Filter::ALL.iter().map(|filter| filter.key()).collect(),
        }
    }
}

pub fn toolbar(cx: &PageContext, mut controls: Vec<Control>) -> Result<AnyView> {
    if controls.is_empty() {
        return Ok(().into_any());
    }
    // The tabs carry it to pages that have no switch of their own, where it would narrow the samples unseen.
    let has = |name| controls.iter().any(|control| control.names().contains(&name));
    if cx.view.common && has(Filter::Split.key()) && !has("common") {
        controls.push(Control::COMMON);
    }
    // A new choice starts a list from its first page.
    let carried = controls.iter().flat_map(Control::names).chain(["after"]).fold(cx.params.clone(), Params::without);
    let inputs = controls.into_iter().map(|control| input(cx, control)).collect::<Result<Vec<_>>>()?;
    Ok(view! {
        <form class="toolbar" method="get" action=cx.at(&cx.below, &Params::default()) data-view aria-label="View">
            {inputs}
            {hidden_fields(&carried)}
            <button class="button without-islands">"Apply"</button>
        </form>
        {chips(cx)}
    }
    .into_any())
}

fn input(cx: &PageContext, control: Control) -> Result<AnyView> {
    Ok(match control {
        Control::Select { name, options, chosen, .. } if options.len() < 2 => hidden_fields(&Params::default().with(name, chosen)),
        Control::Select { name, label, help, options, chosen } => {
            let option = |(value, text): (String, String)| {
                let selected = value == chosen;
                view! { <option value=value selected=selected>{shortened(&text, 44)}</option> }
            };
            view! {
                <label class="control" title=(!help.is_empty()).then_some(help)>
                    <span>{label}</span>
                    <select id=format!("choose-{name}") name=name>{options.into_iter().map(option).collect::<Vec<_>>()}</select>
                </label>
            }
            .into_any()
        }
        Control::Switch { name, label, help } => view! {
            <label class="control switch" title=help>
                <input id=format!("choose-{name}") r#type="checkbox" name=name value="true" checked=cx.params.switch(name)? />
                {label}
            </label>
        }
        .into_any(),
        Control::Search => {
            let search = cx.params.get("q").unwrap_or_default().to_owned();
            view! { <input id="search" r#type="search" name="q" value=search placeholder="Search ids, tools, fields" aria-label="Search" /> }.into_any()
        }
        Control::Runs => run_picker(cx)?,
        Control::Filters => filter_picker(cx)?,
    })
}

fn run_picker(cx: &PageContext) -> Result<AnyView> {
    let benchmark = &cx.benchmark;
    let chosen: Vec<_> = cx.view.runs.iter().filter_map(|key| benchmark.find_run(key)).map(|run| &run.id).collect();
    let pool = cascadeboard_model::ViewQuery { pin: cx.view.pin.clone(), ..Default::default() };
    let pool = cx.board.chosen_runs(benchmark, &pool)?;
    let offered: Vec<_> = benchmark
        .runs
        .iter()
        .filter(|run| pool.iter().any(|one| one.id == run.id) || chosen.contains(&&run.id))
        .collect();
    let boxes =
        offered.iter().map(|run| check_box("run", &run.id, run_name(&RunRef::from(*run)), chosen.contains(&&run.id)));
    let mut groups = vec![run_finder(offered.len()), group("Runs", boxes.collect())];
    for (&filter, title) in RunFilter::ALL.iter().zip(["Method", "Model", "Tag", "Label"]) {
        let values: BTreeSet<_> = offered.iter().flat_map(|run| benchmark.run_values(run, filter)).collect();
        groups.push(choices(
            cx,
            filter.key(),
            title,
            values.into_iter().collect(),
            if filter == RunFilter::Label { 1 } else { 2 },
        ));
    }
    let shown = cx.board.chosen_runs(benchmark, &cx.view)?.len();
    let summary = if shown == offered.len() {
        format!("All {}", count(shown, "run"))
    } else {
        format!("{shown} of {}", count(offered.len(), "run"))
    };
    Ok(popover("runs", if offered.len() == 1 { "1 run".into() } else { summary }, groups))
}

fn filter_picker(cx: &PageContext) -> Result<AnyView> {
    let mut values = cx.benchmark.choices(MOST_CHOICES)?;
    // Trajectories are too many to list: the diff page links to one.
    values.remove(&Filter::Trajectory);
    let titles = ["Split", "World", "Trajectory", "Step", "Tool", "Changes", "Tag", "Label"];
    let groups = Filter::ALL.iter().zip(titles).map(|(filter, title)| {
        choices(
            cx,
            filter.key(),
            title,
            values.remove(filter).unwrap_or_default(),
            if *filter == Filter::Label { 1 } else { 2 },
        )
    });
    let summary = match cx.view.filters.len() {
        0 => "Filter samples".into(),
        filters => count(filters, "filter"),
    };
    Ok(popover("filters", summary, groups.collect()))
}

/// Left out if it has fewer than `least` values and none is chosen.
fn choices(
    cx: &PageContext,
    name: &'static str,
    title: &'static str,
    mut values: Vec<String>,
    least: usize,
) -> AnyView {
    let chosen: Vec<_> = cx.params.all(name).collect();
    let unlisted: Vec<String> =
        chosen.iter().filter(|one| !values.iter().any(|value| value == **one)).map(|one| (*one).into()).collect();
    values.extend(unlisted);
    if values.len() < least && chosen.is_empty() {
        return ().into_any();
    }
    group(
        title,
        values
            .iter()
            .map(|value| check_box(name, value, sanitize(value).into_any(), chosen.contains(&value.as_str())))
            .collect(),
    )
}

fn group(title: &'static str, boxes: Vec<AnyView>) -> AnyView {
    view! { <fieldset><legend>{title}</legend><div>{boxes}</div></fieldset> }.into_any()
}

fn check_box(name: &'static str, value: &str, label: AnyView, checked: bool) -> AnyView {
    view! { <label><input r#type="checkbox" name=name value=value.to_owned() checked=checked />{label}</label> }
        .into_any()
}

fn popover(id: &'static str, summary: String, groups: Vec<AnyView>) -> AnyView {
    view! {
        <details id=format!("choose-{id}") class="popover">
            <summary class="control">{summary}</summary>
            <div class="panel">
                <div class="groups">{groups}</div>
                <footer><span>"With none ticked, all are kept."</span><button class="button primary">"Apply"</button></footer>
            </div>
        </details>
    }
    .into_any()
}

/// What narrows the page, each with a link that takes it away.
fn chips(cx: &PageContext) -> Option<AnyView> {
    // The others have controls of their own.
    let narrows_a_list =
        |key: &str| SampleQuery::keys().into_iter().any(|own| own == key) && !["sort", "q", "status"].contains(&key);
    let narrows =
        |key: &str| Filter::parse("", key).is_ok() || RunFilter::parse("", key).is_ok() || narrows_a_list(key);
    let chip = |(key, value): (&str, &str)| {
        let rest: Params = cx.params.iter().filter(|pair| *pair != (key, value) && pair.0 != "after").collect();
        let text = format!("{}: {}", key.replace('_', " "), shortened(value, 60));
        view! { <a class="chip" href=cx.at(&cx.below, &rest) aria-label=format!("Remove {text}")>{text.clone()}</a> }
    };
    let chips: Vec<_> = cx.params.iter().filter(|(key, _)| narrows(key)).map(chip).collect();
    (!chips.is_empty()).then(|| view! { <div class="mb-4 flex flex-wrap gap-1.5">{chips}</div> }.into_any())
}
