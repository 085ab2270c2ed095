//! What an agent can do in one turn.

use cascadeboard_model::{Answer, Call, Json, Task, Text, episode::Proposal, quoted};
use compact_str::format_compact;
use serde_json::json;

use crate::{
    Action,
    action::{VERBS, noun, table_of_noun},
    world::{Dictionary, FieldValues, Operation, record_id},
};

pub const FINISH: &str = "finish";
const FIND: &str = "find";

#[derive(Debug, Clone, PartialEq)]
pub enum ToolUse {
    Write(Action),
    Find { table: Text, filter: FieldValues },
    Finish,
    Invalid { given: Json, cause: String },
}

/// A tool use, with the agent's reason for it.
#[derive(Debug, Clone, PartialEq)]
pub struct Intent {
    pub reasoning: String,
    pub tool_use: ToolUse,
}

pub fn tool_names(table: &str) -> impl Iterator<Item = Text> {
    let verbs = VERBS.iter().map(|(_, verb)| *verb).chain([FIND]);
    verbs.map(move |verb| format_compact!("{verb}_{}", noun(table)))
}

impl ToolUse {
    pub fn to_json(&self) -> Json {
        let call = |tool: &str, parameters: Json| {
            Json::from_compact(format!(r#"{{"tool":{},"parameters":{}}}"#, json!(tool), parameters.as_str()))
        };
        match self {
            Self::Write(action) => Json::of(action),
            Self::Find { table, filter } => call(&format!("{FIND}_{}", noun(table)), Json::of(filter)),
            Self::Finish => call(FINISH, Json::of(&FieldValues::default())),
            Self::Invalid { given, .. } => given.clone(),
        }
    }

    fn read(given: &Json, dictionary: &Dictionary, turn: u32) -> Result<Self, String> {
        let Ok(Answer::Action(Call { tool, parameters })) = Task::Action.read(given) else {
            return Err(r#"an action is an object with the name of a "tool", and an object of "parameters""#.into());
        };
        let parameters: FieldValues = parameters.into_iter().map(|(name, value)| (name, value.text())).collect();
        if tool == FINISH {
            return Ok(Self::Finish);
        }
        let unknown = || format!("there is no tool {}", quoted(&tool));
        if let Some((FIND, name)) = tool.split_once('_') {
            let table = table_of_noun(name, dictionary).ok_or_else(unknown)?.clone();
            let unknown = parameters.iter().find(|(name, _)| *name != "id" && dictionary.field(&table, name).is_none());
            if let Some((name, _)) = unknown {
                return Err(format!("{table} has no field {}", quoted(name)));
            }
            return Ok(Self::Find { table, filter: parameters });
        }
        let mut action = Action::of_tool(&tool, &parameters, dictionary).ok_or_else(unknown)?;
        match action.operation {
            Operation::Insert if action.id.is_empty() => action.id = record_id(&action.table, turn, 0),
            _ if action.id.is_empty() => return Err(format!(r#"{tool} needs the parameter "id""#)),
            Operation::Update if action.values == FieldValues::default() => {
                return Err(format!("{tool} needs a field to set"));
            }
            Operation::Delete => action.values = FieldValues::default(),
            Operation::Insert | Operation::Update => {}
        }
        for (name, value) in action.values.iter() {
            let field = dictionary.field(&action.table, name);
            let field = field.ok_or_else(|| format!("{} has no field {}", action.table, quoted(name)))?;
            if !field.accepts(value) {
                return Err(format!("{name} cannot be {}", quoted(value)));
            }
        }
        Ok(Self::Write(action))
    }
}

impl Intent {
    pub(super) fn new(reasoning: impl Into<String>, tool_use: ToolUse) -> Self {
        Self { reasoning: reasoning.into(), tool_use }
    }

    /// For text that holds no action.
    pub fn unreadable(text: &str, cause: impl Into<String>) -> Self {
        Self::new("", ToolUse::Invalid { given: Json::of(&text), cause: cause.into() })
    }

    /// Reads `{"reasoning", "tool", "parameters"}`. A record that is created with no id is named after `turn`.
    pub(super) fn read(given: &Json, dictionary: &Dictionary, turn: u32) -> Self {
        let reasoning = given.get("reasoning").map(|reasoning| reasoning.text()).unwrap_or_default();
        let invalid = |cause| ToolUse::Invalid { given: given.clone(), cause };
        Self::new(reasoning, ToolUse::read(given, dictionary, turn).unwrap_or_else(invalid))
    }

    pub(super) fn to_proposal(&self) -> Proposal {
        Proposal { reasoning: self.reasoning.clone(), action: self.tool_use.to_json(), foreseen: None, objection: None }
    }
}
