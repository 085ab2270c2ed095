//! `leaderboard`, `compare` and `report`.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use axum::http::{HeaderMap, Method, header};
use cascadeboard_app::pages::ReportQuery;
use cascadeboard_board::{Error, criteria::parse_criteria};
use cascadeboard_model::{GroupBy, Query, ViewQuery, query::QueryValue, visible, visible_json};
use cascadeboard_present::table::TextFormat;

use super::{
    CliResult, Client, Failure,
    flags::{Flags, keyword},
    say,
};
use crate::api::{
    CompareGroupsQuery, CompareQuery, GATE_HEADER, GateQuery, Grouping, LeaderboardQuery, Margin, RunPair,
};

#[derive(clap::Args)]
pub struct Leaderboard {
    #[arg(long, value_name = "NAME")]
    benchmark: String,
    #[arg(long, value_parser = keyword::<TextFormat>(), default_value = "table")]
    format: TextFormat,
    #[command(flatten)]
    view: Flags<ViewQuery>,
}

#[derive(clap::Args)]
pub struct Compare {
    /// The name or id of the run to compare with, or with --by the group
    base: String,
    /// The name or id of the new run, or with --by the group
    candidate: String,
    #[arg(long, value_name = "NAME")]
    benchmark: String,
    /// [default: table, or markdown with --fail-if-worse or --criteria]
    #[arg(long, value_parser = keyword::<TextFormat>())]
    format: Option<TextFormat>,
    /// Exit with 1 if the interval lies wholly below minus the margin, or the candidate lacks samples that the base has
    #[arg(long)]
    fail_if_worse: bool,
    /// How much worse the candidate may be [default: 0]
    #[arg(long, requires = "fail_if_worse", allow_negative_numbers = true)]
    margin: Option<String>,
    /// Exit with 1 unless the candidate meets the criteria in this file, one a line, such as `beats lookup`
    #[arg(long, value_name = "FILE", conflicts_with = "by")]
    criteria: Option<PathBuf>,
    /// Compare two groups of runs, over their seeds: method, model or tag:NAME
    #[arg(long)]
    by: Option<String>,
    /// Choose each seed's best checkpoint on this split, and compare them on the others
    #[arg(long, requires = "by", value_name = "SPLIT")]
    best_on: Option<String>,
    #[command(flatten)]
    view: Flags<ViewQuery>,
}

#[derive(clap::Args)]
pub struct Report {
    #[arg(long, value_name = "NAME")]
    benchmark: String,
    #[arg(long, value_name = "FILE.html")]
    out: PathBuf,
    /// Include the notes and labels
    #[arg(long)]
    notes: bool,
    /// Write this review, and not the whole benchmark's findings
    #[arg(long, value_name = "ID")]
    review: Option<String>,
    #[command(flatten)]
    view: Flags<ViewQuery>,
}

/// The answer's headers and its text, which ends in a new line.
fn ask(client: &Client, benchmark: &str, route: &str, query: &impl Query) -> CliResult<(HeaderMap, Vec<u8>)> {
    let mut text = Vec::new();
    let headers = client.send(Method::GET, &client.path(benchmark, route)?, &query.params(), None, &mut text)?;
    text.extend((!text.ends_with(b"\n")).then_some(b'\n'));
    if headers.get(header::CONTENT_TYPE).is_some_and(|kind| kind == "application/json") {
        text = visible_json(&String::from_utf8_lossy(&text)).into_owned().into();
    }
    Ok((headers, text))
}

/// Parsed here, so that an error has the file's own line.
fn read_criteria(path: &Path) -> CliResult<Vec<String>> {
    let (text, file) =
        (std::fs::read_to_string(path).map_err(Failure::with_file("read", path))?, path.to_string_lossy());
    let located =
        |error: Error| Failure::bad_input(format!("{}: {error}", visible(&file)), error.help().unwrap_or_default());
    let criteria = parse_criteria(&text).map_err(located)?;
    if criteria.is_empty() {
        return Err(Failure::bad_input(
            format!("{}: it holds no criterion", visible(&file)),
            "write one a line, such as `beats lookup`",
        ));
    }
    Ok(criteria.into_iter().map(|criterion| criterion.text).collect())
}

impl Leaderboard {
    pub fn run(self, client: &Client) -> CliResult {
        let query = LeaderboardQuery { view: self.view.query()?, format: self.format, ..LeaderboardQuery::default() };
        let (_, text) = ask(client, &self.benchmark, "leaderboard", &query)?;
        Ok(io::stdout().write_all(&text)?)
    }
}

impl Compare {
    pub fn run(self, client: &Client) -> CliResult {
        let pair = RunPair { base: self.base, candidate: self.candidate, view: self.view.query()? };
        let by = self.by.map(|text| GroupBy::from_text("by", &text)).transpose().map_err(Error::from)?;
        let criteria = self.criteria.as_deref().map(read_criteria).transpose()?.unwrap_or_default();
        let (has_criteria, is_gate) = (!criteria.is_empty(), self.fail_if_worse || !criteria.is_empty());
        let (headers, text) = if is_gate {
            let compare = CompareQuery { pair, format: self.format.unwrap_or(TextFormat::Markdown) };
            let margin = self.margin.map(|text| Margin::from_text("margin", &text)).transpose().map_err(Error::from)?;
            // Beside criteria, it is a margin that asks for the usual check too.
            let margin = margin.or((has_criteria && self.fail_if_worse).then(Margin::default));
            ask(client, &self.benchmark, "gate", &GateQuery { compare, margin, by, best_on: self.best_on, criteria })?
        } else if let Some(by) = by {
            let (RunPair { base, candidate, view }, grouping) = (pair, Grouping { by, best_on: self.best_on });
            let format = self.format.unwrap_or(TextFormat::Table);
            ask(
                client,
                &self.benchmark,
                "compare/groups",
                &CompareGroupsQuery { grouping, base, candidate, view, format },
            )?
        } else {
            let format = self.format.unwrap_or(TextFormat::Table);
            ask(client, &self.benchmark, "compare", &CompareQuery { pair, format })?
        };
        let printed = io::stdout().write_all(&text);
        // A closed pipe must not turn a failed gate into a pass, and nor may a proxy that drops the header.
        if is_gate && headers.get(GATE_HEADER).is_none_or(|verdict| verdict != "passed") {
            let why = if has_criteria {
                "does not meet every criterion"
            } else {
                "is worse, or lacks samples that the base has"
            };
            eprintln!("The gate failed: the candidate {why}.");
            return Err(Failure::Gate);
        }
        Ok(printed?)
    }
}

impl Report {
    pub fn run(self, client: &Client) -> CliResult {
        let query =
            ReportQuery { notes: self.notes, review: self.review, view: self.view.query()?, ..ReportQuery::default() };
        let (_, html) = ask(client, &self.benchmark, "report", &query)?;
        std::fs::write(&self.out, html).map_err(Failure::with_file("write", &self.out))?;
        say(format!("Wrote {}", visible(&self.out.to_string_lossy())))
    }
}
