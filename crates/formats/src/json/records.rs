//! The records of a JSON file: its lines, the items of its list, or those of a list inside it.

use cascadeboard_model::Json;

use super::{Node, lines::Lines, scanner::Scanner};
use crate::{
    LocatedError, Place, Warnings,
    batching::RawRecord,
    error::ParseError,
    limits::{SURVEYED_BYTES, SURVEYED_RECORDS},
    source::{Meter, Source},
    table_api,
};

pub type RawRecords = Box<dyn Iterator<Item = Result<RawRecord, LocatedError>> + Send>;

pub fn records(source: &Source, meter: &Meter) -> Result<RawRecords, LocatedError> {
    // Lines are quicker to cut, and a broken one does not hide where the next starts.
    if is_lines(Scanner::new(source.open(&meter.aside())?)).unwrap_or(true) {
        return Ok(Box::new(Lines::new(source.open(meter)?)));
    }
    Ok(Box::new(Values::new(source, meter, None)?))
}

/// The items of the list under `key`, in each object of the file.
pub fn inside(source: &Source, meter: &Meter, key: &'static str) -> Result<RawRecords, LocatedError> {
    Ok(Box::new(Values::new(source, meter, Some(key))?))
}

/// Those of the first records that can be read.
pub fn surveyed(raw_records: RawRecords) -> impl Iterator<Item = Json> {
    let mut bytes = 0;
    let first = raw_records.map_while(Result::ok).take(SURVEYED_RECORDS).take_while(move |raw| {
        bytes += raw.bytes;
        bytes - raw.bytes <= SURVEYED_BYTES
    });
    first.filter_map(|raw| super::compact(&raw.body, &mut Warnings::default()).ok())
}

/// Whether each of the first values has a line to itself.
fn is_lines(mut scanner: Scanner) -> Result<bool, LocatedError> {
    let mut previous = 0;
    for index in 0..SURVEYED_RECORDS {
        let next = scanner.peek()?;
        let line = scanner.line;
        if (index == 0 && next == Some(b'[')) || (line == previous && next == Some(b'{')) {
            return Ok(false);
        }
        if next != Some(b'{') || scanner.offset > SURVEYED_BYTES {
            break;
        }
        let value = scanner.value()?;
        if scanner.line > line {
            let is_indented = value[1..].starts_with(b"\n") || value[1..].starts_with(b"\r\n");
            let is_whole = is_whole(&value);
            return Ok(!is_indented && !is_whole);
        }
        previous = line;
    }
    Ok(true)
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    /// A list at the top of the file.
    List,
    /// An object that wraps the records.
    Page {
        has_records: bool,
    },
    Records,
}

struct Values {
    scanner: Scanner,
    key: Option<&'static str>,
    open: Vec<Within>,
    records: u64,
    previous_line: u64,
}

impl Values {
    fn new(source: &Source, meter: &Meter, key: Option<&'static str>) -> Result<Self, LocatedError> {
        Ok(Self { scanner: Scanner::new(source.open(meter)?), key, open: Vec::new(), records: 0, previous_line: 0 })
    }

    fn read(&mut self) -> Result<Option<RawRecord>, LocatedError> {
        loop {
            let Some(next) = self.scanner.peek()? else {
                // An empty record reads as cut off, and can be skipped like any other.
                let is_cut_off = !std::mem::take(&mut self.open).is_empty();
                return Ok(is_cut_off.then(|| RawRecord::of_bytes(self.scanner.place(), Vec::new())));
            };
            match (self.open.last().copied(), next) {
                (Some(Within::Page { has_records }), _) => self.step_in_page(has_records)?,
                (_, b',') => {
                    self.scanner.eat(next)?;
                    if self.scanner.peek()? == Some(b',') {
                        return Err(self.scanner.invalid("two commas have nothing between them"));
                    }
                }
                (Some(_), b']') => self.leave(next)?,
                (None, b'[') => self.enter(next, Within::List)?,
                (None | Some(Within::List), b'{') if self.key.is_some() => {
                    self.enter(next, Within::Page { has_records: false })?;
                }
                _ => return self.record().map(Some),
            }
        }
    }

    fn record(&mut self) -> Result<RawRecord, LocatedError> {
        self.records += 1;
        let place = match self.scanner.place() {
            Place::Line(file, line) if line == self.previous_line => {
                Place::Part(file, format!("line {line} record {}", self.records))
            }
            place => place,
        };
        self.previous_line = self.scanner.line;
        let raw = RawRecord::of_bytes(place, self.scanner.value()?);
        if self.scanner.peek()?.is_none() && !is_whole(&raw.body) {
            // This record shows the cut itself.
            self.open.clear();
        }
        Ok(raw)
    }

    fn step_in_page(&mut self, has_records: bool) -> Result<(), LocatedError> {
        match self.scanner.key()? {
            Some(key) if self.key == Some(&key) && self.scanner.peek()? == Some(b'[') => {
                self.open.pop();
                self.open.push(Within::Page { has_records: true });
                self.enter(b'[', Within::Records)
            }
            Some(key) if key == "error" && self.key.is_some_and(|list| table_api::LISTS.contains(&list)) => {
                self.refuse_error()
            }
            Some(_) => self.scanner.skip(usize::MAX).map(drop),
            None if self.scanner.peek()?.is_none() => Ok(()),
            None if has_records => self.leave(b'}'),
            None => {
                let cause = format!("the object that ends here has no list \"{}\"", self.key.unwrap_or_default());
                Err(ParseError::new(cause, "it may be an error in place of the data: export it again")
                    .at(self.scanner.place()))
            }
        }
    }

    /// An error beside an export's rows means that some are missing.
    fn refuse_error(&mut self) -> Result<(), LocatedError> {
        let error = super::compact(&self.scanner.value()?, &mut Warnings::default());
        let error = error.map_err(|error| error.at(self.scanner.place()))?;
        let message = Node::of(&error).error().map(|error| error.get("message").or(error).text());
        message.map_or(Ok(()), |message| Err(table_api::cut_off(&message).at(self.scanner.place())))
    }

    fn enter(&mut self, opener: u8, within: Within) -> Result<(), LocatedError> {
        self.open.push(within);
        self.scanner.eat(opener).map(drop)
    }

    fn leave(&mut self, closer: u8) -> Result<(), LocatedError> {
        self.open.pop();
        self.scanner.eat(closer).map(drop)
    }
}

impl Iterator for Values {
    type Item = Result<RawRecord, LocatedError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}

fn is_whole(json: &[u8]) -> bool {
    super::parse(json, &mut Warnings::default(), |cursor| cursor.skip()).is_ok()
}
