//! What did my change fix, and break?

use cascadeboard_model::{ByMetric, Filter, Keyword, Metric, Page, Tier};
use cascadeboard_score::{
    Measure, TOLERANCE,
    stats::{Difference, Estimate, Selection, Series, benjamini_hochberg},
};
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    Coverage, DifferenceRange, Driver, SampleSet, SliceBy,
    order::{Position, as_key},
};
use crate::{
    Result, RunRef, Scope, Status,
    scope::{ScoredRun, scored_in_all},
};

const MOVERS: usize = 10;
const BINS_A_SIDE: i32 = 10;

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Comparison {
    pub base: Side,
    pub candidate: Side,
    /// Candidate minus base, over the samples scored in both.
    #[schema(value_type = std::collections::BTreeMap<Metric, Difference>)]
    pub metrics: ByMetric<Difference>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Side {
    #[serde(flatten)]
    pub run: RunRef,
    /// Over all the view's samples.
    #[serde(flatten)]
    pub coverage: Coverage,
    /// How many samples are scored in this run and not in the other.
    pub unmatched: usize,
    /// Over the samples scored in both.
    #[schema(value_type = std::collections::BTreeMap<Metric, Estimate>)]
    pub metrics: ByMetric<Estimate>,
}

/// Of the view's metric.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct ComparisonDetail {
    pub metric: Metric,
    pub histogram: Vec<Bin>,
    /// Every slice that was tested. Those that moved come first, the largest move first.
    pub slices: Vec<SliceDifference>,
    /// The fields that drive the gap most. Empty unless the task is `cascade`.
    pub fields: Vec<Driver>,
    /// How long that list is when it is whole.
    pub fields_total: usize,
    /// The ten largest of each. The comparison's `worse` and `better` count them all.
    pub regressions: Vec<Mover>,
    pub gains: Vec<Mover>,
}

impl ComparisonDetail {
    /// The length of `fields`, unless all is asked for.
    pub const FIELDS_LISTED: usize = 15;
}

/// The samples whose difference lies between `from` and `to`, with the end further from 0. One bin holds just 0.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Bin {
    pub from: f64,
    pub to: f64,
    pub samples: usize,
    #[serde(skip)]
    pub sample_set: SampleSet,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct SliceDifference {
    pub by: String,
    pub key: String,
    pub difference: Difference,
    /// p after Benjamini and Hochberg's correction for the number of slices.
    pub q: Option<f64>,
    /// q is at most 0.05.
    pub moved: bool,
    #[serde(skip)]
    slicing: SliceBy,
}

impl SliceDifference {
    /// Made when it is asked for, since there may be very many slices.
    pub fn sample_set(&self, [base, candidate]: [&RunRef; 2]) -> SampleSet {
        self.slicing.narrow(SampleSet::of_pair(base, candidate), &self.key)
    }
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Mover {
    pub id: String,
    pub tool: Option<String>,
    pub base: f64,
    pub candidate: f64,
    pub difference: f64,
    /// Of the base, and then of the candidate.
    #[schema(value_type = Vec<Status>)]
    pub statuses: [Status; 2],
    /// All the regressions, or all the gains, among which this sample is.
    #[serde(skip)]
    pub sample_set: SampleSet,
}

impl Scope {
    pub fn compare(&self, base: &str, candidate: &str) -> Result<Comparison> {
        let (base, candidate) = (self.scored_run(base)?, self.scored_run(candidate)?);
        let both = self.scored_in_both(base, candidate);
        // A reported metric can be missing from an answer.
        let in_both = |metric| match [base, candidate] {
            runs if runs.iter().all(|run| run.has_whole(metric)) => both.clone(),
            runs => {
                let values = runs.map(|run| run.series(metric).values);
                both.filter(|sample| values.iter().all(|values| values.get(sample).is_some())).into()
            }
        };
        let side = |scored_run: &ScoredRun| Side {
            run: scored_run.run.clone(),
            coverage: scored_run.coverage(&self.selection),
            unmatched: scored_in_all(self.selection.clone(), [scored_run]).len() - both.len(),
            metrics: scored_run.by_metric(|metric| scored_run.series(metric).estimate(&in_both(metric))),
        };
        let metrics = base.by_metric(|metric| candidate.series(metric).minus(base.series(metric), &both));
        Ok(Comparison { base: side(base), candidate: side(candidate), metrics })
    }

    pub(crate) fn scored_in_both(&self, base: &ScoredRun, candidate: &ScoredRun) -> std::sync::Arc<Selection> {
        scored_in_all(self.selection.clone(), [base, candidate])
    }

    pub fn compare_in_detail(&self, base: &str, candidate: &str, fields: usize) -> Result<ComparisonDetail> {
        self.cached((base, candidate, fields), || {
            self.detail(self.scored_run(base)?, self.scored_run(candidate)?, fields)
        })
    }

