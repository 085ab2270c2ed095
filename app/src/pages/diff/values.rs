//! One side's old and new value, with the characters marked that differ from the other side's.

use cascadeboard_model::count;
use cascadeboard_present::words::{sanitize, shortened};
use cascadeboard_score::Transition;
use leptos::prelude::*;
use similar::{ChangeTag, TextDiff};

use crate::prerender::Prerender;

/// A longer value folds.
const LONG: usize = 120;
/// Beyond this, finding the least difference is slow, and only the common ends are left unmarked.
const LONGEST_COMPARED: usize = 2000;

pub enum MarkedValue {
    Empty {
        differs: bool,
    },
    Plain(String),
    /// Each piece, with whether the other side lacks it.
    Pieces(Vec<(bool, String)>),
    Folded {
        start: String,
        characters: usize,
        whole: Box<MarkedValue>,
    },
}

impl MarkedValue {
    pub fn new(text: &str, other: Option<&str>) -> Self {
        let whole = match other.filter(|other| *other != text) {
            other if text.is_empty() => Self::Empty { differs: other.is_some() },
            Some(other) => Self::Pieces(pieces(text, other)),
            None => Self::Plain(sanitize(text)),
        };
        match text.chars().count() {
            ..=LONG => whole,
            characters => Self::Folded { start: shortened(text, 48), characters, whole: Box::new(whole) },
        }
    }
}

pub struct MarkedChange {
    old: MarkedValue,
    new: MarkedValue,
}

impl MarkedChange {
    pub fn new(own: &Transition, other: Option<&Transition>) -> Self {
        Self {
            old: MarkedValue::new(&own.old, other.map(|other| other.old.as_str())),
            new: MarkedValue::new(&own.new, other.map(|other| other.new.as_str())),
        }
    }
}

#[component]
pub fn ChangeText(change: MarkedChange) -> impl IntoView {
    let MarkedChange { old, new } = change;
    view! {
        <span class="values">
            <ValueText value=old />
            <span class="arrow">" → "</span>
            <ValueText value=new />
        </span>
    }
    .prerender()
}

#[component]
pub fn ValueText(value: MarkedValue) -> impl IntoView {
    let piece = |(differs, piece): (bool, String)| {
        let piece = sanitize(&piece);
        if differs { view! { <mark>{piece}</mark> }.prerender() } else { piece.prerender() }
    };
    match value {
        MarkedValue::Empty { differs: false } => view! { <i>"empty"</i> }.prerender(),
        MarkedValue::Empty { differs: true } => view! {
            <mark>
                <i>"empty"</i>
            </mark>
        }
        .prerender(),
        MarkedValue::Plain(text) => text.prerender(),
        MarkedValue::Pieces(pieces) => pieces.into_iter().map(piece).collect_view().prerender(),
        MarkedValue::Folded { start, characters, whole } => view! {
            <details class="long">
                <summary>
                    <span>{start}" "</span>
                    <span class="more">{count(characters, "character")}</span>
                </summary>
                <ValueText value=*whole />
            </details>
        }
        .prerender(),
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
