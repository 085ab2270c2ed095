//! How a world's users act: which record they choose, and what they write.

use cascadeboard_model::{Change, Text};
use compact_str::{ToCompactString, format_compact};
use foldhash::HashSet;

use crate::{
    Action,
    draw::Draw,
    world::{Dictionary, Field, FieldType, Habit, HiddenFactor, Operation, Records, World},
};

/// Users mostly stay with the records that they have been working on, which is why errors compound.
const STAY_PERCENT: u8 = 80;
/// Now and then a field is left blank, which the dictionary may refuse.
const BLANK_PERCENT: u8 = 2;
pub const USUAL_RANGE: (i64, i64) = (0, 100);

/// One user in the course of one trajectory.
pub struct User<'w> {
    dictionary: &'w Dictionary,
    /// The records that the trajectory started with.
    first: &'w Records,
    /// Tables and ids of the records that earlier steps changed.
    touched: HashSet<(Text, Text)>,
}

impl<'w> User<'w> {
    pub fn new(dictionary: &'w Dictionary, first: &'w Records) -> Self {
        Self { dictionary, first, touched: HashSet::default() }
    }

    pub fn notice(&mut self, changes: &[Change]) {
        self.touched.extend(changes.iter().filter_map(|change| Some((change.table.clone(), change.record.clone()?))));
    }

    pub fn action(&self, habit: &Habit, records: &Records, step: u32, draw: &mut Draw) -> Action {
        let mut action = self.careful_action(habit, records, step, draw);
        let values = action.values.iter();
        action.values = values
            .map(|(field, value)| (field.clone(), if draw.percent(BLANK_PERCENT) { "" } else { value }))
            .collect();
        action
    }

    /// An action that leaves no field blank.
    pub fn careful_action(&self, habit: &Habit, records: &Records, step: u32, draw: &mut Draw) -> Action {
        let Habit { operation, table, fields, .. } = habit;
        let id = match operation {
            Operation::Insert => records.free_id(table, step, 0),
            // Where earlier steps emptied the table, the user asks for a record that is gone.
            _ => self
                .record(table, "", records, draw)
                .or_else(|| self.record(table, "", self.first, draw))
                .unwrap_or_default(),
        };
        let row = records.get(table, &id);
        let values = fields.iter().filter_map(|name| {
            let current = row.map_or("", |row| row.get(name));
            let value = match self.dictionary.field(table, name)? {
                Field { table: Some(parent), .. } => self.record(parent, current, records, draw),
                field => other_value(field, &[current], draw),
            };
            Some((name.clone(), value.unwrap_or_else(|| current.into())))
        });
        Action { operation: *operation, table: table.clone(), values: values.collect(), id }
    }

    fn record(&self, table: &Text, except: &str, records: &Records, draw: &mut Draw) -> Option<Text> {
        let ids = || records.of(table).map(|(id, _)| id).filter(|id| *id != except);
        let familiar = ids().filter(|id| self.touched.contains(&(table.clone(), (*id).clone())));
        let stay = draw.percent(STAY_PERCENT).then(|| draw.pick(familiar)).flatten();
        stay.or_else(|| draw.pick(ids())).cloned()
    }
}

/// Returns `action` as the world's users would take it, and the hidden factor if it is present. Users choose the
/// factor's value exactly when it is present.
pub fn logged<'w>(
    world: &'w World,
    records: &Records,
    mut action: Action,
    draw: &mut Draw,
) -> (Action, Option<&'w HiddenFactor>) {
    let Some(factor) = world.factor_behind(&action) else { return (action, None) };
    let is_present = draw.percent(factor.percent);
    let current = records.get(&action.table, &action.id).map_or("", |row| row.get(&factor.field));
    let value = match world.dictionary.field(&factor.table, &factor.field) {
        Some(field) if !is_present => other_value(field, &[current, &factor.value], draw).unwrap_or(current.into()),
        _ => factor.value.0.clone(),
    };
    action.values.set(&factor.field, &value);
    (action, is_present.then_some(factor))
}

/// A value for a field that is no reference. Where the field has a list of them, it is none of `except`.
pub fn other_value(field: &Field, except: &[&str], draw: &mut Draw) -> Option<Text> {
    let listed: Vec<&str> = match field.kind {
        FieldType::Reference => return None,
        FieldType::Integer => {
            let (low, high) = field.range.unwrap_or(USUAL_RANGE);
            return Some(draw.between(low, high).to_compact_string());
        }
        FieldType::Text if field.examples.is_empty() => return Some(format_compact!("Text {}", draw.between(1, 99))),
        FieldType::Text => field.examples.iter().map(|example| &**example).collect(),
        FieldType::Choice => field.choices.iter().map(|choice| &**choice).collect(),
        FieldType::Boolean => vec!["true", "false"],
    };
    draw.pick(listed.into_iter().filter(|value| !except.contains(value))).map(Into::into)
}
