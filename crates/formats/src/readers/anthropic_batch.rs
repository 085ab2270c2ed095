//! The results of Anthropic's Message Batches API.

use cascadeboard_model::{Prediction, Sample, Usage};

use crate::results::{
    Replies, batch_results, lacks,
    reply::{self, ModelReply},
    tokens,
};
use crate::{
    Format, LocatedError, Options, Reading,
    error::ParseError,
    json::Node,
    probe::Probe,
    reader::{Confidence, Grouping, Reader, Recognised},
    side::Side,
};

pub struct AnthropicBatch;

impl Reader for AnthropicBatch {
    fn recognise(&self, file: &Probe, _: &Options) -> Result<Option<Confidence>, LocatedError> {
        Ok((file.outline.has("custom_id") && file.outline.has("result")).then_some(Confidence::Certain))
    }

    fn grouping(&self, _: &Probe, _: Side) -> Grouping {
        Grouping::Parts
    }

    fn samples(&self, input: &Recognised) -> Result<Reading<Sample>, LocatedError> {
        Err(input.not_a_benchmark())
    }

    fn predictions(&self, input: &Recognised) -> Result<Reading<Prediction>, LocatedError> {
        batch_results(Format::AnthropicBatch, input, |line| line.get("result").get("message").get("model"), replies)
    }
}

fn replies(line: Node) -> Result<Replies, ParseError> {
    let result = line.get("result");
    let outcome = result.get("type").filled().ok_or_else(|| lacks("result.type"))?;
    let mut reply = ModelReply::of_message(result.get("message"));
    if outcome != "succeeded" {
        let said = reply::message(result.get("error").get("error").or(result.get("error")));
        reply.error = Some(said.map_or(outcome.clone(), |said| format!("{outcome}: {said}")));
    }
    let usage = result.get("message").get("usage");
    let input = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    let (input_tokens, output_tokens) = (tokens(input.map(|key| usage.get(key))), tokens([usage.get("output_tokens")]));
    Ok((vec![reply], Usage { input_tokens, output_tokens, ..Usage::default() }))
}
