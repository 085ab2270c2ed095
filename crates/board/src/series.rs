//! Which runs are checkpoints of one training, and which are its seeds. Tags say so.

use std::cmp::Reverse;

use cascadeboard_model::{GroupBy, RunAbout, RunId, RunRef};
use cascadeboard_store::RunRow;

use crate::{Benchmark, Scope, run_tags};

pub const SEED_TAG: &str = "seed";
/// Tags that say how far a training has come. Where a run has several, the first orders its checkpoints.
pub const PROGRESS_TAGS: [&str; 8] =
    ["epoch", "step", "steps", "global_step", "iteration", "iter", "checkpoint", "ckpt"];

/// Whether it tells the runs of one recipe apart, and not one recipe from another.
pub fn is_within_recipe(by: &GroupBy) -> bool {
    matches!(by, GroupBy::Tag(name) if name == SEED_TAG || PROGRESS_TAGS.contains(&name.as_str()))
}

impl Benchmark {
    /// Whether some runs may be of one seed: they say how far a training had come, or share their seed.
    pub fn has_checkpoints(&self) -> bool {
        self.run_tags().names().any(|name| is_within_recipe(&GroupBy::Tag(name.into())))
    }
}

pub fn number_in(run: &RunAbout, tag: &str) -> Option<f64> {
    run_tags::number(run.tags.get(tag)?)
}

/// Runs of one group with the same key are not independent.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum SeedKey<'a> {
    Tagged(&'a str),
    /// Checkpoints with no seed: their model, their method, and the tags that name their series.
    Series([Option<&'a str>; 2], Vec<(&'a str, &'a str)>),
    Alone(&'a RunId),
}

impl Scope {
    /// `x` is one more tag that counts as progress.
    pub(crate) fn seed_key<'a>(&self, run: &'a RunRow, x: Option<&str>) -> SeedKey<'a> {
        let RunAbout { model, method, tags, .. } = &run.about;
        match tags.get(SEED_TAG) {
            Some(seed) => SeedKey::Tagged(seed),
            None if PROGRESS_TAGS.into_iter().chain(x).any(|tag| tags.contains_key(tag)) => {
                let own = self.series_tags(run).filter(|(name, _)| Some(*name) != x);
                SeedKey::Series([model.as_deref(), method.as_deref()], own.collect())
            }
            None => SeedKey::Alone(&run.id),
        }
    }

    /// Its tags, less its progress and its measurements.
    fn series_tags<'a>(&self, run: &'a RunRow) -> impl Iterator<Item = (&'a str, &'a str)> {
        let tags = run.about.tags.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        tags.filter(|(name, _)| !PROGRESS_TAGS.contains(name) && !self.benchmark.run_tags().is_measurement(name))
    }

    /// What `run` is best compared with: the checkpoint before it in its own series. For a run that is no checkpoint it
    /// is an earlier one of the same model, method and seed, with as many of its tags as any.
    pub fn predecessor(&self, run: &str) -> Option<RunRef> {
        let own = self.benchmark.find_run(run)?;
        let ours = &own.about;
        let others = self.runs().filter_map(|other| self.benchmark.row_of(other)).filter(|other| {
            let theirs = &other.about;
            (&theirs.model, &theirs.method, theirs.tags.get(SEED_TAG))
                == (&ours.model, &ours.method, ours.tags.get(SEED_TAG))
        });
        let found = match PROGRESS_TAGS.into_iter().find_map(|tag| Some((tag, number_in(ours, tag)?))) {
            Some((tag, progress)) => {
                let series = others.filter(|other| {
                    other.about.rollout == ours.rollout && self.series_tags(other).eq(self.series_tags(own))
                });
                let earlier = series
                    .filter_map(|other| Some((other, number_in(&other.about, tag).filter(|own| *own < progress)?)));
                earlier.max_by(|a, b| a.1.total_cmp(&b.1).then(a.0.ordinal.cmp(&b.0.ordinal))).map(|(other, _)| other)
            }
            None => {
                let differing = |other: &RunRow| {
                    ours.tags.iter().filter(|(name, value)| other.about.tags.get(*name) != Some(value)).count()
                };
                let earlier = others
                    .filter(|other| other.ordinal < own.ordinal && (ours.model.is_some() || ours.method.is_some()));
                earlier.max_by_key(|other| (Reverse(differing(other)), other.ordinal))
            }
        };
        found.map(RunRef::from)
    }
}
