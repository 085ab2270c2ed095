//! Causes that no record or configuration shows.

use cascadeboard_model::Text;
use serde::{Deserialize, Serialize};

use super::{Effect, Habit, Operation, Rule, Value, When};

/// Something that users know of and the system does not. When it is present they set `field` to `value`, and its
/// effects follow whatever they do. In their logs, the value seems to cause the effects.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HiddenFactor {
    pub name: Text,
    /// How often it is present when `field` is updated.
    pub percent: u8,
    pub table: Text,
    pub field: Text,
    pub value: Value,
    #[serde(rename = "then")]
    pub effects: Vec<Effect>,
}

impl HiddenFactor {
    /// The updates that it has a say in.
    pub(crate) fn habit(&self) -> Habit {
        Habit { operation: Operation::Update, table: self.table.clone(), fields: vec![self.field.clone()], weight: 1 }
    }

    /// Its effects, in the form in which the engine runs them.
    pub(crate) fn rule(&self) -> Rule {
        Rule {
            name: self.name.clone(),
            table: self.table.clone(),
            when: When::After,
            on: vec![Operation::Update],
            order: 0,
            active: true,
            conditions: Vec::new(),
            effects: self.effects.clone(),
        }
    }
}
