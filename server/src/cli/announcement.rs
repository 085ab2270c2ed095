//! Tells the commands on this machine where a database is being served, so that the links they print work.

use std::{
    fs::{self, File, TryLockError},
    io::{self, Write},
    path::PathBuf,
};

use xxhash_rust::xxh3::xxh3_64;

use super::public_url::PublicUrl;

/// A file with the address, and a lock that ends with the server, even if that is killed.
pub struct Announcement {
    path: PathBuf,
    _lock: File,
}

/// Beside a SQLite file, like its log.
fn path_for(database: &str) -> io::Result<PathBuf> {
    if database.contains("://") {
        return Ok(std::env::temp_dir().join(format!(".cascadeboard-{:016x}-server", xxh3_64(database.as_bytes()))));
    }
    let mut path = fs::canonicalize(database)?.into_os_string();
    path.push("-server");
    Ok(path.into())
}

impl Announcement {
    /// `None` if another server has made one, or the file cannot be written. Links then only have another port.
    pub fn make(database: &str, url: &str) -> Option<Self> {
        let path = path_for(database).ok().filter(|_| read(database).is_none())?;
        _ = fs::remove_file(&path);
        let mut file = File::create_new(&path).ok()?;
        file.write_all(url.as_bytes()).ok()?;
        file.lock_shared().ok()?;
        Some(Self { path, _lock: file })
    }
}

impl Drop for Announcement {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
    }
}

/// The address of the server that is running on `database`.
pub fn read(database: &str) -> Option<PublicUrl> {
    let file = File::open(path_for(database).ok()?).ok()?;
    let Err(TryLockError::WouldBlock) = file.try_lock() else { return None };
    PublicUrl::parse(&io::read_to_string(file).ok()?).ok()
}
