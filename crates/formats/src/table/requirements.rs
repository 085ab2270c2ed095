//! What a table's options and columns must be for it to make samples.

use std::collections::HashMap;

use cascadeboard_model::{Keyword, TruthSource, quoted};

use super::{
    columns::{self, COLUMN_NAMES, Column, LIST_NAMES, Role, answer_role, is_same, usual_role},
    nested::listing,
    users,
};
use crate::{Options, error::ParseError, side::Side};

const BY_RECORD: &str = "rows were grouped by record, which splits a cascade that reaches other records and joins all actions on one: --cut-after or --actions keeps cascades whole";
const NO_USERS: &str = "the log has no column \"user\", so actions of several users that overlap were taken for one: if it has such a column, name it with --column user=HEADER";

pub fn check_options(options: &Options, side: Side) -> Result<(), ParseError> {
    if let [one, other, ..] = options.grouping_flags().collect::<Vec<_>>()[..] {
        return Err(ParseError::new(format!("{one} and {other} each say how rows become samples"), "pass only one"));
    }
    if options.cut_after.is_some() && side == Side::Prediction {
        return Err(ParseError::new("--cut-after cuts a log into a benchmark, and this is a run", "leave it out"));
    }
    if options.cut_after.is_none() && !options.system_users.is_empty() {
        return Err(ParseError::new("--system-user has a meaning only with --cut-after", "leave it out"));
    }
    let is_list = |ours: &str| LIST_NAMES.contains(&ours);
    for (index, (ours, theirs)) in options.columns.iter().enumerate().filter(|(_, (ours, _))| !is_list(ours)) {
        if usual_role(ours).is_none() && columns::tag(ours).is_none() {
            let known = [COLUMN_NAMES, &LIST_NAMES, &["tags.NAME"]].concat().join(", ");
            let cause = format!("--column names {}, which is not one of our columns", quoted(ours));
            return Err(ParseError::new(cause, format!("write --column OURS=THEIRS, where OURS is one of {known}")));
        }
        let is_repeat = |(other, earlier): &(String, String)| !is_list(other) && is_same(earlier, theirs);
        if !theirs.is_empty() && options.columns[..index].iter().any(is_repeat) {
            return Err(ParseError::new(
                format!("--column maps {} twice", quoted(theirs)),
                "map it to one of our columns",
            ));
        }
    }
    Ok(())
}

/// Refuses columns that stand side by side and would be read into one place.
pub fn check_distinct(columns: &[&Column]) -> Result<(), ParseError> {
    let mut seen = HashMap::new();
    for column in columns.iter().filter(|column| !column.header.is_empty()) {
        if let Some(earlier) = seen.insert(&column.key, &column.header) {
            let cause = format!(
                "the columns {} and {} both stand for {}",
                quoted(earlier),
                quoted(&column.header),
                quoted(&column.key)
            );
            let choose = column.role.filter(|_| !is_same(earlier, &column.header));
            let help = choose.map(|role| format!("choose one with --column {}=HEADER", role.key()));
            return Err(ParseError::new(cause, help.unwrap_or_else(|| "rename or remove one".into())));
        }
    }
    Ok(())
}

/// Refuses columns that cannot make samples. `offered` are the headers and paths that a message lists.
pub fn check_enough(columns: &[&Column], offered: &[String], options: &Options, side: Side) -> Result<(), ParseError> {
    let has = |role| columns.iter().any(|column| column.role == Some(role));
    let absent = |flag: &str, name: &str| {
        Err(ParseError::new(format!("{flag} names {}, which is not a column", quoted(name)), listing(offered)))
    };
    let lacking = |flag: &str, purpose: &str, role: Role| {
        Err(ParseError::new(
            format!("{flag} {purpose}, and there is no column \"{}\"", role.key()),
            format!("export that column too, or name it with --column {}=HEADER; {}", role.key(), listing(offered)),
        ))
    };

    if let Some((_, theirs)) = super::columns::mappings(options)
        .find(|(_, theirs)| !columns.iter().any(|column| is_same(&column.header, theirs)))
    {
        return absent("--column", theirs);
    }
    check_answer(columns, offered, options, side)?;
    for (flag, names) in [("--ignore-user", &options.ignored_users), ("--system-user", &options.system_users)] {
        if !names.is_empty() && !names_users(columns) {
            return lacking(flag, "goes by who wrote a row", Role::User);
        }
    }
    match (&options.group_by, options.grouping_flags().next()) {
        _ if columns.iter().any(|column| column.groups) => Ok(()),
        (Some(name), _) => absent("--group-by", name),
        (None, Some(_)) if has(Role::CreatedOn) => Ok(()),
        (None, Some(flag)) => lacking(flag, "cuts a log by time", Role::CreatedOn),
        (None, None) => Err(ParseError::new(
            "nothing says which rows belong to one sample",
            "pass --cut-after 5s to cut the log at its pauses, pass --actions FILE with each action's start and end, \
             pass --group-by COLUMN, or add a column \"id\" or \"sample\"",
        )),
    }
}

/// What may be wrong with the samples that these columns make.
pub fn doubts(columns: &[&Column], options: &Options, side: Side) -> impl Iterator<Item = &'static str> + use<> {
    let is_record = |column: &Column| [column.role, usual_role(&column.header)].contains(&Some(Role::Record));
    let doubts = [
        (BY_RECORD, side == Side::Truth && columns.iter().any(|column| column.groups && is_record(column))),
        (NO_USERS, options.cut_after.is_some() && !names_users(columns)),
    ];
    doubts.into_iter().filter_map(|(doubt, holds)| holds.then_some(doubt))
}

fn names_users(columns: &[&Column]) -> bool {
    columns.iter().any(|column| users::KEYS.contains(&column.key.as_str()))
}

/// Refuses columns that lack the task's truth or answer. A table of raw outputs needs none for changes.
fn check_answer(columns: &[&Column], offered: &[String], options: &Options, side: Side) -> Result<(), ParseError> {
    let has = |role| columns.iter().any(|column| column.role == Some(role));
    if options.table.is_some() && has(Role::Table) {
        return Err(ParseError::new("--table is for a log with no column \"table\", and this has one", "leave it out"));
    }
    let task = columns::task(columns, options, side);
    let needed = match task.truth_source() {
        TruthSource::Changes if options.table.is_some() => vec![Role::Field, Role::New],
        TruthSource::Changes => vec![Role::Table, Role::Field, Role::New],
        TruthSource::Nowhere if side == Side::Truth => Vec::new(),
        TruthSource::Action | TruthSource::AnswerKey | TruthSource::Nowhere => vec![answer_role(task)],
    };
    let missing: Vec<_> = needed.iter().filter(|role| !has(**role)).map(|role| role.key()).collect();
    let has_only_outputs = missing.len() == needed.len() && has(Role::Output) && side == Side::Prediction;
    let Some(first) = missing.first().filter(|_| !has_only_outputs) else { return Ok(()) };
    let one_table =
        if *first == Role::Table.key() { ", or pass --table NAME if all rows are of one table" } else { "" };
    Err(ParseError::new(
        format!("read as a table, it has no column for \"{}\"", missing.join("\", \"")),
        format!("name each with --column {first}=HEADER{one_table}; {}", listing(offered)),
    ))
}
