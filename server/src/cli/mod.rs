//! The command line. Results go to standard output, and progress and warnings to standard error.

mod act;
mod announcement;
mod backup;
mod bulk;
mod client;
mod context;
mod demo;
mod exchange;
mod failure;
mod flags;
mod form;
mod gym;
mod import;
mod language_model;
mod manage;
mod output;
mod pipe;
mod play;
mod predict;
mod profile;
mod public_url;
mod publish;
mod questions;
mod remote;
mod serve;
mod servicenow;
mod share;
mod token;

use std::{
    io::{self, IsTerminal, Write},
    process::ExitCode,
};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand, parser::ValueSource};
use client::Client;
use context::{Context, DataLocation};
use failure::{CliResult, Failure};
use tokio::runtime::Runtime;

/// Leaderboards and diffs for predictors of business-rule cascades.
///
/// Exit status: 0 done, 1 the gate failed, 2 bad input or usage, 3 anything else.
#[derive(Parser)]
#[command(name = "cascadeboard", version, max_term_width = 110)]
struct Cli {
    #[command(flatten)]
    location: DataLocation,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the pages and the API
    Serve(serve::Args),
    /// Load simulated benchmarks of predictors and agents if they are not there, then serve
    Demo(serve::Args),
    /// Import a benchmark or runs, in any format
    #[command(subcommand)]
    Import(import::Command),
    /// Rank a benchmark's runs
    Leaderboard(questions::Leaderboard),
    /// Compare two runs or groups of runs, and optionally fail if the candidate is worse
    Compare(questions::Compare),
    /// Write one HTML file with findings, charts and the worst diffs
    Report(questions::Report),
    /// Write a static site with the leaderboard, the charts, the runs and some diffs
    Publish(publish::Args),
    /// List the benchmarks, or one benchmark's runs
    List(manage::List),
    /// Write a benchmark or a run in the native format, or all scores, to standard output
    #[command(subcommand)]
    Export(manage::Export),
    /// Change a name, a description or tags, or archive runs
    #[command(subcommand)]
    Edit(manage::Edit),
    /// Score a run on another benchmark
    #[command(subcommand)]
    Copy(manage::Copy),
    /// Delete a benchmark or runs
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
    /// Make simulated enterprises, their benchmarks and their tasks
    #[command(subcommand)]
    Gym(gym::Command),
    /// Read a live ServiceNow instance
    #[command(subcommand)]
    Servicenow(servicenow::Command),
    /// Run a predictor, and write its run
    Predict(predict::Args),
    /// Run an agent on a gym's tasks, and write its run
    Act(act::Args),
    /// Write out the language models' prompts, to edit and give to --prompts
    Prompts {
        #[arg(long, value_name = "DIR")]
        out: std::path::PathBuf,
    },
    /// Write everything that is stored to one file, also while a server runs
    Backup(backup::Backup),
    /// Read all of the database, or of a backup, and name what is damaged
    Check(backup::Check),
    /// Fill an empty database from a backup
    Restore(backup::Restore),
    /// Print a shell's completions
    Completions { shell: clap_complete::Shell },
    #[command(hide = true)]
    Pipe,
}

/// A `--database` or `--server` flag wins over the other one's environment variable.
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
    cli.location.server.take_if(|server| server.is_empty() || is_flag("database"));
    cli
}

pub fn main() -> ExitCode {
    let Cli { location, command } = arguments();
    if matches!(command, Command::Serve(_) | Command::Demo(_)) {
        crate::operations::memory::give_back_promptly();
    }
    let outcome = Runtime::new().map_err(Failure::from).and_then(|runtime| {
        let context = Context::new(location, runtime.handle().clone());
        let outcome = run(&context, command);
        context.close();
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
        Command::Publish(args) => args.run(&context.existing()?),
        Command::List(args) => args.run(&context.client()?),
        Command::Export(command) => command.run(&context.existing()?),
        Command::Edit(command) => command.run(&context.existing()?),
        Command::Copy(command) => command.run(&context.existing()?),
        Command::Delete(args) => args.run(&context.existing()?),
        Command::Profile(command) => command.run(&context.client()?),
        Command::Token(command) => command.run(&context.client()?),
        Command::Share(command) => command.run(&context.existing()?),
        Command::Gym(command) => command.run(),
        Command::Servicenow(command) => command.run(),
        Command::Predict(args) => args.run(context),
        Command::Act(args) => args.run(context),
        Command::Prompts { out } => {
            let files = cascadeboard_model::count(cascadeboard_agent::write_prompts(&out)?, "prompt file");
            say(format!("Wrote {files} to {}", cascadeboard_model::visible(&out.to_string_lossy())))
        }
        Command::Backup(args) => args.run(context),
        Command::Check(args) => args.run(context),
        Command::Restore(args) => args.run(context),
        Command::Pipe => pipe::serve(context),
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

/// Asks before a deletion, and fails unless the answer is yes.
fn confirm(question: &str) -> CliResult {
    eprint!("{question} [y/N] ");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    if !io::stdin().is_terminal() {
        eprintln!();
    }
    let is_yes = ["y", "yes"].contains(&answer.trim().to_lowercase().as_str());
    is_yes.then_some(()).ok_or_else(|| Failure::bad_input("nothing was deleted", "answer y, or pass --yes"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_flags_clash() {
        Cli::command().debug_assert();
    }
}
