//! A grid of cells: finding its header under any titles, and passing on the rows below it.

use cascadeboard_model::{Text, count};

use super::{
    collector::Collector,
    columns::{self, Role},
    keyed_rows::KeyedRows,
    nested,
};
use crate::{LocatedError, Options, error::ParseError, table_api};

/// How many rows that are not empty may stand above the header.
pub const TITLE_ROWS: usize = 30;

/// A later row is a header if it names the first four of these that the header did. No row of values does that.
const TELLING: [Role; 9] = [
    Role::Field,
    Role::Table,
    Role::New,
    Role::Id,
    Role::Output,
    Role::Action,
    Role::Violations,
    Role::Label,
    Role::Score,
];

const ABOVE_HEADER: &str = "a row above the header was left out";
const LONE_ID: &str = "a line holds an id and no other cell, and was read as a sample with no changes";

#[derive(Default)]
pub struct SheetRow {
    /// From 1.
    pub number: u64,
    pub cells: Vec<Text>,
    pub error: Option<ParseError>,
}

#[derive(Default)]
pub struct Sheet {
    /// A workbook leaves out the empty cells at the end of a row. In a text file, missing cells are an error.
    pub pads_rows: bool,
    pub layout: Option<Vec<u32>>,
    header: Vec<Text>,
    /// The mapping leads into its cells.
    is_nested: bool,
    /// Of [`TELLING`].
    telling: Vec<Role>,
    /// The most cells that a row may have. Rows can end in empty ones, but then the first does too.
    width: Option<usize>,
    above: usize,
    /// The row that most looks like a header, for the message if none is one.
    likeliest: Vec<Text>,
}

/// How much a row looks like a header: by the columns that it names, and then by its filled cells.
pub fn likeness(cells: &[Text], options: &Options) -> (usize, usize) {
    let roles: std::collections::BTreeSet<_> = cells.iter().filter_map(|cell| columns::role(cell, options)).collect();
    // A single column's name could just as well be a value.
    (if roles.len() > 1 { roles.len() } else { 0 }, cells.iter().filter(|cell| !cell.trim().is_empty()).count())
}

pub fn is_header(cells: &[Text], options: &Options) -> bool {
    let has = |role| cells.iter().any(|cell| columns::role(cell, options) == Some(role));
    let is_answered = || {
        [Role::Output, Role::Violations, Role::Label, Role::Score].into_iter().any(has)
            || options.task.is_some_and(|task| !task.has_truth() || (task.truth_is_action() && has(Role::Action)))
    };
    let names = || cells.iter().map(Text::as_str);
    columns::names_a_change(names(), options) || (has(Role::Id) && is_answered()) || nested::maps_into(names(), options)
}

/// Whether a row could be a header of any names: its cells are all different, and each starts as a word does.
fn is_all_names(cells: &[Text]) -> bool {
    let is_name = |cell: &Text| cell.trim_start().starts_with(|first: char| first.is_alphabetic() || first == '_');
    // A data frame's index has an empty header.
    let named = &cells[usize::from(cells.first().is_some_and(|first| first.is_empty()))..];
    named.len() > 1
        && named.iter().all(is_name)
        && named.iter().collect::<std::collections::HashSet<_>>().len() == named.len()
}

impl Sheet {
    pub fn of_workbook() -> Self {
        Self { pads_rows: true, ..Self::default() }
    }

    /// Whether to read on: a header has been found, or one may still come.
    pub fn is_promising(&self) -> bool {
        self.layout.is_some() || self.above <= TITLE_ROWS
    }

    /// Whether it has no header but a row that nearly is one, so that to leave it out would lose changes.
    pub fn is_nearly_a_table(&self, options: &Options) -> bool {
        let has = |role| self.likeliest.iter().any(|cell| columns::role(cell, options) == Some(role));
        self.layout.is_none() && columns::CHANGE_PARTS.into_iter().filter(|role| has(*role)).count() > 1
    }

    pub fn is_blank(&self) -> bool {
        self.layout.is_none() && self.above == 0
    }

