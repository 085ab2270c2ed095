//! What a mapping says of a file's shape: which lists to go through, and at which depth samples and changes lie.

use cascadeboard_model::quoted;

use super::path::{self, Step};
use crate::{
    Options,
    error::ParseError,
    limits,
    table::columns::{LIST_NAMES, Role, is_same, usual_role},
};

/// The columns that make a change, or say when and by whom it was made.
pub const OF_CHANGE: [Role; 10] = [
    Role::Table,
    Role::Field,
    Role::Old,
    Role::New,
    Role::Record,
    Role::Tier,
    Role::Rule,
    Role::Cause,
    Role::CreatedOn,
    Role::User,
];

/// One `--column`, or `--group-by`.
pub struct Mapped {
    /// As the user wrote it. The rows have it as a header.
    pub header: String,
    pub role: Option<Role>,
    /// How many lists it lies in.
    pub depth: usize,
    /// The steps after the last of them.
    pub rest: Vec<Step>,
}

pub struct Plan {
    /// The way to each list from an item of the one before. The record is the item at depth 0.
    pub lists: Vec<Vec<Step>>,
    pub mapped: Vec<Mapped>,
    pub sample_depth: usize,
    /// The path of the items at each depth.
    pub paths: Vec<String>,
    /// The user says which sample a record's changes go to, so several records may make one.
    pub joins_records: bool,
    /// The mapping names the list of changes, or a part of one.
    pub maps_changes: bool,
    /// The input is a single record with no id, which then wraps the samples and is not a trajectory.
    pub is_one_record: bool,
    /// Whether the items at `sample_depth` are steps. `None` leaves it to `is_one_record`.
    steps_are_told: Option<bool>,
}

/// Each mapping as (ours, theirs, its steps). Text that is no path is one key.
fn paths(options: &Options) -> impl Iterator<Item = (&str, &str, Vec<Step>)> {
    let columns = options.columns.iter().map(|(ours, theirs)| (ours.as_str(), theirs.trim()));
    let all = columns.chain(options.group_by.as_deref().map(|theirs| ("", theirs.trim())));
    all.filter(|(_, theirs)| !theirs.is_empty()).map(|(ours, theirs)| {
        let mut steps = path::parse(theirs).unwrap_or_else(|| vec![Step::Key(theirs.into())]);
        if LIST_NAMES.contains(&ours) && steps.last() != Some(&Step::Each) {
            steps.push(Step::Each);
        }
        (ours, theirs, steps)
    })
}

/// Whether some path of the mapping leads into the value under one of `keys`.
pub fn maps_into<'k>(keys: impl Iterator<Item = &'k str>, options: &Options) -> bool {
    let mut nested = paths(options).filter(|(.., steps)| steps.len() > 1).peekable();
    let keys: Vec<_> = if nested.peek().is_some() { keys.collect() } else { Vec::new() };
    let has = |name: &str| keys.iter().any(|key| is_same(key, name));
    nested.any(|(ours, theirs, steps)| match &steps[0] {
        _ if !LIST_NAMES.contains(&ours) && keys.contains(&theirs) => false,
        Step::Key(first) => has(first),
        Step::Each | Step::Position => !keys.is_empty(),
    })
}

impl Plan {
    /// `None` if the mapping has no path.
    pub fn of(options: &Options) -> Result<Option<Self>, ParseError> {
        if paths(options).all(|(.., steps)| steps.len() == 1) {
            return Ok(None);
        }
        let (mut lists, mut deepest, mut mapped, mut named) = (Vec::<Vec<Step>>::new(), "", Vec::new(), [None; 3]);
        for (ours, theirs, steps) in paths(options) {
            if steps.len() > limits::NESTING {
                return Err(limits::too_deep());
            }
            let mut own: Vec<_> = steps.split(|step| *step == Step::Each).map(<[_]>::to_vec).collect();
            let rest = own.pop().unwrap_or_default();
            if own.iter().zip(&lists).any(|(one, other)| one != other) {
                let cause = format!("the paths {} and {} go through different lists", quoted(deepest), quoted(theirs));
                let help = "a path may stop short of the list of changes, but not enter another: pick an item as [0], or map the whole list";
                return Err(ParseError::new(cause, help));
            }
            let depth = own.len();
            if depth > lists.len() {
                (lists, deepest) = (own, theirs);
            }
            match LIST_NAMES.iter().position(|name| *name == ours) {
                Some(list) => named[list] = Some(depth),
                None if mapped.iter().any(|earlier: &Mapped| earlier.header == theirs) => {}
                None => mapped.push(Mapped { header: theirs.into(), role: usual_role(ours), depth, rest }),
            }
        }
        let [samples, steps, changes] = named;
        let of_change = |one: &&Mapped| one.role.is_some_and(|role| OF_CHANGE.contains(&role));
        let is_part =
            |one: &&Mapped| matches!(one.role, Some(Role::Table | Role::Record | Role::Field | Role::Old | Role::New));
        let parts = mapped.iter().filter(is_part).map(|one| one.depth).chain(changes);
        let maps_changes = parts.clone().next().is_some();
        // A sample holds the outermost list in which a part of a change lies, unless its own columns lie deeper.
        let holder = parts.filter(|&depth| depth > 0).min().map_or(lists.len(), |depth| depth - 1);
        let own = mapped.iter().filter(|one| !of_change(one) && one.role.is_some()).map(|one| one.depth);
        let sample_depth = steps.or(samples).unwrap_or_else(|| own.fold(holder, usize::max));
        let maps_steps = mapped.iter().any(|one| matches!(one.role, Some(Role::Step | Role::Trajectory)));
        let steps_are_told = match (steps, samples) {
            // Items that are grouped or cut into samples are rows of a log.
            (None, None) if options.grouping_flags().next().is_some() => Some(false),
            (None, None) if mapped.iter().any(|one| one.role == Some(Role::Id) && one.depth < sample_depth) => {
                Some(false)
            }
            (None, None) if sample_depth == 1 && !maps_steps => None,
            (None, None) => Some(sample_depth > 0),
            (steps, _) => Some(steps.is_some()),
        };
        let joins_records =
            options.grouping_flags().next().is_some() || mapped.iter().any(|one| one.role == Some(Role::Id));
        let way_to = |depth| lists[..depth].iter().flat_map(|way: &Vec<Step>| way.iter().chain([&Step::Each]));
        let paths = (0..=lists.len()).map(|depth| path::written(way_to(depth))).collect();
        Ok(Some(Self {
            lists,
            mapped,
            sample_depth,
            paths,
            joins_records,
            maps_changes,
            is_one_record: false,
            steps_are_told,
        }))
    }

    /// The way from an item at `depth` to its list. Empty for the innermost items.
    pub fn way(&self, depth: usize) -> &[Step] {
        self.lists.get(depth).map_or(&[], Vec::as_slice)
    }

    pub fn has_steps(&self) -> bool {
        self.steps_are_told.unwrap_or(!self.is_one_record)
    }

    pub fn maps(&self, role: Role) -> bool {
        self.mapped.iter().any(|one| one.role == Some(role))
    }
}
