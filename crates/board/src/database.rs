//! The store, for callers that block.

use std::{sync::Arc, time::Duration};

use cascadeboard_store::{self as store, Store};
use tokio::{runtime::Handle, sync::Semaphore, time::timeout};

use crate::{Result, score_memory::ScoreMemory};

/// Bounds the memory that waits for a database that is locked.
const MOST_WRITES_BEHIND: u32 = 512;
const PATIENCE_AT_EXIT: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct Database {
    pub store: Store,
    pub score_memory: Arc<ScoreMemory>,
    runtime: Handle,
    writes_behind: Arc<Semaphore>,
}

impl Database {
    pub fn open(address: &str, runtime: Handle) -> Result<Self> {
        let writes_behind = Arc::new(Semaphore::new(MOST_WRITES_BEHIND as usize));
        Ok(Self {
            store: runtime.block_on(Store::open(address))?,
            score_memory: Arc::default(),
            runtime,
            writes_behind,
        })
    }

    pub fn wait<T>(&self, work: impl Future<Output = Result<T, store::Error>>) -> Result<T> {
        Ok(self.runtime.block_on(work)?)
    }

    /// For a write that nobody waits for, and that may be lost.
    pub fn write_behind(&self, write: impl Future<Output = ()> + Send + 'static) {
        if let Ok(permit) = self.writes_behind.clone().try_acquire_owned() {
            self.runtime.spawn(async move {
                write.await;
                drop(permit);
            });
        }
    }

    /// Gives the writes behind a moment to end. One that is still waiting for the lock would hold up the closing too.
    pub fn close(&self) {
        self.runtime.block_on(async {
            if timeout(PATIENCE_AT_EXIT, self.writes_behind.acquire_many(MOST_WRITES_BEHIND)).await.is_ok() {
                self.store.close().await;
            }
        });
    }
}
