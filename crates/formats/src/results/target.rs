//! The truth that an evaluation tool keeps beside each answer.

use cascadeboard_model::{Change, Json, Keyword, Sample, Task, Text, TruthSource};

use crate::{
    LocatedError, Reading, Warnings,
    answer::{Choices, truth_from_text, value_from_text},
    error::ParseError,
    json::{self, Node},
    native,
    probe::Probe,
    reader::Recognised,
    scalar,
};

/// Whether a target is the task's truth. A bare `[]` may only mean that there is no target.
pub fn is_truth(task: Task, target: Node) -> bool {
    match task.truth_source() {
        TruthSource::Nowhere => true,
        _ if target.as_str() == "[]" => false,
        TruthSource::Changes => changes(target, &mut Warnings::default()).is_ok(),
        // Any word would pass for a tool's name.
        TruthSource::Action if value(target).members().is_none() => false,
        TruthSource::Action | TruthSource::AnswerKey => task.read(&value(target)).is_ok(),
    }
}

/// A target that is a choice's key, as that choice's label.
pub fn with_choices(target: Node, choices: Option<&Choices>) -> Json {
    choices.and_then(|choices| choices.label(&text(target))).map_or_else(|| target.to_json(), json::string)
}

fn text(target: Node) -> String {
    let mut items = target.items();
    items.next().filter(|only| only.as_str().starts_with('"') && items.next().is_none()).unwrap_or(target).text()
}

fn value(target: Node) -> Json {
    value_from_text(&text(target))
}

fn changes(target: Node, warnings: &mut Warnings) -> Result<Vec<Change>, ParseError> {
    truth_from_text(&text(target), warnings).map_err(|error| error.within("\"target\""))
}

/// `about` is the tool's own description of the sample, which may have some of our keys.
pub fn sample(id: Text, task: Task, target: Node, about: Node, warnings: &mut Warnings) -> Result<Sample, ParseError> {
    let label = |key| about.get(key).filled().map(Text::from);
    let mut changes = match task.scores_changes() {
        true => changes(target, warnings)?,
        // They are only context here, and the tool may mean something else by the key.
        false => changes(about.get("changes"), warnings).unwrap_or_default(),
    };
    // Other tools have tiers and steps of their own, so an invalid one is ignored.
    crate::change::default_tier(&mut changes, scalar::tier(&about.get("tier").text()).unwrap_or_default());
    let mut sample = Sample {
        id,
        world: label("world"),
        split: label("split"),
        trajectory: label("trajectory"),
        step: scalar::whole(&about.get("step").text()),
        tags: about.get("tags").read(warnings, native::tags).unwrap_or_default(),
        action: about.get("action").present().map(Node::to_json),
        state: about.get("state").present().map(Node::to_json),
        changes,
        truth: None,
        extra: native::kept(about.members().filter(|(key, _)| !READ.contains(&key.as_str()))),
    };
    if task.has_truth() && !task.scores_changes() {
        sample.set_truth(task, value(target));
    }
    Ok(sample)
}

const READ: [&str; 11] =
    ["id", "world", "split", "trajectory", "step", "tier", "tags", "action", "state", "changes", "target"];

/// Refuses, as a benchmark, a log whose targets are not the task's truth.
pub fn require_truth(
    reading: Reading<Sample>,
    input: &Recognised,
    file: &Probe,
) -> Result<Reading<Sample>, LocatedError> {
    if reading.combined {
        return Ok(reading);
    }
    let task = input.options.answer_spec().task;
    let wanted =
        if task.scores_changes() { "lists of changes".into() } else { format!("truths of the {} task", task.key()) };
    Err(file.refusal(
        &format!("this is a run whose targets are not {wanted}, so it makes no benchmark"),
        "import it with `import run`, or name its task with --task",
    ))
}
