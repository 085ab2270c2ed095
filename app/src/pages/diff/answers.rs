//! The truth beside the answers, for the tasks other than `cascade`.

use std::collections::BTreeSet;

use cascadeboard_board::{
    Status,
    questions::{Case, SampleFacts},
};
use cascadeboard_model::{Answer, Call, Json, Task, Violation, count};
use cascadeboard_score::same_parameter;
use leptos::prelude::*;

use super::{
    context::{block, messages},
    values::value,
};
use crate::{
    components::{Card, folded, run_name},
    context::PageContext,
    legacy::ShowTable,
    table::{Cell, Table},
    words::{self, sanitize, shortened},
};

pub fn side_by_side(cx: &PageContext, facts: &SampleFacts, cases: &[Case]) -> AnyView {
    let (lines, beneath) = match &facts.truth {
        Some(Answer::Action(truth)) => (call(truth, cases), Some(audit_rows(cx, facts))),
        Some(Answer::Violations(truth)) => (timeline(facts, truth, cases), None),
        Some(Answer::Label(truth)) => (vec![label(truth, cases)], conversation(facts)),
        Some(Answer::Score(_)) | None => (vec![outcome(cases)], None),
    };
    let column = |case: &Case| {
        let score = |metric: &_| {
            format!(
                "{} {}",
                super::per_sample(*metric).label(),
                words::score(case.scores.as_ref().map(|scores| scores[metric]))
            )
        };
        let mut scores: Vec<_> = cx.task().metrics().iter().map(score).collect();
        scores.dedup();
        let remark = match case.status {
            Status::Answered => scores.join(" · "),
            Status::Failed => format!("The call failed: {}", shortened(case.error.as_deref().unwrap_or_default(), 160)),
            Status::Absent => "Absent from this run, and not scored".into(),
        };
        view! { <div><h2>{cx.link(cx.run_page(&case.run), run_name(&case.run))}</h2><p>{remark}</p></div> }
    };
    let heading = if cx.task() == Task::Outcome { "Judged elsewhere" } else { "Truth" };
    view! {
        <section class=format!("card diff runs-{}", cases.len()) tabindex="0" aria-label="The truth beside the answers">
            <div><header class="diff-row"><div><h2>{heading}</h2></div>{cases.iter().map(column).collect::<Vec<_>>()}</header>{lines}</div>
        </section>
        {beneath}
    }
    .into_any()
}

