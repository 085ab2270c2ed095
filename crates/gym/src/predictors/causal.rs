//! Learns by experiment what setting each field of each table does to the records around it, and composes that.

use std::collections::{BTreeSet, VecDeque};

use cascadeboard_model::{Change, Text};
use foldhash::HashMap;

use super::{
    from_schema,
    learned::{ActionKind, Example, Model},
};
use crate::{
    Action,
    draw::Draw,
    sandbox::Sandbox,
    user::User,
    world::{DELETED, Dictionary, FieldValues, Habit, Operation, Records},
};

/// Higher than the learner's: hidden factors strike at random here, and a split must not chase them.
const LEAST_GAIN: f64 = 2.5;

/// For each field, insert and delete, its effects on the record itself, on those one reference away, and on new ones.
pub struct Mechanisms(HashMap<ActionKind, Model>);

/// The interventions of one kind, with what each did.
struct Experiment {
    habit: Habit,
    trials: Vec<(Action, Vec<Change>)>,
    /// Tables and fields that changed without being set.
    effects: BTreeSet<(Text, Text)>,
}

impl Experiment {
    fn try_once(&mut self, sandbox: &mut Sandbox<'_>, draw: &mut Draw) {
        let user = User::new(sandbox.dictionary(), sandbox.records());
        let action = user.careful_action(&self.habit, sandbox.records(), 1, draw);
        let Some(log) = sandbox.intervene(&action) else { return };
        let effects = log.iter().filter(|change| change.table != action.table || !action.values.has(&change.field));
        self.effects.extend(effects.map(|change| (change.table.clone(), change.field.clone())));
        self.trials.push((action, log));
    }
}

impl Mechanisms {
    /// Spends half the budget evenly, to find the fields that have effects, and the rest on those, by their number of
    /// effects.
    pub fn learn(mut sandbox: Sandbox<'_>, draw: &mut Draw) -> Self {
        let (dictionary, records) = (sandbox.dictionary(), sandbox.records());
        let habits = Habit::all(dictionary, records).into_iter();
        let mut experiments: Vec<_> =
            habits.map(|habit| Experiment { habit, trials: Vec::new(), effects: BTreeSet::new() }).collect();
        for index in (0..experiments.len()).cycle().take(sandbox.interventions_left().div_ceil(2)) {
            experiments[index].try_once(&mut sandbox, draw);
        }
        for _ in 0..sandbox.interventions_left() {
            let Some(experiment) = draw.weighted(&mut experiments, |it| it.effects.len() as u32) else { break };
            experiment.try_once(&mut sandbox, draw);
        }
        let models = experiments.iter().filter(|experiment| !experiment.effects.is_empty()).map(
            |Experiment { trials, .. }| {
                let states: Vec<_> = trials.iter().map(|(action, _)| action.state(dictionary, records)).collect();
                let examples = trials.iter().zip(&states);
                let examples =
                    examples.map(|((action, log), state)| Example::new(dictionary, state, action, 1, log).local());
                (ActionKind::of(&trials[0].0), Model::fit(&Vec::from_iter(examples), LEAST_GAIN))
            },
        );
        Self(models.collect())
    }

    /// Each change that one mechanism predicts is passed to the mechanism of the changed field, which may add changes
    /// only to records that the first could not see.
    pub fn predict(&self, dictionary: &Dictionary, records: &Records, action: &Action, step: u32) -> Vec<Change> {
        let mut changes: Vec<Change> = Vec::new();
        let mut seen = action.state(dictionary, records);
        for part in one_field_each(action) {
            let mut more = self.local_effects(dictionary, &part.state(dictionary, records), &part, step);
            more.retain(|new| {
                !changes.iter().any(|it| (&it.table, &it.record, &it.field) == (&new.table, &new.record, &new.field))
            });
            changes.extend(more);
        }
        let mut causes: VecDeque<Action> = changes.iter().filter_map(|change| as_action(change, records)).collect();
        causes.retain(|cause| (&cause.table, &cause.id) != (&action.table, &action.id));
        while let Some(cause) = causes.pop_front() {
            let state = cause.state(dictionary, records);
            let effects = self.local_effects(dictionary, &state, &cause, step).into_iter();
            let effects = effects.filter_map(|change| Some((as_action(&change, records)?, change)));
            let further: Vec<_> = effects.filter(|(next, _)| seen.get(&next.table, &next.id).is_none()).collect();
            for (next, change) in further {
                seen.put(&next.table, &next.id, Default::default());
                causes.push_back(next);
                changes.push(change);
            }
        }
        changes
    }

    fn local_effects(&self, dictionary: &Dictionary, state: &Records, action: &Action, step: u32) -> Vec<Change> {
        match self.0.get(&ActionKind::of(action)) {
            Some(model) => model.predict(dictionary, state, action, step),
            None => from_schema(dictionary, state, action, step),
        }
    }
}

fn one_field_each(action: &Action) -> Vec<Action> {
    if action.operation != Operation::Update {
        return vec![action.clone()];
    }
    let values = action.values.iter().map(|(field, value)| FieldValues::from_iter([(field.clone(), value)]));
    values.map(|values| Action { values, ..action.clone() }).collect()
}

/// The intervention that would make `change`, if its record is among `records`.
fn as_action(change: &Change, records: &Records) -> Option<Action> {
    let id = change.record.clone().filter(|id| records.get(&change.table, id).is_some())?;
    let (operation, values) = match change.field.as_str() {
        DELETED => (Operation::Delete, FieldValues::default()),
        field => (Operation::Update, FieldValues::from_iter([(field, change.new.as_str())])),
    };
    Some(Action { operation, table: change.table.clone(), id, values })
}
