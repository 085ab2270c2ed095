//! What a user chooses for a job.

use std::{fmt, path::PathBuf, time::Duration};

use cascadeboard_model::{Extra, Rollout, Usage, keywords, quoted};

use crate::Error;

const MOST_THREADS: usize = 256;
const LONGEST_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);

keywords! {
    pub enum Method {
        Prompted = "prompted",
        PromptedRules = "prompted-rules",
        DiscoveryAgent = "discovery-agent",
    }
}

impl Method {
    /// On a gym, where queries read the true records.
    pub(crate) fn usual_rollout(self) -> Rollout {
        if self == Self::DiscoveryAgent { Rollout::TeacherForced } else { Rollout::Free }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Prompted => "A language model that is shown no rules.",
            Self::PromptedRules => "A language model that is handed all the business rules and SLA definitions.",
            Self::DiscoveryAgent => {
                "A language model that queries rules and records at each step, within a budget and the access rules."
            }
        }
    }

    pub(crate) fn description_on_an_instance(self) -> &'static str {
        match self {
            Self::Prompted => self.description(),
            Self::PromptedRules => {
                "A language model that is handed the rules and SLA definitions nearest to the action."
            }
            Self::DiscoveryAgent => {
                "A language model that queries the configuration at each step, and reads no records."
            }
        }
    }
}

#[derive(Clone)]
pub struct Settings {
    /// The API's base URL, such as `http://127.0.0.1:8080/v1`.
    pub endpoint: String,
    pub model: String,
    pub api_key: Option<String>,
    /// Each as `Name: value`. The values are treated as secrets.
    pub headers: Vec<String>,
    pub method: Method,
    /// The run's file. If it exists, the job resumes it.
    pub out: PathBuf,
    /// A seeded draw of whole trajectories with at most this many samples, or of one trajectory if it has more.
    pub limit: Option<usize>,
    /// Of an imported benchmark, those to ask. With none, all are.
    pub splits: Vec<String>,
    /// The seed of the draw for `limit`.
    pub seed: u64,
    /// The most queries in one step.
    pub budget: usize,
    /// The most characters of an instance's configuration in one prompt of `prompted-rules`.
    pub rules_size: usize,
    /// On a gym. The default is the method's usual one.
    pub rollout: Option<Rollout>,
    /// The most calls under way at once.
    pub concurrency: usize,
    /// Dollars for the whole run, with what earlier commands spent on it.
    pub max_cost: Option<f64>,
    /// Dollars a million tokens. Without prices, the cost is what the server reports, if anything.
    pub input_price: Option<f64>,
    pub output_price: Option<f64>,
    /// `None` leaves it to the server, since reasoning models refuse any other.
    pub temperature: Option<f64>,
    /// For one reply. `None` leaves it to the server.
    pub max_tokens: Option<u32>,
    /// In the server's own words, such as `none` or `high`.
    pub reasoning_effort: Option<String>,
    /// Further keys for the body of every request.
    pub extra_body: Extra,
    /// For one request.
    pub timeout: Duration,
    /// A folder whose files replace the built-in prompt files.
    pub prompts: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        let gym = cascadeboard_gym::PredictOptions::default();
        Self {
            endpoint: String::new(),
            model: String::new(),
            api_key: None,
            headers: Vec::new(),
            method: Method::Prompted,
            out: PathBuf::new(),
            limit: None,
            splits: Vec::new(),
            seed: gym.seed,
            budget: gym.budget,
            rules_size: 60_000,
            rollout: None,
            concurrency: 4,
            max_cost: None,
            input_price: None,
            output_price: None,
            temperature: None,
            max_tokens: None,
            reasoning_effort: None,
            extra_body: Extra::new(),
            timeout: Duration::from_secs(600),
            prompts: None,
        }
    }
}

/// Leaves out the key, the headers, and the endpoint, into which a key may have been pasted.
impl fmt::Debug for Settings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = formatter.debug_struct("Settings");
        shown.field("model", &self.model).field("method", &self.method).field("out", &self.out).finish_non_exhaustive()
    }
}

impl Settings {
    /// With the cost at the user's prices, if there are any and the tokens are known, unless the server reports more.
    pub(crate) fn priced(&self, usage: Usage) -> Usage {
        let cost = |tokens: Option<u64>, price: Option<f64>| Some(tokens? as f64 * price? / 1e6);
        let parts = cost(usage.input_tokens, self.input_price).zip(cost(usage.output_tokens, self.output_price));
        let costs = parts.map(|(input, output)| input + output).into_iter().chain(usage.cost_usd);
        Usage { cost_usd: costs.reduce(f64::max), ..usage }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let require =
            |holds: bool, cause: &str, help: &str| if holds { Ok(()) } else { Err(Error::settings(cause, help)) };
        require(!self.model.trim().is_empty(), "no model is named", "give --model the name that the server knows")?;
        require(
            !matches!(self.out.to_str(), Some("" | "-")),
            "a language model's run needs a file, so that it can go on after an interruption",
            "give --out the name of a file",
        )?;
        cascadeboard_gym::PredictOptions { limit: self.limit, ..Default::default() }.check_limit()?;
        require(
            (1..=MOST_THREADS).contains(&self.concurrency),
            &format!("--concurrency cannot be {}", self.concurrency),
            &format!("give a number from 1 to {MOST_THREADS}"),
        )?;
        require(
            self.method != Method::DiscoveryAgent || self.budget > 0,
            "a budget of 0 leaves the agent nothing to discover",
            "give --budget a number from 1 up, or use --method prompted",
        )?;
        require(self.max_tokens != Some(0), "--max-tokens cannot be 0", "give a number from 1 up, or leave it out")?;
        require(
            !self.timeout.is_zero() && self.timeout <= LONGEST_TIMEOUT,
            &format!("--timeout cannot be {} seconds", self.timeout.as_secs()),
            "give more than no time, and at most a day",
        )?;
        require(
            self.reasoning_effort.as_ref().is_none_or(|effort| !effort.trim().is_empty()),
            "--reasoning-effort is empty",
            "give a level that the model knows, such as none, low or high",
        )?;
        self.check_extra_body()?;
        let figures = [
            ("max-cost", self.max_cost),
            ("input-price", self.input_price),
            ("output-price", self.output_price),
            ("temperature", self.temperature),
        ];
        for (flag, figure) in figures.into_iter().filter_map(|(flag, figure)| Some((flag, figure?))) {
            let cause = format!("--{flag} cannot be {figure}");
            require(figure.is_finite() && figure >= 0.0, &cause, "give a number from 0 up")?;
        }
        require(
            self.input_price.is_some() == self.output_price.is_some(),
            "only one of the two prices is given",
            "give both --input-price and --output-price, in dollars a million tokens",
        )
    }

    /// A key that is sent twice would leave it to the server which stands, and the run's tags could then be false.
    fn check_extra_body(&self) -> Result<(), Error> {
        let is_taken = |key: &str, value: &str| match key {
            "model" | "messages" | "tools" | "tool_choice" | "response_format" => true,
            "stream" => value != "false",
            "temperature" => self.temperature.is_some(),
            "max_tokens" | "max_completion_tokens" => self.max_tokens.is_some(),
            "reasoning_effort" => self.reasoning_effort.is_some(),
            _ => false,
        };
        self.extra_body.iter().find(|(key, value)| is_taken(key, value.as_str())).map_or(Ok(()), |(key, _)| {
            let cause = format!("--extra-body cannot set {}, which the job or another flag decides", quoted(key));
            Err(Error::settings(cause, "take that key out of --extra-body"))
        })
    }
}
