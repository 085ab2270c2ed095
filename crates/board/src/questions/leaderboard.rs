//! Who is best, and is the gap real?

use cascadeboard_model::{ByMetric, Metric, Params, Rollout, RunId, Tags, UnknownValue, count, with_commas};
use cascadeboard_score::stats::{self, Difference, Estimate};
use indexmap::IndexMap;
use serde::Serialize;
use utoipa::ToSchema;

use super::{SampleSet, Spending, order::as_key};
use crate::{
    Result, RunRef, Scope,
    data::Baseline,
    scope::{Coverage, ScoredRun},
};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Leaderboard {
    /// The metric that ranks the runs.
    pub metric: Metric,
    /// The benchmark's data is simulated.
    pub simulated: bool,
    /// How many samples the view has.
    pub samples: usize,
    /// How many of them have no changes under the profile, and so can score only 0 or 1.
    pub empty_samples: usize,
    /// Best first, with the unranked last.
    pub runs: Vec<Standing>,
    /// The reference lines, if the view asks for them. They are scored on the ranked runs' samples.
    pub baselines: Vec<Standing>,
    /// Only one run is ranked, and that for having failed least.
    #[serde(skip)]
    pub is_ranked_by_luck: bool,
    /// The ranked runs that the first is not told apart from.
    #[serde(skip)]
    pub(crate) rivals: Vec<RunId>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Standing {
    #[serde(flatten)]
    pub run: RunRef,
    /// `null` for a reference line.
    pub url: Option<String>,
    /// `null` for the unranked.
    pub rank: Option<usize>,
    /// The best and the worst rank that the paired tests leave open.
    #[schema(value_type = Option<Vec<usize>>)]
    pub rank_range: Option<[usize; 2]>,
    /// Why a run has no rank.
    pub unranked: Option<String>,
    #[serde(flatten)]
    pub coverage: Coverage,
    #[schema(value_type = std::collections::BTreeMap<Metric, Estimate>)]
    pub metrics: ByMetric<Estimate>,
    pub model: Option<String>,
    pub method: Option<String>,
    pub rollout: Option<Rollout>,
    #[schema(value_type = BTreeMap<String, String>)]
    pub tags: Tags,
    pub usage: Spending,
    #[serde(skip)]
    pub sample_set: SampleSet,
}

/// Runs that share a method, a model or a tag's value.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Group {
    /// `null` for the runs that have none.
    pub key: Option<String>,
    /// Best first.
    pub runs: Vec<Standing>,
}

/// Positions in `means`: the ranked first, and then by mean. Equals keep their order.
fn standing_order(ranked: &[usize], means: &[Option<f64>]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..means.len()).collect();
    let rounded = |run: usize| means[run].map_or(i64::MIN, as_key);
    order.sort_by_key(|run| (!ranked.contains(run), !rounded(*run)));
    order
}

impl Scope {
    pub fn leaderboard(&self) -> Result<Leaderboard> {
        let (ranked, ranked_samples) = self.ranked_group();
        let (mut standings, figures): (Vec<_>, Vec<_>) =
            self.each(|scored_run| self.standing(scored_run)).into_iter().unzip();
        let ranks = stats::rank(&ranked.iter().map(|&run| &figures[run]).collect::<Vec<_>>());
        for (&run, rank) in ranked.iter().zip(&ranks) {
            (standings[run].rank, standings[run].rank_range) = (Some(rank.rank), Some(rank.range));
        }
        for standing in standings.iter_mut().filter(|standing| standing.rank.is_none()) {
            standing.unranked = Some(match (standing.metrics[&self.metric].n, ranked_samples.len()) {
                _ if standing.run.archived => "archived".into(),
                (0, _) => "no sample of this view is scored".into(),
                (own, theirs) if own == theirs => {
                    format!("scored on other samples than the ranked runs' {}", with_commas(theirs))
                }
                (own, theirs) => {
                    format!("scored on {}, and the ranked runs on {}", count(own, "sample"), with_commas(theirs))
                }
            });
        }
        let means: Vec<_> = figures.iter().map(|figure| figure.estimate.mean).collect();
        let order = standing_order(&ranked, &means);
        let of_leader = ranked.iter().position(|run| Some(run) == order.first()).map(|leader| &ranks[leader]);
        let unbeaten = of_leader.iter().flat_map(|rank| ranked.iter().zip(&rank.told_apart));
        let rivals = unbeaten.filter(|&(&run, &is_told_apart)| !is_told_apart && run != order[0]);
        Ok(Leaderboard {
            rivals: rivals.map(|(&run, _)| standings[run].run.id.clone()).collect(),
            is_ranked_by_luck: self.is_ranked_by_luck(ranked.len()),
            metric: self.metric,
            simulated: self.benchmark.row.about.simulated,
            samples: self.selection.len(),
            empty_samples: self.empty_samples()?,
            runs: order.iter().map(|&run| standings[run].clone()).collect(),
            baselines: self.for_baselines(|baselines| baselines.each(|scored_run| baselines.standing(scored_run).0))?,
        })
    }

