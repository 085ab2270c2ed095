//! The data in a world's tables.

use std::sync::Arc;

use cascadeboard_model::{Change, Text};
use compact_str::format_compact;
use serde::{Deserialize, Serialize};

use super::{Keyed, Relation, Value};
use crate::action::noun;

/// The field, old value and new value of a deletion, as in ServiceNow's audit log.
pub const DELETED: &str = "DELETED";

/// A record's fields. A missing field reads as empty.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct FieldValues(Keyed<Value>);

impl FieldValues {
    pub fn get(&self, field: &str) -> &str {
        self.0.get(field).map_or("", |value| value)
    }

    pub fn has(&self, field: &str) -> bool {
        self.0.contains_key(field)
    }

    pub fn set(&mut self, field: &str, value: &str) {
        if value.is_empty() {
            self.0.shift_remove(field);
        } else {
            self.0.insert(field.into(), Value(value.into()));
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Text, &str)> {
        self.0.iter().map(|(field, value)| (field, &**value))
    }
}

/// Keeps empty values, with which a write clears a field.
impl<F: Into<Text>, V: Into<Text>> FromIterator<(F, V)> for FieldValues {
    fn from_iter<I: IntoIterator<Item = (F, V)>>(pairs: I) -> Self {
        Self(pairs.into_iter().map(|(field, value)| (field, Value(value.into()))).collect())
    }
}

/// Rows by table and id. A clone shares whatever neither side has written to since.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Records(Keyed<Arc<Keyed<Arc<FieldValues>>>>);

impl Records {
    pub fn get(&self, table: &str, id: &str) -> Option<&Arc<FieldValues>> {
        self.0.get(table)?.get(id)
    }

    pub fn tables(&self) -> impl Iterator<Item = &Text> {
        self.0.keys()
    }

    pub fn of(&self, table: &str) -> impl Iterator<Item = (&Text, &Arc<FieldValues>)> + use<'_> {
        self.0.get(table).into_iter().flat_map(|rows| rows.iter())
    }

    /// Each row with its table and id.
    pub fn all(&self) -> impl Iterator<Item = (&Text, &Text, &Arc<FieldValues>)> {
        self.0.iter().flat_map(|(table, rows)| rows.iter().map(move |(id, row)| (table, id, row)))
    }

    /// The records that refer to `parent`, in the order of their ids.
    pub fn children(&self, relation: &Relation, parent: &str) -> Vec<(&Text, &Arc<FieldValues>)> {
        let mut children: Vec<_> =
            self.of(&relation.table).filter(|(_, row)| row.get(&relation.field) == parent).collect();
        children.sort_unstable_by_key(|(id, _)| *id);
        children
    }

    pub fn put(&mut self, table: &str, id: &str, row: Arc<FieldValues>) {
        Arc::make_mut(self.0.entry(table.into()).or_default()).insert(id.into(), row);
    }

    pub fn remove(&mut self, table: &str, id: &str) {
        if let Some(rows) = self.0.get_mut(table) {
            Arc::make_mut(rows).shift_remove(id);
        }
    }

    /// Makes a change to the record `id`, which is created if need be.
    pub fn apply(&mut self, id: &str, change: &Change) {
        if change.field == DELETED {
            return self.remove(&change.table, id);
        }
        let rows = Arc::make_mut(self.0.entry(change.table.clone()).or_default());
        Arc::make_mut(rows.entry(id.into()).or_default()).set(&change.field, &change.new);
    }

    /// The first id from `first` on that `table` does not have yet.
    pub(crate) fn free_id(&self, table: &str, step: u32, first: u32) -> Text {
        record_id(table, step, self.free_serial(table, step, first))
    }

    pub(crate) fn free_serial(&self, table: &str, step: u32, first: u32) -> u32 {
        (first..).find(|&serial| self.get(table, &record_id(table, step, serial)).is_none()).unwrap_or(first)
    }
}

/// `ORD007` for a seeded order, `ORD3001` for the first that a rule creates in step 3. Each step numbers its own
/// records, so a predictor that missed an insert still names the later ones as the world does.
pub(crate) fn record_id(table: &str, step: u32, serial: u32) -> Text {
    let noun = noun(table);
    let (first, last) = noun.rsplit_once('_').unwrap_or(("", noun));
    let letters = first.chars().take(1).chain(last.chars()).take(3);
    let prefix: Text = letters.map(|letter| letter.to_ascii_uppercase()).collect();
    format_compact!("{prefix}{:03}", u64::from(step) * 1000 + u64::from(serial))
}
