//! A figure with its 95% interval, and a difference with its test.

use cascadeboard_model::MetricRange;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Cluster, interval::Interval};
use crate::TOLERANCE;

/// The p at or below which a difference counts as real.
pub const LEVEL: f64 = 0.05;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Estimate {
    /// `null` if no sample is scored.
    pub mean: Option<f64>,
    /// `null`, like `low` and `high`, with fewer than two clusters.
    pub se: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
    pub n: usize,
    pub cluster: Cluster,
    pub clusters: usize,
    /// Of the metric, also where this is a difference.
    #[serde(skip)]
    pub range: MetricRange,
}

impl Estimate {
    /// With no interval yet.
    pub(super) fn new(mean: f64, se: f64, n: usize, cluster: Cluster, clusters: usize) -> Self {
        let se = (clusters >= 2).then_some(if se < TOLERANCE { 0.0 } else { se });
        Self {
            mean: (n > 0).then_some(mean),
            se,
            low: None,
            high: None,
            n,
            cluster,
            clusters,
            range: MetricRange::default(),
        }
    }

    pub(super) fn within(self, range: MetricRange) -> Self {
        Self { range, ..self }
    }

    /// The mean, signed so that more is better.
    pub fn merit(&self) -> Option<f64> {
        self.mean.map(|mean| self.range.merit(mean))
    }

    /// `interval` is given the mean and the standard error, if there are both.
    pub(super) fn with_interval(self, interval: impl FnOnce(f64, f64) -> Interval) -> Self {
        let (low, high) = self.mean.zip(self.se).map(|(mean, se)| interval(mean, se)).unzip();
        Self { low, high, ..self }
    }

    pub fn interval(&self) -> Option<(f64, f64)> {
        self.low.zip(self.high)
    }
}

/// One figure minus another.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, ToSchema)]
pub struct Contrast {
    #[serde(flatten)]
    pub estimate: Estimate,
    /// Two-sided. It is over 0.05 just when the interval holds 0.
    pub p: Option<f64>,
}

impl Contrast {
    pub(super) fn untested(estimate: Estimate) -> Self {
        Self { estimate: Estimate { se: None, low: None, high: None, ..estimate }, p: None }
    }

    /// Where the test is stricter than the interval, the interval is stretched to 0, so that the two never disagree.
    pub(super) fn tested(estimate: Estimate, (low, high): Interval, p: f64) -> Self {
        let (low, high) = if p > LEVEL { (low.min(0.0), high.max(0.0)) } else { (low, high) };
        Self { estimate: Estimate { low: Some(low), high: Some(high), ..estimate }, p: Some(p) }
    }
}

/// Candidate minus base, over the samples scored in both.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, ToSchema)]
pub struct Difference {
    #[serde(flatten)]
    pub estimate: Estimate,
    pub p: Option<f64>,
    pub better: usize,
    pub worse: usize,
    pub same: usize,
}

impl Difference {
    pub fn contrast(&self) -> Contrast {
        Contrast { estimate: self.estimate, p: self.p }
    }
}
