//! A table as CSV, Markdown or terminal text.

use cascadeboard_model::{keywords, visible};
use comfy_table::{CellAlignment, presets};

use super::{Cell, CellValue, Table};
use crate::words::sanitize;

keywords! {
    #[derive(Default)]
    pub enum TextFormat {
        #[default]
        Json = "json",
        Table = "table",
        Csv = "csv",
        Markdown = "markdown",
    }
}

impl TextFormat {
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Json => "application/json",
            Self::Table => "text/plain; charset=utf-8",
            Self::Csv => "text/csv; charset=utf-8",
            Self::Markdown => "text/markdown; charset=utf-8",
        }
    }
}

pub(super) const SIMULATED: &str = "The data is simulated.";

impl Table {
    /// An estimate takes four columns. The statuses and what the table is about come last, so that the table's own
    /// columns keep their places. Text that a spreadsheet would run as a formula gets a leading `'`.
    pub fn to_csv(&self) -> String {
        let columns_with = |has: fn(&Cell) -> bool| -> Vec<bool> {
            (0..self.columns.len()).map(|column| self.rows.iter().any(|row| has(&row[column]))).collect()
        };
        let wide = columns_with(|cell| matches!(cell.value, CellValue::Score(_) | CellValue::Difference(_)));
        let has_status = columns_with(|cell| cell.status.is_some());
        let with_status = || (0..self.columns.len()).filter(|&column| has_status[column]);
        let about = self.constant_columns();

        let header = self.columns.iter().zip(&wide).flat_map(|(column, &wide)| {
            let suffixes = if wide { &["", " low", " high", " n"][..] } else { &[""] };
            suffixes.iter().map(|suffix| escape_formula(&format!("{}{suffix}", column.label)))
        });
        let statuses = with_status().map(|column| escape_formula(&format!("{} status", self.columns[column].label)));
        let header = header.chain(statuses);
        let mut lines = vec![header.chain(about.iter().map(|(label, _)| (*label).into())).collect::<Vec<_>>()];
        for row in &self.rows {
            let fields = row
                .iter()
                .zip(&wide)
                .flat_map(|(cell, &wide)| csv_fields(cell).into_iter().take(if wide { 4 } else { 1 }));
            let statuses =
                with_status().map(|column| escape_formula(row[column].status.as_deref().unwrap_or_default()));
            let fields = fields.chain(statuses);
            lines.push(fields.chain(about.iter().map(|(_, value)| escape_formula(value))).collect());
        }
        if self.simulated {
            let before = self.columns.iter().zip(&wide).take_while(|(column, _)| !column.is_appended);
            let place = before.map(|(_, &wide)| if wide { 4 } else { 1 }).sum();
            lines[0].insert(place, "Data".into());
            lines[1..].iter_mut().for_each(|line| line.insert(place, "simulated".into()));
        }
        let mut writer = csv::Writer::from_writer(Vec::new());
        lines
            .iter()
            .try_for_each(|line| writer.write_record(line))
            .expect("rows of one length can be written to memory");
        String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into()
    }

    /// A run's column is headed by its bare name, so that archiving it breaks no script. Another column says so.
    fn constant_columns(&self) -> Vec<(&'static str, String)> {
        let archived = self.columns.iter().flat_map(|column| &column.run).filter(|run| run.archived);
        let archived = archived.map(|run| run.name.clone()).reduce(|all, more| format!("{all}; {more}"));
        self.about.iter().cloned().chain(archived.map(|names| ("Archived runs", names))).collect()
    }

    /// As [`Self::to_csv`], followed by the rows of further tables with the same columns.
    pub fn to_csv_with(&self, rest: impl Iterator<Item = Self>) -> String {
        let rest = rest.map(|part| Self { simulated: self.simulated, ..part }.to_csv());
        // A label's own line breaks are made visible, so the header is one line.
        rest.fold(self.to_csv(), |csv, part| csv + part.split_once('\n').unwrap_or_default().1)
    }

    pub fn to_markdown(&self) -> String {
        self.to_markdown_with(std::iter::empty())
    }

    /// As [`Self::to_markdown`], followed by the rows of further tables with the same columns.
    pub fn to_markdown_with(&self, rest: impl Iterator<Item = Self>) -> String {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let mut text = line(self.columns.iter().map(|column| markdown_text(&column.heading())).collect());
        text += &line(
            (0..self.columns.len()).map(|column| if self.is_numeric(column) { "--:" } else { ":--" }.into()).collect(),
        );
        let of_row = |row: &Vec<Cell>| line(row.iter().map(|cell| markdown_text(&cell.plain())).collect());
        text.extend(self.rows.iter().map(of_row));
        rest.for_each(|part| text.extend(part.rows.iter().map(of_row)));
        if self.simulated { format!("{text}\n{SIMULATED}\n") } else { text }
    }

