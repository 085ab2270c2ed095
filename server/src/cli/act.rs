//! `act`.

use std::path::PathBuf;

use cascadeboard_agent::{Agent, Method, Settings, WorldModel};
use cascadeboard_gym::{
    Gym, PredictOptions,
    agents::{AgentOptions, Observe, Strategy},
};
use cascadeboard_model::{Keyword, count, visible};
use clap::builder::PossibleValuesParser;

use super::{
    CliResult, Context, Failure,
    flags::one_of,
    language_model::{self, ModelFlags},
    output::{ImportFlags, refuse_to_replace, write_file},
    say,
};

const NONE: &str = "none";
const MODEL: &str = "model";
/// Each is a call to pay for.
const SIMULATIONS_OF_A_LANGUAGE_MODEL: usize = 20;
const OTHER_KEY: &str = "CASCADEBOARD_WORLD_MODEL_API_KEY";

fn world_models() -> impl Iterator<Item = WorldModel> {
    let built_in = cascadeboard_gym::Method::ALL.iter().copied().map(WorldModel::BuiltIn);
    built_in.chain(Method::ALL.iter().copied().map(WorldModel::Language))
}

#[derive(clap::Args)]
pub struct Args {
    /// A folder that `gym generate` wrote
    #[arg(long, value_name = "DIR")]
    gym: PathBuf,
    /// A file that `gym tasks` wrote
    #[arg(long, value_name = "FILE")]
    tasks: PathBuf,
    /// react uses no foresight, lookahead simulates actions before it takes one, and editact judges and revises each
    #[arg(long, value_parser = one_of::<Strategy>())]
    strategy: String,
    /// A predictor, as for `predict --method`. The last three call a language model
    #[arg(long, value_name = "METHOD", default_value = NONE,
        value_parser = PossibleValuesParser::new([NONE].into_iter().chain(world_models().map(WorldModel::key))))]
    world_model: String,
    /// Where the run is written, in the native format
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// What the agent is shown of an action: the tool's reply, or the audit rows too
    #[arg(long, value_parser = one_of::<Observe>(), default_value = Observe::Reply.key())]
    observe: String,
    /// Who proposes actions [default: model with --endpoint, and else planner]
    #[arg(long, value_parser = ["planner", MODEL])]
    actor: Option<String>,
    /// Who judges them under editact [default: model with --endpoint and no world model, and else foresight]
    #[arg(long, value_parser = ["foresight", MODEL])]
    judge: Option<String>,
    /// Who revises the noisy ones [default: as --judge]
    #[arg(long, value_parser = ["foresight", MODEL])]
    reviser: Option<String>,
    /// The most actions in a foreseen plan
    #[arg(long, value_name = "ACTIONS", default_value_t = AgentOptions::default().depth)]
    depth: usize,
    /// The most actions that one search simulates [default: 500, or 20 where a language model foresees]
    #[arg(long, value_name = "ACTIONS")]
    simulations: Option<usize>,
    /// Attempt a seeded draw of at most this many tasks
    #[arg(long, value_name = "TASKS")]
    limit: Option<usize>,
    #[arg(long, default_value_t = PredictOptions::default().seed)]
    seed: u64,
    /// The most queries in one simulation
    #[arg(long, value_name = "QUERIES", default_value_t = PredictOptions::default().budget)]
    budget: usize,
    /// How many actions of its own the causal predictor may try under each configuration
    #[arg(long, default_value_t = PredictOptions::default().interventions)]
    interventions: usize,
    #[command(flatten)]
    importing: ImportFlags,
    #[command(flatten)]
    model: ModelFlags,
    /// Ask the actor for JSON and offer it no tools, for a server that drops them without an error
    #[arg(long, requires = "endpoint")]
    json_actions: bool,
    #[command(flatten)]
    adviser: AdviserFlags,
}

#[derive(clap::Args)]
struct AdviserFlags {
    /// Another model than the actor's, to foresee, judge and revise
    #[arg(long, value_name = "NAME", requires = "endpoint")]
    world_model_name: Option<String>,
    /// Its server, if that is another. Its key is then read from CASCADEBOARD_WORLD_MODEL_API_KEY
    #[arg(long, value_name = "URL", requires = "world_model_name")]
    world_model_endpoint: Option<String>,
    /// Its dollars a million input and output tokens, such as 0.1,0.4
    #[arg(long, value_name = "IN,OUT", value_delimiter = ',', requires = "world_model_name")]
    world_model_prices: Vec<f64>,
}

