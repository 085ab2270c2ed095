//! Numbers and switches, from the text of a JSON value or of a cell.

use cascadeboard_model::{Tier, quoted};

use crate::error::ParseError;

/// Data frames write a missing number as `NaN`, and R writes it as `NA`.
pub fn is_missing(text: &str) -> bool {
    let text = text.trim().trim_start_matches(['-', '+']);
    ["", "nan", "inf", "infinity", "null", "none", "na", "n/a"].iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// Also `3.0` and `3E+00`, as data frames and spreadsheets write it.
pub fn whole<N: std::str::FromStr>(text: &str) -> Option<N> {
    let text = text.trim();
    match text.split_once('.') {
        Some((digits, zeros)) if zeros.len() < 3 && zeros.bytes().all(|digit| digit == b'0') => digits.parse().ok(),
        _ if text.contains(['e', 'E']) => {
            text.parse::<f64>().ok().filter(|number| *number < 1e15)?.to_string().parse().ok()
        }
        _ => text.parse().ok(),
    }
}

fn optional<T>(
    key: &str,
    text: &str,
    wanted: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>, ParseError> {
    match parse(text) {
        None if !is_missing(text) => Err(ParseError::new(
            format!("\"{key}\" is {}, which is not {wanted}", quoted(text)),
            format!("write it as {wanted}, or leave it out"),
        )),
        parsed => Ok(parsed),
    }
}

pub fn count<N: std::str::FromStr>(key: &str, text: &str) -> Result<Option<N>, ParseError> {
    optional(key, text, "a whole number from 0", whole)
}

pub fn figure(key: &str, text: &str) -> Result<Option<f64>, ParseError> {
    optional(key, text, "a number from 0, such as 1234.5", |text| {
        text.trim().parse().ok().filter(|figure: &f64| figure.is_finite() && *figure >= 0.0)
    })
}

pub fn tier(text: &str) -> Result<Option<Tier>, ParseError> {
    optional("tier", text, "1, 2 or 3", |text| whole(text).and_then(Tier::from_number))
}

pub fn switch(key: &str, text: &str) -> Result<bool, ParseError> {
    let switch = optional(key, text, "true or false", |text| text.trim().to_ascii_lowercase().parse().ok())?;
    Ok(switch.unwrap_or(false))
}

/// Programs say "no error" with whatever is false in their language.
pub fn is_falsy(text: &str) -> bool {
    matches!(text, "" | "null" | "false" | "{}" | "[]") || text.parse::<f64>().is_ok_and(|number| number == 0.0)
}
