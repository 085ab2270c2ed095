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
    keyed_rows::KeyedRows,
};
use crate::{
    LocatedError, Place,
    error::ParseError,
    limits,
    source::{Meter, Source},
    table_api,
};

/// A list's own XML view and the Table API have other names for the same shape.
const ROOTS: [&str; 3] = ["unload", "xml", "response"];
const ROWS: [&str; 2] = ["sys_audit", "result"];
/// The Table API wraps a value in the same parts as in JSON.
const PARTS: [&str; 3] = ["value", "link", "display_value"];
const OTHER_TABLE: &str = "an element that is not a sys_audit row was left out";

pub fn read(file: &Source, meter: &Meter, rows: &mut KeyedRows, collector: &mut Collector) -> Result<(), LocatedError> {
    refuse_hibernation(file, meter)?;
    let mut reader =
        Reader::from_reader(CountingReader { text: file.open(meter)?.into_reader(), line: 1, row_bytes: 0 });
    reader.config_mut().expand_empty_elements = true;
    let (mut walk, mut buffer) = (Walk::default(), Vec::new());
    let mut has_failed = false;
    loop {
        buffer.clear();
        let event = reader.read_event_into(&mut buffer);
        let line = reader.get_ref().line;
        let here = |error: ParseError| error.at(Place::Line(file.label.clone(), line));
        match event {
            Ok(Event::Eof) if has_failed => return Err(here(table_api::cut_off(""))),
            Ok(Event::Eof) if walk.path.is_empty() => return Ok(()),
            Ok(Event::Eof) => return Err(here(ParseError::new("the XML is cut off", "export it again"))),
            Ok(Event::End(_)) if walk.path.len() == 2 => {
                let (keys, cells) = (std::mem::take(&mut walk.keys), std::mem::take(&mut walk.cells));
                let text = std::mem::take(&mut walk.text);
                match walk.path[1].as_str() {
                    "error" => {
                        let message = keys.iter().position(|key| key == "message").map_or(text.trim(), |at| &cells[at]);
                        return Err(here(table_api::cut_off(message)));
                    }
                    "status" if text.trim() == "failure" => has_failed = true,
                    _ if walk.in_row() => rows.push(walk.line, keys, cells, None, collector)?,
                    _ => collector.warnings.add(OTHER_TABLE),
                }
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

fn refuse_hibernation(file: &Source, meter: &Meter) -> Result<(), LocatedError> {
    let head = String::from_utf8_lossy(&file.text_head(&meter.aside(), 64 << 10)?).to_lowercase();
    if head.contains("<html") && head.contains("hibernat") && !head.contains("sys_audit") && !head.contains("<result") {
        let help = "wake it by signing in to the Developer Site, and export again";
        return Err(ParseError::new("this is the page of a hibernating instance, not an export", help).at(file.place()));
    }
    Ok(())
}

#[derive(Default)]
struct Walk {
    /// The elements that are open.
    path: Vec<Text>,
    /// Where the row starts.
    line: u64,
    keys: Vec<Text>,
    cells: Vec<Text>,
    /// The last cell's [`PARTS`]. If it has any, the space between them is no part of its value.
    parts: [Option<String>; 3],
    /// What stands in the element below the root itself.
    text: String,
}

impl Walk {
    fn in_row(&self) -> bool {
        self.path.get(1).is_some_and(|name| ROWS.contains(&name.as_str()))
    }

    fn has_cells(&self) -> bool {
        self.in_row() || self.path.get(1).is_some_and(|name| name == "error")
    }

    fn close(&mut self) {
        if self.path.len() == 3 && self.parts.iter().any(Option::is_some) {
            let [value, link, shown] = std::mem::take(&mut self.parts);
            if let Some(cell) = self.cells.last_mut() {
                *cell = table_api::raw_value(value, link, shown).into();
            }
        }
        self.path.pop();
    }

    fn take(&mut self, event: Event, line: u64) -> Result<(), ParseError> {
        match event {
            Event::Start(element) => return self.open(element.local_name().into_inner(), line),
            Event::End(_) => self.close(),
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
            2 if self.has_cells() => {
                self.keys.push(name.into());
                self.cells.push(Text::default());
            }
            3 if let Some(part) = PARTS.iter().position(|part| *part == name) => self.parts[part] = Some(String::new()),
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
        let part = self.path.get(3).and_then(|name| PARTS.iter().position(|part| part == name));
        match (self.path.len(), part) {
            (2, _) => self.text.push_str(text),
            (3, _) if self.has_cells() => self.cells.last_mut().into_iter().for_each(|cell| cell.push_str(text)),
            (4, Some(part)) => self.parts[part].get_or_insert_default().push_str(text),
            _ => {}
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
