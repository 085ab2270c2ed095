//! A table of figures, which can be shown on a page or written as CSV, Markdown, LaTeX or terminal text.

mod cell;
mod latex;
mod order;
mod text;

use cascadeboard_model::{RunRef, count, with_commas};
pub use cell::{Cell, CellValue, Look, PostAction};
pub use order::SortOrder;
pub use text::{TextFormat, escape_formula, markdown_text};

#[derive(Debug, Clone, Default)]
pub struct Table {
    /// In lower-case ASCII: it names the table's downloads.
    pub name: &'static str,
    pub title: String,
    /// What a reader needs to know to read it.
    pub caption: String,
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Cell>>,
    /// The data is simulated, which every form of the table says.
    pub simulated: bool,
    /// The rows' order matters, or they are one page of many, so the headers do not sort.
    pub fixed_order: bool,
    /// The number of the first row in a longer list, if links lead to single rows.
    pub first_row: Option<usize>,
    /// Columns that a CSV file adds to say whose figures these are, with the value that every row has.
    pub about: Vec<(&'static str, String)>,
    /// How many rows the table has when it is whole, and what they are, if it is cut.
    pub whole: Option<(usize, &'static str)>,
}

#[derive(Debug, Clone, Default)]
pub struct Column {
    pub label: String,
    pub help: Option<String>,
    /// The run that the column is about.
    pub run: Option<RunRef>,
    /// In a CSV file it follows the `Data` column, whose place scripts may rely on.
    pub is_appended: bool,
    /// A phone leaves it out, to have room for the figures.
    pub is_minor: bool,
}

impl Column {
    fn heading(&self) -> String {
        self.run.as_ref().map_or_else(|| self.label.clone(), RunRef::label)
    }
}

impl Table {
    pub fn new(name: &'static str, title: impl Into<String>) -> Self {
        Self { name, title: title.into(), ..Self::default() }
    }

    pub fn captioned(self, caption: impl Into<String>) -> Self {
        Self { caption: caption.into(), ..self }
    }

    pub fn in_fixed_order(self) -> Self {
        Self { fixed_order: true, ..self }
    }

    pub fn columns<L: Into<String>>(mut self, labels: impl IntoIterator<Item = L>) -> Self {
        self.columns.extend(labels.into_iter().map(|label| Column { label: label.into(), ..Column::default() }));
        self
    }

    pub fn explained(mut self, label: impl Into<String>, help: impl Into<String>) -> Self {
        self.columns.push(Column { label: label.into(), help: Some(help.into()), ..Column::default() });
        self
    }

    /// For a column that a CSV file has last, so that the others keep their places. Add it after them.
    pub fn appended(mut self, label: impl Into<String>) -> Self {
        self.columns.push(Column { label: label.into(), is_appended: true, ..Column::default() });
        self
    }

    /// Moves the columns at `places` to the end, as [`Self::appended`] ones.
    pub fn with_appended(mut self, places: std::ops::Range<usize>) -> Self {
        self.columns[places.clone()].iter_mut().for_each(|column| column.is_appended = true);
        self.columns[places.start..].rotate_left(places.len());
        self.rows.iter_mut().for_each(|row| row[places.start..].rotate_left(places.len()));
        self
    }

    pub fn with_minor(mut self, labels: &[&str]) -> Self {
        self.columns.iter_mut().for_each(|column| column.is_minor = labels.contains(&column.label.as_str()));
        self
    }

    pub fn run_columns<'a>(mut self, runs: impl IntoIterator<Item = &'a RunRef>) -> Self {
        self.columns.extend(runs.into_iter().map(|run| Column {
            label: run.name.clone(),
            run: Some(run.clone()),
            ..Column::default()
        }));
        self
    }

    pub fn rows<R: IntoIterator<Item = Cell>>(mut self, rows: impl IntoIterator<Item = R>) -> Self {
        self.rows.extend(rows.into_iter().map(|row| row.into_iter().collect()));
        self
    }

    pub fn about(mut self, label: &'static str, value: impl Into<String>) -> Self {
        self.about.push((label, value.into()));
        self
    }

    /// Says that the rows are only the first of `total`, if they are fewer.
    pub fn out_of(self, total: usize, noun: &'static str) -> Self {
        Self { whole: (total > self.rows.len()).then_some((total, noun)), ..self }
    }

    /// Keeps only the first `most` rows, and says so.
    pub fn cut_to(&mut self, most: usize) {
        if self.rows.len() > most {
            self.whole.get_or_insert((self.rows.len(), "row"));
            self.rows.truncate(most);
        }
    }

    /// `25 of 140 fields`, if the table is cut.
    pub fn cut_in_words(&self) -> Option<String> {
        self.whole.map(|(total, noun)| format!("{} of {}", with_commas(self.rows.len()), count(total, noun)))
    }

    /// Drops the columns in which no row has anything.
    pub fn without_empty_columns(self) -> Self {
        self.without_empty_columns_but(&[])
    }

    pub fn without_empty_columns_but(mut self, kept: &[&str]) -> Self {
        for column in (0..self.columns.len()).rev().filter(|_| !self.rows.is_empty()).collect::<Vec<_>>() {
            if self.rows.iter().all(|row| row[column].is_empty())
                && !kept.contains(&self.columns[column].label.as_str())
            {
                self.columns.remove(column);
                self.rows.iter_mut().for_each(|row| _ = row.remove(column));
            }
        }
        self
    }

    /// The element id of the row with this number, in a table that has a `first_row`.
    pub fn row_anchor(number: usize) -> String {
        format!("row-{number}")
    }

    /// The column that says what a row is about: the runs', or else the first.
    pub fn name_column(&self) -> usize {
        let mut cells = self.rows.first().into_iter().flatten();
        cells.position(|cell| matches!(cell.value, CellValue::Run(_))).unwrap_or(0)
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        self.rows
            .iter()
            .any(|row| !matches!(row[column].value, CellValue::Text(_) | CellValue::Code(_) | CellValue::Run(_)))
    }
}
