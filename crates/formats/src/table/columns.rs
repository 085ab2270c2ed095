//! Which of our columns a header stands for.

use cascadeboard_model::{Keyword, Task, Text, TruthSource, keywords, quoted};

use crate::{Options, error::ParseError, side::Side};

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
}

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

/// The task that was given, unless a run's columns answer another. With none given, the columns tell.
pub fn task(columns: &[&Column], options: &Options, side: Side) -> Task {
    let has = |role| columns.iter().any(|column| column.role == Some(role));
    let told = match [Role::Table, Role::Field, Role::Old, Role::New].into_iter().any(has) {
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
const AUDIT_COLUMNS: [(&str, &str); 6] = [
    ("sysid", "sys_id"),
    ("createdby", "sys_created_by"),
    ("recordinternalcheckpoint", "internal_checkpoint"),
    ("updatecount", "record_checkpoint"),
    ("user", "user"),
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
            None => options.actions.is_none() && role == Some(Role::Id),
        };
        Self { header: header.into(), role, key, groups }
    }

    /// The name of the tag that a column such as `tags.industry` holds.
    pub fn tag(&self) -> Option<&str> {
        let (prefix, name) = self.header.split_once(['.', ':']).filter(|_| self.role.is_none())?;
        let is_tag = ["tags", "tag"].iter().any(|word| prefix.trim_end().eq_ignore_ascii_case(word));
        Some(name.trim_start()).filter(|name| is_tag && !name.is_empty())
    }
}

/// A header without its case, spaces and punctuation.
fn plain(header: &str) -> String {
    letters(header).collect()
}

fn letters(header: &str) -> impl Iterator<Item = char> {
    header.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase)
}

pub fn is_same(left: &str, right: &str) -> bool {
    let plain_left = plain(left);
    left.trim() == right.trim() || (!plain_left.is_empty() && plain_left == plain(right))
}

fn usual_role(header: &str) -> Option<Role> {
    let plain = plain(header);
    let named = Role::ALL.iter().find(|role| role.key().bytes().filter(|&byte| byte != b'_').eq(plain.bytes()));
    // `_id` is the number that a database gave the row.
    let named = named.filter(|_| !header.trim().starts_with('_'));
    named.or_else(|| ALIASES.iter().find(|(alias, _)| *alias == plain).map(|(_, role)| role)).copied()
}

pub fn role(header: &str, options: &Options) -> Option<Role> {
    match options.columns.iter().find(|(_, theirs)| is_same(theirs, header)) {
        Some((ours, _)) => usual_role(ours),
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
    roles.contains(&Role::Table) && roles.contains(&Role::Field)
}

pub fn check_options(options: &Options) -> Result<(), ParseError> {
    if options.group_by.is_some() && options.actions.is_some() {
        return Err(ParseError::new("--group-by and --actions each say how rows become samples", "pass only one"));
    }
    for (index, (ours, theirs)) in options.columns.iter().enumerate() {
        if usual_role(ours).is_none() {
            let help = format!("write --column OURS=THEIRS, where OURS is one of {}", COLUMN_NAMES.join(", "));
            return Err(ParseError::new(
                format!("--column names {}, which is not one of our columns", quoted(ours)),
                help,
            ));
        }
        if options.columns[..index].iter().any(|(_, earlier)| is_same(earlier, theirs)) {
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
    let mut seen = std::collections::HashMap::new();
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

/// Refuses columns that cannot make samples. A table of raw outputs needs no columns for changes.
pub fn check_enough(columns: &[&Column], options: &Options, side: Side) -> Result<(), ParseError> {
    let has = |role| columns.iter().any(|column| column.role == Some(role));
    let headers = || {
        let named = columns.iter().filter(|column| !column.header.is_empty());
        format!(
            "the headers are {}",
            named.take(30).map(|column| quoted(&column.header)).collect::<Vec<_>>().join(", ")
        )
    };
    let absent = |flag: &str, name: &str| {
        Err(ParseError::new(format!("{flag} names {}, which is not a column", quoted(name)), headers()))
    };
    if let Some((_, theirs)) =
        options.columns.iter().find(|(_, theirs)| !columns.iter().any(|column| is_same(&column.header, theirs)))
    {
        return absent("--column", theirs);
    }
    let task = task(columns, options, side);
    let needed = match task.truth_source() {
        TruthSource::Changes => vec![Role::Table, Role::Field, Role::New],
        TruthSource::Nowhere if side == Side::Truth => Vec::new(),
        TruthSource::Action | TruthSource::AnswerKey | TruthSource::Nowhere => vec![answer_role(task)],
    };
    let missing: Vec<_> = needed.iter().filter(|role| !has(**role)).map(|role| role.key()).collect();
    if let Some(first) =
        missing.first().filter(|_| !(missing.len() == needed.len() && has(Role::Output) && side == Side::Prediction))
    {
        let cause = format!("read as a table, it has no column for \"{}\"", missing.join("\", \""));
        return Err(ParseError::new(cause, format!("name each with --column {first}=HEADER; {}", headers())));
    }
    match (&options.group_by, &options.actions) {
        (None, Some(_)) if has(Role::CreatedOn) => Ok(()),
        (None, Some(_)) => Err(ParseError::new(
            "--actions cuts a log by time, and there is no column \"sys_created_on\"",
            format!("export that column too, or name it with --column sys_created_on=HEADER; {}", headers()),
        )),
        _ if columns.iter().any(|column| column.groups) => Ok(()),
        (Some(name), _) => absent("--group-by", name),
        (None, None) => Err(ParseError::new(
            "nothing says which rows belong to one sample",
            "add a column \"id\" or \"sample\", pass --group-by COLUMN, or pass --actions FILE with each action's start and end",
        )),
    }
}