    fn detail(&self, base: &ScoredRun, candidate: &ScoredRun, listed: usize) -> Result<ComparisonDetail> {
        let paired = Self { selection: self.scored_in_both(base, candidate), ..self.clone() };
        let [of_base, of_candidate] = [base, candidate].map(|scored_run| scored_run.series(self.metric).values);
        let difference = |sample: u32| of_candidate.or_nan(sample) - of_base.or_nan(sample);
        let mut differences = Vec::with_capacity(paired.selection.len());
        Series::from(of_candidate).each_difference(of_base.into(), &paired.selection, |one| differences.push(one));
        let (pair, range) = (SampleSet::of_pair(&base.run, &candidate.run), self.range());
        let names_samples = self.benchmark.offers(Page::Samples);
        let movers = |sign: f64, range| {
            let position =
                |(&sample, difference): (&u32, &f64)| Position::new(-as_key(sign * difference), sample, &self.index);
            let first = paired.selection.samples().iter().zip(&differences).map(position).k_smallest_relaxed(MOVERS);
            let moved =
                first.map(Position::sample).filter(|&sample| names_samples && sign * difference(sample) > TOLERANCE);
            let mover = |sample| Mover {
                id: self.index.id(sample).into(),
                tool: self.index.tool.key_of(sample).map(Into::into),
                base: of_base.or_nan(sample),
                candidate: of_candidate.or_nan(sample),
                difference: difference(sample),
                statuses: [base.status(sample), candidate.status(sample)],
                sample_set: pair.clone().with_difference(range),
            };
            moved.map(mover).collect()
        };
        let (fields, fields_total) = if names_samples && self.task().scores_changes() && !self.metric.is_custom() {
            paired.drivers(base, candidate, listed)?
        } else {
            (Vec::new(), 0)
        };
        Ok(ComparisonDetail {
            metric: self.metric,
            histogram: histogram(&differences, DifferenceRange::widest(range), &pair),
            slices: paired.slice_differences(base, candidate),
            fields,
            fields_total,
            regressions: movers(range.merit(-1.0), DifferenceRange::regressions(range)),
            gains: movers(range.merit(1.0), DifferenceRange::gains(range)),
        })
    }

    fn slice_differences(&self, base: &ScoredRun, candidate: &ScoredRun) -> Vec<SliceDifference> {
        let of_slicing = |by: &SliceBy| {
            let slice = |key: &str, difference| SliceDifference {
                by: by.to_string(),
                key: key.into(),
                difference,
                q: None,
                moved: false,
                slicing: by.clone(),
            };
            let Some(parts) = self.slices_by(by) else {
                let of_tier = |tier: Tier| {
                    let [base, candidate] =
                        [base, candidate].map(|run| Series::from(run.values(Measure::Tier(tier, self.metric))));
                    slice(tier.key(), candidate.minus(base, &self.selection))
                };
                return Tier::ALL.map(of_tier).to_vec();
            };
            let of_part = |(key, part): &(&_, _)| {
                slice(
                    cascadeboard_model::Text::as_str(key),
                    candidate.series(self.metric).minus(base.series(self.metric), part),
                )
            };
            if parts.len() > 1 { parts.iter().map(of_part).collect() } else { Vec::new() }
        };
        // Samples are labelled for how a run scored on them, which would bias a test.
        let is_tested = |by: &SliceBy| !matches!(by, SliceBy::Filter(Filter::Size | Filter::Label));
        let slicings: Vec<_> = self.slicings().into_iter().filter(is_tested).collect();
        let mut slices: Vec<_> =
            slicings.par_iter().flat_map_iter(of_slicing).filter(|one| one.difference.estimate.n > 0).collect();
        let adjusted = benjamini_hochberg(&slices.iter().map(|slice| slice.difference.p).collect::<Vec<_>>());
        for (slice, adjusted) in slices.iter_mut().zip(adjusted) {
            (slice.q, slice.moved) = (adjusted.map(|(q, _)| q), adjusted.is_some_and(|(_, passed)| passed));
        }
        let size = |slice: &SliceDifference| slice.difference.estimate.mean.unwrap_or_default().abs();
        let doubt = |slice: &SliceDifference| if slice.moved { 0.0 } else { slice.difference.p.unwrap_or(2.0) };
        slices.sort_by_key(|slice| (!slice.moved, as_key(doubt(slice)), -as_key(size(slice))));
        slices
    }
}

fn histogram(differences: &[f64], widest: f64, pair: &SampleSet) -> Vec<Bin> {
    let edge = |bin: i32| f64::from(bin) * widest / f64::from(BINS_A_SIDE);
    let bin = |bin: i32| {
        let (from, to) = (edge(bin.min(bin - bin.signum())), edge(bin.max(bin - bin.signum())));
        Bin { from, to, samples: 0, sample_set: pair.clone().with_difference(DifferenceRange { from, to }) }
    };
    let mut bins: Vec<_> = (-BINS_A_SIDE..=BINS_A_SIDE).map(bin).collect();
    for difference in differences {
        // Rounded up by hand, since `ceil` is a call on the plainest x86-64.
        let reach = (difference.abs() - TOLERANCE) * f64::from(BINS_A_SIDE) / widest;
        let steps = (reach as i32 + i32::from(f64::from(reach as i32) < reach)) * difference.signum() as i32;
        bins[(steps.clamp(-BINS_A_SIDE, BINS_A_SIDE) + BINS_A_SIDE) as usize].samples += 1;
    }
    bins
}
