//! `predict`.

use std::{
    io::BufWriter,
    path::{Path, PathBuf},
};

use cascadeboard_agent::{ConfigurationSource, Settings, Subject};
use cascadeboard_board::Error;
use cascadeboard_formats::{Input, Options, read_samples};
use cascadeboard_gym::{Gym, PredictOptions, predict_held_out};
use cascadeboard_model::{InstanceConfiguration, Json, Keyword, Params, Rollout, Sample, Task, count, quoted, visible};
use clap::builder::PossibleValuesParser;

use super::{
    CliResult, Client, Context, Failure,
    flags::one_of,
    language_model::{self, ModelFlags},
    output::{ImportFlags, refuse_to_replace, write_file},
    say,
};

fn methods() -> PossibleValuesParser {
    let built_in = cascadeboard_gym::Method::ALL.iter().map(|method| method.key());
    PossibleValuesParser::new(built_in.chain(cascadeboard_agent::Method::ALL.iter().map(|method| method.key())))
}

#[derive(clap::Args)]
pub struct Args {
    /// A folder that `gym generate` wrote
    #[arg(long, value_name = "DIR", required_unless_present = "benchmark", conflicts_with = "benchmark")]
    gym: Option<PathBuf>,
    /// An imported benchmark, for `learned` and the language models. On it, prompted-rules and discovery-agent send the
    /// instance's rule scripts to the model's endpoint
    #[arg(long, value_name = "NAME")]
    benchmark: Option<String>,
    /// The last three call a language model
    #[arg(long, value_parser = methods())]
    method: String,
    /// The split of --benchmark that `learned` is fitted on. It predicts the other samples [default: train]
    #[arg(long, value_name = "SPLIT", conflicts_with = "gym")]
    train_split: Option<String>,
    /// Predict only this split of --benchmark; repeat it [default: all]
    #[arg(long, conflicts_with = "gym")]
    split: Vec<String>,
    /// Where the run is written, in the native format
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Predict a seeded draw of whole trajectories, with at most this many samples
    #[arg(long, value_name = "SAMPLES")]
    limit: Option<usize>,
    #[arg(long, default_value_t = PredictOptions::default().seed)]
    seed: u64,
    /// The most queries in one step
    #[arg(long, value_name = "QUERIES", default_value_t = PredictOptions::default().budget)]
    budget: usize,
    /// How many actions of its own the causal predictor may try under each configuration
    #[arg(long, default_value_t = PredictOptions::default().interventions)]
    interventions: usize,
    /// Whether each step starts from the predictor's own last state, or the true one [default: free, but a method's
    /// queries read the true records]
    #[arg(long, value_parser = one_of::<Rollout>(), conflicts_with = "benchmark")]
    rollout: Option<String>,
    #[command(flatten)]
    importing: ImportFlags,
    #[command(flatten)]
    model: ModelFlags,
    /// Read rules from this ServiceNow instance, in place of the benchmark's saved configuration. Its rule scripts are
    /// sent to the model's endpoint. The credentials are those of `servicenow pull`
    #[arg(long, value_name = "URL", conflicts_with = "gym")]
    instance: Option<String>,
    /// The most configuration in one prompt of prompted-rules, on an imported benchmark
    #[arg(long, value_name = "CHARACTERS", default_value_t = Settings::default().rules_size, conflicts_with = "gym")]
    rules_size: usize,
}

impl Args {
    pub fn run(self, context: &Context) -> CliResult {
        let Self { limit, budget, seed, interventions, .. } = self;
        let rollout = self.rollout.as_deref().map(|rollout| Rollout::parse("rollout", rollout)).transpose()?;
        self.refuse_idle_flags()?;
        let options = PredictOptions { limit, budget, seed, interventions, rollout, timed: false };
        self.importing.check(context)?;
        let predictions = match (cascadeboard_agent::Method::parse("method", &self.method), &self.gym) {
            (Ok(method), gym) => {
                let live =
                    self.instance.as_deref().map(|url| ConfigurationSource::live(url, |wait| eprintln!("{wait}")));
                let live = live.transpose()?;
                let settings = self.model.settings(Settings {
                    method,
                    out: self.out.clone(),
                    limit,
                    splits: self.split.clone(),
                    seed,
                    budget,
                    rollout,
                    rules_size: self.rules_size,
                    ..Settings::default()
                })?;
                let subject = match gym {
                    Some(gym) => Subject::Gym(Gym::open(gym)?),
                    None => {
                        let Exported { name, task, samples, configuration } =
                            export(&context.client()?, &self.benchmark.unwrap_or_default(), &self.split)?;
                        let configuration = live.or(configuration.map(ConfigurationSource::Saved));
                        Subject::Benchmark { name, task, samples, configuration }
                    }
                };
                language_model::run_job(context, "sample", |stop, on_progress, on_notice| {
                    cascadeboard_agent::predict(&subject, &settings, stop, on_progress, on_notice)
                })?
            }
            (Err(_), Some(gym)) if self.model.endpoint.is_none() => {
                let (gym, method) = (Gym::open(gym)?, cascadeboard_gym::Method::parse("method", &self.method)?);
                refuse_other_method(&self.out, &self.method)?;
                write_file(&self.out, |out| Ok(gym.predict(method, &options, out)?))?
            }
            (Err(_), None) if self.is_learned() && self.model.endpoint.is_none() => {
                refuse_other_method(&self.out, &self.method)?;
                let benchmark = export(&context.client()?, &self.benchmark.unwrap_or_default(), &self.split)?;
                learn(benchmark, self.train_split.as_deref(), &self.split, &options, &self.out)?
            }
            (Err(_), _) if self.is_learned() => {
                return Err(Failure::bad_input("learned calls no model", "leave out --endpoint and --model"));
            }
            (Err(_), _) => {
                let message = format!("{} is one of the gym's own predictors, and calls no model", self.method);
                return Err(Failure::bad_input(
                    message,
                    "give it --gym and no --endpoint, or choose --method learned or prompted",
                ));
            }
        };
        say(format!("Wrote {} to {}", count(predictions, "prediction"), visible(&self.out.to_string_lossy())))?;
        self.importing.import(context, &self.out)
    }

