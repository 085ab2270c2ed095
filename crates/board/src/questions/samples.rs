//! Which cases should I read?

use std::sync::Arc;

use cascadeboard_model::{ByMetric, Metric, Text, Tier, quoted};
use cascadeboard_score::{Measure, stats::Selection};
use itertools::Itertools;
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    Mistakes, SampleQuery, SliceFilter,
    order::{Position, positions},
};
use crate::{Error, Page, Result, RunRef, Scope, Status, data::Dimension, labels::Progress, scope::ScoredRun};

/// Enough for a page of the site. A download could fill the memory.
const MOST_CELLS_CACHED: usize = 1000;

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct SampleList {
    /// How many samples match, on all pages.
    pub total: usize,
    pub samples: Vec<ListedSample>,
    /// The `after` of the next page, or `null` on the last.
    pub next: Option<String>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct ListedSample {
    pub id: String,
    pub split: Option<String>,
    pub world: Option<String>,
    pub step: Option<u32>,
    pub tool: Option<String>,
    /// The true label or tool, for the tasks that have one.
    pub truth: Option<String>,
    pub changes: u32,
    /// Of the view's metric, over the runs that scored the sample.
    pub mean: Option<f64>,
    pub labels: Vec<String>,
    pub runs: Vec<RunOnSample>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
#[schema(as = Outcome)]
pub struct RunOnSample {
    #[serde(flatten)]
    pub run: RunRef,
    pub status: Status,
    /// `null` if the sample is not scored.
    #[schema(value_type = Option<std::collections::BTreeMap<Metric, f64>>)]
    pub scores: Option<ByMetric<f64>>,
}

/// A sample's place in a list.
#[derive(Debug, Clone, Default)]
pub struct Neighbours {
    /// From 1. `None` if the list does not have the sample, and then `next` is the list's first.
    pub place: Option<usize>,
    pub total: usize,
    pub previous: Option<String>,
    pub next: Option<String>,
}

/// How many items come before the page that `after` asks for.
pub fn place_in_list(after: Option<&str>) -> Result<usize> {
    let bad = |after| {
        Error::invalid(format!("{} is not a place in the list", quoted(after)), "use the `next` of the page before")
    };
    after.map_or(Ok(0), |after| after.parse().map_err(|_| bad(after)))
}

impl Scope {
    /// `limit` samples from where `after` says. `columns` is how many of the runs are listed beside each.
    pub fn samples(
        &self,
        query: &SampleQuery,
        after: Option<&str>,
        limit: usize,
        columns: usize,
    ) -> Result<SampleList> {
        let list = || self.list(query, after, limit, columns);
        if limit.saturating_mul(columns.min(self.scored_runs.len()) + 1) <= MOST_CELLS_CACHED {
            self.cached((query, after, limit, columns), list)
        } else {
            list()
        }
    }

    fn list(&self, query: &SampleQuery, after: Option<&str>, limit: usize, columns: usize) -> Result<SampleList> {
        let start = place_in_list(after)?;
        let order = self.unsorted_list(query)?;
        let (total, end) = (order.len(), start.saturating_add(limit).min(order.len()));
        let page = order.into_iter().k_smallest_relaxed(end).skip(start).map(Position::sample);
        Ok(SampleList {
            total,
            samples: self.listed(page, query, columns),
            next: (end < total).then(|| end.to_string()),
        })
    }

    /// The whole list, `size` samples at a time, so that it need not all be held. There is always a first part.
    pub fn samples_in_parts(
        &self,
        query: &SampleQuery,
        size: usize,
        columns: usize,
    ) -> Result<impl Iterator<Item = SampleList>> {
        let mut order = self.unsorted_list(query)?;
        order.sort_unstable();
        Ok((0..order.len().max(1)).step_by(size).map(move |start| {
            let (total, end) = (order.len(), order.len().min(start + size));
            let samples = self.listed(order[start..end].iter().map(|position| position.sample()), query, columns);
            SampleList { total, samples, next: (end < total).then(|| end.to_string()) }
        }))
    }

    fn listed(&self, samples: impl Iterator<Item = u32>, query: &SampleQuery, columns: usize) -> Vec<ListedSample> {
        let measure = measure(query.tier, self.metric);
        let labels = self.benchmark.labels().of_samples();
        let listed = |sample: u32| {
            let scores = self.scored_runs.iter().filter_map(|scored_run| scored_run.values(measure).get(sample));
            let (index, key) = (&self.index, |dimension: &Dimension| dimension.key_of(sample).map(String::from));
            ListedSample {
                id: index.id(sample).into(),
                split: key(&index.split),
                world: key(&index.world),
                step: index.step.key_of(sample).and_then(|step| step.parse().ok()),
                tool: key(&index.tool),
                truth: key(&index.class),
                changes: index.sizes[sample as usize],
                mean: super::mean(scores),
                labels: labels
                    .clone()
                    .filter(|label| label.samples.contains(index.id(sample)))
                    .map(|label| label.name.to_string())
                    .collect(),
                runs: self
                    .scored_runs
                    .iter()
                    .take(columns)
                    .map(|scored_run| run_on_sample(scored_run, sample, query.tier))
                    .collect(),
            }
        };
        samples.map(listed).collect()
    }

    pub fn neighbours(&self, query: &SampleQuery, id: &str) -> Result<Neighbours> {
        let (sample, order) = (self.benchmark.sample_place(id)?, self.unsorted_list(query)?);
        let own = order.iter().copied().find(|position| position.sample() == sample);
        let before = || order.iter().copied().filter(|&position| Some(position) < own);
        let id_at = |position: Position| self.index.id(position.sample()).to_owned();
        Ok(Neighbours {
            place: own.map(|_| before().count() + 1),
            total: order.len(),
            previous: before().max().map(id_at),
            next: order.iter().copied().filter(|&position| Some(position) > own).min().map(id_at),
        })
    }

    /// Where each matching sample stands in the list. They are left unsorted, since a page needs few of them.
    fn unsorted_list(&self, query: &SampleQuery) -> Result<Vec<Position>> {
        let matching = self.matching(query)?;
        let columns: Vec<_> =
            self.scored_runs.iter().map(|scored_run| scored_run.values(measure(query.tier, self.metric))).collect();
        Ok(positions(&self.index, matching.samples(), &columns, query))
    }

    pub(crate) fn matching(&self, query: &SampleQuery) -> Result<Arc<Selection>> {
        self.benchmark.require(Page::Samples)?;
        let slices: Vec<_> = query.slices.iter().map(|SliceFilter(filter, value)| (*filter, value.clone())).collect();
        let mut selection = self.samples_within(&slices)?;
        if let Some(last) = query.last_step {
            let is_early = self.index.step.matcher(|step| step.parse::<u32>().is_ok_and(|step| step <= last.0));
            selection = selection.filter(is_early).into();
        }
        let any_run = |selection: &Selection, holds: &dyn Fn(&ScoredRun, u32) -> bool| {
            Arc::new(selection.filter(|sample| self.scored_runs.iter().any(|scored_run| holds(scored_run, sample))))
        };
        if query.tier.is_some() {
            self.require(Page::Tiers)?;
        }
        if let Some(search) = query.search.as_deref().map(str::trim).filter(|search| !search.is_empty()) {
            selection = self.search(&selection, &search.to_lowercase())?.into();
        }
        // Mistakes and classes are counted over all that was answered, whatever the metric.
        let is_of_answers = query.mistakes != Mistakes::default()
            || query.seen.is_some()
            || query.truth.is_some()
            || query.predicted.is_some();
        if query.scored && is_of_answers {
            selection = any_run(&selection, &|scored_run, sample| scored_run.is_scored(sample));
        } else if query.scored
            && let Some(runs) = self.scored_runs.iter().map(ScoredRun::has_score).collect::<Option<Vec<_>>>()
        {
            selection = selection.filter(|sample| runs.iter().any(|has_score| has_score(sample))).into();
        }
        if !query.streaks.is_empty() {
            let mut is_wanted = vec![false; self.index.len()];
            for scored_run in &self.scored_runs {
                for (is_wanted, streak) in is_wanted.iter_mut().zip(self.streaks(scored_run, self.metric)) {
                    *is_wanted |= streak.is_some_and(|streak| query.streaks.contains(&streak));
                }
            }
            selection = selection.filter(|sample| is_wanted[sample as usize]).into();
        }
        if query.failed_trial {
            selection =
                any_run(&selection, &|scored_run, sample| scored_run.scores.calls().errors_of(sample).next().is_some());
        }
        if let Some(status) = query.status {
            selection = any_run(&selection, &|scored_run, sample| scored_run.status(sample) == status);
        }
        if let Some(error) = &query.error {
            selection = any_run(&selection, &|scored_run, sample| {
                scored_run.scores.calls().errors_of(sample).any(|own| own == error)
            });
        }
        if let Some(truth) = &query.truth {
            selection = selection.filter(self.index.class.matcher(|class| class == truth)).into();
        }
        if let Some(predicted) = &query.predicted {
            selection = any_run(&selection, &|scored_run, sample| {
                scored_run
                    .votes()
                    .of(sample)
                    .any(|(class, _)| class.is_some_and(|class| scored_run.class_name(class) == predicted))
            });
        }
        if query.difference.is_some() || query.progress.is_some() || query.base.is_some() || query.candidate.is_some() {
            selection = self.with_difference(&selection, query)?.into();
        }
        if let Some(kind) = query.suspect {
            let suspects = self.benchmark.health()?.suspects.iter().find(|suspects| suspects.kind == kind);
            selection = selection.filter(|sample| suspects.is_some_and(|suspects| suspects.include(sample))).into();
        }
        if let Some(fix) = &query.fix {
            selection = self.raised_by(&selection, fix)?.into();
        }
        if let Some(seen) = query.seen {
            selection = self.with_field_seen(&selection, &query.mistakes, seen)?.into();
        }
        if query.mistakes != Mistakes::default() {
            selection = self.with_mistakes(&selection, &query.mistakes)?.into();
        }
        Ok(selection)
    }

    /// The samples scored in both runs of the query's pair, whose difference is in its range if it has one.
    fn with_difference(&self, selection: &Selection, query: &SampleQuery) -> Result<Selection> {
        let [base, candidate] =
            query.pair().ok_or_else(|| Error::invalid("a difference needs two runs", "give `base` and `candidate`"))?;
        let [base, candidate] =
            [self.scored_run(base)?, self.scored_run(candidate)?].map(|run| run.series(self.metric).values);
        let is_wanted =
            |difference: f64| query.difference.map_or(!difference.is_nan(), |range| range.contains(difference));
        let fares_so =
            |base, candidate| query.progress.is_none_or(|wanted| wanted == Progress::of(base, candidate, self.range()));
        Ok(selection.filter(|sample| {
            let (base, candidate) = (base.or_nan(sample), candidate.or_nan(sample));
            is_wanted(candidate - base) && fares_so(base, candidate)
        }))
    }

    fn search(&self, selection: &Selection, search: &str) -> Result<Selection> {
        let holds = |text: &str| {
            if text.bytes().any(|byte| byte.is_ascii_uppercase() || !byte.is_ascii()) {
                text.to_lowercase().contains(search)
            } else {
                text.contains(search)
            }
        };
        let index = &self.index;
        let dimensions = [&index.tool, &index.world, &index.split, &index.class].into_iter();
        let mut is_tagged = vec![false; index.len()];
        let tagged = index.tags.values().flat_map(|tag| tag.samples_with(|value| holds(value)));
        tagged.for_each(|sample| is_tagged[sample as usize] = true);
        let matchers: Vec<_> = dimensions.map(|dimension| dimension.matcher(|key: &Text| holds(key))).collect();
        let fields = self.task().scores_changes().then(|| self.fields()).transpose()?;
        let names = fields.iter().flat_map(|fields| (0..fields.names.len() as u32).map(|name| fields.name(name)));
        let names: Vec<bool> = names.map(|(table, field)| holds(&[table, field].join("."))).collect();
        Ok(selection.filter(|sample| {
            holds(index.id(sample))
                || is_tagged[sample as usize]
                || matchers.iter().any(|matches| matches(sample))
                || fields.is_some_and(|fields| fields.of(sample).iter().any(|&name| names[name as usize]))
        }))
    }
}

fn measure(tier: Option<Tier>, metric: Metric) -> Measure {
    tier.map_or(Measure::Overall(metric), |tier| Measure::Tier(tier, metric))
}

pub(super) fn run_on_sample(scored_run: &ScoredRun, sample: u32, tier: Option<Tier>) -> RunOnSample {
    let score = |&metric: &Metric| Some((metric, scored_run.values(measure(tier, metric)).get(sample)?));
    let scores = Some(ByMetric::from_iter(scored_run.metrics.iter().filter_map(score))).filter(|all| !all.is_empty());
    RunOnSample { run: scored_run.run.clone(), status: scored_run.status(sample), scores }
}
