//! Columns of variable-length numbers over one table of interned strings.

use std::{cell::RefCell, io::Write};

use zstd::zstd_safe::{CCtx, CParameter, ResetDirective};

use super::interner::Interner;
use crate::Error;

const VERSION: u8 = 1;

/// Similar values are stored together, so that they compress well.
#[derive(Clone, Copy)]
pub enum Column {
    Counts,
    Lengths,
    Flags,
    Tables,
    Fields,
    Olds,
    News,
    Other,
}

const COLUMNS: usize = 8;

// A string is one of these two codes, or 2 plus its position in the table.
const MISSING: u64 = 0;
const FIRST_USE: u64 = 1;

#[inline(always)]
fn push_number(bytes: &mut Vec<u8>, mut number: u64) {
    // Whether a string's code takes one byte or two is as good as random, so no branch depends on it.
    if number < 1 << 14 {
        let (high, end) = ((number >> 7) as u8, bytes.len() + 1 + usize::from(number >= 0x80));
        bytes.extend_from_slice(&[number as u8 & 0x7f | u8::from(high > 0) << 7, high]);
        return bytes.truncate(end);
    }
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

#[inline(always)]
fn take_number(bytes: &mut &[u8]) -> Option<u64> {
    if let [low, high, ..] = **bytes
        && low & high < 0x80
    {
        let goes_on = low >> 7;
        *bytes = &bytes[1 + usize::from(goes_on)..];
        return Some(u64::from(low & 0x7f) | u64::from(high * goes_on) << 7);
    }
    take_long_number(bytes)
}

fn take_long_number(bytes: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let byte = bytes.split_off_first()?;
        number |= u64::from(byte & 0x7f) << shift;
        if *byte < 0x80 {
            return Some(number);
        }
    }
    None
}

/// One part of a block, uncompressed.
pub struct Part {
    columns: [Vec<u8>; COLUMNS],
    text: String,
}

impl Part {
    pub fn pack(&self) -> Result<Vec<u8>, Error> {
        thread_local! {
            // Creating a compressor takes longer than compressing a small part.
            static CONTEXT: RefCell<CCtx<'static>> = RefCell::default();
        }
        let lengths = self.columns.each_ref().map(|column| {
            let mut length = Vec::new();
            push_number(&mut length, column.len() as u64);
            length
        });
        let size = lengths.iter().chain(&self.columns).map(Vec::len).sum::<usize>() + self.text.len();
        CONTEXT.with_borrow_mut(|context| {
            _ = context.reset(ResetDirective::SessionOnly);
            let mut packed = Vec::with_capacity(size);
            packed.push(VERSION);
            let mut frame = zstd::Encoder::with_context(packed, context);
            frame.set_parameter(CParameter::CompressionLevel(1))?;
            frame.include_checksum(true)?;
            frame.set_pledged_src_size(Some(size as u64))?;
            for (length, column) in lengths.iter().zip(&self.columns) {
                frame.write_all(length)?;
                frame.write_all(column)?;
                // Ends a zstd block, so that a column of any size gets entropy tables of its own.
                if column.len() > 256 {
                    frame.flush()?;
                }
            }
            frame.write_all(self.text.as_bytes())?;
            Ok(frame.finish()?)
        })
    }

    pub fn unpack(packed: &[u8]) -> Result<Self, Error> {
        let Some((&VERSION, frame)) = packed.split_first() else {
            return Err(Error::damaged("a block has a version that this cascadeboard does not know"));
        };
        let size = zstd::zstd_safe::get_frame_content_size(frame).ok().flatten().filter(|&size| size < 1 << 32);
        let size = size.ok_or_else(|| Error::damaged("a block does not say its size"))?;
        let plain = zstd::bulk::decompress(frame, size as usize).map_err(Error::damaged)?;
        Self::split(&plain).ok_or_else(ends_early)
    }

