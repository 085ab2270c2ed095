//! `edit runs` and `delete runs`.

use axum::http::Method;
use cascadeboard_board::{BulkEdit, BulkOutcome, RunSelection};
use cascadeboard_model::{Query, count, quoted, visible};

use super::{
    CliResult, Client, Failure, confirm,
    exchange::parsed,
    flags::{Flags, tag_edits},
    say,
};
use crate::api::BulkQuery;

#[derive(clap::Args)]
pub struct ManyRuns {
    #[arg(long, value_name = "NAME")]
    benchmark: String,
    /// List the runs that it would touch, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    selection: Flags<RunSelection>,
}

#[derive(clap::Args)]
pub struct EditRuns {
    /// Set a tag; with an empty value, remove it
    #[arg(long, value_name = "NAME=VALUE")]
    tag: Vec<String>,
    /// Leave them out of views that do not name them
    #[arg(long, conflicts_with = "unarchive")]
    archive: bool,
    /// Bring them back
    #[arg(long)]
    unarchive: bool,
    #[command(flatten)]
    runs: ManyRuns,
}

impl ManyRuns {
    fn send(
        &self,
        client: &Client,
        method: Method,
        body: Option<String>,
        dry_run: bool,
        if_match: Option<String>,
    ) -> CliResult<BulkOutcome> {
        let (query, mut answer) = (BulkQuery { selection: self.selection.query()?, dry_run, if_match }, Vec::new());
        client.send(method, &client.path(&self.benchmark, "runs")?, &query.params(), body, &mut answer)?;
        parsed(&answer)
    }

    fn contents(&self, picked: &BulkOutcome) -> String {
        format!("{} of benchmark {}", count(picked.runs.len(), "run"), quoted(&self.benchmark))
    }

    pub fn delete(&self, client: &Client, yes: bool) -> CliResult {
        let picked = self.send(client, Method::DELETE, None, true, None)?;
        let contents = format!("{}, with {}", self.contents(&picked), count(picked.notes, "note"));
        if picked.runs.is_empty() {
            return say("No run passes these filters, so nothing was deleted.");
        }
        if self.dry_run {
            return say(format!("{}Would delete {contents}.", names(&picked)));
        }
        if !yes {
            confirm(&format!(
                "{}This deletes {contents}, for good. Links to them will say that they were deleted.\nDelete them?",
                names(&picked)
            ))?;
        }
        let deleted = self.send(client, Method::DELETE, None, false, Some(picked.fingerprint))?;
        say(format!("{}Deleted {contents}.", if yes { names(&deleted) } else { String::new() }))
    }
}

fn names(picked: &BulkOutcome) -> String {
    picked.runs.iter().flat_map(|run| ["  ".into(), visible(&run.name), "\n".into()]).collect()
}

impl EditRuns {
    pub fn run(self, client: &Client) -> CliResult {
        let edit = BulkEdit {
            archived: (self.archive || self.unarchive).then_some(self.archive),
            tags: tag_edits(&self.tag)?,
        };
        if edit.archived.is_none() && edit.tags.is_empty() {
            return Err(Failure::bad_input("nothing says what to change", "pass --archive, --unarchive or --tag"));
        }
        let (runs, body) = (&self.runs, serde_json::to_string(&edit).map_err(Failure::other)?);
        let picked = runs.send(client, Method::PATCH, Some(body), runs.dry_run, None)?;
        let outcome = if runs.dry_run { names(&picked) + "Would edit" } else { "Edited".into() };
        say(format!("{outcome} {}.", runs.contents(&picked)))
    }
}