    pub fn to_terminal(&self) -> String {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING).set_header(self.columns.iter().map(|column| sanitize(&column.heading())));
        table.add_rows(self.rows.iter().map(|row| row.iter().map(Cell::plain).collect::<Vec<_>>()));
        for (index, column) in table.column_iter_mut().enumerate() {
            column.set_padding((0, 2));
            column.set_cell_alignment(if self.is_numeric(index) { CellAlignment::Right } else { CellAlignment::Left });
        }
        let text = table.trim_fmt() + "\n";
        if self.simulated { format!("{text}\n{SIMULATED}\n") } else { text }
    }
}

fn csv_fields(cell: &Cell) -> [String; 4] {
    let number = |value: Option<f64>| value.map(|value| value.to_string()).unwrap_or_default();
    let alone = |field: String| [field, String::new(), String::new(), String::new()];
    match &cell.value {
        CellValue::Text(text) | CellValue::Code(text) => alone(escape_formula(text)),
        CellValue::Run(_) => alone(escape_formula(&Cell { status: None, ..cell.clone() }.plain())),
        CellValue::Number { value, .. } => alone(number(*value)),
        CellValue::Score(one) | CellValue::Difference(one) => {
            [number(one.mean), number(one.low), number(one.high), one.n.to_string()]
        }
    }
}

/// Text that a spreadsheet shows as it is. A negative number is no formula.
pub fn escape_formula(text: &str) -> String {
    let text = visible(text);
    let is_negative_number = text.starts_with('-') && text.parse().is_ok_and(f64::is_finite);
    if text.trim_start().starts_with(['=', '+', '-', '@']) && !is_negative_number {
        format!("'{text}")
    } else {
        text.into()
    }
}

/// Text that Markdown shows as it is: no emphasis, links, HTML, table cells, mentions or mathematics.
pub fn markdown_text(text: &str) -> String {
    let characters: Vec<char> = visible(text).chars().collect();
    let mut escaped = String::new();
    for (at, &character) in characters.iter().enumerate() {
        let is_word =
            |at: Option<usize>| at.and_then(|at| characters.get(at)).is_some_and(|near| near.is_alphanumeric());
        match character {
            '_' if is_word(at.checked_sub(1)) && is_word(Some(at + 1)) => escaped.push('_'),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '~' | '&' | '$' => escaped.extend(['\\', character]),
            // A backslash does not stop GitHub from linking these, and a word joiner does.
            '@' | '#' if is_word(Some(at + 1)) && !is_word(at.checked_sub(1)) => {
                escaped.extend([character, '\u{2060}'])
            }
            _ => escaped.push(character),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(names: &[&str]) -> Table {
        let row = |name: &&str| [Cell::text(*name), Cell::number(Some(-0.25), crate::words::signed)];
        Table::new("test", "").columns(["=Name", "Gap"]).rows(names.iter().map(row))
    }

    #[test]
    fn formulas_stay_text_and_numbers_stay_numbers() {
        let csv = table(&["=1+1", "+a", "-a", " @a", "\t=a", "a,\"b"]).to_csv();
        let expected = "'=Name,Gap\n'=1+1,-0.25\n'+a,-0.25\n'-a,-0.25\n' @a,-0.25\n␉=a,-0.25\n\"a,\"\"b\",-0.25\n";
        assert_eq!(csv, expected);
        assert_eq!(["-1", "-1+2", "-inf"].map(escape_formula), ["-1", "'-1+2", "'-inf"]);
    }

    #[test]
    fn markdown_keeps_text_in_its_cell() {
        let markdown = table(&["a|b <i>*x*</i>\nsys_user"]).to_markdown();
        assert_eq!(markdown.lines().nth(2), Some(r"| a\|b \<i\>\*x\*\</i\>␊sys_user | -0.250 |"));
    }

    #[test]
    fn a_table_in_parts_is_written_as_it_would_be_whole() {
        let simulated = |names| Table { simulated: true, ..table(names) };
        let (first, whole, rest) =
            (simulated(&["a"]), simulated(&["a", "b", "c"]), || [table(&["b"]), table(&["c"])].into_iter());
        assert_eq!((first.to_csv_with(rest()), first.to_markdown_with(rest())), (whole.to_csv(), whole.to_markdown()));
    }

    #[test]
    fn a_failed_call_is_not_just_a_zero() {
        let row = |status| [Cell::number(Some(0.0), crate::words::score).status(Some(status)), Cell::text("x")];
        let table = Table::new("test", "")
            .columns(["Base", "Tool"])
            .about("Base run", "a")
            .rows(["failed", "answered"].map(row));
        assert_eq!(table.to_csv(), "Base,Tool,Base status,Base run\n0,x,failed,a\n0,x,answered,a\n");
        assert_eq!(
            table.to_markdown().lines().skip(2).collect::<Vec<_>>(),
            ["| 0.000 (failed) | x |", "| 0.000 | x |"]
        );
    }

    #[test]
    fn a_terminal_gets_no_escape_codes() {
        assert!(table(&["\x1b[2J"]).to_terminal().contains("␛[2J"));
    }
}
