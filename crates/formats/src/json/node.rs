//! Looking into JSON that has already been checked.

use cascadeboard_model::{Json, Text};
use jiter::Jiter;

use crate::{Warnings, error::ParseError, scalar};

/// A value inside a [`Json`]. Whatever is missing is `null`, so look-ups chain.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Node<'j>(&'j str);

impl<'j> Node<'j> {
    const NULL: Self = Self("null");

    pub fn of(json: &'j Json) -> Self {
        Self(json.as_str())
    }

    pub fn as_str(self) -> &'j str {
        self.0
    }

    pub fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    pub fn is_list(self) -> bool {
        self.0.starts_with('[')
    }

    pub fn is_string(self) -> bool {
        self.0.starts_with('"')
    }

    /// `None` for `null`.
    pub fn present(self) -> Option<Self> {
        (self != Self::NULL).then_some(self)
    }

    /// `None` for what says "no error": `null`, `false`, zero, and an empty string, list or object.
    pub fn error(self) -> Option<Self> {
        (self.0 != "\"\"" && !scalar::is_falsy(self.0)).then_some(self)
    }

    pub fn or(self, other: Self) -> Self {
        self.present().unwrap_or(other)
    }

    pub fn get(self, key: &str) -> Self {
        self.members().find(|(name, _)| name == key).map_or(Self::NULL, |(_, value)| value)
    }

    pub fn first(self) -> Self {
        self.items().next().unwrap_or(Self::NULL)
    }

    pub fn members(self) -> impl Iterator<Item = (Text, Self)> {
        let mut jiter = Jiter::new(self.0.as_bytes());
        std::iter::from_fn(move || {
            let key = if jiter.current_index() == 0 { jiter.next_object() } else { jiter.next_key() };
            Some((Text::new(key.ok()??), self.take(&mut jiter)?))
        })
        .fuse()
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        let mut jiter = Jiter::new(self.0.as_bytes());
        std::iter::from_fn(move || {
            if jiter.current_index() == 0 { jiter.next_array() } else { jiter.array_step() }.ok()??;
            self.take(&mut jiter)
        })
        .fuse()
    }

    fn take(self, jiter: &mut Jiter) -> Option<Self> {
        let start = jiter.current_index();
        jiter.next_skip().ok()?;
        self.0.get(start..jiter.current_index()).map(Self)
    }

    /// A string's content, nothing for `null`, and any other value as it is written.
    pub fn text(self) -> String {
        match Jiter::new(self.0.as_bytes()).next_str() {
            Ok(content) => content.into(),
            Err(_) => self.present().map_or("", Self::as_str).into(),
        }
    }

    /// As [`Self::text`], unless that is empty.
    pub fn filled(self) -> Option<String> {
        Some(self.text()).filter(|text| !text.is_empty())
    }

    pub fn to_json(self) -> Json {
        Json::from_compact(self.0.into())
    }

    pub fn read<T>(
        self,
        warnings: &mut Warnings,
        read: impl Fn(&mut super::Cursor) -> Result<T, ParseError>,
    ) -> Result<T, ParseError> {
        super::parse(self.0.as_bytes(), warnings, read)
    }
}
