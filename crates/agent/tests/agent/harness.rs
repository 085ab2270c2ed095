//! A job in a scratch folder, and its run as an import reads it.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, atomic::AtomicBool},
};

use cascadeboard_agent::*;
use cascadeboard_formats::{Input, Options, Reading, read_predictions, read_samples};
use cascadeboard_gym::{GenerateOptions, Gym, generate};
use cascadeboard_model::{Prediction, RunAbout, Sample, Task};
pub use cascadeboard_testing::{in_repository, shared};
use serde_json::Value;
use tempfile::TempDir;

use crate::mock::Mock;

pub const KEY: &str = "sk-made-up/for-tests-0123456789";

pub struct Job {
    pub subject: Subject,
    pub settings: Settings,
    pub stop: Arc<AtomicBool>,
    pub notices: Mutex<String>,
    scratch: TempDir,
}

fn records<T>(reading: Reading<T>) -> Vec<T> {
    reading.batches.flat_map(|pending| pending.unwrap().parse().records).map(|record| record.unwrap().1).collect()
}

pub fn samples_in(path: &Path) -> Vec<Sample> {
    records(read_samples(&Input::at(path), &Options::default()).unwrap())
}

impl Job {
    /// Four trajectories of five steps in the example shop.
    pub fn shop() -> Self {
        Self::shop_from_seed(1)
    }

    pub fn shop_from_seed(seed: u64) -> Self {
        let (scratch, from) = (tempfile::tempdir().unwrap(), Some(in_repository("examples/gym/worlds")));
        generate(scratch.path(), &GenerateOptions { seed, transitions: 20, from, ..Default::default() }).unwrap();
        Self::new(Subject::Gym(Gym::open(scratch.path()).unwrap()), scratch)
    }

    pub fn benchmark(task: Task, lines: &[Value]) -> Self {
        let file = tempfile::NamedTempFile::new().unwrap();
        let line = |line: &Value| {
            let mut line = line.clone();
            line.as_object_mut().unwrap().entry("changes").or_insert(Value::Array(Vec::new()));
            format!("{line}\n")
        };
        fs::write(&file, lines.iter().map(line).collect::<String>()).unwrap();
        let mut samples = samples_in(file.path());
        samples.iter_mut().for_each(|sample| sample.read_as(task));
        Self::of_samples(task, samples)
    }

    pub fn of_samples(task: Task, samples: Vec<Sample>) -> Self {
        Self::new(
            Subject::Benchmark { name: "mine".into(), task, samples, configuration: None },
            tempfile::tempdir().unwrap(),
        )
    }

    fn new(subject: Subject, scratch: TempDir) -> Self {
        let settings = Settings {
            model: "tiny".into(),
            api_key: Some(KEY.into()),
            out: scratch.path().join("run.jsonl"),
            concurrency: 1,
            ..Settings::default()
        };
        Self { subject, settings, stop: Arc::default(), notices: Mutex::default(), scratch }
    }

    pub fn with(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(&mut self.settings);
        self
    }

    /// A call then costs a dollar.
    pub fn priced(self) -> Self {
        self.with(|it| (it.input_price, it.output_price) = (Some(500.0), Some(5000.0)))
    }

    pub fn agent(self, budget: usize) -> Self {
        self.with(|it| (it.method, it.budget) = (Method::DiscoveryAgent, budget))
    }

    pub fn with_prompt(self, name: &str, text: &str) -> Self {
        let folder = self.path("prompts");
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(name), text).unwrap();
        self.with(|it| it.prompts = Some(folder))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn try_at(&self, endpoint: &str) -> Result<JobSummary, Error> {
        let settings = Settings { endpoint: endpoint.into(), ..self.settings.clone() };
        predict(&self.subject, &settings, &self.stop, &|_| (), &|notice| {
            self.notices.lock().unwrap().extend([notice, "\n"])
        })
    }

    pub fn run(&self, mock: &Mock) -> JobSummary {
        self.try_at(&mock.endpoint()).unwrap()
    }

    pub fn fail(&self, mock: &Mock) -> Error {
        self.try_at(&mock.endpoint()).unwrap_err()
    }

    pub fn text(&self) -> String {
        fs::read_to_string(&self.settings.out).unwrap()
    }

    pub fn about(&self) -> RunAbout {
        self.reading().header.run
    }

    pub fn predictions(&self) -> Vec<Prediction> {
        records(self.reading())
    }

    pub fn ids(&self) -> Vec<String> {
        self.predictions().iter().map(|prediction| prediction.id.to_string()).collect()
    }

    /// The gym's samples, in the order in which one thread asks them.
    pub fn truth(&self) -> Vec<Sample> {
        samples_in(&self.path("benchmark.jsonl"))
    }

    fn reading(&self) -> Reading<Prediction> {
        read_predictions(&Input::at(&self.settings.out), &Options::default()).unwrap()
    }
}

#[track_caller]
pub fn assert_says(error: &Error, phrase: &str) {
    let message = format!("{error}\n{}", error.help().unwrap());
    assert!(message.contains(phrase), "{phrase:?} is not in:\n{message}");
}
