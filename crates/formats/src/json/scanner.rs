//! Finding where JSON values start and end in a stream that is too large to hold. It checks no more than that needs.

use cascadeboard_model::Text;

use crate::{LocatedError, Place, Warnings, error::ParseError, limits, source::Stream};

pub struct Scanner {
    stream: Stream,
    /// From 1.
    pub line: u64,
    pub offset: usize,
}

impl Scanner {
    pub fn new(stream: Stream) -> Self {
        Self { stream, line: 1, offset: 0 }
    }

    pub fn place(&self) -> Place {
        Place::Line(self.stream.label(), self.line)
    }

    pub fn invalid(&self, cause: &str) -> LocatedError {
        ParseError::new(format!("not valid JSON: {cause}"), "correct it there").at(self.place())
    }

    fn advance(&mut self, bytes: usize) {
        self.stream.consume(bytes);
        self.offset += bytes;
    }

    /// The next byte that is not white space.
    pub fn peek(&mut self) -> Result<Option<u8>, LocatedError> {
        let start = self.offset;
        while self.offset - start <= limits::RECORD_BYTES {
            let buffer = self.stream.fill()?;
            let blank = buffer.len() - buffer.trim_ascii_start().len();
            if blank == 0 {
                return Ok(buffer.first().copied());
            }
            self.line += buffer[..blank].iter().filter(|&&byte| byte == b'\n').count() as u64;
            self.advance(blank);
        }
        Err(limits::too_blank().at(self.place()))
    }

    /// Steps over `byte` if it comes next.
    pub fn eat(&mut self, byte: u8) -> Result<bool, LocatedError> {
        let found = self.peek()? == Some(byte);
        self.advance(usize::from(found));
        Ok(found)
    }

    /// The next key of the object that is being read, or `None` past its end or the stream's.
    pub fn key(&mut self) -> Result<Option<Text>, LocatedError> {
        self.eat(b',')?;
        match self.peek()? {
            Some(b'"') => {}
            Some(b'}') | None => return Ok(None),
            Some(_) => return Err(self.invalid("expected a key")),
        }
        let key = super::parse(&self.value()?, &mut Warnings::default(), |cursor| cursor.text());
        match key {
            Ok(key) if self.eat(b':')? => Ok(Some(key)),
            _ if self.peek()?.is_none() => Ok(None),
            _ => Err(self.invalid("expected a key and `:`")),
        }
    }

    /// The next value, or as much as there is of it.
    pub fn value(&mut self) -> Result<Vec<u8>, LocatedError> {
        self.peek()?;
        let (place, mut value) = (self.place(), Vec::new());
        self.scan(limits::RECORD_BYTES, |bytes| value.extend_from_slice(bytes))?;
        if value.len() > limits::RECORD_BYTES { Err(limits::too_long("record").at(place)) } else { Ok(value) }
    }

    /// Steps over the next value. False if the stream ends inside it, or it is longer than `most` bytes.
    pub fn skip(&mut self, most: usize) -> Result<bool, LocatedError> {
        self.peek()?;
        self.scan(most, |_| {})
    }

    fn scan(&mut self, most: usize, mut keep: impl FnMut(&[u8])) -> Result<bool, LocatedError> {
        let (start, mut state) = (self.offset, ScanState::default());
        while self.offset - start <= most {
            let buffer = self.stream.fill()?;
            if buffer.is_empty() {
                break;
            }
            let end = state.end_in(buffer, &mut self.line);
            let length = end.unwrap_or(buffer.len());
            keep(&buffer[..length]);
            self.advance(length);
            if state.broken || self.offset == start {
                return Err(self.invalid(if state.broken {
                    "a string is not closed on its line"
                } else {
                    "expected a value"
                }));
            }
            if end.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

#[derive(Default)]
struct ScanState {
    depth: usize,
    in_string: bool,
    escaped: bool,
    broken: bool,
}

impl ScanState {
    fn end_in(&mut self, buffer: &[u8], line: &mut u64) -> Option<usize> {
        for (at, &byte) in buffer.iter().enumerate() {
            if self.in_string {
                self.broken = byte == b'\n';
                self.in_string = self.escaped || byte != b'"';
                self.escaped = !self.escaped && byte == b'\\';
                if self.broken || (!self.in_string && self.depth == 0) {
                    return Some(at + 1);
                }
                continue;
            }
            match byte {
                b'"' => self.in_string = true,
                b'[' | b'{' => self.depth += 1,
                b']' | b'}' | b',' | b' ' | b'\t' | b'\r' | b'\n' if self.depth == 0 => return Some(at),
                b']' | b'}' if self.depth == 1 => return Some(at + 1),
                b']' | b'}' => self.depth -= 1,
                b'\n' => *line += 1,
                _ => {}
            }
        }
        None
    }
}
