//! The form that each task's answer takes, and reading it from a model's text.

use std::{collections::BTreeSet, sync::Arc};

use cascadeboard_formats::{AnswerSpec, Warnings};
use cascadeboard_model::{Json, Prediction, Task};
use serde_json::json;

use crate::api::Schema;

/// Written out, since `json!` would sort the keys and have the model write `new` before `table`.
const CHANGES: &str = concat!(
    r#"{"type":"object","properties":{"changes":{"type":"array","items":{"type":"object","properties":{"#,
    r#""table":{"type":"string"},"record":{"type":"string"},"field":{"type":"string"},"#,
    r#""old":{"type":"string"},"new":{"type":"string"}},"#,
    r#""required":["table","record","field","old","new"],"additionalProperties":false}}},"#,
    r#""required":["changes"],"additionalProperties":false}"#,
);
const CALL: &str = concat!(
    r#"{"type":"object","properties":{"tool":{"type":"string"},"#,
    r#""parameters":{"type":"object","additionalProperties":true}},"required":["tool","parameters"]}"#,
);

#[derive(Clone)]
pub enum AnswerForm {
    Changes,
    Call,
    Label { classes: Arc<BTreeSet<String>> },
}

impl AnswerForm {
    pub fn schema(&self) -> Schema {
        match self {
            Self::Changes => Schema { name: "changes", strict: true, schema: Json::from_compact(CHANGES.into()) },
            // A strict schema cannot have an object with any keys.
            Self::Call => Schema { name: "action", strict: false, schema: Json::from_compact(CALL.into()) },
            Self::Label { classes } => {
                let schema = json!({
                    "type": "object",
                    "properties": {"label": {"type": "string", "enum": **classes}},
                    "required": ["label"],
                    "additionalProperties": false,
                });
                Schema { name: "label", strict: true, schema: Json::of(&schema) }
            }
        }
    }

    pub fn task(&self) -> Task {
        match self {
            Self::Changes => Task::Cascade,
            Self::Call => Task::Action,
            Self::Label { .. } => Task::Label,
        }
    }

    /// A prediction with no id yet, which keeps `text` as its output and is failed if that holds no answer.
    pub fn read(&self, text: String) -> Prediction {
        let classes = if let Self::Label { classes } = self { classes.clone() } else { Arc::default() };
        let mut prediction = AnswerSpec { task: self.task(), classes }.prediction(text, &mut Warnings::default());
        // The schema requires a record, so a model that does not know it leaves it empty.
        prediction.changes.iter_mut().for_each(|change| _ = change.record.take_if(|id| id.is_empty()));
        prediction
    }
}
