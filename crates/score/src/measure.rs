//! What each of a run's score columns holds.

use cascadeboard_model::{Metric, Task, Tier};
use serde::{Deserialize, Serialize};

use crate::{Agreement, TierTallies};

/// A metric over a whole answer or over one tier of it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Measure {
    Overall(Metric),
    Tier(Tier, Metric),
    /// The share of a tier's true fields, or of its true changes if the metric compares values, that were predicted.
    Recall(Tier, Metric),
}

impl Measure {
    /// Those that are computed for every run of the task.
    pub fn all(task: Task) -> Vec<Self> {
        let tiers = if task.scores_changes() { &Tier::ALL[..] } else { &[] };
        let metrics = task.metrics().iter().copied();
        let of_tier =
            |&tier| metrics.clone().flat_map(move |metric| [Self::Tier(tier, metric), Self::Recall(tier, metric)]);
        let all = metrics.clone().map(Self::Overall).chain(tiers.iter().flat_map(of_tier));
        all.filter(|measure| measure.stored_as() == *measure).collect()
    }

    /// Several measures are the same recall, and share its column.
    pub fn stored_as(self) -> Self {
        match self {
            Self::Tier(tier, Metric::Recall) => Self::Recall(tier, Metric::Iou),
            Self::Recall(tier, metric) if !metric.is_custom() => {
                Self::Recall(tier, if metric.compares_values() { Metric::Strict } else { Metric::Iou })
            }
            Self::Overall(_) | Self::Tier(..) | Self::Recall(..) => self,
        }
    }

    pub fn metric(self) -> Metric {
        let (Self::Overall(metric) | Self::Tier(_, metric) | Self::Recall(_, metric)) = self;
        metric
    }
}

/// All that is kept of a scored prediction until its run's columns are built. Its size is the same for any number of
/// metrics.
#[derive(Debug, Clone, Copy)]
pub enum Evidence {
    Changes(TierTallies),
    Answer(Agreement),
}

impl Evidence {
    /// `None` where the measure does not apply, as to a tier that the truth lacks.
    #[inline]
    pub fn score(&self, measure: &Measure) -> Option<f64> {
        match (self, measure) {
            (Self::Changes(tallies), Measure::Overall(metric)) => tallies.overall().agreement().score(metric),
            (Self::Changes(tallies), Measure::Tier(tier, metric)) => {
                Some(tallies.of_tier(*tier)).filter(|tier| tier.fields.truth > 0)?.agreement().score(metric)
            }
            (Self::Changes(_), Measure::Recall(_, Metric::Custom(_))) => None,
            (Self::Changes(tallies), Measure::Recall(tier, metric)) => tallies.of_tier(*tier).behind(metric).recall(),
            (Self::Answer(agreement), Measure::Overall(metric)) => agreement.score(metric),
            (Self::Answer(_), Measure::Tier(..) | Measure::Recall(..)) => None,
        }
    }
}
