//! Is one recipe better than another, beyond what its seeds and the samples leave to chance?

use cascadeboard_model::{ByMetric, GroupBy, Metric, RunRef, ViewQuery};
use cascadeboard_score::{
    TOLERANCE,
    stats::{Contrast, Difference, GroupEstimate, Selection},
};
use serde::Serialize;
use utoipa::ToSchema;

use super::{best::Picked, members::Members, warnings};
use crate::{Result, Scope, run_tags::SEED_TAG, scope::ScoredRun};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct GroupComparison {
    #[schema(value_type = String)]
    pub by: GroupBy,
    pub base: GroupSide,
    pub candidate: GroupSide,
    /// Candidate minus base, over the samples that all their runs have a score for.
    #[schema(value_type = std::collections::BTreeMap<Metric, Difference>)]
    pub metrics: ByMetric<Difference>,
    /// False if a side has one seed. With one a side, the interval counts the samples alone.
    pub seed_noise_known: bool,
    pub warnings: Vec<String>,
    /// With the splits that the figures are on spelled out.
    #[serde(skip)]
    pub view: ViewQuery,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct GroupSide {
    pub key: String,
    pub runs: Vec<RunRef>,
    pub seeds: usize,
    /// How many samples are scored in all of these runs, and not in all of the other side's.
    pub unmatched: usize,
    /// How many runs are left out, for having no score.
    pub unscored_runs: usize,
    /// Over the samples scored on both sides.
    #[schema(value_type = std::collections::BTreeMap<Metric, GroupEstimate>)]
    pub metrics: ByMetric<GroupEstimate>,
    #[serde(skip)]
    pub seed_scores: Vec<SeedScore>,
}

/// In the view's metric, over the samples scored on both sides.
#[derive(Debug, Clone)]
pub struct SeedScore {
    /// Its tag, if it has one.
    pub seed: Option<String>,
    pub runs: Vec<RunRef>,
    pub score: GroupEstimate,
}

/// The samples that both have.
pub(super) fn in_both(base: &Members, candidate: &Members) -> Selection {
    base.samples.filter(|sample| candidate.samples.contains(sample))
}

impl Scope {
    pub fn compare_groups(&self, by: &GroupBy, keys: [&str; 2], best_on: Option<&str>) -> Result<GroupComparison> {
        self.require_grouping(Some(by))?;
        let runs = [self.group(by, keys[0])?, self.group(by, keys[1])?];
        let runs = if keys[0] == keys[1] { runs[0].clone() } else { runs.concat() };
        let Picked { scope, left_out, mut warnings, .. } = self.of_runs(runs).picked(&[by], best_on, None)?;
        let [base, candidate] =
            keys.map(|key| scope.members(&scope.group(by, key).unwrap_or_default(), &scope.selection));
        let both = in_both(&base, &candidate);
        warnings.extend(warnings::of_groups(keys.into_iter().zip([&base, &candidate])));
        let left_out_of = |key: &str| {
            let runs = left_out.iter().filter_map(|id| self.benchmark.find_run(id));
            runs.filter(|run| by.value_of(&run.about) == Some(key)).count()
        };
        let side = |key: &str, members: &Members| GroupSide {
            key: key.into(),
            runs: members.runs(),
            seeds: members.seeds.len(),
            unmatched: members.samples.len() - both.len(),
            unscored_runs: members.unscored.len() + left_out_of(key),
            metrics: members.metrics(&both),
            seed_scores: members.seeds.iter().map(|runs| scope.seed_score(runs, &both)).collect(),
        };
        let difference = |&metric: &Metric| (metric, difference(&base, &candidate, metric, &both));
        Ok(GroupComparison {
            by: by.clone(),
            metrics: self.metrics().iter().map(difference).collect(),
            seed_noise_known: base.seeds.len() > 1 && candidate.seeds.len() > 1,
            base: side(keys[0], &base),
            candidate: side(keys[1], &candidate),
            warnings,
            view: scope.view.clone(),
        })
    }

    fn seed_score(&self, runs: &[&ScoredRun], samples: &Selection) -> SeedScore {
        let alone = self.members(runs, &self.selection);
        SeedScore {
            seed: self.row(runs[0]).about.tags.get(SEED_TAG).map(ToString::to_string),
            runs: alone.runs(),
            score: alone.mean(self.metric, samples).estimate(),
        }
    }
}

fn difference(base: &Members, candidate: &Members, metric: Metric, both: &Selection) -> Difference {
    let Contrast { estimate, p } = candidate.mean(metric, both).minus(&base.mean(metric, both));
    let (ours, theirs) = (candidate.sample_means(metric, both), base.sample_means(metric, both));
    let gains = ours.iter().zip(theirs).map(|(ours, theirs)| estimate.range.merit(ours - theirs));
    let [better, worse] =
        [1.0, -1.0].map(|sign| gains.clone().filter(|gain| sign * gain > TOLERANCE * estimate.range.span()).count());
    Difference { estimate, p, better, worse, same: estimate.n - better - worse }
}
