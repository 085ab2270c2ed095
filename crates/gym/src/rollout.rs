//! Taking a predictor through one trajectory, on its own predicted state.

use std::sync::Arc;

use cascadeboard_model::{self as model, Change, Prediction, Text};

use crate::{
    Action, Instance, Split,
    predictors::from_schema,
    transition::Transition,
    world::{Configuration, DELETED, Dictionary, Operation, Records, World},
};

/// Call [`step`](Self::step) and [`advance`](Self::advance) in turn, at any pace. To go on after an interruption,
/// advance by the predictions that were saved.
pub struct Rollout<'g> {
    remaining: &'g [Transition],
    believed: Records,
    actual: Records,
    kind: Option<model::Rollout>,
}

/// One step to predict. None of its methods reveals the true changes.
pub struct Step<'g> {
    /// The sample's id.
    pub id: &'g str,
    pub world: &'g str,
    pub split: Split,
    /// From 1.
    pub number: u32,
    pub action: &'g Action,
    pub dictionary: &'g Dictionary,
    /// The world's initial records, with the predictor's own earlier changes applied, or if it is teacher-forced the true ones.
    pub believed: Records,
    /// What queries read.
    pub(crate) queried: Records,
    pub(crate) hidden: &'g World,
}

impl<'g> Step<'g> {
    /// The believed records that the action touches, in the shape of a sample's `state`.
    pub fn state(&self) -> Records {
        self.action.state(self.dictionary, &self.believed)
    }

    /// The world before the action. Its records are the true ones, unless the rollout was asked to be free.
    pub fn instance(&self, budget: usize) -> Instance<'g> {
        Instance::new(self.hidden, &self.queried, budget)
    }

    /// For a predictor that is meant to be handed the rules.
    pub fn configuration(&self) -> Configuration<'g> {
        self.hidden.configuration()
    }

    /// The changes that follow if `prediction` is believed, each with its record. A failed one stands for the action
    /// alone. A change to an unknown field, or whose record cannot be told, is left out.
    pub(crate) fn consequences(&self, prediction: &Prediction) -> Vec<(Text, Change)> {
        let fallback =
            prediction.failed().then(|| from_schema(self.dictionary, &self.believed, self.action, self.number));
        let mut state = None;
        let locate = |change: &Change| {
            let is_known = change.field == DELETED || self.dictionary.field(&change.table, &change.field).is_some();
            let guess = || likely_record(change, self.action, state.get_or_insert_with(|| self.state()));
            Some((change.record.clone().or_else(guess).filter(|_| is_known)?, change.clone()))
        };
        fallback.as_ref().unwrap_or(&prediction.changes).iter().filter_map(locate).collect()
    }
}

impl<'g> Rollout<'g> {
    pub(crate) fn new(steps: &'g [Transition], kind: Option<model::Rollout>) -> Self {
        let records = steps.first().map(|first| first.world.records.clone()).unwrap_or_default();
        Self { remaining: steps, believed: records.clone(), actual: records, kind }
    }

    /// The ids of the samples that are still to be predicted.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = &'g str> + use<'g> {
        self.remaining.iter().map(|transition| transition.id.as_str())
    }

    /// `None` at the end of the trajectory.
    pub fn step(&self) -> Option<Step<'g>> {
        let Transition { id, world_name, world, split, step, action, .. } = self.remaining.first()?;
        let is_forced = self.kind == Some(model::Rollout::TeacherForced);
        let mut believed = if is_forced { &self.actual } else { &self.believed }.clone();
        // The action implies that its record exists, even if the predictor missed the insert that made it.
        if action.operation != Operation::Insert && believed.get(&action.table, &action.id).is_none() {
            believed.put(&action.table, &action.id, Arc::default());
        }
        let queried = if self.kind == Some(model::Rollout::Free) { &believed } else { &self.actual }.clone();
        Some(Step {
            id,
            world: world_name,
            split: *split,
            number: *step,
            action,
            dictionary: &world.dictionary,
            believed,
            queried,
            hidden: world,
        })
    }

    /// Applies the prediction for the current step to the believed records.
    pub fn advance(&mut self, prediction: &Prediction) {
        let (Some(step), Some((truth, remaining))) = (self.step(), self.remaining.split_first()) else { return };
        for (id, change) in step.consequences(prediction) {
            self.believed.apply(&id, &change);
        }
        for change in &truth.changes {
            self.actual.apply(change.record.as_deref().unwrap_or_default(), change);
        }
        self.remaining = remaining;
    }
}

/// The record for a change that names none: the one acted on, or else the only one in the state with the old value.
fn likely_record(change: &Change, action: &Action, state: &Records) -> Option<Text> {
    if change.table == action.table {
        return Some(action.id.clone());
    }
    let mut candidates = state.of(&change.table).filter(|(_, row)| row.get(&change.field) == change.old);
    candidates.next().filter(|_| candidates.next().is_none()).map(|(id, _)| id.clone())
}