impl AdviserFlags {
    fn settings(self, actor: &Settings) -> CliResult<Option<Settings>> {
        let Some(model) = self.world_model_name else { return Ok(None) };
        let (input_price, output_price) = match (&self.world_model_prices[..], actor.input_price) {
            (&[input, output], Some(_)) => (Some(input), Some(output)),
            ([], None) => (None, None),
            _ => {
                let help = "give --input-price, --output-price and --world-model-prices IN,OUT, or none of them";
                return Err(Failure::bad_input("the cost of two models needs the two prices of each", help));
            }
        };
        let mut settings = Settings { model, input_price, output_price, ..actor.clone() };
        if let Some(endpoint) = self.world_model_endpoint.filter(|endpoint| *endpoint != actor.endpoint) {
            // The actor's secrets go to the actor's server alone.
            let api_key = std::env::var(OTHER_KEY).ok().filter(|key| !key.is_empty());
            settings = Settings { endpoint, api_key, headers: Vec::new(), extra_body: Default::default(), ..settings };
        }
        Ok(Some(settings))
    }
}

impl Args {
    pub fn run(self, context: &Context) -> CliResult {
        let mut agent = self.agent()?;
        self.refuse_idle_flags(&agent)?;
        self.importing.check(context)?;
        let Self { limit, seed, budget, interventions, ref out, .. } = self;
        let gym = Gym::open(&self.gym)?;
        let tasks = gym.read_tasks(&self.tasks)?;
        let (built_in, language) = match agent.world_model {
            Some(WorldModel::BuiltIn(method)) => (Some(method), None),
            Some(WorldModel::Language(method)) => (None, Some(method)),
            None => (None, None),
        };
        let episodes = if agent.model_acts || agent.has_advising_model() {
            let method = language.unwrap_or(Method::Prompted);
            let settings = self.model.settings(Settings {
                method,
                out: out.clone(),
                limit,
                seed,
                budget,
                ..Settings::default()
            })?;
            agent.adviser = self.adviser.settings(&settings)?;
            language_model::run_job(context, "episode", |stop, on_progress, _| {
                cascadeboard_agent::act(&gym, &tasks, &agent, &settings, stop, on_progress)
            })?
        } else {
            let name = agent.options.run_name(built_in.map(Keyword::key));
            refuse_to_replace(out, &format!("a run of {name}"), |header| header.run_name.as_ref() == Some(&name))?;
            let predicting = PredictOptions { limit, seed, budget, interventions, ..PredictOptions::default() };
            write_file(out, |out| Ok(gym.act(&tasks, &agent.options, built_in, &predicting, out)?))?
        };
        say(format!("Wrote {} to {}", count(episodes, "episode"), visible(&out.to_string_lossy())))?;
        self.importing.import(context, out)
    }

    fn agent(&self) -> CliResult<Agent> {
        let world_model = world_models().find(|model| model.key() == self.world_model);
        let usual_simulations = match world_model {
            Some(WorldModel::Language(_)) => SIMULATIONS_OF_A_LANGUAGE_MODEL,
            _ => AgentOptions::default().simulations,
        };
        let options = AgentOptions {
            strategy: Strategy::parse("strategy", &self.strategy)?,
            observe: Observe::parse("observe", &self.observe)?,
            depth: self.depth,
            simulations: self.simulations.unwrap_or(usual_simulations),
        };
        let (has_endpoint, edits) = (self.model.endpoint.is_some(), options.strategy == Strategy::EditAct);
        let is_model = |flag: &Option<String>, default| flag.as_ref().map_or(default, |who| who == MODEL);
        let model_judges = edits && is_model(&self.judge, has_endpoint && world_model.is_none());
        Ok(Agent {
            options,
            world_model,
            interventions: self.interventions,
            model_acts: is_model(&self.actor, has_endpoint),
            model_judges,
            model_revises: edits && is_model(&self.reviser, model_judges),
            json_actions: self.json_actions,
            adviser: None,
        })
    }

    /// A role that is asked for and ignored would let a run pass for what it is not.
    fn refuse_idle_flags(&self, agent: &Agent) -> CliResult {
        let (edits, is_advised) = (agent.options.strategy == Strategy::EditAct, agent.has_advising_model());
        let an_adviser = "a language model as --world-model, --judge or --reviser";
        let flags = [
            ("--judge", self.judge.is_some() && !edits, "--strategy editact"),
            ("--reviser", self.reviser.is_some() && !edits, "--strategy editact"),
            ("--json-actions", self.json_actions && !agent.model_acts, "--actor model"),
            ("--world-model-name", self.adviser.world_model_name.is_some() && !is_advised, an_adviser),
            ("--endpoint", self.model.endpoint.is_some() && !is_advised && !agent.model_acts, an_adviser),
        ];
        flags.iter().find(|(_, is_idle, _)| *is_idle).map_or(Ok(()), |(flag, _, needs)| {
            Err(Failure::bad_input(
                format!("this agent has no use for {flag}"),
                format!("leave it out, or give {needs}"),
            ))
        })
    }
}
