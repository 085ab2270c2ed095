//! What went wrong here? One sample's truth beside one or several runs' predictions.

mod answers;
mod cascade;
mod details;
mod episode;
mod grid;
mod navigation;
mod raw;
mod steps;
mod values;

use cascadeboard_board::{
    Error, Result, Scope, Status,
    questions::{Case, SampleFacts, SampleQuery},
};
use cascadeboard_model::{Call, Json, Query, RunRef, Trials, ViewQuery, is_inferred};
use cascadeboard_present::{
    sentence,
    words::{self, shortened},
};
use cascadeboard_score::DiffKind;
use leptos::prelude::*;

use self::{
    answers::{AnswerDiff, AnswerDiffCard},
    cascade::{CascadeDiff, CascadeDiffCard},
    details::{DetailCards, Details},
    episode::{EpisodeCards, Episodes},
    navigation::{Navigation, NavigationBar},
};
use super::{
    PageBody, PageData,
    diff_query::{DiffQuery, MOST_RUNS},
    labels::{LabelBar, SampleLabels},
    notes::{Notes, NotesCard},
    wording::Finding,
};
use crate::{
    components::{Caveat, Control},
    context::PageContext,
    downloads::Downloads,
    environment::Medium,
    prerender::Prerender,
};

struct DiffData {
    /// `None` in a report.
    navigation: Option<Navigation>,
    labels: Option<SampleLabels>,
    action: Option<String>,
    diff: SideBySide,
    /// `None` in a report.
    details: Option<Vec<Details>>,
    notes: Notes,
}

enum SideBySide {
    Cascade(CascadeDiff),
    Answers(AnswerDiff),
    Episodes(Episodes),
}

pub fn load(cx: &PageContext) -> Result<PageData> {
    let query = cx.query::<DiffQuery>()?;
    let list = query.listed();
    let listed = cx.board.scope_of_list(&cx.benchmark, &list)?;
    let id = query.sample.clone().map_or_else(|| first_sample(&listed, &list.samples), Ok)?;
    let scope = shown_runs(cx, &query, &listed)?;
    let facts = scope.sample(&id)?;
    let cases = cases(&scope, &facts, query.trial.as_deref())?;

    let subject = subject(cx, &query, &cases);
    let (task, is_site) = (cx.task(), cx.medium == Medium::Site);
    let settled = DiffQuery { sample: Some(id.clone()), ..DiffQuery::default() };
    let data = DiffData {
        navigation: is_site.then(|| Navigation::load(cx, &query, &scope, &facts, &cases)).transpose()?,
        labels: SampleLabels::load(cx, &id, subject.map(|case| &case.run), cx.permalink(&settled.params())),
        action: facts.sample.action.as_ref().filter(|_| !task.truth_is_action()).map(action_line),
        diff: if task.scores_changes() {
            SideBySide::Cascade(CascadeDiff::new(cx, &query, &scope.truth_rows(&facts), &facts, &cases))
        } else if let Some(episodes) = Episodes::of(&facts.sample, &cases).filter(|_| !task.has_truth()) {
            SideBySide::Episodes(episodes)
        } else {
            SideBySide::Answers(AnswerDiff::new(cx, &facts, &cases))
        },
        details: is_site.then(|| Details::all(cx, &facts.sample, &cases)),
        notes: Notes::on_sample(cx, &id, subject_first(subject, &cases)),
    };
    let asked = query.list.view.runs.len();
    let cut = (asked > MOST_RUNS).then(|| {
        Caveat::plain(format!(
            "A diff has room for {MOST_RUNS} of these {asked} runs.{}",
            cx.hint(" Choose among them below.")
        ))
    });
    let finding = Finding::from(finding(&scope, &cases)).with_caveats(cut);
    let page = PageData::new(title(&facts), finding, controls(cx, &cases), data).about(scope.runs());
    let stepper = is_site.then(|| navigation::stepper(cx, &query, &listed, &id)).transpose()?;
    Ok(PageData { stepper, ..page }.settling(&settled))
}

impl PageBody for DiffData {
    fn downloads(&self) -> Downloads<'_> {
        match &self.diff {
            SideBySide::Cascade(_) | SideBySide::Episodes(_) => Downloads::default(),
            SideBySide::Answers(diff) => Downloads::default().tables(&diff.audit_rows),
        }
    }

    fn render(self: Box<Self>) -> AnyView {
        view! { <DiffPage data=*self /> }.prerender()
    }
}

#[component]
fn DiffPage(data: DiffData) -> impl IntoView {
    let DiffData { navigation, labels, action, diff, details, notes } = data;
    let diff = match diff {
        SideBySide::Cascade(diff) => view! { <CascadeDiffCard diff /> }.prerender(),
        SideBySide::Answers(diff) => view! { <AnswerDiffCard diff /> }.prerender(),
        SideBySide::Episodes(episodes) => view! { <EpisodeCards episodes /> }.prerender(),
    };
    view! {
        {navigation.map(|navigation| view! { <NavigationBar navigation /> })}
        {labels.map(|labels| view! { <LabelBar labels /> })}
        {action.map(|action| view! { <pre class="whitespace-pre-wrap wrap-anywhere">{action}</pre> })}
        {diff}
        {details.map(|cards| view! { <DetailCards cards /> })}
        <NotesCard notes />
    }
}

