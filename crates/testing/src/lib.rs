//! What the tests of several crates share. Internal to cascadeboard: not a stable API.

pub mod servicenow;

use std::{
    env,
    io::Write,
    path::{Path, PathBuf},
    process::Command,
};

use tempfile::TempDir;

/// An empty database that nothing else uses: a SQLite file, or one on the server that `CASCADEBOARD_TEST_POSTGRES` names.
pub struct ScratchDatabase {
    /// As `--database` takes it.
    pub address: String,
    /// For the test's own files too.
    pub folder: TempDir,
}

impl ScratchDatabase {
    pub fn create() -> Self {
        let folder = tempfile::Builder::new().prefix("scratch").tempdir().expect("a temporary folder");
        let address = match postgres() {
            None => folder.path().join("test.db").to_string_lossy().into(),
            Some(server) => {
                let name = folder.path().file_name().unwrap_or_default().to_string_lossy().to_lowercase();
                let create = format!("CREATE DATABASE {name}");
                let made = Command::new("psql").args([&format!("{server}/postgres"), "-qc", &create]).status();
                assert!(made.is_ok_and(|status| status.success()), "psql could not make a database");
                format!("{server}/{name}")
            }
        };
        Self { address, folder }
    }
}

/// The URL, without a database, of the throwaway PostgreSQL server that the tests are to use.
pub fn postgres() -> Option<String> {
    env::var("CASCADEBOARD_TEST_POSTGRES").ok()
}

/// Found as the test runs, since a build cache can outlive the checkout that filled it.
pub fn in_repository(path: &str) -> PathBuf {
    let package = env::var_os("CARGO_MANIFEST_DIR").expect("tests are run by cargo");
    let root = Path::new(&package).ancestors().find(|folder| folder.join("Cargo.lock").exists());
    root.expect("the package is in the workspace").join(path)
}

/// A path in the data that developers keep beside the repository. Where it is missing the test is skipped, visibly,
/// unless `CASCADEBOARD_REQUIRE_SHARED` is set.
pub fn shared(path: &str) -> Option<PathBuf> {
    let found = in_repository("../shared").join(path);
    if !found.exists() {
        assert!(env::var_os("CASCADEBOARD_REQUIRE_SHARED").is_none(), "../shared/{path} is required");
        // The test runner would hide what `eprintln!` writes.
        _ = writeln!(std::io::stderr(), "skipped: a test needs ../shared/{path}");
        return None;
    }
    Some(found)
}
