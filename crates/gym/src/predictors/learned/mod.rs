//! Learns what follows from an action by example. It is given states, actions and audit logs, and never a rule.

mod guess;
mod imported;
mod model;
mod situation;
mod tree;

use cascadeboard_model::{Change, Text};
use foldhash::HashMap;
use rayon::prelude::*;

pub use self::imported::{HeldOut, predict_held_out};
pub(super) use self::model::{Example, Model};
use super::from_schema;
use crate::{
    Action, Error,
    transition::{Transition, damaged},
    world::{Dictionary, Operation, Records},
};

/// Rules are deterministic, so a split is worth making even if it sets only one example right.
const LEAST_GAIN: f64 = 0.9;

/// A tool, and for an update the fields that it sets.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ActionKind(Text, Vec<Text>);

impl ActionKind {
    pub fn of(action: &Action) -> Self {
        let fields = action.values.iter().filter(|_| action.operation == Operation::Update);
        Self(action.tool(), fields.map(|(field, _)| field.clone()).collect())
    }
}

pub struct Learner(HashMap<ActionKind, Models>);

struct Models {
    by_world: HashMap<Text, Model>,
    /// Fitted on all worlds together, for one that was never seen but has a table of the same name.
    pooled: Model,
}

impl Learner {
    pub fn fit(training: &[Transition]) -> Result<Self, Error> {
        let mut kinds: HashMap<ActionKind, Vec<&Transition>> = HashMap::default();
        for transition in training {
            kinds.entry(ActionKind::of(&transition.action)).or_default().push(transition);
        }
        let fitted = kinds.into_par_iter().map(|(kind, transitions)| Ok((kind, Models::fit(transitions)?)));
        fitted.collect::<Result<_, Error>>().map(Self)
    }

    /// Falls back on the dictionary for a kind of action that it never saw.
    pub fn predict(
        &self,
        world: &str,
        dictionary: &Dictionary,
        state: &Records,
        action: &Action,
        step: u32,
    ) -> Vec<Change> {
        match self.0.get(&ActionKind::of(action)) {
            Some(models) => {
                models.by_world.get(world).unwrap_or(&models.pooled).predict(dictionary, state, action, step)
            }
            None => from_schema(dictionary, state, action, step),
        }
    }
}

impl Models {
    fn fit(mut transitions: Vec<&Transition>) -> Result<Self, Error> {
        transitions.sort_by_key(|transition| &transition.world_name);
        let states: Vec<Records> = transitions.iter().map(|transition| state(transition)).collect::<Result<_, _>>()?;
        let examples =
            transitions.iter().zip(&states).map(|(Transition { world, action, step, changes, .. }, state)| {
                Example::new(&world.dictionary, state, action, *step, changes)
            });
        let examples: Vec<_> = examples.collect();
        let mut rest = &examples[..];
        let by_world = transitions.chunk_by(|one, next| one.world_name == next.world_name).map(|transitions| {
            let own;
            (own, rest) = rest.split_at(transitions.len());
            (transitions[0].world_name.clone(), Model::fit(own, LEAST_GAIN))
        });
        Ok(Self { by_world: by_world.collect(), pooled: Model::fit(&examples, LEAST_GAIN) })
    }
}

fn state(transition: &Transition) -> Result<Records, Error> {
    let text = transition.state.as_ref().map_or("{}", |state| state.as_str());
    serde_json::from_str(text)
        .map_err(|error| damaged(transition.place.clone(), format!("the state cannot be read: {error}")))
}
