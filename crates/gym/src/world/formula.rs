//! The values that rules write. As in a spreadsheet, one that starts with `=` is worked out.

use cascadeboard_model::{Text, quoted};
use serde::{Deserialize, Serialize};

use super::{Relation, Value};

/// Also bounds the depth to which parsing and evaluation recurse.
const LONGEST: usize = 300;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Value")]
pub struct Formula {
    text: Text,
    expression: Expression,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Expression {
    Literal(Text),
    Field(Path),
    /// The choice that follows the field's current value, or the last choice if there is none.
    Next(Path),
    Count(Relation),
    Sum(Relation, Text),
    Arithmetic(Operator, Box<Expression>, Box<Expression>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
}

impl Operator {
    pub fn apply(self, left: i64, right: i64) -> i64 {
        match self {
            Self::Add => left.saturating_add(right),
            Self::Subtract => left.saturating_sub(right),
            Self::Multiply => left.saturating_mul(right),
            Self::Divide => left.checked_div(right).unwrap_or(0),
            Self::Min => left.min(right),
            Self::Max => left.max(right),
        }
    }
}

/// A field, perhaps reached through references: `previous.u_customer.u_tier`.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Path {
    pub start: Start,
    pub references: Vec<Text>,
    pub field: Text,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Start {
    /// The record that set the rule off, as written.
    Current,
    /// The same record before the write.
    Previous,
    /// The record that the rule is about to update.
    Target,
}

impl Path {
    pub fn parse(text: &str) -> Self {
        let (start, rest) = match text.split_once('.') {
            Some(("previous", rest)) => (Start::Previous, rest),
            Some(("target", rest)) => (Start::Target, rest),
            _ => (Start::Current, text),
        };
        let mut references: Vec<Text> = rest.split('.').map(Into::into).collect();
        let field = references.pop().unwrap_or_default();
        Self { start, references, field }
    }

    /// The field of the starting record at which the path begins.
    pub fn first(&self) -> &Text {
        self.references.first().unwrap_or(&self.field)
    }
}

impl Formula {
    pub(crate) fn literal(text: &str) -> Self {
        Self { text: text.into(), expression: Expression::Literal(text.into()) }
    }

    pub(crate) fn own_id() -> Self {
        Self { text: "=id".into(), expression: Expression::Field(Path::parse("id")) }
    }

    pub(crate) fn expression(&self) -> &Expression {
        &self.expression
    }

    pub(crate) fn as_literal(&self) -> Option<&str> {
        (!self.text.starts_with('=')).then_some(&self.text)
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}

impl TryFrom<Value> for Formula {
    type Error = String;

    fn try_from(Value(text): Value) -> Result<Self, String> {
        let Some(rest) = text.strip_prefix('=') else { return Ok(Self::literal(&text)) };
        let expression = Parser { rest }.whole().map_err(|cause| format!("the formula {} {cause}", quoted(&text)))?;
        Ok(Self { text, expression })
    }
}

impl From<Formula> for Value {
    fn from(formula: Formula) -> Self {
        Self(formula.text)
    }
}

struct Parser<'a> {
    rest: &'a str,
}

type Parsed = Result<Expression, String>;

impl<'a> Parser<'a> {
    fn whole(mut self) -> Parsed {
        if self.rest.len() > LONGEST {
            return Err(format!("is longer than {LONGEST} bytes"));
        }
        let expression = self.sum()?;
        if self.rest.trim().is_empty() { Ok(expression) } else { Err(self.lacks("+, -, * or /")) }
    }

    fn sum(&mut self) -> Parsed {
        self.chain([('+', Operator::Add), ('-', Operator::Subtract)], Self::product)
    }

    fn product(&mut self) -> Parsed {
        self.chain([('*', Operator::Multiply), ('/', Operator::Divide)], Self::term)
    }

    fn chain(&mut self, operators: [(char, Operator); 2], operand: fn(&mut Self) -> Parsed) -> Parsed {
        let mut left = operand(self)?;
        while let Some((_, operator)) = operators.into_iter().find(|&(sign, _)| self.take(sign)) {
            left = Expression::Arithmetic(operator, left.into(), operand(self)?.into());
        }
        Ok(left)
    }

    fn term(&mut self) -> Parsed {
        if self.take('-') {
            let zero = Expression::Literal("0".into());
            return Ok(Expression::Arithmetic(Operator::Subtract, zero.into(), self.term()?.into()));
        }
        let inner = if self.take('(') {
            self.sum()?
        } else {
            match self.word()? {
                digits if digits.parse::<i64>().is_ok() => return Ok(Expression::Literal(digits.into())),
                function if self.take('(') => self.arguments(function)?,
                path => return Ok(Expression::Field(Path::parse(path))),
            }
        };
        self.require(')')?;
        Ok(inner)
    }

    fn arguments(&mut self, function: &str) -> Parsed {
        match function {
            "next" => Ok(Expression::Next(Path::parse(self.word()?))),
            "count" => Ok(Expression::Count(self.relation()?)),
            "sum" => {
                let relation = self.relation()?;
                self.require(',')?;
                Ok(Expression::Sum(relation, self.word()?.into()))
            }
            "min" | "max" => {
                let left = self.sum()?;
                self.require(',')?;
                let operator = if function == "min" { Operator::Min } else { Operator::Max };
                Ok(Expression::Arithmetic(operator, left.into(), self.sum()?.into()))
            }
            _ => Err(format!("calls {}, but the functions are count, sum, min, max and next", quoted(function))),
        }
    }

    fn relation(&mut self) -> Result<Relation, String> {
        self.word()?.parse().map_err(|cause| format!("cannot be read: {cause}"))
    }

    fn word(&mut self) -> Result<&'a str, String> {
        let text = self.rest.trim_start();
        let end = text.find(|letter: char| !letter.is_alphanumeric() && !matches!(letter, '_' | '.'));
        let word;
        (word, self.rest) = text.split_at(end.unwrap_or(text.len()));
        if word.is_empty() { Err(self.lacks("a field or a number")) } else { Ok(word) }
    }

    fn take(&mut self, sign: char) -> bool {
        self.rest.trim_start().strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn require(&mut self, sign: char) -> Result<(), String> {
        if self.take(sign) { Ok(()) } else { Err(self.lacks(&format!("\"{sign}\""))) }
    }

    fn lacks(&self, what: &str) -> String {
        match self.rest.trim() {
            "" => format!("needs {what} at its end"),
            rest => format!("needs {what} before {}", quoted(rest)),
        }
    }
}
