//! The action of a sample that was cut from a log, which records writes and not what was asked for.

use std::collections::BTreeMap;

use cascadeboard_model::{Change, Json, Keyword};
use jiff::SignedDuration;
use serde::Serialize;

use super::{columns::Role, time, users};
use crate::Options;

const ONE_WRITE: SignedDuration = SignedDuration::from_secs(1);

#[derive(Serialize)]
struct Action<'c> {
    tool: String,
    parameters: Parameters<'c>,
    inferred: bool,
}

#[derive(Serialize)]
struct Parameters<'c> {
    table: &'c str,
    #[serde(skip_serializing_if = "Option::is_none")]
    record: Option<&'c str>,
    fields: BTreeMap<&'c str, &'c str>,
}

fn cell(change: &Change, key: &str) -> String {
    change.extra.get(key).map(Json::text).unwrap_or_default()
}

/// The first write of a user, or else of the system. `changes` are in write order.
pub fn action(changes: &[Change], options: &Options) -> Option<Json> {
    let is_by_system = |change: &Change| {
        let user = users::KEYS.iter().map(|key| cell(change, key)).find(|name| !name.is_empty());
        users::is_system(user.unwrap_or_default().trim(), &options.system_users)
    };
    let changes = &changes[changes.iter().position(|change| !is_by_system(change)).unwrap_or(0)..];
    let first = changes.first()?;

    let has_checkpoint = !cell(first, "internal_checkpoint").is_empty();
    let agrees = |change: &Change, key| change.extra.get(key) == first.extra.get(key);
    let time = |change| time::instant(&cell(change, Role::CreatedOn.key()), Some(&options.clock)).ok();
    let start = time(first);
    // A log with fractions of a second stamps each row of a write anew.
    let is_same_moment = |change| match has_checkpoint {
        true => agrees(change, "internal_checkpoint"),
        false => time(change).zip(start).is_some_and(|(own, start)| own.duration_since(start).abs() < ONE_WRITE),
    };
    let is_same_write = |change| {
        is_same_moment(change)
            && (&change.table, &change.record) == (&first.table, &first.record)
            && ["record_checkpoint", "user"].into_iter().all(|key| agrees(change, key))
    };
    let mut fields = BTreeMap::new();
    let is_deletion = first.field == "DELETED";
    // Without a checkpoint, a write to another record is all that shows where the first one ended.
    let candidates =
        changes.iter().take_while(|change| if has_checkpoint { is_same_moment(change) } else { is_same_write(change) });
    let mut had_values = false;
    for change in candidates.filter(|change| !is_deletion && is_same_write(change)) {
        had_values |= !change.old.is_empty();
        fields.entry(change.field.as_str()).or_insert(change.new.as_str());
    }

    let verb = match cell(first, "record_checkpoint").as_str() {
        _ if is_deletion => "delete",
        "0" if !had_values => "create",
        _ => "update",
    };
    let parameters = Parameters { table: &first.table, record: first.record.as_deref(), fields };
    Some(Json::of(&Action { tool: format!("{verb}_{}", first.table), parameters, inferred: true }))
}
