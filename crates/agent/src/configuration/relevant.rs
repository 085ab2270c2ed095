//! Choosing the rules that bear on an action, within a size. It is given the action alone, and never a sample.

use std::{
    collections::{BTreeSet, VecDeque},
    sync::Arc,
};

use cascadeboard_model::{Call, InstanceRow, Json};

use super::{
    Tables,
    row::{self, OPERATIONS},
    tables::{GLOBAL, Table},
};
use crate::{Error, json};

const TABLE_KEYS: [&str; 3] = ["table", "table_name", "tablename"];
/// Of a tool's name, in which a table's name is looked for.
const MOST_WORDS: usize = 5;
/// The dictionary gets at most one part in this many of the size.
const DICTIONARY_SHARE: usize = 4;
/// How a script opens a table in order to write to it.
const OPENERS: [&str; 3] = ["GlideRecord(", "GlideRecordSecure(", "GlideQuery("];
const SLA_RECORDS: &str = "task_sla";

/// All of an action that the choice depends on.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Target {
    /// Names that its table may have, the likeliest first.
    pub table_guesses: Vec<String>,
    operation: Option<&'static str>,
    fields: BTreeSet<String>,
}

impl Target {
    pub fn of(action: Option<&Json>) -> Self {
        let Some(Call { tool, parameters }) = action.and_then(Call::read) else { return Self::default() };
        let tool = tool.to_lowercase();
        let words: Vec<_> = row::words(&tool).flat_map(|word| word.split('_')).take(MOST_WORDS).collect();
        let named = TABLE_KEYS.iter().find_map(|key| parameters.get(*key)).map(|table| table.text().to_lowercase());
        let operation = match words.first() {
            Some(&"create") => Some("insert"),
            verb => OPERATIONS.into_iter().find(|operation| Some(operation) == verb),
        };
        let set = parameters.get("fields").and_then(Json::members).into_iter().flatten();
        let fields = set.chain(parameters).filter(|(key, value)| {
            value.as_str() != "null"
                && !matches!(key.as_str(), "fields" | "record")
                && !TABLE_KEYS.contains(&key.as_str())
        });
        Self {
            table_guesses: named.filter(|name| row::is_name(name)).map_or_else(|| names_in(&words), |name| vec![name]),
            operation,
            fields: fields.map(|(key, _)| key.into()).collect(),
        }
    }

    fn is_mentioned_in(&self, rule: &InstanceRow) -> bool {
        rule.values().flat_map(|text| row::words(text)).any(|word| self.fields.contains(word))
    }
}

/// Each run of words after the verb, longest first: `create_user` may write to `user`, `u_user` or `sys_user`.
fn names_in(words: &[&str]) -> Vec<String> {
    let nouns = words.get(1..).unwrap_or_default();
    let runs = (1..=nouns.len()).rev().flat_map(|length| nouns.windows(length)).map(|run| run.join("_"));
    runs.flat_map(|run| ["", "u_", "sys_"].map(|prefix| format!("{prefix}{run}"))).collect()
}

pub struct RuleSelection {
    /// Rules and SLA definitions.
    pub rules: JsonList,
    /// Columns and choices.
    pub dictionary: JsonList,
}

/// A list of rows that stays within a number of characters.
pub struct JsonList {
    items: Vec<String>,
    room: usize,
    pub left_out: usize,
}

impl JsonList {
    fn new(size: usize) -> Self {
        Self { items: Vec::new(), room: size.saturating_sub("[".len()), left_out: 0 }
    }

