//! One cell of a table: its value, its link and its look.

use cascadeboard_model::{MetricRange, RunRef, with_commas};
use cascadeboard_score::stats::Estimate;

use crate::words;

#[derive(Debug, Clone)]
pub struct Cell {
    pub value: CellValue,
    pub href: Option<String>,
    /// Shown below the value, and left out of the text forms.
    pub note: Option<String>,
    /// What became of the run or the call. The text forms give it, where a page has its note or its look.
    pub status: Option<String>,
    pub look: Look,
    /// A page shows this button in place of the value.
    pub action: Option<PostAction>,
    /// A page shows a checkbox before the value, which adds this sample to a form.
    pub tick: Option<String>,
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
    /// An estimate, drawn with its interval on a scale from its metric's low end to this.
    Bar(f64),
    /// Shaded by this figure from 0 to 1.
    Heat(f64),
}

impl Look {
    /// By the figure as it is written, so that one which rounds to 0 is neither good nor bad.
    fn of_sign(written: &str) -> Self {
        match written.parse::<f64>() {
            Ok(figure) if figure > 0.0 => Self::Good,
            Ok(figure) if figure < 0.0 => Self::Bad,
            _ => Self::Plain,
        }
    }
}

impl Cell {
    fn of(value: CellValue) -> Self {
        Self { value, href: None, note: None, status: None, look: Look::Plain, action: None, tick: None }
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
        Self::of(CellValue::Run(run.clone())).status(run.archived.then_some("archived"))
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
        let is_clear = estimate.interval().is_some_and(|(low, high)| low > 0.0 || high < 0.0);
        Self::of(CellValue::Difference(estimate)).look(if is_clear {
            Look::of_sign(&words::signed(estimate.merit()))
        } else {
            Look::Plain
        })
    }

    /// A difference that is not an estimate, marked by its sign.
    pub fn signed(value: f64, write: impl FnOnce(Option<f64>) -> String) -> Self {
        let text = write(Some(value));
        let look = Look::of_sign(&text);
        Self::of(CellValue::Number { value: Some(value), text }).look(look)
    }

    /// A difference between two scores that is not an estimate, marked as better or worse.
    pub fn change(value: f64, range: MetricRange) -> Self {
        Self::number(Some(value), words::signed).look(Look::of_sign(&words::signed(Some(range.merit(value)))))
    }

    pub fn status(self, status: Option<impl Into<String>>) -> Self {
        Self { status: status.map(Into::into), ..self }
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

    /// With its interval, and with its status unless that is the usual one.
    pub(super) fn plain(&self) -> String {
        let (value, interval) = self.parts();
        let status =
            self.status.as_deref().filter(|status| *status != value && *status != "answered").map(words::sanitize);
        interval.into_iter().chain(status).fold(value, |text, remark| format!("{text} ({remark})"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_that_is_written_as_zero_has_no_colour() {
        let looks = [-0.01, -1e-17, 0.0, 0.0004, 0.01].map(|gap| Cell::signed(gap, words::signed).look);
        assert_eq!(looks, [Look::Bad, Look::Plain, Look::Plain, Look::Plain, Look::Good]);
    }
}
