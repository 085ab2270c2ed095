//! One turn of an episode: what was considered, what ran, and what came of it.

use cascadeboard_model::{
    Json, Keyword, count,
    episode::{BrokenPolicy, Proposal, Turn, Verdict},
};
use cascadeboard_present::words::{abridged, sanitize, shortened};
use leptos::prelude::*;

use super::changes::{ChangeGrid, ChangeRows};
use crate::{
    components::Folded,
    pages::diff::{
        action_line,
        raw::{RawBlock, RawText},
    },
    prerender::Prerender,
};

pub struct TurnView {
    heading: String,
    call: String,
    /// What the judge made of it, if the action was not revised.
    verdict: Option<&'static str>,
    reasoning: String,
    considered: Vec<Considered>,
    violations: Vec<String>,
    errors: Vec<String>,
    changes: Option<ChangeRows>,
    reply: Option<RawText>,
}

/// An action that did not run, or that ran against an objection.
struct Considered {
    role: &'static str,
    call: String,
    remarks: Vec<String>,
    foreseen: Option<ChangeRows>,
}

impl TurnView {
    pub fn new(turn: &Turn, number: usize) -> Self {
        let is_revised = turn.is_revised();
        let mut considered: Vec<_> = turn.passed_over.iter().map(|it| Considered::new("Passed over", it)).collect();
        if turn.verdict == Some(Verdict::Noisy) {
            considered.extend(turn.proposal.iter().map(|it| Considered::new("Proposed, and judged noisy", it)));
        }
        let unused = turn.revision.iter().filter(|_| !is_revised);
        considered.extend(unused.map(|it| Considered::new("Revised in vain, so the proposal ran", it)));
        let verdict = match (&turn.proposal, turn.verdict) {
            _ if is_revised => Some("revised"),
            (Some(_), None) => Some("the judge's answer cannot be read"),
            (_, verdict) => verdict.map(Keyword::key),
        };
        let unforeseen = turn
            .foresight_error
            .as_ref()
            .map(|cause| format!("The world model's answer cannot be read, so the dictionary stood in: {cause}"));
        let refusal =
            turn.reply.as_ref().and_then(|reply| reply.get("error")).map(|error| format!("Error: {}", error.text()));
        let has_rows = !turn.changes.is_empty() || turn.foreseen.as_ref().is_some_and(|rows| !rows.is_empty());
        Self {
            heading: if turn.reply.is_some() { format!("Turn {number}") } else { "End".into() },
            call: call(&turn.action),
            verdict,
            reasoning: turn.reasoning.clone(),
            considered,
            violations: turn.violations.iter().map(violation).collect(),
            errors: unforeseen.into_iter().chain(refusal).collect(),
            changes: has_rows.then(|| ChangeRows::of_turn(turn)),
            reply: turn.reply.as_ref().map(RawText::of_json),
        }
    }
}

impl Considered {
    fn new(role: &'static str, Proposal { reasoning, action, foreseen, objection }: &Proposal) -> Self {
        let reasoning = (!reasoning.is_empty()).then(|| format!("“{reasoning}”"));
        let remarks = reasoning.into_iter().chain(objection.clone()).collect();
        Self { role, call: call(action), remarks, foreseen: foreseen.as_deref().map(ChangeRows::of_foresight) }
    }
}

fn call(action: &Json) -> String {
    match action.members() {
        Some(_) => action_line(action),
        None => format!("no action in: {}", shortened(action.as_str(), 300)),
    }
}

fn violation(BrokenPolicy { policy, rule, .. }: &BrokenPolicy) -> String {
    match rule {
        Some(rule) => format!("The rule “{rule}” broke a policy: {policy}"),
        None => format!("The action broke a policy, through no rule: {policy}"),
    }
}

#[component]
pub fn TurnItem(turn: TurnView) -> impl IntoView {
    let TurnView { heading, call, verdict, reasoning, considered, violations, errors, changes, reply } = turn;
    let class = if violations.is_empty() { "" } else { "is-broken" };
    let violations = violations.into_iter().map(|text| view! { <p class="violation">{sanitize(&text)}</p> });
    view! {
        <li class=class>
            <h3>{heading}</h3>
            {considered.into_iter().map(|considered| view! { <ConsideredAction considered /> }).collect_view()}
            <p>
                <code>{call}</code>
                " "
                {verdict.map(|verdict| view! { <span class="badge">{verdict}</span> })}
            </p>
            {(!reasoning.is_empty()).then(|| remark(&format!("“{reasoning}”")))}
            {errors.iter().map(|error| view! { <p class="text-warn">{sanitize(error)}</p> }).collect_view()}
            {violations.collect_view()}
            {changes.map(|rows| view! { <ChangeGrid rows /> })}
            {reply
                .map(|text| {
                    view! {
                        <Folded summary="What the agent was shown">
                            <RawBlock text />
                        </Folded>
                    }
                })}
        </li>
    }
    .prerender()
}

fn remark(text: &str) -> AnyView {
    view! { <p class="text-muted">{sanitize(&abridged(text))}</p> }.prerender()
}

#[component]
fn ConsideredAction(considered: Considered) -> impl IntoView {
    let Considered { role, call, remarks, foreseen } = considered;
    let foreseen = foreseen.filter(|rows| rows.len() > 0).map(|rows| {
        let summary = count(rows.len(), "foreseen change");
        view! {
            <Folded summary>
                <ChangeGrid rows />
            </Folded>
        }
    });
    view! {
        <div class="considered">
            <p>
                <strong>{role}": "</strong>
                <code>{call}</code>
            </p>
            {remarks.iter().map(|text| remark(text)).collect_view()}
            {foreseen}
        </div>
    }
    .prerender()
}
