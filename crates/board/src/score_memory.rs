//! Keeps scores on disk, and those in use in memory, within a budget.

use std::{
    any::Any,
    io::{self, Read, Seek, SeekFrom, Write},
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use parking_lot::Mutex;
use quick_cache::{
    OptionsBuilder, Weighter,
    sync::{Cache, DefaultLifecycle},
};
use serde::{Serialize, de::DeserializeOwned};
use tempfile::SpooledTempFile;

use crate::{Error, Result};

const DEFAULT_SCORE_MEMORY: u64 = 512 << 20;
/// A smaller file stays in memory, so that many small benchmarks do not use up the process's file handles.
const LEAST_ON_DISK: usize = 4 << 20;

/// A decoded part, and about how many bytes it takes.
type Loaded = (Arc<dyn Any + Send + Sync>, u64);

#[derive(Clone)]
struct ByBytes;

impl Weighter<(u64, u64), Loaded> for ByBytes {
    fn weight(&self, _: &(u64, u64), (_, bytes): &Loaded) -> u64 {
        *bytes
    }
}

/// Shared by all of a board's benchmarks and profiles. A part is known by its file and its place there.
pub struct ScoreMemory {
    parts: Cache<(u64, u64), Loaded, ByBytes>,
    files: AtomicU64,
}

impl Default for ScoreMemory {
    fn default() -> Self {
        // With one shard a part may take up the whole budget.
        let options = OptionsBuilder::new()
            .shards(1)
            .estimated_items_capacity(1 << 14)
            .weight_capacity(DEFAULT_SCORE_MEMORY)
            .build();
        let options = options.expect("both capacities are given");
        Self {
            parts: Cache::with_options(options, ByBytes, Default::default(), DefaultLifecycle::default()),
            files: AtomicU64::new(0),
        }
    }
}

impl ScoreMemory {
    pub fn set_budget(&self, bytes: u64) {
        self.parts.set_capacity(bytes);
    }

    pub fn bytes_held(&self) -> u64 {
        self.parts.weight()
    }
}

/// Compressed parts in a temporary file. Unlike the database it cannot lose a run, or its connection, in mid-question.
pub struct ScoreFile {
    number: u64,
    file: Mutex<SpooledTempFile>,
    memory: Arc<ScoreMemory>,
}

pub fn compress(part: &impl Serialize) -> Result<Vec<u8>> {
    Ok(zstd::bulk::compress(&postcard::to_stdvec(part).map_err(Error::internal)?, 1)?)
}

impl ScoreFile {
    pub fn new(memory: &Arc<ScoreMemory>) -> Arc<Self> {
        let (number, file) = (memory.files.fetch_add(1, Ordering::Relaxed), SpooledTempFile::new(LEAST_ON_DISK).into());
        Arc::new(Self { number, file, memory: memory.clone() })
    }

    /// Returns where the bytes start.
    pub fn append(&self, bytes: &[u8]) -> Result<u64> {
        let mut file = self.file.lock();
        let start = file.seek(SeekFrom::End(0)).map_err(Error::temporary_file)?;
        file.write_all(bytes).map_err(Error::temporary_file)?;
        Ok(start)
    }

    /// `place` must hold a [`compress`]ed `T`, which takes `swelling` times as much memory as its encoded form.
    pub fn part<T: DeserializeOwned + Send + Sync + 'static>(&self, place: Range<u64>, swelling: u64) -> Arc<T> {
        let load = || {
            let encoded = zstd::decode_all(&*self.read(&place)?)?;
            let part: T = postcard::from_bytes(&encoded).map_err(io::Error::other)?;
            io::Result::Ok((Arc::new(part) as Arc<_>, encoded.len() as u64 * swelling + size_of::<T>() as u64))
        };
        // The bytes passed their checksum on the way in, so only a failing disk gets here. The request then fails.
        let (part, _) = self
            .memory
            .parts
            .get_or_insert_with(&(self.number, place.start), load)
            .expect("a temporary file reads back");
        part.downcast().expect("a part has one type")
    }

    fn read(&self, place: &Range<u64>) -> io::Result<Vec<u8>> {
        let (mut file, mut bytes) = (self.file.lock(), vec![0; (place.end - place.start) as usize]);
        file.seek(SeekFrom::Start(place.start))?;
        file.read_exact(&mut bytes).map(|()| bytes)
    }
}

impl Drop for ScoreFile {
    fn drop(&mut self) {
        self.memory.parts.retain(|(file, _), _| *file != self.number);
    }
}
