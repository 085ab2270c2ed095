//! The store, for callers that block.

use cascadeboard_store::{self as store, Store};
use tokio::runtime::Handle;

use crate::Result;

#[derive(Debug, Clone)]
pub struct Database {
    pub store: Store,
    runtime: Handle,
}

impl Database {
    pub fn open(address: &str, runtime: Handle) -> Result<Self> {
        Ok(Self { store: runtime.block_on(Store::open(address))?, runtime })
    }

    pub fn wait<T>(&self, work: impl Future<Output = Result<T, store::Error>>) -> Result<T> {
        Ok(self.runtime.block_on(work)?)
    }
}
