//! A gym's world as an instance's tables. It reads the gym's files.

use std::{collections::HashMap, fs, path::Path};

use jiff::Timestamp;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_128;

use super::{Instance, Row, row};

/// 2026-03-02 09:00:00 UTC. All times here are milliseconds since 1970.
const FIRST_ACTION: i64 = 1_772_442_000_000;
const BETWEEN_ACTIONS: i64 = 30_000;
const BETWEEN_WRITES: i64 = 35;
const ASYNC_DELAY: i64 = 1_500;
const CONFIGURED: &str = "2026-01-05 08:00:00";
const USERS: [&str; 3] = ["ada.byron", "grace.hopper", "alan.kay"];
const DELETED: &str = "DELETED";

/// By table and record, the time of its last write and how often it has been updated.
type Writes = HashMap<(String, String), (i64, i64)>;

impl Instance {
    /// The first world of the gym in `dir`, with its configuration and its starting records.
    ///
    /// `sys_audit` has the benchmark's samples that ran under that configuration, one every 30 s from 2026-03-02
    /// 09:00:00 UTC. Users take turns by trajectory, and what async rules write is by `system`, 1.5 s later. Halfway
    /// after every fifth sample is a row of `sys_user` by `guest`. Records keep the gym's ids, as references do.
    /// Rules and SLAs that the world's access rules deny are hidden.
    pub fn of_gym(dir: &Path) -> Self {
        let read = |path: &str| fs::read_to_string(dir.join(path)).unwrap_or_else(|error| panic!("{path}: {error}"));
        let parse = |text: &str| serde_json::from_str::<Value>(text).expect("a gym's files are JSON");
        let mut samples: Vec<_> = read("benchmark.jsonl").lines().skip(1).map(parse).collect();
        let name = samples[0]["world"].clone();
        samples.retain(|sample| sample["world"] == name && sample["split"] != "config_shift");
        let world = parse(&read(&format!("worlds/{}.json", text(&name))));

        let mut instance = Self::default();
        for table in ["sys_audit", "sys_script", "sys_dictionary", "sys_choice", "contract_sla", "sys_db_object"] {
            instance.tables.insert(table.into(), Vec::new());
        }
        instance.add_table("sys_user", &serde_json::json!({"last_login_time": {"type": "text"}}), &Value::Null);
        members(&world["tables"])
            .for_each(|(table, fields)| instance.add_table(table, fields, &world["records"][table]));
        items(&world["rules"]).for_each(|rule| instance.add_guarded("sys_script", rule_row(rule), &world["access"]));
        items(&world["slas"]).for_each(|sla| instance.add_guarded("contract_sla", sla_row(sla), &world["access"]));
        instance.faults.forbidden_tables.extend(items(&world["access"]["deny_records_of"]).map(text));

        let (mut trajectories, mut writes) = (0, Writes::new());
        for (index, sample) in (0..).zip(&samples) {
            let start = FIRST_ACTION + index * BETWEEN_ACTIONS;
            if sample["step"] == 1 {
                (trajectories, writes) = (trajectories + 1, Writes::new());
            }
            instance.add_cascade(&sample["changes"], &world, start, USERS[trajectories % USERS.len()], &mut writes);
            if index % 5 == 4 {
                let at = start + BETWEEN_ACTIONS / 2;
                instance.add(
                    "sys_audit",
                    audit_row(["sys_user", "guest", "last_login_time", "", &raw(at)], "guest", at, 1),
                );
            }
        }
        instance
    }

    /// Gives the row a `sys_id` and a time if it has none, and returns the former.
    pub fn add(&mut self, table: &str, mut row: Row) -> String {
        let rows = self.tables.entry(table.into()).or_default();
        let new_id = format!("{:032x}", xxh3_128(format!("{table} {} {row:?}", rows.len()).as_bytes()));
        let id = row.entry("sys_id".into()).or_insert(new_id).clone();
        row.entry("sys_created_on".into()).or_insert(CONFIGURED.into());
        rows.push(row);
        id
    }

    fn add_table(&mut self, table: &str, fields: &Value, records: &Value) {
        self.add("sys_db_object", row([("name", table), ("super_class", "")]));
        let own =
            [("name", table), ("element", ""), ("internal_type", "collection"), ("audit", "true"), ("active", "true")];
        self.add("sys_dictionary", row(own));
        for (element, field) in members(fields) {
            self.add("sys_dictionary", column_row(table, element, field));
            for (sequence, value) in items(&field["choices"]).map(text).enumerate() {
                let mut choice = row([("name", table), ("element", element), ("value", &value), ("label", &value)]);
                choice.extend(row([("sequence", &sequence.to_string()), ("inactive", "false"), ("language", "en")]));
                self.add("sys_choice", choice);
            }
        }
        self.tables.entry(table.into()).or_default();
        for (id, record) in members(records) {
            let values = members(fields).map(|(field, _)| (field.clone(), text(&record[field])));
            self.add(table, values.chain([("sys_id".into(), id.clone())]).collect());
        }
    }

