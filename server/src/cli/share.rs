//! `share create`, `list` and `revoke`.

use std::io;

use axum::http::Method;
use cascadeboard_board::{
    Urls,
    access::{DEFAULT_SHARE_DAYS, MadeShare, NewShare, Share},
    questions::RunFacts,
};
use cascadeboard_model::{Disclosure, Keyword, Params, count, quoted, visible};
use cascadeboard_present::{
    table::{Cell, Table, TextFormat},
    words::{listed, moment},
};

use super::{CliResult, Client, client::segment, flags::one_of, manage::print_as, say};
use crate::api::{RunList, ShareList};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a link that lets someone with no token read one benchmark and some of its runs, and print it
    Create {
        #[arg(long, value_name = "NAME")]
        benchmark: String,
        /// A run's name or id; repeat it [default: all that are there now and not archived]
        #[arg(long)]
        run: Vec<String>,
        /// The profile that it opens under
        #[arg(long, value_name = "NAME")]
        profile: Option<String>,
        /// What the list of share links calls it
        #[arg(long)]
        name: Option<String>,
        /// How long it works
        #[arg(long, default_value_t = DEFAULT_SHARE_DAYS, value_parser = clap::value_parser!(u32).range(1..=365))]
        days: u32,
        /// Show no sample id, field name, value, raw output or note
        #[arg(long)]
        scores_only: bool,
        /// Leave out the notes and labels
        #[arg(long)]
        no_notes: bool,
    },
    /// List the share links, without their secrets
    List {
        #[arg(long, value_parser = one_of::<TextFormat>(), default_value = "table")]
        format: String,
    },
    /// Make a share link stop working
    Revoke { id: String },
}

impl Command {
    pub fn run(self, client: &Client) -> CliResult {
        match self {
            Self::Create { benchmark, run, profile, name, days, scores_only, no_notes } => {
                let query =
                    Urls::default().at("", &Params::default().with_all("run", run).with_all("profile", profile));
                let share = NewShare {
                    query,
                    name: name.unwrap_or_default(),
                    seconds: days * 24 * 3600,
                    shows: match (scores_only, no_notes) {
                        (true, _) => Disclosure::Scores,
                        (_, true) => Disclosure::NoNotes,
                        _ => Disclosure::All,
                    },
                    ..NewShare::default()
                };
                let MadeShare { share, url } =
                    client.submit(Method::POST, &client.path(&benchmark, "shares")?, &share)?;
                let (runs, expires) = (count(share.runs.len(), "run"), moment(&share.expires));
                eprintln!(
                    "Share link {} shows {runs} ({}) until {expires}. It cannot be shown again.",
                    visible(&share.id),
                    share.shows.label()
                );
                // The link comes first, since it cannot be shown again if the next request fails.
                say(visible(&client.absolute(&url)))?;
                if !scores_only {
                    warn_of_quoted_rules(client, &benchmark, |run| share.runs.contains(&run.name))?;
                }
                Ok(())
            }
            Self::List { format } => {
                let list: ShareList = client.get("/shares")?;
                let row = |share: &Share| {
                    let benchmark = share.benchmark.as_deref().unwrap_or("(deleted)");
                    [
                        share.id.as_str(),
                        benchmark,
                        &share.runs.join(", "),
                        &moment(&share.expires),
                        share.state.key(),
                        &share.name,
                        share.shows.key(),
                    ]
                    .map(Cell::text)
                };
                let table = Table::default().columns(["Id", "Benchmark", "Runs", "Expires", "State", "Name", "Shows"]);
                print_as(&format, &table.rows(list.shares.iter().map(row)), &list)
            }
            Self::Revoke { id } => {
                client.send(
                    Method::DELETE,
                    &format!("/shares/{}", segment(&id)),
                    &Params::default(),
                    None,
                    &mut io::sink(),
                )?;
                say(format!("Revoked the share link {}.", quoted(&id)))
            }
        }
    }
}

/// Warns if a run that `is_shown` to outsiders had a company's scripts in its prompts.
pub fn warn_of_quoted_rules(client: &Client, benchmark: &str, is_shown: impl Fn(&RunFacts) -> bool) -> CliResult {
    let RunList { runs } = client.get(&client.path(benchmark, "runs")?)?;
    let read_rules = |run: &&RunFacts| run.about.may_quote_rules() && is_shown(run);
    let names: Vec<_> = runs.iter().filter(read_rules).map(|run| quoted(&run.name)).collect();
    if !names.is_empty() {
        let names = listed(names);
        eprintln!(
            "warning: the raw output of {names} may quote the instance's rule scripts; --scores-only leaves it out"
        );
    }
    Ok(())
}
