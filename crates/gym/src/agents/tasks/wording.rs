//! The text of a generated goal or policy, which says just what its check does.

use crate::agents::check::{Accepted, Check, Goal, Policy};

/// Each check is of one record.
pub fn goal(checks: Vec<Check>) -> Goal {
    let sentence = |check: &Check| {
        let fields = check.fields().map(|(field, accepted)| format!("{field} to {}", alternatives(accepted)));
        let record = check.record().unwrap_or_default();
        format!("On {} {record}, set {}.", check.table, fields.collect::<Vec<_>>().join(" and "))
    };
    Goal { text: checks.iter().map(sentence).collect::<Vec<_>>().join(" "), checks }
}

/// The check has at most one field.
pub fn policy(check: Check) -> Policy {
    let (table, count) = (&check.table, check.count);
    let text = match (check.record(), check.fields().next()) {
        (Some(id), None) => format!("{table} {id} must not be deleted."),
        (Some(id), Some((field, value))) => format!("{field} of {table} {id} must stay {}.", alternatives(value)),
        (None, Some((field, value))) => {
            format!("The number of {table} records whose {field} is {} must stay {count}.", alternatives(value))
        }
        (None, None) => format!("The number of {table} records must stay {count}."),
    };
    Policy { text, check }
}

fn alternatives(accepted: &Accepted) -> String {
    let values = accepted.values().iter().map(|value| if value.is_empty() { "empty" } else { value });
    values.collect::<Vec<_>>().join(" or ")
}
