//! ServiceNow's XML export: `<unload>`, with one `<sys_audit>` a row and one element a column.

use std::io::{self, BufRead, Read};

use cascadeboard_model::{Text, quoted};
use quick_xml::{
    Reader,
    escape::resolve_xml_entity,
    events::{BytesRef, Event},
};

use super::{
    collector::{Collector, MOST_COLUMNS},
    json_rows::KeyedRows,
};
use crate::{
    LocatedError, Place,
    error::ParseError,
    limits,
    source::{Meter, Source},
};

/// A list's own XML view and the Table API have other names for the same shape.
const ROOTS: [&str; 3] = ["unload", "xml", "response"];
const ROWS: [&str; 2] = ["sys_audit", "result"];
const OTHER_TABLE: &str = "an element that is not a sys_audit row was left out";

pub fn read(file: &Source, meter: &Meter, collector: &mut Collector) -> Result<(), LocatedError> {
    let mut reader =
        Reader::from_reader(CountingReader { text: file.open(meter)?.into_reader(), line: 1, row_bytes: 0 });
    reader.config_mut().expand_empty_elements = true;
    let (mut walk, mut rows, mut buffer) = (Walk::default(), KeyedRows::default(), Vec::new());
    loop {
        buffer.clear();
        let event = reader.read_event_into(&mut buffer);
        let line = reader.get_ref().line;
        let here = |error: ParseError| error.at(Place::Line(file.label.clone(), line));
        match event {
            Ok(Event::Eof) if walk.path.is_empty() => return Ok(()),
            Ok(Event::Eof) => return Err(here(ParseError::new("the XML is cut off", "export it again"))),
            Ok(Event::End(_)) if walk.path.len() == 2 => {
                if walk.in_row() {
                    rows.push(walk.line, std::mem::take(&mut walk.keys), &walk.cells, collector)?;
                } else {
                    collector.warnings.add(OTHER_TABLE);
                }
                walk.cells.clear();
                walk.path.pop();
                reader.get_mut().row_bytes = 0;
            }
            Ok(event) => walk.take(event, line).map_err(here)?,
            Err(quick_xml::Error::Io(error)) => return Err(file.unreadable(&error)),
            Err(error) => {
                return Err(here(ParseError::new(
                    format!("the XML is cut off or not valid: {error}"),
                    "export it again",
                )));
            }
        }
    }
}

#[derive(Default)]
struct Walk {
    /// The elements that are open.
    path: Vec<Text>,
    /// Where the row starts.
    line: u64,
    keys: Vec<Text>,
    cells: Vec<Text>,
    /// The last cell has elements in it, so the space between them is no part of its value.
    is_wrapped: bool,
}

impl Walk {
    fn in_row(&self) -> bool {
        self.path.get(1).is_some_and(|name| ROWS.contains(&name.as_str()))
    }

    fn take(&mut self, event: Event, line: u64) -> Result<(), ParseError> {
        match event {
            Event::Start(element) => return self.open(element.local_name().into_inner(), line),
            Event::End(_) => _ = self.path.pop(),
            Event::Text(text) => self.append(&text.xml10_content()),
            Event::CData(text) => self.append(&text.xml10_content()),
            Event::GeneralRef(reference) => self.append(&resolved(&reference)?),
            _ => {}
        }
        Ok(())
    }

    fn open(&mut self, name: &str, line: u64) -> Result<(), ParseError> {
        match self.path.len() {
            0 if name.eq_ignore_ascii_case("html") => {
                return Err(ParseError::new(
                    "this is a web page, perhaps a login page in place of an export",
                    "log in and export again",
                ));
            }
            0 if !ROOTS.contains(&name) => {
                let cause =
                    format!("this XML is not a ServiceNow export: its root is {}, not \"unload\"", quoted(name));
                return Err(ParseError::new(cause, "export sys_audit as XML, CSV or Excel"));
            }
            1 => self.line = line,
            2 if self.in_row() => {
                self.keys.push(name.into());
                self.cells.push(Text::default());
                self.is_wrapped = false;
            }
            // The Table API wraps a value in the same parts as in JSON.
            3 if ["value", "display_value", "link"].contains(&name) => {
                if let (false, Some(cell)) = (std::mem::replace(&mut self.is_wrapped, true), self.cells.last_mut()) {
                    cell.clear();
                }
            }
            3.. if self.in_row() => {
                return Err(ParseError::new(
                    format!("a column holds the element {}", quoted(name)),
                    "write < in a value as &lt;",
                ));
            }
            _ => {}
        }
        self.path.push(name.into());
        match (self.path.len() > limits::NESTING, self.keys.len() > MOST_COLUMNS) {
            (true, _) => Err(limits::too_deep()),
            (_, true) => Err(limits::too_long("row")),
            _ => Ok(()),
        }
    }

    fn append(&mut self, text: &str) {
        let is_value = match self.path.len() {
            3 => !self.is_wrapped,
            depth => depth == 4 && self.path[3] == "value",
        };
        if let (true, Some(cell)) = (is_value && self.in_row(), self.cells.last_mut()) {
            cell.push_str(text);
        }
    }
}

fn resolved(reference: &BytesRef) -> Result<String, ParseError> {
    let character = reference.resolve_char_ref().ok().flatten().map(String::from);
    character.or_else(|| resolve_xml_entity(reference).map(Into::into)).ok_or_else(|| {
        ParseError::new(
            format!("the XML has the unknown entity {}", quoted(reference)),
            "write the character itself, or & as &amp;",
        )
    })
}

/// Counts lines, and stops a row at the limit before the parser has gathered all of it.
struct CountingReader<R> {
    text: R,
    line: u64,
    row_bytes: usize,
}

impl<R: BufRead> Read for CountingReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}

impl<R: BufRead> BufRead for CountingReader<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.row_bytes > limits::RECORD_BYTES {
            Err(io::Error::other(limits::too_long("row")))
        } else {
            self.text.fill_buf()
        }
    }

    fn consume(&mut self, bytes: usize) {
        if bytes > 0
            && let Ok(buffer) = self.text.fill_buf()
        {
            self.line += buffer.iter().take(bytes).filter(|&&byte| byte == b'\n').count() as u64;
        }
        self.row_bytes += bytes;
        self.text.consume(bytes);
    }
}