    fn split(mut plain: &[u8]) -> Option<Self> {
        let mut columns: [Vec<u8>; COLUMNS] = Default::default();
        for column in &mut columns {
            let length = take_number(&mut plain)?;
            *column = plain.split_off(..usize::try_from(length).ok()?)?.into();
        }
        Some(Self { columns, text: str::from_utf8(plain).ok()?.into() })
    }
}

pub fn ends_early() -> Error {
    Error::damaged("a block ends early")
}

pub struct Encoder {
    columns: [Vec<u8>; COLUMNS],
    strings: Interner,
}

impl Encoder {
    pub fn with_capacity(strings: usize) -> Self {
        Self {
            columns: std::array::from_fn(|_| Vec::with_capacity(strings * 2)),
            strings: Interner::with_capacity(strings),
        }
    }

    #[inline(always)]
    pub fn number(&mut self, column: Column, number: u64) {
        push_number(&mut self.columns[column as usize], number);
    }

    pub fn count(&mut self, count: usize) {
        self.number(Column::Counts, count as u64);
    }

    /// Counts a list that holds all that has been written.
    pub fn count_in_front(&mut self, count: usize) {
        let later = std::mem::take(&mut self.columns[Column::Counts as usize]);
        self.count(count);
        self.columns[Column::Counts as usize].extend(later);
    }

    #[inline(always)]
    pub fn string(&mut self, column: Column, string: &str) {
        match self.strings.find_or_add(string) {
            Some(position) => self.number(column, u64::from(position) + 2),
            None => {
                self.number(column, FIRST_USE);
                self.number(Column::Lengths, string.len() as u64);
            }
        }
    }

    pub fn optional(&mut self, string: Option<&str>) {
        match string {
            Some(string) => self.string(Column::Other, string),
            None => self.number(Column::Other, MISSING),
        }
    }

    pub fn finish(self) -> Part {
        Part { columns: self.columns, text: self.strings.text }
    }
}

/// Every read is `None` once the bytes run out or are invalid.
pub struct Decoder<'a> {
    columns: [&'a [u8]; COLUMNS],
    /// The part's table of strings.
    pub strings: Vec<&'a str>,
    /// How many of them have had their first use.
    used: u32,
}

impl<'a> Decoder<'a> {
    pub fn new(part: &'a Part) -> Option<Self> {
        let columns = part.columns.each_ref().map(Vec::as_slice);
        let (mut lengths, mut text) = (columns[Column::Lengths as usize], part.text.as_str());
        let mut strings = Vec::with_capacity(lengths.len());
        while !lengths.is_empty() {
            let (string, rest) = text.split_at_checked(usize::try_from(take_number(&mut lengths)?).ok()?)?;
            strings.push(string);
            text = rest;
        }
        Some(Self { columns, strings, used: 0 })
    }

    #[inline(always)]
    pub fn number(&mut self, column: Column) -> Option<u64> {
        take_number(&mut self.columns[column as usize])
    }

    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let count = self.number(Column::Counts)?;
        let mut list = Vec::with_capacity(count.min(4096) as usize);
        for _ in 0..count {
            list.push(read(self)?);
        }
        Some(list)
    }

    /// Where the column's next string is in [`Self::strings`].
    #[inline(always)]
    pub fn position(&mut self, column: Column) -> Option<u32> {
        let code = self.number(column)?;
        self.position_of(code)
    }

    #[inline(always)]
    fn position_of(&mut self, code: u64) -> Option<u32> {
        let is_first = code == FIRST_USE;
        let position = std::hint::select_unpredictable(is_first, self.used.into(), code.wrapping_sub(2));
        self.used += u32::from(is_first);
        (position < self.strings.len() as u64).then_some(position as u32)
    }

    #[inline]
    pub fn string(&mut self, column: Column) -> Option<&'a str> {
        self.position(column).map(|position| self.strings[position as usize])
    }

    pub fn optional<T: From<&'a str>>(&mut self) -> Option<Option<T>> {
        match self.number(Column::Other)? {
            MISSING => Some(None),
            code => self.position_of(code).map(|position| Some(self.strings[position as usize].into())),
        }
    }
}
