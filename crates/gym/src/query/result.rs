//! The result of a query.

use std::sync::Arc;

use cascadeboard_model::{Json, Text, count};
use serde::Serialize;

use crate::world::{FieldValues, Keyed, Rule, Sla, Value};

/// Keeps a reply within a language model's context.
pub const RECORDS_IN_A_REPLY: usize = 50;
const IDS_IN_A_SUMMARY: usize = 4;

/// `denied` is the table, where none of its rules may be read.
pub enum QueryResult<'w> {
    Rules { read: Vec<&'w Rule>, refused: Vec<&'w Rule>, denied: Option<&'w Text> },
    Slas { read: Vec<&'w Sla>, refused: Vec<&'w Sla>, denied: Option<&'w Text> },
    Choices(&'w [Value]),
    Records(Keyed<Arc<FieldValues>>),
    Error(String),
}

#[derive(Default, Serialize)]
struct QueryResponse {
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    /// How many rules were withheld by the access rules.
    #[serde(skip_serializing_if = "Option::is_none")]
    withheld: Option<usize>,
    /// How many records did not fit.
    #[serde(skip_serializing_if = "Option::is_none")]
    more: Option<usize>,
    queries_left: usize,
}

impl QueryResult<'_> {
    /// Whether the response tells the predictor that it is, or may be, incomplete.
    pub fn is_incomplete(&self) -> bool {
        self.error().is_some() || self.withheld().is_some()
    }

    fn error(&self) -> Option<String> {
        match self {
            Self::Rules { denied: Some(table), .. } | Self::Slas { denied: Some(table), .. } => {
                Some(format!("access to the rules of \"{table}\" is denied"))
            }
            Self::Error(error) => Some(error.clone()),
            _ => None,
        }
    }

    fn withheld(&self) -> Option<usize> {
        let withheld = match self {
            Self::Rules { refused, denied: None, .. } => refused.len(),
            Self::Slas { refused, denied: None, .. } => refused.len(),
            _ => 0,
        };
        (withheld > 0).then_some(withheld)
    }

    pub(super) fn reply(&self, queries_left: usize) -> Json {
        let mut reply =
            QueryResponse { error: self.error(), withheld: self.withheld(), queries_left, ..QueryResponse::default() };
        reply.result = match self {
            Self::Rules { read, denied: None, .. } => Some(Json::of(read)),
            Self::Slas { read, denied: None, .. } => Some(Json::of(read)),
            Self::Choices(choices) => Some(Json::of(choices)),
            Self::Records(rows) => {
                reply.more = rows.len().checked_sub(RECORDS_IN_A_REPLY).filter(|more| *more > 0);
                Some(Json::of(
                    &rows.iter().take(RECORDS_IN_A_REPLY).map(|(id, row)| (id.clone(), row)).collect::<Keyed<_>>(),
                ))
            }
            _ => None,
        };
        Json::of(&reply)
    }

    pub(super) fn summary(&self) -> String {
        let found = match self {
            Self::Rules { read, denied: None, .. } => count(read.len(), "rule"),
            Self::Slas { read, denied: None, .. } => count(read.len(), "SLA"),
            Self::Choices(choices) => choices.iter().map(|choice| &**choice).collect::<Vec<_>>().join(", "),
            Self::Records(rows) if (1..=IDS_IN_A_SUMMARY).contains(&rows.len()) => {
                rows.keys().map(Text::as_str).collect::<Vec<_>>().join(", ")
            }
            Self::Records(rows) => count(rows.len(), "record"),
            _ => return self.error().unwrap_or_default(),
        };
        match self.withheld() {
            Some(withheld) => format!("{found}, and {withheld} withheld"),
            None => found,
        }
    }
}
