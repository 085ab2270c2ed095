//! Business rules.

use cascadeboard_model::{Text, keywords};
use serde::{Deserialize, Serialize};

use super::{Condition, Dictionary, Formula, Keyed, Relation};

keywords! {
    pub enum Operation {
        Insert = "insert",
        Update = "update",
        Delete = "delete",
    }
}

keywords! {
    pub enum When {
        /// May alter or reject the write that is about to be made.
        Before = "before",
        After = "after",
        /// Runs after the action and all its synchronous effects.
        Async = "async",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub name: Text,
    pub table: Text,
    pub when: When,
    #[serde(default = "insert_and_update")]
    pub on: Vec<Operation>,
    /// Lower runs first.
    #[serde(default = "usual_order")]
    pub order: i32,
    #[serde(default = "switched_on", skip_serializing_if = "Clone::clone")]
    pub active: bool,
    #[serde(rename = "if", default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    #[serde(rename = "then")]
    pub effects: Vec<Effect>,
}

pub(super) fn insert_and_update() -> Vec<Operation> {
    vec![Operation::Insert, Operation::Update]
}

fn usual_order() -> i32 {
    100
}

fn switched_on() -> bool {
    true
}

impl Rule {
    pub fn watches(&self, table: &str, operation: Operation) -> bool {
        self.active && self.table == table && self.on.contains(&operation)
    }
}

pub type Assignments = Keyed<Formula>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case", deny_unknown_fields)]
pub enum Effect {
    /// On the rule's own record.
    Set {
        values: Assignments,
    },
    /// On the record that a reference field points to, or with `previous.` pointed to.
    Update {
        reference: Text,
        values: Assignments,
    },
    UpdateChildren {
        children: Relation,
        #[serde(rename = "where", default, skip_serializing_if = "Vec::is_empty")]
        filter: Vec<Condition>,
        values: Assignments,
    },
    Insert {
        table: Text,
        values: Assignments,
    },
    DeleteChildren {
        children: Relation,
        #[serde(rename = "where", default, skip_serializing_if = "Vec::is_empty")]
        filter: Vec<Condition>,
    },
    Reject {
        message: Text,
    },
}

impl Effect {
    /// The table that this effect writes to, in a rule on `own`.
    pub(crate) fn table<'a>(&'a self, own: &'a Text, dictionary: &'a Dictionary) -> Option<&'a Text> {
        match self {
            Self::Set { .. } | Self::Reject { .. } => Some(own),
            Self::Update { reference, .. } => {
                let fields = reference.strip_prefix("previous.").unwrap_or(reference);
                fields.split('.').try_fold(own, |table, field| dictionary.referred(table, field))
            }
            Self::UpdateChildren { children, .. } | Self::DeleteChildren { children, .. } => Some(&children.table),
            Self::Insert { table, .. } => Some(table),
        }
    }

    pub(crate) fn values(&self) -> Option<&Assignments> {
        match self {
            Self::Set { values }
            | Self::Update { values, .. }
            | Self::UpdateChildren { values, .. }
            | Self::Insert { values, .. } => Some(values),
            Self::DeleteChildren { .. } | Self::Reject { .. } => None,
        }
    }

    pub(crate) fn values_mut(&mut self) -> Option<&mut Assignments> {
        match self {
            Self::Set { values }
            | Self::Update { values, .. }
            | Self::UpdateChildren { values, .. }
            | Self::Insert { values, .. } => Some(values),
            Self::DeleteChildren { .. } | Self::Reject { .. } => None,
        }
    }
}
