//! A task: a goal and policies in one world, and what only the engine knows of it.

mod draft;
mod generate;
mod read;
mod wording;

use cascadeboard_model::{Change, Json, Text};
use compact_str::format_compact;
pub use generate::{TaskOptions, WrittenTasks};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    AgentOptions, Environment, History, Intent, Observe, ToolUse, check::Assignment, foresight::Foresight,
    planner::Planner,
};
use crate::{
    Action, Gym, Split,
    transition::SplitWorld,
    world::{Records, World},
};

const USUAL_MAX_TURNS: usize = 8;

/// Shows nothing but its id and its split, so that whoever holds one cannot read its answers.
pub struct AgentTask {
    pub(super) id: Text,
    pub(super) site: SplitWorld,
    pub(super) world_hash: Text,
    pub(super) assignment: Assignment,
    /// The names of the hidden factors that are present throughout an episode.
    factors: Vec<Text>,
}

impl AgentTask {
    pub fn id(&self) -> &Text {
        &self.id
    }

    pub fn split(&self) -> Split {
        self.site.split
    }

    /// Differs between any two tasks that could be played differently.
    pub fn fingerprint(&self) -> u64 {
        xxh3_64(Json::of(&(&self.world_hash, &self.assignment, &self.factors)).as_str().as_bytes())
    }

    pub(super) fn perform(&self, records: &mut Records, action: &Action, turn: u32) -> Vec<Change> {
        let world = &self.site.world;
        let present = world.factor_behind(action).filter(|factor| self.factors.contains(&factor.name));
        world.perform_without_tiers(present, records, action, turn)
    }

    /// A plan that the planner's search finds with the engine itself for foresight, and that passes when it is played.
    pub(super) fn solve(&self) -> Option<Vec<Action>> {
        let (history, foresight) = (&History::new(self), &Foresight::of_engine(self));
        let present = foresight.present(&Environment::new(self, Observe::Reply), history);
        let planner = Planner { history, foresight, options: &AgentOptions::default(), present };
        planner.plan(&planner.present, 0).expect("the engine always answers").filter(|plan| self.is_solved_by(plan))
    }

    fn is_solved_by(&self, plan: &[Action]) -> bool {
        let mut environment = Environment::new(self, Observe::Reply);
        for action in plan {
            environment.step(&Intent::new("", ToolUse::Write(action.clone())));
        }
        plan.len() <= self.assignment.max_turns && environment.is_success()
    }
}

fn world_hash(world: &World) -> Text {
    format_compact!("{:016x}", xxh3_64(Json::of(world).as_str().as_bytes()))
}

impl Gym {
    /// What the tasks and episodes of this gym have as their `world_hash`.
    pub fn world_hashes(&self) -> Vec<Text> {
        self.split_worlds().iter().map(|site| world_hash(&site.world)).collect()
    }
}
