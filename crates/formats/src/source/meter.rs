//! What one pass over an input adds up: its progress, its unpacked size, and warnings about whole files.

use std::{
    io::{self, Read},
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
};

use crate::{Progress, Warnings, error::ParseError, limits};

/// Clones share their counts.
#[derive(Debug, Clone, Default)]
pub struct Meter {
    max_bytes: u64,
    progress: Progress,
    unpacked: Arc<AtomicU64>,
    warnings: Arc<Mutex<Warnings>>,
}

impl Meter {
    pub fn new(max_bytes: u64, progress: &Progress) -> Self {
        Self { max_bytes, progress: progress.clone(), ..Self::default() }
    }

    /// A meter with the same limit and counts of its own, for a look ahead at bytes that will be read again.
    pub fn aside(&self) -> Self {
        Self { max_bytes: self.max_bytes, ..Self::default() }
    }

    pub(super) fn reporting_to(self, progress: &Progress) -> Self {
        Self { progress: progress.clone(), ..self }
    }

    pub fn max_bytes(&self) -> u64 {
        self.max_bytes
    }

    /// Counts bytes from disk that were not read through a source's stream.
    pub fn advance(&self, bytes: u64) {
        self.progress.advance(bytes);
    }

    /// Counts unpacked bytes against the limit.
    pub fn spend(&self, bytes: u64) -> Result<(), ParseError> {
        let total = self.unpacked.fetch_add(bytes, Ordering::Relaxed).saturating_add(bytes);
        if total > self.max_bytes { Err(limits::too_large(self.max_bytes)) } else { Ok(()) }
    }

    pub fn warn_all(&self, warnings: Warnings) {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).merge(warnings);
    }

    pub fn warn(&self, message: &str) {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).add(message);
    }

    pub fn take_warnings(&self) -> Warnings {
        std::mem::take(&mut self.warnings.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub(super) fn tracked<R: Read>(&self, reader: R) -> impl Read + use<R> {
        let progress = self.progress.clone();
        Counted(reader, move |bytes| {
            progress.advance(bytes);
            Ok(())
        })
    }

    pub(super) fn limited<R: Read>(&self, reader: R) -> impl Read + use<R> {
        let meter = self.clone();
        Counted(reader, move |bytes| meter.spend(bytes).map_err(io::Error::other))
    }
}

struct Counted<R, F>(R, F);

impl<R: Read, F: FnMut(u64) -> io::Result<()>> Read for Counted<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.0.read(buffer)?;
        self.1(bytes as u64).map(|()| bytes)
    }
}
