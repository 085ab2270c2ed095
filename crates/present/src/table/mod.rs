//! A table of figures, which can be shown on a page or written as CSV, Markdown or terminal text.

mod cell;
mod order;
mod text;

use cascadeboard_model::RunRef;
pub use cell::{Cell, CellValue, Look, PostAction};
pub use order::SortOrder;
pub use text::{TextFormat, markdown_text};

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
}

#[derive(Debug, Clone, Default)]
pub struct Column {
    pub label: String,
    pub help: Option<String>,
    /// The run that the column is about.
    pub run: Option<RunRef>,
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
        self.columns.push(Column { label: label.into(), help: Some(help.into()), run: None });
        self
    }

    pub fn run_columns<'a>(mut self, runs: impl IntoIterator<Item = &'a RunRef>) -> Self {
        self.columns.extend(runs.into_iter().map(|run| Column {
            label: run.name.clone(),
            help: None,
            run: Some(run.clone()),
        }));
        self
    }

    pub fn rows<R: IntoIterator<Item = Cell>>(mut self, rows: impl IntoIterator<Item = R>) -> Self {
        self.rows.extend(rows.into_iter().map(|row| row.into_iter().collect()));
        self
    }

    /// Drops the columns in which no row has anything.
    pub fn without_empty_columns(mut self) -> Self {
        for column in (0..self.columns.len()).rev().filter(|_| !self.rows.is_empty()).collect::<Vec<_>>() {
            if self.rows.iter().all(|row| row[column].is_empty()) {
                self.columns.remove(column);
                self.rows.iter_mut().for_each(|row| _ = row.remove(column));
            }
        }
        self
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        self.rows
            .iter()
            .any(|row| !matches!(row[column].value, CellValue::Text(_) | CellValue::Code(_) | CellValue::Run(_)))
    }
}
