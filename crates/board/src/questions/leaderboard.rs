//! Who is best, and is the gap real?

use std::{borrow::Cow, collections::HashSet, ops::Range};

use cascadeboard_model::{ByMetric, Metric, Params, Rollout, RunId, Tags, count, with_commas};
use cascadeboard_score::{
    TOLERANCE,
    stats::{Contender, Difference, Estimate, Figure, RankRange},
};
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
    /// How many more it would have without its `not_` filters. Given only if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excluded_samples: Option<usize>,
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
    pub(crate) rivals: HashSet<RunId>,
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

/// The runs that get a rank range, their usage, and every metric. The leader always does. Among thousands of runs, all of
/// that for all of them would take seconds.
#[derive(Debug, Clone)]
pub enum Detail {
    /// From 0, in the leaderboard's order.
    Places(Range<usize>),
    Run(RunId),
}

impl Detail {
    pub const ALL: Self = Self::Places(0..usize::MAX);
    pub const LEADER: Self = Self::Places(0..0);
}

/// How many runs' figures are held while every other run is set against them.
const CONTENDERS_AT_ONCE: usize = 256;

fn merit_key(estimate: &Estimate) -> i64 {
    estimate.merit().map_or(i64::MIN, as_key)
}

/// Positions in `estimates`: the ranked first, and then the best first. Equals keep their order. `ranked` is ascending.
fn standing_order(ranked: &[usize], estimates: &[Estimate]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..estimates.len()).collect();
    order.sort_by_cached_key(|&run| (ranked.binary_search(&run).is_err(), !merit_key(&estimates[run])));
    order
}

impl Scope {
    pub fn leaderboard(&self) -> Result<Leaderboard> {
        self.leaderboard_with(Detail::ALL)
    }

    pub fn leaderboard_with(&self, detail: Detail) -> Result<Leaderboard> {
        self.cached(&detail, || self.rank(&detail))
    }

    fn rank(&self, detail: &Detail) -> Result<Leaderboard> {
        let (ranked, ranked_samples) = self.ranked_group();
        let (estimates, figures): (Vec<_>, Vec<_>) = self.each(|run| self.estimate_and_figure(run)).into_iter().unzip();
        let (order, is_ranked_by_luck) = (standing_order(&ranked, &estimates), self.is_ranked_by_luck(ranked.len()));
        let is_detailed = |place: usize| match detail {
            // Readers then get another order.
            _ if place == 0 || is_ranked_by_luck => true,
            Detail::Places(places) => places.contains(&place),
            Detail::Run(id) => self.scored_runs[order[place]].run.id == *id,
        };
        let places: Vec<usize> = (0..order.len()).collect();
        let mut runs = self.each_of(&places, |&place| {
            self.standing(&self.scored_runs[order[place]].clone(), estimates[order[place]], is_detailed(place))
        });

        let (with_rank, unranked) = runs.split_at_mut(ranked.len());
        let merits: Vec<_> =
            order[..ranked.len()].iter().map(|&run| estimates[run].merit().unwrap_or_default()).collect();
        for (standing, own) in with_rank.iter_mut().zip(&merits) {
            standing.rank = Some(1 + merits.partition_point(|other| *other > own + TOLERANCE));
        }
        let detailed: Vec<_> = (0..ranked.len()).filter(|&place| is_detailed(place)).collect();
        let mut rivals = HashSet::new();
        for places in detailed.chunks(CONTENDERS_AT_ONCE) {
            for (&place, range) in places.iter().zip(self.rank_ranges(&order[..ranked.len()], places, &figures)) {
                with_rank[place].rank_range = Some(range.range);
                if place == 0 {
                    let others = with_rank[1..].iter().zip(range.told_apart);
                    rivals.extend(others.filter(|(_, is_apart)| !is_apart).map(|(other, _)| other.run.id.clone()));
                }
            }
        }
        for standing in unranked {
            standing.unranked = Some(self.why_unranked(standing, ranked_samples.len()));
        }
        let of_baseline = |baselines: &Self, run: &ScoredRun| {
            baselines.standing(run, run.series(self.metric).estimate(&baselines.selection), true)
        };
        Ok(Leaderboard {
            rivals,
            is_ranked_by_luck,
            metric: self.metric,
            simulated: self.benchmark.row.about.simulated,
            samples: self.selection.len(),
            excluded_samples: match self.view.exclusions[..] {
                [] => None,
                _ => Some(self.benchmark.excluded(&self.view)?.0),
            },
            empty_samples: self.empty_samples()?,
            runs,
            baselines: self.for_baselines(|baselines| baselines.each(|run| of_baseline(baselines, run)))?,
        })
    }

