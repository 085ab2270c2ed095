//! Whether an input is read as a benchmark or as a run.

use crate::error::ParseError;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Side {
    Truth,
    /// A prediction's `tier` and `cause` are never scored, so an invalid one is kept and not refused.
    Prediction,
}

impl Side {
    /// What an input of the other side is called, and what one of this side is.
    fn other_and_own(self) -> (&'static str, &'static str) {
        match self {
            Self::Truth => ("run", "benchmark"),
            Self::Prediction => ("benchmark", "run"),
        }
    }
}

/// The refusal of a benchmark that was given as a run, or the reverse.
pub fn wrong_side(wanted: Side) -> ParseError {
    let (is, is_not) = wanted.other_and_own();
    ParseError::new(format!("this is a {is}, not a {is_not}"), format!("import it with `import {is}`"))
}

/// As [`wrong_side`], where only optional keys or columns suggest it, so that `--as` may overrule it.
pub fn probably_wrong_side(wanted: Side) -> ParseError {
    let (is, is_not) = wanted.other_and_own();
    ParseError::new(
        format!("by its keys or columns this is a {is}, not a {is_not}"),
        format!("import it with `import {is}`; if it is a {is_not}, name its format with --as"),
    )
}
