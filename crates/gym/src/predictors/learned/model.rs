//! The model of one kind of action. For each field, one tree predicts whether it changes, and another its new value.

use std::{cmp::Reverse, collections::BTreeMap, ptr};

use cascadeboard_model::{Change, Text};

use super::{
    guess::{Guess, cover},
    situation::{Candidate, Features, RelatedRecord, Role, Situation},
    tree::{Predicates, Tree, examples},
};
use crate::{
    Action,
    world::{DELETED, Dictionary, Records, record_id},
};

/// Later writes to one field within a cascade are rare, and each would cost two more trees.
pub const WRITES_A_FIELD: usize = 4;

/// A change, without its record's id and its values.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Slot {
    role: Role,
    table: Text,
    /// Counts the writes to this field.
    write: usize,
    field: Text,
}

pub struct Example<'a> {
    situation: Situation<'a>,
    changes: Vec<(Slot, &'a Change)>,
}

impl<'a> Example<'a> {
    pub fn new(
        dictionary: &'a Dictionary,
        state: &'a Records,
        action: &'a Action,
        step: u32,
        log: &'a [Change],
    ) -> Self {
        let situation = Situation::new(dictionary, state, action);
        let mut created: Vec<(&Text, &str, u32)> = Vec::new();
        let mut changes: Vec<(Slot, &Change)> = Vec::new();
        for change in log {
            let (table, id) = (&change.table, change.record.as_deref().unwrap_or_default());
            let serial = created.iter().filter(|(its, ..)| *its == table).count() as u32 + 1;
            if change.old.is_empty() && id == record_id(table, step, serial) {
                created.push((table, id, serial));
            }
            let member = situation.members.iter().find(|member| member.table == table && member.id == id);
            let new = || created.iter().find(|it| (it.0, it.1) == (table, id)).map(|&(.., serial)| Role::New(serial));
            let role = member.map(|member| member.role.clone()).or_else(new).unwrap_or(Role::Unseen);
            let earlier = changes.iter().filter(|(slot, other)| {
                (&slot.field, &slot.table, &slot.role) == (&change.field, table, &role)
                    && (role == Role::Unseen || other.record == change.record)
            });
            let write = earlier.count();
            if write < WRITES_A_FIELD {
                changes.push((Slot { role, table: table.clone(), write, field: change.field.clone() }, change));
            }
        }
        Self { situation, changes }
    }

    /// Without the changes to records that the state does not show.
    pub fn local(mut self) -> Self {
        self.changes.retain(|(slot, _)| slot.role != Role::Unseen);
        self
    }
}

pub struct Model(Vec<FieldModel>);

struct FieldModel {
    slot: Slot,
    /// Class 1 is a change.
    whether: Tree,
    /// Its classes are `guesses`.
    how: Tree,
    guesses: Vec<Guess>,
    /// For a record whose fields the state does not show.
    usual_old: Text,
}

/// The examples, each with its candidate record of one role.
struct Frame<'a> {
    views: Vec<Candidate<'a>>,
    features: Features,
    tests: Predicates,
}

impl<'a> Frame<'a> {
    fn new(views: Vec<Candidate<'a>>, child_table: Option<&str>) -> Self {
        let schemas = views.chunk_by(|one, next| ptr::eq(one.situation.dictionary, next.situation.dictionary));
        let features = schemas.flat_map(|views| views[0].situation.features(child_table)).collect();
        Self { tests: Predicates::new(&features, &views), views, features }
    }
}

