//! `backup` and `restore`.

use std::{
    fs::File,
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use axum::http::Method;
use cascadeboard_model::{Params, count, visible};
use cascadeboard_store::backup::{SIGNATURE, verify};
use tempfile::NamedTempFile;

use super::{CliResult, Client, Context, Failure, say};
use crate::api::{self, BackupContents};

#[derive(clap::Args)]
pub struct Backup {
    /// The file to write. An earlier backup there is replaced once the new one is whole
    file: PathBuf,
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
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // Only its owner can read a temporary file, which suits a copy of everything.
        let draft = NamedTempFile::with_prefix_in(".cascadeboard-", folder).map_err(&failed)?;
        let mut out = NamedOutput { file: draft.as_file(), path };
        context.existing()?.send(Method::GET, "/backup", &Params::default(), None, &mut out)?;
        draft.as_file().sync_all().map_err(&failed)?;

        let contents = verify(draft.reopen().map_err(&failed)?)
            .map_err(|error| Failure::other(format!("{} was not written: {error}", path.display())))?;
        if replaces && contents.is_empty() {
            let message = format!("the database is empty, so the backup in {} was kept", path.display());
            return Err(Failure::bad_input(message, "check --database, or name a new file"));
        }
        draft.persist(path).map_err(|error| failed(error.error))?;
        say(format!("Wrote {} to {}", in_words(&contents.into()), visible(&path.to_string_lossy())))
    }
}

impl Restore {
    pub fn run(self, context: &Context) -> CliResult {
        // Before the database is opened, which would make it.
        File::open(&self.file)
            .and_then(|mut file| file.read(&mut [0]))
            .map_err(Failure::with_file("read", &self.file))?;
        let contents = match context.client()? {
            // Not through the API, which would copy the file first and limit its size.
            Client::Local { .. } => api::restore_from(&self.file, &context.open()?.board, &context.runtime)?,
            Client::Remote(remote) => {
                let file = File::open(&self.file).map_err(Failure::with_file("read", &self.file))?;
                remote.upload("/restore", &Params::default(), "application/octet-stream", file)?
            }
        };
        say(format!("Restored {}.", in_words(&contents)))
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
