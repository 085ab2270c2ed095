//! `profile save` and `profile list`.

use std::path::PathBuf;

use axum::http::Method;
use cascadeboard_board::{NamedProfile, patterns_in};
use cascadeboard_model::{Keyword, count};
use cascadeboard_present::table::{Cell, Table, TextFormat};
use cascadeboard_score::{BaseProfile, Profile};

use super::{CliResult, Client, Failure, flags::one_of, manage::print_as, say};
use crate::api::ProfileList;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Save a profile under a name that then works wherever --profile does
    Save {
        name: String,
        /// The built-in profile to start from
        #[arg(long, value_parser = one_of::<BaseProfile>(), default_value = "raw")]
        base: String,
        /// TABLE or TABLE.FIELD, where * is any text; repeat it
        #[arg(long, value_name = "PATTERN", required_unless_present = "file")]
        ignore: Vec<String>,
        /// A file with one pattern a line, where a line that starts with # is a comment
        #[arg(long)]
        file: Option<PathBuf>,
    },
    /// List the built-in and the saved profiles
    List {
        #[arg(long, value_parser = one_of::<TextFormat>(), default_value = "table")]
        format: String,
    },
}

impl Command {
    pub fn run(self, client: &Client) -> CliResult {
        match self {
            Self::Save { name, base, mut ignore, file } => {
                if let Some(file) = file {
                    ignore.extend(patterns_in(
                        &std::fs::read_to_string(&file).map_err(Failure::with_file("read", &file))?,
                    ));
                }
                let profile = Profile { base: BaseProfile::parse("base", &base)?, ignore };
                let saved: NamedProfile = client.submit(Method::POST, "/profiles", &NamedProfile { name, profile })?;
                say(format!(
                    "Saved profile {}: {base}, with {}.",
                    saved.name,
                    count(saved.profile.ignore.len(), "pattern")
                ))
            }
            Self::List { format } => {
                let list: ProfileList = client.get("/profiles")?;
                let row = |one: &NamedProfile| {
                    [&one.name, one.profile.base.key(), &one.profile.ignore.join(" ")].map(Cell::text)
                };
                print_as(
                    &format,
                    &Table::default().columns(["Name", "Base", "Ignores"]).rows(list.profiles.iter().map(row)),
                    &list,
                )
            }
        }
    }
}
