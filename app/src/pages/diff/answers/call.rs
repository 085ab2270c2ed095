//! The true tool call beside the predicted ones, parameter by parameter.

use std::collections::BTreeSet;

use cascadeboard_board::questions::Case;
use cascadeboard_model::{Answer, Call, Json};
use cascadeboard_score::same_parameter;

use super::line::{AnswerCell, AnswerLine, Content};
use crate::pages::diff::grid::Sign;

/// The tool, and then every parameter that any of the calls gives.
pub fn lines(truth: &Call, cases: &[Case]) -> Vec<AnswerLine> {
    let calls = [truth].into_iter().chain(cases.iter().filter_map(|case| call_of(case.answer.as_ref()?)));
    let names: BTreeSet<_> =
        calls.flat_map(|call| call.parameters.keys().filter(|name| given(call, name).is_some())).collect();
    [tool(truth, cases)].into_iter().chain(names.into_iter().map(|name| parameter(truth, name, cases))).collect()
}

fn call_of(answer: &Answer) -> Option<&Call> {
    if let Answer::Action(call) = answer { Some(call) } else { None }
}

/// A parameter's value, unless it is missing or `null`.
fn given(call: &Call, name: &str) -> Option<String> {
    call.parameters.get(name).filter(|value| value.as_str() != "null").map(Json::text)
}

fn tool(truth: &Call, cases: &[Case]) -> AnswerLine {
    AnswerLine::new("tool", Content::value(&truth.tool, None), cases, |answer| {
        let tool = &call_of(answer)?.tool;
        Some(AnswerCell::judged(tool.trim() == truth.tool.trim(), Content::value(tool, Some(&truth.tool))))
    })
}

fn parameter(truth: &Call, name: &str, cases: &[Case]) -> AnswerLine {
    let expected = given(truth, name);
    let shown = expected.as_deref().map_or(Content::Remark("not given"), |text| Content::value(text, None));
    AnswerLine::new(name, shown, cases, |answer| {
        let call = call_of(answer)?;
        let Some(said) = given(call, name) else { return expected.is_some().then_some(AnswerCell::MISSED) };
        Some(if truth.parameters.contains_key(name) {
            AnswerCell::judged(same_parameter(truth, call, name), Content::value(&said, expected.as_deref()))
        } else {
            AnswerCell { sign: Sign { name: "not scored", ..Sign::IGNORED }, content: Content::value(&said, None) }
        })
    })
}
