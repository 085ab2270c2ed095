//! A run's first line: how it was made.

use cascadeboard_model::{Keyword, RunAbout, Tags, Task, quoted};
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Method, Settings, api::Endpoint, conversation::Script, json, questions::Plan};

const PROMPT: &str = "prompt_hash";
const SAMPLES: &str = "samples_hash";
/// The tags that must stay as they are while a run goes on, each with what a message calls it.
const FIXED: [(&str, &str); 6] = [
    (SAMPLES, "the samples' hash"),
    ("budget", "--budget"),
    (PROMPT, "the prompt's hash"),
    ("temperature", "--temperature"),
    ("max_tokens", "--max-tokens"),
    ("seed", "--seed"),
];

pub struct Header {
    pub name: String,
    pub task: Task,
    pub about: RunAbout,
}

impl Header {
    pub fn new(settings: &Settings, endpoint: &Endpoint, plan: &Plan, script: &Script) -> Self {
        let Settings { model, method, .. } = settings;
        let wording = json::text(&(&script.prompt.text, &script.schema, &script.tools));
        let tags = [
            (PROMPT, Some(format!("{:016x}", xxh3_64(wording.as_bytes())))),
            (SAMPLES, Some(format!("{:016x}", plan.fingerprint))),
            ("server", Some(endpoint.host().into())),
            ("seed", Some(settings.seed.to_string())),
            ("budget", (*method == Method::DiscoveryAgent).then(|| settings.budget.to_string())),
            ("temperature", settings.temperature.map(|it| it.to_string())),
            ("max_tokens", settings.max_tokens.map(|it| it.to_string())),
            ("input_price", settings.input_price.map(|it| it.to_string())),
            ("output_price", settings.output_price.map(|it| it.to_string())),
        ];
        let about = RunAbout {
            model: Some(model.clone()),
            method: Some(method.key().into()),
            rollout: plan.rollout,
            description: method.description().into(),
            tags: tags.into_iter().filter_map(|(key, value)| Some((key.into(), value?.into()))).collect::<Tags>(),
            ..RunAbout::default()
        };
        Self { name: format!("{model} {}", method.key()), task: plan.form.task(), about }
    }

    /// The description in a line, if a job of this crate wrote it.
    pub(super) fn read(line: &[u8]) -> Option<RunAbout> {
        #[derive(Deserialize)]
        struct Line {
            run: RunAbout,
        }
        serde_json::from_slice::<Line>(line).ok().map(|line| line.run).filter(|run| run.tags.contains_key(PROMPT))
    }

    /// The first thing that keeps this job from going on with the run `saved`.
    pub(super) fn conflict(&self, saved: &RunAbout) -> Option<String> {
        let parts = |about: &RunAbout| {
            let tags = FIXED.map(|(key, name)| (name, about.tags.get(key).map(ToString::to_string)));
            [("--model", about.model.clone()), ("--method", about.method.clone())].into_iter().chain(tags)
        };
        let ((name, was), (_, is)) = parts(saved).zip(parts(&self.about)).find(|(was, is)| was != is)?;
        let [was, is] = [was, is].map(|value| value.map_or("not set".into(), |value| quoted(&value)));
        Some(format!("{name} was {was}, and is now {is}"))
    }
}
