//! Runs of the action task: a list of predicted calls for each trajectory.

use cascadeboard_model::{Prediction, Task, Text, WrittenAnswer};

use super::step::{Step, action, stem};
use crate::{Warnings, error::ParseError, json::Node, scalar};

const SKIPPED_STEPS: &str = "a trajectory's model was shown fewer steps than it has: its calls are matched to the steps in \
    order, as World of Workflows does, so those after a step that changed nothing may be one step early";
const SURPLUS_CALL: &str = "a call lies past its trajectory's last step, and was left out";

pub fn trajectory(file: Node, file_name: &str) -> Text {
    let named = file.get("trajectory_file").filled().map(|path| stem(&path).into()).or(file.get("task_name").filled());
    named.map_or_else(|| stem(file_name).trim_end_matches("_action_predictions").into(), Into::into)
}

/// How many of the file's calls have a step to belong to.
pub fn usable(file: Node, warnings: &mut Warnings) -> usize {
    let count = |key| scalar::whole::<usize>(&file.get(key).text());
    let (calls, steps) = (file.get("predictions").items().count(), count("total_steps").unwrap_or(usize::MAX));
    if count("total_steps").zip(count("valid_state_diffs")).is_some_and(|(steps, shown)| shown < steps) {
        warnings.add(SKIPPED_STEPS);
    }
    if calls > steps {
        warnings.add_times(SURPLUS_CALL, calls - steps);
    }
    calls.min(steps)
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
