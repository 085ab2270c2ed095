//! What went wrong here?

use std::collections::HashSet;

use cascadeboard_model::{Answer, ByMetric, Json, Metric, OnFailure, Prediction, Sample, UnknownValue, Usage};
use cascadeboard_score::{Agreement, DiffKind, DiffRow, RulesMet, Tally, diff, stats::NO_UNIT, trigger_table};
use serde::Serialize;
use utoipa::ToSchema;

use super::samples::run_on_sample;
use crate::{Error, Result, RunRef, Scope, Status};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct SampleFacts {
    /// As a line of a native benchmark, with its tiers even where they are inferred.
    #[schema(value_type = Object)]
    pub sample: Sample,
    pub tiers_inferred: bool,
    /// The truth of a task other than `cascade`.
    pub truth: Option<Answer>,
    /// The samples of its trajectory, by step.
    pub steps: Vec<Step>,
    #[serde(skip)]
    place: u32,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Step {
    pub id: String,
    pub step: Option<u32>,
    pub tool: Option<String>,
    /// Of the view's first run.
    pub score: Option<f64>,
}

/// One trial of one run on one sample.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Case {
    pub run: RunRef,
    pub sample: String,
    /// Of this trial.
    pub status: Status,
    /// `null` if the run does not mention the sample.
    pub trial: Option<u32>,
    pub trials: Vec<u32>,
    /// Of this trial. `null` if it is not scored.
    #[schema(value_type = Option<std::collections::BTreeMap<Metric, f64>>)]
    pub scores: Option<ByMetric<f64>>,
    /// The mean over the trials.
    #[schema(value_type = Option<std::collections::BTreeMap<Metric, f64>>)]
    pub sample_scores: Option<ByMetric<f64>>,
    /// The audit log's rows in write order, then the prediction's own. Empty unless the task is `cascade`.
    pub rows: Vec<DiffRow>,
    /// The distinct (table, field) pairs behind IoU.
    pub fields: Tally,
    /// The distinct four-part changes behind strict IoU.
    pub changes: Tally,
    /// The truth and the answer of a task other than `cascade`.
    pub truth: Option<Answer>,
    pub answer: Option<Answer>,
    pub error: Option<String>,
    pub output: Option<String>,
    pub repaired: bool,
    #[schema(value_type = Json)]
    pub trace: Option<Json>,
    pub usage: Usage,
    /// The prediction's keys that the product does not know.
    #[schema(value_type = Object)]
    pub extra: cascadeboard_model::Extra,
}

impl Scope {
    pub fn sample(&self, id: &str) -> Result<SampleFacts> {
        let (index, place) = (&self.index, self.benchmark.sample_place(id)?);
        let trajectory = index.trajectory.codes[place as usize];
        let siblings =
            (0..).zip(&index.trajectory.codes).filter(|(_, code)| **code == trajectory && trajectory != NO_UNIT);
        let step = |(sample, _)| Step {
            id: index.id(sample).into(),
            step: index.step.key_of(sample).and_then(|step| step.parse().ok()),
            tool: index.tool.key_of(sample).map(Into::into),
            score: self.scored_runs.first().and_then(|scored_run| scored_run.series(self.metric).values.get(sample)),
        };
        let mut steps: Vec<_> = siblings.map(step).collect();
        steps.sort_by_key(|step| step.step.unwrap_or(u32::MAX));
        Ok(SampleFacts {
            sample: self.benchmark.cache.samples.get(place)?,
            tiers_inferred: index.tiers_inferred,
            truth: index.truths.get(place as usize).cloned(),
            steps,
            place,
        })
    }

    /// The run's score at each of the steps of `facts`, with its status.
    pub fn step_scores(&self, facts: &SampleFacts, run: &str) -> Result<Vec<(Status, Option<f64>)>> {
        let scored_run = self.scored_run(run)?;
        let score = |sample| (scored_run.status(sample), scored_run.series(self.metric).values.get(sample));
        facts.steps.iter().map(|step| self.benchmark.sample_place(&step.id).map(score)).collect()
    }

    /// The audit log's rows alone, for when there is no run to set beside them.
    pub fn truth_rows(&self, facts: &SampleFacts) -> Vec<DiffRow> {
        diff(&facts.sample.changes, &[], &self.profile_scores.samples.profile).rows
    }

