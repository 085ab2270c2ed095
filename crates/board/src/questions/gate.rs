//! May we merge?

use cascadeboard_model::{GroupBy, Metric, OnFailure, count, quoted};
use cascadeboard_score::stats::Estimate;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Comparison, GroupComparison};
use crate::{
    Error, Result, Scope, Status,
    criteria::{CriterionOutcome, CriterionResult},
    data::ScoreSource,
};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Verdict {
    pub passed: bool,
    /// Why it failed.
    pub reasons: Vec<String>,
    pub metric: Metric,
    pub margin: f64,
    /// Given only if criteria were.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub criteria: Vec<CriterionResult>,
    #[serde(flatten)]
    pub comparison: Comparison,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct GroupVerdict {
    pub passed: bool,
    /// Why it failed.
    pub reasons: Vec<String>,
    pub metric: Metric,
    pub margin: f64,
    #[serde(flatten)]
    pub comparison: GroupComparison,
}

/// The samples that a candidate should have answered, and did not.
pub(crate) struct Lacking {
    pub samples: usize,
    /// What has them.
    pub holder: &'static str,
}

impl Lacking {
    fn of_the_base(samples: usize) -> Self {
        Self { samples, holder: "the base" }
    }
}

impl Scope {
    /// A reference line has every sample, also those that no run was asked. So the other runs say which ones count.
    pub(crate) fn lacking(&self, Comparison { base, candidate, .. }: &Comparison) -> Result<Lacking> {
        let others = self.benchmark.runs.iter().filter(|run| !run.archived && run.id != candidate.run.id);
        let others: Vec<_> = others.map(ScoreSource::of_run).collect();
        if !base.run.is_baseline() || base.unmatched == 0 || others.is_empty() {
            return Ok(Lacking::of_the_base(base.unmatched));
        }
        let candidate = self.scored_run(&candidate.run.id)?;
        let mut unasked = self.selection.filter(|sample| !candidate.is_scored(sample)).samples().to_vec();
        let absent = unasked.len();
        for other in self.profile_scores.scores(&others)? {
            unasked.retain(|&sample| other.calls().statuses[sample as usize] == Status::Absent);
        }
        Ok(Lacking { samples: absent - unasked.len(), holder: "another run" })
    }

    pub fn gate(&self, base: &str, candidate: &str, margin: f64) -> Result<Verdict> {
        self.require_fair_gate(margin)?;
        let comparison = self.compare(base, candidate)?;
        let reasons = self.reasons(&comparison.metrics[&self.metric].estimate, self.lacking(&comparison)?, margin)?;
        Ok(Verdict {
            passed: reasons.is_empty(),
            reasons,
            metric: self.metric,
            margin,
            criteria: Vec::new(),
            comparison,
        })
    }

    /// By `criteria`, and with a `margin` by [`Self::gate`] as well.
    pub fn gate_on(
        &self,
        [base, candidate]: [&str; 2],
        criteria: Vec<CriterionResult>,
        margin: Option<f64>,
    ) -> Result<Verdict> {
        let usual = margin.map(|margin| self.gate(base, candidate, margin)).transpose()?;
        let unmet = criteria.iter().filter(|result| !result.has_passed()).map(|result| match result.outcome {
            CriterionOutcome::Undecided => format!("{} cannot be decided", quoted(&result.criterion)),
            _ => format!("{} is not met", quoted(&result.criterion)),
        });
        let reasons: Vec<_> = usual.into_iter().flat_map(|verdict| verdict.reasons).chain(unmet).collect();
        let (margin, comparison) = (margin.unwrap_or_default(), self.compare(base, candidate)?);
        Ok(Verdict { passed: reasons.is_empty(), reasons, metric: self.metric, margin, criteria, comparison })
    }

    pub fn gate_groups(
        &self,
        by: &GroupBy,
        keys: [&str; 2],
        best_on: Option<&str>,
        margin: f64,
    ) -> Result<GroupVerdict> {
        self.require_fair_gate(margin)?;
        let comparison = self.compare_groups(by, keys, best_on)?;
        let mut reasons = self.reasons(
            &comparison.metrics[&self.metric].estimate,
            Lacking::of_the_base(comparison.base.unmatched),
            margin,
        )?;
        if let unscored @ 1.. = comparison.candidate.unscored_runs {
            reasons.push(format!("the candidate has {} with no score", count(unscored, "run")));
        }
        Ok(GroupVerdict { passed: reasons.is_empty(), reasons, metric: self.metric, margin, comparison })
    }

    pub(crate) fn require_fair_gate(&self, margin: f64) -> Result<()> {
        if !(0.0..=self.range().span()).contains(&margin) {
            let help = format!("give a difference in score from 0 to {}, such as 0.01", self.range().span());
            return Err(Error::invalid(format!("the margin cannot be {margin}"), help));
        }
        if self.view.failed == OnFailure::Skip {
            let message = "the gate refuses failed=skip, under which a candidate passes by failing on hard samples";
            return Err(Error::invalid(message, "use failed=zero or failed=empty"));
        }
        if self.view.common {
            let message = "the gate refuses common=true, which would hide the samples that the candidate lacks";
            return Err(Error::invalid(message, "narrow the samples with filters, such as split"));
        }
        Ok(())
    }

    /// Why the candidate fails.
    fn reasons(&self, difference: &Estimate, Lacking { samples, holder }: Lacking, margin: f64) -> Result<Vec<String>> {
        let mut reasons = Vec::from_iter(
            (samples > 0).then(|| format!("the candidate lacks {} that {holder} has", count(samples, "sample"))),
        );
        let range = self.range();
        let (best_end, side, sign) =
            if range.lower_is_better { (difference.low, "above", "+") } else { (difference.high, "below", "-") };
        match best_end {
            Some(end) if range.merit(end) < -margin => {
                let limit = if margin == 0.0 { "0".into() } else { format!("{sign}{margin}") };
                reasons.push(format!(
                    "the 95% interval of the difference in {} lies wholly {side} {limit}",
                    self.metric.label()
                ));
            }
            None if reasons.is_empty() => {
                let message =
                    format!("the runs share {}, too few for an interval", count(difference.n, "scored sample"));
                return Err(Error::invalid(
                    message,
                    "the gate needs at least two: widen the view, or predict more samples",
                ));
            }
            _ => {}
        }
        Ok(reasons)
    }
}
