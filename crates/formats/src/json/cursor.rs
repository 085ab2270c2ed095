//! Pulling values out of one JSON document, without building a tree.

use cascadeboard_model::{Json, Text, with_commas};
use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};

use super::{flat, surrogates};
use crate::{Warnings, error::ParseError, limits};

const LONE_SURROGATE: &str = "half of a surrogate pair (such as \\ud83d) was read as U+FFFD";

/// Reads all of `json` with `read`, which may be called again if it fails.
pub fn parse<T>(
    json: &[u8],
    warnings: &mut Warnings,
    read: impl Fn(&mut Cursor) -> Result<T, ParseError>,
) -> Result<T, ParseError> {
    let attempt = |json: &[u8], short_cuts: bool, warnings: &mut Warnings| {
        let text = short_cuts.then(|| str::from_utf8(json).ok()).flatten();
        let mut cursor = Cursor { jiter: Jiter::new(json).with_allow_inf_nan(), text, depth: 0, warnings: Vec::new() };
        let value = read(&mut cursor)?;
        cursor.jiter.finish()?;
        cursor.warnings.into_iter().for_each(|(message, times)| warnings.add_times(message, times));
        Ok(value)
    };
    attempt(json, true, warnings).or_else(|_: ParseError| {
        let (mended, replaced) = surrogates::replace_lone(json).unzip();
        // The fast path loses the byte offset, which an error's message needs.
        let value = attempt(mended.as_deref().unwrap_or(json), false, warnings)?;
        replaced.into_iter().for_each(|times| warnings.add_times(LONE_SURROGATE, times));
        Ok(value)
    })
}

/// Checks a whole document and gives it in the form of [`Cursor::json`].
pub fn compact(json: &[u8], warnings: &mut Warnings) -> Result<Json, ParseError> {
    parse(json, warnings, |cursor| cursor.json())
}

pub struct Cursor<'j> {
    jiter: Jiter<'j>,
    /// What `jiter` reads, if the fast path may be taken.
    text: Option<&'j str>,
    depth: usize,
    /// Held back until the document has been read, so that a second attempt does not count them again.
    warnings: Vec<(&'static str, usize)>,
}

impl<'j> Cursor<'j> {
    pub fn warn(&mut self, message: &'static str) {
        match self.warnings.iter_mut().find(|(known, _)| *known == message) {
            Some((_, times)) => *times += 1,
            None => self.warnings.push((message, 1)),
        }
    }

    #[inline]
    pub fn peek(&mut self) -> Result<Peek, ParseError> {
        Ok(self.jiter.peek()?)
    }

    /// Steps over the next value if it is `null`, or the `NaN` that data frames write in its place.
    pub fn skip_null(&mut self) -> Result<bool, ParseError> {
        let null = matches!(self.peek()?, Peek::Null | Peek::NaN);
        if null {
            self.skip()?;
        }
        Ok(null)
    }

    pub fn skip(&mut self) -> Result<(), ParseError> {
        Ok(self.jiter.next_skip()?)
    }

    /// Calls `member` with each key, turned by `name` into something that does not borrow the parser.
    #[inline]
    pub fn object_by<K>(
        &mut self,
        what: &str,
        name: impl Fn(&str) -> K,
        mut member: impl FnMut(&mut Self, K) -> Result<(), ParseError>,
    ) -> Result<(), ParseError> {
        self.enter(Peek::Object, what)?;
        let mut next = self.jiter.known_object()?.map(&name);
        while let Some(key) = next {
            member(self, key)?;
            next = self.jiter.next_key()?.map(&name);
        }
        self.depth -= 1;
        Ok(())
    }

    /// Reads the next value by [`flat::object`] if it can. Otherwise it is still to be read.
    #[inline]
    pub fn flat_object(&mut self, member: impl FnMut(&'j str, &'j str) -> Option<()>) -> bool {
        self.short_cut(|ahead| Some(((), flat::object(ahead, member)?))).is_some()
    }

    /// Reads the next items of a list by [`flat::usual_changes`] if it can. Otherwise the next is still to be read.
    #[inline]
    pub fn usual_changes(&mut self, most: usize, take: impl FnMut([&str; 4])) -> bool {
        self.short_cut(|ahead| Some(((), flat::usual_changes(ahead, most, take)?))).is_some()
    }

    /// `read` gives a value, and the text that follows it.
    #[inline(always)]
    fn short_cut<T>(&mut self, read: impl FnOnce(&'j str) -> Option<(T, &'j str)>) -> Option<T> {
        let (value, rest) = read(self.text?.get(self.jiter.current_index()..)?)?;
        (self.jiter, self.text) = (Jiter::new(rest.as_bytes()).with_allow_inf_nan(), Some(rest));
        Some(value)
    }

    pub fn object(
        &mut self,
        what: &str,
        member: impl FnMut(&mut Self, Text) -> Result<(), ParseError>,
    ) -> Result<(), ParseError> {
        self.object_by(what, |key| Text::new(key), member)
    }

