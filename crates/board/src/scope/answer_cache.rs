//! Caches the answers to the questions that read every field or sample, since many people open the same link.

use std::{fmt::Debug, sync::Arc};

use super::Scope;
use crate::{Error, Result};

impl Scope {
    /// `question` must tell this answer from any other of the same type and scope.
    pub(crate) fn cached<T: Clone + Send + Sync + 'static>(
        &self,
        question: impl Debug,
        answer: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        // With no `..`, so that a new part of a scope cannot be left out of the key by mistake.
        let Self { view, metric, profile_scores, scored_runs, selection, benchmark, scoring: _, index: _, urls: _ } =
            self;
        let runs: String = scored_runs.iter().map(|scored_run| scored_run.run.id.as_str()).collect();
        let scope =
            (view, metric, self.metrics(), self.range(), &profile_scores.profile, runs, selection.fingerprint());
        let key = format!("{:?}", (std::any::type_name::<T>(), question, scope));
        let cached = benchmark.answers.get_or_compute(key, || Ok(Arc::new(answer()?)))?;
        cached.downcast_ref().cloned().ok_or_else(|| Error::internal("a cached answer has another type"))
    }
}
