//! One cell of a table: its value, its link and its look.

use cascadeboard_model::{RunRef, with_commas};
use cascadeboard_score::stats::Estimate;

use crate::words;

#[derive(Debug, Clone)]
pub struct Cell {
    pub value: CellValue,
    pub href: Option<String>,
    /// Shown below the value, and left out of the text forms.
    pub note: Option<String>,
    pub look: Look,
    /// A page shows this button in place of the value.
    pub action: Option<PostAction>,
}

/// A button that changes something.
#[derive(Debug, Clone)]
pub struct PostAction {
    pub label: &'static str,
    /// Where it posts, with its parameters.
    pub url: String,
}

#[derive(Debug, Clone)]
pub enum CellValue {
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

impl Cell {
    fn of(value: CellValue) -> Self {
        Self { value, href: None, note: None, look: Look::Plain, action: None }
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::of(CellValue::Text(text.into()))
    }

    pub fn optional(text: Option<impl Into<String>>) -> Self {
        Self::text(text.map(Into::into).unwrap_or_default())
    }

    pub fn code(text: impl Into<String>) -> Self {
        Self::of(CellValue::Code(text.into()))
    }

    pub fn run(run: &RunRef) -> Self {
        Self::of(CellValue::Run(run.clone()))
    }

    /// `write` gives the form that people read. CSV has every digit.
    pub fn number(value: Option<f64>, write: impl FnOnce(Option<f64>) -> String) -> Self {
        Self::of(CellValue::Number { value, text: write(value) })
    }

    /// A figure that there is none of.
    pub fn missing() -> Self {
        Self::number(None, words::score)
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
        Self::of(CellValue::Score(estimate))
    }

    pub fn score_with_n(estimate: Estimate) -> Self {
        Self::score(estimate).note(format!("n = {}", with_commas(estimate.n)))
    }

    /// Marked as better or worse where its interval leaves out 0.
    pub fn difference(estimate: Estimate) -> Self {
        Self::of(CellValue::Difference(estimate)).look(match estimate.interval() {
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

    pub fn action(self, action: PostAction) -> Self {
        Self { action: Some(action), ..self }
    }

    pub(super) fn figure(&self) -> Option<f64> {
        match &self.value {
            CellValue::Number { value, .. } => *value,
            CellValue::Score(estimate) | CellValue::Difference(estimate) => estimate.mean,
            CellValue::Text(_) | CellValue::Code(_) | CellValue::Run(_) => None,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.figure().is_none() && matches!(self.plain().as_str(), "" | words::MISSING)
    }

    /// The value as people read it, and its interval if it has one.
    pub fn parts(&self) -> (String, Option<String>) {
        match &self.value {
            CellValue::Text(text) | CellValue::Code(text) | CellValue::Number { text, .. } => {
                (words::sanitize(text), None)
            }
            CellValue::Run(run) => (words::sanitize(&run.name), run.is_baseline().then(|| "reference line".into())),
            CellValue::Score(score) => (words::score(score.mean), score.mean.map(|_| words::interval(score))),
            CellValue::Difference(gap) => (words::signed(gap.mean), gap.mean.map(|_| words::signed_interval(gap))),
        }
    }

    pub(super) fn plain(&self) -> String {
        match self.parts() {
            (value, Some(interval)) => format!("{value} ({interval})"),
            (value, None) => value,
        }
    }
}
