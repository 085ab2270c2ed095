//! The truth beside the answers, for the tasks that do not score changes.

mod call;
mod line;
mod timeline;

use cascadeboard_board::{
    Status,
    questions::{Case, SampleFacts},
};
use cascadeboard_model::{Answer, Change, Metric, Sample};
use cascadeboard_present::{
    table::{Cell, Table},
    words,
};
use leptos::prelude::*;

use self::{
    line::{AnswerCell, AnswerLine, AnswerRows, Content},
    timeline::{Timeline, TimelineRows},
};
use super::{
    grid::{ABSENT, DiffGrid, RunColumn, Sign, short_error},
    raw::{TraceEntry, TraceList},
};
use crate::{
    components::{Card, DataTable},
    context::PageContext,
    prerender::Prerender,
};

pub struct AnswerDiff {
    truth_heading: &'static str,
    columns: Vec<RunColumn>,
    rows: GridRows,
    /// The question, if it is a list of changes.
    pub audit_rows: Option<Table>,
    /// The question, if it is a conversation.
    messages: Option<Vec<TraceEntry>>,
}

enum GridRows {
    Lines(Vec<AnswerLine>),
    Timeline(Timeline),
}

impl AnswerDiff {
    pub fn new(cx: &PageContext, SampleFacts { sample, truth, .. }: &SampleFacts, cases: &[Case]) -> Self {
        let with_rows = |rows| Self {
            truth_heading: if cx.task().has_truth() { "Truth" } else { "Judged elsewhere" },
            columns: cases.iter().map(|case| RunColumn::new(cx, case, vec![remark(cx, case)])).collect(),
            rows,
            audit_rows: None,
            messages: None,
        };
        match truth {
            Some(Answer::Action(truth)) => Self {
                audit_rows: Some(audit_rows(&sample.changes)),
                ..with_rows(GridRows::Lines(call::lines(truth, cases)))
            },
            Some(Answer::Violations(truth)) => with_rows(GridRows::Timeline(Timeline::new(sample, truth, cases))),
            Some(Answer::Label(truth)) => {
                Self { messages: messages(sample), ..with_rows(GridRows::Lines(vec![label(truth, cases)])) }
            }
            Some(Answer::Score(_)) | None => with_rows(GridRows::Lines(vec![reported_score(cases)])),
        }
    }
}

#[component]
pub fn AnswerDiffCard(diff: AnswerDiff) -> impl IntoView {
    let AnswerDiff { truth_heading, columns, rows, audit_rows, messages } = diff;
    let rows = match rows {
        GridRows::Lines(lines) => view! { <AnswerRows lines /> }.prerender(),
        GridRows::Timeline(timeline) => view! { <TimelineRows timeline /> }.prerender(),
    };
    let messages = messages.map(|entries| {
        view! {
            <Card id="messages" title="What was judged">
                <div class="p-4">
                    <TraceList entries />
                </div>
            </Card>
        }
    });
    view! {
        <DiffGrid label="The truth beside the answers" truth_heading columns>
            {rows}
        </DiffGrid>
        {audit_rows.map(|table| view! { <DataTable table /> })}
        {messages}
    }
}

fn remark(cx: &PageContext, case: &Case) -> String {
    let score = |metric: &Metric| {
        format!("{} {}", metric.per_sample().label(), words::score(case.scores.as_ref().map(|scores| scores[metric])))
    };
    match case.status {
        Status::Answered => {
            let mut scores: Vec<_> = cx.view.built_in_metrics(cx.task()).map(|metric| score(&metric)).collect();
            // Two metrics can be the same for a single sample.
            scores.dedup();
            scores.join(" · ")
        }
        Status::Failed => format!("The call failed: {}", short_error(case)),
        Status::Absent => ABSENT.into(),
    }
}

fn audit_rows(changes: &[Change]) -> Table {
    let row = |change: &Change| {
        [&change.table, &change.field, &change.old, &change.new].map(|part| Cell::code(part.as_str()))
    };
    Table::new("rows", "The audit rows that the predictor saw")
        .in_fixed_order()
        .columns(["Table", "Field", "Old", "New"])
        .rows(changes.iter().map(row))
}

fn messages(sample: &Sample) -> Option<Vec<TraceEntry>> {
    Some(sample.extra.get("messages")?.items()?.iter().map(TraceEntry::new).collect())
}

fn label(truth: &str, cases: &[Case]) -> AnswerLine {
    AnswerLine::new("label", Content::value(truth, None), cases, |answer| {
        let Answer::Label(label) = answer else { return None };
        Some(AnswerCell::judged(label == truth, Content::value(label, None)))
    })
}

fn reported_score(cases: &[Case]) -> AnswerLine {
    AnswerLine::new("reported score", Content::Nothing, cases, |answer| {
        let Answer::Score(score) = answer else { return None };
        let sign = match score {
            1.0 => Sign { symbol: "✓", name: "full score", ..Sign::MATCH },
            0.0 => Sign { symbol: "×", name: "no score", ..Sign::MISSED },
            _ => Sign { symbol: "~", name: "partial score", ..Sign::WRONG },
        };
        Some(AnswerCell { sign, content: Content::Text(words::score(Some(*score))) })
    })
}