fn first_sample(listed: &Scope, query: &SampleQuery) -> Result<String> {
    let first = listed.samples(query, None, 1, 0)?.samples.into_iter().next();
    first.map(|sample| sample.id).ok_or_else(|| Error::not_found("no sample matches this view", "take away a filter"))
}

/// The run that a note is about at first: the candidate of a comparison, or else the first.
fn subject<'c>(cx: &PageContext, query: &DiffQuery, cases: &'c [Case]) -> Option<&'c Case> {
    let candidate = query.list.samples.candidate.as_ref().and_then(|key| cx.benchmark.find_run(key));
    cases.iter().find(|case| candidate.is_some_and(|run| run.id == case.run.id)).or(cases.first())
}

fn subject_first(subject: Option<&Case>, cases: &[Case]) -> Vec<RunRef> {
    let mut runs: Vec<_> = cases.iter().map(|case| case.run.clone()).filter(|run| !run.is_baseline()).collect();
    runs.sort_by_key(|run| subject.is_none_or(|subject| subject.run != *run));
    runs
}

/// The runs that the address names, or else the best of the list.
fn shown_runs(cx: &PageContext, query: &DiffQuery, listed: &Scope) -> Result<Scope> {
    let runs = match &query.list.view.runs[..] {
        [] => listed.best_first().runs().take(1).map(|run| run.id.to_string()).collect(),
        named => named.iter().take(MOST_RUNS).cloned().collect(),
    };
    cx.board.scope(&cx.benchmark, &ViewQuery { runs, run_filters: Vec::new(), ..cx.view.clone() })
}

/// The first run must have `trial`. Any other run that lacks it shows its first trial.
fn cases(scope: &Scope, facts: &SampleFacts, trial: Option<&str>) -> Result<Vec<Case>> {
    let case = |(index, run): (usize, &RunRef)| match scope.case(facts, &run.id, trial) {
        Err(_) if index > 0 => scope.case(facts, &run.id, None),
        case => case,
    };
    scope.runs().enumerate().map(case).collect()
}

fn controls(cx: &PageContext, cases: &[Case]) -> Vec<Control> {
    let has_ignored = cases.iter().flat_map(|case| &case.rows).any(|row| row.kind == DiffKind::Ignored);
    let switch =
        Control::Switch { name: "ignored", label: "Ignored rows", help: "Show the changes that the profile drops." };
    Control::scoring(cx).into_iter().chain(has_ignored.then_some(switch)).collect()
}

fn title(SampleFacts { sample, steps, .. }: &SampleFacts) -> String {
    match sample.step.zip(steps.last().and_then(|last| last.step)) {
        Some((step, last)) => format!("{} · step {step} of {last}", sample.id),
        None => sample.id.to_string(),
    }
}

fn finding(scope: &Scope, cases: &[Case]) -> String {
    if cases.is_empty() {
        return "There is no run to set beside the truth.".into();
    }
    cases.iter().map(|case| case_finding(scope, case)).collect::<Vec<_>>().join("; ") + "."
}

fn case_finding(scope: &Scope, case: &Case) -> String {
    let metric = scope.metric.per_sample();
    let [score, mean] = [&case.scores, &case.sample_scores]
        .map(|scores| words::score(scores.as_ref().and_then(|scores| scores.get(&metric).copied())));
    let name = match (case.trial, case.trials.len()) {
        (Some(trial), trials @ 2..) => {
            let overall = match scope.view.trials {
                Trials::Mean => format!("averages {mean} over"),
                Trials::Any => format!("has {mean} in the best of"),
                Trials::All => format!("has {mean} in the worst of"),
            };
            format!("{} {overall} {trials} trials, and trial {trial}", sentence::name(&case.run))
        }
        _ => sentence::name(&case.run),
    };
    match case.status {
        Status::Absent => format!("{name} does not mention this sample"),
        Status::Failed if case.scores.is_none() => format!("{name} failed, and is left out"),
        Status::Failed => format!("{name} failed, and scores {score}"),
        _ if case.scores.as_ref().is_some_and(|scores| scores.get(&metric).is_none()) => {
            format!("{name} reports no {}", metric.label())
        }
        Status::Answered if metric.is_custom() => format!("{name} reports {} {score}", metric.label()),
        Status::Answered if scope.task().scores_changes() => {
            format!("{name} has {} {score}: {}", metric.label(), cascade::fraction(case, metric))
        }
        Status::Answered => {
            let outcome = episode::outcome(case).map(|outcome| format!(": {outcome}")).unwrap_or_default();
            format!("{name} has {} {score}{outcome}", metric.label())
        }
    }
}

/// The call on one line, with its parameters cut short. The sample's card has all of it.
fn action_line(action: &Json) -> String {
    let line = |call: Call| {
        let given = call.parameters.iter().filter(|(_, value)| value.as_str() != "null");
        let parameters: Vec<_> =
            given.map(|(name, value)| format!("{name} = {}", shortened(value.as_str(), 60))).collect();
        format!("{}({})", call.tool, parameters.join(", "))
    };
    let preface = if is_inferred(action) { "Inferred from the first write: " } else { "" };
    format!("{preface}{}", shortened(&Call::read(action).map_or_else(|| action.text(), line), 420))
}
