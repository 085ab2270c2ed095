//! Tells generated files, which may be overwritten, from the user's own, which must not be.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use xxhash_rust::xxh3::xxh3_64;

use crate::{
    Error,
    folder::{CHECKSUMS, SHIFTED, WORLDS, world_files},
};

/// Refuses a file of samples unless its first line is the one that a gym gives it, under `name`.
pub fn check_samples(path: &Path, name: &str) -> Result<(), Error> {
    let own = format!(r#"{{"benchmark":{{"name":"{name}","task":"cascade","#);
    let mut start = Vec::new();
    match File::open(path).and_then(|file| file.take(400).read_to_end(&mut start)) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(Error::writing(path)(error)),
        _ => {}
    }
    let start = String::from_utf8_lossy(&start);
    if start.is_empty() || (start.starts_with(&own) && start.contains(r#","simulated":true"#)) {
        return Ok(());
    }
    Err(Error::in_file(path, "this is not a gym's file, and would be overwritten", "give another --out, or move it"))
}

/// The world files that were generated in a folder, each with the checksum that it had then. Times of change would
/// not do: they are lost in a copy, and an edit is older than the next benchmark that is made from it.
pub struct OwnWorlds<'d> {
    dir: &'d Path,
    checksums: BTreeMap<String, String>,
}

impl<'d> OwnWorlds<'d> {
    /// Without a readable list, every world is the user's.
    pub fn of(dir: &'d Path) -> Self {
        let checksums = fs::read(dir.join(CHECKSUMS)).ok().and_then(|list| serde_json::from_slice(&list).ok());
        Self { dir, checksums: checksums.unwrap_or_default() }
    }

    /// Removes all generated worlds, so that a later `--from` reads no stale one. Removes none if any world is the
    /// user's.
    pub fn remove_all(&mut self) -> Result<(), Error> {
        let worlds = self.dir.join(WORLDS);
        let mut paths = Vec::new();
        for folder in [worlds.clone(), worlds.join(SHIFTED)].iter().filter(|folder| folder.is_dir()) {
            paths.extend(world_files(folder).map_err(Error::writing(folder))?);
        }
        for path in &paths {
            if self.checksums.get(&self.key(path)) != Some(&checksum(path)?) {
                let help =
                    format!("pass --from {} to generate from it, give another --out, or move it", worlds.display());
                return Err(Error::in_file(path, "this world was edited or added, and would be lost", help));
            }
        }
        self.checksums.clear();
        paths.iter().try_for_each(|path| fs::remove_file(path).map_err(Error::writing(path)))
    }

    pub fn add(mut self, written: &[PathBuf]) -> Result<(), Error> {
        for path in written {
            self.checksums.insert(self.key(path), checksum(path)?);
        }
        let list = self.dir.join(CHECKSUMS);
        fs::write(&list, format!("{:#}\n", serde_json::json!(self.checksums))).map_err(Error::writing(&list))
    }

    fn key(&self, path: &Path) -> String {
        path.strip_prefix(self.dir).unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }
}

fn checksum(path: &Path) -> Result<String, Error> {
    fs::read(path).map(|bytes| format!("{:016x}", xxh3_64(&bytes))).map_err(Error::writing(path))
}
