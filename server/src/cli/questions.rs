//! `leaderboard`, `compare` and `report`.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use axum::http::{HeaderMap, Method};
use cascadeboard_model::{Params, visible};
use cascadeboard_present::table::TextFormat;

use super::{
    CliResult, Client, Failure, say,
    view::{ViewFlags, one_of},
};
use crate::api::GATE_HEADER;

#[derive(clap::Args)]
pub struct Leaderboard {
    #[arg(long, value_name = "NAME")]
    benchmark: String,
    #[arg(long, value_parser = one_of::<TextFormat>(), default_value = "table")]
    format: String,
    #[command(flatten)]
    view: ViewFlags,
}

#[derive(clap::Args)]
pub struct Compare {
    /// The name or id of the run to compare with
    base: String,
    /// The name or id of the new run
    candidate: String,
    #[arg(long, value_name = "NAME")]
    benchmark: String,
    /// [default: table, or markdown with --fail-if-worse]
    #[arg(long, value_parser = one_of::<TextFormat>())]
    format: Option<String>,
    /// Exit with 1 if the interval lies wholly below minus the margin, or the candidate lacks samples that the base has
    #[arg(long)]
    fail_if_worse: bool,
    /// How much worse the candidate may be [default: 0]
    #[arg(long, requires = "fail_if_worse", allow_negative_numbers = true)]
    margin: Option<String>,
    #[command(flatten)]
    view: ViewFlags,
}

#[derive(clap::Args)]
pub struct Report {
    #[arg(long, value_name = "NAME")]
    benchmark: String,
    #[arg(long, value_name = "FILE.html")]
    out: PathBuf,
    #[command(flatten)]
    view: ViewFlags,
}

/// The answer's headers and its text, which ends in a new line.
fn ask(client: &Client, benchmark: &str, route: &str, params: &Params) -> CliResult<(HeaderMap, Vec<u8>)> {
    let mut text = Vec::new();
    let headers = client.send(Method::GET, &client.path(benchmark, route)?, params, None, &mut text)?;
    text.extend((!text.ends_with(b"\n")).then_some(b'\n'));
    Ok((headers, text))
}

impl Leaderboard {
    pub fn run(self, client: &Client) -> CliResult {
        let (_, text) = ask(client, &self.benchmark, "leaderboard", &self.view.params().with("format", self.format))?;
        Ok(io::stdout().write_all(&text)?)
    }
}

impl Compare {
    pub fn run(self, client: &Client) -> CliResult {
        let (route, usual_format) = if self.fail_if_worse { ("gate", "markdown") } else { ("compare", "table") };
        let params = self
            .view
            .params()
            .with("base", self.base)
            .with("candidate", self.candidate)
            .with_all("margin", self.margin);
        let (headers, text) =
            ask(client, &self.benchmark, route, &params.with("format", self.format.unwrap_or(usual_format.into())))?;
        let printed = io::stdout().write_all(&text);
        // A closed pipe must not turn a failed gate into a pass, and nor may a proxy that drops the header.
        if self.fail_if_worse && headers.get(GATE_HEADER).is_none_or(|verdict| verdict != "passed") {
            eprintln!("The gate failed: the candidate is worse, or lacks samples that the base has.");
            return Err(Failure::Gate);
        }
        Ok(printed?)
    }
}

impl Report {
    pub fn run(self, client: &Client) -> CliResult {
        let (_, html) = ask(client, &self.benchmark, "report", &self.view.params())?;
        std::fs::write(&self.out, html).map_err(Failure::with_file("write", &self.out))?;
        say(format!("Wrote {}", visible(&self.out.to_string_lossy())))
    }
}
