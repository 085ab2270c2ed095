//! What the learner may see of an imported sample: its action's tool and parameters, and its state, as named values.

use std::collections::BTreeMap;

use cascadeboard_model::{Call, Change, Extra, Json, Sample, Text};
use compact_str::format_compact;

use crate::{Action, world::Operation};

/// Deeper values are rare, and each level is parsed anew.
const DEEPEST: usize = 6;

pub struct Observation {
    pub world: Option<Text>,
    /// The tool, and the table if a parameter names one, since a tool such as `update` serves them all.
    pub kind: Text,
    /// Every value by its path, in the form in which the trees read an action's parameters.
    pub values: Action,
    /// What an action with a `table` and `fields` itself writes. The old values are not known.
    own_writes: Vec<Change>,
}

impl Observation {
    pub fn of(sample: &Sample) -> Self {
        let call = sample.action.as_ref().and_then(Call::read);
        let (tool, parameters) = call.map(|call| (call.tool, call.parameters)).unwrap_or_default();
        let table = parameters.get("table").map(Json::text).unwrap_or_default();
        let mut values = flatten("action", &Json::of(&parameters), &BTreeMap::new());
        if let Some(state) = &sample.state {
            values.extend(flatten_by_role(state, &values));
        }
        Self {
            world: sample.world.clone(),
            kind: format_compact!("{tool} {table}"),
            own_writes: own_writes(&table, &parameters),
            values: Action {
                operation: Operation::Update,
                table: Text::default(),
                id: Text::default(),
                values: values.into_iter().collect(),
            },
        }
    }

    /// Adds the action's own write to each field that `changes` lacks, such as one that no training sample set.
    pub fn with_own_writes(mut self, changes: Vec<Change>) -> Vec<Change> {
        self.own_writes.retain(|own| !changes.iter().any(|it| (&it.table, &it.field) == (&own.table, &own.field)));
        [self.own_writes, changes].concat()
    }
}

fn own_writes(table: &str, parameters: &Extra) -> Vec<Change> {
    let fields = parameters.get("fields").and_then(Json::members).filter(|_| !table.is_empty());
    let record = parameters.get("record").map(|record| Text::from(record.text()));
    let write =
        |(field, new): (Text, Json)| Change { record: record.clone(), ..Change::new(table, &field, "", &new.text()) };
    fields.into_iter().flatten().map(write).collect()
}

/// States key their records by id. So that what is learned carries over to other records, an id is replaced by the path
/// of the parameter that holds it, or else of such a record's field that holds it.
fn flatten_by_role(state: &Json, parameters: &[(Text, Text)]) -> Vec<(Text, Text)> {
    let mut roles = BTreeMap::new();
    let mut name = |values: &[(Text, Text)]| {
        values.iter().for_each(|(path, value)| _ = roles.entry(value.clone()).or_insert_with(|| path.clone()));
        flatten("state", state, &roles)
    };
    let mut named_by_parameters = name(parameters);
    named_by_parameters.retain(|(path, _)| path.contains('<'));
    name(&named_by_parameters)
}

/// The scalars that are not empty, each with its path. `roles` renames the keys of objects that hold objects.
fn flatten(root: &str, value: &Json, roles: &BTreeMap<Text, Text>) -> Vec<(Text, Text)> {
    let mut values = Vec::new();
    let mut pending = vec![(Text::from(root), value.clone(), 0)];
    while let Some((path, value, depth)) = pending.pop() {
        let items =
            || Some((0..).zip(value.items()?).map(|(index, item)| (format_compact!("{index}"), item)).collect());
        match (depth < DEEPEST).then(|| value.members().or_else(items)).flatten() {
            Some(members) => pending.extend(members.into_iter().rev().map(|(key, member)| {
                let path = match roles.get(&key).filter(|_| member.as_str().starts_with('{')) {
                    Some(role) => format_compact!("{path}.<{role}>"),
                    None => format_compact!("{path}.{key}"),
                };
                (path, member, depth + 1)
            })),
            None => values.push((path, Text::from(value.text()))),
        }
    }
    values.retain(|(_, value)| !value.is_empty());
    values
}