    #[inline]
    pub fn list(
        &mut self,
        what: &str,
        mut item: impl FnMut(&mut Self) -> Result<(), ParseError>,
    ) -> Result<(), ParseError> {
        self.enter(Peek::Array, what)?;
        let mut next = self.jiter.known_array()?;
        while next.is_some() {
            item(self)?;
            next = self.jiter.array_step()?;
        }
        self.depth -= 1;
        Ok(())
    }

    #[inline]
    fn enter(&mut self, wanted: Peek, what: &str) -> Result<(), ParseError> {
        let found = self.peek()?;
        if found != wanted {
            return Err(self.wrong_kind(what, found, wanted));
        }
        self.depth += 1;
        if self.depth > limits::NESTING { Err(limits::too_deep()) } else { Ok(()) }
    }

    #[cold]
    fn wrong_kind(&mut self, what: &str, found: Peek, wanted: Peek) -> ParseError {
        let kind = |peek| match peek {
            Peek::Object => "an object",
            Peek::Array => "a list",
            Peek::String => "a string",
            Peek::Null => "null",
            Peek::True | Peek::False => "true or false",
            _ => "a number",
        };
        let (found, wanted) = (kind(found), kind(wanted));
        let wrong = || ParseError::new(format!("{what} is {found}, not {wanted}"), format!("write it as {wanted}"));
        self.skip().err().unwrap_or_else(wrong)
    }

    /// Any value as text: `null` is empty, a number keeps its digits, and a list or object is its compact JSON.
    #[inline]
    pub fn text(&mut self) -> Result<Text, ParseError> {
        match self.peek()? {
            Peek::String => Ok(Text::new(self.jiter.known_str()?)),
            other => self.other_as_text(other),
        }
    }

    fn other_as_text(&mut self, peek: Peek) -> Result<Text, ParseError> {
        Ok(match peek {
            Peek::Array | Peek::Object | Peek::True | Peek::False => self.json()?.as_str().into(),
            Peek::Null => self.skip().map(|()| Text::default())?,
            _ => Text::from_utf8_lossy(self.number(peek)?),
        })
    }

    fn number(&mut self, peek: Peek) -> Result<&[u8], ParseError> {
        let start = self.jiter.current_index();
        self.jiter.known_skip(peek)?;
        Ok(self.jiter.slice_to_current(start))
    }

    pub fn optional_text(&mut self) -> Result<Option<Text>, ParseError> {
        if self.skip_null()? { Ok(None) } else { self.text().map(Some) }
    }

    pub fn optional_json(&mut self) -> Result<Option<Json>, ParseError> {
        if self.skip_null()? { Ok(None) } else { self.json().map(Some) }
    }

    /// Any value, spelled one way however it was spaced or escaped. `NaN` and `Infinity`, which JSON lacks, are `null`.
    pub fn json(&mut self) -> Result<Json, ParseError> {
        let mut out = String::new();
        self.write(&mut out)?;
        Ok(Json::from_compact(out))
    }

    fn write(&mut self, out: &mut String) -> Result<(), ParseError> {
        let start = out.len();
        let separate = |out: &mut String| out.extend((out.len() > start + 1).then_some(','));
        match self.peek()? {
            Peek::String => write_string(self.jiter.known_str()?, out),
            Peek::Array => {
                out.push('[');
                self.list("the value", |cursor| {
                    separate(out);
                    cursor.write(out)
                })?;
                out.push(']');
            }
            Peek::Object => {
                out.push('{');
                self.object("the value", |cursor, key| {
                    separate(out);
                    write_string(&key, out);
                    out.push(':');
                    cursor.write(out)
                })?;
                out.push('}');
            }
            other => match self.number(other)? {
                b"NaN" | b"Infinity" | b"-Infinity" => out.push_str("null"),
                literal => out.extend(literal.iter().copied().map(char::from)),
            },
        }
        Ok(())
    }
}

fn write_string(text: &str, out: &mut String) {
    if text.bytes().any(|byte| byte < b' ' || byte == b'"' || byte == b'\\') {
        out.push_str(&serde_json::Value::from(text).to_string());
    } else {
        out.extend(["\"", text, "\""]);
    }
}

impl From<JiterError> for ParseError {
    #[cold]
    fn from(error: JiterError) -> Self {
        use JsonErrorType::*;
        let byte = with_commas(error.index + 1);
        match error.error_type {
            JiterErrorType::JsonError(
                EofWhileParsingList | EofWhileParsingObject | EofWhileParsingString | EofWhileParsingValue,
            ) => Self::new("the record is cut off before its JSON ends", "write or copy the file again"),
            JiterErrorType::JsonError(RecursionLimitExceeded) => limits::too_deep(),
            JiterErrorType::JsonError(InvalidUnicodeCodePoint) => Self::new(
                format!("byte {byte} of the record is not UTF-8"),
                "save the file as UTF-8, or name its encoding (--encoding)",
            ),
            other => Self::new(format!("not valid JSON at byte {byte} of the record: {other}"), "correct it"),
        }
    }
}
