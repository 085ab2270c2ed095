//! A view resolved against a benchmark: the runs with their scores, and the samples. Every question is asked of one.

mod answer_cache;
mod choose;
mod ranked_group;
mod readiness;
mod scored_run;
mod scoring;

use std::sync::Arc;

use cascadeboard_model::{
    Filter, Keyword, Metric, MetricRange, OnFailure, RunRef, Task, UnknownValue, ViewQuery, quoted, share,
};
use cascadeboard_score::{
    Profile,
    stats::{Estimate, Selection},
};
pub(crate) use choose::{samples as choose_samples, without as exclude_samples};
use foldhash::HashMap;
use rayon::prelude::*;
pub use readiness::Readiness;
pub use scored_run::Coverage;
pub(crate) use scored_run::ScoredRun;
pub(crate) use scoring::Scoring;

use crate::{
    Benchmark, Board, Error, Result, Urls,
    data::{Baseline, Fields, Index, Invented, ProfileScores, ScoreSource},
    profiles,
};

/// Below this many scores, waking other threads takes longer than adding them up.
const WORTH_THREADS: usize = 1_000_000;

#[derive(Clone)]
pub struct Scope {
    pub benchmark: Arc<Benchmark>,
    pub view: ViewQuery,
    /// The view's metric, or the task's first.
    pub metric: Metric,
    pub(crate) scoring: Arc<Scoring>,
    pub(crate) index: Arc<Index>,
    pub(crate) profile_scores: Arc<ProfileScores>,
    pub(crate) scored_runs: Vec<ScoredRun>,
    pub(crate) selection: Arc<Selection>,
    pub(crate) urls: Urls,
}

impl Board {
    pub fn scope(&self, benchmark: &Arc<Benchmark>, view: &ViewQuery) -> Result<Scope> {
        self.scope_under(benchmark, view, self.profile_scores(benchmark, view, None)?)
    }

    /// As [`Self::scope`], but holding `runs` too, even if the view leaves them out.
    pub fn scope_with(&self, benchmark: &Arc<Benchmark>, view: &ViewQuery, runs: &[&str]) -> Result<Scope> {
        let chosen = self.chosen_runs(benchmark, view)?.into_iter().map(|run| run.id.as_str());
        let runs = chosen.chain(runs.iter().copied()).map(Into::into).collect();
        self.scope(benchmark, &ViewQuery { runs, run_filters: Vec::new(), ..view.clone() })
    }

    /// For a question about just `runs`. The view's other runs are loaded only if they decide which samples count.
    pub fn scope_about(&self, benchmark: &Arc<Benchmark>, view: &ViewQuery, runs: &[&str]) -> Result<Scope> {
        if view.common {
            return self.scope_with(benchmark, view, runs);
        }
        self.scope(
            benchmark,
            &ViewQuery {
                runs: runs.iter().copied().map(Into::into).collect(),
                run_filters: Vec::new(),
                ..view.clone()
            },
        )
    }

    /// Just the runs in `focus`, in that order, on the samples that they and the view's runs decide. With none, all.
    pub fn scope_focused(
        &self,
        benchmark: &Arc<Benchmark>,
        view: &ViewQuery,
        focus: &[impl AsRef<str>],
    ) -> Result<Scope> {
        let focus = &focus.iter().map(AsRef::as_ref).collect::<Vec<_>>();
        if focus.is_empty() {
            return self.scope(benchmark, view);
        }
        let mut scope = self.scope_about(benchmark, view, focus)?;
        // Each key was resolved when the scope was made.
        scope = scope.with_runs(focus.iter().filter_map(|key| Some(benchmark.find_run(key)?.id.as_str())));
        scope.view.runs = scope.runs().map(|run| run.id.to_string()).collect();
        Ok(scope)
    }

    /// As [`Self::scope`], but under a profile that has not been saved.
    pub fn trial_scope(&self, benchmark: &Arc<Benchmark>, view: &ViewQuery, profile: &Profile) -> Result<Scope> {
        self.scope_under(benchmark, view, self.profile_scores(benchmark, view, Some(profile))?)
    }

    fn profile_scores(
        &self,
        benchmark: &Benchmark,
        view: &ViewQuery,
        trial: Option<&Profile>,
    ) -> Result<Arc<ProfileScores>> {
        let (name, profile) = match trial.map(profiles::normalised).transpose()? {
            Some(trial) => {
                (self.profiles().into_iter().find(|named| named.profile == trial).map(|named| named.name), trial)
            }
            None => (Some(view.profile_name().into()), self.profile(view.profile_name())?),
        };
        // A profile acts on changes, which only the cascade task scores.
        if benchmark.row.task.scores_changes() {
            benchmark.cache.profile_scores(name.as_deref(), &profile)
        } else {
            benchmark.cache.raw()
        }
    }

