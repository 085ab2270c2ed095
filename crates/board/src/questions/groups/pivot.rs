//! The scores by any two of model, method, tag, split and tier.

use std::sync::Arc;

use cascadeboard_model::{
    ByMetric, GroupBy, Keyword, Metric, Page, QueryError, RunRef, Tier, UnknownValue, ViewQuery, query,
    query::QueryValue, with_commas,
};
use cascadeboard_score::{
    Measure,
    stats::{Contrast, GroupEstimate, Selection, Series},
};
use itertools::Itertools;
use serde::Serialize;
use utoipa::ToSchema;

use super::{NO_KEY, best::Picked, compare::in_both, members::Members, warnings};
use crate::{Error, Result, Scope, scope::ScoredRun};

const MOST_COLUMNS: usize = 60;
const MOST_CELLS: usize = 20_000;

query! {
    pub struct PivotQuery {
        /// `model` (the default), `method`, `tag:NAME` for a tag of the runs, `split` or `tier`.
        rows: Option<PivotBy>,
        /// As `rows`. The default is `method`.
        columns: Option<PivotBy>,
        /// The column that the difference starts from. The default is the first.
        from: Option<String>,
        /// The column that the difference ends at. The default is the last.
        to: Option<String>,
        /// Choose each seed's best checkpoint on this split, and report it on the view's splits, or else on all others.
        best_on: Option<String>,
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum PivotBy {
    Runs(GroupBy),
    Split,
    Tier,
}

impl QueryValue for PivotBy {
    fn from_text(key: &str, text: &str) -> Result<Self, QueryError> {
        let unknown = |_| UnknownValue::new(key, text, ["model", "method", "tag:NAME", "split", "tier"]).into();
        match text {
            "split" => Ok(Self::Split),
            "tier" => Ok(Self::Tier),
            _ => GroupBy::from_text(key, text).map(Self::Runs).map_err(unknown),
        }
    }

    fn to_text(&self) -> String {
        self.of_runs().map_or_else(|| self.noun().into(), GroupBy::to_text)
    }
}

impl PivotBy {
    pub fn noun(&self) -> &str {
        match self {
            Self::Runs(by) => by.noun(),
            Self::Split => "split",
            Self::Tier => "tier",
        }
    }

    pub fn of_runs(&self) -> Option<&GroupBy> {
        if let Self::Runs(by) = self { Some(by) } else { None }
    }
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Pivot {
    /// Their keys. `null` is the runs that have none.
    pub columns: Vec<Option<String>>,
    /// The places among `columns` of the two whose difference each row has. `null` with fewer than two.
    pub from: Option<usize>,
    pub to: Option<usize>,
    pub rows: Vec<PivotRow>,
    pub warnings: Vec<String>,
    /// With the splits that the figures are on spelled out.
    #[serde(skip)]
    pub view: ViewQuery,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct PivotRow {
    pub key: Option<String>,
    /// One for each column. `null` where no run has a score.
    pub cells: Vec<Option<PivotCell>>,
    /// `to` minus `from`. Between two groups of runs it is over the samples that both have a score for.
    #[schema(value_type = Option<std::collections::BTreeMap<Metric, Contrast>>)]
    pub difference: Option<ByMetric<Contrast>>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct PivotCell {
    pub runs: Vec<RunRef>,
    #[schema(value_type = std::collections::BTreeMap<Metric, GroupEstimate>)]
    pub metrics: ByMetric<GroupEstimate>,
}

/// A row, a column or a cell: some runs, on some samples, and on one tier or on all.
#[derive(Clone)]
struct Part<'a> {
    key: Option<&'a str>,
    runs: Vec<&'a ScoredRun>,
    samples: Arc<Selection>,
    tier: Option<Tier>,
}

impl Part<'_> {
    fn series<'r>(&self, run: &'r ScoredRun, metric: Metric) -> Series<'r> {
        self.tier.map_or_else(|| run.series(metric), |tier| run.values(Measure::Tier(tier, metric)).into())
    }
}

impl PivotQuery {
    pub fn axes(&self) -> [PivotBy; 2] {
        [(&self.rows, GroupBy::Model), (&self.columns, GroupBy::Method)]
            .map(|(given, usual)| given.clone().unwrap_or(PivotBy::Runs(usual)))
    }
}

impl Scope {
    pub fn pivot(&self, query: &PivotQuery) -> Result<Pivot> {
        let axes = query.axes();
        if axes[0] == axes[1] {
            return Err(Error::invalid(
                format!("the rows and the columns are both by {}", axes[0].noun()),
                "choose two different things",
            ));
        }
        if axes.contains(&PivotBy::Tier) {
            self.require(Page::Tiers)?;
            if self.metric.is_custom() {
                return Err(Error::invalid("a reported metric has no tiers", "choose another metric"));
            }
        }
        let by = axes.iter().filter_map(PivotBy::of_runs).collect_vec();
        by.iter().try_for_each(|by| self.require_grouping(Some(by)))?;
        self.cached(query, || {
            let Picked { scope, warnings, .. } = self.picked(&by, query.best_on.as_deref(), None)?;
            let mut pivot = scope.pivot_by(&axes, query)?;
            pivot.warnings.splice(..0, warnings);
            Ok(pivot)
        })
    }

    fn pivot_by(&self, [of_rows, of_columns]: &[PivotBy; 2], query: &PivotQuery) -> Result<Pivot> {
        let whole =
            Part { key: None, runs: self.scored_runs.iter().collect(), samples: self.selection.clone(), tier: None };
        let (rows, columns) = (
            self.parts(&whole, of_rows),
            self.parts(&whole, of_columns).into_iter().map(|part| part.key).collect_vec(),
        );
        if columns.len() > MOST_COLUMNS || rows.len() * columns.len() > MOST_CELLS {
            let message = format!(
                "{} rows by {} columns are past the limit of {MOST_COLUMNS} columns or {} cells",
                with_commas(rows.len()),
                with_commas(columns.len()),
                with_commas(MOST_CELLS)
            );
            return Err(Error::invalid(message, "swap the rows and the columns, or filter the runs"));
        }
        let pair = differenced(&columns, query)?;
        let cells = self.each_of(&rows, |row| {
            let parts = self.parts(row, of_columns);
            let cell = |key: &Option<&str>| {
                let part = parts.iter().find(|part| part.key == *key)?;
                Some((part.clone(), self.members(&part.runs, &part.samples)))
            };
            columns.iter().map(cell).collect_vec()
        });
        let figures = self.each_of(&cells, |cells| {
            let sides = pair.and_then(|[from, to]| cells[from].as_ref().zip(cells[to].as_ref()));
            let cells = cells.iter().map(|cell| cell.as_ref().and_then(|(part, members)| self.cell(part, members)));
            (cells.collect(), sides.map(|(from, to)| self.column_difference(from, to, of_columns.of_runs().is_some())))
        });

        let name = |row: &Part, cell: &Part| format!("{}, {}", row.key.unwrap_or(NO_KEY), cell.key.unwrap_or(NO_KEY));
        let named = rows
            .iter()
            .zip(&cells)
            .flat_map(|(row, cells)| cells.iter().flatten().map(move |(cell, members)| (name(row, cell), members)));
        let named = named.collect_vec();
        let row = |(row, (cells, difference)): (&Part, _)| PivotRow { key: row.key.map(Into::into), cells, difference };
        Ok(Pivot {
            columns: columns.iter().map(|key| key.map(Into::into)).collect(),
            from: pair.map(|[from, _]| from),
            to: pair.map(|[_, to]| to),
            rows: rows.iter().zip(figures).map(row).collect(),
            warnings: warnings::of_groups(named.iter().map(|(name, members)| (name.as_str(), *members))),
            view: self.view.clone(),
        })
    }

    fn parts<'a>(&'a self, whole: &Part<'a>, by: &PivotBy) -> Vec<Part<'a>> {
        match by {
            PivotBy::Runs(by) => {
                let part = |(key, runs): (Vec<_>, _)| Part {
                    key: key[0],
                    runs,
                    samples: whole.samples.clone(),
                    tier: whole.tier,
                };
                self.gathered_from(whole.runs.iter().copied(), &[by]).into_iter().map(part).collect()
            }
            PivotBy::Split => {
                let splits = self.slice_selections(&self.index.split).into_iter();
                splits.map(|(key, samples)| Part { key: Some(key), samples: samples.into(), ..whole.clone() }).collect()
            }
            PivotBy::Tier => {
                Tier::ALL.map(|tier| Part { key: Some(tier.key()), tier: Some(tier), ..whole.clone() }).into()
            }
        }
    }

    fn cell(&self, part: &Part, members: &Members) -> Option<PivotCell> {
        let estimate =
            |metric| members.mean_by(metric, |run| part.series(run, metric).figure(&members.samples)).estimate();
        let metrics: ByMetric<_> = self.metrics().iter().map(|&metric| (metric, estimate(metric))).collect();
        (metrics[&self.metric].estimate.n > 0).then(|| PivotCell { runs: members.runs(), metrics })
    }

    fn column_difference(
        &self,
        (from, base): &(Part, Members),
        (to, candidate): &(Part, Members),
        is_of_runs: bool,
    ) -> ByMetric<Contrast> {
        let by_metric = |contrast: &dyn Fn(Metric) -> Contrast| {
            self.metrics().iter().map(|&metric| (metric, contrast(metric))).collect()
        };
        if is_of_runs {
            let both = in_both(base, candidate);
            let mean = |members: &Members, metric| members.mean_by(metric, |run| to.series(run, metric).figure(&both));
            return by_metric(&|metric| mean(candidate, metric).minus(&mean(base, metric)));
        }
        // The same runs on two splits or tiers, of which each seed has its own gap.
        let scored = base.seeds.iter().flatten().copied().collect_vec();
        let in_both = self.members(&scored, &to.samples);
        let side = |metric, side: usize| {
            in_both.mean_by(metric, |run| {
                let [ours, theirs] =
                    to.series(run, metric).sides_of_gap(&in_both.samples, from.series(run, metric), &base.samples);
                if side == 0 { ours } else { theirs }
            })
        };
        by_metric(&|metric| side(metric, 0).gap(&side(metric, 1)))
    }
}

/// The places of the columns `from` and `to`.
fn differenced(columns: &[Option<&str>], query: &PivotQuery) -> Result<Option<[usize; 2]>> {
    let names = || columns.iter().map(|key| key.unwrap_or(NO_KEY));
    let place = |parameter, key: &Option<String>| {
        let find =
            |key: &String| names().position(|own| own == key).ok_or_else(|| UnknownValue::new(parameter, key, names()));
        key.as_ref().map(find).transpose()
    };
    let (from, to) = (place("from", &query.from)?, place("to", &query.to)?);
    let from = from.or_else(|| (0..columns.len()).find(|&place| Some(place) != to));
    // The runs that have no value are the last choice.
    let to = to.or_else(|| {
        (0..columns.len()).filter(|&place| Some(place) != from).max_by_key(|&place| columns[place].is_some())
    });
    Ok(from.zip(to).map(Into::into))
}
