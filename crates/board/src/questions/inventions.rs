//! In which samples did a run invent a certain field? That takes reading all of its predictions, so it is remembered.

use std::{sync::Arc, time::Duration};

use super::Mistakes;
use crate::{Readiness, Result, Scope, data::InventionSearch, scope::ScoredRun};

impl Mistakes {
    /// Whether the scores alone cannot tell which samples these are in.
    pub(super) fn names_an_invention(&self) -> bool {
        self.class.is_some_and(|class| class.is_invented()) && *self != Self { class: self.class, ..Self::default() }
    }
}

impl Scope {
    fn invention_search(&self, wanted: &Mistakes) -> Result<Arc<InventionSearch>> {
        self.profile_scores.invention_searches.get_or_compute(format!("{wanted:?}"), || Ok(Arc::default()))
    }

    /// Of all the benchmark's samples.
    pub(super) fn samples_inventing(&self, scored_run: &ScoredRun, wanted: &Mistakes) -> Result<Arc<[u32]>> {
        let search = self.invention_search(wanted)?;
        if let Some(samples) = search.by_run.lock().get(&scored_run.run.id) {
            return Ok(samples.clone());
        }
        let mut samples = Vec::new();
        self.visit_hits(scored_run, &self.index.all, wanted, |hit| samples.push(hit.sample))?;
        samples.dedup();
        Ok(search.by_run.lock().entry(scored_run.run.id.clone()).or_insert(samples.into()).clone())
    }

    /// Starts the reading that `wanted` needs, and waits for it no longer than `patience`. It stops when nobody asks any more.
    pub fn prepare_search(&self, wanted: &Mistakes, patience: Duration) -> Result<Readiness> {
        if !wanted.names_an_invention() || !self.task().scores_changes() {
            return Ok(Readiness::Ready);
        }
        let (search, runs) = (self.invention_search(wanted)?, self.scored_runs.len());
        let done = || self.runs().filter(|run| search.by_run.lock().contains_key(&run.id)).count();
        if done() < runs {
            let (scope, wanted) = (self.clone(), wanted.clone());
            search.job.start_and_wait(patience, move || {
                let mut watched = scope.scored_runs.iter().take_while(|_| scope.profile_scores.is_watched());
                watched.try_for_each(|scored_run| scope.samples_inventing(scored_run, &wanted).map(drop))
            })?;
        }
        Ok(if done() < runs { Readiness::Searching { done: done(), runs } } else { Readiness::Ready })
    }
}
