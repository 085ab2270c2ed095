//! A pull's files. `pull.json` says how much of the log counts, so a pull that was killed at any point can go on.

use std::{
    fs::{self, File, TryLockError},
    io::{self, BufRead, BufReader, Seek, Write},
    path::{Path, PathBuf},
};

use cascadeboard_model::{
    InstanceConfiguration, InstanceRow,
    pull_files::{CONFIGURATION, LOG, MANIFEST},
};
use serde::{Deserialize, Serialize};

use crate::{Error, paging::Cursor};

/// A file is written under this name, and then renamed.
const UNFINISHED: &str = ".unfinished";
const ANOTHER_FOLDER: &str = "give --out a new or empty folder";

/// The content of `pull.json`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub instance: String,
    pub from: String,
    pub to: String,
    pub complete: bool,
    pub rows: usize,
    /// Rows of the period that the instance has and that were not shown, or not with all that makes a change.
    pub hidden_rows: usize,
    pub warnings: Vec<String>,
    /// The length of the log after the last page that was saved whole.
    pub bytes: u64,
    pub cursor: Cursor,
}

pub struct Folder {
    path: PathBuf,
    /// Locked while this is open.
    log: File,
    pub manifest: Manifest,
}

impl Folder {
    /// Starts the pull that `wanted` describes, or opens the same one where it stopped.
    pub fn open(path: &Path, wanted: Manifest) -> Result<Self, Error> {
        if !path.join(MANIFEST).exists() {
            require_empty(path)?;
            replace(path, MANIFEST, &wanted)?;
        }
        // Before the log is opened, so that nothing is added to a folder that is refused.
        manifest_to_go_on_from(path, &wanted)?;
        let log_path = path.join(LOG);
        let log = File::options().read(true).write(true).create(true).truncate(false).open(&log_path);
        let log = log.map_err(using(&log_path))?;
        // Some network file systems have no locks.
        if let Err(TryLockError::WouldBlock) = log.try_lock() {
            return Err(Error::input(format!("another pull is writing to {}", path.display()), "wait for it to end"));
        }
        let manifest = manifest_to_go_on_from(path, &wanted)?;
        let length = log.metadata().map_err(using(&log_path))?.len();
        if length < manifest.bytes || (manifest.complete && length > manifest.bytes) {
            return Err(damaged(&log_path));
        }
        log.set_len(manifest.bytes).map_err(using(&log_path))?;
        Ok(Self { path: path.into(), log, manifest })
    }

    /// Goes through the rows that are saved. New ones then follow them.
    pub fn replay(&mut self, mut visit: impl FnMut(&InstanceRow)) -> Result<(), Error> {
        let (path, mut rows) = (self.path.join(LOG), 0);
        self.log.rewind().map_err(using(&path))?;
        for line in BufReader::new(&self.log).split(b'\n') {
            visit(&serde_json::from_slice(&line.map_err(using(&path))?).map_err(|_| damaged(&path))?);
            rows += 1;
        }
        if rows == self.manifest.rows { Ok(()) } else { Err(damaged(&path)) }
    }

    /// The rows count only once the manifest is saved.
    pub fn append(&mut self, rows: &[InstanceRow]) -> Result<(), Error> {
        let write = |mut log: &File| {
            let mut lines = Vec::new();
            for row in rows {
                serde_json::to_writer(&mut lines, row)?;
                lines.push(b'\n');
            }
            log.write_all(&lines).and_then(|()| log.sync_data()).map(|()| lines.len() as u64)
        };
        self.manifest.bytes += write(&self.log).map_err(using(&self.path.join(LOG)))?;
        self.manifest.rows += rows.len();
        Ok(())
    }

    pub fn save_manifest(&self) -> Result<(), Error> {
        replace(&self.path, MANIFEST, &self.manifest)
    }

    pub fn save_configuration(&self, configuration: &InstanceConfiguration) -> Result<(), Error> {
        replace(&self.path, CONFIGURATION, configuration)
    }

    pub fn has_configuration(&self) -> bool {
        self.path.join(CONFIGURATION).exists()
    }
}

fn require_empty(path: &Path) -> Result<(), Error> {
    if path.is_file() {
        return Err(Error::input(format!("{} is a file", path.display()), ANOTHER_FOLDER));
    }
    let mut entries = fs::create_dir_all(path).and_then(|()| fs::read_dir(path)).map_err(using(path))?.flatten();
    if entries.any(|entry| entry.file_name() != UNFINISHED) {
        return Err(Error::input(format!("{} holds files that are not a pull's", path.display()), ANOTHER_FOLDER));
    }
    Ok(())
}

fn manifest_to_go_on_from(folder: &Path, wanted: &Manifest) -> Result<Manifest, Error> {
    let path = folder.join(MANIFEST);
    let saved: Manifest =
        serde_json::from_slice(&fs::read(&path).map_err(using(&path))?).map_err(|_| damaged(&path))?;
    if (&saved.instance, &saved.from, &saved.to) == (&wanted.instance, &wanted.from, &wanted.to) {
        return Ok(saved);
    }
    // A first try that saved no row, as with a mistyped address, has nothing to mix with this one.
    if saved.rows == 0 && !saved.complete {
        return Ok(wanted.clone());
    }
    let Manifest { instance, from, to, .. } = saved;
    let cause =
        format!("{} holds a pull of another instance or period: {instance}, {from} to {to} UTC", folder.display());
    Err(Error::input(cause, format!("repeat those to go on with it, or {ANOTHER_FOLDER}")))
}

fn replace(folder: &Path, name: &str, content: &impl Serialize) -> Result<(), Error> {
    let (unfinished, path) = (folder.join(UNFINISHED), folder.join(name));
    let write = || {
        let mut file = File::create(&unfinished)?;
        file.write_all((serde_json::to_string_pretty(content)? + "\n").as_bytes())?;
        file.sync_all()?;
        fs::rename(&unfinished, &path)
    };
    write().map_err(using(&path))
}

fn damaged(path: &Path) -> Error {
    Error::input(format!("{} is not as a pull left it", path.display()), ANOTHER_FOLDER)
}

fn using(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::File { path: path.into(), cause }
}
