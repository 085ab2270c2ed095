//! Reading one bracketed value out of a text, as JSON or as the near-JSON that models and Python write.

use crate::limits;

pub struct Literal {
    pub json: String,
    /// How many bytes of the text it took.
    pub length: usize,
    pub repaired: bool,
}

#[derive(Debug, PartialEq)]
pub enum Stop {
    /// The text ends inside the value.
    CutOff,
    /// The offset of what cannot be part of the value.
    Invalid(usize),
}

/// Reads the value that `text` starts with, mending trailing commas, single quotes and Python's literals.
pub fn read(text: &str) -> Result<Literal, Stop> {
    let mut parser = LiteralParser { text, at: 0, json: String::new(), repaired: false };
    parser.value(0)?;
    Ok(Literal { json: parser.json, length: parser.at, repaired: parser.repaired })
}

struct LiteralParser<'t> {
    text: &'t str,
    at: usize,
    json: String,
    repaired: bool,
}

impl LiteralParser<'_> {
    fn peek(&mut self) -> Result<char, Stop> {
        let after_json_space = self.text[self.at..].trim_start_matches([' ', '\t', '\r', '\n']);
        let rest = after_json_space.trim_start();
        self.repaired |= rest.len() < after_json_space.len();
        self.at = self.text.len() - rest.len();
        rest.chars().next().ok_or(Stop::CutOff)
    }

    fn take(&mut self) -> Result<char, Stop> {
        let character = self.text[self.at..].chars().next().ok_or(Stop::CutOff)?;
        self.at += character.len_utf8();
        Ok(character)
    }

    fn copy(&mut self, wanted: char) -> Result<(), Stop> {
        if self.peek()? != wanted {
            return Err(Stop::Invalid(self.at));
        }
        self.json.push(wanted);
        self.take().map(drop)
    }

    fn value(&mut self, depth: usize) -> Result<(), Stop> {
        match self.peek()? {
            '[' | '{' if depth == limits::NESTING => Err(Stop::Invalid(self.at)),
            '[' => self.container('[', ']', depth),
            '{' => self.container('{', '}', depth),
            '"' | '\'' => self.string(),
            _ => self.word(),
        }
    }

    fn container(&mut self, open: char, close: char, depth: usize) -> Result<(), Stop> {
        self.copy(open)?;
        while self.peek()? != close {
            if open == '{' {
                self.string()?;
                self.copy(':')?;
            }
            self.value(depth + 1)?;
            if self.peek()? != close {
                self.copy(',')?;
            }
        }
        if self.json.ends_with(',') {
            self.json.pop();
            self.repaired = true;
        }
        self.copy(close)
    }

    fn string(&mut self) -> Result<(), Stop> {
        let quote @ ('"' | '\'') = self.peek()? else { return Err(Stop::Invalid(self.at)) };
        self.take()?;
        self.repaired |= quote == '\'';
        self.json.push('"');
        loop {
            match self.take()? {
                end if end == quote => break,
                '"' => self.json.push_str("\\\""),
                '\\' => self.escape()?,
                '\0'..' ' => return Err(Stop::Invalid(self.at - 1)),
                plain => self.json.push(plain),
            }
        }
        self.json.push('"');
        Ok(())
    }

    fn escape(&mut self) -> Result<(), Stop> {
        let invalid = Stop::Invalid(self.at);
        let code = match self.take()? {
            known @ ('"' | '\\' | '/' | 'b' | 'f' | 'n' | 'r' | 't' | 'u') => {
                self.json.extend(['\\', known]);
                return Ok(());
            }
            '\'' => Some(u32::from('\'')),
            'x' => self.hex(2)?,
            'U' => self.hex(8)?,
            _ => None,
        };
        self.repaired = true;
        for unit in code.and_then(char::from_u32).ok_or(invalid)?.encode_utf16(&mut [0; 2]) {
            self.json.push_str(&format!("\\u{unit:04x}"));
        }
        Ok(())
    }

    fn hex(&mut self, digits: usize) -> Result<Option<u32>, Stop> {
        let digits: String = (0..digits).map(|_| self.take()).collect::<Result<_, _>>()?;
        Ok(u32::from_str_radix(&digits, 16).ok())
    }

    fn word(&mut self) -> Result<(), Stop> {
        let rest = &self.text[self.at..];
        let length = rest.find(|next: char| !next.is_ascii_alphanumeric() && !"+-.".contains(next));
        let word = &rest[..length.unwrap_or(rest.len())];
        let json = match word {
            "True" => "true",
            "False" => "false",
            "None" => "null",
            "true" | "false" | "null" | "NaN" | "Infinity" => word,
            _ if word.starts_with(|first: char| first.is_ascii_digit() || first == '-') => word,
            _ if length.is_none() => return Err(Stop::CutOff),
            _ => return Err(Stop::Invalid(self.at)),
        };
        self.repaired |= json != word;
        self.json.push_str(json);
        self.at += word.len();
        Ok(())
    }
}
