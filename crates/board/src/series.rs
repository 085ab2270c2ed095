//! Which runs are checkpoints of one training, and which are its seeds. Tags say so.

use std::cmp::{Ordering, Reverse};

use cascadeboard_model::{RunAbout, RunId, RunRef, natural_order};
use cascadeboard_store::RunRow;

use crate::{
    Benchmark, Scope,
    run_tags::{self, PROGRESS_TAGS, SEED_TAG, is_seed_or_progress, progress_of},
};

impl Benchmark {
    /// Whether some runs may be of one seed: they say how far a training had come, or share their seed.
    pub fn has_checkpoints(&self) -> bool {
        self.run_tags().names().any(is_seed_or_progress)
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

    fn series_tags<'a>(&self, run: &'a RunRow) -> impl Iterator<Item = (&'a str, &'a str)> {
        let tags = run.about.tags.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        tags.filter(|(name, _)| self.benchmark.run_tags().is_setting(name))
    }

    /// What `run` is best compared with: the checkpoint before it in its own series. For a run that is no checkpoint it
    /// is an earlier one of the same model, method and seed, with as many of its tags as any.
    pub fn predecessor(&self, run: &str) -> Option<RunRef> {
        let own = self.benchmark.imported_run(run)?;
        let ours = &own.about;
        let others = self.runs().filter_map(|other| self.benchmark.row_of(other)).filter(|other| {
            let theirs = &other.about;
            (&theirs.model, &theirs.method, theirs.tags.get(SEED_TAG))
                == (&ours.model, &ours.method, ours.tags.get(SEED_TAG))
        });
        let found = match progress_of(ours).iter().any(Option::is_some) {
            true => {
                let series = others.filter(|other| {
                    other.about.rollout == ours.rollout && self.series_tags(other).eq(self.series_tags(own))
                });
                let earlier = series.filter(|other| by_progress(&other.about, ours).is_lt());
                // Of equals, the last that was logged before it.
                let place = |other: &RunRow| (other.ordinal < own.ordinal, other.ordinal);
                earlier.max_by(|a, b| by_progress(&a.about, &b.about).then(place(a).cmp(&place(b))))
            }
            false => {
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

/// By the tags of progress that both have. Text such as `checkpoint-200` is in its natural order.
fn by_progress(a: &RunAbout, b: &RunAbout) -> Ordering {
    let shared = progress_of(a).into_iter().zip(progress_of(b)).filter_map(|(a, b)| a.zip(b));
    let mut orders = shared.map(|(a, b)| match (run_tags::number(a), run_tags::number(b)) {
        (Some(a), Some(b)) => a.total_cmp(&b),
        _ => natural_order(a, b),
    });
    orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}
