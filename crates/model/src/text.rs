//! Users' text, and how it is put into messages.

use std::borrow::Cow;

/// Most names and values are under 25 bytes, which this type holds without an allocation.
pub type Text = compact_str::CompactString;

/// Replaces characters that would be invisible, or would act on a terminal or reorder a line, with visible marks.
pub fn visible(text: &str) -> Cow<'_, str> {
    if !text.chars().any(is_hidden) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        match character {
            // Unicode's Control Pictures block mirrors the ASCII controls.
            '\0'..='\x1f' => shown.extend(char::from_u32(0x2400 + u32::from(character))),
            hidden if is_hidden(hidden) => shown.push_str(&format!("⟨U+{:04X}⟩", u32::from(hidden))),
            plain => shown.push(plain),
        }
    }
    Cow::Owned(shown)
}

/// The same JSON, with escapes for the characters that would act on a terminal or reorder a line.
pub fn visible_json(json: &str) -> Cow<'_, str> {
    // JSON has ASCII controls only as white space between its values.
    let needs_escape = |character: char| {
        character > '\x1f' && (is_hidden(character) || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}'))
    };
    if !json.chars().any(needs_escape) {
        return Cow::Borrowed(json);
    }
    let spell = |character: char| match needs_escape(character) {
        true => format!("\\u{:04x}", u32::from(character)),
        false => character.into(),
    };
    json.chars().map(spell).collect()
}

fn is_hidden(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{200b}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
        || matches!(character, '\u{fffe}' | '\u{ffff}')
}

/// A user's text inside a message: in quotes, visible, and cut if it is long.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 120;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("\"{}…\"", visible(&text[..end])),
        None => format!("\"{}\"", visible(text)),
    }
}

/// `27243` as `27,243`.
pub fn with_commas(number: usize) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `1 sample`, `27,243 samples`, `2 trajectories`.
pub fn count(number: usize, noun: &str) -> String {
    let number_text = with_commas(number);
    match noun.strip_suffix("ry") {
        _ if number == 1 => format!("1 {noun}"),
        Some(stem) => format!("{number_text} {stem}ries"),
        None if noun.ends_with("ch") || noun.ends_with('s') => format!("{number_text} {noun}es"),
        None => format!("{number_text} {noun}s"),
    }
}

/// `None` where there is no whole to be a part of.
pub fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_become_visible() {
        assert_eq!(visible("a\0b\x1b[2J\u{202e}é"), "a␀b␛[2J⟨U+202E⟩é");
    }

    #[test]
    fn counts_read_as_english() {
        assert_eq!(count(1, "trajectory"), "1 trajectory");
        assert_eq!(count(1_027_243, "trajectory"), "1,027,243 trajectories");
        assert_eq!(count(0, "match"), "0 matches");
        assert_eq!(count(999, "run"), "999 runs");
    }
}
