//! What went wrong here? One sample's truth beside one or several runs' predictions.

mod answers;
mod context;
mod graph;
mod rows;
mod tree;
mod values;

use cascadeboard_board::{
    Error, Page, Result, RunRef, Scope, Status,
    questions::{Case, SampleFacts, SampleQuery, Step},
};
use cascadeboard_model::{Call, Keyword, Params, Query, Task, ViewQuery, with_commas};
use leptos::prelude::*;

use super::{
    Content,
    samples::{focused, per_sample},
};
use crate::{
    components::{Control, notes},
    context::PageContext,
    environment::Medium,
    islands::{RunLabel, RunLink, RunSwitcher, RunToggle},
    words::{self, sanitize, shortened},
};

/// More columns than this leave no room for values.
pub const MOST_RUNS: usize = 4;

pub fn page(cx: &PageContext) -> Result<Content> {
    let (listed, query) = (list_scope(cx)?, SampleQuery::parse(&cx.params)?);
    let first_listed =
        || listed.samples(&query, None, 1, 0).map(|list| list.samples.into_iter().next().map(|sample| sample.id));
    let id = cx.params.get("sample").map_or_else(first_listed, |id| Ok(Some(id.into())))?;
    let id = id.ok_or_else(|| Error::not_found("no sample matches this view", "take away a filter"))?;

    let runs = match &cx.view.runs[..] {
        [] => listed.best_first().runs().take(1).map(|run| run.id.to_string()).collect(),
        given => given[..given.len().min(MOST_RUNS)].to_vec(),
    };
    let scope = cx.board.scope(&cx.benchmark, &ViewQuery { runs, run_filters: Vec::new(), ..cx.view.clone() })?;
    let facts = scope.sample(&id)?;
    cx.settle("sample", &id);
    // A trial is asked of the first run. The others show theirs of that number, or else their first.
    let trial = cx.params.get("trial");
    let case = |(index, run): (usize, &RunRef)| match scope.case(&facts, &run.id, trial) {
        Err(_) if index > 0 => scope.case(&facts, &run.id, None),
        case => case,
    };
    let cases = scope.runs().enumerate().map(case).collect::<Result<Vec<_>>>()?;

    let side_by_side = match cx.task() {
        Task::Cascade => rows::cascade(cx, &scope, &facts, &cases)?,
        _ => answers::side_by_side(cx, &facts, &cases),
    };
    let navigation =
        (cx.medium == Medium::Site).then(|| navigation(cx, &listed, &query, &scope, &facts, &cases)).transpose()?;
    let body = view! {
        {navigation}
        {action(&facts).filter(|_| cx.task() != Task::Action)}
        {side_by_side}
        {context::context(cx, &facts, &cases)}
        {notes(cx, cases.first().map(|case| case.run.id.as_str()), Some(&id))}
    };
    let mut controls = Control::scoring(cx);
    let ignores = cases.iter().flat_map(|case| &case.rows).any(|row| row.kind == cascadeboard_score::DiffKind::Ignored);
    controls.extend(ignores.then_some(Control::Switch {
        name: "ignored",
        label: "Ignored rows",
        help: "Show the changes that the profile drops.",
    }));
    Ok(Content::new(title(&facts), finding(&scope, &cases), controls, body))
}

/// The scope of the list that the keys step through: that of the runs in `among`, or else of those shown.
fn list_scope(cx: &PageContext) -> Result<Scope> {
    let runs = match cx.params.all("among").collect::<Vec<_>>()[..] {
        [] => cx.view.runs.clone(),
        ["all"] => Vec::new(),
        ref among => among.iter().map(|run| (*run).to_owned()).collect(),
    };
    focused(cx, cx.board.scope(&cx.benchmark, &ViewQuery { runs, ..cx.view.clone() })?)
}

fn title(SampleFacts { sample, steps, .. }: &SampleFacts) -> String {
    match sample.step.zip(steps.last().and_then(|last| last.step)) {
        Some((step, last)) => format!("{} · step {step} of {last}", sample.id),
        None => sample.id.to_string(),
    }
}

fn finding(scope: &Scope, cases: &[Case]) -> String {
    let metric = per_sample(scope.metric);
    let of_case = |case: &Case| {
        let [score, mean] = [&case.scores, &case.sample_scores]
            .map(|scores| words::score(scores.as_ref().map(|scores| scores[&metric])));
        let name = match (case.trial, case.trials.len()) {
            (Some(trial), trials @ 2..) => {
                format!("{} averages {mean} over {trials} trials, and trial {trial}", case.run.name)
            }
            _ => case.run.name.clone(),
        };
        match case.status {
            Status::Absent => format!("{name} does not mention this sample"),
            Status::Failed if case.scores.is_none() => format!("{name} failed, and is left out"),
            Status::Failed => format!("{name} failed, and scores {score}"),
            Status::Answered if scope.task() != Task::Cascade => format!("{name} has {} {score}", metric.label()),
            Status::Answered => format!("{name} has {} {score}: {}", metric.label(), rows::fraction(case, metric)),
        }
    };
    if cases.is_empty() {
        "There is no run to set beside the truth.".into()
    } else {
        cases.iter().map(of_case).collect::<Vec<_>>().join("; ") + "."
    }
}