    fn add_guarded(&mut self, table: &str, row: Row, access: &Value) {
        let lists = |list: &str, column: &str| items(&access[list]).any(|denied| *denied == row[column]);
        let is_denied = lists("deny_rules", "name") || lists("deny_rules_of", "collection");
        let id = self.add(table, row);
        self.faults.hidden_rows.extend(is_denied.then_some(id));
    }

    fn add_cascade(&mut self, changes: &Value, world: &Value, start: i64, user: &str, writes: &mut Writes) {
        let rules = &world["rules"];
        let (mut at, mut user, mut last_write) = (start, user, None);
        for change in items(changes) {
            // Async rules run last, so all that follows the first is theirs too.
            if user != "system" && items(rules).any(|rule| rule["name"] == change["rule"] && rule["when"] == "async") {
                (at, user) = (at + ASYNC_DELAY, "system");
            }
            let write = Some((&change["table"], &change["record"]));
            at += if write == last_write { 0 } else { BETWEEN_WRITES };
            last_write = write;
            let parts = ["table", "record", "field", "old", "new"].map(|key| text(&change[key]));
            // Only an insert has the count 0.
            let was_there = world["records"][&parts[0]].get(&parts[1]).is_some();
            let (last, count) = writes.entry((parts[0].clone(), parts[1].clone())).or_insert((at, was_there.into()));
            (*last, *count) = (at, *count + i64::from(*last != at));
            self.add("sys_audit", audit_row(parts.each_ref().map(String::as_str), user, at, *count));
        }
    }
}

fn audit_row([table, record, field, old, new]: [&str; 5], user: &str, at: i64, updates: i64) -> Row {
    let (updates, checkpoint) = if field == DELETED { (-1, String::new()) } else { (updates, checkpoint(at)) };
    row([
        ("tablename", table),
        ("documentkey", record),
        ("fieldname", field),
        ("oldvalue", old),
        ("newvalue", new),
        ("user", user),
        ("reason", ""),
        ("record_checkpoint", &updates.to_string()),
        ("internal_checkpoint", &checkpoint),
        ("sys_created_on", &raw(at)),
        ("sys_created_by", user),
    ])
}

fn column_row(table: &str, element: &str, field: &Value) -> Row {
    let kind = text(&field["type"]);
    row([
        ("name", table),
        ("element", element),
        ("column_label", &element.trim_start_matches("u_").replace('_', " ")),
        ("internal_type", if kind == "text" { "string" } else { &kind }),
        ("reference", &text(&field["table"])),
        ("default_value", &text(&field["default"])),
        ("mandatory", &(field["mandatory"] == true).to_string()),
        ("choice", if kind == "choice" { "1" } else { "0" }),
        ("active", "true"),
    ])
}

/// Its conditions and its script stay in the gym's own language.
fn rule_row(rule: &Value) -> Row {
    let runs_on = |operation: &str| match rule.get("on") {
        Some(listed) => items(listed).any(|one| one == operation).to_string(),
        None => (operation != "delete").to_string(),
    };
    row([
        ("name", &text(&rule["name"])),
        ("collection", &text(&rule["table"])),
        ("active", &(rule["active"] != false).to_string()),
        ("when", &text(&rule["when"])),
        ("order", &rule.get("order").map_or("100".into(), text)),
        ("action_insert", &runs_on("insert")),
        ("action_update", &runs_on("update")),
        ("action_delete", &runs_on("delete")),
        ("action_query", "false"),
        ("filter_condition", &conditions(&rule["if"])),
        ("advanced", "true"),
        ("script", &rule["then"].to_string()),
        ("sys_updated_on", CONFIGURED),
    ])
}

fn sla_row(sla: &Value) -> Row {
    let mut columns = row([
        ("name", &text(&sla["name"])),
        ("collection", &text(&sla["table"])),
        ("active", "true"),
        ("type", "SLA"),
        // A duration is written as the time that long after the start of 1970.
        ("duration", &raw(sla["minutes"].as_i64().unwrap_or_default() * 60_000)),
        ("sys_updated_on", CONFIGURED),
    ]);
    columns.extend(
        ["start", "pause", "resume", "stop"].map(|event| (format!("{event}_condition"), conditions(&sla[event]))),
    );
    columns
}

fn conditions(list: &Value) -> String {
    items(list).map(text).collect::<Vec<_>>().join("^")
}

fn checkpoint(at: i64) -> String {
    format!("{at:011x}0000001")
}

fn raw(at: i64) -> String {
    Timestamp::from_millisecond(at).expect("a time near ours").strftime("%F %T").to_string()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}
