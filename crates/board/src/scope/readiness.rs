//! Scoring in the background, for a page that can show its progress.

use std::time::Duration;

use cascadeboard_model::ViewQuery;
use cascadeboard_score::Profile;

use super::Scope;
use crate::{
    Benchmark, Board, Result,
    data::{Baseline, ProfileScores, ScoreSource},
};

/// With up to this many samples, the lookup baseline takes under a second.
const QUICK_TO_LOOK_UP: usize = 50_000;
/// Long enough to load the lookup baseline's scores if they are stored.
const LOOKUP_PATIENCE: Duration = Duration::from_millis(300);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Readiness {
    Ready,
    Scoring {
        done: usize,
        runs: usize,
    },
    /// The runs are being read for an invented field.
    Searching {
        done: usize,
        runs: usize,
    },
}

impl Board {
    /// Starts whatever scoring the view needs, and waits for it no longer than `patience`. If the scoring has failed
    /// since the last call, this one returns the error and the next starts it again.
    pub fn prepare(
        &self,
        benchmark: &Benchmark,
        view: &ViewQuery,
        trial: Option<&Profile>,
        patience: Duration,
    ) -> Result<Readiness> {
        let scores = self.profile_scores(benchmark, view, trial)?;
        let sources: Vec<_> = self.chosen_runs(benchmark, view)?.into_iter().map(ScoreSource::of_run).collect();
        if !scores.missing(&sources).is_empty() {
            let (own_scores, own_sources) = (scores.clone(), sources.clone());
            scores.scoring_job.start_and_wait(patience, move || score_while_watched(&own_scores, &own_sources))?;
        }
        Ok(match scores.missing(&sources).len() {
            0 => Readiness::Ready,
            missing => Readiness::Scoring { done: sources.len() - missing, runs: sources.len() },
        })
    }
}

/// Stops once no page polls the progress any more, as when a pattern was mistyped.
fn score_while_watched(scores: &ProfileScores, sources: &[ScoreSource]) -> Result<()> {
    // Under `raw` a leaderboard does not need the fields, and is ready sooner without them.
    if scores.profile != Profile::default() {
        scores.samples.fields()?;
    }
    scores.score_while(sources, || scores.is_watched())
}

impl Scope {
    /// Whether a page can ask for the lookup baseline without a long wait. If not, it is computed in the background,
    /// and a failure there is returned by the next call.
    pub fn lookup_is_at_hand(&self) -> Result<bool> {
        let is_scored = || self.profile_scores.missing(&[ScoreSource::Baseline(Baseline::Lookup)]).is_empty();
        if !self.task().scores_changes() || self.index.len() <= QUICK_TO_LOOK_UP || is_scored() {
            return Ok(true);
        }
        if self.profile_scores.is_scoring_baselines() {
            return Ok(false);
        }
        let scope = self.clone();
        self.profile_scores.lookup_job.start_and_wait(LOOKUP_PATIENCE, move || scope.baselines().map(drop))?;
        Ok(is_scored())
    }
}
