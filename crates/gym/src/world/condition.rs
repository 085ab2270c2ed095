//! When a rule applies: a field, a test and a value, as in `u_state changes_to completed`.

use std::fmt;

use cascadeboard_model::{Keyword, Text, keywords, quoted};
use serde::{Deserialize, Serialize};

use super::{Formula, Path, Value};

keywords! {
    pub enum Test {
        Is = "is",
        IsNot = "is_not",
        Above = "above",
        Below = "below",
        IsEmpty = "is_empty",
        IsSet = "is_set",
        Changes = "changes",
        ChangesTo = "changes_to",
        ChangesFrom = "changes_from",
    }
}

impl Test {
    fn takes_a_value(self) -> bool {
        !matches!(self, Self::IsEmpty | Self::IsSet | Self::Changes)
    }

    pub fn needs_a_change(self) -> bool {
        matches!(self, Self::Changes | Self::ChangesTo | Self::ChangesFrom)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Condition {
    subject: Text,
    pub(crate) path: Path,
    pub(crate) test: Test,
    /// Alternatives, which the file separates with ` or `.
    pub(crate) values: Vec<Formula>,
}

impl Condition {
    pub(crate) fn new(subject: &str, test: Test, values: Vec<Formula>) -> Self {
        Self { subject: subject.into(), path: Path::parse(subject), test, values }
    }
}

impl TryFrom<String> for Condition {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        fn first_word(text: &str) -> (&str, &str) {
            text.trim().split_once(' ').unwrap_or((text.trim(), ""))
        }
        let (subject, rest) = first_word(&text);
        let (test, values) = first_word(rest);
        let invalid = |cause: String| format!("the condition {} {cause}", quoted(&text));
        let test = Test::parse("test", test).map_err(|error| invalid(format!("has the {error} ({})", error.help())))?;
        match (test.takes_a_value(), values.is_empty()) {
            (true, true) => Err(invalid(format!("needs a value after {}", test.key()))),
            (false, false) => Err(invalid(format!("should end after {}", test.key()))),
            (false, true) => Ok(Self::new(subject, test, Vec::new())),
            (true, false) => {
                let values = values.split(" or ").map(|value| Formula::try_from(Value(value.trim().into())));
                Ok(Self::new(subject, test, values.collect::<Result<_, _>>()?))
            }
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.subject, self.test.key())?;
        for (index, value) in self.values.iter().enumerate() {
            write!(formatter, "{}{}", if index == 0 { " " } else { " or " }, value.text())?;
        }
        Ok(())
    }
}

impl From<Condition> for String {
    fn from(condition: Condition) -> Self {
        condition.to_string()
    }
}
