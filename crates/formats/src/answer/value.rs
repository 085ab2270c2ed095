//! Finding a call, a list of violations, a label or a score in a model's raw text.

use cascadeboard_model::{AnswerShape, Extra, Json, Task, Text};

use super::{
    call::ToolCall,
    changes::{NoAnswer, extent, starts_line},
    literal::{self, Stop},
    reasoning,
    spec::AnswerSpec,
    wrapper::{self, Found, MOST_WRAPPERS},
};
use crate::{
    Warnings,
    json::{self, Node},
};

impl Found {
    /// Of two lists that are not empty.
    fn joined(self, next: Self) -> Self {
        let mut list = String::from(self.value);
        list.pop();
        list.extend([",", &next.value.as_str()[1..]]);
        Self { value: Json::from_compact(list), repaired: self.repaired || next.repaired }
    }
}

pub fn in_text(spec: &AnswerSpec, text: &str) -> Result<Found, NoAnswer> {
    if text.trim().is_empty() {
        return Err(NoAnswer::Empty);
    }
    if let Some(content) = wrapper::unquoted(text.trim()) {
        return in_text(spec, &content).map(|found| Found { repaired: true, ..found });
    }
    let (text, reasons_on) = reasoning::conclusion(text);
    let found = if spec.task.answers_with_class() { label(spec, text) } else { last_json(spec.task, text) };
    found.map_err(|cause| if reasons_on { NoAnswer::CutOff } else { cause })
}

/// What follows the last `ANSWER:` on its line, whatever its case.
pub fn after_answer_line(text: &str) -> Option<&str> {
    let lower = text.to_ascii_lowercase();
    let value = |(at, word): (usize, &str)| text[at + word.len()..].trim_start_matches([' ', '*']).strip_prefix(':');
    lower.rmatch_indices("answer").find_map(value)?.trim_start().lines().next()
}

/// Unless it is marked as the label, only a class's name is taken for one.
fn label(spec: &AnswerSpec, text: &str) -> Result<Found, NoAnswer> {
    let tagged = |tag| Some(text.rsplit_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0.trim());
    last_json(spec.task, text).or_else(|cause| {
        let class = |text: &str| {
            let bare = text.trim_matches([' ', '"', '\'', '`', '*', '.']);
            spec.class(text).or_else(|| spec.class(bare)).map(String::as_str)
        };
        let text = reasoning::without_special_tokens(text);
        let alone = || class(text).or_else(|| class(after_answer_line(text)?));
        let name = spec.task.reply_keys().iter().find_map(tagged).filter(|name| !name.is_empty()).or_else(alone);
        name.map(|name| Found { value: json::string(name), repaired: false }).ok_or(cause)
    })
}

/// A broken last attempt fails the prediction, so that an earlier draft is not scored. Violations with no word between them are one
/// attempt.
fn last_json(task: Task, text: &str) -> Result<Found, NoAnswer> {
    let (mut found, mut at) = (Err::<Found, _>(NoAnswer::NotFound), 0);
    // Where the last attempt ends, if it was a violation outside any list.
    let mut lone_end = None;
    while let Some(offset) = text[at..].find(['[', '{']) {
        at += offset;
        let rest = &text[at..];
        at += match literal::read(rest) {
            Ok(literal) => {
                let stands_apart = |after: &str| {
                    let is_blank = |text: &str| text.trim_matches([' ', '`', '.', '\r', '\n']).is_empty();
                    (starts_line(text, at) && is_blank(after.lines().next().unwrap_or_default()))
                        || (found.is_err() && is_blank(after))
                };
                let is_prose = literal.json == "[]" && !stands_apart(&rest[literal.length..]);
                let whole = json::compact(literal.json.as_bytes(), &mut Warnings::default()).ok().filter(|_| !is_prose);
                let whole = whole.as_ref().map(Node::of);
                if let Some(inner) = whole.and_then(|whole| value_in(task, whole, MOST_WRAPPERS)) {
                    let checked = task.read(&inner.value).map_err(NoAnswer::Malformed);
                    let next = checked.map(|_| Found { repaired: literal.repaired || inner.repaired, ..inner });
                    let is_lone = whole.is_some_and(|whole| is_list_item(task, whole));
                    let goes_on = is_lone && lone_end.is_some_and(|end| !text[end..at].contains(char::is_alphabetic));
                    found = if goes_on { found.and_then(|earlier| Ok(earlier.joined(next?))) } else { next };
                    lone_end = is_lone.then_some(at + literal.length);
                }
                literal.length
            }
            Err(Stop::CutOff) if rest.contains(['"', '\'']) => return Err(NoAnswer::CutOff),
            Err(Stop::CutOff) => rest.len(),
            Err(Stop::Invalid(length))
                if rest[..length].split(['"', '\'']).any(|word| task.reply_keys().contains(&word)) =>
            {
                found = Err(NoAnswer::Malformed("it is not valid JSON".into()));
                let length = length.max(extent(rest));
                lone_end = rest.starts_with('{').then_some(at + length);
                length
            }
            Err(Stop::Invalid(length)) => length.max(1),
        };
    }
    found
}

/// Whether the task's answer is a list, and `value` looks like one item of it.
fn is_list_item(task: Task, value: Node) -> bool {
    matches!(task.answer_shape(), AnswerShape::List { item_key } if value.get(item_key).present().is_some())
}

/// `None` if the value is about something else.
fn value_in(task: Task, value: Node, wrappers: usize) -> Option<Found> {
    let own = match task.answer_shape() {
        AnswerShape::Call if value.get("tool").or(value.get("tool_name")).present().is_some() => Some(value),
        // The parameters stand beside the tool's name.
        AnswerShape::Call if value.get("action").is_string() && Found::in_string(value.get("action")).is_none() => {
            let name = |key: Text| if key == "action" { "tool".into() } else { key };
            let given = value.members().filter(|(_, value)| value.present().is_some());
            let call: Extra = given.map(|(key, value)| (name(key), value.to_json())).collect();
            return Some(Found { value: Json::of(&call), repaired: false });
        }
        AnswerShape::List { .. } if value.as_str() == "[]" || is_list_item(task, value.first()) => Some(value),
        AnswerShape::List { .. } if is_list_item(task, value) => {
            return Some(Found { value: Json::from_compact(format!("[{}]", value.as_str())), repaired: false });
        }
        AnswerShape::Changes
        | AnswerShape::Call
        | AnswerShape::List { .. }
        | AnswerShape::Class
        | AnswerShape::Number => task.reply_keys().iter().find_map(|key| value.get(key).present()),
    };
    if let Some(own) = own {
        let in_string = Found::in_string(own).filter(|inner| task.read(&inner.value).is_ok());
        return Some(in_string.unwrap_or_else(|| Found::of(own)));
    }
    wrapper::look_inside(value, |inner| value_in(task, inner, wrappers.checked_sub(1)?)).or_else(|| {
        let call = ToolCall::in_text(value).filter(|_| task.truth_is_action())?;
        Some(Found { value: call.as_action(), repaired: false })
    })
}

/// A text that is nothing but one bracketed value, in JSON or as Python prints it. Any other text is a string.
pub fn whole(text: &str) -> Json {
    Found::parsed(text).map_or_else(|| json::string(text.trim()), |found| found.value)
}
