//! Snapshots of what users and their programs see: the API, the pages, the downloads and the commands.
//!
//! `fixtures/` has the data, `requests/` what is asked of it (see [`script`]), and `expected/` the answers. After a
//! change that is meant to show, run these tests with `INSTA_UPDATE=always` and read the diff.

mod fixture;
mod page_text;
mod redaction;
mod script;

use std::{path::PathBuf, process::Command};

use cascadeboard_board::Urls;
use cascadeboard_testing::in_repository;

use self::fixture::Fixture;
pub use self::page_text::PageText;

fn in_snapshots(path: &str) -> PathBuf {
    in_repository("server/tests/server/snapshots").join(path)
}

fn assert_snapshot(name: &str, text: &str) {
    let settings = &mut insta::Settings::clone_current();
    settings.set_snapshot_path(in_snapshots("expected"));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, text));
}

/// Asks a fixture the requests in each of `scripts`. Each section of them is one snapshot.
fn check(name: &str, urls: Urls, scripts: &[&str]) {
    let fixture = Fixture::load(name, urls);
    for (section, transcript) in script::run(&fixture, scripts) {
        assert_snapshot(&format!("{name}-{section}"), &transcript);
    }
}

fn check_task(task: &str) {
    check(task, Urls::default(), &["every-task", task]);
}

#[test]
fn of_the_cascade_task() {
    check_task("cascade");
}

#[test]
fn of_the_action_task() {
    check_task("action");
}

#[test]
fn of_the_constraint_task() {
    check_task("constraint");
}

#[test]
fn of_the_label_task() {
    check_task("label");
}

#[test]
fn of_the_outcome_task() {
    check_task("outcome");
}

#[test]
fn of_more_runs_than_a_chart_shows_under_a_base_path() {
    check("many", Urls::new("http://localhost", "/board"), &["many"]);
}

#[test]
fn of_what_belongs_to_no_benchmark() {
    let fixture = Fixture::load("cascade", Urls::default());
    for (section, transcript) in script::run(&fixture, &["site"]) {
        assert_snapshot(&section, &transcript);
    }
}

#[test]
fn of_the_help_of_every_command() {
    assert_snapshot("help", &help_with_subcommands(&[]));
}

fn help_with_subcommands(command: &[&str]) -> String {
    // Help shows the values of environment variables, and wraps at `COLUMNS`.
    let output = Command::new(env!("CARGO_BIN_EXE_cascadeboard")).args(command).arg("--help").env_clear().output();
    let output = output.unwrap();
    assert!(output.status.success(), "{command:?} has no help");
    let help = String::from_utf8(output.stdout).unwrap();
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let below = names.filter(|name| !["", "help"].contains(name));
    let below: String = below.map(|name| help_with_subcommands(&[command, &[name]].concat())).collect();
    format!("=== {} --help\n{help}\n{below}", [&["cascadeboard"], command].concat().join(" "))
}
