//! A run's first line: how it was made.

use std::io::{self, Write};

use cascadeboard_formats::native::write_run_header_for;
use cascadeboard_model::{
    InstanceConfiguration, Keyword, Rollout, RunAbout, Tags, Task, episode::WORLD_MODEL_TAG, quoted,
};
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Method, Settings, api::Endpoint, json, questions::Plan};

const PROMPT: &str = "prompt_hash";
const SAMPLES: &str = "samples_hash";
/// A hash, since a gateway may take a secret in the body.
const EXTRA_BODY: &str = "extra_body_hash";
const PRICES: [&str; 2] = ["input_price", "output_price"];
/// The tags that must not change when a run is resumed, each with its name in messages.
const FIXED: [(&str, &str); 21] = [
    (WORLD_MODEL_TAG, "--world-model"),
    ("world_model_name", "the model that foresees or judges"),
    ("world_model_prices", "--world-model-prices"),
    ("actor", "--actor"),
    ("judge", "--judge"),
    ("reviser", "--reviser"),
    ("actions", "the form of actions"),
    ("observe", "--observe"),
    ("depth", "--depth"),
    ("simulations", "--simulations"),
    ("interventions", "--interventions"),
    (InstanceConfiguration::RUN_TAG, "the source of the configuration"),
    (SAMPLES, "the samples' hash"),
    ("rules_size", "--rules-size"),
    ("budget", "--budget"),
    (PROMPT, "the prompt's hash"),
    ("temperature", "--temperature"),
    ("max_tokens", "--max-tokens"),
    ("reasoning_effort", "--reasoning-effort"),
    (EXTRA_BODY, "the hash of --extra-body"),
    ("seed", "--seed"),
];

#[derive(Deserialize)]
pub struct Header {
    #[serde(default)]
    name: String,
    #[serde(default)]
    task: Task,
    #[serde(flatten)]
    about: RunAbout,
}

impl Header {
    /// `wording` is all that is sent whatever the sample, and `fingerprint` tells these samples from any others.
    pub fn new(
        name: String,
        task: Task,
        mut about: RunAbout,
        (settings, endpoint): (&Settings, &Endpoint),
        wording: &str,
        fingerprint: u64,
    ) -> Self {
        let hash = |text: &str| format!("{:016x}", xxh3_64(text.as_bytes()));
        about.tags.extend(tags([
            (PROMPT, Some(hash(wording))),
            (SAMPLES, Some(format!("{fingerprint:016x}"))),
            ("endpoint", Some(endpoint.host().into())),
            ("seed", Some(settings.seed.to_string())),
            ("budget", (settings.method == Method::DiscoveryAgent).then(|| settings.budget.to_string())),
            ("temperature", settings.temperature.map(|it| it.to_string())),
            ("max_tokens", settings.max_tokens.map(|it| it.to_string())),
            ("reasoning_effort", settings.reasoning_effort.clone()),
            (EXTRA_BODY, (!settings.extra_body.is_empty()).then(|| hash(&json::text(&settings.extra_body)))),
            (PRICES[0], settings.input_price.map(|it| it.to_string())),
            (PRICES[1], settings.output_price.map(|it| it.to_string())),
        ]));
        Self { name, task, about }
    }

    pub fn of_predictor(settings: &Settings, endpoint: &Endpoint, plan: &Plan, wording: &str) -> Self {
        let Settings { model, method, .. } = settings;
        let selects_rules = plan.configuration.is_some() && *method == Method::PromptedRules;
        let description =
            if plan.configuration.is_some() { method.description_on_an_instance() } else { method.description() };
        let about = RunAbout {
            model: Some(model.clone()),
            method: Some(method.key().into()),
            rollout: plan.rollout,
            description: description.into(),
            tags: tags([
                (InstanceConfiguration::RUN_TAG, plan.configuration.map(|source| source.name().into())),
                ("rules_size", selects_rules.then(|| settings.rules_size.to_string())),
            ]),
            ..RunAbout::default()
        };
        let name = Rollout::name_of_run(&format!("{model} {}", method.key()), settings.rollout, method.usual_rollout());
        Self::new(name, plan.form.task(), about, (settings, endpoint), wording, plan.fingerprint)
    }

    /// `None` unless a job of this crate wrote the line.
    pub(super) fn read(line: &[u8]) -> Option<Self> {
        #[derive(Deserialize)]
        struct Line {
            run: Header,
        }
        serde_json::from_slice::<Line>(line).ok().map(|line| line.run).filter(|run| run.about.tags.contains_key(PROMPT))
    }

    pub(super) fn write(&self, out: &mut impl Write) -> io::Result<()> {
        write_run_header_for(out, &self.name, self.task, &self.about)
    }

    /// `saved` with this job's prices, if it has prices and they are new.
    pub(super) fn repriced(&self, mut saved: Self) -> Option<Self> {
        let mut prices = self.about.tags.clone();
        prices.retain(|key, price| PRICES.contains(&key.as_str()) && saved.about.tags.get(key) != Some(price));
        let is_new = !prices.is_empty();
        saved.about.tags.extend(prices);
        is_new.then_some(saved)
    }

    /// The first difference that keeps this job from resuming the run `saved`.
    pub(super) fn conflict(&self, saved: &Self) -> Option<String> {
        let method_flag = if self.about.tags.contains_key(WORLD_MODEL_TAG) { "--strategy" } else { "--method" };
        let parts = |about: &RunAbout| {
            let tags = FIXED.map(|(key, name)| (name, about.tags.get(key).map(ToString::to_string)));
            let rollout = ("--rollout", about.rollout.map(|rollout| rollout.key().to_owned()));
            [("--model", about.model.clone()), (method_flag, about.method.clone())]
                .into_iter()
                .chain(tags)
                .chain([rollout])
        };
        let ((name, was), (_, is)) = parts(&saved.about).zip(parts(&self.about)).find(|(was, is)| was != is)?;
        let [was, is] = [was, is].map(|value| value.map_or("not set".into(), |value| quoted(&value)));
        Some(format!("{name} was {was}, and is now {is}"))
    }
}

/// Those that have a value.
pub fn tags<const N: usize>(all: [(&str, Option<String>); N]) -> Tags {
    all.into_iter().filter_map(|(key, value)| Some((key.into(), value?.into()))).collect()
}
