//! A view resolved against a benchmark: the runs with their scores, and the samples. Every question is asked of one.

mod answer_cache;
mod choose;
mod ranked_group;
mod readiness;
mod scored_run;

use std::{collections::BTreeSet, sync::Arc};

use cascadeboard_model::{Filter, Keyword, Metric, OnFailure, RunRef, Task, UnknownValue, ViewQuery, quoted};
use cascadeboard_score::{
    Profile,
    stats::{Estimate, Selection},
};
use rayon::prelude::*;
pub use readiness::Readiness;
pub use scored_run::Coverage;
pub(crate) use scored_run::ScoredRun;

use crate::{
    Benchmark, Board, Error, Result, Urls,
    data::{Baseline, Blocks, Fields, Index, Invented, ProfileScores, RunScores, ScoreSource},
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
        scope.scored_runs = focus.iter().map(|key| scope.scored_run(key).cloned()).collect::<Result<_>>()?;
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
        let task = benchmark.row.task;
        let metric = view.metric.unwrap_or(task.default_metric());
        // A custom metric is known only from the runs' scores. Any other is checked before they are loaded.
        if Metric::BUILT_IN.contains(&metric) {
            require_metric(metric, task.metrics())?;
        }
        let index = benchmark.cache.samples.index()?.clone();
        let mut selection = choose::samples(benchmark, &index, index.all.clone(), &view.filters)?;
        let runs = self.chosen_runs(benchmark, view)?;
        let sources: Vec<_> = runs.iter().copied().map(ScoreSource::of_run).collect();
        let scores = profile_scores.scores(&sources)?;
        let metrics = metrics_of(task, &scores);
        require_metric(metric, &metrics)?;
        let scored_runs: Vec<_> = runs
            .iter()
            .zip(scores)
            .map(|(run, scored)| ScoredRun::new(run, scored, metrics.clone(), &index, view.failed))
            .collect();
        if view.common {
            let mut in_all = vec![true; index.len()];
            for scored_run in scored_runs.iter().filter(|scored_run| !scored_run.scores_everything()) {
                (0..).zip(&mut in_all).for_each(|(sample, in_all)| *in_all &= scored_run.is_scored(sample));
            }
            selection = selection.filter(|sample| in_all[sample as usize]).into();
        }
        Ok(Scope {
            benchmark: benchmark.clone(),
            view: view.clone(),
            metric,
            index,
            profile_scores,
            scored_runs,
            selection,
            urls: self.urls.clone(),
        })
    }
}

/// The task's metrics, and then every custom metric that one of the runs has.
fn metrics_of(task: Task, runs: &[Arc<RunScores>]) -> Arc<[Metric]> {
    let custom: BTreeSet<_> = runs.iter().flat_map(|run| run.columns.custom_metrics()).collect();
    task.metrics().iter().copied().chain(custom).collect()
}

fn require_metric(metric: Metric, known: &[Metric]) -> Result<()> {
    let unknown = || UnknownValue::new("metric", metric.key(), known.iter().map(Metric::key)).into();
    known.contains(&metric).then_some(()).ok_or_else(unknown)
}

impl Benchmark {
    pub(crate) fn sample_place(&self, id: &str) -> Result<u32> {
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

    pub fn tiers_inferred(&self) -> bool {
        self.index.tiers_inferred
    }

    /// The same samples, with only these runs, in this order.
    pub fn with_runs<'a>(&self, ids: impl IntoIterator<Item = &'a str>) -> Self {
        let scored_runs =
            ids.into_iter().filter_map(|id| self.scored_runs.iter().find(|scored_run| scored_run.run.id == id));
        Self { scored_runs: scored_runs.cloned().collect(), ..self.clone() }
    }

    /// Those of the scope's samples that pass `filters`.
    pub(crate) fn samples_within(&self, filters: &[(Filter, String)]) -> Result<Arc<Selection>> {
        choose::samples(&self.benchmark, &self.index, self.selection.clone(), filters)
    }

    /// The same scope, whose answers hold only the view's metric. That halves the work for a page that shows no other.
    pub fn in_its_metric(mut self) -> Self {
        let only = Arc::<[Metric]>::from([self.metric]);
        self.scored_runs.iter_mut().for_each(|scored_run| scored_run.metrics = only.clone());
        self
    }

    /// With failed calls left out each run may have samples of its own, and the one ranked is merely the one with most.
    pub(crate) fn is_ranked_by_luck(&self, ranked: usize) -> bool {
        let has_failures = || self.scored_runs.iter().any(|scored_run| !scored_run.scores.errors.is_empty());
        ranked == 1
            && self.runs().filter(|run| !run.archived).count() > 1
            && self.view.failed == OnFailure::Skip
            && has_failures()
    }

    /// The reference lines, on the samples of the ranked runs. `None` for a task that has none.
    pub fn baselines(&self) -> Result<Option<Self>> {
        self.with_baselines(Baseline::ALL)
    }

    pub(crate) fn with_baselines(&self, baselines: &[Baseline]) -> Result<Option<Self>> {
        if !self.task().scores_changes() {
            return Ok(None);
        }
        let metrics = self
            .scored_runs
            .first()
            .map_or_else(|| self.task().metrics().into(), |scored_run| scored_run.metrics.clone());
        let sources: Vec<_> = baselines.iter().copied().map(ScoreSource::Baseline).collect();
        let scores = self.profile_scores.scores(&sources)?;
        let scored_runs = baselines
            .iter()
            .zip(scores)
            .map(|(&baseline, scored)| ScoredRun::baseline(baseline, scored, &self.index, metrics.clone()));
        Ok(Some(Self { scored_runs: scored_runs.collect(), selection: self.ranked_group().1, ..self.clone() }))
    }

    /// `answer` for the reference lines if the view asks for them, and else nothing.
    pub(crate) fn for_baselines<T>(&self, answer: impl FnOnce(&Self) -> Vec<T>) -> Result<Vec<T>> {
        let baselines = if self.view.baselines { self.baselines()? } else { None };
        Ok(baselines.as_ref().map(answer).unwrap_or_default())
    }

    /// `answer` for each run, in order.
    pub(crate) fn each<T: Send>(&self, answer: impl Fn(&ScoredRun) -> T + Sync + Send) -> Vec<T> {
        if self.scored_runs.len() * self.selection.len() < WORTH_THREADS {
            return self.scored_runs.iter().map(answer).collect();
        }
        self.scored_runs.par_iter().map(answer).collect()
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

    pub(crate) fn blocks_of(&self, scored_run: &ScoredRun) -> Blocks {
        self.benchmark.cache.run_blocks(&scored_run.run.id, scored_run.blocks)
    }

    pub(crate) fn invented(&self, scored_run: &ScoredRun) -> Result<Arc<Invented>> {
        self.profile_scores.invented(&scored_run.run.id, &self.blocks_of(scored_run), &scored_run.scores)
    }

    /// Refuses a question that makes no sense for the benchmark's task.
    pub fn require(&self, page: crate::Page) -> Result<()> {
        if self.task().has_page(page) {
            return Ok(());
        }
        let message = format!("the {} task has no {} view", self.task().key(), page.key());
        Err(Error::not_found(message, "the leaderboard lists the views that this benchmark has"))
    }
}
