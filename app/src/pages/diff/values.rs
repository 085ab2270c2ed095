//! One side's old and new value, with the characters marked that differ from the other side's.

use cascadeboard_model::count;
use cascadeboard_score::Transition;
use leptos::prelude::*;
use similar::{ChangeTag, TextDiff};

use crate::words::{sanitize, shortened};

/// A longer value folds.
const LONG: usize = 120;
/// Beyond this, finding the least difference is slow, and only the common ends are left unmarked.
const LONGEST_COMPARED: usize = 2000;

pub fn transition(own: &Transition, other: Option<&Transition>) -> AnyView {
    let old = value(&own.old, other.map(|other| other.old.as_str()));
    let new = value(&own.new, other.map(|other| other.new.as_str()));
    view! { <span class="values">{old}<span class="arrow">" → "</span>{new}</span> }.into_any()
}

pub fn value(text: &str, other: Option<&str>) -> AnyView {
    let other = other.filter(|other| *other != text);
    if text.is_empty() {
        let empty = view! { <i>"empty"</i> };
        return if other.is_some() { view! { <mark>{empty}</mark> }.into_any() } else { empty.into_any() };
    }
    let piece = |(differs, piece): (bool, String)| {
        if differs { view! { <mark>{sanitize(&piece)}</mark> }.into_any() } else { sanitize(&piece).into_any() }
    };
    let whole = other.map_or_else(
        || sanitize(text).into_any(),
        |other| pieces(text, other).into_iter().map(piece).collect::<Vec<_>>().into_any(),
    );
    match text.chars().count() {
        ..=LONG => whole,
        length => {
            let summary =
                view! { <span>{shortened(text, 48)}" "</span><span class="more">{count(length, "character")}</span> };
            view! { <details class="long"><summary>{summary}</summary>{whole}</details> }.into_any()
        }
    }
}

/// `text` in pieces, each with whether `other` lacks it. Values with little in common are marked whole.
fn pieces(text: &str, other: &str) -> Vec<(bool, String)> {
    if text.len().max(other.len()) > LONGEST_COMPARED {
        let common = |a: &mut dyn Iterator<Item = char>, b: &mut dyn Iterator<Item = char>| {
            a.zip(b).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
        };
        let start: usize = common(&mut text.chars(), &mut other.chars());
        let end = text.len() - common(&mut text[start..].chars().rev(), &mut other[start..].chars().rev());
        let parts = [(false, &text[..start]), (true, &text[start..end]), (false, &text[end..])];
        return parts
            .into_iter()
            .filter(|(_, part)| !part.is_empty())
            .map(|(differs, part)| (differs, part.into()))
            .collect();
    }
    let diff = TextDiff::from_chars(other, text);
    if diff.ratio() < 0.6 {
        return vec![(true, text.into())];
    }
    let mut pieces: Vec<(bool, String)> = Vec::new();
    for change in diff.iter_all_changes().filter(|change| change.tag() != ChangeTag::Delete) {
        let differs = change.tag() == ChangeTag::Insert;
        match pieces.last_mut() {
            Some((last, piece)) if *last == differs => piece.push_str(change.value()),
            _ => pieces.push((differs, change.value().into())),
        }
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_differing_digit_is_marked() {
        assert_eq!(
            pieces("9007199254740993", "9007199254740992"),
            [(false, "900719925474099".into()), (true, "3".into())]
        );
    }

    #[test]
    fn long_values_keep_their_common_ends() {
        let [text, other] = ["é", "èè"].map(|middle| format!("{}{middle}z", "a".repeat(3000)));
        assert_eq!(pieces(&text, &other), [(false, "a".repeat(3000)), (true, "é".into()), (false, "z".into())]);
    }
}
