//! The questions for the model. Only this module sees the samples' truth, and it passes none of it on.

mod benchmark;
mod configured;
pub mod gym;
mod shown;

use cascadeboard_gym::Gym;
use cascadeboard_model::{Extra, Json, Prediction, Rollout, Sample, Task, Text};

use crate::{ConfigurationSource, Error, OnNotice, Settings, answer::AnswerForm, prompts::PromptValues};

pub enum Subject {
    Gym(Gym),
    Benchmark { name: String, task: Task, samples: Vec<Sample>, configuration: Option<ConfigurationSource> },
}

#[derive(Default)]
pub struct Question<'s> {
    pub values: PromptValues,
    /// For a model that may query the world.
    pub instance: Option<Box<dyn QueryTool + 's>>,
    /// For the prediction's line.
    pub extra: Extra,
}

/// What an agent queries during one step.
pub trait QueryTool {
    fn queries_left(&self) -> usize;

    /// A bad query costs one too, and its reply says what to mend. An error ends the job.
    fn query(&mut self, input: &str) -> Result<Json, Error>;

    fn trace(&self) -> Json;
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
    /// Of an imported benchmark, if the method reads it.
    pub configuration: Option<&'s ConfigurationSource>,
    /// Tells this subject from another whose samples have the same ids, whatever the limit.
    pub fingerprint: u64,
    pub sequences: Vec<Box<dyn Sequence<'s> + 's>>,
}

impl Subject {
    pub(crate) fn plan<'s>(&'s self, settings: &Settings, on_notice: OnNotice<'s>) -> Result<Plan<'s>, Error> {
        match self {
            Self::Gym(gym) => gym::plan(gym, settings),
            Self::Benchmark { name, task, samples, configuration } => {
                benchmark::plan(name, *task, samples, configuration.as_ref(), settings, on_notice)
            }
        }
    }
}