    fn is_learned(&self) -> bool {
        self.method == cascadeboard_gym::Method::Learned.key()
    }

    /// A flag that is ignored would let a run pass for what it is not.
    fn refuse_idle_flags(&self) -> CliResult {
        use cascadeboard_agent::Method::{DiscoveryAgent, PromptedRules};
        let reads_rules = [PromptedRules.key(), DiscoveryAgent.key()].contains(&self.method.as_str());
        let (flag, methods) = match (&self.train_split, &self.instance) {
            (Some(_), _) if !self.is_learned() => ("--train-split", "learned"),
            (_, Some(_)) if !reads_rules => ("--instance", "prompted-rules or discovery-agent"),
            _ => return Ok(()),
        };
        Err(Failure::bad_input(
            format!("{} has no use for {flag}", self.method),
            format!("leave it out, or use {methods}"),
        ))
    }
}

/// An imported benchmark, as its export gives it.
struct Exported {
    name: String,
    task: Task,
    samples: Vec<Sample>,
    configuration: Option<Json>,
}

/// Fails if it lacks one of `splits`.
fn export(client: &Client, name: &str, splits: &[String]) -> CliResult<Exported> {
    let (benchmark, file) = (client.benchmark(name)?, tempfile::NamedTempFile::new().map_err(Error::temporary_file)?);
    let path = format!("/benchmarks/{}/export", benchmark.slug);
    client.send(axum::http::Method::GET, &path, &Params::default(), None, &mut BufWriter::new(file.as_file()))?;
    let options = Options { max_bytes: u64::MAX, ..Options::default() };
    let mut reading = read_samples(&Input::at(file.path()), &options).map_err(Error::from)?;
    let configuration = reading.header.benchmark.extra.remove(InstanceConfiguration::KEY);
    let mut samples = Vec::with_capacity(benchmark.samples);
    for batch in reading.batches {
        for record in batch.map_err(Error::from)?.parse().records {
            samples.push(record.map_err(Error::from)?.1);
        }
    }
    let known = Sample::splits(&samples);
    if let Some(unknown) = splits.iter().find(|split| !known.contains(split.as_str())) {
        let known = known.into_iter().map(quoted).collect::<Vec<_>>().join(", ");
        let help = if known.is_empty() { "leave out --split".into() } else { format!("give --split one of {known}") };
        return Err(Failure::bad_input(format!("the benchmark has no split {}", quoted(unknown)), help));
    }
    Ok(Exported { name: benchmark.name, task: benchmark.task, samples, configuration })
}

/// Returns how many predictions the run has.
fn learn(
    benchmark: Exported,
    train_split: Option<&str>,
    splits: &[String],
    options: &PredictOptions,
    out: &Path,
) -> CliResult<usize> {
    let Exported { name, task, samples, .. } = benchmark;
    if task != Task::Cascade {
        let message =
            format!("learned predicts changes, and the benchmark {} has the {} task", quoted(&name), task.key());
        return Err(Failure::bad_input(message, "choose a benchmark of the cascade task"));
    }
    let held_out = write_file(out, |out| Ok(predict_held_out(samples, train_split, splits, options, out)?))?;
    let (trained_on, split) = (count(held_out.trained_on, "sample"), quoted(&held_out.train_split));
    eprintln!("Fitted on the {trained_on} of the split {split}, which the run leaves out.");
    if held_out.unseen_tools > 0 {
        eprintln!(
            "warning: that split has no action like that of {} to predict",
            count(held_out.unseen_tools, "sample")
        );
    }
    Ok(held_out.predictions)
}

/// An earlier run of the same built-in method costs nothing to make again.
fn refuse_other_method(out: &Path, method: &str) -> CliResult {
    refuse_to_replace(out, &format!("a run of {method}"), |header| header.run.method.as_deref() == Some(method))
}
