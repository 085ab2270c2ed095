//! The questions of a gym's rollouts.

use std::{collections::HashSet, ptr};

use cascadeboard_gym::{Gym, Instance, PredictOptions, Rollout, Step};
use cascadeboard_model::{Json, Prediction, Text};
use xxhash_rust::xxh3::Xxh3;

use super::{Plan, QueryTool, Question, Sequence};
use crate::{Error, Method, Settings, answer::AnswerForm, json, prompts::PromptValues};

pub fn plan<'s>(gym: &'s Gym, settings: &Settings) -> Result<Plan<'s>, Error> {
    let &Settings { method, budget, limit, seed, rollout, .. } = settings;
    let rollouts = gym.rollouts(&PredictOptions { limit, seed, rollout, ..PredictOptions::default() })?;
    let sequences = rollouts.into_iter().map(|rollout| Box::new(Steps { rollout, method, budget }) as _);
    Ok(Plan {
        rollout: Some(rollout.unwrap_or(method.usual_rollout())),
        fingerprint: fingerprint(gym)?,
        sequences: sequences.collect(),
        ..plan_of_no_samples(method)
    })
}

/// How `method` is asked about any step of a gym.
pub fn plan_of_no_samples<'s>(method: Method) -> Plan<'s> {
    let (prompt_file, placeholders): (_, &[_]) = match method {
        Method::Prompted => ("prompted.md", &["world", "step", "schema", "state", "action"]),
        Method::PromptedRules => ("prompted-rules.md", &["world", "step", "schema", "state", "action", "rules"]),
        Method::DiscoveryAgent => ("discovery-agent.md", &["world", "step", "schema", "state", "action", "budget"]),
    };
    let form = AnswerForm::Changes;
    Plan { prompt_file, placeholders, form, rollout: None, configuration: None, fingerprint: 0, sequences: Vec::new() }
}

pub fn question<'s>(step: &Step<'s>, method: Method, budget: usize) -> Question<'s> {
    let mut values = PromptValues::from([
        ("world", step.world.into()),
        ("step", step.number.to_string()),
        ("schema", json::text(step.dictionary)),
        ("state", json::text(&step.state())),
        ("action", json::text(step.action)),
    ]);
    values.extend(match method {
        Method::Prompted => None,
        Method::PromptedRules => Some(("rules", json::text(&step.configuration()))),
        Method::DiscoveryAgent => Some(("budget", budget.to_string())),
    });
    let instance = (method == Method::DiscoveryAgent).then(|| Box::new(step.instance(budget)) as _);
    Question { values, instance, ..Question::default() }
}

/// A hash of every trajectory's first question, and of each world's configuration.
fn fingerprint(gym: &Gym) -> Result<u64, Error> {
    let (mut hash, mut worlds) = (Xxh3::new(), HashSet::new());
    for step in gym.rollouts(&PredictOptions::default())?.iter().filter_map(Rollout::step) {
        hash.update(json::text(&(step.id, step.action, step.state())).as_bytes());
        if worlds.insert(ptr::from_ref(step.dictionary)) {
            hash.update(json::text(&(step.dictionary, step.configuration())).as_bytes());
        }
    }
    Ok(hash.digest())
}

struct Steps<'s> {
    rollout: Rollout<'s>,
    method: Method,
    budget: usize,
}

impl<'s> Sequence<'s> for Steps<'s> {
    fn ids(&self) -> Vec<Text> {
        self.rollout.ids().map(Text::from).collect()
    }

    fn question(&self) -> Option<Question<'s>> {
        self.rollout.step().map(|step| question(&step, self.method, self.budget))
    }

    fn advance(&mut self, prediction: &Prediction) {
        self.rollout.advance(prediction);
    }
}

impl QueryTool for Instance<'_> {
    fn queries_left(&self) -> usize {
        Instance::queries_left(self)
    }

    fn query(&mut self, input: &str) -> Result<Json, Error> {
        Ok(Instance::query(self, input))
    }

    fn trace(&self) -> Json {
        Instance::trace(self)
    }
}
