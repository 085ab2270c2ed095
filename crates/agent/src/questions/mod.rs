//! The questions for the model. Only this module sees the samples' truth, and it passes none of it on.

mod benchmark;
mod gym;
mod shown;

use cascadeboard_gym::{Gym, Instance};
use cascadeboard_model::{Prediction, Rollout, Sample, Task, Text};

use crate::{Error, Settings, answer::AnswerForm, prompts::PromptValues};

pub enum Subject {
    Gym(Gym),
    Benchmark { name: String, task: Task, samples: Vec<Sample> },
}

pub struct Question<'s> {
    pub values: PromptValues,
    /// For a model that may query the world.
    pub instance: Option<Instance<'s>>,
}

/// Samples that are asked in order, since each may build on the predictions before it.
pub trait Sequence<'s>: Send {
    /// The ids of the samples that are still to be asked.
    fn ids(&self) -> Vec<Text>;

    fn question(&self) -> Option<Question<'s>>;

    fn advance(&mut self, prediction: &Prediction);
}

pub struct Plan<'s> {
    pub prompt_file: &'static str,
    pub placeholders: &'static [&'static str],
    pub form: AnswerForm,
    pub rollout: Option<Rollout>,
    /// Tells this subject from another whose samples have the same ids, whatever the limit.
    pub fingerprint: u64,
    pub sequences: Vec<Box<dyn Sequence<'s> + 's>>,
}

impl Subject {
    pub(crate) fn plan(&self, settings: &Settings) -> Result<Plan<'_>, Error> {
        match self {
            Self::Gym(gym) => gym::plan(gym, settings),
            Self::Benchmark { name, task, samples } => benchmark::plan(name, *task, samples, settings),
        }
    }
}
