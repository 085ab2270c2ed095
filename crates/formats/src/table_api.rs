//! What is peculiar to the answers of ServiceNow's Table API.

use cascadeboard_model::quoted;

use crate::{error::ParseError, json::Node};

/// The keys under which the Table API and the JSON processor list their rows.
pub const LISTS: [&str; 2] = ["result", "records"];

/// An instance can stop an answer after some rows, and still send it with status 200.
pub fn cut_off(message: &str) -> ParseError {
    let said = if message.is_empty() { String::new() } else { format!(", and the instance says {}", quoted(message)) };
    ParseError::new(
        format!("the export is cut off{said}"),
        "export it again in shorter periods, or use `servicenow pull`, which asks again by itself",
    )
}

/// The raw value of a cell that comes in parts. With only display values, a link still ends in the record's id.
pub fn raw_value(value: Option<String>, link: Option<String>, display_value: Option<String>) -> String {
    let id =
        |link: String| link.split(['?', '#']).next()?.trim().trim_end_matches('/').rsplit('/').next().map(Into::into);
    value.or_else(|| link.filter(|link| !link.trim().is_empty()).and_then(id)).or(display_value).unwrap_or_default()
}

/// As [`Node::text`], but with the raw value of a cell that comes in parts.
pub fn cell_text(cell: Node) -> String {
    let part = |name| cell.members().find(|(key, _)| key == name).map(|(_, part)| part.text());
    match (part("value"), part("link"), part("display_value")) {
        (value @ Some(_), link, shown) if link.is_some() || shown.is_some() => raw_value(value, link, shown),
        (None, link, shown @ Some(_)) if cell.members().count() <= 2 => raw_value(None, link, shown),
        (None, Some(link), None) if link.contains("/api/now/") => raw_value(None, Some(link), None),
        _ => cell.text(),
    }
}