    pub fn coverages(&self) -> impl Iterator<Item = (&RunRef, Coverage)> {
        self.scored_runs.iter().map(|scored_run| (&scored_run.run, scored_run.coverage(&self.selection)))
    }

    fn standing(&self, scored_run: &ScoredRun) -> (Standing, stats::Figure) {
        let figure = scored_run.series(self.metric).figure(&self.selection);
        let estimate = |metric| {
            if metric == self.metric { figure.estimate } else { scored_run.series(metric).estimate(&self.selection) }
        };
        let row = self.benchmark.row_of(&scored_run.run);
        let about = row.map(|row| row.about.clone()).unwrap_or_default();
        let standing = Standing {
            run: scored_run.run.clone(),
            url: row.map(|row| self.urls.public(&self.urls.run(&self.benchmark.row.slug, &row.id, &Params::default()))),
            rank: None,
            rank_range: None,
            unranked: None,
            coverage: scored_run.coverage(&self.selection),
            metrics: scored_run.by_metric(estimate),
            model: about.model,
            method: about.method,
            rollout: about.rollout,
            tags: about.tags,
            usage: Spending::of(scored_run, &self.selection),
            sample_set: SampleSet::of(&scored_run.run),
        };
        (standing, figure)
    }

    fn empty_samples(&self) -> Result<usize> {
        let samples = self.selection.samples().iter();
        Ok(match self.profile_scores.name.as_deref() {
            _ if !self.task().scores_changes() => 0,
            Some("raw") => samples.filter(|&&sample| self.index.sizes[sample as usize] == 0).count(),
            _ => {
                let fields = self.fields()?;
                samples.filter(|&&sample| fields.range(sample).is_empty()).count()
            }
        })
    }

    /// The same scope with its runs in the leaderboard's order, or by their means where its ranks say nothing.
    pub fn best_first(&self) -> Self {
        let (mut ranked, _) = self.ranked_group();
        if self.is_ranked_by_luck(ranked.len()) {
            ranked.clear();
        }
        let means = self.each(|scored_run| scored_run.series(self.metric).estimate(&self.selection).mean);
        let scored_runs = standing_order(&ranked, &means).into_iter().map(|run| self.scored_runs[run].clone());
        Self { scored_runs: scored_runs.collect(), ..self.clone() }
    }

    /// The lookup line's score on the ranked runs' samples, and how far `run` lies above it.
    pub fn against_lookup(&self, run: &str) -> Result<Option<(Estimate, Difference)>> {
        let Some(lookup) = self.with_baselines(&[Baseline::Lookup])? else { return Ok(None) };
        let series = lookup.scored_runs[0].series(self.metric);
        let lead = self.scored_run(run)?.series(self.metric).minus(series, &lookup.selection);
        Ok(Some((series.estimate(&lookup.selection), lead)))
    }
}

impl Leaderboard {
    /// As people should read it: if the one ranked run is merely the one that failed least, by mean and with no rank.
    pub fn without_meaningless_rank(mut self) -> Self {
        if self.is_ranked_by_luck {
            let metric = self.metric;
            for standing in self.runs.iter_mut().filter(|standing| !standing.run.archived) {
                let own = count(standing.metrics[&metric].n, "sample");
                (standing.rank, standing.rank_range) = (None, None);
                standing.unranked = Some(format!("scored on its own {own}"));
            }
            self.runs.sort_by_key(|standing| !standing.metrics[&metric].mean.map_or(i64::MIN, as_key));
        }
        self
    }

    pub fn ranked(&self) -> impl Iterator<Item = &Standing> {
        self.runs.iter().filter(|standing| standing.rank.is_some())
    }

    /// `by` is `method`, `model` or `tag:NAME`. The group with the best run comes first.
    pub fn grouped(&self, by: &str) -> Result<Vec<Group>> {
        let key = |run: &Standing| match (by, by.strip_prefix("tag:")) {
            ("method", _) => Ok(run.method.clone()),
            ("model", _) => Ok(run.model.clone()),
            (_, Some(tag)) => Ok(run.tags.get(tag).map(ToString::to_string)),
            _ => Err(UnknownValue::new("group", by, ["method", "model", "tag:NAME"])),
        };
        let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
        for run in &self.runs {
            groups.entry(key(run)?).or_default().push(run.clone());
        }
        Ok(groups.into_iter().map(|(key, runs)| Group { key, runs }).collect())
    }
}
