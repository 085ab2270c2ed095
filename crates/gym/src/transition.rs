//! Reads a gym's samples, each with its world.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use cascadeboard_formats::{Format, Input, LocatedError, Options, Place, read_samples};
use cascadeboard_model::{Change, Json, Keyword, Sample, Text, quoted};
use rayon::prelude::*;

use crate::{
    Action, Error, Split,
    folder::{WORLDS, world_file},
    world::World,
};

const REGENERATE: &str = "make the gym anew with `cascadeboard gym generate --out DIR`, and give that DIR to --gym";

/// A world, under the configuration that it has in one split.
#[derive(Clone)]
pub(crate) struct SplitWorld {
    pub name: Text,
    pub split: Split,
    pub world: Arc<World>,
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

impl Transition {
    pub fn split_world(&self) -> SplitWorld {
        SplitWorld { name: self.world_name.clone(), split: self.split, world: self.world.clone() }
    }
}

pub(crate) fn damaged(place: Place, cause: impl Into<String>) -> Error {
    LocatedError::new(place, cause).with_help(REGENERATE).into()
}

pub(crate) fn read_transitions(dir: &Path, file: &str, trim: fn(&mut Sample)) -> Result<Vec<Transition>, Error> {
    let path = dir.join(file);
    if !path.is_file() {
        return Err(Error::in_file(dir, format!("this is not a gym: it has no {file}"), REGENERATE));
    }
    let refuse = |error: LocatedError| damaged(error.place, error.cause);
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
        let invalid = |cause: String| damaged(place.clone(), cause);
        let split = Split::parse("split", &split).map_err(|error| invalid(error.to_string()))?;
        if world_name.contains(std::path::is_separator) {
            return Err(invalid(format!("the world {} is not the name of a file", quoted(&world_name))));
        }
        let world = self.world(&world_name, split)?;
        let action = Action::parse(&action, &world.dictionary).map_err(invalid)?;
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
