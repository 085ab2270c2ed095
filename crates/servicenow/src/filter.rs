//! Conditions on rows, which are both sent to the instance and checked on what it returns.

use cascadeboard_model::{InstanceRow, quoted};

use crate::Error;

/// A row must meet every condition. The default has none.
#[derive(Debug, Clone, Default)]
pub struct Filter(Vec<Condition>);

#[derive(Debug, Clone)]
struct Condition {
    column: String,
    operator: Operator,
    /// Any one will do.
    values: Vec<String>,
}

#[derive(Debug, Clone, Copy)]
enum Operator {
    Equals,
    AtLeast,
    AtMost,
}

impl Filter {
    pub fn equals(self, column: &str, value: &str) -> Self {
        self.any_of(column, [value])
    }

    pub fn any_of(self, column: &str, values: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.and(column, Operator::Equals, values.into_iter().map(|value| value.as_ref().into()).collect())
    }

    /// Both ends are included. They are raw times, as `2026-01-31 14:05:09`, which sort as text.
    pub fn between(self, column: &str, from: &str, to: &str) -> Self {
        self.and(column, Operator::AtLeast, vec![from.into()]).and(column, Operator::AtMost, vec![to.into()])
    }

    fn and(mut self, column: &str, operator: Operator, values: Vec<String>) -> Self {
        self.0.push(Condition { column: column.into(), operator, values });
        self
    }

    /// A row that lacks a condition's column does not meet it.
    pub fn matches(&self, row: &InstanceRow) -> bool {
        self.0.iter().all(|Condition { column, operator, values }| {
            let Some(found) = row.get(column) else { return false };
            values.iter().any(|value| match operator {
                // As the instance's database compares.
                Operator::Equals => found.to_lowercase() == value.to_lowercase(),
                Operator::AtLeast => found >= value,
                Operator::AtMost => found <= value,
            })
        })
    }

    pub(crate) fn columns(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|condition| condition.column.as_str())
    }

    pub(crate) fn matches_nothing(&self) -> bool {
        self.0.iter().any(|condition| condition.values.is_empty())
    }

    /// For `sysparm_query`, in an order that stays the same from page to page.
    pub(crate) fn encoded(&self) -> Result<String, Error> {
        let mut terms = Vec::new();
        for Condition { column, operator, values } in &self.0 {
            check_name(column)?;
            let sign = match operator {
                Operator::Equals => "=",
                Operator::AtLeast => ">=",
                Operator::AtMost => "<=",
            };
            for (index, value) in values.iter().enumerate() {
                check_value(value)?;
                terms.push(format!("{}{column}{sign}{value}", if index == 0 { "" } else { "OR" }));
            }
        }
        terms.push("ORDERBYsys_created_on^ORDERBYsys_id".into());
        Ok(terms.join("^"))
    }
}

/// Whether `text` could name a table or a column. That rules out a dot-walk, and capitals, in which a query's keywords
/// are written.
pub fn is_name(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
}

pub(crate) fn check_name(name: &str) -> Result<(), Error> {
    if is_name(name) {
        return Ok(());
    }
    let cause = format!("{} is not the name of a table or a column", quoted(name));
    Err(Error::input(cause, "such a name has only small letters, digits and underscores"))
}

/// A value may come from a language model, and the instance would run a script in it.
fn check_value(value: &str) -> Result<(), Error> {
    if value.contains('^') || value.contains(char::is_control) || value.to_lowercase().contains("javascript:") {
        let cause = format!("{} cannot be a value in a query", quoted(value));
        return Err(Error::input(cause, "leave out ^, line breaks and javascript:"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn alternatives_bind_tighter_than_conditions() {
        let filter = Filter::default().any_of("name", ["a", "b"]).between("at", "2", "4");
        assert_eq!(filter.encoded().unwrap(), "name=a^ORname=b^at>=2^at<=4^ORDERBYsys_created_on^ORDERBYsys_id");
        let matches =
            |name: &str, at: &str| filter.matches(&[("name".into(), name.into()), ("at".into(), at.into())].into());
        assert!(matches("a", "2") && matches("B", "4"));
        assert!(!matches("a", "1") && !matches("b", "5") && !matches("c", "3") && !filter.matches(&InstanceRow::new()));
    }

    #[test]
    fn nothing_can_add_to_the_query() {
        for (column, value) in [("a", "1^NQb=2"), ("a", " JavaScript:gs.now()"), ("ORa", "1"), ("a.b", "1"), ("", "1")]
        {
            assert!(Filter::default().equals(column, value).encoded().is_err(), "{column}={value}");
        }
    }
}
