//! What did a new version of a benchmark change?

use std::{collections::BTreeSet, sync::Arc};

use cascadeboard_model::{Json, Metric, Sample, Text, ViewQuery, keywords, quoted};
use cascadeboard_score::stats::Estimate;
use cascadeboard_store::Parts;
use foldhash::{HashMap, HashSet};
use serde::Serialize;
use utoipa::ToSchema;
use xxhash_rust::xxh3::xxh3_128;

use super::{BenchmarkFacts, Detail, Standing};
use crate::{Benchmark, Board, Error, Result, RunRef, RunRow, import::equality::as_parsed};

#[derive(Debug, Clone, Serialize, ToSchema)]
#[schema(as = VersionChanges)]
pub struct Revision {
    pub earlier: BenchmarkFacts,
    pub later: BenchmarkFacts,
    pub metric: Metric,
    /// By kind of change, and then in the benchmark's order.
    pub samples: Vec<ChangedSample>,
    /// The runs that both versions have, ranked among themselves on all samples. The best in the later one comes first.
    pub runs: Vec<RankMove>,
}

keywords! {
    pub enum SampleChange {
        Truth = "truth",
        Added = "added",
        Removed = "removed",
        /// Its truth is the same, and something else is not, such as its split or a tier.
        Other = "other",
    }
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct ChangedSample {
    pub id: String,
    pub change: SampleChange,
    /// How many changes it has in each version. `null` where it is missing.
    pub changes_before: Option<u32>,
    pub changes_after: Option<u32>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct RankMove {
    /// With its id in the later version.
    pub run: RunRef,
    pub rank_before: Option<usize>,
    pub rank_after: Option<usize>,
    pub score_before: Estimate,
    pub score_after: Estimate,
}

impl Board {
    pub fn earlier_version(&self, benchmark: &Benchmark) -> Option<Arc<Benchmark>> {
        self.benchmarks().into_iter().find(|other| benchmark.row.revises.as_ref() == Some(&other.row.id))
    }

    pub fn later_version(&self, benchmark: &Benchmark) -> Option<Arc<Benchmark>> {
        self.benchmarks().into_iter().find(|other| other.row.revises.as_ref() == Some(&benchmark.row.id))
    }

    pub fn latest_version(&self, mut benchmark: Arc<Benchmark>) -> Arc<Benchmark> {
        while let Some(later) = self.later_version(&benchmark) {
            benchmark = later;
        }
        benchmark
    }

    /// What `later` changed. Of `view`, only the settings count.
    pub fn changes_in(&self, later: &Arc<Benchmark>, view: &ViewQuery) -> Result<Revision> {
        let earlier = self.earlier_version(later).ok_or_else(|| {
            let message = format!("there is no version before {}", quoted(&later.row.name));
            Error::not_found(message, "`import benchmark FILE --revises NAME` makes the next version of a benchmark")
        })?;
        let samples = later
            .answers
            .get_or_compute("changed samples".into(), || Ok(Arc::new(changed_samples(&earlier, later)?)))?;
        Ok(Revision {
            earlier: earlier.facts(&self.urls),
            later: later.facts(&self.urls),
            metric: view.metric_for(later.row.task),
            samples: samples
                .downcast_ref()
                .cloned()
                .ok_or_else(|| Error::internal("a cached answer has another type"))?,
            runs: self.rank_moves(&earlier, later, view)?,
        })
    }

    fn rank_moves(&self, earlier: &Arc<Benchmark>, later: &Arc<Benchmark>, view: &ViewQuery) -> Result<Vec<RankMove>> {
        // A run keeps these from version to version, while its id is new and its name can be edited.
        let identity = |run: &RunRow| (run.ordinal, run.created.clone());
        let shown = |benchmark: &Benchmark| -> HashSet<_> {
            benchmark.runs.iter().filter(|run| !run.archived).map(identity).collect()
        };
        let in_both = &shown(earlier) & &shown(later);
        if in_both.is_empty() {
            return Ok(Vec::new());
        }
        let standings = |benchmark: &Arc<Benchmark>| -> Result<Vec<(_, Standing)>> {
            let runs =
                benchmark.runs.iter().filter(|run| in_both.contains(&identity(run))).map(|run| run.id.to_string());
            let view = ViewQuery {
                runs: runs.collect(),
                pin: None,
                run_filters: Vec::new(),
                baselines: false,
                ..view.unfiltered()
            };
            let leaderboard = self.scope(benchmark, &view)?.in_its_metric().leaderboard_with(Detail::LEADER)?;
            let standings = leaderboard.without_meaningless_rank().runs.into_iter();
            Ok(standings.filter_map(|standing| Some((identity(benchmark.row_of(&standing.run)?), standing))).collect())
        };
        let (before, metric): (HashMap<_, _>, _) =
            (standings(earlier)?.into_iter().collect(), view.metric_for(later.row.task));
        let moved = |(identity, after): (_, Standing)| {
            let before = before.get(&identity)?;
            let (score_before, score_after) = (before.metrics[&metric], after.metrics[&metric]);
            Some(RankMove {
                run: after.run,
                rank_before: before.rank,
                rank_after: after.rank,
                score_before,
                score_after,
            })
        };
        Ok(standings(later)?.into_iter().filter_map(moved).collect())
    }
}

/// By id, for each sample of which `hash` gives one.
fn hashes<T: Send>(benchmark: &Benchmark, hash: impl Fn(&Sample) -> Option<T> + Sync) -> Result<HashMap<Text, T>> {
    let of_block = |_, samples: Vec<Sample>| {
        Ok(Vec::from_iter(samples.iter().filter_map(|sample| Some((sample.id.clone(), hash(sample)?)))))
    };
    let mut all = HashMap::default();
    benchmark.cache.samples.blocks.scan(Parts::Whole, of_block, |block| all.extend(block))?;
    Ok(all)
}

fn changed_samples(earlier: &Benchmark, later: &Benchmark) -> Result<Vec<ChangedSample>> {
    let as_written = |sample: &Sample| Some(xxh3_128(Json::of(sample).as_str().as_bytes()));
    let (before, after) = (hashes(earlier, as_written)?, hashes(later, as_written)?);
    // These are far slower, and so are taken only of the samples that are written differently.
    let in_depth = |sample: &Sample| {
        (before.get(&sample.id)? != after.get(&sample.id)?).then(|| {
            let changes: BTreeSet<_> =
                sample.changes.iter().map(|one| (&one.table, &one.field, &one.old, &one.new)).collect();
            (
                xxh3_128(format!("{changes:?}{:?}", sample.truth_for(later.row.task)).as_bytes()),
                as_parsed(&Json::of(sample)),
            )
        })
    };
    let (old, new) = (hashes(earlier, in_depth)?, hashes(later, in_depth)?);

    let indexes = [earlier.cache.samples.index()?, later.cache.samples.index()?];
    let changed = |id: &Text| {
        let [changes_before, changes_after] = indexes.map(|index| Some(index.sizes[index.find(id)? as usize]));
        let change = match (changes_before, changes_after, old.get(id).zip(new.get(id))) {
            (None, ..) => SampleChange::Added,
            (_, None, _) => SampleChange::Removed,
            (.., Some((old, new))) if old.0 != new.0 => SampleChange::Truth,
            (.., Some((old, new))) if old.1 != new.1 => SampleChange::Other,
            _ => return None,
        };
        Some(ChangedSample { id: id.to_string(), change, changes_before, changes_after })
    };
    let ids = indexes[1].ids.iter().chain(indexes[0].ids.difference(&indexes[1].ids));
    let mut samples: Vec<_> = ids.filter_map(changed).collect();
    samples.sort_by_key(|sample| sample.change);
    Ok(samples)
}
