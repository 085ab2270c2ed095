//! Looking through what a model wraps its answer in: an object, a tool call or a string.

use cascadeboard_model::Json;

use super::{call::ToolCall, literal};
use crate::{
    Warnings,
    json::{self, Node},
};

pub const MOST_WRAPPERS: usize = 2;

pub struct Found {
    /// As it stands under the task's key in a native line.
    pub value: Json,
    pub repaired: bool,
}

impl Found {
    pub fn of(value: Node) -> Self {
        Self { value: value.to_json(), repaired: false }
    }

    /// A text that is nothing but one bracketed value, in JSON or as Python prints it.
    pub fn parsed(text: &str) -> Option<Self> {
        let text = Some(text.trim()).filter(|text| text.starts_with(['[', '{']))?;
        let literal = literal::read(text).ok().filter(|literal| literal.length == text.len())?;
        let value = json::compact(literal.json.as_bytes(), &mut Warnings::default()).ok()?;
        Some(Self { value, repaired: literal.repaired })
    }

    /// The list or object that a string holds, which counts as a repair.
    pub fn in_string(value: Node) -> Option<Self> {
        let found = value.is_string().then(|| Self::parsed(&value.text()))??;
        Some(Self { repaired: true, ..found })
    }
}

/// What `find` gives for the content of a wrapper such as `{"answer": ...}`, where nothing else could be meant.
pub fn look_inside(value: Node, find: impl FnOnce(Node) -> Option<Found>) -> Option<Found> {
    let inner = match ToolCall::in_text(value) {
        Some(call) => Found::parsed(&call.arguments)?,
        None if value.is_string() => Found::in_string(value)?,
        None => {
            let mut inside = value.members().map(|(_, inner)| inner).chain(value.items());
            Found::of(inside.next().filter(|_| inside.next().is_none())?)
        }
    };
    let found = find(Some(Node::of(&inner.value)).filter(|inner| inner.as_str() != "[]")?)?;
    Some(Found { repaired: found.repaired || inner.repaired, ..found })
}

/// The content of a text that is one JSON string around a list or an object, as encoding twice leaves it.
pub fn unquoted(text: &str) -> Option<String> {
    let is_quoted = text.starts_with("\"[") || text.starts_with("\"{");
    is_quoted.then(|| serde_json::from_str(text).ok()).flatten()
}