    fn scope_under(
        &self,
        benchmark: &Arc<Benchmark>,
        view: &ViewQuery,
        profile_scores: Arc<ProfileScores>,
    ) -> Result<Scope> {
        let index = benchmark.cache.samples.index()?.clone();
        let selection = choose::samples(benchmark, &index, index.all.clone(), &view.filters)?;
        let mut selection = choose::without(benchmark, &index, selection, &view.exclusions)?;
        let runs = self.chosen_runs(benchmark, view)?;
        let sources: Vec<_> = runs.iter().copied().map(ScoreSource::of_run).collect();
        let scores = profile_scores.scores(&sources)?;
        scoring::require_metric(benchmark, view, &scores)?;
        let scoring = Scoring::new(benchmark, &index, view, &scores);
        let scored_runs: Vec<_> =
            runs.iter().zip(scores).map(|(run, scores)| ScoredRun::new(run, scores, &scoring)).collect();
        if view.common {
            selection = scored_in_all(selection, scored_runs.iter().filter(|run| run.has_metric(scoring.metric)));
        }
        Ok(Scope {
            benchmark: benchmark.clone(),
            view: view.clone(),
            metric: scoring.metric,
            scoring,
            index,
            profile_scores,
            scored_runs,
            selection,
            urls: self.urls.clone(),
        })
    }
}

/// Those of `selection` that each of `runs` has a score for, in the view's metric.
pub(crate) fn scored_in_all<'a>(
    selection: Arc<Selection>,
    runs: impl IntoIterator<Item = &'a ScoredRun>,
) -> Arc<Selection> {
    runs.into_iter().cloned().fold(selection, |selection, run| match run.has_score() {
        Some(has_score) => selection.filter(has_score).into(),
        None => selection,
    })
}

impl Benchmark {
    pub(crate) fn sample_place(&self, id: &str) -> Result<u32> {
        self.require(crate::Page::Samples)?;
        let index = self.cache.samples.index()?;
        index.find(id).ok_or_else(|| {
            let message = format!("benchmark {} has no sample {}", quoted(&self.row.name), quoted(id));
            Error::not_found(message, format!("its ids look like {}", quoted(index.id(0))))
        })
    }
}

impl Scope {
    pub fn task(&self) -> Task {
        self.benchmark.row.task
    }

    pub fn runs(&self) -> impl ExactSizeIterator<Item = &RunRef> {
        self.scored_runs.iter().map(|scored_run| &scored_run.run)
    }

    /// Each run's score in the view's metric.
    pub fn estimates(&self) -> Vec<Estimate> {
        self.each(|scored_run| scored_run.series(self.metric).estimate(&self.selection))
    }

    pub fn sample_count(&self) -> usize {
        self.selection.len()
    }

    /// Whether all runs are scored on the same samples.
    pub fn runs_share_their_samples(&self) -> bool {
        let common = scored_in_all(self.selection.clone(), &self.scored_runs).len();
        self.estimates().iter().all(|estimate| estimate.n == common)
    }

    pub fn tiers_inferred(&self) -> bool {
        self.index.tiers_inferred
    }

    pub fn has_inferred_actions(&self) -> bool {
        self.index.has_inferred_actions
    }

