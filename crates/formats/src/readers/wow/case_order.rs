//! Which case folder each constraint result is for. The results have no ids, only their order and their truths.

use cascadeboard_model::Answer;

use super::policies::Policies;
use crate::KnownBenchmark;

/// The benchmark's cases that a run of this `trajectory_type` was asked, in the order of asking.
pub fn asked<'b>(benchmark: &'b dyn KnownBenchmark, trajectory_type: &str) -> Vec<&'b str> {
    const TYPES: [&str; 3] = ["original", "combined", "masked"];
    let place = |id: &'b str| {
        let combined = || id.strip_prefix("combined_trajectory_")?.split_once('_')?.0.parse::<u32>().ok();
        let masked = || id.strip_prefix("perturbed_trajectory_")?.parse::<u32>().ok();
        let numbers = [Policies::number_of(id).map(|number| number + 1), combined(), masked()];
        let (kind, constraint) = numbers.into_iter().enumerate().find_map(|(kind, number)| Some((kind, number?)))?;
        (trajectory_type == TYPES[kind] || !TYPES.contains(&trajectory_type)).then_some((constraint, kind, id))
    };
    let mut cases: Vec<_> = benchmark.ids().into_iter().filter_map(place).collect();
    cases.sort_unstable();
    cases.into_iter().map(|(.., id)| id).collect()
}

/// For each result in turn, the next case with its truth. A case is passed over because a call that failed leaves no result.
/// A result whose truth cannot be read takes no case. The error is the position of a result for which none is left.
pub fn matched<'b, 't>(
    benchmark: &dyn KnownBenchmark,
    mut cases: impl Iterator<Item = &'b str>,
    truths: impl Iterator<Item = &'t Option<Answer>>,
) -> Result<Vec<Option<&'b str>>, usize> {
    let case = |(position, truth): (usize, &Option<Answer>)| match truth {
        Some(truth) => cases.find(|case| benchmark.truth(case) == Some(truth)).map(Some).ok_or(position),
        None => Ok(None),
    };
    truths.enumerate().map(case).collect()
}
