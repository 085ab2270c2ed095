//! Excel workbooks, every sheet of them.

use std::{
    io::{BufReader, Read},
    panic::{AssertUnwindSafe, catch_unwind},
};

use calamine::{Data, Reader, Xls, XlsOptions, Xlsx};
use cascadeboard_model::{Text, quoted};

use super::{
    collector::{Collector, MOST_COLUMNS},
    columns::Role,
    keyed_rows::KeyedRows,
    sheet::{Sheet, SheetRow},
};
use crate::{
    LocatedError,
    error::ParseError,
    limits,
    source::{Meter, Source},
};

/// The library holds every part but the sheets in memory, and all of an `.xls`, at several times their size.
const SHARED_STRINGS_BYTES: usize = 64 << 20;
const OTHER_PART_BYTES: usize = 8 << 20;
const XLS_BYTES: u64 = 32 << 20;
const XLS_CELLS: u64 = 4 << 20;

const TYPED: &str =
    "an old or new value is stored as a number, date or truth value, so its spelling may differ from the log's";

pub fn read_xlsx(
    file: &Source,
    meter: &Meter,
    rows: &mut KeyedRows,
    collector: &mut Collector,
) -> Result<(), LocatedError> {
    let file = file.on_disk(meter)?;
    for part in file.members(meter)? {
        check_size(&part, meter)?;
    }
    Book::read(&file, meter, rows, collector, |book| {
        let mut workbook = Xlsx::new(BufReader::new(file.file()?)).map_err(|error| damaged(&file, error))?;
        let is_grid = |sheet: &&calamine::Sheet| sheet.typ == calamine::SheetType::WorkSheet;
        let names: Vec<_> = workbook.sheets_metadata().iter().filter(is_grid).map(|sheet| sheet.name.clone()).collect();
        for name in names {
            let mut cells = workbook.worksheet_cells_reader(&name).map_err(|error| damaged(&file, error))?;
            let cells = std::iter::from_fn(|| cells.next_cell().map_err(|error| damaged(&file, error)).transpose());
            book.sheet(
                &name,
                cells.map(|cell| cell.map(|cell| (cell.get_position(), cell.get_value().clone().into()))),
            )?;
        }
        Ok(())
    })
}

pub fn read_xls(
    file: &Source,
    meter: &Meter,
    rows: &mut KeyedRows,
    collector: &mut Collector,
) -> Result<(), LocatedError> {
    let file = file.on_disk(meter)?;
    let bytes = file.file()?.metadata().map_err(|error| file.unreadable(&error))?.len();
    if bytes > XLS_BYTES {
        return Err(too_large(XLS_BYTES as usize).at(file.place()));
    }
    meter.advance(bytes);
    Book::read(&file, meter, rows, collector, |book| {
        let mut options = XlsOptions::default();
        options.max_cells = XLS_CELLS as _;
        let mut workbook =
            Xls::new_with_options(BufReader::new(file.file()?), options).map_err(|error| damaged(&file, error))?;
        for name in workbook.sheet_names() {
            let range = workbook.worksheet_range(&name).map_err(|error| damaged(&file, error))?;
            let (top, left) = range.start().unwrap_or_default();
            let cells = range
                .used_cells()
                .map(|(row, column, value)| Ok(((top + row as u32, left + column as u32), value.clone())));
            book.sheet(&name, cells)?;
        }
        Ok(())
    })
}

fn damaged(file: &Source, error: impl std::fmt::Display) -> LocatedError {
    let cause = format!("it cannot be read as an Excel workbook: {error}");
    ParseError::new(cause, "save it again as .xlsx or CSV, with no password").at(file.place())
}

fn too_large(limit: usize) -> ParseError {
    ParseError::new(
        format!("this much of a workbook is past the limit of {} MiB", limit >> 20),
        "save it as CSV, which streams",
    )
}

/// Unpacks a part before the library does, to refuse one that it would run out of memory on.
fn check_size(part: &Source, meter: &Meter) -> Result<(), LocatedError> {
    let name = part.name.to_lowercase();
    let is_sheet = name.contains("worksheets/") && !name.contains("_rels");
    let limit = match () {
        () if is_sheet => limits::RECORD_BYTES,
        () if name.contains("sharedstrings") => SHARED_STRINGS_BYTES,
        () if ["styles", "workbook", "theme", ".rels"].iter().any(|word| name.contains(word)) => OTHER_PART_BYTES,
        () => SHARED_STRINGS_BYTES,
    };
    let (mut content, mut buffer, mut held) = (part.bytes(meter)?, vec![0; 64 << 10], 0);
    while let length @ 1.. = content.read(&mut buffer).map_err(|error| part.unreadable(&error))? {
        // A sheet is held only a cell at a time.
        let ends_row = is_sheet && memchr::memmem::find(&buffer[..length], b"row>").is_some();
        held = if ends_row { 0 } else { held + length };
        if held > limit {
            return Err(too_large(limit).at(part.place()));
        }
    }
    Ok(())
}

