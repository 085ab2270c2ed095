//! Which of our columns a header stands for.

use cascadeboard_model::{Keyword, Task, Text, keywords};

use crate::{Options, side::Side};

macro_rules! roles {
    ($($variant:ident = $key:literal,)+) => {
        keywords! { pub enum Role { $($variant = $key,)+ } }

        /// The columns that a table's headers can be mapped to.
        pub const COLUMN_NAMES: &[&str] = &[$($key),+];
    };
}

roles! {
    Id = "id",
    Table = "table",
    Field = "field",
    Old = "old",
    New = "new",
    Record = "record",
    Tier = "tier",
    Rule = "rule",
    Cause = "cause",
    World = "world",
    Split = "split",
    Trajectory = "trajectory",
    Step = "step",
    Tags = "tags",
    Action = "action",
    State = "state",
    Violations = "violations",
    Label = "label",
    Score = "score",
    Trial = "trial",
    Error = "error",
    Output = "output",
    LatencyMs = "latency_ms",
    InputTokens = "input_tokens",
    OutputTokens = "output_tokens",
    CostUsd = "cost_usd",
    CreatedOn = "sys_created_on",
    User = "user",
}

/// What `--column` calls the lists of a nested file, from the outside in.
pub const LIST_NAMES: [&str; 3] = ["samples", "steps", "changes"];

pub const OF_SAMPLE: [Role; 7] =
    [Role::World, Role::Split, Role::Trajectory, Role::Step, Role::Tags, Role::Action, Role::State];
pub const OF_PREDICTION: [Role; 7] =
    [Role::Trial, Role::Error, Role::Output, Role::LatencyMs, Role::InputTokens, Role::OutputTokens, Role::CostUsd];

/// The column that holds a task's truth or answer.
pub fn answer_role(task: Task) -> Role {
    match task {
        Task::Cascade => Role::Table,
        Task::Action => Role::Action,
        Task::Constraint => Role::Violations,
        Task::Label => Role::Label,
        Task::Outcome => Role::Score,
    }
}

pub const CHANGE_PARTS: [Role; 4] = [Role::Table, Role::Field, Role::Old, Role::New];

/// The task that was given, unless a run's columns answer another. With none given, the columns tell.
pub fn task(columns: &[&Column], options: &Options, side: Side) -> Task {
    let has = |role| columns.iter().any(|column| column.role == Some(role));
    let told = match CHANGE_PARTS.into_iter().any(has) {
        true => Some(Task::Cascade),
        false => Task::by_precedence().find(|task| !task.truth_is_action() && has(answer_role(*task))),
    };
    let holds = |task: &Task| {
        side == Side::Truth || has(answer_role(*task)) || (has(Role::Output) && !told.is_some_and(Task::scores_changes))
    };
    options.task.filter(holds).or(told).or(options.task).unwrap_or_default()
}

const ALIASES: [(&str, Role); 8] = [
    ("sample", Role::Id),
    ("sampleid", Role::Id),
    ("tablename", Role::Table),
    ("fieldname", Role::Field),
    ("oldvalue", Role::Old),
    ("newvalue", Role::New),
    ("documentkey", Role::Record),
    ("created", Role::CreatedOn),
];

/// The other columns of `sys_audit`, by label and name, so that every kind of export gives the same keys.
const AUDIT_COLUMNS: [(&str, &str); 5] = [
    ("sysid", "sys_id"),
    ("createdby", "sys_created_by"),
    ("recordinternalcheckpoint", "internal_checkpoint"),
    ("updatecount", "record_checkpoint"),
    ("reason", "reason"),
];

#[derive(Debug, Clone)]
pub struct Column {
    pub header: String,
    pub role: Option<Role>,
    /// The key that its cells are kept under, where its role gives them no other place.
    pub key: Text,
    /// Its value tells a row's sample.
    pub groups: bool,
    /// The name of the tag that it holds, as `tags.industry` does.
    pub tag: Option<String>,
}

