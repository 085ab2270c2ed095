//! `backup`, `check` and `restore`.

use std::{
    fs::File,
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use axum::http::Method;
use cascadeboard_board::{Error, Store};
use cascadeboard_model::{Params, Query, count, visible};
use cascadeboard_store::backup::{Inspection, SIGNATURE, Snapshot, verify};
use tempfile::NamedTempFile;

use super::{CliResult, Client, Context, Failure, say};
use crate::api::{self, BackupContents, BackupQuery, CheckResult};

#[derive(clap::Args)]
pub struct Backup {
    /// The file to write. An earlier backup there is replaced once the new one is whole
    file: PathBuf,
    /// Save all that is sound, if something is damaged. It will not replace an earlier backup then
    #[arg(long)]
    skip_damaged: bool,
}

#[derive(clap::Args)]
pub struct Check {
    /// A backup to check, in place of the database
    file: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct Restore {
    /// A file that `backup` wrote, from either kind of database
    file: PathBuf,
}

impl Backup {
    pub fn run(self, context: &Context) -> CliResult {
        let (path, failed) = (&self.file, Failure::with_file("write", &self.file));
        let replaces = path.try_exists().map_err(&failed)?;
        if replaces && !is_backup(path) {
            let message = format!("{} is there already, and is not a backup", path.display());
            return Err(Failure::bad_input(message, "name a new file, or an earlier backup to replace"));
        }
        let folder = super::output::folder_of(path);
        // Only its owner can read a temporary file, which suits a copy of everything.
        let draft = NamedTempFile::with_prefix_in(".cascadeboard-", folder).map_err(&failed)?;
        let mut out = NamedOutput { file: draft.as_file(), path };
        let admit = |found: &CheckResult| {
            if !self.skip_damaged {
                api::refuse_damage(found)?;
            } else if replaces && !found.damaged.is_empty() {
                let help = "a backup that leaves something out never replaces an earlier one: name a new file";
                return Err(damage(found, help));
            }
            found.lines().iter().for_each(|line| eprintln!("Left out as {}", visible(line)));
            Ok::<_, Failure>(())
        };
        if let Some(store) = context.bare_store()? {
            with_snapshot(context, &store, |snapshot, inspection| {
                admit(&inspection.into())?;
                Ok(snapshot.write_backup(&context.runtime, inspection, &mut out).map_err(api::explain)?)
            })?;
        } else {
            let (client, query) = (context.client()?, BackupQuery { skip_damaged: self.skip_damaged && !replaces });
            if self.skip_damaged {
                admit(&client.get("/check")?)?;
            }
            client.send(Method::GET, "/backup", &query.params(), None, &mut out)?;
        }
        draft.as_file().sync_all().map_err(&failed)?;

        let written = verify(draft.reopen().map_err(&failed)?)
            .map_err(|error| Failure::other(format!("{} was not written: {error}", path.display())))?;
        api::refuse_damage(&(&written).into())?;
        if replaces && written.contents.is_empty() {
            let message = format!("the database is empty, so the backup in {} was kept", path.display());
            return Err(Failure::bad_input(message, "check --database, or name a new file"));
        }
        draft.persist(path).map_err(|error| failed(error.error))?;
        say(format!("Wrote {} to {}", in_words(&(&written).into()), visible(&path.to_string_lossy())))
    }
}

fn with_snapshot<T>(
    context: &Context,
    store: &Store,
    work: impl FnOnce(&mut Snapshot, &Inspection) -> CliResult<T>,
) -> CliResult<T> {
    let outcome = {
        let _runtime = context.runtime.enter();
        let mut snapshot = context.runtime.block_on(store.snapshot()).map_err(Error::from)?;
        let inspection = snapshot.inspect(&context.runtime).map_err(api::explain)?;
        work(&mut snapshot, &inspection)
    };
    context.runtime.block_on(store.close());
    outcome
}

impl Check {
    pub fn run(self, context: &Context) -> CliResult {
        let (found, help): (CheckResult, _) = if let Some(path) = &self.file {
            let file = File::open(path).map_err(Failure::with_file("read", path))?;
            let help = "restore it into a new database, and delete there what is damaged";
            let unreadable = |error| match api::explain(error) {
                error if is_backup(path) => {
                    Failure::Error { is_bad_input: false, message: error.to_string(), help: error.help() }
                }
                error => error.into(),
            };
            ((&verify(file).map_err(unreadable)?).into(), help)
        } else {
            context.refuse_empty_file()?;
            let found = match context.bare_store()? {
                Some(store) => with_snapshot(context, &store, |_, inspection| Ok(inspection.into()))?,
                None => context.client()?.get("/check")?,
            };
            (found, "restore an earlier backup, or save all that is sound with `backup NEW-FILE --skip-damaged`")
        };
        if found.damaged.is_empty() {
            return say(format!("Nothing is damaged in {}.", in_words(&found.contents)));
        }
        Err(damage(&found, help))
    }
}

fn damage(found: &CheckResult, help: &str) -> Failure {
    Failure::with_help(found.lines().join("\n"), help)
}

impl Restore {
    pub fn run(self, context: &Context) -> CliResult {
        // Before the database is opened, which would make it.
        File::open(&self.file)
            .and_then(|mut file| file.read(&mut [0]))
            .map_err(Failure::with_file("read", &self.file))?;
        let restored: CheckResult = match context.client()? {
            // Not through the API, which would copy the file first and limit its size.
            Client::Local { .. } => api::restore_from(&self.file, &context.open()?.board, &context.runtime)?,
            Client::Remote(remote) => {
                let file = File::open(&self.file).map_err(Failure::with_file("read", &self.file))?;
                remote.upload("/restore", &Params::default(), "application/octet-stream", file)?
            }
        };
        restored.lines().iter().for_each(|line| eprintln!("warning: restored as it was, {}", visible(line)));
        say(format!("Restored {}.", in_words(&restored.contents)))
    }
}

fn is_backup(path: &Path) -> bool {
    let mut start = [0; SIGNATURE.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == SIGNATURE.as_bytes()
}

fn in_words(contents: &BackupContents) -> String {
    let BackupContents { benchmarks, runs, notes, profiles, links, tokens, shares } = *contents;
    let counts = [
        count(benchmarks, "benchmark"),
        count(runs, "run"),
        count(notes, "note"),
        count(profiles, "profile"),
        count(links, "link"),
        count(tokens, "token"),
    ];
    format!("{} and {}", counts.join(", "), count(shares, "share"))
}

/// Says in its errors which file could not be written.
struct NamedOutput<'a> {
    file: &'a File,
    path: &'a Path,
}

impl Write for NamedOutput<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let named = |cause: io::Error| {
            io::Error::new(cause.kind(), format!("cannot write {}: {cause}; it is as it was", self.path.display()))
        };
        self.file.write(bytes).map_err(named)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
