//! The kinds of action that a world's users take.

use cascadeboard_model::Text;
use serde::{Deserialize, Serialize};

use super::{Dictionary, Operation, Records};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Habit {
    pub operation: Operation,
    pub table: Text,
    /// The fields that the action sets.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<Text>,
    /// How often this action is taken, relative to the others.
    #[serde(default = "once")]
    pub weight: u32,
}

fn once() -> u32 {
    1
}

impl Habit {
    /// For each table: an insert of the fields with no default, an update of each field, and a delete.
    pub(crate) fn all(dictionary: &Dictionary, records: &Records) -> Vec<Self> {
        let mut habits = Vec::new();
        for (table, fields) in dictionary.0.iter() {
            let habit = |operation, fields| Self { operation, table: table.clone(), fields, weight: 1 };
            let to_fill = fields.iter().filter(|(_, field)| field.default.is_empty());
            habits.push(habit(Operation::Insert, to_fill.map(|(name, _)| name.clone()).collect()));
            if records.of(table).next().is_some() {
                habits.extend(fields.keys().map(|field| habit(Operation::Update, vec![field.clone()])));
                habits.push(habit(Operation::Delete, Vec::new()));
            }
        }
        habits
    }
}