    /// A figure of many clusters is left out, since thousands of those would fill the memory.
    fn estimate_and_figure(&self, run: &ScoredRun) -> (Estimate, Option<Figure>) {
        let figure = run.series(self.metric).figure(&self.selection);
        (figure.estimate, figure.is_small().then_some(figure))
    }

    /// One for each of `places`, which are positions in `ranked`. `figures` has a place for each run.
    fn rank_ranges(&self, ranked: &[usize], places: &[usize], figures: &[Option<Figure>]) -> Vec<RankRange> {
        let again = |run: usize| self.scored_runs[run].clone().series(self.metric).figure(&self.selection);
        let figure = |run: usize| figures[run].as_ref().map_or_else(|| Cow::Owned(again(run)), Cow::Borrowed);
        let contender = |&place: &usize| Contender::new(figure(ranked[place]).into_owned(), ranked.len());
        let contenders = self.each_of(places, contender);
        let duels = self.each_of(ranked, |&run| {
            let other = figure(run);
            contenders.iter().map(|contender| contender.against(&other)).collect::<Vec<_>>()
        });
        self.each_of(&places.iter().enumerate().collect::<Vec<_>>(), |&(contender, &place)| {
            let others = duels.iter().enumerate().filter(|(other, _)| *other != place);
            RankRange::of(&others.map(|(_, duels)| duels[contender]).collect::<Vec<_>>())
        })
    }

    fn why_unranked(&self, standing: &Standing, ranked_samples: usize) -> String {
        match (standing.metrics[&self.metric].n, with_commas(ranked_samples)) {
            _ if standing.run.archived => "archived".into(),
            _ if standing.run.is_baseline() => "a reference line".into(),
            (0, _) if self.metric.is_custom() => format!("given no {} on this view's samples", self.metric.key()),
            (0, _) => "no sample of this view is scored".into(),
            (own, theirs) if own == ranked_samples => format!("scored on other samples than the ranked runs' {theirs}"),
            (own, theirs) => format!("scored on {}, and the ranked runs on {theirs}", count(own, "sample")),
        }
    }

    pub fn coverages(&self) -> impl Iterator<Item = (&RunRef, Coverage)> {
        self.scored_runs.iter().map(|scored_run| (&scored_run.run, scored_run.clone().coverage(&self.selection)))
    }

    /// `score` is in the view's metric.
    fn standing(&self, scored_run: &ScoredRun, score: Estimate, is_detailed: bool) -> Standing {
        let estimate =
            |metric| if metric == self.metric { score } else { scored_run.series(metric).estimate(&self.selection) };
        let row = self.benchmark.row_of(&scored_run.run);
        let about = row.map(|row| row.about.clone()).unwrap_or_default();
        Standing {
            run: scored_run.run.clone(),
            url: row.map(|row| self.urls.public(&self.urls.run(&self.benchmark.row.slug, &row.id, &Params::default()))),
            rank: None,
            rank_range: None,
            unranked: None,
            coverage: scored_run.coverage(&self.selection),
            metrics: if is_detailed {
                scored_run.by_metric(estimate)
            } else {
                ByMetric::from_iter([(self.metric, score)])
            },
            model: about.model,
            method: about.method,
            rollout: about.rollout,
            tags: about.tags,
            usage: if is_detailed { Spending::of(scored_run, &self.selection) } else { Spending::default() },
            sample_set: SampleSet::of(&scored_run.run),
        }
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
        self.of_runs(standing_order(&ranked, &self.estimates()).into_iter().map(|run| &self.scored_runs[run]))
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
            for standing in self.runs.iter_mut().filter(|standing| standing.run.is_contender()) {
                let own = count(standing.metrics[&metric].n, "sample");
                (standing.rank, standing.rank_range) = (None, None);
                standing.unranked = Some(format!("scored on its own {own}"));
            }
            self.runs.sort_by_key(|standing| !merit_key(&standing.metrics[&metric]));
        }
        self
    }

    pub fn ranked(&self) -> impl Iterator<Item = &Standing> {
        self.runs.iter().filter(|standing| standing.rank.is_some())
    }
}
