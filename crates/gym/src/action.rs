//! What a user does to a world, and the records that it touches.

use cascadeboard_model::{Json, Text, quoted};
use compact_str::format_compact;
use serde::{Deserialize, Serialize, Serializer};

use crate::world::{Dictionary, FieldValues, Operation, Records};

/// A state shows this many children for each reference field, to keep samples small.
const CHILDREN_SHOWN: usize = 4;

pub(crate) const VERBS: [(Operation, &str); 3] =
    [(Operation::Insert, "create"), (Operation::Update, "update"), (Operation::Delete, "delete")];

/// Serialises as `{"tool": "update_order", "parameters": {"id": "ORD003", "u_state": "on_hold"}}`.
#[derive(Debug, Clone, PartialEq)]
pub struct Action {
    pub operation: Operation,
    pub table: Text,
    pub id: Text,
    pub values: FieldValues,
}

#[derive(Serialize, Deserialize)]
struct Call {
    tool: Text,
    parameters: FieldValues,
}

/// A table's name as it appears in the names of tools.
pub(crate) fn noun(table: &str) -> &str {
    table.strip_prefix("u_").unwrap_or(table)
}

pub(crate) fn table_of_noun<'d>(name: &str, dictionary: &'d Dictionary) -> Option<&'d Text> {
    dictionary.0.keys().find(|table| noun(table) == name)
}

impl Action {
    pub fn tool(&self) -> Text {
        let verb = VERBS.iter().find(|(operation, _)| *operation == self.operation).map_or("", |(_, verb)| verb);
        format_compact!("{verb}_{}", noun(&self.table))
    }

    /// The error is a message that says why the action is invalid.
    pub fn parse(json: &Json, dictionary: &Dictionary) -> Result<Self, String> {
        let Call { tool, parameters } =
            serde_json::from_str(json.as_str()).map_err(|error| format!("the action cannot be read: {error}"))?;
        Self::of_tool(&tool, &parameters, dictionary).ok_or_else(|| format!("its world has no tool {}", quoted(&tool)))
    }

    pub(crate) fn of_tool(tool: &str, parameters: &FieldValues, dictionary: &Dictionary) -> Option<Self> {
        let (verb, name) = tool.split_once('_')?;
        let (operation, _) = *VERBS.iter().find(|(_, known)| *known == verb)?;
        let values = parameters.iter().filter(|(name, _)| *name != "id").map(|(name, value)| (name.clone(), value));
        let table = table_of_noun(name, dictionary)?.clone();
        Some(Self { operation, table, id: parameters.get("id").into(), values: values.collect() })
    }

    pub(crate) fn update(table: &str, id: &str, values: FieldValues) -> Self {
        Self { operation: Operation::Update, table: table.into(), id: id.into(), values }
    }

    /// The record acted on, those that it refers to before and after the action, and its first few children.
    pub fn state(&self, dictionary: &Dictionary, records: &Records) -> Records {
        let mut state = Records::default();
        let mut show = |table: &str, id: &str| {
            if let Some(row) = records.get(table, id) {
                state.put(table, id, row.clone());
            }
        };
        show(&self.table, &self.id);
        let own = records.get(&self.table, &self.id);
        for (field, parent) in dictionary.references_from(&self.table) {
            show(parent, own.map_or("", |row| row.get(field)));
            show(parent, self.values.get(field));
        }
        for (relation, _) in dictionary.references_to(&self.table) {
            for (id, _) in records.children(&relation, &self.id).into_iter().take(CHILDREN_SHOWN) {
                show(&relation.table, id);
            }
        }
        state
    }
}

impl Serialize for Action {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let values = self.values.iter().map(|(field, value)| (field.as_str(), value));
        let parameters = [("id", self.id.as_str())].into_iter().chain(values).collect();
        Call { tool: self.tool(), parameters }.serialize(serializer)
    }
}
