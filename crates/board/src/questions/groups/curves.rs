//! How does the score grow as a training goes on?

use std::sync::Arc;

use cascadeboard_model::{
    ByMetric, GroupBy, Metric, QueryError, RunRef, UnknownValue, ViewQuery, count, query, query::QueryValue,
};
use cascadeboard_score::stats::{GroupEstimate, Selection};
use cascadeboard_store::RunRow;
use itertools::Itertools;
use serde::Serialize;
use utoipa::ToSchema;

use super::{members::Members, warnings};
use crate::{
    Error, Result, Scope,
    run_tags::{PROGRESS_TAGS, SEED_TAG, is_seed_or_progress},
    scope::ScoredRun,
    series::number_in,
};

/// Runs times splits.
const MOST_FIGURES: usize = 200_000;

query! {
    pub struct CurvesQuery {
        /// `tag:NAME` for a tag that holds numbers, or `time` for the time of import, in Unix seconds. The default is the
        /// first that runs have of `epoch`, `step` and the like, or else `time`.
        x: Option<CurveAxis>,
        /// `method`, `model` or `tag:NAME`: a curve for each value.
        by: Option<GroupBy>,
        /// Give each split a curve of its own.
        splits: bool,
        /// Choose each seed's best checkpoint on this split, and report it on the view's splits, or else on all others.
        best_on: Option<String>,
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum CurveAxis {
    Time,
    Tag(String),
}

impl QueryValue for CurveAxis {
    fn from_text(key: &str, text: &str) -> Result<Self, QueryError> {
        match text.strip_prefix("tag:") {
            Some(name) => Ok(Self::Tag(name.into())),
            None if text == "time" => Ok(Self::Time),
            None => Err(UnknownValue::new(key, text, ["time", "tag:NAME"]).into()),
        }
    }

    fn to_text(&self) -> String {
        self.tag().map_or("time".into(), |name| format!("tag:{name}"))
    }
}

impl CurveAxis {
    pub fn tag(&self) -> Option<&str> {
        if let Self::Tag(name) = self { Some(name) } else { None }
    }

    fn of(&self, run: &RunRow) -> Option<f64> {
        match self {
            Self::Tag(name) => number_in(&run.about, name),
            Self::Time => Some(run.created.parse::<jiff::Timestamp>().ok()?.as_millisecond() as f64 / 1000.0),
        }
    }
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Curves {
    pub x: String,
    pub by: Option<String>,
    /// The metric that chooses the best checkpoints.
    pub metric: Metric,
    pub groups: Vec<Curve>,
    /// Empty without `best_on`.
    pub best: Vec<BestOfGroup>,
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub axis: CurveAxis,
    /// With the splits that `best` is reported on spelled out.
    #[serde(skip)]
    pub view_of_best: ViewQuery,
    /// False if only `x` shows which runs are checkpoints, so that a comparison of groups would take them for seeds.
    #[serde(skip)]
    pub has_known_seeds: bool,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Curve {
    /// `null` for the runs that have none, and without `by`.
    pub key: Option<String>,
    /// `null` without `splits`.
    pub split: Option<String>,
    /// By ascending x.
    pub points: Vec<CurvePoint>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct CurvePoint {
    pub x: f64,
    pub runs: Vec<RunRef>,
    #[schema(value_type = std::collections::BTreeMap<Metric, GroupEstimate>)]
    pub metrics: ByMetric<GroupEstimate>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct BestOfGroup {
    pub key: Option<String>,
    /// One for each seed.
    pub runs: Vec<BestCheckpoint>,
    /// On the splits that they are reported on.
    #[schema(value_type = std::collections::BTreeMap<Metric, GroupEstimate>)]
    pub metrics: ByMetric<GroupEstimate>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct BestCheckpoint {
    #[serde(flatten)]
    pub run: RunRef,
    pub seed: Option<String>,
    pub x: Option<f64>,
    /// Its score on the split that it was chosen on.
    pub chosen_with: Option<f64>,
    /// Its score on the splits that it is reported on.
    pub score: Option<f64>,
}

/// The runs of one group at one x, on one split.
struct Place<'a> {
    key: Option<&'a str>,
    split: Option<&'a str>,
    x: f64,
    runs: Vec<&'a ScoredRun>,
    samples: &'a Arc<Selection>,
}

impl Scope {
    /// The default comes first.
    pub fn curve_axes(&self) -> Vec<CurveAxis> {
        let tags = self.benchmark.run_tags();
        let progress = PROGRESS_TAGS.into_iter().filter(|name| tags.is_numeric(name));
        let others = tags.names().filter(|name| tags.is_numeric(name) && !PROGRESS_TAGS.contains(name));
        let tag = |name: &str| CurveAxis::Tag(name.into());
        progress.map(tag).chain([CurveAxis::Time]).chain(others.map(tag)).collect()
    }

    pub fn curves(&self, query: &CurvesQuery) -> Result<Curves> {
        let axes = self.curve_axes();
        let axis = query.x.as_ref().unwrap_or(&axes[0]);
        if !axes.contains(axis) {
            return Err(UnknownValue::new("x", &axis.to_text(), axes.iter().map(CurveAxis::to_text)).into());
        }
        self.require_grouping(query.by.as_ref())?;
        self.cached(query, || self.curves_along(axis, query))
    }

    fn curves_along(&self, axis: &CurveAxis, query: &CurvesQuery) -> Result<Curves> {
        let by = Vec::from_iter(&query.by);
        let placed = self.of_runs(self.scored_runs.iter().filter(|run| axis.of(self.row(run)).is_some()));
        let splits = placed.splits_apart(query.splits)?;
        let places = placed.places(axis, &by, &splits);
        let members = placed.each_of(&places, |place| placed.members(&place.runs, place.samples));
        let metrics = placed.each_of(&members, |members| members.metrics(&members.samples));

        let mut groups: Vec<Curve> = Vec::new();
        for ((place, members), metrics) in
            places.iter().zip(&members).zip(metrics).filter(|((_, members), _)| !members.seeds.is_empty())
        {
            let point = CurvePoint { x: place.x, runs: members.runs(), metrics };
            match groups
                .last_mut()
                .filter(|last| (last.key.as_deref(), last.split.as_deref()) == (place.key, place.split))
            {
                Some(curve) => curve.points.push(point),
                None => groups.push(Curve {
                    key: place.key.map(Into::into),
                    split: place.split.map(Into::into),
                    points: vec![point],
                }),
            }
        }
        let says_what_it_is = |run: &ScoredRun| self.row(run).about.tags.keys().any(|name| is_seed_or_progress(name));
        let mut curves = Curves {
            has_known_seeds: axis.tag().is_none() || placed.scored_runs.iter().all(says_what_it_is),
            x: axis.to_text(),
            by: query.by.as_ref().map(ToString::to_string),
            metric: self.metric,
            groups,
            best: Vec::new(),
            warnings: warnings_of(axis, &places, &members, self.scored_runs.len() - placed.scored_runs.len()),
            axis: axis.clone(),
            view_of_best: self.view.clone(),
        };
        if let Some(split) = &query.best_on {
            placed.add_best(&mut curves, &by, split)?;
        }
        Ok(curves)
    }

    /// Each split with its samples, or all the samples under no name.
    fn splits_apart(&self, is_asked: bool) -> Result<Vec<(Option<&str>, Arc<Selection>)>> {
        let splits = if is_asked { self.slice_selections(&self.index.split) } else { Vec::new() };
        if splits.len() * self.scored_runs.len() > MOST_FIGURES {
            let message = format!("{} are too many to give each a curve", count(splits.len(), "split"));
            return Err(Error::invalid(message, "choose some with the filter `split`"));
        }
        let splits = splits.into_iter().map(|(key, samples)| (Some(key.as_str()), Arc::new(samples))).collect_vec();
        Ok(if splits.is_empty() { vec![(None, self.selection.clone())] } else { splits })
    }

    /// By group, then by split, and then by x.
    fn places<'a>(
        &'a self,
        axis: &CurveAxis,
        by: &[&GroupBy],
        splits: &'a [(Option<&'a str>, Arc<Selection>)],
    ) -> Vec<Place<'a>> {
        let mut places = Vec::new();
        for (key, runs) in self.gathered(by) {
            let along = runs.into_iter().filter_map(|run| Some((axis.of(self.row(run))?, run)));
            let along = along.sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();
            for (split, samples) in splits {
                places.extend(along.chunk_by(|a, b| a.0 == b.0).map(|at| Place {
                    key: key.first().copied().flatten(),
                    split: *split,
                    x: at[0].0,
                    runs: at.iter().map(|(_, run)| *run).collect(),
                    samples,
                }));
            }
        }
        places
    }

    fn add_best(&self, curves: &mut Curves, by: &[&GroupBy], split: &str) -> Result<()> {
        let picked = self.picked(by, Some(split), curves.axis.tag())?;
        let scope = &picked.scope;
        for (key, runs) in scope.gathered(by) {
            let members = scope.members(&runs, &scope.selection);
            let checkpoint = |run: &&ScoredRun| BestCheckpoint {
                run: run.run.clone(),
                seed: scope.row(run).about.tags.get(SEED_TAG).map(ToString::to_string),
                x: curves.axis.of(scope.row(run)),
                chosen_with: picked.scores.get(&run.run.id).copied(),
                score: run.series(self.metric).estimate(&members.samples).mean,
            };
            let (key, runs) = (key.first().copied().flatten().map(Into::into), runs.iter().map(checkpoint).collect());
            curves.best.push(BestOfGroup { key, runs, metrics: members.metrics(&members.samples) });
        }
        curves.view_of_best = scope.view.clone();
        curves.warnings.splice(..0, picked.warnings);
        Ok(())
    }
}

fn warnings_of(axis: &CurveAxis, places: &[Place], members: &[Members], without_x: usize) -> Vec<String> {
    let noun = axis.tag().unwrap_or("time");
    let names =
        places.iter().map(|place| format!("{} at {noun} {}", place.key.unwrap_or("the curve"), place.x)).collect_vec();
    let named = names.iter().map(String::as_str).zip(members).collect_vec();
    let without_x =
        (without_x > 0).then(|| format!("Left out for having no number for {noun}: {}.", count(without_x, "run")));
    let averaged = named.iter().find(|(_, members)| members.seeds.iter().any(|runs| runs.len() > 1)).map(|(name, _)| {
        format!("Several runs of one seed are averaged, as for {name}. Group the curves by what tells them apart, or filter the runs.")
    });
    [without_x, averaged.or_else(|| warnings::mixed(&named)), warnings::narrowed(&named), warnings::unscored(&named)]
        .into_iter()
        .flatten()
        .collect()
}