    pub fn push(
        &mut self,
        row: &mut SheetRow,
        rows: &mut KeyedRows,
        collector: &mut Collector,
    ) -> Result<(), LocatedError> {
        let filled = row.cells.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1);
        if filled == 0 && row.error.is_none() {
            return Ok(());
        }
        let Some(layout) = &self.layout else { return self.seek_header(&row.cells[..filled], rows, collector) };
        let lone =
            row.cells.iter().find(|cell| !cell.is_empty()).filter(|first| Some(*first) == row.cells[..filled].last());
        if lone.is_some_and(|text| text.starts_with("Export stopped")) {
            let help = "export it again, in smaller parts";
            return collector
                .stray(row.number, ParseError::new("the export is cut off: ServiceNow stopped it here", help));
        }
        if let Some(message) = lone.filter(|text| text.contains("Transaction cancelled")) {
            return Err(table_api::cut_off(message).at(collector.place(row.number)));
        }
        // Joined files each bring a header, perhaps with the columns in another order.
        let unmarked = || row.cells[..filled].iter().map(|cell| cell.trim_start_matches('\u{feff}'));
        if unmarked().eq(self.header.iter().map(Text::as_str)) {
            return Ok(());
        }
        let is_named = |role: &Role| unmarked().any(|cell| columns::names(cell, *role, collector.options));
        if self.telling.len() > 1 && self.telling.iter().all(is_named) {
            return self.take_header(&unmarked().map(Text::new).collect::<Vec<_>>(), rows, collector);
        }
        let is_lone_id =
            row.cells.len() == 1 && layout.first().is_some_and(|&first| collector.role(first) == Some(Role::Id));
        let is_short = row.cells.len() < layout.len() && !self.pads_rows;
        let width = *self.width.get_or_insert(row.cells.len().max(self.header.len()));
        let is_long = (filled > layout.len() || row.cells.len() > width) && !self.pads_rows;
        if is_short && is_lone_id {
            collector.warnings.add(LONE_ID);
        } else if (is_short || is_long) && row.error.is_none() {
            let cause = format!("the row has {} where the header has {}", count(row.cells.len(), "cell"), layout.len());
            let help = if is_short {
                "it may be cut off: complete it"
            } else {
                "put a value that holds the separator in quotes"
            };
            row.error = Some(ParseError::new(cause, help));
        }
        row.cells.resize(layout.len(), Text::default());
        if self.is_nested {
            return rows.push(
                row.number,
                self.header.clone(),
                std::mem::take(&mut row.cells),
                row.error.take(),
                collector,
            );
        }
        collector.paths.survey(&self.header, &row.cells);
        collector.row(row.number, layout, &row.cells, row.error.take())
    }

    fn seek_header(&mut self, cells: &[Text], rows: &KeyedRows, collector: &mut Collector) -> Result<(), LocatedError> {
        if !is_header(cells, collector.options) {
            self.above += 1;
            // Values such as "state" and "new" can make a row below the header look more like one.
            if is_all_names(&self.likeliest) && self.likeliest.len() >= cells.len() {
                collector.paths.survey(&self.likeliest, cells);
            } else if likeness(cells, collector.options) > likeness(&self.likeliest, collector.options) {
                self.likeliest = cells.to_vec();
            }
            return Ok(());
        }
        (0..self.above).for_each(|_| collector.warnings.add(ABOVE_HEADER));
        self.take_header(cells, rows, collector)
    }

    fn take_header(&mut self, cells: &[Text], rows: &KeyedRows, collector: &mut Collector) -> Result<(), LocatedError> {
        let layout = collector.layout(cells)?;
        // Which columns the paths give is known only from the rows.
        self.is_nested = rows.looks_into(cells);
        if !self.is_nested {
            collector.check_enough(&layout)?;
        }
        let has = |role: &Role| layout.iter().any(|&column| collector.role(column) == Some(*role));
        self.telling = TELLING.into_iter().filter(has).take(4).collect();
        (self.layout, self.header, self.width) = (Some(layout), cells.to_vec(), None);
        Ok(())
    }

    /// The refusal of sheets none of which has a header.
    pub fn refusal(sheets: &[Self], file: &crate::source::Source, collector: &mut Collector) -> LocatedError {
        let likeliest =
            sheets.iter().rev().map(|sheet| &sheet.likeliest).max_by_key(|cells| likeness(cells, collector.options));
        let help = match collector.options.encoding {
            Some(_) => "check that the encoding that you named is the file's",
            None => "give JSON Lines, JSON, XML, or a table with the columns id, table, field, old and new",
        };
        let unknown = || {
            ParseError::new("this is in no known format: it is not JSON or XML, and has no row of headers", help)
                .at(file.place())
        };
        let Some(headers) = likeliest.filter(|cells| cells.len() > 1) else { return unknown() };
        collector.layout(headers).and_then(|layout| collector.check_enough(&layout)).err().unwrap_or_else(unknown)
    }
}