struct Book<'c, 'o> {
    file: &'c Source,
    rows: &'c mut KeyedRows,
    collector: &'c mut Collector<'o>,
    /// Cells are counted apart from the file, since any number of them can share one stored string.
    meter: Meter,
    sheets: Vec<Sheet>,
}

impl<'c, 'o> Book<'c, 'o> {
    fn read(
        file: &'c Source,
        meter: &Meter,
        rows: &'c mut KeyedRows,
        collector: &'c mut Collector<'o>,
        read_sheets: impl FnOnce(&mut Self) -> Result<(), LocatedError>,
    ) -> Result<(), LocatedError> {
        let mut book = Self { file, rows, collector, meter: meter.aside(), sheets: Vec::new() };
        // The library indexes by numbers from the file, and a damaged upload must not end the server's task.
        catch_unwind(AssertUnwindSafe(|| read_sheets(&mut book))).map_err(|_| damaged(file, "it is damaged"))??;
        if book.sheets.iter().any(|sheet| sheet.layout.is_some()) {
            Ok(())
        } else {
            Err(Sheet::refusal(&book.sheets, file, book.collector))
        }
    }

    /// `cells` are in reading order, each with its row and column from 0.
    fn sheet(
        &mut self,
        name: &str,
        cells: impl Iterator<Item = Result<((u32, u32), Data), LocatedError>>,
    ) -> Result<(), LocatedError> {
        self.collector.start_sheet(name);
        let (mut sheet, mut row, mut row_bytes) = (Sheet::of_workbook(), SheetRow::default(), 0);
        for cell in cells {
            let ((number, column), value) = cell?;
            let (number, column) = (u64::from(number) + 1, column as usize);
            if number != row.number {
                sheet.push(&mut row, self.rows, self.collector)?;
                (row, row_bytes) = (SheetRow { number, ..SheetRow::default() }, 0);
            }
            if !sheet.is_promising() {
                break;
            }
            let role = sheet.layout.as_ref().and_then(|layout| self.collector.role(*layout.get(column)?));
            if matches!(role, Some(Role::Old | Role::New)) && !matches!(value, Data::String(_) | Data::Empty) {
                self.collector.warnings.add(TYPED);
            }
            let text = text(value, role == Some(Role::CreatedOn));
            row_bytes += text.len();
            let within = if row_bytes > limits::RECORD_BYTES || column >= MOST_COLUMNS {
                Err(limits::too_long("row"))
            } else {
                Ok(())
            };
            within
                .and_then(|()| self.meter.spend(text.len() as u64))
                .map_err(|error| error.at(self.collector.place(number)))?;
            if !text.is_empty() {
                row.cells.resize(row.cells.len().max(column + 1), Text::default());
                row.cells[column] = text;
            }
        }
        sheet.push(&mut row, self.rows, self.collector)?;
        if sheet.is_nearly_a_table(self.collector.options) {
            let refusal = Sheet::refusal(&[sheet], self.file, self.collector);
            return Err(LocatedError { cause: format!("sheet {}: {}", quoted(name), refusal.cause), ..refusal });
        }
        if sheet.layout.is_none() && !sheet.is_blank() {
            self.collector
                .warnings
                .add(&format!("the sheet {} has no header with our columns, and was left out", quoted(name)));
        }
        self.sheets.push(sheet);
        Ok(())
    }
}

/// A cell as ServiceNow would spell it.
fn text(value: Data, is_time: bool) -> Text {
    match value {
        Data::String(text) => text.into(),
        // Excel keeps 15 digits, and this spelling shows that the rest are lost.
        Data::Float(number) if number.abs() >= 1e15 => format!("{number:E}").replace('E', "E+").into(),
        Data::DateTime(moment) if moment.is_datetime() && (1.0..2_958_466.0).contains(&moment.as_f64()) => {
            let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
            let date = jiff::civil::Date::new(year as i16, month as i8, day as i8).map(jiff::civil::DateTime::from);
            let seconds = i64::from(hour) * 3600 + i64::from(minute) * 60 + i64::from(second) + i64::from(milli >= 500);
            let format = if seconds == 0 && !is_time { "%Y-%m-%d" } else { "%Y-%m-%d %H:%M:%S" };
            let rounded = date.and_then(|date| date.checked_add(jiff::SignedDuration::from_secs(seconds)));
            rounded.map_or_else(|_| moment.as_f64().to_string(), |rounded| rounded.strftime(format).to_string()).into()
        }
        Data::DateTimeIso(text) => text.replacen('T', " ", 1).into(),
        other => other.to_string().into(),
    }
}
