//! A record, or an item of a list in one.

use std::collections::HashSet;

use cascadeboard_model::{Keyword, Text, quoted};

use super::path::{self, Members, Step};
use crate::{
    error::ParseError,
    table::columns::{Role, plain, usual_role},
};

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

    /// The members of the objects that `way` passes through. One whose key an outer member has goes by its path.
    pub fn beside(&self, way: &[Step]) -> Vec<(Text, Text)> {
        let mut found = Vec::new();
        for (depth, step) in way.iter().enumerate().skip(1) {
            let inner = self.members.get(&way[..depth]).ok().flatten().and_then(|text| Members::of(&text).ok()?);
            let (Some(inner), Step::Key(key)) = (inner.filter(|inner| !inner.is_list), step) else { continue };
            let taken: HashSet<_> = self.members.entries.iter().chain(&found).map(|(key, _)| meaning(key)).collect();
            let (next, parent) = (inner.position(key), path::written(way[..depth].iter()));
            for (_, (key, text)) in inner.entries.into_iter().enumerate().filter(|(at, _)| Some(*at) != next) {
                found
                    .push((if taken.contains(&meaning(&key)) { path::child(&parent, &key).into() } else { key }, text));
            }
        }
        found
    }

    /// The `id` among its members, or among those beside the `way` to its list.
    pub fn own_id(&self, way: &[Step]) -> Option<Text> {
        let is_id = |(key, id): &(Text, Text)| !id.is_empty() && usual_role(key) == Some(Role::Id);
        let own = self.members.entries.iter().find(|entry| is_id(entry)).cloned();
        own.or_else(|| self.beside(way).into_iter().find(is_id)).map(|(_, id)| id)
    }

    /// The position of the member that a path starts with.
    pub fn first_member(&self, steps: &[Step]) -> Option<usize> {
        if let [Step::Key(key), ..] = steps { self.members.position(key) } else { None }
    }
}

/// Equal for keys that would be read into one place.
fn meaning(key: &str) -> String {
    usual_role(key).map_or_else(|| plain(key), |role| role.key().into())
}
