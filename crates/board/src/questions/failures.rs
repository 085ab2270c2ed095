//! What kinds of mistake?
//!
//! Everything here counts (sample, table, field), pooled over the scored samples, by each run's first trial.

use std::{cmp::Reverse, collections::BTreeMap, ops::Range};

use super::{SampleSet, Seen};
use cascadeboard_model::{Keyword, share};
use cascadeboard_score::{FailureClass, Retrieval, stats::Selection};
use itertools::Itertools;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    Page, Result, RunRef, Scope,
    data::{DEEPEST, FieldOutcome, Fields},
    scope::ScoredRun,
};

/// Marks an entry of a sample that is not counted. No outcome's code has this bit.
const LEFT_OUT: u8 = 0x80;

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Failures {
    pub runs: Vec<RunFailures>,
    /// How many true fields no run named, of samples that some run answered.
    pub missed_by_all: usize,
    /// How many true fields the samples that some run answered have.
    pub answered_fields: usize,
    /// The commonest of those that no run named.
    pub most_missed: Vec<FieldCount>,
    /// How long that list is when it is whole.
    pub most_missed_total: usize,
}

impl Failures {
    /// The length of `most_missed`, unless all is asked for.
    pub const LISTED: usize = 15;
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct RunFailures {
    #[serde(flatten)]
    pub run: RunRef,
    pub true_fields: usize,
    /// The first nine classes add up to `true_fields`.
    pub classes: BTreeMap<FailureClass, usize>,
    /// The share of the predicted fields that are true.
    pub precision: Option<f64>,
    /// The share of the true fields that were predicted.
    pub recall: Option<f64>,
    /// Empty if the benchmark gives no causes.
    pub depths: Vec<DepthRecall>,
    /// What the trace did with the rules behind missed fields. Empty if there are no traces or no known rules.
    pub retrieval: BTreeMap<Retrieval, usize>,
    /// Failed trials by the first line of their message, the commonest first.
    pub errors: Vec<ErrorCount>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct DepthRecall {
    /// How many causes lie between the action and the change. 5 stands for 5 or more.
    pub depth: usize,
    pub true_fields: usize,
    pub named: usize,
    pub recall: f64,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct ErrorCount {
    pub message: String,
    /// Of trials.
    pub count: usize,
    /// How many samples those are of.
    pub samples: usize,
    #[serde(skip)]
    pub sample_set: SampleSet,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct FieldCount {
    pub table: String,
    pub field: String,
    pub missed: usize,
    /// How many of the samples that some run answered changed it.
    pub samples: usize,
    /// Behind `missed`, and behind `samples`.
    #[serde(skip)]
    pub sample_sets: [SampleSet; 2],
}

impl Scope {
    /// `listed` is the most fields that every run missed to list.
    pub fn failures(&self, listed: usize) -> Result<Failures> {
        self.require(Page::Failures)?;
        self.cached(listed, || self.count_failures(listed))
    }

    fn count_failures(&self, listed: usize) -> Result<Failures> {
        let fields = self.fields()?;
        let left_out = left_out(fields, &self.selection);
        let (runs, counts) = rayon::join(
            || self.each(|scored_run| self.failures_of(scored_run, fields, &left_out)),
            || self.missed_and_answered(fields),
        );
        let (missed_by_all, answered_fields) =
            counts.iter().fold((0, 0), |sums, count| (sums.0 + count.0, sums.1 + count.1));
        let most = (0..).zip(counts).filter(|(_, (missed, _))| *missed > 0);
        let most_missed_total = most.clone().count();
        let most = most.k_smallest_by_key(listed.min(most_missed_total), |&(name, (missed, _))| {
            (Reverse(missed), fields.name(name))
        });
        let named = |(name, (missed, samples))| {
            let (table, field) = fields.name(name);
            FieldCount {
                table: table.into(),
                field: field.into(),
                missed,
                samples,
                sample_sets: [Seen::Missed, Seen::Answered]
                    .map(|seen| SampleSet::default().with_field(table, field).with_seen(seen)),
            }
        };
        Ok(Failures { runs, missed_by_all, answered_fields, most_missed: most.map(named).collect(), most_missed_total })
    }

    /// For each name: in how many samples every run that answered missed it, and in how many some run answered.
    fn missed_and_answered(&self, fields: &Fields) -> Vec<(usize, usize)> {
        let (seen, mut counts) = (self.seen_by_any(fields), vec![[0_u32; 2]; fields.names.len()]);
        for entries in fields.stretches(&self.selection) {
            for (&name, &seen) in fields.entries[entries.clone()].iter().zip(&seen[entries]) {
                let [missed, answered] = &mut counts[name as usize];
                *missed += u32::from(seen == FieldOutcome::ONLY_MISSED);
                *answered += u32::from(seen != 0);
            }
        }
        counts.into_iter().map(|[missed, answered]| (missed as usize, answered as usize)).collect()
    }

    /// For each entry, [`FieldOutcome::named_or_missed`] over all the runs, or over as many as it takes for one to name it.
    pub(super) fn seen_by_any(&self, fields: &Fields) -> Vec<u8> {
        const AT_ONCE: usize = 1024;
        let mut seen = vec![0; fields.entries.len()];
        let mut open: Vec<_> = (0..).step_by(AT_ONCE).zip(seen.chunks_mut(AT_ONCE)).collect();
        for scores in self.scored_runs.iter().map(|scored_run| scored_run.scores.clone()) {
            open.retain_mut(|(start, seen)| {
                let outcomes = &scores.fields().outcomes[*start..];
                seen.iter_mut().zip(outcomes).for_each(|(seen, outcome)| *seen |= outcome.named_or_missed());
                seen.iter().fold(FieldOutcome::NAMED, |all, seen| all & seen) == 0
            });
        }
        seen
    }

    fn failures_of(&self, scored_run: &ScoredRun, fields: &Fields, left_out_of_view: &[u8]) -> RunFailures {
        let scored = scored_run.scores.fields();
        let own = (!scored_run.scores_everything())
            .then(|| left_out(fields, &self.selection.filter(|sample| scored_run.is_scored(sample))));
        let left_out = own.as_deref().unwrap_or(left_out_of_view);

        let mut classes: BTreeMap<_, _> = FailureClass::ALL.iter().map(|&class| (class, 0)).collect();
        let (mut retrieval, mut true_fields, mut named) = (BTreeMap::new(), 0, 0);
        let outcomes = FieldOutcome::all(scored.has_blame);
        let codes = |entries: Range<usize>| scored.outcomes[entries].iter().map(|outcome| outcome.code() as u8);
        for (outcome, count) in
            outcomes.iter().zip(tally(left_out, codes, outcomes.iter().map(|outcome| outcome.code() as u8)))
        {
            let Some(class) = outcome.class() else { continue };
            *classes.entry(class).or_default() += count;
            true_fields += count;
            named += if class.is_named() { count } else { 0 };
            if let Some(found) = outcome.retrieval() {
                *retrieval.entry(found).or_default() += count;
            }
        }
        if retrieval.values().all(|count| *count == 0) {
            retrieval.clear();
        }
        // A sample that is not scored invented nothing.
        let invented = scored.invented.each_ref().map(|invented| invented.sum(self.selection.samples()));
        classes.extend([FailureClass::InventedTable, FailureClass::InventedField].into_iter().zip(invented));
        RunFailures {
            run: scored_run.run.clone(),
            true_fields,
            classes,
            precision: share(named, named + invented[0] + invented[1]),
            recall: share(named, true_fields),
            depths: if fields.depths.is_empty() { Vec::new() } else { by_depth(&scored.outcomes, fields, left_out) },
            retrieval,
            errors: self.errors_of(scored_run),
        }
    }

    fn errors_of(&self, scored_run: &ScoredRun) -> Vec<ErrorCount> {
        let mut counts = vec![(0, 0, None); scored_run.scores.calls().messages.len()];
        for &(sample, message) in
            scored_run.scores.calls().errors.iter().filter(|(sample, _)| self.selection.contains(*sample))
        {
            let (count, samples, last) = &mut counts[message as usize];
            *count += 1;
            *samples += usize::from(last.replace(sample) != Some(sample));
        }
        let given = scored_run.scores.calls().messages.iter().zip(counts).filter(|(_, (count, ..))| *count > 0);
        let mut errors: Vec<_> = given
            .map(|(message, (count, samples, _))| ErrorCount {
                message: message.to_string(),
                count,
                samples,
                sample_set: SampleSet::of(&scored_run.run).with_error(message),
            })
            .collect();
        errors.sort_by_key(|error| Reverse(error.count));
        errors
    }
}

/// For each entry, 0 if its sample is in `selection`, and else [`LEFT_OUT`].
fn left_out(fields: &Fields, selection: &Selection) -> Vec<u8> {
    let mut marks = vec![LEFT_OUT; fields.entries.len()];
    fields.stretches(selection).for_each(|entries| marks[entries].fill(0));
    marks
}

/// How many of the entries that are not left out have each of the `wanted` codes. A search for each code in turn
/// compares 32 bytes at once, and is several times quicker than one pass that counts them all.
fn tally<C: Iterator<Item = u8>>(
    left_out: &[u8],
    codes: impl Fn(Range<usize>) -> C,
    wanted: impl Iterator<Item = u8>,
) -> impl Iterator<Item = usize> {
    const AT_ONCE: usize = 16 << 10;
    let (mut counts, mut kept) = (wanted.map(|code| (code, 0)).collect::<Vec<_>>(), Vec::new());
    for (start, left_out) in (0..).step_by(AT_ONCE).zip(left_out.chunks(AT_ONCE)) {
        kept.clear();
        kept.extend(codes(start..start + left_out.len()).zip(left_out).map(|(code, mark)| code | mark));
        counts.iter_mut().for_each(|(code, count)| *count += memchr::memchr_iter(*code, &kept).count());
    }
    counts.into_iter().map(|(_, count)| count)
}

/// Empty if no counted field has a cause.
fn by_depth(outcomes: &[FieldOutcome], fields: &Fields, left_out: &[u8]) -> Vec<DepthRecall> {
    let code = |(outcome, depth): (&FieldOutcome, &u8)| depth << 1 | u8::from(outcome.is_named());
    let codes = |entries: Range<usize>| outcomes[entries.clone()].iter().zip(&fields.depths[entries]).map(code);
    let counts: Vec<_> = tally(left_out, codes, 0..2 * (DEEPEST + 1)).collect();
    let recall = |(depth, &[unnamed, named]): (usize, &[usize; 2])| {
        let true_fields = unnamed + named;
        share(named, true_fields).map(|recall| DepthRecall { depth, true_fields, named, recall })
    };
    let recalls: Vec<_> = counts.as_chunks().0.iter().enumerate().filter_map(recall).collect();
    if recalls.iter().any(|one| one.depth > 0) { recalls } else { Vec::new() }
}
