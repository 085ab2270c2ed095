//! A figure with its 95% interval.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Cluster, selection::Total, student};
use crate::TOLERANCE;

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
}

impl Estimate {
    pub(super) fn new(mean: f64, se: f64, n: usize, cluster: Cluster, clusters: usize) -> Self {
        let se = (clusters >= 2).then_some(if se < TOLERANCE { 0.0 } else { se });
        let reach = se.map(|se| se * student::critical_value(clusters - 1));
        let (low, high) = (reach.map(|reach| mean - reach), reach.map(|reach| mean + reach));
        Self { mean: (n > 0).then_some(mean), se, low, high, n, cluster, clusters }
    }

    pub fn interval(&self) -> Option<(f64, f64)> {
        self.low.zip(self.high)
    }

    /// The two-sided p of the hypothesis that the true value is 0.
    pub fn p(&self) -> Option<f64> {
        Some(student::p_value(t_of(self.mean?, self.se?), self.clusters - 1))
    }
}

/// With no spread, any difference is certain.
fn t_of(mean: f64, se: f64) -> f64 {
    match (se < TOLERANCE, mean.abs() < TOLERANCE) {
        (true, true) => 0.0,
        (true, false) => f64::INFINITY,
        (false, _) => mean.abs() / se,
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

/// An estimate that can be tested against another on the same clusters.
#[derive(Debug, Clone)]
pub struct Figure {
    pub estimate: Estimate,
    /// Each cluster's influence on the figure, or each bootstrap draw's, scaled so that the vector's length is the
    /// standard error. The distance between two figures' vectors is the standard error of their difference.
    spread: Vec<f64>,
}

impl Figure {
    pub(super) fn new(mean: f64, spread: Vec<f64>, n: usize, cluster: Cluster, clusters: usize) -> Self {
        let se = spread.iter().map(|pull| pull * pull).sum::<f64>().sqrt();
        Self { estimate: Estimate::new(mean, se, n, cluster, clusters), spread }
    }

    /// The mean of `totals`, of which some may be empty.
    pub(super) fn of_mean(cluster: Cluster, totals: &[Total]) -> Self {
        let n: usize = totals.iter().map(|total| total.n as usize).sum();
        let mean = totals.iter().map(|total| total.sum).sum::<f64>() / n as f64;
        let clusters = totals.len() as f64;
        let scale = (clusters / (clusters - 1.0)).sqrt() / n as f64;
        let spread = totals.iter().map(|total| (total.sum - f64::from(total.n) * mean) * scale).collect();
        Self::new(mean, spread, n, cluster, totals.len())
    }

    pub(super) fn minus(&self, other: &Self) -> Estimate {
        let Estimate { n, cluster, clusters, .. } = self.estimate;
        match self.estimate.mean.zip(other.estimate.mean) {
            Some((mean, other_mean)) => Estimate::new(mean - other_mean, self.distance(other), n, cluster, clusters),
            None => Estimate::new(0.0, 0.0, 0, cluster, 0),
        }
    }

    pub(super) fn t_against(&self, other: &Self) -> Option<f64> {
        self.estimate.se?;
        Some(t_of(self.estimate.mean? - other.estimate.mean?, self.distance(other)))
    }

    fn distance(&self, other: &Self) -> f64 {
        // Independent lanes let the compiler use vector instructions: 200 runs make 19,900 pairs.
        let ((ours, our_rest), (theirs, their_rest)) = (self.spread.as_chunks::<8>(), other.spread.as_chunks::<8>());
        let mut lanes = [0.0; 8];
        for (ours, theirs) in ours.iter().zip(theirs) {
            lanes = std::array::from_fn(|lane| lanes[lane] + (ours[lane] - theirs[lane]).powi(2));
        }
        let rest = our_rest.iter().zip(their_rest).map(|(ours, theirs)| (ours - theirs).powi(2));
        rest.chain(lanes).sum::<f64>().sqrt()
    }
}
