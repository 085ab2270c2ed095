//! A table of figures, which can be shown on a page or written as CSV, Markdown or terminal text.

mod html;
mod text;

use std::cmp::Ordering;

use cascadeboard_board::RunRef;
use cascadeboard_model::with_commas;
use cascadeboard_score::stats::Estimate;
pub use text::{TextFormat, markdown_text};

use crate::words;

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

#[derive(Debug, Clone)]
pub struct Cell {
    value: Value,
    href: Option<String>,
    /// Shown below the value, and left out of the text forms.
    note: Option<String>,
    look: Look,
    /// A button that a page shows in place of the value: its label, and where it posts.
    action: Option<(&'static str, String)>,
}

#[derive(Debug, Clone)]
enum Value {
    Text(String),
    /// An id, or the name of a table or a field.
    Code(String),
    Run(RunRef),
    Number {
        value: Option<f64>,
        text: String,
    },
    Score(Estimate),
    Difference(Estimate),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Look {
    Plain,
    Faint,
    Warning,
    Good,
    Bad,
    /// An estimate, drawn with its interval on a scale from 0 to this.
    Bar(f64),
    /// Shaded by this figure from 0 to 1.
    Heat(f64),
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

    fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().any(|row| !matches!(row[column].value, Value::Text(_) | Value::Code(_) | Value::Run(_)))
    }

    /// Empty cells come last, whichever the direction.
    fn sort(&mut self, column: usize, descending: bool) {
        self.rows.sort_by(|a, b| {
            let (a, b) = (&a[column], &b[column]);
            let order = match (a.figure(), b.figure()) {
                (Some(a), Some(b)) => a.total_cmp(&b),
                (None, None) => a.plain().to_lowercase().cmp(&b.plain().to_lowercase()),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
            };
            a.is_empty().cmp(&b.is_empty()).then(if descending { order.reverse() } else { order })
        });
    }
}

impl Cell {
    fn of(value: Value) -> Self {
        Self { value, href: None, note: None, look: Look::Plain, action: None }
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::of(Value::Text(text.into()))
    }

    pub fn optional(text: Option<impl Into<String>>) -> Self {
        Self::text(text.map(Into::into).unwrap_or_default())
    }

    pub fn code(text: impl Into<String>) -> Self {
        Self::of(Value::Code(text.into()))
    }

    pub fn run(run: &RunRef) -> Self {
        Self::of(Value::Run(run.clone()))
    }

    /// `write` gives the form that people read. CSV has every digit.
    pub fn number(value: Option<f64>, write: impl FnOnce(Option<f64>) -> String) -> Self {
        Self::of(Value::Number { value, text: write(value) })
    }

    pub fn whole(number: Option<usize>) -> Self {
        Self::number(number.map(|number| number as f64), |_| number.map_or(words::MISSING.into(), with_commas))
    }

    pub fn count(count: usize) -> Self {
        Self::whole(Some(count)).look(if count == 0 { Look::Faint } else { Look::Plain })
    }

    pub fn amount(value: Option<f64>) -> Self {
        Self::number(value, |value| value.map_or(words::MISSING.into(), words::amount))
    }

    pub fn score(estimate: Estimate) -> Self {
        Self::of(Value::Score(estimate))
    }

    pub fn score_with_n(estimate: Estimate) -> Self {
        Self::score(estimate).note(format!("n = {}", with_commas(estimate.n)))
    }

    /// Marked as better or worse where its interval leaves out 0.
    pub fn difference(estimate: Estimate) -> Self {
        Self::of(Value::Difference(estimate)).look(match estimate.interval() {
            Some((low, _)) if low > 0.0 => Look::Good,
            Some((_, high)) if high < 0.0 => Look::Bad,
            _ => Look::Plain,
        })
    }

    pub fn link(self, href: impl Into<Option<String>>) -> Self {
        Self { href: href.into(), ..self }
    }

    pub fn note(self, note: impl Into<Option<String>>) -> Self {
        Self { note: note.into(), ..self }
    }

    pub fn look(self, look: Look) -> Self {
        Self { look, ..self }
    }

    pub fn action(self, action: (&'static str, String)) -> Self {
        Self { action: Some(action), ..self }
    }

    fn figure(&self) -> Option<f64> {
        match &self.value {
            Value::Number { value, .. } => *value,
            Value::Score(estimate) | Value::Difference(estimate) => estimate.mean,
            Value::Text(_) | Value::Code(_) | Value::Run(_) => None,
        }
    }

    fn is_empty(&self) -> bool {
        self.figure().is_none() && matches!(self.plain().as_str(), "" | words::MISSING)
    }

    /// The value as people read it, and its interval if it has one.
    fn parts(&self) -> (String, Option<String>) {
        match &self.value {
            Value::Text(text) | Value::Code(text) | Value::Number { text, .. } => (words::sanitize(text), None),
            Value::Run(run) => (words::sanitize(&run.name), run.is_baseline().then(|| "reference line".into())),
            Value::Score(score) => (words::score(score.mean), score.mean.map(|_| words::interval(score))),
            Value::Difference(gap) => (words::signed(gap.mean), gap.mean.map(|_| words::signed_interval(gap))),
        }
    }

    fn plain(&self) -> String {
        match self.parts() {
            (value, Some(interval)) => format!("{value} ({interval})"),
            (value, None) => value,
        }
    }
}