    /// Whether the row fitted. A script is never cut, since half of one would mislead.
    fn add(&mut self, row: &InstanceRow) -> bool {
        let text = json::text(row);
        let room = self.room.checked_sub(text.chars().count() + ",".len());
        match room {
            Some(room) => {
                self.room = room;
                self.items.push(text);
            }
            None => self.left_out += 1,
        }
        room.is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn text(&self) -> String {
        format!("[{}]", self.items.join(","))
    }
}

/// Takes the rules of the action's `table`, then those of the tables that the rules taken so far write to, and so on.
pub fn select_rules(
    tables: &Tables,
    table: Option<&str>,
    target: &Target,
    size: usize,
) -> Result<RuleSelection, Error> {
    let lineage = table.map(|table| tables.lineage(table)).transpose()?.unwrap_or_default();
    let dictionary = dictionary(&lineage, target, size / DICTIONARY_SHARE);
    let mut rules = JsonList::new(size - size / DICTIONARY_SHARE + dictionary.room);
    let mut queue = VecDeque::from_iter(table.map(String::from));
    let (mut seen, mut last) = (BTreeSet::new(), Vec::new());
    let mut quoted = BTreeSet::new();
    while let Some(name) = queue.pop_front() {
        let lineage = tables.lineage(&name)?;
        let mut rows: Vec<_> =
            lineage.iter().filter(|it| seen.insert(it.name.clone())).flat_map(|it| rows_of(it)).collect();
        if Some(name.as_str()) == table {
            // These run only if the cascade comes back to the table.
            let is_idle =
                |row: &mut &InstanceRow| target.operation.is_some_and(|operation| !row::runs_on(row, operation));
            last.extend(rows.extract_if(.., is_idle).cloned());
            rows.sort_by_cached_key(|row| !target.is_mentioned_in(row));
        }
        for row in rows.into_iter().filter(|row| rules.add(row)) {
            queue.extend(written_tables(row, &lineage));
            quoted.extend(quoted_names(row));
        }
        // A script may hand a table's name to a helper. That is a weaker sign, so those tables come later.
        if queue.is_empty() {
            queue.extend(tables.named_by(std::mem::take(&mut quoted))?);
        }
    }
    seen.insert(GLOBAL.into());
    last.iter().chain(rows_of(&tables.lineage(GLOBAL)?[0])).for_each(|row| _ = rules.add(row));

    // A script can write to a table in ways that are not followed, so the rest is shown too if all of it fits.
    let rest = tables.saved.iter().filter(|name| !seen.contains(*name)).map(|name| tables.lineage(name));
    let rest = rest.collect::<Result<Vec<_>, _>>()?;
    let rest = || rest.iter().flat_map(|lineage| rows_of(&lineage[0]));
    let mut trial = JsonList { room: rules.room, ..JsonList::new(0) };
    if table.is_none() || (rules.left_out == 0 && rest().all(|row| trial.add(row))) {
        rest().for_each(|row| _ = rules.add(row));
    }
    Ok(RuleSelection { rules, dictionary })
}

fn rows_of(table: &Table) -> impl Iterator<Item = &InstanceRow> {
    table.rules.iter().chain(&table.slas)
}

/// The columns that the action sets, their choices, and then the columns that fill themselves.
fn dictionary(lineage: &[Arc<Table>], target: &Target, size: usize) -> JsonList {
    let is_set = |row: &&InstanceRow| target.fields.contains(row::value(row, "element"));
    let fills_itself = |row: &&InstanceRow| row.contains_key("default_value") || row.contains_key("calculation");
    let columns = || lineage.iter().flat_map(|table| &table.columns);
    let choices = lineage.iter().flat_map(|table| &table.choices);
    let rows = columns().chain(choices).filter(is_set).chain(columns().filter(|row| !is_set(row) && fills_itself(row)));
    let mut list = JsonList::new(size);
    rows.for_each(|row| _ = list.add(row));
    list
}

/// What a rule's script has in quotes that could be a table's name, alone or before a dot.
fn quoted_names(rule: &InstanceRow) -> impl Iterator<Item = String> {
    let pieces = row::value(rule, "script").split(['\'', '"']).skip(1);
    pieces.filter_map(|piece| piece.split('.').next()).filter(|name| row::is_name(name)).map(String::from)
}

/// The tables that a rule's script opens by name or through a reference, or that an SLA keeps its clocks in.
fn written_tables(rule: &InstanceRow, lineage: &[Arc<Table>]) -> Vec<String> {
    let script = row::value(rule, "script");
    let arguments = OPENERS.iter().flat_map(|opener| script.split(opener).skip(1));
    let opened = arguments.filter_map(|rest| rest.trim_start().strip_prefix(['\'', '"'])?.split(['\'', '"']).next());
    let followed = script.match_indices(".getRefRecord(").filter_map(|(at, _)| {
        let element = row::words(&script[..at]).last()?;
        let mut columns = lineage.iter().flat_map(|table| &table.columns);
        Some(row::value(columns.find(|column| row::value(column, "element") == element)?, "reference"))
    });
    let clocks = rule.contains_key("start_condition").then_some(SLA_RECORDS);
    opened.chain(followed).chain(clocks).filter(|name| row::is_name(name)).map(String::from).collect()
}
