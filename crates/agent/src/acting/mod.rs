//! A job in which an agent attempts a gym's tasks, with a language model in one or more of its roles.

mod export;
mod roles;
mod transcript;

use std::sync::atomic::AtomicBool;

use cascadeboard_gym::{
    Gym, PredictOptions,
    agents::{AgentOptions, AgentTask, Roles, Strategy, draw_tasks},
};
use cascadeboard_model::{Keyword, RunAbout, Tags, Task};
pub use export::{ExportedEpisodes, export_episodes};
use xxhash_rust::xxh3::xxh3_64;

use self::roles::{Models, RolePrompts};
use crate::{
    Error, JobSummary, Method, Progress, Settings,
    api::{Client, Endpoint},
    job::Job,
    json,
    saved::{Header, tags},
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum WorldModel {
    BuiltIn(cascadeboard_gym::Method),
    Language(Method),
}

impl WorldModel {
    pub fn key(self) -> &'static str {
        match self {
            Self::BuiltIn(method) => method.key(),
            Self::Language(method) => method.key(),
        }
    }
}

/// Which parts of an agent are language models. The others are the built-in planner and its foresight.
#[derive(Debug, Clone)]
pub struct Agent {
    pub options: AgentOptions,
    pub world_model: Option<WorldModel>,
    /// For `causal`.
    pub interventions: usize,
    pub model_acts: bool,
    pub model_judges: bool,
    pub model_revises: bool,
    /// Asks the actor for JSON, and offers it no tools.
    pub json_actions: bool,
    /// The model that foresees, judges and revises, if that is not the actor's.
    pub adviser: Option<Settings>,
}

impl Agent {
    /// Whether a language model foresees, judges or revises.
    pub fn has_advising_model(&self) -> bool {
        matches!(self.world_model, Some(WorldModel::Language(_))) || self.model_judges || self.model_revises
    }

    fn name(&self, actor: &Settings, adviser: &Settings) -> String {
        let name = self.options.run_name(self.world_model.map(WorldModel::key));
        let name = if self.model_acts { format!("{} {name}", actor.model) } else { name };
        let is_named = self.model_acts && adviser.model == actor.model;
        let name = if self.has_advising_model() && !is_named { format!("{name} with {}", adviser.model) } else { name };
        if self.is_corrected_by_the_planner() { format!("{name} + planner") } else { name }
    }

    /// The planner can solve a task by itself, so the score of such an agent is not its language model's.
    fn is_corrected_by_the_planner(&self) -> bool {
        self.model_acts && self.options.strategy == Strategy::EditAct && !self.model_revises
    }

    fn about(&self, actor: &Settings, adviser: &Settings, mut own: Tags) -> RunAbout {
        let edits = self.options.strategy == Strategy::EditAct;
        let either = |is_model, other: &str| if is_model { "model" } else { other }.to_owned();
        let prices = self.adviser.as_ref().and_then(|adviser| adviser.input_price.zip(adviser.output_price));
        own.extend(tags([
            ("actor", Some(either(self.model_acts, "planner"))),
            ("judge", edits.then(|| either(self.model_judges, "foresight"))),
            ("reviser", edits.then(|| either(self.model_revises, "foresight"))),
            ("actions", self.model_acts.then(|| if self.json_actions { "json" } else { "tools" }.into())),
            ("world_model_name", self.has_advising_model().then(|| adviser.model.clone())),
            ("world_model_prices", prices.map(|(input, output)| format!("{input},{output}"))),
        ]));
        let mut about =
            self.options.about(self.model_acts.then_some(&actor.model), self.world_model.map(WorldModel::key), own);
        if self.is_corrected_by_the_planner() {
            about.description += " The built-in planner writes the revisions, and can solve a task by itself.";
        }
        about
    }
}

/// Writes or resumes the run at `settings.out`, until it is whole or `stop` is set. `settings.method` is that of a
/// language model as the world model.
pub fn act(
    gym: &Gym,
    tasks: &[AgentTask],
    agent: &Agent,
    settings: &Settings,
    stop: &AtomicBool,
    on_progress: &(dyn Fn(&Progress) + Sync),
) -> Result<JobSummary, Error> {
    let endpoint = Endpoint::new(settings)?;
    let other_endpoint = agent.adviser.as_ref().map(Endpoint::new).transpose()?;
    let adviser = agent.adviser.as_ref().unwrap_or(settings);
    [settings, adviser].into_iter().try_for_each(Settings::check)?;
    agent.options.check()?;
    let prompts = RolePrompts::load(agent, settings)?;
    let &Settings { limit, seed, budget, .. } = settings;
    let drawn = draw_tasks(tasks, limit, seed);
    let predicting = PredictOptions { seed, budget, interventions: agent.interventions, ..PredictOptions::default() };
    let (built_in, own_tags) = match agent.world_model {
        Some(WorldModel::BuiltIn(method)) => {
            (Some(gym.world_model(method, &predicting, &drawn)?), method.tags(&predicting))
        }
        _ => (None, Tags::new()),
    };

    let fingerprints: Vec<_> = tasks.iter().map(|task| (task.id(), task.fingerprint())).collect();
    let header = Header::new(
        agent.name(settings, adviser),
        Task::Outcome,
        agent.about(settings, adviser, own_tags),
        (settings, &endpoint),
        &prompts.wording(),
        xxh3_64(json::text(&fingerprints).as_bytes()),
    );
    let ids = drawn.iter().map(|task| task.id().clone()).collect();
    Job::run(settings, &header, &ids, stop, on_progress, |job| {
        let actor = &Client::new(&endpoint, settings, job.supervisor);
        let other = other_endpoint.as_ref().map(|endpoint| Client::new(endpoint, adviser, job.supervisor));
        let models =
            Models { agent, settings, prompts: &prompts, actor, adviser: other.as_ref().unwrap_or(actor), job };
        let open = drawn.into_iter().filter(|task| !job.earlier.answers.contains_key(task.id()));
        job.in_parallel(open.collect(), |task| {
            let roles = Roles { world_model: built_in.as_ref().map(|predict| predict as _), ..Roles::default() };
            job.save(&models.play(task, roles)?)
        });
    })
}