    /// `trial` is the run's first if `None`.
    pub fn case(&self, facts: &SampleFacts, run: &str, trial: Option<&str>) -> Result<Case> {
        let (scored_run, task, truth) = (self.scored_run(run)?, self.task(), &facts.sample.changes);
        let blocks = self.profile_scores.blocks(&scored_run.source)?;
        let predictions: Vec<Prediction> =
            scored_run.scores.calls().trials(facts.place).map(|at| blocks.record(at)).collect::<Result<_>>()?;
        let trials: Vec<_> = predictions.iter().map(|prediction| prediction.trial).collect();
        let found = predictions.into_iter().find(|one| trial.is_none_or(|trial| one.trial.to_string() == trial));
        let status = match (&found, trial) {
            (None, Some(trial)) if !trials.is_empty() => return Err(UnknownValue::new("trial", trial, &trials).into()),
            (None, _) => Status::Absent,
            (Some(prediction), _) if prediction.failed() => Status::Failed,
            (Some(_), _) => Status::Answered,
        };
        let answer =
            found.as_ref().map(|one| one.answer_to(task)).transpose().map_err(Error::internal)?.flatten().cloned();
        let prediction = found.unwrap_or_default();

        let scored_changes =
            if task.scores_changes() { (&truth[..], prediction.scored_changes()) } else { (&[][..], &[][..]) };
        let mut diff = diff(scored_changes.0, scored_changes.1, &self.profile_scores.samples.profile);
        if let Some(met) = prediction.trace.as_ref().filter(|_| status == Status::Answered).and_then(RulesMet::in_trace)
        {
            let missed: HashSet<_> =
                diff.rows.iter().filter(|row| row.kind == DiffKind::Missed).map(|row| row.index).collect();
            let missed_cause = |index: usize| {
                Some(truth[index].cause? as usize).filter(|cause| *cause < index && missed.contains(cause))
            };
            let rule_of = |index: usize| Some((truth[index].rule.as_deref()?, trigger_table(&truth[index], truth)));
            let rows: Vec<_> = diff.rows.iter_mut().filter(|row| row.kind == DiffKind::Missed).collect();
            let blames = met.blame(&rows.iter().map(|row| row.index).collect::<Vec<_>>(), missed_cause, rule_of);
            rows.into_iter().zip(blames).for_each(|(row, blame)| row.retrieval = blame);
        }
        let agreement = match task.scores_changes() {
            true => Agreement::of_changes(diff.fields, diff.changes),
            false => Agreement::of_answer(facts.truth.as_ref(), answer.as_ref()),
        };
        let is_zero = status == Status::Failed && self.view.failed == OnFailure::Zero;
        let reported = |metric: &Metric| prediction.reported_metrics().find(|(own, _)| own.as_ref() == Ok(metric));
        let score = |metric: &Metric| match metric {
            Metric::Custom(_) if status == Status::Failed => (scored_run.has_metric(*metric)
                && scored_run.failed_in(*metric) != OnFailure::Skip)
                .then_some((*metric, 0.0)),
            Metric::Custom(_) => reported(metric).map(|(_, value)| (*metric, value)),
            _ => Some((*metric, if is_zero { 0.0 } else { agreement.score(metric)? })),
        };
        let is_scored = status == Status::Answered || (status == Status::Failed && self.view.failed != OnFailure::Skip);
        Ok(Case {
            run: scored_run.run.clone(),
            sample: facts.sample.id.to_string(),
            status,
            trial: (status != Status::Absent).then_some(prediction.trial),
            trials,
            scores: is_scored.then(|| scored_run.metrics.iter().filter_map(score).collect()),
            sample_scores: run_on_sample(scored_run, facts.place, None).scores,
            rows: diff.rows,
            fields: diff.fields,
            changes: diff.changes,
            truth: facts.truth.clone(),
            answer,
            extra: prediction.trailing_keys().to_map(),
            error: prediction.error,
            output: prediction.output,
            repaired: prediction.repaired,
            trace: prediction.trace,
            usage: prediction.usage,
        })
    }
}
