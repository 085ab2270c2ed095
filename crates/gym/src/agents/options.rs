//! How an agent is put together, and what its run says of that.

use cascadeboard_model::{Extra, Json, Keyword, RunAbout, Tags, episode::WORLD_MODEL_TAG, keywords, with_commas};
use compact_str::ToCompactString;

use crate::Error;

const DEEPEST: usize = 10;
const MOST_SIMULATIONS: usize = 100_000;

keywords! {
    pub enum Strategy {
        React = "react",
        Lookahead = "lookahead",
        EditAct = "editact",
    }
}

keywords! {
    /// What an agent is shown of its action.
    pub enum Observe {
        Reply = "reply",
        Audit = "audit",
    }
}

#[derive(Debug, Clone, Copy)]
pub struct AgentOptions {
    pub strategy: Strategy,
    pub observe: Observe,
    /// The most actions in a plan.
    pub depth: usize,
    /// The most actions that one search simulates.
    pub simulations: usize,
}

impl Default for AgentOptions {
    fn default() -> Self {
        Self { strategy: Strategy::React, observe: Observe::Reply, depth: 4, simulations: 500 }
    }
}

impl AgentOptions {
    pub fn check(&self) -> Result<(), Error> {
        for (flag, given, most) in [("depth", self.depth, DEEPEST), ("simulations", self.simulations, MOST_SIMULATIONS)]
        {
            if !(1..=most).contains(&given) {
                let help = format!("give a number from 1 to {}", with_commas(most));
                return Err(Error::Options { cause: format!("--{flag} cannot be {given}"), help });
            }
        }
        Ok(())
    }

    /// Such as `lookahead learned`, or `react audit`.
    pub fn run_name(&self, world_model: Option<&str>) -> String {
        let audit = (self.observe == Observe::Audit).then_some(self.observe.key());
        [Some(self.strategy.key()), world_model, audit].into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// `actor` is a language model's name. `tags` are those of the agent's other parts.
    pub fn about(&self, actor: Option<&str>, world_model: Option<&str>, mut tags: Tags) -> RunAbout {
        tags.insert(WORLD_MODEL_TAG.into(), world_model.unwrap_or("none").into());
        tags.insert("observe".into(), self.observe.key().into());
        if self.strategy != Strategy::React {
            tags.insert("depth".into(), self.depth.to_compact_string());
            tags.insert("simulations".into(), self.simulations.to_compact_string());
        }
        let how = match self.strategy {
            Strategy::React => "acts on what it is shown, with no foresight",
            Strategy::Lookahead => "takes the best action that it foresees to be safe",
            Strategy::EditAct => "has each action judged, and revised if it is noisy",
        };
        let who = if actor.is_some() { "A language model" } else { "The built-in planner" };
        let edits = self.strategy == Strategy::EditAct;
        let costs = [Some("turns"), edits.then_some("revisions"), world_model.map(|_| "simulations")];
        RunAbout {
            model: actor.map(Into::into),
            method: Some(self.strategy.key().into()),
            description: format!("{who} {how}."),
            tags,
            extra: Extra::from([("lower_is_better".into(), Json::of(&Vec::from_iter(costs.into_iter().flatten())))]),
            ..RunAbout::default()
        }
    }
}
