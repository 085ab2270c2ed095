//! Is one run ahead of another, or of all?

use cascadeboard_model::RunRef;
use cascadeboard_score::stats::{Difference, Estimate};

use super::{Certainty, FailedCalls};
use crate::{
    Result, Scope,
    questions::{Leaderboard, Standing},
};

/// In the view's metric.
#[derive(Debug, Clone)]
pub struct PairFinding {
    pub base: RunRef,
    pub candidate: RunRef,
    pub difference: Difference,
    pub certainty: Certainty,
    pub failed_calls: Option<FailedCalls>,
}

#[derive(Debug, Clone)]
pub struct RunScore {
    pub run: RunRef,
    pub score: Estimate,
}

#[derive(Debug, Clone)]
pub enum Lead {
    NoScores,
    /// No run has a rank: they are archived, or each has its own samples once failed calls are left out.
    Unranked {
        highest: RunScore,
    },
    /// No other run is ranked with it.
    Alone {
        leader: RunScore,
    },
    Clear {
        leader: RunScore,
        over_second: Box<PairFinding>,
    },
    /// `rivals` are not told apart from the leader, the highest first.
    Shared {
        leader: RunScore,
        rivals: Vec<RunScore>,
        certainty: Certainty,
    },
}

impl Scope {
    pub fn pair_finding(&self, base: &str, candidate: &str) -> Result<PairFinding> {
        let (base, candidate) = (self.scored_run(base)?, self.scored_run(candidate)?);
        let both = self.scored_in_both(base, candidate);
        let difference = candidate.series(self.metric).minus(base.series(self.metric), &both);
        let certainty = Certainty::of(&difference.contrast(), 1);
        let on_answers = || {
            let [base, candidate] = [base, candidate].map(|run| run.without_failures());
            candidate.series(self.metric).minus(base.series(self.metric), &both).estimate.mean
        };
        let failed_calls = difference.estimate.mean.filter(|_| certainty == Certainty::Clear).and_then(|effect| {
            let behind = if self.range().merit(effect) < 0.0 { candidate } else { base };
            self.failed_calls_behind(effect, behind, |sample| both.contains(sample), on_answers)
        });
        Ok(PairFinding {
            base: base.run.clone(),
            candidate: candidate.run.clone(),
            difference,
            certainty,
            failed_calls,
        })
    }

    /// `leaderboard` must be this scope's, [as people read it](Leaderboard::without_meaningless_rank).
    pub fn lead(&self, leaderboard: &Leaderboard) -> Result<Lead> {
        let score = |standing: &Standing| RunScore { run: standing.run.clone(), score: standing.metrics[&self.metric] };
        let mut ranked = leaderboard.ranked().map(score);
        let Some(leader) = ranked.next() else {
            let highest = leaderboard.runs.first().map(score).filter(|highest| highest.score.n > 0);
            return Ok(highest.map_or(Lead::NoScores, |highest| Lead::Unranked { highest }));
        };
        let (rivals, beaten): (Vec<_>, Vec<_>) = ranked.partition(|other| leaderboard.rivals.contains(&other.run.id));
        Ok(match (rivals.last(), beaten.first()) {
            (None, None) => Lead::Alone { leader },
            (None, Some(second)) => {
                Lead::Clear { over_second: Box::new(self.pair_finding(&second.run.id, &leader.run.id)?), leader }
            }
            (Some(lowest), _) => {
                let widest = self.pair_finding(&lowest.run.id, &leader.run.id)?.difference.contrast();
                Lead::Shared { leader, rivals, certainty: Certainty::of_unclear(&widest) }
            }
        })
    }
}
