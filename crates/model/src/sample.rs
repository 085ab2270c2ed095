//! One action and the cascade that it really caused.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Serialize, Serializer};

use crate::{Answer, Call, Change, Extra, Json, Task, Text, TrailingKeys, TruthSource, WrittenAnswer, written};

pub type Tags = BTreeMap<Text, Text>;

/// Serialises as a line of a native benchmark.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sample {
    pub id: Text,
    pub world: Option<Text>,
    pub split: Option<Text>,
    pub trajectory: Option<Text>,
    pub step: Option<u32>,
    pub tags: Tags,
    /// Usually `{"tool": ..., "parameters": {...}}`.
    pub action: Option<Json>,
    pub state: Option<Json>,
    /// In write order.
    pub changes: Vec<Change>,
    /// Of a task whose truth is under its answer key. [`Self::truth_for`] serves every task.
    pub truth: Option<Box<WrittenAnswer>>,
    pub extra: Extra,
}

impl Sample {
    /// Among the unknown keys: an object with the definitions of the rules that the changes name.
    pub const RULES_KEY: &str = "rules";

    /// Separates the truth of `task` from the unknown keys.
    pub fn read_as(&mut self, task: Task) {
        let keyed = (task.truth_source() == TruthSource::AnswerKey).then_some(task);
        written::separate(&mut self.truth, &mut self.extra, keyed);
    }

    /// Puts `truth` where `task` has it. For a task that has no such place, it is kept as an unknown key.
    pub fn set_truth(&mut self, task: Task, truth: Json) {
        match task.truth_source() {
            TruthSource::Action => self.action = Some(truth),
            TruthSource::AnswerKey => {
                self.read_as(task);
                self.truth = Some(WrittenAnswer::new(task, truth));
            }
            TruthSource::Changes | TruthSource::Nowhere => _ = self.extra.insert(task.answer_key().into(), truth),
        }
    }

    /// `None` if the truth is the sample's changes, or the task has none. The error says what is missing or malformed.
    pub fn truth_for(&self, task: Task) -> Result<Option<Answer>, String> {
        let truth = match task.truth_source() {
            TruthSource::Changes | TruthSource::Nowhere => return Ok(None),
            TruthSource::Action => self.action.as_ref().map(|action| task.read(action)),
            TruthSource::AnswerKey => {
                self.truth.as_ref().filter(|truth| truth.task() == task).map(|truth| truth.parsed().cloned())
            }
        };
        truth.ok_or_else(|| task.missing())?.map(Some)
    }

    pub fn trailing_keys(&self) -> TrailingKeys<'_> {
        TrailingKeys { written: self.truth.as_deref(), extra: &self.extra }
    }

    /// The action's `tool` or `tool_name`, or the action itself where that is a plain string.
    pub fn tool(&self) -> Option<Text> {
        Call::read(self.action.as_ref()?).map(|call| call.tool.into())
    }

    /// Whether the action was taken from the first write of a log that records no requests.
    pub fn action_is_inferred(&self) -> bool {
        self.action.as_ref().is_some_and(is_inferred)
    }

    /// Whether its split is one of `splits`, or there are none to choose by.
    pub fn is_in_any(&self, splits: &[String]) -> bool {
        splits.is_empty() || splits.iter().any(|split| self.split.as_deref() == Some(split))
    }

    /// The splits that `samples` have.
    pub fn splits(samples: &[Self]) -> BTreeSet<&str> {
        samples.iter().filter_map(|sample| sample.split.as_deref()).collect()
    }

    /// Its state, unless that is empty.
    pub fn filled_state(&self) -> Option<&Json> {
        self.state.as_ref().filter(|state| state.as_str() != "{}")
    }

    pub fn parameters(&self) -> Option<Json> {
        self.action.as_ref()?.get("parameters")
    }

    /// What the tool answered: the action's `response`, or the sample's `tool_response`.
    pub fn response(&self) -> Option<Json> {
        let of_action = self.action.as_ref().and_then(|action| action.get("response"));
        of_action.or_else(|| self.extra.get("tool_response").cloned())
    }
}

pub fn is_inferred(action: &Json) -> bool {
    // The search spares most actions a parse.
    action.as_str().contains("\"inferred\"") && action.get("inferred").is_some_and(|flag| flag.as_str() == "true")
}

#[derive(Serialize)]
struct SampleLine<'a> {
    id: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    world: &'a Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    split: &'a Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trajectory: &'a Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    step: &'a Option<u32>,
    #[serde(skip_serializing_if = "Tags::is_empty")]
    tags: &'a Tags,
    #[serde(skip_serializing_if = "Option::is_none")]
    action: &'a Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    state: &'a Option<Json>,
    changes: &'a [Change],
    #[serde(flatten)]
    rest: TrailingKeys<'a>,
}

impl Serialize for Sample {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { id, world, split, trajectory, step, tags, action, state, changes, truth: _, extra: _ } = self;
        let rest = self.trailing_keys();
        SampleLine { id, world, split, trajectory, step, tags, action, state, changes, rest }.serialize(serializer)
    }
}
