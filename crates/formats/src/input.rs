//! What to read, and how much of it has been read.

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

/// A file or folder. Uploads and standard input are first saved to a temporary file, so an input can be read twice.
#[derive(Debug, Clone)]
pub struct Input {
    pub path: PathBuf,
    /// What messages call it: the path as the user typed it, or an upload's name.
    pub label: Arc<str>,
}

impl Input {
    /// The labels of inputs that have no name of their own.
    pub const STANDARD: &str = "standard input";
    pub const UPLOAD: &str = "the upload";

    pub fn at(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self { label: path.to_string_lossy().into(), path }
    }
}

/// Counts bytes as they are read from disk, before decompression. Clones share the count.
#[derive(Debug, Clone, Default)]
pub struct Progress(Arc<AtomicU64>);

impl Progress {
    pub fn advance(&self, bytes: u64) {
        self.0.fetch_add(bytes, Ordering::Relaxed);
    }

    pub fn bytes_read(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}
