//! The model of one tool of an imported benchmark. It has the gym's trees and formulas, but no dictionary to give the
//! features' types, and no records from which to read old values.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
};

use cascadeboard_model::{Change, Text};

use super::{
    super::{
        LEAST_GAIN,
        guess::{Guess, cover},
        model::WRITES_A_FIELD,
        situation::{Candidate, Feature, FeatureType, Features, Situation},
        tree::{Predicates, Tree, examples},
    },
    Observation,
};
use crate::world::{Dictionary, Records};

/// The commonest are kept. It bounds the time that large states take.
const MOST_FEATURES: usize = 256;
const MOST_CATEGORIES: usize = 32;

static NO_SCHEMA: LazyLock<(Dictionary, Records)> = LazyLock::new(Default::default);

pub struct ToolModel(Vec<WriteModel>);

/// Of the first, or a later, distinct write to a field.
struct WriteModel {
    table: Text,
    field: Text,
    /// Class 1 is a change.
    whether: Tree,
    old: ValueModel,
    new: ValueModel,
}

struct ValueModel {
    /// Its classes are `guesses`.
    choice: Tree,
    guesses: Vec<Guess>,
}

impl ToolModel {
    pub fn fit(training: &[(&Observation, &[Change])]) -> Self {
        let situations: Vec<_> = training.iter().map(|(observation, _)| situation(observation)).collect();
        let views: Vec<_> = situations.iter().map(|situation| Candidate { situation, member: None }).collect();
        let features = features(training.iter().map(|(observation, _)| *observation));
        let tests = Predicates::new(&features, &views);
        let fit_value = |changes: &[(usize, &Change)]| {
            let cover = cover(&features, &views, changes).into_iter();
            let (guesses, classes): (Vec<_>, Vec<_>) =
                cover.map(|(guess, rows)| (guess, examples(views.len(), rows))).unzip();
            ValueModel { choice: tests.grow(&classes, LEAST_GAIN), guesses }
        };
        let models = writes(training).into_iter().filter_map(|((table, field, _), changes)| {
            let changed = examples(views.len(), changes.iter().map(|(row, _)| *row));
            let whether = tests.grow(&[examples(views.len(), changed.zeroes()), changed], LEAST_GAIN);
            if matches!(whether, Tree::Leaf(0)) {
                return None;
            }
            // The formulas explain a new value, so the old one is posed as new.
            let olds: Vec<_> = changes.iter().map(|(row, it)| (*row, Change::new(table, field, "", &it.old))).collect();
            let old = fit_value(&Vec::from_iter(olds.iter().map(|(row, change)| (*row, change))));
            Some(WriteModel { table: table.clone(), field: field.clone(), whether, old, new: fit_value(&changes) })
        });
        Self(models.collect())
    }

    pub fn predict(&self, observation: &Observation) -> Vec<Change> {
        let view = Candidate { situation: &situation(observation), member: None };
        let value = |model: &ValueModel, old: &str| model.guesses[model.choice.classify(view)].value(view, old);
        let changes = self.0.iter().filter(|write| write.whether.classify(view) == 1).map(|write| {
            let old = value(&write.old, "");
            Change::new(&write.table, &write.field, &old, &value(&write.new, &old))
        });
        changes.collect()
    }
}

fn situation(observation: &Observation) -> Situation<'_> {
    Situation::new(&NO_SCHEMA.0, &NO_SCHEMA.1, &observation.values)
}

/// A table, a field, and which of the writes to it.
type Slot<'a> = (&'a Text, &'a Text, usize);

/// Each slot's changes, with the index of their example. Scores are of sets, so a repeated change counts once.
fn writes<'a>(training: &[(&Observation, &'a [Change])]) -> BTreeMap<Slot<'a>, Vec<(usize, &'a Change)>> {
    let mut slots: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (row, (_, changes)) in training.iter().enumerate() {
        let mut seen: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for change in *changes {
            let values = seen.entry((&change.table, &change.field)).or_default();
            if values.len() < WRITES_A_FIELD && values.insert((&change.old, &change.new)) {
                slots.entry((&change.table, &change.field, values.len())).or_default().push((row, change));
            }
        }
    }
    slots
}

/// A feature's type is told from its values: a category's repeat, and a name's do not.
fn features<'a>(observations: impl Iterator<Item = &'a Observation>) -> Features {
    let mut values: BTreeMap<&Text, Vec<&str>> = BTreeMap::new();
    for (path, value) in observations.flat_map(|observation| observation.values.values.iter()) {
        values.entry(path).or_default().push(value);
    }
    let mut values = Vec::from_iter(values);
    values.sort_by_key(|(_, values)| Reverse(values.len()));
    let typed = values.into_iter().take(MOST_FEATURES).map(|(path, values)| {
        let distinct = BTreeSet::from_iter(&values).len();
        let kind = if values.iter().all(|value| value.parse::<i64>().is_ok()) {
            FeatureType::Number
        } else if distinct <= MOST_CATEGORIES.min(values.len() / 2) {
            FeatureType::Category
        } else {
            FeatureType::Name
        };
        (Feature::Parameter(path.clone()), kind)
    });
    typed.collect()
}
