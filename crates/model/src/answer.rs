//! The truth and the answers of the tasks other than `cascade`. They travel among a record's extra keys.

use std::collections::BTreeSet;

use serde::Serialize;
use utoipa::ToSchema;

use crate::{Extra, Json, Keyword, Prediction, Sample, Task};

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Action(Call),
    Violations(BTreeSet<Violation>),
    Label(String),
    Score(f64),
}

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Call {
    pub tool: String,
    #[schema(value_type = Object)]
    pub parameters: Extra,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema)]
pub struct Violation {
    /// Counts from 1.
    pub step: u32,
    pub policy: String,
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

impl Task {
    /// The key that holds a prediction's answer.
    pub fn answer_key(self) -> &'static str {
        match self {
            Self::Cascade => "changes",
            Self::Action => "action",
            Self::Constraint => "violations",
            Self::Label => "label",
            Self::Outcome => "score",
        }
    }

    /// `None` for a cascade, whose truth is its changes, and for an outcome, which has none.
    pub fn truth(self, sample: &Sample) -> Result<Option<Answer>, String> {
        match self {
            Self::Cascade | Self::Outcome => Ok(None),
            Self::Action => self.required(sample.action.as_ref()).map(Some),
            Self::Constraint | Self::Label => self.required(sample.extra.get(self.answer_key())).map(Some),
        }
    }

    /// `None` for a cascade, whose answer is its changes, and for a failed prediction.
    pub fn answer(self, prediction: &Prediction) -> Result<Option<Answer>, String> {
        if self == Self::Cascade || prediction.failed() {
            return Ok(None);
        }
        self.required(prediction.extra.get(self.answer_key())).map(Some).map_err(|cause| {
            let fits = |other: &&Self| **other != self && prediction.extra.contains_key(other.answer_key());
            let other = Self::ALL.iter().find(fits).or((!prediction.changes.is_empty()).then_some(&Self::Cascade));
            match other {
                Some(other) if !prediction.extra.contains_key(self.answer_key()) => {
                    format!("this answers the {} task, and the benchmark's task is {}", other.key(), self.key())
                }
                _ => cause,
            }
        })
    }

    fn required(self, value: Option<&Json>) -> Result<Answer, String> {
        let key = self.answer_key();
        self.read(value.ok_or_else(|| format!("there is no \"{key}\", which the {} task needs", self.key()))?)
    }

    /// Reads what stands under the task's key. The error says what shape it must have.
    pub fn read(self, value: &Json) -> Result<Answer, String> {
        let key = self.answer_key();
        let (answer, shape) = match self {
            Self::Action => {
                (read_call(value), "an object with the name of a \"tool\", and an object of \"parameters\"")
            }
            Self::Constraint => (read_violations(value), "a list of {\"step\", \"policy\"}, with steps from 1"),
            Self::Label => (read_label(value), "the name of a class"),
            Self::Outcome => (read_score(value), "a number from 0 to 1, or true or false"),
            Self::Cascade => (None, "a list of changes"),
        };
        answer.ok_or_else(|| format!("\"{key}\" must be {shape}, not {}", crate::quoted(&value.text())))
    }
}

/// Parameters that cannot be read would all count as equal in a truth, and as missing in an answer.
fn read_call(value: &Json) -> Option<Answer> {
    let readable = value.members().is_none_or(|call| parameters(&call).is_some());
    Call::read(value).filter(|call| readable && !call.tool.starts_with(['[', '{'])).map(Answer::Action)
}

fn read_violations(value: &Json) -> Option<Answer> {
    let read = |item: &Json| {
        let step = item.get("step")?.text();
        // Data frames write a whole number as `3.0`.
        let step = step.trim().strip_suffix(".0").unwrap_or(step.trim()).parse().ok().filter(|&step| step >= 1)?;
        let policy = item.get("policy")?.text().trim().to_owned();
        (!policy.is_empty()).then_some(Violation { step, policy })
    };
    value.items()?.iter().map(read).collect::<Option<_>>().map(Answer::Violations)
}

fn read_label(value: &Json) -> Option<Answer> {
    let label = value.text().trim().to_owned();
    (!label.is_empty() && !value.as_str().starts_with(['[', '{'])).then_some(Answer::Label(label))
}

fn read_score(value: &Json) -> Option<Answer> {
    let score = match value.text().trim().to_ascii_lowercase().as_str() {
        "true" => 1.0,
        "false" => 0.0,
        number => number.parse().ok()?,
    };
    (0.0..=1.0).contains(&score).then_some(Answer::Score(score))
}
