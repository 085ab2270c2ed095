//! The command line. Results go to standard output, and progress and warnings to standard error.

mod backup;
mod client;
mod demo;
mod failure;
mod form;
mod gym;
mod import;
mod language_model;
mod manage;
mod payload;
mod predict;
mod profile;
mod public_url;
mod questions;
mod remote;
mod serve;
mod share;
mod token;
mod view;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use cascadeboard_board::{Board, Urls};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand, parser::ValueSource};
use client::Client;
use failure::{CliResult, Failure};
use public_url::PublicUrl;
use tokio::runtime::{Handle, Runtime};

use crate::state::AppState;

/// Leaderboards and diffs for predictors of business-rule cascades.
///
/// Exit status: 0 done, 1 the gate failed, 2 bad input or usage, 3 anything else.
#[derive(Parser)]
#[command(name = "cascadeboard", version, max_term_width = 110)]
struct Cli {
    #[command(flatten)]
    place: Place,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Where the data is")]
struct Place {
    /// The path of a SQLite file, or a postgres:// URL
    #[arg(
        long,
        global = true,
        env = "CASCADEBOARD_DATABASE",
        hide_env_values = true,
        default_value = "cascadeboard.db"
    )]
    database: String,
    /// Work through a running server, with the token in CASCADEBOARD_TOKEN, and not on a database
    #[arg(long, global = true, env = "CASCADEBOARD_SERVER", hide_env_values = true, value_name = "URL")]
    server: Option<String>,
    /// The address that links start with, such as https://example.com/tools/board
    #[arg(long, global = true, env = "CASCADEBOARD_PUBLIC_URL", value_name = "URL", value_parser = PublicUrl::parse)]
    public_url: Option<PublicUrl>,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the pages and the API
    Serve(serve::Args),
    /// Load a simulated benchmark with five predictors if it is not there, then serve
    Demo(serve::Args),
    /// Import a benchmark or runs, in any format
    #[command(subcommand)]
    Import(import::Command),
    /// Rank a benchmark's runs
    Leaderboard(questions::Leaderboard),
    /// Compare two runs, and optionally fail if the candidate is worse
    Compare(questions::Compare),
    /// Write one HTML file with findings, charts and the worst diffs
    Report(questions::Report),
    /// List the benchmarks, or one benchmark's runs
    List(manage::List),
    /// Write a benchmark or a run to standard output, in the native format
    #[command(subcommand)]
    Export(manage::Target),
    /// Change a name, a description or tags, or archive a run
    #[command(subcommand)]
    Edit(manage::Edit),
    /// Score a run on another benchmark
    #[command(subcommand)]
    Copy(manage::Copy),
    /// Delete a benchmark or a run
    Delete(manage::Delete),
    /// Save or list profiles, which ignore tables and fields by pattern
    #[command(subcommand)]
    Profile(profile::Command),
    /// Make, list or revoke the tokens that servers ask for
    #[command(subcommand)]
    Token(token::Command),
    /// Make, list or revoke links that let someone with no token read some runs
    #[command(subcommand)]
    Share(share::Command),
    /// Make simulated enterprises and their benchmark
    #[command(subcommand)]
    Gym(gym::Command),
    /// Run a predictor, and write its run
    Predict(predict::Args),
    /// Write out the language models' prompts, to edit and give to `predict --prompts`
    Prompts {
        #[arg(long, value_name = "DIR")]
        out: std::path::PathBuf,
    },
    /// Write everything that is stored to one file, also while a server runs
    Backup(backup::Backup),
    /// Fill an empty database from a backup
    Restore(backup::Restore),
    /// Print a shell's completions
    Completions { shell: clap_complete::Shell },
}

/// What every command may need. Nothing is opened until one asks.
struct Context {
    place: Place,
    runtime: Handle,
    opened: std::cell::OnceCell<AppState>,
}

impl Context {
    /// `base_path` overrides that of the public address.
    fn open_under(&self, base_path: Option<&str>) -> CliResult<&AppState> {
        if let Some(state) = self.opened.get() {
            return Ok(state);
        }
        let public = self.place.public_url.clone().unwrap_or_default();
        let urls = Urls::new(&public.origin, base_path.unwrap_or(&public.path));
        let state = AppState::new(Board::open(&self.place.database, self.runtime.clone(), urls)?);
        Ok(self.opened.get_or_init(|| state))
    }

