//! One part of the truth, beside what each run said of it.

use cascadeboard_board::questions::Case;
use cascadeboard_model::Answer;
use cascadeboard_present::words::sanitize;
use leptos::prelude::*;

use crate::{
    pages::diff::{
        grid::{NOT_PREDICTED, Sign, SignedCell, VoidCell},
        values::{MarkedValue, ValueText},
    },
    prerender::Prerender,
};

pub struct AnswerLine {
    name: String,
    truth: Content,
    /// One for each run. `None` if the run says nothing of this part.
    cells: Vec<Option<AnswerCell>>,
}

pub struct AnswerCell {
    pub sign: Sign,
    pub content: Content,
}

pub enum Content {
    Value(MarkedValue),
    /// Shown whole, where a long value would fold.
    Text(String),
    /// The page's own words, in place of a value.
    Remark(&'static str),
    Nothing,
}

impl AnswerLine {
    pub fn new(name: &str, truth: Content, cases: &[Case], cell: impl Fn(&Answer) -> Option<AnswerCell>) -> Self {
        let cells = cases.iter().map(|case| case.answer.as_ref().and_then(&cell)).collect();
        Self { name: name.into(), truth, cells }
    }
}

impl AnswerCell {
    pub const MISSED: Self = Self { sign: Sign::MISSED, content: Content::Remark(NOT_PREDICTED) };

    pub fn judged(is_right: bool, content: Content) -> Self {
        let sign = if is_right { Sign { name: "right", ..Sign::MATCH } } else { Sign { name: "wrong", ..Sign::WRONG } };
        Self { sign, content }
    }
}

impl Content {
    pub fn value(text: &str, other: Option<&str>) -> Self {
        Self::Value(MarkedValue::new(text, other))
    }
}

#[component]
pub fn AnswerRows(lines: Vec<AnswerLine>) -> impl IntoView {
    lines.into_iter().map(|line| view! { <AnswerRow line /> }).collect_view().prerender()
}

#[component]
fn AnswerRow(line: AnswerLine) -> impl IntoView {
    let AnswerLine { name, truth, cells } = line;
    let cells = cells.into_iter().map(|cell| match cell {
        Some(AnswerCell { sign, content }) => view! {
            <SignedCell sign>
                <ContentText content />
            </SignedCell>
        }
        .prerender(),
        None => view! { <VoidCell /> }.prerender(),
    });
    view! {
        <div class="diff-row">
            <div class="truth depth-0">
                <span class="field-name">{sanitize(&name)}</span>
                <ContentText content=truth />
            </div>
            {cells.collect_view()}
        </div>
    }
    .prerender()
}

#[component]
fn ContentText(content: Content) -> impl IntoView {
    let content = match content {
        Content::Value(value) => view! { <ValueText value /> }.prerender(),
        Content::Text(text) => sanitize(&text).prerender(),
        Content::Remark(remark) => view! { <i>{remark}</i> }.prerender(),
        Content::Nothing => ().prerender(),
    };
    view! { <span class="values">{content}</span> }.prerender()
}
