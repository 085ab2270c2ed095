//! The records that a rule is evaluated against.

use std::sync::Arc;

use cascadeboard_model::Text;

use crate::world::FieldValues;

#[derive(Clone)]
pub struct Record {
    pub table: Text,
    pub id: Text,
    pub row: Arc<FieldValues>,
}

impl Record {
    pub fn get(&self, field: &str) -> &str {
        if field == "id" { &self.id } else { self.row.get(field) }
    }
}

/// The write that set a rule off. It stays as it was written, whatever other rules have done since.
#[derive(Clone)]
pub struct Trigger {
    pub current: Record,
    pub previous: Arc<FieldValues>,
}