    fn open(&self) -> CliResult<&AppState> {
        self.open_under(None)
    }

    /// For a command about what is stored. A mistyped path would otherwise make an empty database, and be answered from it.
    fn existing(&self) -> CliResult<Client> {
        let database = &self.place.database;
        if self.place.server.is_none() && !database.contains("://") && !std::path::Path::new(database).exists() {
            let message = format!("there is no database {}", cascadeboard_model::quoted(database));
            return Err(Failure::bad_input(
                message,
                "check --database and the working folder, or import something first",
            ));
        }
        self.client()
    }

    fn client(&self) -> CliResult<Client> {
        let Some(server) = &self.place.server else {
            return Ok(Client::new(self.open()?.clone(), self.runtime.clone()));
        };
        let address = PublicUrl::parse(server)
            .map_err(|help| Failure::bad_input("--server, or CASCADEBOARD_SERVER, is not a server's address", help))?;
        remote::Remote::new(address).map(Client::Remote)
    }
}

/// Of a database and a server, one that a flag names comes before one in the environment.
fn arguments() -> Cli {
    // cargo-leptos starts the binary with no arguments, and expects a server.
    let is_started_by_leptos = std::env::args_os().len() == 1 && std::env::var_os("LEPTOS_SITE_ROOT").is_some();
    let matches =
        Cli::command().get_matches_from(std::env::args_os().chain(is_started_by_leptos.then(|| "serve".into())));
    let mut cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let is_flag = |name| matches.value_source(name) == Some(ValueSource::CommandLine);
    if is_flag("server") && (is_flag("database") || matches!(cli.command, Command::Serve(_) | Command::Demo(_))) {
        let message = "--server cannot be used with --database, `serve` or `demo`";
        Cli::command().error(clap::error::ErrorKind::ArgumentConflict, message).exit();
    }
    cli.place.server.take_if(|server| server.is_empty() || is_flag("database"));
    cli
}

pub fn main() -> ExitCode {
    let Cli { place, command } = arguments();
    if matches!(command, Command::Serve(_) | Command::Demo(_)) {
        crate::operations::memory::give_back_promptly();
    }
    let outcome = Runtime::new().map_err(Failure::from).and_then(|runtime| {
        let context = Context { place, runtime: runtime.handle().clone(), opened: Default::default() };
        let outcome = run(&context, command);
        if let Some(state) = context.opened.get() {
            runtime.block_on(state.board.store().close());
        }
        // Freeing the index piece by piece would only delay the exit.
        std::mem::forget(context);
        runtime.shutdown_background();
        outcome
    });
    outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn run(context: &Context, command: Command) -> CliResult {
    match command {
        Command::Serve(args) => serve::serve(context, &args, |_| Ok(())),
        Command::Demo(args) => serve::serve(context, &args, demo::load),
        Command::Import(command) => command.run(context),
        Command::Leaderboard(args) => args.run(&context.existing()?),
        Command::Compare(args) => args.run(&context.existing()?),
        Command::Report(args) => args.run(&context.existing()?),
        Command::List(args) => args.run(&context.client()?),
        Command::Export(target) => target.export(&context.existing()?),
        Command::Edit(command) => command.run(&context.existing()?),
        Command::Copy(command) => command.run(&context.existing()?),
        Command::Delete(args) => args.run(&context.existing()?),
        Command::Profile(command) => command.run(&context.client()?),
        Command::Token(command) => command.run(&context.client()?),
        Command::Share(command) => command.run(&context.existing()?),
        Command::Gym(command) => command.run(),
        Command::Predict(args) => args.run(context),
        Command::Prompts { out } => {
            let files = cascadeboard_model::count(cascadeboard_agent::write_prompts(&out)?, "prompt file");
            say(format!("Wrote {files} to {}", cascadeboard_model::visible(&out.to_string_lossy())))
        }
        Command::Backup(args) => args.run(context),
        Command::Restore(args) => args.run(context),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "cascadeboard", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    }
}

/// As `println!`, but a closed pipe is an error and not a panic.
fn say(line: impl AsRef<str>) -> CliResult {
    Ok(writeln!(io::stdout(), "{}", line.as_ref())?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_flags_clash() {
        Cli::command().debug_assert();
    }
}