impl Model {
    pub fn fit(all: &[Example<'_>], least_gain: f64) -> Self {
        let mut slots: BTreeMap<&Slot, Vec<(usize, &Change)>> = BTreeMap::new();
        for (index, example) in all.iter().enumerate() {
            for (slot, change) in &example.changes {
                slots.entry(slot).or_default().push((index, change));
            }
        }
        // Any role but a child's has at most one record in an example, so all those roles can share their tests.
        let shared =
            Frame::new(all.iter().map(|it| Candidate { situation: &it.situation, member: None }).collect(), None);
        let slots = Vec::from_iter(slots);
        let mut outcomes = Vec::new();
        for slots in slots.chunk_by(|(one, _), (next, _)| (&one.role, &one.table) == (&next.role, &next.table)) {
            let Slot { role, table, .. } = slots[0].0;
            let views = all
                .iter()
                .enumerate()
                .flat_map(|(index, it)| it.situation.views(role, table).map(move |view| (index, view)));
            let (owners, views): (Vec<usize>, Vec<Candidate<'_>>) = views.unzip();
            let own_frame = matches!(role, Role::Child(_)).then(|| Frame::new(views, Some(table)));
            for (slot, changes) in slots {
                outcomes.push(match &own_frame {
                    None => FieldModel::fit(slot, &shared, owners.iter().copied(), changes, least_gain),
                    Some(frame) => {
                        let changes = changes.iter().filter_map(|&(example, change)| {
                            let is_changed =
                                |&row: &usize| frame.views[row].member.map(|it| it.id) == change.record.as_deref();
                            let mut rows = owners.partition_point(|&owner| owner < example)..owners.len();
                            Some((rows.find(is_changed)?, change))
                        });
                        FieldModel::fit(slot, frame, 0..owners.len(), &Vec::from_iter(changes), least_gain)
                    }
                });
            }
        }
        outcomes.retain(|outcome| !matches!(outcome.whether, Tree::Leaf(0)));
        Self(outcomes)
    }

    pub fn predict(&self, dictionary: &Dictionary, state: &Records, action: &Action, step: u32) -> Vec<Change> {
        let situation = Situation::new(dictionary, state, action);
        let mut changes: Vec<Change> = Vec::new();
        for FieldModel { slot, whether, how, guesses, usual_old } in &self.0 {
            let Slot { role, table, field, .. } = slot;
            let is_deletion = field == DELETED;
            for view in situation.views(role, table).filter(|view| whether.classify(*view) == 1) {
                // A model that was fitted on other worlds knows of fields that this one lacks.
                if !(is_deletion && dictionary.0.contains_key(table)) && dictionary.field(table, field).is_none() {
                    continue;
                }
                let record = match role {
                    Role::New(serial) => Some(record_id(table, step, *serial)),
                    _ => view.member.map(|member| member.id.into()),
                };
                let written = changes.iter().rfind(|it| (&it.field, &it.table, &it.record) == (field, table, &record));
                let old = match (written, view.member) {
                    _ if is_deletion || record.is_none() => usual_old,
                    (Some(earlier), _) => &earlier.new,
                    (None, Some(RelatedRecord { row: Some(row), .. })) => row.get(field),
                    (None, _) => "",
                };
                let new = guesses[how.classify(view)].value(view, old);
                if is_deletion || new != old {
                    changes.push(Change { record, ..Change::new(table, field, old, &new) });
                }
            }
        }
        changes
    }
}

impl FieldModel {
    /// `possible` are the frame's rows in which there is a record to change, and `changes` those in which it did.
    fn fit(
        slot: &Slot,
        frame: &Frame<'_>,
        possible: impl Iterator<Item = usize>,
        changes: &[(usize, &Change)],
        least_gain: f64,
    ) -> Self {
        let count = frame.views.len();
        let changed = examples(count, changes.iter().map(|(row, _)| *row));
        let unchanged = examples(count, possible.filter(|row| !changed.contains(*row)));
        let whether = frame.tests.grow(&[unchanged, changed], least_gain);
        let changes = if matches!(whether, Tree::Leaf(0)) { &[] } else { changes };
        let cover = cover(&frame.features, &frame.views, changes).into_iter();
        let (guesses, classes): (Vec<_>, Vec<_>) = cover.map(|(guess, rows)| (guess, examples(count, rows))).unzip();
        let mut olds: BTreeMap<&Text, usize> = BTreeMap::new();
        changes.iter().for_each(|(_, change)| *olds.entry(&change.old).or_default() += 1);
        let usual_old = olds.into_iter().min_by_key(|(_, count)| Reverse(*count)).map(|(old, _)| old.clone());
        let how = frame.tests.grow(&classes, least_gain);
        Self { slot: slot.clone(), whether, how, guesses, usual_old: usual_old.unwrap_or_default() }
    }
}