    /// The same samples, with only these runs, in this order.
    pub fn with_runs<'a>(&self, ids: impl IntoIterator<Item = &'a str>) -> Self {
        let by_id: HashMap<_, _> = self.scored_runs.iter().map(|run| (run.run.id.as_str(), run)).collect();
        self.of_runs(ids.into_iter().filter_map(|id| by_id.get(id).copied()))
    }

    pub(crate) fn of_runs<'a>(&self, runs: impl IntoIterator<Item = &'a ScoredRun>) -> Self {
        let Self { benchmark, view, metric, scoring, index, profile_scores, scored_runs: _, selection, urls } = self;
        Self {
            benchmark: benchmark.clone(),
            view: view.clone(),
            metric: *metric,
            scoring: scoring.clone(),
            index: index.clone(),
            profile_scores: profile_scores.clone(),
            scored_runs: runs.into_iter().cloned().collect(),
            selection: selection.clone(),
            urls: urls.clone(),
        }
    }

    /// The metrics that answers are given in.
    pub fn metrics(&self) -> Arc<[Metric]> {
        self.scored_runs.first().map_or(&self.scoring.metrics, |scored_run| &scored_run.metrics).clone()
    }

    /// The fewest and the most trials that a run has for a sample, on average.
    pub fn trials_per_sample(&self) -> Option<(f64, f64)> {
        let per_sample = self.coverages().filter_map(|(_, own)| share(own.trials, own.answered + own.failed));
        per_sample.map(|trials| (trials, trials)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    /// Of the view's metric.
    pub fn range(&self) -> MetricRange {
        self.scoring.range(self.metric)
    }

    /// Those of the scope's samples that pass `filters`.
    pub(crate) fn samples_within(&self, filters: &[(Filter, String)]) -> Result<Arc<Selection>> {
        choose::samples(&self.benchmark, &self.index, self.selection.clone(), filters)
    }

    /// The same scope, whose answers hold only the view's metric. That halves the work for a page that shows no other.
    pub fn in_its_metric(self) -> Self {
        self.in_metrics(|_| false)
    }

    /// The same scope, whose answers hold the view's metric and those that `keep` picks.
    pub fn in_metrics(mut self, keep: impl Fn(Metric) -> bool) -> Self {
        let only: Arc<[Metric]> =
            self.metrics().iter().copied().filter(|&own| own == self.metric || keep(own)).collect();
        self.scored_runs.iter_mut().for_each(|scored_run| scored_run.metrics = only.clone());
        self
    }

    /// With failed calls left out each run may have samples of its own, and the one ranked is merely the one with most.
    pub(crate) fn is_ranked_by_luck(&self, ranked: usize) -> bool {
        let has_failures = || self.scored_runs.iter().any(|scored_run| scored_run.scores.outline().has_errors);
        ranked == 1
            && self.runs().filter(|run| run.is_contender()).count() > 1
            && self.leaves_out_failures()
            && has_failures()
    }

    /// Whether failed calls have no score in the view's metric.
    pub fn leaves_out_failures(&self) -> bool {
        self.view.failed == OnFailure::Skip || !self.can_score_failures()
    }

    /// False if a failed call has no score in the view's metric, whatever the view says of failures.
    pub fn can_score_failures(&self) -> bool {
        self.scoring.can_score_failures(self.metric)
    }

    /// The reference lines, on the samples of the ranked runs. `None` for a task or a metric that has none.
    pub fn baselines(&self) -> Result<Option<Self>> {
        self.with_baselines(Baseline::ALL)
    }

    pub(crate) fn with_baselines(&self, baselines: &[Baseline]) -> Result<Option<Self>> {
        if !self.task().scores_changes() || self.metric.is_custom() {
            return Ok(None);
        }
        let sources: Vec<_> = baselines.iter().copied().map(ScoreSource::Baseline).collect();
        let scores = self.profile_scores.scores(&sources)?;
        let scored_runs = baselines
            .iter()
            .zip(scores)
            .map(|(&baseline, scored)| ScoredRun::baseline(baseline, scored, &self.scoring, self.metrics()));
        Ok(Some(Self { scored_runs: scored_runs.collect(), selection: self.ranked_group().1, ..self.clone() }))
    }

    /// `answer` for the reference lines if the view asks for them, and else nothing.
    pub(crate) fn for_baselines<T>(&self, answer: impl FnOnce(&Self) -> Vec<T>) -> Result<Vec<T>> {
        let baselines = if self.view.baselines { self.baselines()? } else { None };
        Ok(baselines.as_ref().map(answer).unwrap_or_default())
    }

    /// `answer` for each run, in order. What it loads of one run is let go before the next.
    pub(crate) fn each<T: Send>(&self, answer: impl Fn(&ScoredRun) -> T + Sync + Send) -> Vec<T> {
        self.each_of(&self.scored_runs, |scored_run| answer(&scored_run.clone()))
    }

    /// `answer` for each of `items`, in order, and on several threads if the scope is large.
    pub(crate) fn each_of<I: Sync, T: Send>(&self, items: &[I], answer: impl Fn(&I) -> T + Sync + Send) -> Vec<T> {
        if self.scored_runs.len() * self.selection.len() < WORTH_THREADS {
            return items.iter().map(answer).collect();
        }
        items.par_iter().map(answer).collect()
    }

    /// The run that `key` names, which must be one of this scope's.
    pub(crate) fn scored_run(&self, key: &str) -> Result<&ScoredRun> {
        let id = self.benchmark.find_run(key).map(|run| run.id.as_str());
        let found = self.scored_runs.iter().find(|scored_run| Some(scored_run.run.id.as_str()) == id);
        found.ok_or_else(|| UnknownValue::new("run", key, self.runs().map(|run| &run.name)).into())
    }

    pub(crate) fn fields(&self) -> Result<&Fields> {
        self.profile_scores.samples.fields()
    }

    pub(crate) fn invented(&self, scored_run: &ScoredRun) -> Result<Arc<Invented>> {
        self.profile_scores.invented(&scored_run.source, &scored_run.scores)
    }

    /// Refuses a question that makes no sense for the benchmark's task, or that a share link withholds.
    pub fn require(&self, page: crate::Page) -> Result<()> {
        if self.task().has_page(page) {
            return self.benchmark.require(page);
        }
        let message = format!("the {} task has no {} view", self.task().key(), page.key());
        Err(Error::not_found(message, "the leaderboard lists the views that this benchmark has"))
    }
}
