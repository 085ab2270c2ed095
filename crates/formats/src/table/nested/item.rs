//! A record, or an item of a list in one.

use cascadeboard_model::{Text, quoted};

use super::path::{Members, Step};
use crate::error::ParseError;

#[derive(Default)]
pub struct Item {
    /// Its key in an object, or its position in a list from 1.
    pub position: Text,
    pub is_keyed: bool,
    pub members: Members,
    pub text: Text,
}

impl Item {
    pub fn of_record(entries: Vec<(Text, Text)>) -> Self {
        Self { members: Members { entries, is_list: false }, ..Self::default() }
    }

    /// The items of the list or object at the end of `way`, which messages call `path`. `None` if nothing is there.
    pub fn items(&self, way: &[Step], path: &str) -> Result<Option<Vec<Self>>, ParseError> {
        let list = match self.members.get(way)?.filter(|text| !text.trim().is_empty()) {
            None if way.is_empty() => self.members.clone(),
            None => return Ok(None),
            Some(text) => Members::of(&text)?.ok_or_else(|| {
                ParseError::new(
                    format!("{} is {}, not a list", quoted(path), quoted(&text)),
                    "check the path, or mend the record",
                )
            })?,
        };
        let item = |(index, (key, text)): (usize, (Text, Text))| {
            let position = if list.is_list { (index + 1).to_string().into() } else { key };
            // A plain value may well start with a bracket.
            let members = Members::of(&text).ok().flatten().unwrap_or_default();
            Self { position, is_keyed: !list.is_list, members, text }
        };
        Ok(Some(list.entries.into_iter().enumerate().map(item).collect()))
    }

    /// The value at a path that enters no list.
    pub fn value(&self, steps: &[Step]) -> Result<Option<Text>, ParseError> {
        match steps {
            [] => Ok(Some(self.text.clone())),
            [Step::Position] => Ok(Some(self.position.clone())),
            steps => self.members.get(steps),
        }
    }

    /// The position of the member that a path starts with.
    pub fn first_member(&self, steps: &[Step]) -> Option<usize> {
        if let [Step::Key(key), ..] = steps { self.members.position(key) } else { None }
    }
}
