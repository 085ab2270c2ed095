//! A logged sample as predictions: one for each generation, or none if the sample does not count.

use cascadeboard_model::Prediction;

use super::{choices, log::Log, messages, scores, usage};
use crate::{
    AnswerSpec, LocatedError, NoAnswer, Warnings,
    error::ParseError,
    json::{self, Node},
    limits,
    reader::Recognised,
    results::{
        id,
        reply::{self, ModelReply},
        scores::MainScore,
    },
    scalar,
};

const INVALIDATED: &str = "a sample is marked as invalid in the log, and was left out";
const CANCELLED: &str = "a sample was cancelled before it finished, and counts as absent";
const EARLIER_CALL: &str = "a sample's last message holds no answer, so that of the tool call before it was taken";
const SCORED_AT_LIMIT: &str = "a sample was stopped by a limit, and keeps the score that it was given";

pub struct SampleReader {
    spec: AnswerSpec,
    model: String,
    /// Of the outcome task.
    main_score: Option<MainScore>,
    several_scorers: bool,
    /// How many choices the model was asked for in each epoch.
    generations: usize,
}

impl SampleReader {
    pub fn of(log: &Log, input: &Recognised) -> Result<Self, LocatedError> {
        let spec = input.options.answer_spec();
        let (main_score, several_scorers) =
            if spec.task.has_truth() { (None, false) } else { scores::survey(log, &input.meter)? };
        let choices = |sample| Node::of(&sample).get("output").get("choices").items().count();
        let surveyed = json::surveyed(log.samples(&input.meter.aside())?);
        let generations = if spec.task.has_truth() { surveyed.map(choices).max() } else { None };
        let generations = generations.unwrap_or(1).clamp(1, limits::GENERATIONS);
        Ok(Self { spec, model: log.eval().get("model").text(), main_score, several_scorers, generations })
    }

    pub fn read(&self, sample: Node, warnings: &mut Warnings) -> Result<Vec<Prediction>, ParseError> {
        let (id, error) = (id("id", sample.get("id"))?, reply::message(sample.get("error")));
        let is_cancelled =
            error.as_ref().is_some_and(|it| it.starts_with("CancelledError(") || it.starts_with("Cancelled("));
        if is_cancelled || sample.get("invalidation").present().is_some() {
            warnings.add(if is_cancelled { CANCELLED } else { INVALIDATED });
            return Ok(Vec::new());
        }
        let (output, attachments) = (sample.get("output"), sample.get("attachments"));
        limits::check_generations(output.get("choices"))?;
        let error = error.or_else(|| reply::message(output.get("error")));
        let replies = messages::replies(output, attachments);
        let mut answers = match self.spec.task.has_truth() {
            true => self.answers(sample, replies, error.or_else(|| limit(sample)), warnings),
            false => vec![self.outcome(sample, replies, error, warnings)?],
        };
        let trace = messages::trace(sample.get("messages"), attachments);
        answers.iter_mut().for_each(|answer| answer.id = id.clone());
        // The conversation goes on from the first choice.
        answers[0].trace = trace;
        let epoch: u32 = scalar::count("epoch", &sample.get("epoch").text())?.unwrap_or(1);
        let first_trial = match self.generations.max(answers.len()) as u32 {
            1 => epoch,
            each => epoch.saturating_sub(1).saturating_mul(each).saturating_add(1),
        };
        Ok(reply::as_trials(answers, first_trial, usage::of_solver(sample, &self.model)?))
    }

    fn answers(
        &self,
        sample: Node,
        mut replies: Vec<ModelReply>,
        error: Option<String>,
        warnings: &mut Warnings,
    ) -> Vec<Prediction> {
        if error.is_some() {
            // An epoch that failed weighs as much as one that did not.
            replies.resize_with(replies.len().max(self.generations), ModelReply::default);
            replies.iter_mut().for_each(|reply| reply.error = error.clone());
        }
        // Inspect carries a call out, and then lets the model have the last word.
        if let [only] = &mut replies[..]
            && only.error.is_none()
            && only.calls.is_empty()
            && matches!(self.spec.check(&only.prose), Err(NoAnswer::NotFound | NoAnswer::Empty))
        {
            only.calls = messages::last_calls(sample.get("messages"), sample.get("attachments"));
            only.calls.retain(|call| self.spec.check(&call.arguments).is_ok());
            if !only.calls.is_empty() {
                warnings.add(EARLIER_CALL);
            }
        }
        let choices = choices(sample, &self.spec);
        let answer = |reply: ModelReply| match &choices {
            Some(choices) => reply.into_choice(choices, &self.spec, warnings),
            None => reply.into_prediction(&self.spec, warnings),
        };
        replies.into_iter().map(answer).collect()
    }

    /// A scorer judges the sample as a whole, and may judge what an agent did before a limit stopped it.
    fn outcome(
        &self,
        sample: Node,
        replies: Vec<ModelReply>,
        error: Option<String>,
        warnings: &mut Warnings,
    ) -> Result<Prediction, ParseError> {
        let reply = replies.into_iter().next().unwrap_or_default();
        let scores = scores::of(sample, self.several_scorers);
        let error = error.or_else(|| limit(sample).filter(|_| scores.is_empty()));
        if error.is_some() {
            return Ok(ModelReply { error, ..reply }.into_prediction(&self.spec, warnings));
        }
        let unscored = || ParseError::new("no sample of the log has a score", "score it with `inspect score`");
        let scored = self.main_score.as_ref().ok_or_else(unscored)?.prediction(scores);
        if limit(sample).is_some() {
            warnings.add(SCORED_AT_LIMIT);
        }
        Ok(Prediction { output: Some(reply.prose), ..scored })
    }
}

/// Why the sample's last output is only a draft.
fn limit(sample: Node) -> Option<String> {
    let kind = sample.get("limit").present()?.get("type").filled();
    Some(kind.map_or("the sample was stopped by a limit".into(), |kind| {
        format!("the sample was stopped by its {kind} limit")
    }))
}
