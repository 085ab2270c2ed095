//! A generated gym, read back from its folder.

use std::{
    path::{Path, PathBuf},
    sync::OnceLock,
};

use cascadeboard_model::Text;
use indexmap::IndexMap;

use crate::{
    Error,
    folder::{BENCHMARK, TRAINING},
    predictors::Learner,
    transition::{SplitWorld, Transition, damaged, read_transitions},
};

pub struct Gym {
    dir: PathBuf,
    /// Each with its steps in order.
    pub(crate) trajectories: Vec<Vec<Transition>>,
    /// Fitted on first use, and shared by the methods that learn.
    pub(crate) learner: OnceLock<Learner>,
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

    /// Each world once for each split that has samples of it, in the benchmark's order.
    pub(crate) fn split_worlds(&self) -> Vec<SplitWorld> {
        let worlds = self.trajectories.iter().map(|steps| steps[0].split_world());
        worlds.map(|one| ((one.name.clone(), one.split), one)).collect::<IndexMap<_, _>>().into_values().collect()
    }

    pub(crate) fn training(&self) -> Result<Vec<Transition>, Error> {
        read_transitions(&self.dir, TRAINING, |_| ())
    }
}
