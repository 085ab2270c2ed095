//! Given the changes, name the tool call that caused them.

use serde::Serialize;
use utoipa::ToSchema;

use super::Answer;
use super::definition::{AnswerDefinition, AnswerShape, TaskDefinition, TruthSource, task_metrics};
use crate::{Extra, Json, Page};

pub const TASK: TaskDefinition = TaskDefinition {
    key: "action",
    label: "Action prediction",
    metrics: task_metrics! {
        Tool => "The share of samples whose tool was named.",
        Exact => "The share of samples whose tool and every true parameter were right.",
    },
    pages: &[Page::Horizon, Page::Classes],
    truth: TruthSource::Action,
    answer: AnswerDefinition {
        key: "action",
        shape: AnswerShape::Call,
        expected: "an object with the name of a \"tool\", and an object of \"parameters\"",
        reply_keys: &["action", "tool", "tool_name"],
        empty_means: None,
        read,
    },
    samples_are_trajectories: false,
    class_noun: Some("Tool"),
    shown_keys: &[],
    // A sample of any task may have an `action`.
    precedence: 3,
};

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Call {
    pub tool: String,
    #[schema(value_type = Object)]
    pub parameters: Extra,
}

/// What programs call a tool's parameters. The first that is there stands.
const PARAMETER_KEYS: [&str; 6] = ["parameters", "arguments", "args", "params", "input", "action_input"];

impl Call {
    /// Reads `{"tool", "parameters"}`, with other programs' names for either key, or a plain string.
    pub fn read(action: &Json) -> Option<Self> {
        let (tool, parameters) = match action.members() {
            Some(members) => {
                let tool = members.get("tool").or_else(|| members.get("tool_name"))?;
                (tool.text(), parameters(&members).unwrap_or_default())
            }
            None if action.as_str().starts_with('"') => (action.text(), Extra::new()),
            None => return None,
        };
        (!tool.is_empty()).then_some(Self { tool, parameters })
    }
}

/// `None` if the call has parameters that are no object. OpenAI's API gives that object as a string of JSON.
fn parameters(call: &Extra) -> Option<Extra> {
    let given = PARAMETER_KEYS.iter().find_map(|key| call.get(*key).filter(|given| given.as_str() != "null"));
    given.map_or(Some(Extra::new()), |given| serde_json::from_str(&given.text()).ok())
}

/// Parameters that cannot be read would all count as equal in a truth, and as missing in an answer.
fn read(value: &Json) -> Option<Answer> {
    let readable = value.members().is_none_or(|call| parameters(&call).is_some());
    Call::read(value).filter(|call| readable && !call.tool.starts_with(['[', '{'])).map(Answer::Action)
}
