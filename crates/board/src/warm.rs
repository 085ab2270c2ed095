//! Fills a benchmark's caches before anyone asks.

use std::sync::Arc;

use cascadeboard_model::ViewQuery;

use crate::{Benchmark, Board, Result};

impl Board {
    /// Loads what the default view's pages need, so that no reader has to wait for it.
    pub fn warm(&self, benchmark: &Arc<Benchmark>) -> Result<()> {
        let scope = self.scope(benchmark, &ViewQuery::default())?;
        scope.baselines()?;
        scope.fields()?;
        scope.index.id_ranks();
        benchmark.health().map(drop)
    }
}
