//! A world's schema: its tables and their typed fields.

use std::{fmt, str::FromStr};

use cascadeboard_model::{Text, quoted};
use serde::{Deserialize, Serialize};

use super::{Keyed, Value, is_default};

pub type Table = Keyed<Field>;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Dictionary(pub Keyed<Table>);

impl Dictionary {
    pub fn field(&self, table: &str, field: &str) -> Option<&Field> {
        self.0.get(table)?.get(field)
    }

    pub fn fields(&self, table: &str) -> impl Iterator<Item = (&Text, &Field)> + use<'_> {
        self.0.get(table).into_iter().flat_map(|fields| fields.iter())
    }

    /// The table that a reference field points to.
    pub fn referred(&self, table: &str, field: &str) -> Option<&Text> {
        self.field(table, field)?.table.as_ref()
    }

    /// The reference fields of `table`, each with the table that it points to.
    pub fn references_from(&self, table: &str) -> impl Iterator<Item = (&Text, &Text)> + use<'_> {
        self.fields(table).filter_map(|(name, field)| Some((name, field.table.as_ref()?)))
    }

    pub fn references_to(&self, parent: &str) -> impl Iterator<Item = (Relation, OnDelete)> {
        self.0.iter().flat_map(move |(table, fields)| {
            let references = fields.iter().filter(move |(_, field)| field.table.as_deref() == Some(parent));
            references.map(|(name, field)| (Relation { table: table.clone(), field: name.clone() }, field.on_delete))
        })
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Field {
    #[serde(rename = "type")]
    pub kind: FieldType,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<Value>,
    /// Where a reference points.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<Text>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub on_delete: OnDelete,
    #[serde(default, skip_serializing_if = "is_default")]
    pub default: Value,
    #[serde(default, skip_serializing_if = "is_default")]
    pub mandatory: bool,
    /// Actions draw an integer from this range. Rules may go beyond it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<(i64, i64)>,
    /// Actions draw a text from these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<Value>,
}

impl Field {
    /// Whether `value` is empty or of this field's type.
    pub fn fits(&self, value: &str) -> bool {
        value.is_empty()
            || match self.kind {
                FieldType::Text | FieldType::Reference => true,
                FieldType::Integer => value.parse::<i64>().is_ok(),
                FieldType::Boolean => matches!(value, "true" | "false"),
                FieldType::Choice => self.choices.iter().any(|choice| &**choice == value),
            }
    }

    pub fn accepts(&self, value: &str) -> bool {
        self.fits(value) && !(self.mandatory && value.is_empty())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FieldType {
    Text,
    Integer,
    Boolean,
    Choice,
    Reference,
}

/// What becomes of a record when the one that it refers to is deleted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OnDelete {
    #[default]
    Clear,
    Cascade,
    /// The deletion is refused.
    Restrict,
}

/// A table and the reference field by which its records belong to a parent: `u_line.u_order`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Relation {
    pub table: Text,
    pub field: Text,
}

impl FromStr for Relation {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = text.split_once('.').map(|(table, field)| Self { table: table.into(), field: field.into() });
        parts.ok_or_else(|| format!("{} is not a table and its reference field, such as u_line.u_order", quoted(text)))
    }
}

impl TryFrom<String> for Relation {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Relation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}", self.table, self.field)
    }
}

impl From<Relation> for String {
    fn from(relation: Relation) -> Self {
        relation.to_string()
    }
}
