//! The bytes of a backup. `docs/deploy.md` specifies them.

use std::io::{self, BufRead, BufReader, Read, Write};

use cascadeboard_model::quoted;

use super::{
    BackupError,
    tables::{Column, ColumnType, TABLES, Table},
};
use crate::{connection::SqlValue, open::known_schema};

/// How every backup starts, whatever its version.
pub const SIGNATURE: &str = "cascadeboard backup ";
const FORMAT: i64 = 1;

const TABLE: u8 = b'T';
const ROW: u8 = b'R';
const END: u8 = b'E';

pub enum Cell {
    Text(String),
    Number(i64),
    Bytes(Vec<u8>),
}

impl Cell {
    pub(crate) fn value(&self) -> SqlValue<'_> {
        match self {
            Self::Text(text) => SqlValue::Text(text),
            Self::Number(number) => SqlValue::Number(*number),
            Self::Bytes(bytes) => SqlValue::Bytes(bytes),
        }
    }
}

pub struct Writer<W: Write>(zstd::Encoder<'static, W>);

impl<W: Write> Writer<W> {
    pub fn new(mut out: W) -> io::Result<Self> {
        writeln!(out, "{SIGNATURE}{FORMAT} schema {}", known_schema())?;
        // The blocks are compressed already. The frame is here for its checksum.
        let mut frame = zstd::Encoder::new(out, 1)?;
        frame.include_checksum(true)?;
        Ok(Self(frame))
    }

    pub fn table(&mut self, table: &Table) -> io::Result<()> {
        self.0.write_all(&[TABLE])?;
        self.bytes(table.name.as_bytes())?;
        self.number(table.columns.len() as i64)?;
        table.columns.iter().try_for_each(|(name, _)| self.bytes(name.as_bytes()))
    }

    pub fn row(&mut self, cells: &[Cell]) -> io::Result<()> {
        self.0.write_all(&[ROW])?;
        cells.iter().try_for_each(|cell| match cell {
            Cell::Text(text) => self.bytes(text.as_bytes()),
            Cell::Number(number) => self.number(*number),
            Cell::Bytes(bytes) => self.bytes(bytes),
        })
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.0.write_all(&[END])?;
        self.0.finish()?.flush()
    }

    fn number(&mut self, number: i64) -> io::Result<()> {
        self.0.write_all(&number.to_le_bytes())
    }

    fn bytes(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.number(bytes.len() as i64)?;
        self.0.write_all(bytes)
    }
}

/// Its names are this program's own and never the file's, so they are safe in SQL.
pub struct BackupRow<'a> {
    pub table: &'static str,
    pub columns: &'a [Column],
    pub cells: Vec<Cell>,
}

impl BackupRow<'_> {
    fn cell(&self, column: &str) -> Option<&Cell> {
        self.cells.get(self.columns.iter().position(|(name, _)| *name == column)?)
    }

    /// Empty where the row has no such column.
    pub fn bytes(&self, column: &str) -> &[u8] {
        match self.cell(column) {
            Some(Cell::Text(text)) => text.as_bytes(),
            Some(Cell::Bytes(bytes)) => bytes,
            _ => &[],
        }
    }

    pub fn text(&self, column: &str) -> String {
        String::from_utf8_lossy(self.bytes(column)).into()
    }

    pub fn number(&self, column: &str) -> i64 {
        if let Some(Cell::Number(number)) = self.cell(column) { *number } else { 0 }
    }
}

pub struct Reader<R: Read> {
    frame: zstd::Decoder<'static, BufReader<R>>,
    table: Option<&'static str>,
    columns: Vec<Column>,
}

impl<R: Read> Reader<R> {
    pub fn new(input: R) -> Result<Self, BackupError> {
        let (mut input, mut line) = (BufReader::new(input), Vec::new());
        input.by_ref().take(100).read_until(b'\n', &mut line).map_err(BackupError::damaged)?;
        check_versions(&String::from_utf8_lossy(&line))?;
        let frame = zstd::Decoder::with_buffer(input).map_err(BackupError::damaged)?;
        Ok(Self { frame, table: None, columns: Vec::new() })
    }

    /// `None` at the end, once the checksum has proved right.
    pub fn row(&mut self) -> Result<Option<BackupRow<'_>>, BackupError> {
        loop {
            match (self.array()?, self.table) {
                ([TABLE], _) => self.start_table()?,
                ([ROW], Some(table)) => {
                    let cells = (0..self.columns.len()).map(|index| self.cell(self.columns[index].1));
                    let cells = cells.collect::<Result<_, _>>()?;
                    return Ok(Some(BackupRow { table, columns: &self.columns, cells }));
                }
                ([END], _) if self.frame.read(&mut [0]).map_err(BackupError::damaged)? == 0 => return Ok(None),
                _ => return Err(BackupError::damaged("an entry is out of place")),
            }
        }
    }

    fn start_table(&mut self) -> Result<(), BackupError> {
        let unknown = |kind: &str, name: &str| BackupError::damaged(format!("there is no {kind} {}", quoted(name)));
        let name = self.text()?;
        let table = TABLES.iter().find(|table| table.name == name).ok_or_else(|| unknown("table", &name))?;
        self.table = Some(table.name);
        self.columns.clear();
        for _ in 0..self.number()? {
            let name = self.text()?;
            let column = table.columns.iter().find(|column| column.0 == name && !self.columns.contains(column));
            self.columns.push(*column.ok_or_else(|| unknown("further column", &name))?);
        }
        Ok(())
    }

    fn cell(&mut self, kind: ColumnType) -> Result<Cell, BackupError> {
        match kind {
            ColumnType::Text => self.text().map(Cell::Text),
            ColumnType::Number => self.number().map(Cell::Number),
            ColumnType::Bytes => self.bytes().map(Cell::Bytes),
        }
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], BackupError> {
        let mut bytes = [0; N];
        self.frame.read_exact(&mut bytes).map_err(BackupError::damaged)?;
        Ok(bytes)
    }

    fn number(&mut self) -> Result<i64, BackupError> {
        self.array().map(i64::from_le_bytes)
    }

    fn bytes(&mut self) -> Result<Vec<u8>, BackupError> {
        // Neither database holds a value of over a gigabyte.
        let length = u64::try_from(self.number()?).ok().filter(|&length| length <= 1 << 30);
        let length = length.ok_or_else(|| BackupError::damaged("a value has an impossible length"))?;
        let mut bytes = Vec::new();
        let read = self.frame.by_ref().take(length).read_to_end(&mut bytes).map_err(BackupError::damaged)?;
        if read as u64 == length { Ok(bytes) } else { Err(BackupError::damaged("a value ends early")) }
    }

    fn text(&mut self) -> Result<String, BackupError> {
        String::from_utf8(self.bytes()?).map_err(BackupError::damaged)
    }
}

fn check_versions(first_line: &str) -> Result<(), BackupError> {
    let mut words = first_line.strip_prefix(SIGNATURE).ok_or(BackupError::Foreign)?.trim_end().split(" schema ");
    for (name, known) in [("format", FORMAT), ("schema", known_schema())] {
        let found = words.next().and_then(|word| word.split(' ').next()?.parse::<i64>().ok());
        match found.filter(|&found| found > 0) {
            None => return Err(BackupError::damaged(format!("its first line gives no {name}"))),
            Some(found) if found > known => {
                return Err(BackupError::Newer(format!("{name} {found}; this one knows {known}")));
            }
            Some(_) => {}
        }
    }
    Ok(())
}
