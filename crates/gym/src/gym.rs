//! A generated gym, read back from its folder.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use cascadeboard_formats::{Format, Input, LocatedError, Options, Place, read_samples};
use cascadeboard_model::{Change, Json, Keyword, Sample, Text, quoted};
use indexmap::IndexMap;
use rayon::prelude::*;

use crate::{
    Action, Error, Split,
    folder::{BENCHMARK, TRAINING, WORLDS, world_file},
    predictors::Learner,
    world::World,
};

const REGENERATE: &str = "make the gym anew with `cascadeboard gym generate --out DIR`, and give that DIR to --gym";

pub struct Gym {
    dir: PathBuf,
    /// Each with its steps in order.
    pub(crate) trajectories: Vec<Vec<Transition>>,
    /// Fitted on first use, and shared by the methods that learn.
    pub(crate) learner: OnceLock<Learner>,
}

/// A sample, with the world in which it took place.
pub(crate) struct Transition {
    pub place: Place,
    pub id: Text,
    pub world_name: Text,
    pub world: Arc<World>,
    pub split: Split,
    pub trajectory: Text,
    pub step: u32,
    pub action: Action,
    pub state: Option<Json>,
    pub changes: Vec<Change>,
}

impl Gym {
    pub fn open(dir: &Path) -> Result<Self, Error> {
        // Rollouts work out their own states.
        let transitions = read_transitions(dir, BENCHMARK, |sample| sample.state = None)?;
        let mut trajectories: IndexMap<Text, Vec<Transition>> = IndexMap::new();
        for transition in transitions {
            let steps = trajectories.entry(transition.trajectory.clone()).or_default();
            if transition.step as usize != steps.len() + 1 {
                let cause = format!("step {} stands where step {} should", transition.step, steps.len() + 1);
                return Err(damaged(transition.place, cause));
            }
            steps.push(transition);
        }
        Ok(Self { dir: dir.into(), trajectories: trajectories.into_values().collect(), learner: OnceLock::new() })
    }

    pub(crate) fn training(&self) -> Result<Vec<Transition>, Error> {
        read_transitions(&self.dir, TRAINING, |_| ())
    }
}

pub(crate) fn damaged(place: Place, cause: impl Into<String>) -> Error {
    LocatedError::new(place, cause).with_help(REGENERATE).into()
}

fn read_transitions(dir: &Path, file: &str, trim: fn(&mut Sample)) -> Result<Vec<Transition>, Error> {
    let path = dir.join(file);
    if !path.is_file() {
        return Err(Error::in_file(dir, format!("this is not a gym: it has no {file}"), REGENERATE));
    }
    let refuse = |fault: LocatedError| damaged(fault.place, fault.cause);
    let options = Options { format: Some(Format::Native), max_bytes: u64::MAX, ..Options::default() };
    let mut batches = read_samples(&Input::at(path), &options).map_err(refuse)?.batches;
    let mut worlds = Worlds { folder: dir.join(WORLDS), read: BTreeMap::new() };
    let mut transitions = Vec::new();
    loop {
        let some = batches.by_ref().take(rayon::current_num_threads() * 4);
        let pending: Vec<_> = some.collect::<Result<_, _>>().map_err(refuse)?;
        if pending.is_empty() {
            return Ok(transitions);
        }
        let records: Vec<_> = pending.into_par_iter().flat_map_iter(|batch| batch.parse().records).collect();
        for record in records {
            let (place, mut sample) = record.map_err(refuse)?;
            trim(&mut sample);
            transitions.push(worlds.locate(place, sample)?);
        }
    }
}

/// Reads each world's file once, when a sample first names it.
struct Worlds {
    folder: PathBuf,
    read: BTreeMap<(Text, Split), Arc<World>>,
}

impl Worlds {
    fn locate(&mut self, place: Place, sample: Sample) -> Result<Transition, Error> {
        let Sample {
            id,
            world: Some(world_name),
            split: Some(split),
            trajectory: Some(trajectory),
            step: Some(step),
            action: Some(action),
            state,
            mut changes,
            ..
        } = sample
        else {
            return Err(damaged(place, "a gym's sample has a world, a split, a trajectory, a step and an action"));
        };
        let fault = |cause: String| damaged(place.clone(), cause);
        let split = Split::parse("split", &split).map_err(|error| fault(error.to_string()))?;
        if world_name.contains(std::path::is_separator) {
            return Err(fault(format!("the world {} is not the name of a file", quoted(&world_name))));
        }
        let world = self.world(&world_name, split)?;
        let action = Action::parse(&action, &world.dictionary).map_err(fault)?;
        changes.shrink_to_fit();
        Ok(Transition { place, id, world_name, world, split, trajectory, step, action, state, changes })
    }

    fn world(&mut self, name: &Text, split: Split) -> Result<Arc<World>, Error> {
        let key = (name.clone(), split);
        if let Some(world) = self.read.get(&key) {
            return Ok(world.clone());
        }
        let world = Arc::new(World::read(&world_file(&self.folder, name, split))?);
        self.read.insert(key, world.clone());
        Ok(world)
    }
}
