//! How the `content` profile respells names and values, and what counts as a time or an id.

use std::borrow::Cow;

pub fn respell_name(name: &str) -> Cow<'_, str> {
    let name = name.trim();
    if name.bytes().any(|byte| byte.is_ascii_uppercase() || !byte.is_ascii()) {
        Cow::Owned(name.to_lowercase())
    } else {
        Cow::Borrowed(name)
    }
}

pub fn respell_value(value: &str) -> Cow<'_, str> {
    let value = value.trim();
    if value.eq_ignore_ascii_case("true") {
        return Cow::Borrowed("1");
    }
    if value.eq_ignore_ascii_case("false") {
        return Cow::Borrowed("0");
    }
    if is_decimal(value) {
        return Cow::Borrowed(value.trim_end_matches('0').trim_end_matches('.'));
    }
    // One pass with no early exit, since values are short and nearly all are plain.
    let step = |(is_plain, before): (bool, u8), byte: u8| {
        (is_plain & (b' '..=b'~').contains(&byte) & ([before, byte] != *b"  "), byte)
    };
    if value.bytes().fold((true, 0), step).0 {
        return Cow::Borrowed(value);
    }
    Cow::Owned(value.split_whitespace().collect::<Vec<_>>().join(" "))
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_decimal(value: &str) -> bool {
    let unsigned = value.strip_prefix(['-', '+']).unwrap_or(value);
    unsigned.starts_with(|first: char| first.is_ascii_digit())
        && unsigned.split_once('.').is_some_and(|(whole, fraction)| is_digits(whole) && is_digits(fraction))
}

/// Whether `text` has a digit wherever `shape` has `9`, and is otherwise equal to it.
fn has_shape(text: &str, shape: &str) -> bool {
    let fits = |(byte, wanted): (u8, u8)| if wanted == b'9' { byte.is_ascii_digit() } else { byte == wanted };
    text.len() == shape.len() && text.bytes().zip(shape.bytes()).all(fits)
}

/// `YYYY-MM-DD hh:mm:ss`, with `T`, a fraction and a zone allowed.
pub fn is_clock_time(value: &str) -> bool {
    let Some((time, mut rest)) = value.split_at_checked(19) else { return false };
    if !has_shape(time, "9999-99-99 99:99:99") && !has_shape(time, "9999-99-99T99:99:99") {
        return false;
    }
    if let Some(fraction) = rest.strip_prefix('.').filter(|digits| digits.starts_with(|c: char| c.is_ascii_digit())) {
        rest = fraction.trim_start_matches(|digit: char| digit.is_ascii_digit());
    }
    let zone = rest.strip_prefix(' ').unwrap_or(rest);
    match zone.strip_prefix(['+', '-']) {
        Some(offset) => ["99:99", "9999", "99"].iter().any(|shape| has_shape(offset, shape)),
        None => matches!(zone, "" | "Z" | "UTC"),
    }
}

/// 32 hex digits, as a record's id is.
pub fn is_id(value: &str) -> bool {
    value.len() == 32 && value.bytes().all(|byte| byte.is_ascii_hexdigit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_respelled() {
        let cases = [
            ("1.50", "1.5"),
            ("2.0", "2"),
            ("100.00", "100"),
            ("-0.10", "-0.1"),
            ("007", "007"),
            ("100", "100"),
            ("1.2.0", "1.2.0"),
            (" TRUE ", "1"),
            ("False", "0"),
            (" a \t b\u{a0}c\n", "a b c"),
        ];
        for (given, respelled) in cases {
            assert_eq!(respell_value(given), respelled, "{given:?}");
        }
    }

    #[test]
    fn clock_times_may_have_a_fraction_and_a_zone() {
        for time in ["2026-03-01 10:00:00", "2026-03-01T10:00:00.25Z", "2026-03-01T10:00:00+02:00"] {
            assert!(is_clock_time(time), "{time}");
        }
        for other in ["2026-03-01", "2026-03-01 10:00", "2026-03-01 10:00:00 sharp", "2026-03-01 10:00:0é"] {
            assert!(!is_clock_time(other), "{other}");
        }
    }
}
