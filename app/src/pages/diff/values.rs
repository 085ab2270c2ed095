//! One side's old and new value, with the characters marked that differ from the other side's.

use cascadeboard_model::count;
use cascadeboard_present::words::{sanitize, shortened};
use cascadeboard_score::Transition;
use leptos::prelude::*;
use similar::{ChangeTag, TextDiff};

use crate::prerender::Prerender;

/// A longer value folds.
const LONG: usize = 120;
/// Finding the least difference takes the square of this many characters or words. Past it only the common ends are unmarked.
const MOST_COMPARED: usize = 200;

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
    let is_short = |text: &str| text.chars().nth(MOST_COMPARED).is_none();
    if is_short(text) && is_short(other) {
        return marked(&TextDiff::from_chars(other, text)).unwrap_or_else(|| vec![(true, text.into())]);
    }
    let common = |a: &mut dyn Iterator<Item = char>, b: &mut dyn Iterator<Item = char>| {
        a.zip(b).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
    };
    let start: usize = common(&mut text.chars(), &mut other.chars());
    let ending: usize = common(&mut text[start..].chars().rev(), &mut other[start..].chars().rev());
    let (middle, its_middle) = (&text[start..text.len() - ending], &other[start..other.len() - ending]);
    let has_few_words = |text: &str| text.split_whitespace().nth(MOST_COMPARED / 2).is_none();
    let by_words =
        (has_few_words(middle) && has_few_words(its_middle)).then(|| TextDiff::from_words(its_middle, middle));
    let middle = by_words.as_ref().and_then(marked).unwrap_or_else(|| vec![(true, middle.into())]);
    let all =
        [(false, text[..start].into())].into_iter().chain(middle).chain([(false, text[text.len() - ending..].into())]);
    all.filter(|(_, piece): &(bool, String)| !piece.is_empty()).collect()
}

/// `None` if the two have little in common.
fn marked(diff: &TextDiff<str>) -> Option<Vec<(bool, String)>> {
    let mut pieces: Vec<(bool, String)> = Vec::new();
    for change in diff.iter_all_changes().filter(|change| change.tag() != ChangeTag::Delete) {
        let differs = change.tag() == ChangeTag::Insert;
        match pieces.last_mut() {
            Some((last, piece)) if *last == differs => piece.push_str(change.value()),
            _ => pieces.push((differs, change.value().into())),
        }
    }
    (diff.ratio() >= 0.6).then_some(pieces)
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
    fn a_long_value_is_compared_by_its_words() {
        let same = " the same words".repeat(20);
        let [text, other] = [["one", "two"], ["uno", "duas"]].map(|[first, last]| format!("{first}{same} {last}"));
        assert_eq!(pieces(&text, &other), [(true, "one".into()), (false, format!("{same} ")), (true, "two".into())]);
    }

    #[test]
    fn long_values_keep_their_common_ends() {
        let [text, other] = ["é", "èè"].map(|middle| format!("{}{middle}z", "a".repeat(3000)));
        assert_eq!(pieces(&text, &other), [(false, "a".repeat(3000)), (true, "é".into()), (false, "z".into())]);
    }
}
