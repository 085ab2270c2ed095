//! Scoring ahead of need, and in the background for a page that can show its progress.

use std::{
    sync::{Arc, atomic::Ordering, mpsc},
    thread,
    time::Duration,
};

use cascadeboard_model::ViewQuery;
use cascadeboard_score::Profile;

use crate::{
    Benchmark, Board, Result, Scope,
    data::{Baseline, Source},
};

/// With up to this many samples, the lookup line takes under a second.
const QUICK_TO_LOOK_UP: usize = 50_000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Readiness {
    Ready,
    Scoring { done: usize, runs: usize },
}

impl Board {
    /// Starts whatever scoring the view needs, and waits for it no longer than `patience`. The scoring pauses once
    /// nobody asks after it any more, as when a pattern was mistyped.
    pub fn prepare(
        &self,
        benchmark: &Benchmark,
        view: &ViewQuery,
        trial: Option<&Profile>,
        patience: Duration,
    ) -> Result<Readiness> {
        let profile_scores = self.profile_scores(benchmark, view, trial)?;
        let runs = self.chosen_runs(benchmark, view)?;
        let sources: Vec<_> = runs.iter().map(|run| Source::Run { id: run.id.clone(), blocks: run.blocks }).collect();
        if profile_scores.missing(&sources).is_empty() {
            return Ok(Readiness::Ready);
        }
        if !profile_scores.is_preparing() {
            let (finished, outcome) = mpsc::channel();
            let (profile_scores, data, database, sources) =
                (profile_scores.clone(), benchmark.data.clone(), self.database.clone(), sources.clone());
            profile_scores.preparing.fetch_add(1, Ordering::Relaxed);
            thread::spawn(move || {
                // Under `raw` a leaderboard can do without the fields, and is the sooner there.
                let fields = (profile_scores.profile != Profile::default()).then(|| profile_scores.fields(&data));
                let scores = fields.transpose().and_then(|_| {
                    profile_scores.score_while(&data, &database, &sources, || profile_scores.is_watched())
                });
                profile_scores.preparing.fetch_sub(1, Ordering::Relaxed);
                _ = finished.send(scores);
            });
            outcome.recv_timeout(patience).ok().transpose()?;
        } else {
            // Less patient, since everyone who watches the progress comes here, and holds a turn meanwhile.
            let mut naps = (0..patience.as_millis() / 50).take_while(|_| profile_scores.is_preparing());
            naps.by_ref().for_each(|_| thread::sleep(Duration::from_millis(10)));
        }
        Ok(match profile_scores.missing(&sources).len() {
            0 => Readiness::Ready,
            missing => Readiness::Scoring { done: sources.len() - missing, runs: sources.len() },
        })
    }

    /// Loads what the default view's pages need, so that no reader has to wait for it.
    pub fn warm(&self, benchmark: &Arc<Benchmark>) -> Result<()> {
        let scope = self.scope(benchmark, &ViewQuery::default())?;
        scope.baselines()?;
        scope.fields()?;
        scope.index.id_ranks();
        benchmark.health().map(drop)
    }
}

impl Scope {
    /// Starts to work out the lookup line if that will take long, and says whether a page can go on to ask for it.
    pub fn lookup_is_at_hand(&self) -> bool {
        let sources = [Source::Baseline(Baseline::Lookup)];
        if !self.task().scores_changes()
            || self.index.len() <= QUICK_TO_LOOK_UP
            || self.profile_scores.missing(&sources).is_empty()
        {
            return true;
        }
        if self.profile_scores.is_scoring_baselines() {
            return false;
        }
        let ((finished, outcome), scope) = (mpsc::channel(), self.clone());
        thread::spawn(move || finished.send(scope.baselines().map(drop)));
        // Long enough to load it if it is stored. A failure then shows when the page asks.
        outcome.recv_timeout(Duration::from_millis(300)).is_ok()
    }
}
