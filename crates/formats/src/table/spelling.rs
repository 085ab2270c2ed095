//! What spreadsheets and exports do to a cell.

use cascadeboard_model::quoted;

use crate::{error::ParseError, scalar};

/// ServiceNow guards a cell that a spreadsheet would take for a formula.
pub fn unescaped(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| rest.starts_with(['+', '-', '=', '@'])).unwrap_or(cell)
}

pub fn check_id(id: &str) -> Result<(), ParseError> {
    if id.is_empty() {
        return Err(ParseError::new(
            "the row does not say which sample it belongs to",
            "fill in that column on every row",
        ));
    }
    if is_rounded(id) {
        let cause = format!("the id {} is a number that a spreadsheet has rounded", quoted(id));
        return Err(ParseError::new(cause, "export the data again, with that column as text"));
    }
    Ok(())
}

/// `12` for the `12.0` that a data frame or a spreadsheet makes of it.
pub fn without_point_zero(id: &str) -> &str {
    let digits = id.strip_suffix(".0").or_else(|| id.strip_suffix(",0"));
    digits.filter(|digits| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())).unwrap_or(id)
}

/// As `1.23457E+17`, which is what a spreadsheet leaves of a long number.
fn is_rounded(text: &str) -> bool {
    text.as_bytes().first().is_some_and(u8::is_ascii_digit)
        && text.contains("E+")
        && text.replace(',', ".").parse::<f64>().is_ok()
}

/// How databases, R and data frames write a missing value.
pub fn is_null_mark(text: &str) -> bool {
    let is_null =
        text.len() <= "(null)".len() && text.trim_matches(['(', ')', '<', '>', '[', ']']).eq_ignore_ascii_case("null");
    is_null || matches!(text, "NA" | "N/A" | "<NA>" | "\\N" | "None" | "NaN" | "nan" | "NaT" | "nil" | "undefined")
}

/// ServiceNow's CSV stops a value at 32,000 characters, and Excel at 32,767.
pub fn is_cropped(text: &str) -> bool {
    let lengths = |text: &str| [text.chars().count(), text.encode_utf16().count()];
    let is_at_limit = |text| lengths(text).iter().any(|length| [32_000, 32_767].contains(length));
    text.len() >= 32_000 && (is_at_limit(text) || is_at_limit(text.trim_end_matches(['.', '…'])))
}

pub fn is_nothing(text: &str) -> bool {
    text.trim().is_empty() || is_null_mark(text.trim())
}

/// As `---` or `:--:`, which stands below the header of a Markdown table.
pub fn is_rule_line(text: &str) -> bool {
    text.contains("--") && text.bytes().all(|byte| b"-: ".contains(&byte))
}

pub fn is_respelled(text: &str) -> bool {
    let is_local_date = |date: &str| {
        let lengths =
            date.split(['/', '.']).map(|part| part.bytes().all(|byte| byte.is_ascii_digit()).then_some(part.len()));
        matches!(lengths.take(4).collect::<Vec<_>>()[..], [Some(1 | 2), Some(1 | 2), Some(4)])
    };
    match text.as_bytes().first() {
        Some(b'0'..=b'9') if without_point_zero(text) != text => true,
        Some(b'0'..=b'9') => is_rounded(text) || (text.len() >= 8 && text.split(' ').next().is_some_and(is_local_date)),
        _ => ["TRUE", "FALSE", "#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!"].contains(&text),
    }
}

/// A figure in a file with semicolons, which is how a spreadsheet saves where the decimal mark is a comma.
pub fn local_figure(key: &str, text: &str) -> Result<Option<f64>, ParseError> {
    let could_be_thousands = text
        .split_once(['.', ','])
        .is_some_and(|(before, after)| (1..=3).contains(&before.len()) && !before.starts_with('0') && after.len() == 3);
    if could_be_thousands {
        let cause = format!("\"{key}\" is {}, whose mark could set off thousands or decimals", quoted(text));
        return Err(ParseError::new(cause, "save the file with commas between cells and no marks between thousands"));
    }
    scalar::figure(key, &text.replacen(',', ".", 1)).or_else(|_| scalar::figure(key, text))
}

/// A cell has no type, so the words for nothing count as no error too.
pub fn is_error(cell: &str) -> bool {
    !(scalar::is_falsy(&cell.to_lowercase()) || scalar::is_missing(cell) || cell.eq_ignore_ascii_case("no"))
}
