//! Fills a benchmark's caches before anyone asks.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use cascadeboard_model::ViewQuery;

use crate::{Benchmark, Board, Result, questions::Detail};

impl Board {
    /// Loads what the default view's pages need, so that no reader has to wait for it.
    pub fn warm(&self, benchmark: &Arc<Benchmark>) -> Result<()> {
        let scope = self.scope(benchmark, &ViewQuery::default())?;
        scope.baselines()?;
        scope.fields()?;
        scope.index.id_ranks();
        benchmark.health().map(drop)
    }

    /// Says of each benchmark whether its default leaderboard is at hand. They are loaded side by side, and one that is
    /// not done by `deadline` goes on in the background.
    pub fn prepare_leaderboards(&self, benchmarks: &[Arc<Benchmark>], deadline: Instant) -> Vec<Result<bool>> {
        let start = |benchmark: &Arc<Benchmark>| {
            if self.is_ranked(benchmark)? {
                return Ok(());
            }
            let (board, own) = (self.detached(), benchmark.clone());
            benchmark.cache.ranking_job.start_and_wait(Duration::ZERO, move || {
                let scope = board.scope(&own, &ViewQuery::default())?.in_its_metric();
                scope.lead(&scope.leaderboard_with(Detail::LEADER)?)?;
                own.cache.ranked_runs.lock().get_or_insert_default().extend(scope.runs().map(|run| run.id.clone()));
                Ok(())
            })
        };
        let started: Vec<_> = benchmarks.iter().map(start).collect();
        let finish = |(benchmark, started): (&Arc<Benchmark>, Result<()>)| {
            started?;
            if !self.is_ranked(benchmark)? {
                benchmark.cache.ranking_job.wait(deadline.saturating_duration_since(Instant::now()))?;
            }
            self.is_ranked(benchmark)
        };
        benchmarks.iter().zip(started).map(finish).collect()
    }

    fn is_ranked(&self, benchmark: &Benchmark) -> Result<bool> {
        let runs = self.chosen_runs(benchmark, &ViewQuery::default())?;
        Ok(benchmark
            .cache
            .ranked_runs
            .lock()
            .as_ref()
            .is_some_and(|ranked| runs.iter().all(|run| ranked.contains(&run.id))))
    }
}
