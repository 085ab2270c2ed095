//! The latest answers to the questions that read every field or sample, since many people open the same link.

use std::{any::Any, fmt::Debug, sync::Arc};

use super::Scope;
use crate::{Error, Result, data::Latest};

/// A benchmark starts a new one with each change to the catalog, so no answer outlives an edit, a note or a new run.
pub type AnswerCache = Latest<Arc<dyn Any + Send + Sync>, 32>;

impl Scope {
    /// `question` must tell this answer from any other of the same type and scope.
    pub(crate) fn remembered<T: Clone + Send + Sync + 'static>(
        &self,
        question: impl Debug,
        answer: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        // With no `..`, so that a new part of a scope cannot be forgotten here.
        let Self { view, metric, profile_scores, scored_runs, selection, benchmark, index: _, urls: _, database: _ } =
            self;
        let runs: Vec<_> = scored_runs.iter().map(|scored_run| (&scored_run.run.id, &scored_run.metrics)).collect();
        let scope = (view, metric, &profile_scores.profile, runs, selection.fingerprint());
        let key = format!("{:?}", (std::any::type_name::<T>(), question, scope));
        let known = benchmark.remembered.get_or_make(key, || Ok(Arc::new(answer()?)))?;
        known.downcast_ref().cloned().ok_or_else(|| Error::internal("a remembered answer has another type"))
    }
}
