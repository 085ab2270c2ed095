//! The agent's queries about a past sample. They read configuration only, since today's records hold the answer.
//! A query is answered here from its table's whole configuration, so none of its conditions reaches the instance.

use std::sync::Arc;

use cascadeboard_gym::QUERY_TOOL;
use cascadeboard_model::{Extra, InstanceRow, Json, count, quoted};
use cascadeboard_servicenow::ConfigurationTable;
use serde::{Deserialize, Serialize};

use super::{
    Tables,
    row::{self, OPERATIONS},
    tables::Table,
};
use crate::{Error, json, questions::QueryTool};

/// The tool's description, for a language model.
pub const QUERY_GUIDE: &str = r#"Reads the instance's configuration, and no records. The input is {"table": NAME, "where": {"table": T, COLUMN: VALUE}}.
- sys_script, perhaps with "on": "insert", "update" or "delete": the active business rules of T.
- contract_sla: the SLA definitions of T.
- sys_dictionary, perhaps with "field": F: the columns of T.
- sys_choice, perhaps with "field": F: the choices of its fields.
What T inherits is included. Any other column in "where" must equal its value. If a reply has "next_offset", give that as "offset" beside "table" to read on. Each query counts against a budget."#;

/// In characters. It keeps a conversation within a model's context.
const LARGEST_REPLY: usize = 20_000;

type Part = fn(&Table) -> &[InstanceRow];

const READABLE: [(ConfigurationTable, Part); 4] = [
    (ConfigurationTable::RULES, |table| &table.rules),
    (ConfigurationTable::SLAS, |table| &table.slas),
    (ConfigurationTable::DICTIONARY, |table| &table.columns),
    (ConfigurationTable::CHOICES, |table| &table.choices),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Input {
    table: String,
    #[serde(rename = "where", default)]
    filter: Extra,
    offset: Option<usize>,
}

struct Query {
    part: Part,
    /// The table whose configuration is asked for.
    subject: String,
    operation: Option<String>,
    equals: Vec<(String, String)>,
    offset: usize,
}

impl Query {
    /// The error tells the model what to mend.
    fn parse(input: &str) -> Result<Self, String> {
        let Input { table, mut filter, offset } =
            serde_json::from_str(input).map_err(|error| format!("the query cannot be read: {error}"))?;
        let (source, part) = READABLE.into_iter().find(|(source, _)| source.name == table).ok_or_else(|| {
            let names = READABLE.map(|(source, _)| source.name).join(", ");
            format!("access to {} is denied: the action is in the past, so only {names} can be read", quoted(&table))
        })?;
        let mut take = |key: &str| filter.remove(key).map(|value| value.text());
        let subject = take("table").or_else(|| take(source.subject)).filter(|name| row::is_name(name));
        let subject = subject.ok_or_else(|| format!("{table} needs \"table\" in \"where\", with one table's name"))?;
        let operation = take("on");
        if operation.as_ref().is_some_and(|operation| !OPERATIONS.contains(&operation.as_str())) {
            return Err(format!("\"on\" is one of {}", OPERATIONS.join(", ")));
        }
        let columns = source.columns();
        let equals = filter.into_iter().map(|(key, value)| match if key == "field" { "element" } else { &key } {
            column if columns.contains(&column) => Ok((column.into(), value.text())),
            _ => Err(format!("{table} has no column {}; it has {}", quoted(&key), columns.join(", "))),
        });
        Ok(Self { part, subject, operation, equals: equals.collect::<Result<_, _>>()?, offset: offset.unwrap_or(0) })
    }

    fn matches(&self, row: &InstanceRow) -> bool {
        self.operation.as_ref().is_none_or(|operation| row::runs_on(row, operation))
            && self.equals.iter().all(|(column, value)| row::has_value(row, column, value))
    }
}

#[derive(Default, Serialize)]
struct Reply {
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<Vec<InstanceRow>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    may_be_incomplete: bool,
    queries_left: usize,
}

impl Reply {
    /// Stands for the reply in a trace, which a share link shows to people who may not read the scripts.
    fn summary(&self) -> String {
        let rows = self.result.as_deref().unwrap_or_default();
        let more = if self.next_offset.is_some() { ", and more to come" } else { "" };
        self.error.clone().unwrap_or_else(|| format!("{}{more}", count(rows.len(), "row")))
    }
}

#[derive(Serialize)]
struct TraceEntry {
    role: &'static str,
    name: &'static str,
    input: Json,
    content: Json,
    rules_read: Vec<String>,
}

pub struct ConfigurationQueries<'s> {
    tables: Arc<Tables<'s>>,
    queries_left: usize,
    trace: Vec<TraceEntry>,
}

impl<'s> ConfigurationQueries<'s> {
    pub fn new(tables: Arc<Tables<'s>>, budget: usize) -> Self {
        Self { tables, queries_left: budget, trace: Vec::new() }
    }

    fn answer(&self, query: &Query) -> Result<Reply, Error> {
        let lineage = self.tables.lineage(&query.subject)?;
        if !lineage[0].exists {
            let error = format!("no configuration of a table {} can be read", quoted(&query.subject));
            return Ok(Reply { error: Some(error), ..Reply::default() });
        }
        let rows = lineage.iter().flat_map(|table| (query.part)(table)).filter(|row| query.matches(row));
        let mut rows = rows.skip(query.offset).peekable();
        let (mut result, mut size) = (Vec::new(), 0);
        while let Some(row) = rows.next_if(|row| {
            size += json::text(row).chars().count();
            size <= LARGEST_REPLY || result.is_empty()
        }) {
            result.push(row.clone());
        }
        Ok(Reply {
            next_offset: rows.peek().map(|_| query.offset + result.len()),
            may_be_incomplete: lineage.iter().any(|table| table.is_incomplete),
            result: Some(result),
            ..Reply::default()
        })
    }
}

impl QueryTool for ConfigurationQueries<'_> {
    fn queries_left(&self) -> usize {
        self.queries_left
    }

    fn query(&mut self, input: &str) -> Result<Json, Error> {
        let query =
            if self.queries_left > 0 { Query::parse(input) } else { Err("the budget of queries is spent".into()) };
        self.queries_left = self.queries_left.saturating_sub(1);
        let mut reply = match query {
            Ok(query) => self.answer(&query)?,
            Err(error) => Reply { error: Some(error), ..Reply::default() },
        };
        reply.queries_left = self.queries_left;
        let rules = reply.result.iter().flatten().filter(|row| row.contains_key(ConfigurationTable::RULES.subject));
        self.trace.push(TraceEntry {
            role: "tool",
            name: QUERY_TOOL,
            input: serde_json::from_str(input).unwrap_or_else(|_| Json::of(&input)),
            content: Json::of(&reply.summary()),
            rules_read: rules.filter_map(|rule| rule.get("name").cloned()).collect(),
        });
        Ok(Json::of(&reply))
    }

    fn trace(&self) -> Json {
        Json::of(&self.trace)
    }
}
