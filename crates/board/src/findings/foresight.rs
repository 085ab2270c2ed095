//! Whether agents do better with a more accurate world model.

use cascadeboard_model::{RunAbout, Text};
use cascadeboard_score::TOLERANCE;
use indexmap::IndexMap;

use super::{Certainty, PairFinding};
use crate::{
    Result, Scope,
    questions::{AgentRun, Agents},
    scope::scored_in_all,
};

/// The tags that make an agent what it is, besides its model and its strategy.
const OF_THE_AGENT: [&str; 5] = ["observe", "depth", "simulations", "judge", "reviser"];
/// And those of a language model as its actor.
const OF_THE_ACTOR: [&str; 4] = ["actions", "temperature", "max_tokens", "reasoning_effort"];

/// Of the largest set of agents that are alike but for their world models, and have the same samples.
pub struct ForesightFinding {
    pub agents: usize,
    /// The agent with the least accurate world model is the base, and that with the most accurate the candidate. Its
    /// certainty allows for every pair, since any could have been these two.
    pub ends: PairFinding,
    /// Those two world models' IoU.
    pub iou: [f64; 2],
    pub pairs: usize,
    /// The pairs in which the higher IoU goes with the worse mean.
    pub reversed: usize,
}

impl Scope {
    /// `None` unless two like agents have world models of different IoU.
    pub fn foresight_finding(&self, agents: &Agents) -> Result<Option<ForesightFinding>> {
        let mut alike: IndexMap<_, Vec<(&AgentRun, f64, f64)>> = IndexMap::new();
        for agent in agents.runs.iter().filter(|agent| agent.acts_on_foresight() && agent.world_model.is_some()) {
            let figures = agent.overall.world_model_iou.and_then(|iou| iou.mean).zip(agent.overall.score.merit());
            if let Some(((iou, merit), row)) = figures.zip(self.benchmark.row_of(&agent.run)) {
                let scored = scored_in_all(self.selection.clone(), [self.scored_run(&agent.run.id)?]);
                alike.entry((likeness(&row.about), scored.samples().to_vec())).or_default().push((agent, iou, merit));
            }
        }
        alike.values_mut().for_each(|agents| agents.sort_by(|a, b| a.1.total_cmp(&b.1)));
        let differing = alike.into_values().filter(|agents| agents[agents.len() - 1].1 - agents[0].1 > TOLERANCE);
        let Some(agents) = differing.rev().max_by_key(Vec::len) else { return Ok(None) };
        let (least, most, pairs) = (agents[0], agents[agents.len() - 1], agents.len() * (agents.len() - 1) / 2);
        let is_reversed =
            |low: &(_, f64, f64), high: &(_, f64, f64)| high.1 - low.1 > TOLERANCE && low.2 - high.2 > TOLERANCE;
        let reversed = agents.iter().map(|low| agents.iter().filter(|high| is_reversed(low, high)).count()).sum();
        let mut ends = self.pair_finding(&least.0.run.id, &most.0.run.id)?;
        ends.certainty = Certainty::of(&ends.difference.contrast(), pairs);
        ends.failed_calls.take_if(|_| ends.certainty != Certainty::Clear);
        Ok(Some(ForesightFinding { agents: agents.len(), ends, iou: [least.1, most.1], pairs, reversed }))
    }
}

/// What two agents must share to differ in their world models alone.
fn likeness(about: &RunAbout) -> Vec<Option<&str>> {
    let tag = |name: &str| about.tags.get(name).map(Text::as_str);
    let of_the_actor = OF_THE_ACTOR.iter().filter(|_| about.model.is_some());
    let is_advised = [tag("judge"), tag("reviser")].contains(&Some("model"));
    let tags = OF_THE_AGENT.iter().chain(of_the_actor).chain(is_advised.then_some(&"world_model_name"));
    [about.model.as_deref(), about.method.as_deref()].into_iter().chain(tags.map(|name| tag(name))).collect()
}
