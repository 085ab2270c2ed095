//! Has a newer run fixed what a label stands for?

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use cascadeboard_model::{Filter, Keyword, LabelState, MetricRange, RunRef, ViewQuery, keywords};
use cascadeboard_score::{TOLERANCE, stats::Selection};
use serde::Serialize;
use utoipa::ToSchema;

use super::Label;
use crate::{Benchmark, Board, Error, Result, RunRow, Scope, questions::SampleSet};

keywords! {
    /// How a candidate fares on a sample, against a base. `fixed` reaches a full score, and `better` stays short of it.
    pub enum Progress {
        Fixed = "fixed",
        Better = "better",
        Same = "same",
        Worse = "worse",
    }
}

impl Progress {
    pub(crate) fn of(base: f64, candidate: f64, range: MetricRange) -> Self {
        let is_full = range.is_share() && candidate == if range.lower_is_better { 0.0 } else { 1.0 };
        match range.merit(candidate - base) {
            gain if gain < -TOLERANCE => Self::Worse,
            gain if gain <= TOLERANCE => Self::Same,
            _ if is_full => Self::Fixed,
            _ => Self::Better,
        }
    }
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct LabelSummary {
    pub name: String,
    pub state: LabelState,
    /// Empty for nobody.
    pub owner: String,
    /// How many of the view's samples have it.
    pub samples: usize,
    /// How many runs have it as a whole.
    pub runs: usize,
    /// `null` if the label has no sample in the view, or there are not two runs to compare.
    pub progress: Option<LabelProgress>,
}

/// Counts are of the label's samples, and add up to them.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct LabelProgress {
    pub base: RunRef,
    pub candidate: RunRef,
    #[serde(flatten)]
    #[schema(value_type = Counts)]
    pub counts: BTreeMap<Progress, usize>,
    /// One of the two runs has no score for them.
    pub unscored: usize,
}

#[derive(ToSchema)]
#[schema(as = ProgressCounts)]
#[expect(dead_code, reason = "it only describes the answer")]
struct Counts {
    /// The candidate has a full score, and the base does not.
    fixed: usize,
    /// The candidate scores higher, short of a full score.
    better: usize,
    same: usize,
    worse: usize,
}

impl LabelSummary {
    pub fn sample_set(&self) -> SampleSet {
        SampleSet::default().with_filter(Filter::Label, &self.name)
    }
}

impl LabelProgress {
    pub fn sample_set(&self, label: &str, progress: Progress) -> SampleSet {
        SampleSet::of_pair(&self.base, &self.candidate).with_filter(Filter::Label, label).with_progress(progress)
    }
}

impl Benchmark {
    /// The run on whose predictions the label was put most, or else the last that was imported before it was made.
    fn found_in(&self, label: &Label) -> Option<&RunRow> {
        let named = label.found_in.iter().filter_map(|(run, times)| Some((self.find_run(run)?, times)));
        let most = named.max_by_key(|(run, times)| (*times, Reverse(run.ordinal))).map(|(run, _)| run);
        most.or_else(|| self.runs.iter().rfind(|run| !run.archived && run.created <= label.created))
    }
}

impl Board {
    /// The view's newest run.
    pub fn newest_run<'b>(&self, benchmark: &'b Benchmark, view: &ViewQuery) -> Result<Option<&'b RunRow>> {
        Ok(self.chosen_runs(benchmark, view)?.into_iter().max_by_key(|run| run.ordinal))
    }

    /// The open ones first, and then those with most samples. Without `base`, each label has the run that it was found in.
    pub fn label_summaries(
        &self,
        benchmark: &Arc<Benchmark>,
        view: &ViewQuery,
        base: Option<&str>,
        candidate: Option<&str>,
    ) -> Result<Vec<LabelSummary>> {
        let candidate = candidate.or(self.newest_run(benchmark, view)?.map(|run| run.id.as_str()));
        let labels = benchmark.labels().iter();
        let bases: Vec<_> = labels.clone().map(|label| base.or_else(|| Some(&benchmark.found_in(label)?.id))).collect();
        let runs: Vec<_> = bases.iter().flatten().copied().chain(base).chain(candidate).collect();
        let scope = self.scope_about(benchmark, view, &runs)?;
        let summary = |(label, base): (&Label, Option<&str>)| scope.summarise(label, base.zip(candidate));
        let mut summaries = labels.zip(bases).map(summary).collect::<Result<Vec<_>>>()?;
        summaries.sort_by_key(|label| (label.state, Reverse(label.samples)));
        Ok(summaries)
    }
}

impl Scope {
    fn summarise(&self, label: &Label, pair: Option<(&str, &str)>) -> Result<LabelSummary> {
        let samples = self.labelled(label);
        let runs = pair.map(|(base, candidate)| Ok::<_, Error>((self.scored_run(base)?, self.scored_run(candidate)?)));
        let runs = runs.transpose()?.filter(|(base, candidate)| base.run != candidate.run && !samples.is_empty());
        let progress = runs.map(|(base, candidate)| {
            let [before, after] = [base, candidate].map(|run| run.series(self.metric).values);
            let mut counts: BTreeMap<_, _> = Progress::ALL.iter().map(|&one| (one, 0)).collect();
            for (before, after) in
                samples.samples().iter().filter_map(|&sample| before.get(sample).zip(after.get(sample)))
            {
                *counts.entry(Progress::of(before, after, self.range())).or_default() += 1;
            }
            let unscored = samples.len() - counts.values().sum::<usize>();
            LabelProgress { base: base.run.clone(), candidate: candidate.run.clone(), counts, unscored }
        });
        Ok(LabelSummary {
            name: label.name.to_string(),
            state: label.state,
            owner: label.owner.clone(),
            samples: samples.len(),
            runs: label.runs.len(),
            progress,
        })
    }

    /// The view's samples that have `label`.
    pub(crate) fn labelled(&self, label: &Label) -> Selection {
        let places = label.samples.iter().filter_map(|id| self.index.find(id));
        let mut places: Vec<_> = places.filter(|&sample| self.selection.contains(sample)).collect();
        places.sort_unstable();
        self.selection.with_samples(places)
    }
}
