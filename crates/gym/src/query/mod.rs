//! A world as a predictor can query it: within a budget, and under its access rules.

mod result;
mod trace;

use std::sync::Arc;

use cascadeboard_model::{Json, Keyword, Text, UnknownValue, quoted};
use serde::{Deserialize, Serialize};

pub(crate) use self::result::{QueryResult, RECORDS_IN_A_REPLY};
use self::trace::TraceEntry;
use crate::world::{FieldValues, Keyed, Operation, Records, World};

pub const QUERY_TOOL: &str = "snow_query";

/// The tool's description, for a language model.
pub const QUERY_GUIDE: &str = r#"Reads the instance as it is before the action. The input is {"table": NAME, "where": {FIELD: VALUE}}.
- sys_script, where {"table": T}, perhaps with "on": "insert", "update" or "delete": the active business rules of T.
- contract_sla, where {"table": T}: the SLA definitions of T.
- sys_choice, where {"table": T, "field": F}: the choices of a field, in order.
- any table of the dictionary, where its "id" or other fields equal the given values: its records.
Each query counts against a budget. Some rules and records may not be read."#;

const RULES: &str = "sys_script";
const SLAS: &str = "contract_sla";
const CHOICES: &str = "sys_choice";
pub(crate) const CONFIGURATION_TABLES: [&str; 3] = [RULES, SLAS, CHOICES];

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Query {
    table: Text,
    #[serde(rename = "where", default)]
    filter: FieldValues,
}

impl Query {
    pub fn rules(table: &str, operation: Operation) -> Self {
        Self::new(RULES, [("table", table), ("on", operation.key())])
    }

    pub fn slas(table: &str) -> Self {
        Self::new(SLAS, [("table", table)])
    }

    pub fn choices(table: &str, field: &str) -> Self {
        Self::new(CHOICES, [("table", table), ("field", field)])
    }

    pub fn new<const N: usize>(table: &str, filter: [(&str, &str); N]) -> Self {
        Self { table: table.into(), filter: filter.into_iter().collect() }
    }
}

/// The world just before one step's action. Nothing that it answers depends on that action.
pub struct Instance<'w> {
    world: &'w World,
    records: Records,
    queries_left: usize,
    trace: Vec<TraceEntry<'w>>,
}

impl<'w> Instance<'w> {
    pub fn new(world: &'w World, records: &Records, budget: usize) -> Self {
        Self { world, records: records.clone(), queries_left: budget, trace: Vec::new() }
    }

    pub fn queries_left(&self) -> usize {
        self.queries_left
    }

    /// Answers a query as [`QUERY_GUIDE`] describes it, with `{"result": ..., "queries_left": N}`. Any other text
    /// costs a query too, and gets an `error` that says what to mend in place of the `result`.
    pub fn query(&mut self, input: &str) -> Json {
        let query = serde_json::from_str(input).map_err(|error| format!("the query cannot be read: {error}"));
        let answer = self.charge(query.as_ref());
        let reply = answer.reply(self.queries_left);
        let input = serde_json::from_str(input).unwrap_or_else(|_| Json::of(&input));
        self.trace.push(TraceEntry::new(input, reply.clone(), &answer));
        reply
    }

    /// Traces only a summary of the result, since the built-in predictors make many queries.
    pub(crate) fn ask(&mut self, query: &Query) -> QueryResult<'w> {
        let answer = self.charge(Ok(query));
        self.trace.push(TraceEntry::new(Json::of(query), Json::of(&answer.summary()), &answer));
        answer
    }

    /// The records of one of the dictionary's tables that match `filter`, or why they may not be read.
    pub(crate) fn find(&self, table: &str, filter: &FieldValues) -> Result<Keyed<Arc<FieldValues>>, String> {
        match self.answer(&Query { table: table.into(), filter: filter.clone() })? {
            QueryResult::Records(rows) => Ok(rows),
            _ => Err(format!("{} holds no records", quoted(table))),
        }
    }

    /// For a prediction's `trace`. It names the rules that were denied, so the predictor must not see it.
    pub fn trace(&self) -> Json {
        Json::of(&self.trace)
    }

    fn charge(&mut self, query: Result<&Query, &String>) -> QueryResult<'w> {
        let Some(left) = self.queries_left.checked_sub(1) else {
            return QueryResult::Error("the budget of queries is spent".into());
        };
        self.queries_left = left;
        query.map_err(Clone::clone).and_then(|query| self.answer(query)).unwrap_or_else(QueryResult::Error)
    }

    fn answer(&self, Query { table, filter }: &Query) -> Result<QueryResult<'w>, String> {
        let World { dictionary, rules, slas, access, .. } = self.world;
        let subject = match table.as_str() {
            RULES | SLAS | CHOICES if !filter.has("table") => {
                return Err(format!("{table} needs \"table\" in \"where\""));
            }
            RULES | SLAS | CHOICES => filter.get("table"),
            _ => table,
        };
        let (subject, fields) =
            dictionary.0.get_key_value(subject).ok_or_else(|| unknown("table", subject, dictionary.0.keys()))?;
        let keys: Vec<&str> = match table.as_str() {
            RULES => vec!["table", "on"],
            SLAS => vec!["table"],
            CHOICES => vec!["table", "field"],
            _ => ["id"].into_iter().chain(fields.keys().map(Text::as_str)).collect(),
        };
        if let Some((key, _)) = filter.iter().find(|(key, _)| !keys.contains(&key.as_str())) {
            return Err(unknown("field", key, keys));
        }
        let denied = access.deny_rules_of.contains(subject).then_some(subject);
        let readable = |name: &Text| denied.is_none() && !access.deny_rules.contains(name);
        match table.as_str() {
            RULES => {
                let on = filter.has("on").then(|| Operation::parse("operation", filter.get("on")));
                let on = on.transpose().map_err(explain)?;
                let wanted = rules.iter().filter(|rule| {
                    rule.active && rule.table == subject && on.is_none_or(|operation| rule.on.contains(&operation))
                });
                let (read, refused) = wanted.partition(|rule| readable(&rule.name));
                Ok(QueryResult::Rules { read, refused, denied })
            }
            SLAS => {
                let (read, refused) =
                    slas.iter().filter(|sla| sla.table == subject).partition(|sla| readable(&sla.name));
                Ok(QueryResult::Slas { read, refused, denied })
            }
            CHOICES => {
                let name = filter.get("field");
                Ok(QueryResult::Choices(
                    &fields.get(name).ok_or_else(|| unknown("field", name, fields.keys()))?.choices,
                ))
            }
            _ if !access.shows_records_of(subject) => {
                Err(format!("access to the records of {} is denied", quoted(subject)))
            }
            _ => {
                let matching = self.records.of(subject).filter(|(id, row)| {
                    filter.iter().all(|(field, value)| value == if field == "id" { id } else { row.get(field) })
                });
                Ok(QueryResult::Records(matching.map(|(id, row)| (id.clone(), row.clone())).collect()))
            }
        }
    }
}

fn unknown(what: &str, name: &str, known: impl IntoIterator<Item = impl ToString>) -> String {
    explain(UnknownValue::new(what, name, known))
}

fn explain(error: UnknownValue) -> String {
    format!("{error}; {}", error.help())
}
