//! One query in a prediction's trace.

use cascadeboard_model::{Json, Text};
use serde::Serialize;

use super::{QUERY_TOOL, QueryResult};

/// The three lists let the dashboard say why the rule behind a missed change went unused.
#[derive(Serialize)]
pub struct TraceEntry<'w> {
    role: &'static str,
    name: &'static str,
    input: Json,
    content: Json,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rules_read: Vec<&'w Text>,
    /// Also set where the whole table was denied, since a rule may write to tables other than its own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rules_refused: Vec<&'w Text>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tables_refused: Vec<&'w Text>,
}

impl<'w> TraceEntry<'w> {
    pub fn new(input: Json, content: Json, answer: &QueryResult<'w>) -> Self {
        let ([rules_read, rules_refused], denied): ([Vec<_>; 2], _) = match answer {
            QueryResult::Rules { read, refused, denied } => {
                ([read, refused].map(|rules| rules.iter().map(|rule| &rule.name).collect()), *denied)
            }
            QueryResult::Slas { read, refused, denied } => {
                ([read, refused].map(|slas| slas.iter().map(|sla| &sla.name).collect()), *denied)
            }
            _ => Default::default(),
        };
        let tables_refused = Vec::from_iter(denied);
        Self { role: "tool", name: QUERY_TOOL, input, content, rules_read, rules_refused, tables_refused }
    }
}