/// The call as one line, with its parameters cut short. The context has all of it.
fn action(facts: &SampleFacts) -> Option<AnyView> {
    let action = facts.sample.action.as_ref()?;
    let text = Call::read(action).map_or_else(
        || action.text(),
        |call| {
            let given = call.parameters.iter().filter(|(_, value)| value.as_str() != "null");
            let parameters: Vec<_> =
                given.map(|(name, value)| format!("{name} = {}", shortened(value.as_str(), 60))).collect();
            format!("{}({})", call.tool, parameters.join(", "))
        },
    );
    Some(view! { <pre class="whitespace-pre-wrap wrap-anywhere">{shortened(&text, 420)}</pre> }.into_any())
}

fn navigation(
    cx: &PageContext,
    listed: &Scope,
    query: &SampleQuery,
    scope: &Scope,
    facts: &SampleFacts,
    cases: &[Case],
) -> Result<AnyView> {
    let neighbours = listed.neighbours(query, &facts.sample.id)?;
    let to_sample = |id: &str| cx.here(&[("sample", id), ("trial", ""), ("rows", "")]);
    let stepper = |id: Option<&String>, label: &'static str, key: &'static str| {
        let content = view! { {label}<kbd class="with-islands">{key}</kbd> };
        match id {
            Some(id) => view! { <a class="button" href=to_sample(id) data-key=key>{content}</a> }.into_any(),
            None => view! { <span class="button" aria-disabled="true">{content}</span> }.into_any(),
        }
    };
    let among: Vec<_> = cx.params.all("among").collect();
    let mut to_list = cx.params.clone().without("sample").without("trial").without("among").without("ignored");
    if !among.is_empty() {
        to_list = to_list.with_all("run", among.into_iter().filter(|run| *run != "all"));
    }
    let place = match neighbours.place {
        Some(place) => format!("{} of {}", with_commas(place), with_commas(neighbours.total)),
        None => format!("not among the {} listed", with_commas(neighbours.total)),
    };
    Ok(view! {
        <nav class="flex flex-wrap items-center gap-x-5 gap-y-2" aria-label="Samples and runs">
            <div class="flex items-center gap-2">
                {stepper(neighbours.previous.as_ref(), "Previous", "k")}
                {stepper(neighbours.next.as_ref(), "Next", "j")}
                <a href=cx.at(Page::Samples.key(), &to_list)>{place}</a>
            </div>
            {steps(facts, &to_sample)}
            {trials(cx, cases)}
            {run_switcher(cx, scope)?}
        </nav>
    }
    .into_any())
}

fn steps(facts: &SampleFacts, to_sample: &dyn Fn(&str) -> String) -> Option<AnyView> {
    let current =
        facts.steps.iter().position(|step| step.id == facts.sample.id.as_str()).filter(|_| facts.steps.len() > 1)?;
    let pill = |(index, step): (usize, &Step)| {
        let key = [(index + 1 == current, "["), (index == current + 1, "]")]
            .into_iter()
            .find_map(|(is, key)| is.then_some(key));
        let tip = sanitize(&format!("{}: {}", step.tool.as_ref().unwrap_or(&step.id), words::score(step.score)));
        let label = step.step.map_or(index + 1, |step| step as usize).to_string();
        view! { <a class="pill" href=to_sample(&step.id) title=tip data-key=key aria-current=(index == current).then_some("step")>{label}</a> }
    };
    let pills: Vec<_> = facts.steps.iter().enumerate().skip(current.saturating_sub(12)).take(25).map(pill).collect();
    Some(view! { <div class="pills"><span>"Steps"</span>{pills}<span class="with-islands"><kbd>"["</kbd><kbd>"]"</kbd></span></div> }.into_any())
}

fn trials(cx: &PageContext, cases: &[Case]) -> Option<AnyView> {
    let case = cases.first().filter(|case| case.trials.len() > 1)?;
    let pill = |trial: &u32| {
        view! { <a class="pill" href=cx.here(&[("trial", &trial.to_string())]) aria-current=(case.trial == Some(*trial)).then_some("true")>{*trial}</a> }
    };
    Some(
        view! { <div class="pills"><span>"Trials"</span>{case.trials.iter().map(pill).collect::<Vec<_>>()}</div> }
            .into_any(),
    )
}

/// Links that show another run in place of these, or beside them.
fn run_switcher(cx: &PageContext, scope: &Scope) -> Result<Option<AnyView>> {
    let pool = cx.board.chosen_runs(&cx.benchmark, &ViewQuery { runs: Vec::new(), ..cx.view.clone() })?;
    let current: Vec<_> = scope.runs().map(|run| run.id.as_str()).collect();
    let showing = |runs: Vec<&str>| {
        // The list keeps the order that it had, whichever runs are shown.
        let among = if cx.params.get("among").is_some() { cx.params.all("among").collect() } else { current.clone() };
        let params = Params::with_all(cx.params.clone(), "run", runs).with_all("among", among);
        cx.at(&cx.below, &params.without("trial"))
    };
    let item = |run: &&cascadeboard_board::RunRow| {
        let id = run.id.as_str();
        let toggle = match current.contains(&id) {
            true if current.len() > 1 => {
                Some(RunToggle::Remove(showing(current.iter().copied().filter(|other| *other != id).collect())))
            }
            false if current.len() < MOST_RUNS => Some(RunToggle::Add(showing([&current[..], &[id]].concat()))),
            _ => None,
        };
        RunLink { label: RunLabel::from(&RunRef::from(*run)), href: showing(vec![id]), toggle }
    };
    let runs: Vec<_> = pool.iter().map(item).collect();
    Ok((runs.len() > 1).then(|| view! { <RunSwitcher runs /> }.into_any()))
}
