//! JSON that is carried along without being interpreted.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer, ser::Error};
use serde_json::value::RawValue;

use crate::Text;

/// Keys that the product does not know. They are kept, shown and exported.
pub type Extra = BTreeMap<Text, Json>;

/// One JSON value as compact text. Unlike a parsed tree it keeps every digit of a number and the order of keys.
#[derive(Debug, Clone, PartialEq, Eq, utoipa::ToSchema)]
#[schema(value_type = Value)]
pub struct Json(String);

impl Json {
    /// The caller vouches that `text` is valid JSON with no white space between tokens.
    pub fn from_compact(text: String) -> Self {
        Self(text)
    }

    /// For the product's own types. Their maps all have text for keys, so they cannot fail.
    pub fn of(value: &impl Serialize) -> Self {
        Self(serde_json::to_string(value).expect("only a map with other keys than text fails to serialise"))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The members of an object, or `None` for any other value.
    pub fn members(&self) -> Option<Extra> {
        self.0.starts_with('{').then(|| serde_json::from_str(&self.0).ok()).flatten()
    }

    /// The items of a list, or `None` for any other value.
    pub fn items(&self) -> Option<Vec<Json>> {
        self.0.starts_with('[').then(|| serde_json::from_str(&self.0).ok()).flatten()
    }

    pub fn get(&self, key: &str) -> Option<Json> {
        self.members()?.remove(key)
    }

    /// A string's content, nothing for `null`, and any other value as it is written.
    pub fn text(&self) -> String {
        match self.0.as_str() {
            "null" => String::new(),
            string if string.starts_with('"') => serde_json::from_str(string).unwrap_or_else(|_| string.into()),
            other => other.into(),
        }
    }

    /// The value over several lines, indented by two spaces.
    pub fn pretty(&self) -> String {
        let mut pretty = String::with_capacity(self.0.len() * 2);
        let mut depth = 0_usize;
        let mut previous = ' ';
        for (character, in_string) in characters(&self.0) {
            let opened = matches!(previous, '{' | '[');
            let closes = !in_string && matches!(character, '}' | ']');
            depth = (depth + usize::from(opened)).saturating_sub(usize::from(closes));
            if opened != closes || previous == ',' {
                pretty.push('\n');
                pretty.extend(std::iter::repeat_n("  ", depth));
            } else if previous == ':' {
                pretty.push(' ');
            }
            pretty.push(character);
            previous = if in_string { '"' } else { character };
        }
        pretty
    }
}

/// Each character of JSON text, and whether it is part of a string.
fn characters(json: &str) -> impl Iterator<Item = (char, bool)> {
    let (mut inside, mut escaped) = (false, false);
    json.chars().map(move |character| {
        let was_inside = inside;
        inside ^= character == '"' && !escaped;
        escaped = character == '\\' && !escaped;
        (character, inside || was_inside)
    })
}

impl From<Json> for String {
    fn from(json: Json) -> Self {
        json.0
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::from_str::<&RawValue>(&self.0).map_err(S::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = Box::<RawValue>::deserialize(deserializer)?;
        let tokens = characters(raw.get()).filter(|&(character, in_string)| in_string || !character.is_whitespace());
        Ok(Self(tokens.map(|(character, _)| character).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn json(text: &str) -> Json {
        serde_json::from_str(text).unwrap()
    }

    #[test]
    fn digits_and_key_order_survive() {
        let value = json(r#"{"z": 9007199254740993, "a": [1.50, "x \" y"]}"#);
        assert_eq!(serde_json::to_string(&value).unwrap(), r#"{"z":9007199254740993,"a":[1.50,"x \" y"]}"#);
        assert_eq!(value.get("z").unwrap().text(), "9007199254740993");
    }

    #[test]
    fn pretty_leaves_strings_and_empty_containers_alone() {
        let pretty = json(r#"{"a":[1,{}],"b":"{,:\\"}"#).pretty();
        assert_eq!(pretty, "{\n  \"a\": [\n    1,\n    {}\n  ],\n  \"b\": \"{,:\\\\\"\n}");
    }
}
