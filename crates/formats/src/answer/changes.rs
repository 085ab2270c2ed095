//! Finding the predicted changes in a model's raw text.

use cascadeboard_model::{Change, Prediction, quoted};

use super::{
    literal::{self, Literal, Stop},
    reasoning::{self, Marker},
    wrapper::{self, Found, MOST_WRAPPERS},
};
use crate::{
    Warnings, change,
    error::ParseError,
    json::{self, Node},
    side::Side,
};

pub(crate) const REPAIRED: &str =
    "an answer's JSON had to be repaired (trailing commas, single quotes, Python literals or JSON inside a string)";
const LIST_KEYS: [&str; 2] = ["changes", "sysauditrecord"];

#[derive(Debug, Clone, PartialEq)]
pub struct ChangesAnswer {
    pub changes: Vec<Change>,
    /// Whether trailing commas, single quotes, Python literals or a list inside a string had to be mended.
    pub repaired: bool,
    pub warnings: Warnings,
}

/// Why a text makes a failed prediction.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum NoAnswer {
    #[error("the answer is empty")]
    Empty,
    #[error("the answer is cut off")]
    CutOff,
    #[error("the text holds no list of changes")]
    NotFound,
    #[error("the answer cannot be read: {0}")]
    Malformed(String),
}

/// The last JSON outside the model's reasoning that holds changes.
pub fn answer_from_text(text: &str) -> Result<ChangesAnswer, NoAnswer> {
    let text = text.trim();
    if text.is_empty() {
        return Err(NoAnswer::Empty);
    }
    if let Some(content) = wrapper::unquoted(text) {
        return answer_from_text(&content).map(|answer| ChangesAnswer { repaired: true, ..answer });
    }
    let text = reasoning::after_bare_analysis(text).ok_or(NoAnswer::CutOff)?;
    let mut search = Search { text, fenced: false, found: Err(NoAnswer::NotFound), found_fenced: false };
    let mut at = 0;
    while let Some(offset) = text[at..].find(['[', '{', '<', '`', '◁']) {
        at += offset;
        at += match (reasoning::marker(&text[at..]), text.as_bytes()[at]) {
            (Some(marker), _) => search.reasoning(marker, at),
            (None, b'`') => search.fence(at),
            (None, b'[' | b'{') => search.candidate(at),
            (None, _) => text[at..].ceil_char_boundary(1),
        };
    }
    search.found
}

/// A prediction with no id yet, which keeps `text` as its output and is failed if that holds no answer.
pub(super) fn prediction_from_text(text: String, warnings: &mut Warnings) -> Prediction {
    let prediction = match answer_from_text(&text) {
        Ok(answer) => {
            warnings.merge(answer.warnings);
            if answer.repaired {
                warnings.add(REPAIRED);
            }
            Prediction { changes: answer.changes, repaired: answer.repaired, ..Prediction::default() }
        }
        Err(cause) => Prediction { error: Some(cause.to_string()), ..Prediction::default() },
    };
    Prediction { output: Some(text), ..prediction }
}

/// A text that is nothing but a list of changes, in JSON or as Python prints it.
pub(crate) fn truth_from_text(text: &str, warnings: &mut Warnings) -> Result<Vec<Change>, ParseError> {
    let text = text.trim();
    let not_changes =
        || ParseError::new(format!("{} is not a list of changes", quoted(text)), "give the true changes as JSON");
    let literal = literal::read(text).ok().filter(|literal| literal.length == text.len()).ok_or_else(not_changes)?;
    let value = json::compact(literal.json.as_bytes(), warnings)?;
    let list = list_in(Node::of(&value), MOST_WRAPPERS).ok_or_else(not_changes)?;
    Node::of(&list.value).read(warnings, |cursor| change::read_list(cursor, "\"changes\"", Side::Truth))
}

/// One pass over a text. Each step returns how many bytes it dealt with.
struct Search<'t> {
    text: &'t str,
    fenced: bool,
    found: Result<ChangesAnswer, NoAnswer>,
    found_fenced: bool,
}

