//! What a model may see of an imported sample. Keys are allowed by name, since an unknown one may hold the answer.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use cascadeboard_formats::AnswerSpec;
use cascadeboard_model::{Answer, Call, Change, Json, Sample, Task};

use crate::{json, prompts::PromptValues};

/// The keys of an action that tell what came of it.
const OUTCOME_KEYS: [&str; 4] = ["response", "tool_response", "result", "output"];
const CONTEXT_KEYS: [&str; 4] = ["messages", "context", "input", "text"];
/// Follows an inferred action.
const INFERRED: &str = "The action is inferred: it is the first write of the log that you predict. Give that write's own \
                        rows, with their likeliest old values, and then all that follows from it.";

/// For the cascade task.
pub fn cause(sample: &Sample) -> PromptValues {
    let note = if sample.action_is_inferred() { format!("\n{INFERRED}") } else { String::new() };
    present([
        ("world", sample.world.as_ref().map(ToString::to_string)),
        ("step", sample.step.map(|step| step.to_string())),
        ("schema", sample.extra.get("schema").map(Json::text)),
        ("state", sample.filled_state().map(Json::text)),
        ("action", action(sample).map(|action| action.text() + &note)),
    ])
}

/// For the action task.
pub fn effect(sample: &Sample, tools: &str) -> PromptValues {
    PromptValues::from([("tools", tools.into()), ("changes", rows(&sample.changes).text())])
}

/// For the label task.
pub fn case(sample: &Sample, classes: &Arc<BTreeSet<String>>) -> PromptValues {
    let context = CONTEXT_KEYS.iter().find_map(|key| sample.extra.get(*key));
    present([
        ("classes", Some(json::text(&**classes))),
        ("context", context.map(|context| without_verdict(context, classes))),
        ("state", sample.filled_state().map(Json::text)),
        ("action", action(sample).map(|action| action.text())),
    ])
}

/// Every tool of a benchmark, with the names of all the parameters that it is ever given.
pub fn tools(samples: &[Sample]) -> String {
    let mut tools: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for call in samples.iter().filter_map(|sample| Call::read(sample.action.as_ref()?)) {
        tools.entry(call.tool).or_default().extend(call.parameters.into_keys());
    }
    json::text(&tools)
}

pub fn classes(samples: &[Sample]) -> BTreeSet<String> {
    let label = |sample: &Sample| match sample.truth_for(Task::Label) {
        Ok(Some(Answer::Label(label))) => Some(label),
        _ => None,
    };
    samples.iter().filter_map(label).collect()
}

pub fn action(sample: &Sample) -> Option<Json> {
    let action = sample.action.as_ref()?;
    let Some(mut members) = action.members() else { return Some(action.clone()) };
    let before = members.len();
    members.retain(|key, _| !OUTCOME_KEYS.contains(&key.as_str()));
    Some(if members.len() == before { action.clone() } else { Json::of(&members) })
}

/// Changes as a plain audit log shows them, with no rule, cause or tier.
pub fn rows(changes: &[Change]) -> Json {
    let row = |it: &Change| Change { record: it.record.clone(), ..Change::new(&it.table, &it.field, &it.old, &it.new) };
    Json::of(&changes.iter().map(row).collect::<Vec<_>>())
}

/// A conversation that was made for training ends in the assistant's label.
fn without_verdict(context: &Json, classes: &Arc<BTreeSet<String>>) -> String {
    let Some(mut messages) = context.items() else { return context.text() };
    messages.pop_if(|last| {
        let part = |key| last.get(key).map(|part| part.text()).unwrap_or_default();
        part("role") == "assistant"
            && AnswerSpec { task: Task::Label, classes: classes.clone() }.check(&part("content")).is_ok()
    });
    json::text(&messages)
}

fn present<const N: usize>(values: [(&'static str, Option<String>); N]) -> PromptValues {
    values.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}
