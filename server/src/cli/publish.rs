//! `publish`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use axum::http::Method;
use cascadeboard_app::pages::{SiteQuery, run_file};
use cascadeboard_model::{Disclosure, Query, ViewQuery, count, quoted, visible};

use super::{CliResult, Client, Failure, exchange::parsed, flags::Flags, say, share::warn_of_quoted_rules};
use crate::api::StaticSite;

/// Lists the files that were written, so that the next site can take the place of this one and of nothing else.
const MANIFEST: &str = ".cascadeboard-site";

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_name = "NAME")]
    benchmark: String,
    /// A site that was published there before is replaced
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Leave out every sample id, field name, value, raw output and note
    #[arg(long, conflicts_with_all = ["notes", "diff"])]
    scores_only: bool,
    /// Include the notes and labels
    #[arg(long)]
    notes: bool,
    /// Of the comparison: a run, lookup or no-change [default: the candidate's own base]
    #[arg(long, value_name = "RUN")]
    base: Option<String>,
    /// [default: the best run]
    #[arg(long, value_name = "RUN")]
    candidate: Option<String>,
    /// A sample whose diff is a page; repeat it [default: the candidate's five worst]
    #[arg(long, value_name = "SAMPLE")]
    diff: Vec<String>,
    #[command(flatten)]
    view: Flags<ViewQuery>,
}

/// No path can then lead out of the folder, whatever a server or a manifest says.
fn is_plain_name(name: &str) -> bool {
    !name.starts_with('.')
        && !name.is_empty()
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-.".contains(&byte))
}

impl Args {
    pub fn run(self, client: &Client) -> CliResult {
        let shows = match (self.scores_only, self.notes) {
            (true, _) => Disclosure::Scores,
            (_, true) => Disclosure::All,
            _ => Disclosure::NoNotes,
        };
        let (query, mut answer) = (
            SiteQuery {
                shows: Some(shows),
                base: self.base,
                candidate: self.candidate,
                diffs: self.diff,
                view: self.view.query()?,
            },
            Vec::new(),
        );
        client.send(Method::GET, &client.path(&self.benchmark, "site")?, &query.params(), None, &mut answer)?;
        let site: StaticSite = parsed(&answer)?;
        replace(&self.out, &site)?;
        if !self.scores_only {
            warn_of_quoted_rules(client, &self.benchmark, |run| site.files.contains_key(&run_file(&run.id)))?;
        }
        let index = self.out.join("index.html");
        say(format!(
            "Wrote {}, with {}. Open {}",
            count(site.files.len(), "file"),
            shows.label(),
            visible(&index.to_string_lossy())
        ))
    }
}

fn replace(folder: &Path, StaticSite { files }: &StaticSite) -> CliResult {
    if let Some(name) = files.keys().find(|name| !is_plain_name(name)) {
        return Err(Failure::other(format!("the server sent a file named {}", quoted(name))));
    }
    fs::create_dir_all(folder).map_err(Failure::with_file("make", folder))?;
    let manifest = fs::read_to_string(folder.join(MANIFEST)).unwrap_or_default();
    let earlier: Vec<_> = manifest.lines().filter(|name| is_plain_name(name)).collect();
    if let Some(name) = files.keys().find(|name| folder.join(name).exists() && !earlier.contains(&name.as_str())) {
        let message = format!(
            "{} is already there, and is not of a published site",
            quoted(&folder.join(name).to_string_lossy())
        );
        return Err(Failure::bad_input(message, "give --out another folder"));
    }
    // A diff of the earlier site must not stay in one of scores only.
    for path in earlier.iter().map(|name| folder.join(name)).filter(|path| path.exists()) {
        fs::remove_file(&path).map_err(Failure::with_file("remove", &path))?;
    }
    let manifest: String = files.keys().map(|name| format!("{name}\n")).collect();
    for (name, content) in
        [(MANIFEST, &manifest)].into_iter().chain(files.iter().map(|(name, content)| (name.as_str(), content)))
    {
        let path = folder.join(name);
        fs::write(&path, content).map_err(Failure::with_file("write", &path))?;
    }
    Ok(())
}
