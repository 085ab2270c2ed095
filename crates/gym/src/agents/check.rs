//! Goals and policies, as checks on the records.

use cascadeboard_model::{Text, quoted};
use serde::{Deserialize, Serialize};

use crate::{
    Action,
    world::{Dictionary, FieldValues, Keyed, Records, Value},
};

/// Holds if exactly `count` records of `table` match `filter`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub table: Text,
    /// By field, or by `id`.
    #[serde(rename = "where", default)]
    pub filter: Keyed<Accepted>,
    #[serde(default = "one")]
    pub count: usize,
}

fn one() -> usize {
    1
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a value, or a list of values")]
pub enum Accepted {
    One(Value),
    AnyOf(Vec<Value>),
}

impl Accepted {
    pub fn one(value: &str) -> Self {
        Self::One(Value(value.into()))
    }

    pub fn values(&self) -> &[Value] {
        match self {
            Self::One(value) => std::slice::from_ref(value),
            Self::AnyOf(values) => values,
        }
    }

    pub fn has(&self, value: &str) -> bool {
        self.values().iter().any(|own| &**own == value)
    }
}

impl Check {
    /// That the record `id` is there, with these fields.
    pub fn of_record<'a>(table: &str, id: &str, fields: impl IntoIterator<Item = (&'a Text, &'a str)>) -> Self {
        let fields = fields.into_iter().map(|(field, value)| (field.as_str(), value));
        let filter = [("id", id)].into_iter().chain(fields).map(|(field, value)| (field, Accepted::one(value)));
        Self { table: table.into(), filter: filter.collect(), count: 1 }
    }

    /// The one record that it is about.
    pub fn record(&self) -> Option<&str> {
        match self.filter.get("id")?.values() {
            [id] => Some(id),
            _ => None,
        }
    }

    pub fn fields(&self) -> impl Iterator<Item = (&Text, &Accepted)> {
        self.filter.iter().filter(|(field, _)| *field != "id")
    }

    pub fn matching<'r>(&self, records: &'r Records) -> impl Iterator<Item = &'r Text> {
        let matches = |id: &str, row: &FieldValues| {
            self.filter.iter().all(|(field, accepted)| accepted.has(if field == "id" { id } else { row.get(field) }))
        };
        records.of(&self.table).filter(move |(id, row)| matches(id, row)).map(|(id, _)| id)
    }

    pub fn holds(&self, records: &Records) -> bool {
        self.matching(records).count() == self.count
    }

    /// The updates that would meet it if there were no rules, one for each alternative.
    pub fn direct_actions<'a>(&'a self, records: &'a Records) -> impl Iterator<Item = Action> + 'a {
        let record = self.record().filter(|_| self.count == 1).and_then(|id| Some((id, records.get(&self.table, id)?)));
        record.into_iter().flat_map(move |(id, row)| {
            let unmet = move || self.fields().filter(|(field, accepted)| !accepted.has(row.get(field)));
            let alternatives = unmet().map(|(_, accepted)| accepted.values().len()).max().unwrap_or(0);
            (0..alternatives).map(move |nth| {
                let values = unmet().filter_map(|(field, accepted)| {
                    Some((field.clone(), accepted.values().get(nth).or(accepted.values().last())?.0.clone()))
                });
                Action::update(&self.table, id, values.collect())
            })
        })
    }

    /// The error says what the dictionary lacks.
    pub fn validate(&self, dictionary: &Dictionary) -> Result<(), String> {
        let table = quoted(&self.table);
        let fields = dictionary.0.get(&self.table).ok_or_else(|| format!("its world has no table {table}"))?;
        for (name, accepted) in self.fields() {
            let field = fields.get(name).ok_or_else(|| format!("the table {table} has no field {}", quoted(name)))?;
            if accepted.values().is_empty() {
                return Err(format!("the field {} has no value to match", quoted(name)));
            }
            if let Some(value) = accepted.values().iter().find(|value| !field.fits(value)) {
                return Err(format!("the field {} of {table} cannot be {}", quoted(name), quoted(value)));
            }
        }
        Ok(())
    }
}

/// What must hold when the episode ends.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Goal {
    pub text: String,
    pub checks: Vec<Check>,
}

impl Goal {
    pub fn unmet<'a>(&'a self, records: &Records) -> impl Iterator<Item = &'a Check> {
        self.checks.iter().filter(move |check| !check.holds(records))
    }

    /// For each unmet check, the update that writes its first accepted values.
    pub fn obvious_actions(&self, records: &Records) -> Vec<Action> {
        self.unmet(records).filter_map(|check| check.direct_actions(records).next()).collect()
    }

    pub fn is_met(&self, records: &Records) -> bool {
        self.unmet(records).next().is_none()
    }
}

/// What must hold after every action.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Policy {
    pub text: String,
    pub check: Check,
}

impl Policy {
    pub fn is_broken_between(&self, before: &Records, after: &Records) -> bool {
        !self.check.holds(after) && self.check.holds(before)
    }
}

/// All that an agent is asked to do.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Assignment {
    pub goal: Goal,
    pub policies: Vec<Policy>,
    pub max_turns: usize,
}
