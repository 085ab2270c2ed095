//! Sentences in which runs' names are set apart.
//!
//! A name stands between Unicode's isolate marks, as in Fluent's messages, so that `format!` can place it.

use cascadeboard_model::RunRef;

use crate::{
    table::markdown_text,
    words::{join, sanitize},
};

const OPEN: char = '\u{2068}';
const CLOSE: char = '\u{2069}';

/// A run's name, for a text that is then read with one of the functions below.
pub fn name(run: &RunRef) -> String {
    group_name(&run.label())
}

/// The name of a group of runs, set apart as a run's is.
pub fn group_name(name: &str) -> String {
    format!("{OPEN}{}{CLOSE}", sanitize(name))
}

/// As [`listed`](crate::words::listed).
pub fn names<'a>(runs: impl IntoIterator<Item = &'a RunRef>) -> String {
    join(runs.into_iter().map(name).collect())
}

/// Each piece, sanitised, with whether it is a name.
pub fn pieces(mut sentence: &str) -> Vec<(String, bool)> {
    let mut pieces = Vec::new();
    while let Some((start, rest)) = sentence.split_once(CLOSE) {
        match start.rsplit_once(OPEN) {
            Some((before, name)) => pieces.extend([(sanitize(before), false), (sanitize(name), true)]),
            None => pieces.push((sanitize(&format!("{start}{CLOSE}")), false)),
        }
        sentence = rest;
    }
    pieces.push((sanitize(sentence), false));
    pieces.retain(|(piece, _)| !piece.is_empty());
    pieces
}

pub fn plain(sentence: &str) -> String {
    pieces(sentence).into_iter().map(|(piece, _)| piece).collect()
}

/// With the names in bold.
pub fn markdown(sentence: &str) -> String {
    let write = |(piece, is_name): (String, bool)| {
        if is_name { format!("**{}**", markdown_text(&piece)) } else { markdown_text(&piece) }
    };
    pieces(sentence).into_iter().map(write).collect()
}

#[cfg(test)]
mod tests {
    use cascadeboard_model::Baseline;

    use super::*;

    #[test]
    fn only_the_name_is_set_apart_though_its_word_is_in_the_sentence_too() {
        let run = |name: &str| RunRef { name: name.into(), ..Baseline::Lookup.into() };
        let sentence = format!("{} is best, and {} is not.", name(&run("best")), name(&run("*a\u{2069}")));
        assert_eq!(markdown(&sentence), r"**best** is best, and **\*a⟨U+2069⟩** is not.");
        assert_eq!(plain(&sentence), "best is best, and *a⟨U+2069⟩ is not.");
        assert_eq!(plain("a\u{2069}b\u{2068}"), "a⟨U+2069⟩b⟨U+2068⟩");
    }
}