/// One run's side of a line: its class, its sign with the sign's name, and what it said.
type Said = (&'static str, (&'static str, &'static str), AnyView);

const RIGHT: (&str, &str) = ("=", "right");
const WRONG: (&str, &str) = ("≠", "wrong");

fn judged(is_right: bool, content: AnyView) -> Said {
    if is_right { ("match", RIGHT, content) } else { ("wrong", WRONG, content) }
}

fn line(name: &str, truth: AnyView, cases: &[Case], said: impl Fn(&Answer) -> Option<Said>) -> AnyView {
    let side = |case: &Case| {
        match case.answer.as_ref().and_then(&said) {
        Some((class, (sign, name), content)) => {
            view! { <div class=class><span class="sign" role="img" aria-label=name>{sign}</span><span class="values">{content}</span></div> }.into_any()
        }
        None => view! { <div class="void"></div> }.into_any(),
    }
    };
    view! {
        <div class="diff-row">
            <div class="truth depth-0"><span class="field-name">{sanitize(name)}</span><span class="values">{truth}</span></div>
            {cases.iter().map(side).collect::<Vec<_>>()}
        </div>
    }
    .into_any()
}

fn call(truth: &Call, cases: &[Case]) -> Vec<AnyView> {
    fn call_of(answer: &Answer) -> Option<&Call> {
        if let Answer::Action(call) = answer { Some(call) } else { None }
    }
    let given =
        |call: &Call, name: &str| call.parameters.get(name).filter(|value| value.as_str() != "null").map(Json::text);
    let calls = [truth].into_iter().chain(cases.iter().filter_map(|case| call_of(case.answer.as_ref()?)));
    let names: BTreeSet<_> =
        calls.flat_map(|call| call.parameters.keys().filter(|name| given(call, name).is_some())).collect();
    let tool = line("tool", value(&truth.tool, None), cases, |answer| {
        call_of(answer).map(|call| judged(call.tool.trim() == truth.tool.trim(), value(&call.tool, Some(&truth.tool))))
    });
    let parameter = |name: &&cascadeboard_model::Text| {
        let expected = given(truth, name);
        let shown_truth =
            expected.as_deref().map_or_else(|| view! { <i>"not given"</i> }.into_any(), |text| value(text, None));
        line(name, shown_truth, cases, |answer| {
            let call = call_of(answer)?;
            Some(match (given(call, name), &expected) {
                (None, None) => return None,
                (None, Some(_)) => ("missed", ("−", "missed"), view! { <i>"not predicted"</i> }.into_any()),
                (Some(said), _) if !truth.parameters.contains_key(*name) => {
                    ("ignored", ("·", "not scored"), value(&said, None))
                }
                (Some(said), _) => judged(same_parameter(truth, call, name), value(&said, expected.as_deref())),
            })
        })
    };
    [tool].into_iter().chain(names.iter().map(parameter)).collect()
}

fn audit_rows(cx: &PageContext, facts: &SampleFacts) -> AnyView {
    let rows =
        facts.sample.changes.iter().map(|change| {
            [&change.table, &change.field, &change.old, &change.new].map(|part| Cell::code(part.as_str()))
        });
    Table::new("rows", "The audit rows that the predictor saw")
        .in_fixed_order()
        .columns(["Table", "Field", "Old", "New"])
        .rows(rows)
        .show(cx)
}

/// The trajectory step by step, with the policies that each broke, and those that each run says it broke.
fn timeline(facts: &SampleFacts, truth: &BTreeSet<Violation>, cases: &[Case]) -> Vec<AnyView> {
    fn violations_of(answer: &Answer) -> Option<&BTreeSet<Violation>> {
        if let Answer::Violations(violations) = answer { Some(violations) } else { None }
    }
    let steps = facts.sample.extra.get("steps").and_then(Json::items).unwrap_or_default();
    let all: BTreeSet<_> =
        truth.iter().chain(cases.iter().filter_map(|case| violations_of(case.answer.as_ref()?)).flatten()).collect();
    let numbers: BTreeSet<u32> = (1..=steps.len() as u32).chain(all.iter().map(|violation| violation.step)).collect();
    let mut lines = Vec::new();
    for number in numbers {
        let step = steps.get(number as usize - 1);
        let tool = step
            .and_then(|step| Call::read(&step.get("action")?))
            .map(|call| view! { <code>{sanitize(&call.tool)}</code> });
        lines.push(view! { <h3 class="diff-group depth-0">{format!("Step {number}")}{tool}</h3> }.into_any());
        for violation in all.iter().filter(|violation| violation.step == number) {
            let is_true = truth.contains(violation);
            // A policy is a sentence to be read whole, so it does not fold as a long value does.
            let policy = || sanitize(&violation.policy).into_any();
            lines.push(line(
                "policy",
                if is_true { policy() } else { view! { <i>"not broken"</i> }.into_any() },
                cases,
                |answer| match (violations_of(answer)?.contains(violation), is_true) {
                    (true, true) => Some(judged(true, policy())),
                    (true, false) => Some(("extra", ("+", "extra"), policy())),
                    (false, true) => Some(("missed", ("−", "missed"), view! { <i>"not predicted"</i> }.into_any())),
                    (false, false) => None,
                },
            ));
        }
        lines.extend(step.map(step_detail));
    }
    if steps.is_empty() {
        lines.push(view! { <p class="diff-note">"This sample lists no steps."</p> }.into_any());
    }
    if all.is_empty() {
        lines.push(view! { <p class="diff-note">"No policy was broken, and no run says that one was."</p> }.into_any());
    }
    lines
}

fn step_detail(step: &Json) -> AnyView {
    let changes = step.get("changes").and_then(|changes| changes.items()).unwrap_or_default();
    let row = |change: &Json| {
        ["table", "field", "old", "new"]
            .map(|key| Cell::code(change.get(key).map(|part| part.text()).unwrap_or_default()))
    };
    let table = Table::new("changes", "The step's changes")
        .columns(["Table", "Field", "Old", "New"])
        .rows(changes.iter().map(row));
    let content = view! { {step.get("action").as_ref().map(block)}{step.get("tool_response").as_ref().map(block)}{(!changes.is_empty()).then(|| table.grid(None, None))} };
    view! { <div class="px-3">{folded(format!("The call and its {}", count(changes.len(), "change")), content.into_any())}</div> }.into_any()
}

fn label(truth: &str, cases: &[Case]) -> AnyView {
    line("label", value(truth, None), cases, |answer| {
        let Answer::Label(label) = answer else { return None };
        Some(judged(label == truth, value(label, None)))
    })
}

fn conversation(facts: &SampleFacts) -> Option<AnyView> {
    let list = messages(&facts.sample.extra.get("messages")?.items()?);
    Some(view! { <Card id="messages" title="What was judged"><div class="p-4">{list}</div></Card> }.into_any())
}

fn outcome(cases: &[Case]) -> AnyView {
    line("reported score", ().into_any(), cases, |answer| {
        let Answer::Score(score) = answer else { return None };
        let (class, sign) = match score {
            1.0 => ("match", ("✓", "full score")),
            0.0 => ("missed", ("×", "no score")),
            _ => ("wrong", ("~", "partial score")),
        };
        Some((class, sign, words::score(Some(*score)).into_any()))
    })
}
