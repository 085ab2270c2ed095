//! Reading a row of a configuration table, and trimming it for a prompt.

use cascadeboard_model::InstanceRow;
pub use cascadeboard_servicenow::is_name;

pub const OPERATIONS: [&str; 3] = ["insert", "update", "delete"];
/// Columns that say nothing about what a row does.
const BOOKKEEPING: [&str; 5] = ["active", "inactive", "max_length", "language", "action_query"];
const FLAGS: [&str; 6] = ["abort_action", "advanced", "mandatory", "read_only", "virtual", "audit"];

/// Empty if the row lacks the column.
pub fn value<'r>(row: &'r InstanceRow, column: &str) -> &'r str {
    row.get(column).map_or("", String::as_str)
}

fn is_false(text: &str) -> bool {
    matches!(text, "false" | "0")
}

/// A row that does not say, as an SLA definition or a rule with hidden columns, may run on any operation.
pub fn runs_on(row: &InstanceRow, operation: &str) -> bool {
    !is_false(value(row, &format!("action_{operation}")))
}

/// The row without what is empty or off. `None` for one that has no bearing on a write.
pub fn trimmed(mut row: InstanceRow) -> Option<InstanceRow> {
    let is_in_force = !is_false(value(&row, "active"))
        && !matches!(value(&row, "inactive"), "true" | "1")
        && matches!(value(&row, "language"), "" | "en")
        && value(&row, "when") != "before_display"
        && OPERATIONS.iter().any(|operation| runs_on(&row, operation));
    row.retain(|column, text| {
        let is_off = FLAGS.contains(&column.as_str()) && is_false(text);
        !(text.is_empty() || is_off || column.starts_with("sys_") || BOOKKEEPING.contains(&column.as_str()))
    });
    is_in_force.then_some(row)
}

/// For a row that is `trimmed`: it is active, and lacks the flags that are off.
pub fn has_value(row: &InstanceRow, column: &str, wanted: &str) -> bool {
    match (column, value(row, column)) {
        ("active", _) => !is_false(wanted),
        ("language", _) => wanted == "en",
        (_, "") => wanted.is_empty() || is_false(wanted),
        (_, found) => found.eq_ignore_ascii_case(wanted),
    }
}

/// The names in a script or a condition.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    // An encoded query writes its operators in capitals, with no space, as in `stateCHANGESTO7`.
    text.split(|character| !is_in_name(character)).filter(|word| !word.is_empty())
}

fn is_in_name(character: char) -> bool {
    matches!(character, 'a'..='z' | '0'..='9' | '_')
}
