//! A simulated enterprise, as its file describes it.

mod access;
mod check;
mod condition;
mod dictionary;
mod factor;
mod file;
mod formula;
mod habit;
mod keyed;
mod layout;
mod records;
mod rule;
mod sla;
mod value;

use cascadeboard_model::Tags;
use serde::{Deserialize, Serialize};

pub use access::Access;
pub use condition::{Condition, Test};
pub use dictionary::{Dictionary, Field, FieldType, OnDelete, Relation, Table};
pub use factor::HiddenFactor;
pub use formula::Formula;
pub(crate) use formula::{Expression, Path, Start};
pub use habit::Habit;
pub use keyed::Keyed;
pub(crate) use records::record_id;
pub use records::{DELETED, FieldValues, Records};
pub use rule::{Assignments, Effect, Operation, Rule, When};
pub use sla::Sla;
pub use value::Value;
pub(crate) use value::number;

use crate::Action;

/// The highest `depth_limit`. It keeps a loop of rules within a thread's stack.
pub(crate) const DEEPEST: u32 = 32;

pub(crate) const USUAL_DEPTH_LIMIT: u32 = 8;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct World {
    /// Copied to each of the world's samples.
    #[serde(default)]
    pub tags: Tags,
    /// Settles the order of rules whose `order` is equal. No predictor is shown it.
    #[serde(default)]
    pub engine_seed: u32,
    /// A write at this depth of the cascade triggers no further rules.
    #[serde(default = "usual_depth_limit")]
    pub depth_limit: u32,
    #[serde(rename = "tables")]
    pub dictionary: Dictionary,
    #[serde(default)]
    pub rules: Vec<Rule>,
    #[serde(default)]
    pub slas: Vec<Sla>,
    #[serde(default)]
    pub access: Access,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hidden_factors: Vec<HiddenFactor>,
    #[serde(rename = "actions", default)]
    pub habits: Vec<Habit>,
    /// Where every trajectory starts.
    #[serde(default)]
    pub records: Records,
}

fn usual_depth_limit() -> u32 {
    USUAL_DEPTH_LIMIT
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl World {
    /// The hidden factor that influences actions like this one.
    pub(crate) fn factor_behind(&self, action: &Action) -> Option<&HiddenFactor> {
        let mut factors = self.hidden_factors.iter().filter(|_| action.operation == Operation::Update);
        factors.find(|factor| factor.table == action.table && action.values.has(&factor.field))
    }

    pub fn configuration(&self) -> Configuration<'_> {
        Configuration {
            rules: self.rules.iter().filter(|rule| rule.active).collect(),
            slas: &self.slas,
            depth_limit: self.depth_limit,
        }
    }
}

/// All that an administrator can see of a world's behaviour, whatever the access rules. It serialises as in the file.
#[derive(Debug, Clone, Serialize)]
pub struct Configuration<'w> {
    pub rules: Vec<&'w Rule>,
    pub slas: &'w [Sla],
    pub depth_limit: u32,
}
