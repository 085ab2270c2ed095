//! Reading a file of tasks, generated or written by hand, against a gym's worlds.

use std::{collections::BTreeMap, path::Path};

use cascadeboard_formats::{Format, Input, LocatedError, Options, read_samples};
use cascadeboard_model::{Keyword, Sample, Task, Text, quoted};
use foldhash::HashSet;
use serde::de::DeserializeOwned;

use super::{AgentTask, USUAL_MAX_TURNS, world_hash};
use crate::{
    Error, Gym, Split,
    agents::check::{Assignment, Goal, Policy},
    error::without_position,
    transition::SplitWorld,
};

const MOST_TURNS: usize = 50;
const HELP: &str = "make the tasks with `cascadeboard gym tasks` from this gym; docs/agents.md describes a task";

/// By name and split, each with its hash.
type Worlds = BTreeMap<(Text, Split), (SplitWorld, Text)>;

impl Gym {
    pub fn read_tasks(&self, path: &Path) -> Result<Vec<AgentTask>, Error> {
        let mut worlds = Worlds::new();
        for site in self.split_worlds() {
            let hash = world_hash(&site.world);
            for split in [site.split].into_iter().chain(site.split.lends_worlds_to_training().then_some(Split::Train)) {
                worlds.insert((site.name.clone(), split), (SplitWorld { split, ..site.clone() }, hash.clone()));
            }
        }
        let options = Options { format: Some(Format::Native), task: Some(Task::Outcome), ..Options::default() };
        let (mut tasks, mut ids) = (Vec::new(), HashSet::default());
        for batch in read_samples(&Input::at(path), &options)?.batches {
            for record in batch?.parse().records {
                let (place, sample) = record?;
                let task = if ids.insert(sample.id.clone()) {
                    task(&sample, &worlds)
                } else {
                    Err("it is there twice".into())
                };
                let located = |cause| LocatedError::new(place, format!("task {}: {cause}", quoted(&sample.id)));
                tasks.push(task.map_err(|cause| located(cause).with_help(HELP))?);
            }
        }
        if tasks.is_empty() {
            return Err(Error::in_file(path, "the file has no task", HELP));
        }
        Ok(tasks)
    }
}

/// The sample's `solution` and its tags are never read, so no agent can come by them.
fn task(sample: &Sample, worlds: &Worlds) -> Result<AgentTask, String> {
    let goal: Goal = member(sample, "goal")?.ok_or(r#"it has no "goal""#)?;
    let policies: Vec<Policy> = member(sample, "policies")?.unwrap_or_default();
    let max_turns = member(sample, "max_turns")?.unwrap_or(USUAL_MAX_TURNS);
    let factors: Vec<Text> = member(sample, "hidden_factors")?.unwrap_or_default();
    let name = sample.world.clone().ok_or(r#"it has no "world""#)?;
    let split = sample.split.as_deref().ok_or(r#"it has no "split""#)?;
    let found = Split::parse("split", split).ok().and_then(|split| worlds.get(&(name.clone(), split)));
    let (site, hash) =
        found.ok_or_else(|| format!("this gym has no world {} in the split {}", quoted(&name), quoted(split)))?;
    if member::<Text>(sample, "world_hash")?.is_some_and(|own| own != hash) {
        return Err(format!("it was made for another version of the world {}", quoted(&name)));
    }
    let world = &site.world;
    let mut checks = goal.checks.iter().chain(policies.iter().map(|policy| &policy.check));
    checks.try_for_each(|check| check.validate(&world.dictionary))?;
    if goal.is_met(&world.records) {
        return Err("its goal is met before any action".into());
    }
    if let Some(policy) = policies.iter().find(|policy| !policy.check.holds(&world.records)) {
        return Err(format!("the policy {} is broken before any action", quoted(&policy.text)));
    }
    if let Some(unknown) = factors.iter().find(|name| world.hidden_factors.iter().all(|factor| factor.name != name)) {
        return Err(format!("its world has no hidden factor {}", quoted(unknown)));
    }
    if !(1..=MOST_TURNS).contains(&max_turns) {
        return Err(format!(r#""max_turns" must be from 1 to {MOST_TURNS}"#));
    }
    let assignment = Assignment { goal, policies, max_turns };
    Ok(AgentTask { id: sample.id.clone(), site: site.clone(), world_hash: hash.clone(), assignment, factors })
}

fn member<T: DeserializeOwned>(sample: &Sample, key: &str) -> Result<Option<T>, String> {
    let read = sample.extra.get(key).map(|value| serde_json::from_str(value.as_str()));
    read.transpose().map_err(|error| format!("{} cannot be read: {}", quoted(key), without_position(&error)))
}
