//! Paths into nested values, such as `steps[].audits[].field`.
//!
//! A value is held as a cell's text, so JSON in a string is entered like any other list or object.

use cascadeboard_model::{Text, quoted};

use crate::{
    Warnings,
    error::ParseError,
    json::{self, Node},
    table::columns::is_same,
    table_api,
};

#[derive(Debug, Clone, PartialEq)]
pub enum Step {
    /// A member of an object, or an item of a list by its index from 0.
    Key(Text),
    /// `[]` or `*`: every item of a list, or every member of an object.
    Each,
    /// `#`: the key of the member that the last `Each` is at, or the item's position from 1.
    Position,
}

/// `None` for text that is no path, such as the header `Value [new`.
pub fn parse(text: &str) -> Option<Vec<Step>> {
    let mut rest = text.trim().strip_prefix("$.").unwrap_or(text.trim());
    let mut steps = Vec::new();
    while !rest.is_empty() {
        let (step, after) = if let Some(inside) = rest.strip_prefix('[') {
            bracketed(inside)?
        } else {
            let (word, after) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
            match word {
                "" => return None,
                "*" => (Step::Each, after),
                "#" if steps.last() == Some(&Step::Each) && after.is_empty() => (Step::Position, after),
                key => (Step::Key(key.into()), after),
            }
        };
        steps.push(step);
        rest = after.strip_prefix('.').unwrap_or(after);
    }
    Some(steps)
}

/// The step between brackets, and what follows them.
fn bracketed(inside: &str) -> Option<(Step, &str)> {
    if inside.starts_with('"') {
        let mut strings = serde_json::Deserializer::from_str(inside).into_iter::<String>();
        let key = strings.next()?.ok()?;
        return Some((Step::Key(key.into()), inside[strings.byte_offset()..].strip_prefix(']')?));
    }
    match inside.split_once(']')? {
        ("" | "*", after) => Some((Step::Each, after)),
        (index, after) => index.parse::<usize>().ok().map(|_| (Step::Key(index.into()), after)),
    }
}

/// The path of the member `key` of the value at `parent`.
pub fn child(parent: &str, key: &str) -> String {
    let is_word = !key.contains(['.', '[', ']']) && !matches!(key, "" | "*" | "#" | "$") && key.trim() == key;
    match (is_word, parent) {
        (true, "") => key.into(),
        (true, _) => format!("{parent}.{key}"),
        (false, _) => format!("{parent}[{}]", json::string(key).as_str()),
    }
}

pub fn written<'s>(steps: impl Iterator<Item = &'s Step>) -> String {
    steps.fold(String::new(), |parent, step| match step {
        Step::Key(key) => child(&parent, key),
        Step::Each => format!("{parent}[]"),
        Step::Position => format!("{parent}.#"),
    })
}

/// What is directly inside a list or an object.
#[derive(Default, Clone)]
pub struct Members {
    /// A list's keys are its indices.
    pub entries: Vec<(Text, Text)>,
    pub is_list: bool,
}

impl Members {
    /// `None` for text that is neither a list nor an object. An error for one that starts as such and is broken.
    pub fn of(text: &str) -> Result<Option<Self>, ParseError> {
        if !text.trim_start().starts_with(['{', '[']) {
            return Ok(None);
        }
        let value = json::compact(text.as_bytes(), &mut Warnings::default())
            .map_err(|error| error.within(format_args!("the JSON in {}", quoted(text))))?;
        let value = Node::of(&value);
        let items = value.items().enumerate().map(|(index, item)| (index.to_string().into(), item));
        let entries = value.members().chain(items).map(|(key, item)| (key, table_api::cell_text(item).into()));
        Ok(Some(Self { entries: entries.collect(), is_list: value.is_list() }))
    }

    /// A key matches as a header does, unless another matches to the letter.
    pub fn position(&self, key: &str) -> Option<usize> {
        let keys = || self.entries.iter().map(|(name, _)| name);
        keys().position(|name| name == key).or_else(|| keys().position(|name| is_same(name, key)))
    }

    /// The value at a path of keys.
    pub fn get(&self, steps: &[Step]) -> Result<Option<Text>, ParseError> {
        let [Step::Key(key), rest @ ..] = steps else { return Ok(None) };
        let Some((_, value)) = self.position(key).map(|at| &self.entries[at]) else { return Ok(None) };
        if rest.is_empty() {
            Ok(Some(value.clone()))
        } else {
            Self::of(value)?.map_or(Ok(None), |inner| inner.get(rest))
        }
    }
}
