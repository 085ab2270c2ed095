//! Which recipe is best, over its seeds?

mod best;
mod compare;
mod curves;
mod members;
mod pivot;
mod warnings;

use std::collections::HashMap;

use cascadeboard_model::{ByMetric, GroupBy, Metric, quoted};
use cascadeboard_score::stats::GroupEstimate;
pub use compare::{GroupComparison, GroupSide, SeedScore};
pub use curves::{BestCheckpoint, BestOfGroup, Curve, CurveAxis, CurvePoint, Curves, CurvesQuery};
pub use members::group_ref;
pub use pivot::{Pivot, PivotBy, PivotCell, PivotQuery, PivotRow};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Detail, Standing};
use crate::{Result, Scope};

/// What the runs with no value are called.
pub const NO_KEY: &str = "none";

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Groups {
    /// The group with the best run comes first.
    pub groups: Vec<Group>,
    pub warnings: Vec<String>,
}

/// Runs that share a method, a model or a tag's value.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Group {
    /// `null` for the runs that have none.
    pub key: Option<String>,
    pub seeds: usize,
    /// The mean of the seeds, over the samples that all the runs have a score for.
    #[schema(value_type = std::collections::BTreeMap<Metric, GroupEstimate>)]
    pub metrics: ByMetric<GroupEstimate>,
    /// Best first.
    pub runs: Vec<Standing>,
}

impl Scope {
    /// With `best_on`, only each seed's best run on that split.
    pub fn groups(&self, by: &GroupBy, best_on: Option<&str>, detail: Detail) -> Result<Groups> {
        let best::Picked { scope, mut warnings, .. } = self.picked(&[by], best_on, None)?;
        // A tag that no run has gives a warning and not an error, which scripts may rely on.
        warnings.extend(
            self.require_grouping(Some(by)).err().map(|_| format!("No run has the tag {}.", quoted(by.noun()))),
        );
        let gathered = scope.gathered(&[by]);
        let members = scope.each_of(&gathered, |(_, runs)| scope.members(runs, &scope.selection));
        let metrics = scope.each_of(&members, |members| members.metrics(&members.samples));
        warnings.extend(warnings::of_groups(gathered.iter().map(|(key, _)| key[0].unwrap_or(NO_KEY)).zip(&members)));

        let mut standings: HashMap<Option<&str>, (usize, Vec<Standing>)> = HashMap::new();
        for (place, standing) in scope.leaderboard_with(detail)?.runs.into_iter().enumerate() {
            let key = scope.benchmark.row_of(&standing.run).and_then(|row| by.value_of(&row.about));
            standings.entry(key).or_insert((place, Vec::new())).1.push(standing);
        }
        let mut groups = Vec::new();
        for (((key, _), members), metrics) in gathered.iter().zip(&members).zip(metrics) {
            let (place, runs) = standings.remove(&key[0]).unwrap_or_default();
            groups.push((place, Group { key: key[0].map(Into::into), seeds: members.seeds.len(), metrics, runs }));
        }
        groups.sort_by_key(|(place, _)| *place);
        Ok(Groups { groups: groups.into_iter().map(|(_, group)| group).collect(), warnings })
    }
}
