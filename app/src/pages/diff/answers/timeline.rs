//! A trajectory step by step, with the policies that each step broke, and those that each run says it broke.

use std::collections::BTreeSet;

use cascadeboard_board::questions::Case;
use cascadeboard_model::{Answer, Call, Json, Sample, Violation, count};
use cascadeboard_present::{
    table::{Cell, Table},
    words::sanitize,
};
use leptos::prelude::*;

use super::line::{AnswerCell, AnswerLine, AnswerRows, Content};
use crate::{
    components::{Folded, TableGrid},
    pages::diff::{
        grid::{GridNote, Sign},
        raw::{RawBlock, RawText},
    },
    prerender::Prerender,
};

pub struct Timeline {
    steps: Vec<TimelineStep>,
    notes: Vec<&'static str>,
}

struct TimelineStep {
    number: u32,
    tool: Option<String>,
    policies: Vec<AnswerLine>,
    /// `None` if a violation names a step that the sample does not list.
    record: Option<StepRecord>,
}

struct StepRecord {
    /// The call, and the tool's response.
    texts: Vec<RawText>,
    changes: Table,
}

impl Timeline {
    pub fn new(sample: &Sample, truth: &BTreeSet<Violation>, cases: &[Case]) -> Self {
        let listed = sample.extra.get("steps").and_then(Json::items).unwrap_or_default();
        let predicted = cases.iter().filter_map(|case| violations_of(case.answer.as_ref()?)).flatten();
        let named: BTreeSet<_> = truth.iter().chain(predicted).collect();
        let numbers: BTreeSet<u32> = (1..=listed.len() as u32).chain(named.iter().map(|named| named.step)).collect();
        let step = |number: u32| {
            let step = listed.get(number as usize - 1);
            let violations = named.iter().filter(|violation| violation.step == number);
            TimelineStep {
                number,
                tool: step.and_then(|step| Call::read(&step.get("action")?)).map(|call| sanitize(&call.tool)),
                policies: violations.map(|violation| policy(violation, truth.contains(violation), cases)).collect(),
                record: step.map(StepRecord::new),
            }
        };
        let notes = [
            listed.is_empty().then_some("This sample lists no steps."),
            named.is_empty().then_some("No policy was broken, and no run says that one was."),
        ];
        Self { steps: numbers.into_iter().map(step).collect(), notes: notes.into_iter().flatten().collect() }
    }
}

impl StepRecord {
    fn new(step: &Json) -> Self {
        let changes = step.get("changes").and_then(|changes| changes.items()).unwrap_or_default();
        let row = |change: &Json| {
            ["table", "field", "old", "new"]
                .map(|key| Cell::code(change.get(key).map(|part| part.text()).unwrap_or_default()))
        };
        let texts = ["action", "tool_response"].into_iter().filter_map(|key| step.get(key));
        Self {
            texts: texts.map(|json| RawText::of_json(&json)).collect(),
            changes: Table::new("changes", "The step's changes")
                .columns(["Table", "Field", "Old", "New"])
                .rows(changes.iter().map(row)),
        }
    }
}

fn violations_of(answer: &Answer) -> Option<&BTreeSet<Violation>> {
    if let Answer::Violations(violations) = answer { Some(violations) } else { None }
}

fn policy(violation: &Violation, is_true: bool, cases: &[Case]) -> AnswerLine {
    let text = || Content::Text(violation.policy.clone());
    let truth = if is_true { text() } else { Content::Remark("not broken") };
    AnswerLine::new("policy", truth, cases, |answer| match (violations_of(answer)?.contains(violation), is_true) {
        (true, true) => Some(AnswerCell::judged(true, text())),
        (true, false) => Some(AnswerCell { sign: Sign::EXTRA, content: text() }),
        (false, true) => Some(AnswerCell::MISSED),
        (false, false) => None,
    })
}

#[component]
pub fn TimelineRows(timeline: Timeline) -> impl IntoView {
    let steps = timeline.steps.into_iter().map(|step| view! { <StepRows step /> });
    let notes = timeline.notes.into_iter().map(|note| view! { <GridNote>{note}</GridNote> });
    view! {
        {steps.collect_view()}
        {notes.collect_view()}
    }
    .prerender()
}

#[component]
fn StepRows(step: TimelineStep) -> impl IntoView {
    let TimelineStep { number, tool, policies, record } = step;
    view! {
        <h3 class="diff-group depth-0">{format!("Step {number}")}{tool.map(|tool| view! { <code>{tool}</code> })}</h3>
        <AnswerRows lines=policies />
        {record.map(|record| view! { <FoldedRecord record /> })}
    }
    .prerender()
}

#[component]
fn FoldedRecord(record: StepRecord) -> impl IntoView {
    let StepRecord { texts, changes } = record;
    let summary = format!("The call and its {}", count(changes.rows.len(), "change"));
    let texts = texts.into_iter().map(|text| view! { <RawBlock text /> });
    let changes = (!changes.rows.is_empty()).then(|| view! { <TableGrid table=changes /> });
    view! {
        <div class="px-3">
            <Folded summary>{texts.collect_view()}{changes}</Folded>
        </div>
    }
    .prerender()
}