impl Search<'_> {
    fn reasoning(&mut self, marker: Marker, at: usize) -> usize {
        match marker {
            Marker::Block(length) => length,
            Marker::LoneClose(length) => {
                (self.found, self.fenced, self.found_fenced) = (Err(NoAnswer::NotFound), false, false);
                length
            }
            Marker::Unclosed => {
                if self.found.is_err() {
                    self.found = Err(NoAnswer::CutOff);
                }
                self.text.len() - at
            }
        }
    }

    fn fence(&mut self, at: usize) -> usize {
        let ticks = self.text[at..].bytes().take_while(|&byte| byte == b'`').count();
        self.fenced ^= ticks >= 3;
        ticks
    }

    fn candidate(&mut self, at: usize) -> usize {
        let rest = &self.text[at..];
        let (length, outcome) = match literal::read(rest) {
            Ok(literal) => {
                let is_aside = literal.json == "[]" && self.is_aside(at, literal.length);
                if let Some(outcome) = answer_in(&literal).filter(|_| !is_aside) {
                    self.keep(outcome);
                }
                return literal.length;
            }
            Err(Stop::CutOff) => (rest.len(), NoAnswer::CutOff),
            Err(Stop::Invalid(offset)) => (offset, NoAnswer::Malformed("it is not valid JSON".into())),
        };
        let is_attempt = names_changes(&rest[..length]) || starts_with_bare_key(&rest[length..]);
        let length = if is_attempt { length.max(extent(rest)) } else { length };
        if let Some(end) = reasoning::first_close(&rest[..length]) {
            return end;
        }
        let starts_answer = self.fenced || self.found.is_err() || rest.starts_with("[{") || starts_line(self.text, at);
        if is_attempt || (outcome == NoAnswer::CutOff && starts_answer) {
            self.keep(Err(outcome));
        }
        length
    }

    /// A broken last attempt fails the prediction, so that an earlier draft is not scored. Prose about a fenced answer does not.
    fn keep(&mut self, outcome: Result<ChangesAnswer, NoAnswer>) {
        if !(matches!(outcome, Err(NoAnswer::Malformed(_))) && self.found_fenced && !self.fenced) {
            (self.found, self.found_fenced) = (outcome, self.fenced);
        }
    }

    /// Whether an empty list is part of the prose, as in `rows[]`, a check box, or "[] would mean no change".
    fn is_aside(&self, at: usize, length: usize) -> bool {
        let (before, after) = (&self.text[..at], &self.text[at + length..]);
        let next = after.trim_start_matches([' ', '`', '*', '.', ',', ')']).chars().next();
        let words_follow = next.is_some_and(char::is_alphanumeric);
        if self.fenced && before.ends_with("json") {
            return false;
        }
        let is_first = self.found == Err(NoAnswer::NotFound);
        let is_in_broken_json = after.trim_start_matches([',', ' ', '\r', '\n']).starts_with(['}', ']'])
            || before.trim_end().ends_with("\":");
        is_in_broken_json
            || before.ends_with(|last: char| last.is_alphanumeric() || last == '_')
            || (words_follow && (length > 2 || !is_first))
            || (self.found_fenced && !starts_line(self.text, at))
            || (self.found.is_ok() && ends_in_a_word(before))
    }
}

/// As "the result would be" does, and "Final answer:" does not.
fn ends_in_a_word(text: &str) -> bool {
    text.trim_end_matches([' ', '`', '*']).ends_with(char::is_alphabetic)
}

pub(super) fn starts_line(text: &str, at: usize) -> bool {
    let before = text[..at].trim_end_matches([' ', '\t']);
    before.is_empty() || before.ends_with('\n')
}

/// Whether broken JSON got far enough to show that it was meant as the answer.
fn names_changes(json: &str) -> bool {
    json.split(['"', '\'']).skip(1).any(is_our_key)
}

/// Whether broken JSON stopped at one of our keys without its quotes, as JavaScript writes them.
fn starts_with_bare_key(rest: &str) -> bool {
    let (word, after) = rest.split_at(rest.find(|next: char| !next.is_ascii_alphabetic()).unwrap_or(0));
    after.starts_with(':') && is_our_key(word)
}

fn is_our_key(word: &str) -> bool {
    change::is_part(word) || LIST_KEYS.contains(&word)
}

/// Where the brackets of broken JSON close, so that a list inside it is not taken for the answer.
pub(super) fn extent(text: &str) -> usize {
    let mut depth = 0_usize;
    let end = text.bytes().enumerate().position(|(at, byte)| {
        depth =
            (depth + usize::from(matches!(byte, b'[' | b'{'))).saturating_sub(usize::from(matches!(byte, b']' | b'}')));
        depth == 0 || (byte == b'`' && text[at..].starts_with("```"))
    });
    end.unwrap_or(text.len())
}

/// `None` if the value is about something else.
fn answer_in(literal: &Literal) -> Option<Result<ChangesAnswer, NoAnswer>> {
    let mut warnings = Warnings::default();
    let list = match json::compact(literal.json.as_bytes(), &mut warnings) {
        Ok(value) => Ok(list_in(Node::of(&value), MOST_WRAPPERS)?),
        Err(error) => names_changes(&literal.json).then_some(Err(error))?,
    };
    let answer = list.and_then(|list| {
        let changes = Node::of(&list.value)
            .read(&mut warnings, |cursor| change::read_list(cursor, "\"changes\"", Side::Prediction))?;
        Ok(ChangesAnswer { changes, repaired: literal.repaired || list.repaired, warnings })
    });
    Some(answer.map_err(|error| NoAnswer::Malformed(error.cause)))
}

fn list_in(value: Node, wrappers: usize) -> Option<Found> {
    if value.as_str() == "[]" || value.items().any(|item| item.members().any(|(key, _)| change::is_part(&key))) {
        return Some(Found::of(value));
    }
    match LIST_KEYS.iter().find_map(|key| value.get(key).present()) {
        Some(own) => Some(Found::in_string(own).unwrap_or_else(|| Found::of(own))),
        None => wrapper::look_inside(value, |inner| list_in(inner, wrappers.checked_sub(1)?)),
    }
}