impl Column {
    pub fn new(header: &str, options: &Options) -> Self {
        let (header, plain) = (header.trim(), plain(header));
        let role = role(header, options);
        let audit_name = AUDIT_COLUMNS.iter().find(|(label, name)| *label == plain || is_same(name, header));
        let key = match (role, audit_name) {
            (Some(role), _) => role.key().into(),
            (None, Some((_, name))) => (*name).into(),
            // Another column took its role, so under its own name an export would be read differently.
            (None, None) if crate::change::is_part(header) || COLUMN_NAMES.contains(&header) => {
                format!("source_{header}").into()
            }
            (None, None) => Text::new(header),
        };
        let groups = match &options.group_by {
            Some(name) => is_same(name, header) || is_same(name, &key) || (role.is_some() && role == usual_role(name)),
            None => options.grouping_flags().next().is_none() && role == Some(Role::Id),
        };
        let tag = mapping(header, options).map_or_else(|| tag(header), tag).filter(|_| role.is_none()).map(Into::into);
        Self { header: header.into(), role, key, groups, tag }
    }
}

pub fn tag(name: &str) -> Option<&str> {
    let (prefix, name) = name.split_once(['.', ':'])?;
    let is_tag = ["tags", "tag"].iter().any(|word| prefix.trim_end().eq_ignore_ascii_case(word));
    Some(name.trim_start()).filter(|name| is_tag && !name.is_empty())
}

/// A header without its case, spaces and punctuation.
pub fn plain(header: &str) -> String {
    letters(header).collect()
}

fn letters(header: &str) -> impl Iterator<Item = char> {
    header.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase)
}

pub fn is_same(left: &str, right: &str) -> bool {
    // Punctuation is all that tells some paths apart.
    if [left, right].iter().all(|text| text.contains(['[', '*']) || text.ends_with(".#")) {
        return left.trim() == right.trim();
    }
    let plain_left = plain(left);
    left.trim() == right.trim() || (!plain_left.is_empty() && plain_left == plain(right))
}

pub fn usual_role(header: &str) -> Option<Role> {
    let plain = plain(header);
    let named = Role::ALL.iter().find(|role| role.key().bytes().filter(|&byte| byte != b'_').eq(plain.bytes()));
    // `_id` is the number that a database gave the row.
    let named = named.filter(|_| !header.trim().starts_with('_'));
    named.or_else(|| ALIASES.iter().find(|(alias, _)| *alias == plain).map(|(_, role)| role)).copied()
}

/// What `--column` maps to a header, as (ours, theirs).
pub fn mappings(options: &Options) -> impl Iterator<Item = &(String, String)> {
    options.columns.iter().filter(|(ours, theirs)| !theirs.is_empty() && !LIST_NAMES.contains(&ours.as_str()))
}

/// The one of our columns that `--column` maps a header to.
fn mapping<'o>(header: &str, options: &'o Options) -> Option<&'o str> {
    mappings(options).find(|(_, theirs)| is_same(theirs, header)).map(|(ours, _)| ours.as_str())
}

pub fn role(header: &str, options: &Options) -> Option<Role> {
    match mapping(header, options) {
        Some(ours) => usual_role(ours),
        None => {
            usual_role(header).filter(|role| options.columns.iter().all(|(ours, _)| usual_role(ours) != Some(*role)))
        }
    }
}

/// Whether a cell is a header for `wanted`. Unlike [`role`], it is quick enough to ask of every row.
pub fn names(cell: &str, wanted: Role, options: &Options) -> bool {
    let aliases = ALIASES.iter().filter(|(_, role)| *role == wanted).map(|(alias, _)| *alias);
    let mapped = options.columns.iter().map(|(_, theirs)| theirs.as_str());
    let mut spellings = [wanted.key()].into_iter().chain(aliases).chain(mapped);
    spellings.any(|spelling| letters(spelling).eq(letters(cell))) && role(cell, options) == Some(wanted)
}

pub fn names_a_change<'h>(headers: impl Iterator<Item = &'h str>, options: &Options) -> bool {
    let roles: Vec<_> = headers.filter_map(|header| role(header, options)).collect();
    let has = |role| roles.contains(&role);
    has(Role::Field) && (has(Role::Table) || (has(Role::New) && options.table.is_some()))
}

/// Whether `--column` gives one of `headers` a meaning that its name does not have.
pub fn maps_one_of<'h>(mut headers: impl Iterator<Item = &'h str>, options: &Options) -> bool {
    headers.any(|header| mapping(header, options).is_some_and(|ours| usual_role(ours) != usual_role(header)))
}
