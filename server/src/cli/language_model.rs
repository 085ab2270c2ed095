//! What `predict` and `act` share when they call a language model: the flags, the progress bar and the ending.

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use cascadeboard_agent::{Ending, JobSummary, OnNotice, Progress, Settings, is_azure};
use cascadeboard_model::{count, with_commas};
use cascadeboard_present::words::amount;
use indicatif::{ProgressBar, ProgressStyle};

use super::{CliResult, Context, Failure};

const AZURE_KEY: &str = "AZURE_OPENAI_API_KEY";
/// The first that is set holds the API key. Azure's counts only for an endpoint of Azure's.
const KEY_VARIABLES: [&str; 3] = ["CASCADEBOARD_API_KEY", AZURE_KEY, "OPENAI_API_KEY"];

#[derive(clap::Args)]
#[command(
    next_help_heading = "Language models (the key is read from CASCADEBOARD_API_KEY, or else AZURE_OPENAI_API_KEY for Azure, or OPENAI_API_KEY)"
)]
pub struct ModelFlags {
    /// The base URL of an OpenAI-compatible API, such as http://127.0.0.1:8080/v1
    #[arg(long, value_name = "URL", requires = "model")]
    pub endpoint: Option<String>,
    #[arg(long, value_name = "NAME", requires = "endpoint")]
    model: Option<String>,
    /// The most calls under way at once
    #[arg(long, value_name = "CALLS", default_value_t = Settings::default().concurrency)]
    concurrency: usize,
    /// Stop once the whole run has cost this much
    #[arg(long, value_name = "DOLLARS")]
    max_cost: Option<f64>,
    /// Dollars a million input tokens
    #[arg(long, value_name = "DOLLARS")]
    input_price: Option<f64>,
    /// Dollars a million output tokens
    #[arg(long, value_name = "DOLLARS")]
    output_price: Option<f64>,
    /// [default: the server's]
    #[arg(long)]
    temperature: Option<f64>,
    /// For one reply [default: the server's]
    #[arg(long, value_name = "TOKENS")]
    max_tokens: Option<u32>,
    /// How hard a reasoning model thinks, such as none, low or high [default: the server's]
    #[arg(long, value_name = "LEVEL")]
    reasoning_effort: Option<String>,
    /// A JSON object whose keys are added to every request
    #[arg(long, value_name = "JSON")]
    extra_body: Option<String>,
    /// A header for every request to the endpoint. Its value is never saved or shown. May be repeated
    #[arg(long, value_name = "NAME: VALUE")]
    header: Vec<String>,
    /// For one request
    #[arg(long, value_name = "SECONDS", default_value_t = Settings::default().timeout.as_secs())]
    timeout: u64,
    /// A folder whose files replace the built-in prompts, which `cascadeboard prompts` writes out
    #[arg(long, value_name = "DIR")]
    prompts: Option<PathBuf>,
}

impl ModelFlags {
    /// `rest` has what the gym's own predictors take too.
    pub fn settings(self, rest: Settings) -> CliResult<Settings> {
        let Some((endpoint, model)) = self.endpoint.zip(self.model) else {
            let help = "give --endpoint, the base URL of an OpenAI-compatible API, and --model";
            return Err(Failure::bad_input("this calls a language model, and there is no default host", help));
        };
        // The error does not quote the text, which may hold a secret.
        let extra_body = serde_json::from_str(self.extra_body.as_deref().unwrap_or("{}"))
            .map_err(|_| Failure::bad_input("--extra-body is not a JSON object", r#"write it as '{"top_p": 0.9}'"#))?;
        let mut variables = KEY_VARIABLES.iter().filter(|name| **name != AZURE_KEY || is_azure(&endpoint));
        let api_key = variables.find_map(|name| std::env::var(name).ok().filter(|key| !key.is_empty()));
        Ok(Settings {
            endpoint,
            model,
            api_key,
            headers: self.header,
            reasoning_effort: self.reasoning_effort,
            extra_body,
            concurrency: self.concurrency,
            max_cost: self.max_cost,
            input_price: self.input_price,
            output_price: self.output_price,
            temperature: self.temperature,
            max_tokens: self.max_tokens,
            timeout: Duration::from_secs(self.timeout),
            prompts: self.prompts,
            ..rest
        })
    }
}

/// Returns how many lines the run has, each of one `noun`. A job that ends early is a failure, so that a script does not go on.
pub fn run_job(
    context: &Context,
    noun: &str,
    job: impl FnOnce(&AtomicBool, &(dyn Fn(&Progress) + Sync), OnNotice) -> Result<JobSummary, cascadeboard_agent::Error>,
) -> CliResult<usize> {
    let style = ProgressStyle::with_template("asking {wide_bar} {human_pos}/{human_len} {msg} {eta}")
        .map_err(Failure::other)?;
    let (bar, stop) = (ProgressBar::no_length().with_style(style), Arc::new(AtomicBool::new(false)));
    context.runtime.spawn(stop_on_interrupt(stop.clone()));
    let on_progress = |progress: &Progress| {
        bar.set_length(progress.total as u64);
        bar.set_position(progress.done as u64);
        bar.set_message(spending(progress));
    };
    let on_notice = |notice: &str| bar.suspend(|| eprintln!("{notice}"));
    let outcome = job(&stop, &on_progress, &on_notice);
    bar.finish_and_clear();

    let outcome = outcome?;
    let Progress { done, total, .. } = outcome.progress;
    eprintln!(
        "{} of {} done, {} of them earlier: {}",
        with_commas(done),
        count(total, noun),
        with_commas(outcome.resumed),
        spending(&outcome.progress)
    );
    if outcome.failed_calls > 0 {
        eprintln!("warning: {} got no answer; the same command asks again", count(outcome.failed_calls, noun));
    }
    if outcome.progress.truncated > 0 {
        eprintln!(
            "warning: the server seems to have cut the prompt of {} to its context window: it counted too few tokens \
             in. Those predictions are marked prompt_truncated\n  help: raise the server's context length \
             (OLLAMA_CONTEXT_LENGTH for Ollama), and start again with another --out",
            count(outcome.progress.truncated, noun)
        );
    }
    let (message, help) = match outcome.ending {
        Ending::Finished => return Ok(done),
        Ending::Interrupted => ("the job was interrupted", "the same command goes on from here"),
        Ending::CostLimit => ("the job reached --max-cost", "the same command with a higher limit goes on from here"),
    };
    Err(Failure::with_help(message, help))
}

fn spending(progress: &Progress) -> String {
    let [input, output] = [progress.input_tokens, progress.output_tokens].map(|tokens| with_commas(tokens as usize));
    let cost = progress.cost_usd.map(|cost| format!(", ${}", amount(cost))).unwrap_or_default();
    let cut = (progress.truncated > 0).then(|| format!(", {} cut short", count(progress.truncated, "prompt")));
    let cut = cut.unwrap_or_default();
    format!("{} failed, {input} tokens in, {output} out{cost}{cut}", with_commas(progress.failed))
}

async fn stop_on_interrupt(stop: Arc<AtomicBool>) {
    if tokio::signal::ctrl_c().await.is_ok() {
        stop.store(true, Ordering::Relaxed);
        eprintln!("\nWaiting for the calls under way, which are paid for. Ctrl-C again quits at once.");
        _ = tokio::signal::ctrl_c().await;
        std::process::exit(3);
    }
}
