//! `servicenow pull`.

use std::{
    cell::Cell,
    num::NonZeroUsize,
    path::PathBuf,
    time::{Duration, Instant},
};

use cascadeboard_agent::http_client;
use cascadeboard_model::{InstanceConfiguration, count, visible, with_commas};
use cascadeboard_servicenow::{Client, Credentials, Error, InstanceUrl, PAGE_SIZE, Period, Progress, Pull, Pulled};
use indicatif::{ProgressBar, ProgressStyle};

use super::{CliResult, Failure, say};

/// Where there is no terminal for a bar, progress is a line this often.
const BETWEEN_LINES: Duration = Duration::from_secs(5);

#[derive(clap::Subcommand)]
pub enum Command {
    /// Save a period of the audit log, with its tables' rules, dictionary, choices and SLAs. It only reads
    ///
    /// Credentials come from the environment: SERVICENOW_USERNAME and SERVICENOW_PASSWORD; SERVICENOW_CLIENT_ID and
    /// SERVICENOW_CLIENT_SECRET, or SERVICENOW_TOKEN, for OAuth; or SERVICENOW_API_KEY.
    Pull(PullArgs),
}

#[derive(clap::Args)]
pub struct PullArgs {
    /// Such as https://example.service-now.com
    #[arg(long, value_name = "URL")]
    #[allow(rustdoc::bare_urls, reason = "it is the flag's help")]
    instance: String,
    /// The first second, such as "2026-01-31 14:05:09", or the first day. In UTC, unless it has an offset
    #[arg(long, value_name = "TIME")]
    from: String,
    /// The last second or day, which is included
    #[arg(long, value_name = "TIME")]
    to: String,
    /// A new folder, or that of a pull to go on with
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// How many rows of the log to ask for at once [default: 1000]
    #[arg(long, value_name = "ROWS")]
    page_size: Option<NonZeroUsize>,
}

impl Command {
    pub fn run(self) -> CliResult {
        match self {
            Self::Pull(args) => args.run(),
        }
    }
}

impl PullArgs {
    fn run(self) -> CliResult {
        let url = InstanceUrl::parse(&self.instance).map_err(failure)?;
        let period = Period::parse(&self.from, &self.to).map_err(failure)?;
        let credentials = Credentials::from_env().map_err(failure)?;
        eprintln!("Reading {url} from {period}, with {credentials}");

        let meter = Meter::new()?;
        let bar = meter.bar.clone();
        let client = Client::new(http_client(url.host()).build().into(), url, credentials)
            .with_listener(move |notice| bar.suspend(|| eprintln!("{notice}")));
        let page_size = self.page_size.map_or(PAGE_SIZE, NonZeroUsize::get);
        let outcome = Pull { client: &client, period, out: &self.out, page_size }.run(|progress| meter.show(progress));
        meter.bar.finish_and_clear();
        self.report(&outcome.map_err(|error| meter.failure(error))?)
    }

    fn report(&self, Pulled { rows, hidden_rows, configuration, warnings }: &Pulled) -> CliResult {
        warnings.iter().for_each(|warning| eprintln!("warning: {}", visible(warning)));
        let out = self.out.to_string_lossy();
        let log = format!("{} of the audit log ({} hidden)", count(*rows, "row"), with_commas(*hidden_rows));
        say(match configuration {
            Some(configuration) => format!("Saved {log}, {} in {}", counts(configuration), visible(&out)),
            None => format!("{} is already complete, with {log}", visible(&out)),
        })?;
        if *rows == 0 {
            return Ok(());
        }
        let argument = shlex::try_quote(&out).map_err(Failure::other)?;
        say(format!("Next: cascadeboard import benchmark {} --cut-after 5s", visible(&argument)))
    }
}

fn counts(
    InstanceConfiguration { sys_script, sys_dictionary, sys_choice, contract_sla, .. }: &InstanceConfiguration,
) -> String {
    let [rules, entries, choices, slas] =
        [(sys_script, "rule"), (sys_dictionary, "dictionary entry"), (sys_choice, "choice"), (contract_sla, "SLA")]
            .map(|(rows, noun)| count(rows.len(), noun));
    format!("{rules}, {entries}, {choices} and {slas}")
}

fn failure(error: Error) -> Failure {
    Failure::Error { is_bad_input: error.is_bad_input(), message: error.to_string(), help: Some(error.help()) }
}

/// Shows a pull's progress on standard error.
struct Meter {
    bar: ProgressBar,
    last_line: Cell<Option<Instant>>,
    saved_rows: Cell<usize>,
}

impl Meter {
    fn new() -> CliResult<Self> {
        let style = ProgressStyle::with_template("pulling {wide_bar} {human_pos}/{human_len} rows {eta}");
        let bar = ProgressBar::no_length().with_style(style.map_err(Failure::other)?);
        Ok(Self { bar, last_line: Cell::default(), saved_rows: Cell::default() })
    }

    fn show(&self, progress: Progress) {
        match progress {
            Progress::Resuming { rows } => {
                self.saved_rows.set(rows);
                self.line(&format!("Resuming after {}", count(rows, "saved row")));
            }
            Progress::Log { rows, passed, total } => {
                self.saved_rows.set(rows);
                total.into_iter().for_each(|total| self.bar.set_length(total as u64));
                self.bar.set_position(passed as u64);
                if self.bar.is_hidden() && self.last_line.get().is_none_or(|last| last.elapsed() >= BETWEEN_LINES) {
                    self.last_line.set(Some(Instant::now()));
                    let of_total = total.map(|total| format!(" of {}", with_commas(total))).unwrap_or_default();
                    self.line(&format!("Read {}{of_total} rows", with_commas(passed)));
                }
            }
            Progress::Configuration { tables } => {
                self.line(&format!("Reading the configuration of {}", count(tables, "table")));
            }
        }
    }

    fn line(&self, text: &str) {
        self.bar.suspend(|| eprintln!("{text}"));
    }

    /// Says that the rows so far are not lost.
    fn failure(&self, error: Error) -> Failure {
        if self.saved_rows.get() > 0 {
            eprintln!(
                "Stopped after {}. The same command goes on from there.",
                count(self.saved_rows.get(), "saved row")
            );
        }
        failure(error)
    }
}
