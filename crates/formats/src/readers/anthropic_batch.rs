//! The results of Anthropic's Message Batches API.

use cascadeboard_model::{Prediction, Sample};

use crate::results::{
    batch_results, lacks,
    reply::{self, ModelReply},
    tokens,
};
use crate::{
    AnswerSpec, Format, LocatedError, Options, Reading, Warnings,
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
        batch_results(Format::AnthropicBatch, input, |line| line.get("result").get("message").get("model"), prediction)
    }
}

fn prediction(line: Node, spec: &AnswerSpec, warnings: &mut Warnings) -> Result<Prediction, ParseError> {
    let result = line.get("result");
    let outcome = result.get("type").filled().ok_or_else(|| lacks("result.type"))?;
    let message = result.get("message");
    let (content, stop) = (message.get("content"), message.get("stop_reason").text());
    let error = match reply::message(result.get("error").get("error").or(result.get("error"))) {
        _ if outcome == "succeeded" => (stop == "refusal").then(|| "the model refused".into()),
        Some(said) => Some(format!("{outcome}: {said}")),
        None => Some(outcome),
    };
    let calls = content.items().filter(|part| part.get("type").text() == "tool_use");
    let reply = ModelReply {
        prose: reply::prose(content),
        calls: calls.map(|call| call.get("input").text()).collect(),
        truncated: stop == "max_tokens" || stop == "model_context_window_exceeded",
        error,
    };
    let mut prediction = reply.into_prediction(spec, warnings);
    let usage = message.get("usage");
    let input = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    prediction.usage.input_tokens = tokens(input.map(|key| usage.get(key)));
    prediction.usage.output_tokens = tokens([usage.get("output_tokens")]);
    Ok(prediction)
}
