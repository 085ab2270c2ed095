//! Runs of the action task: a list of predicted calls for each trajectory.

use cascadeboard_model::{Prediction, Task, Text, WrittenAnswer};

use super::step::{Step, action, stem};
use crate::{
    KnownBenchmark, Warnings,
    error::ParseError,
    json::{self, Node},
    scalar,
    source::{Meter, Source},
};

const SKIPPED_STEPS: &str = "a trajectory's model was shown fewer steps than it has, and one changed nothing: its calls are \
    matched to the steps in order, as World of Workflows does, so those from that step on may be early";
const SURPLUS_CALL: &str = "a call lies past its trajectory's last step, and was left out";

pub fn trajectory(file: Node, file_name: &str) -> Text {
    let named = file.get("trajectory_file").filled().map(|path| stem(&path).into()).or(file.get("task_name").filled());
    named.map_or_else(|| stem(file_name).trim_end_matches("_action_predictions").into(), Into::into)
}

/// How many of the file's calls have a step to belong to.
pub fn usable(file: Node, warnings: &mut Warnings) -> usize {
    let count = |key| scalar::whole::<usize>(&file.get(key).text());
    let (calls, steps) = (file.get("predictions").items().count(), count("total_steps").unwrap_or(usize::MAX));
    if calls > steps {
        warnings.add_times(SURPLUS_CALL, calls - steps);
    }
    calls.min(steps)
}

/// A model is not shown a step that changed nothing, which shifts its later calls. It is also shown only the first few steps,
/// which shifts none, and a run's own files do not tell the two apart.
pub fn warn_of_shifts(files: &[Source], benchmark: &dyn KnownBenchmark, meter: &Meter) {
    let is_shifted = |file: &Source| {
        // A broken file is reported when it is read.
        let content = json::compact(&file.read(&meter.aside()).ok()?, &mut Warnings::default()).ok()?;
        let content = Node::of(&content);
        let count = |key| scalar::whole::<usize>(&content.get(key).text());
        let shown = count("valid_state_diffs").filter(|shown| Some(*shown) < count("total_steps"))?;
        let (trajectory, calls) = (trajectory(content, &file.name), content.get("predictions").items().count());
        Some((1..=shown.min(calls)).any(|step| benchmark.changes(&format!("{trajectory}/{step}")) == Some(0)))
    };
    files.iter().filter(|file| is_shifted(file) == Some(true)).for_each(|_| meter.warn(SKIPPED_STEPS));
}

pub fn prediction(step: Step, _: &mut Warnings) -> Result<Prediction, ParseError> {
    let (call, mut prediction) =
        (action(Node::of(&step.content)), Prediction { id: step.id(), ..Prediction::default() });
    match Task::Action.read(&call) {
        Ok(_) => prediction.answer = Some(WrittenAnswer::new(Task::Action, call)),
        Err(cause) => (prediction.error, prediction.output) = (Some(cause), Some(step.content.as_str().into())),
    }
    Ok(prediction)
}
