//! CSV and TSV. The `csv` crate accepts any quoting, so there one stray quote swallows the rows after it unnoticed.

use cascadeboard_model::Text;

use super::{
    collector::{Collector, MOST_COLUMNS},
    keyed_rows::KeyedRows,
    sheet::{self, Sheet, SheetRow, TITLE_ROWS},
};
use crate::{
    LocatedError, Options, Place,
    error::ParseError,
    limits,
    source::{Meter, Source, Stream},
};

pub fn read(
    file: &Source,
    meter: &Meter,
    keyed: &mut KeyedRows,
    collector: &mut Collector,
) -> Result<(), LocatedError> {
    let dialect = dialect(file, meter, collector.options)?;
    collector.has_semicolons |= dialect.separator == b';';
    let (mut rows, mut sheet, mut row) =
        (RowParser::new(file.open(meter)?, dialect), Sheet::default(), SheetRow::default());
    while sheet.is_promising() && rows.read(&mut row)? {
        sheet.push(&mut row, keyed, collector)?;
    }
    if sheet.layout.is_some() { Ok(()) } else { Err(Sheet::refusal(&[sheet], file, collector)) }
}

#[derive(Clone, Copy)]
struct Dialect {
    separator: u8,
    /// A space follows each separator, and is no part of the value.
    padded: bool,
}

/// The dialect in which one of the first rows looks most like a header.
fn dialect(file: &Source, meter: &Meter, options: &Options) -> Result<Dialect, LocatedError> {
    let mut best = (Default::default(), Dialect { separator: b',', padded: false });
    for separator in *b",;\t|" {
        let (mut rows, mut row) =
            (RowParser::new(file.open(&meter.aside())?, Dialect { separator, padded: false }), SheetRow::default());
        for _ in 0..=TITLE_ROWS {
            if !rows.read(&mut row).unwrap_or(false) {
                break;
            }
            let (is_header, likeness) = (sheet::is_header(&row.cells, options), sheet::likeness(&row.cells, options));
            if (is_header, likeness) > best.0 {
                let mut later = row.cells.iter().skip(1).filter(|cell| !cell.is_empty());
                best = ((is_header, likeness), Dialect { separator, padded: later.all(|cell| cell.starts_with(' ')) });
            }
            if is_header {
                break;
            }
        }
    }
    Ok(best.1)
}

struct RowParser {
    stream: Stream,
    dialect: Dialect,
    line: u64,
    previous: u8,
    cell: Vec<u8>,
    /// The bytes since the last row that was not blank.
    bytes: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum ParserState {
    Separator,
    CellStart,
    Plain,
    Quoted,
    /// After a quote that either ends the cell or is the first of a pair.
    Quote,
    /// After the closing quote and a space.
    Closed,
}

impl RowParser {
    fn new(stream: Stream, dialect: Dialect) -> Self {
        Self { stream, dialect, line: 1, previous: 0, cell: Vec::new(), bytes: 0 }
    }

    /// False at the end.
    fn read(&mut self, row: &mut SheetRow) -> Result<bool, LocatedError> {
        row.cells.clear();
        (row.number, row.error) = (self.line, None);
        let (mut at, mut ended) = (ParserState::CellStart, false);
        while !ended {
            let buffer = self.stream.fill()?;
            if buffer.is_empty() {
                break;
            }
            let (mut used, mut stray_quote) = (0, false);
            for &byte in buffer {
                used += 1;
                let is_second_half = std::mem::replace(&mut self.previous, byte) == b'\r' && byte == b'\n';
                self.line += u64::from(matches!(byte, b'\r' | b'\n') && !is_second_half);
                at = match (at, byte) {
                    (ParserState::Quoted, b'"') => ParserState::Quote,
                    (ParserState::Quoted, _) | (ParserState::Quote, b'"') => {
                        self.cell.push(byte);
                        ParserState::Quoted
                    }
                    _ if is_second_half => at,
                    (_, b'\r' | b'\n') => {
                        ended = true;
                        break;
                    }
                    _ if byte == self.dialect.separator => {
                        end_cell(&mut self.cell, row);
                        ParserState::Separator
                    }
                    (ParserState::Separator, b' ') if self.dialect.padded => ParserState::CellStart,
                    (ParserState::Separator | ParserState::CellStart, b'"') => ParserState::Quoted,
                    (ParserState::Quote | ParserState::Closed, b' ') => ParserState::Closed,
                    _ => {
                        stray_quote |= matches!(at, ParserState::Quote | ParserState::Closed);
                        self.cell.push(byte);
                        ParserState::Plain
                    }
                };
            }
            self.stream.consume(used);
            self.bytes += used;
            if stray_quote {
                self.spoil(row, "a quoted value has text after its closing quote")?;
            }
            if self.bytes > limits::RECORD_BYTES || row.cells.len() > MOST_COLUMNS {
                let error = if row.cells.iter().all(|cell| cell.is_empty())
                    && self.cell.is_empty()
                    && row.cells.len() <= MOST_COLUMNS
                {
                    limits::too_blank()
                } else {
                    limits::too_long("row")
                };
                return Err(error.at(Place::Line(self.stream.label(), row.number)));
            }
        }
        if at == ParserState::Quoted {
            self.spoil(row, "a quoted value is never closed, so the file may be cut off")?;
        }
        end_cell(&mut self.cell, row);
        if row.cells.iter().any(|cell| !cell.trim().is_empty()) {
            self.bytes = 0;
        }
        Ok(ended || at != ParserState::CellStart)
    }

    /// A bad quote over several lines may have swallowed rows of other samples, so that cannot be skipped.
    fn spoil(&self, row: &mut SheetRow, cause: &str) -> Result<(), LocatedError> {
        let error = ParseError::new(cause, "close each quoted value, and write a quote inside one as two");
        if self.line > row.number + u64::from(matches!(self.previous, b'\r' | b'\n')) {
            return Err(error.at(Place::Line(self.stream.label(), row.number)));
        }
        row.error = Some(error);
        Ok(())
    }
}

fn end_cell(cell: &mut Vec<u8>, row: &mut SheetRow) {
    row.cells.push(Text::from_utf8(&cell[..]).unwrap_or_else(|_| {
        row.error = Some(ParseError::new(
            "the row is not UTF-8, though the text before it is",
            "save the whole file as UTF-8, or name its encoding (--encoding)",
        ));
        Text::from_utf8_lossy(cell)
    }));
    cell.clear();
}
