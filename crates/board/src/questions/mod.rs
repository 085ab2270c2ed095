//! One function for each question that a user asks. The answers are also the API's JSON.

mod agents;
mod breakdown;
mod case;
mod catalog;
mod classes;
mod compare;
mod compounding;
mod contents;
mod cost;
mod drivers;
mod failures;
mod gains;
mod gate;
mod groups;
mod health;
mod horizon;
mod inventions;
mod leaderboard;
mod order;
mod sample_query;
mod sample_set;
mod samples;
mod score_rows;
mod shift;
mod slices;
mod streaks;
mod suspects;
mod versions;

pub use agents::{AgentFigures, AgentRun, Agents};
pub use breakdown::{Breakdown, BreakdownTotals, NamedCount};
pub use case::{Case, SampleFacts, Step};
pub use catalog::{BenchmarkFacts, Choices, FilterValues, RunFacts};
pub use classes::{ClassFigures, Confusion, ConfusionCell, RunClasses};
pub use compare::{Bin, Comparison, ComparisonDetail, Mover, Side, SliceDifference};
pub use compounding::{Compounding, StepCost};
pub use contents::Contents;
pub use cost::{CostAxis, CostPoint, Costs, Spending};
pub use drivers::Driver;
pub use failures::{DepthRecall, ErrorCount, Failures, FieldCount, RunFailures};
pub use gains::{FailedCallsGain, Fix, Gain, Gains, GainsBy, RuleMisses, ScoreAfter};
pub use gate::{GroupVerdict, Verdict};
pub use groups::{
    BestCheckpoint, BestOfGroup, Curve, CurveAxis, CurvePoint, Curves, CurvesQuery, Group, GroupComparison, GroupSide,
    Groups, NO_KEY, Pivot, PivotBy, PivotCell, PivotQuery, PivotRow, SeedScore, group_ref,
};
pub use health::{Health, Noise, NoiseKind, SizeCount, ToolMix};
pub use horizon::{Horizon, Point, RunHorizon};
pub use leaderboard::{Detail, Leaderboard, Standing};
pub(crate) use order::as_key;
pub use sample_query::{DifferenceRange, Focus, Mistakes, SampleListQuery, SampleQuery, Seen, SliceFilter, Sort};
pub use sample_set::SampleSet;
pub use samples::{ListedSample, Neighbours, RunOnSample, SampleList, place_in_list};
pub use score_rows::{ScoreRows, ScoreValue};
pub use shift::{RunShift, Shift, SplitScore};
pub use slices::{RunSlices, Slice, SliceBy, Slices};
pub use streaks::Streak;
pub(crate) use streaks::unbroken_column;
pub use suspects::{Suspects, Suspicion};
pub use versions::{ChangedSample, RankMove, Revision, SampleChange};

pub use crate::scope::Coverage;

fn mean(scores: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, n) = scores.fold((0.0, 0), |(sum, n), score| (sum + score, n + 1));
    (n > 0).then(|| sum / f64::from(n))
}
