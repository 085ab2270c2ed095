//! The output and error files of OpenAI's Batch API.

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

pub struct OpenAiBatch;

impl Reader for OpenAiBatch {
    fn recognise(&self, file: &Probe, _: &Options) -> Result<Option<Confidence>, LocatedError> {
        let keys = &file.outline;
        if !keys.has("custom_id") {
            Ok(None)
        } else if keys.has_any(&["response", "error"]) && !keys.has("output") {
            Ok(Some(Confidence::Certain))
        } else if keys.has_any(&["body", "params"]) {
            // OpenAI's requests have `body`, and Anthropic's `params`.
            Err(file.refusal("these are a batch's requests, not its results", "import the batch's output"))
        } else {
            Ok(None)
        }
    }

    fn grouping(&self, _: &Probe, _: Side) -> Grouping {
        Grouping::Parts
    }

    fn samples(&self, input: &Recognised) -> Result<Reading<Sample>, LocatedError> {
        Err(input.not_a_benchmark())
    }

    fn predictions(&self, input: &Recognised) -> Result<Reading<Prediction>, LocatedError> {
        batch_results(Format::OpenAiBatch, input, |line| line.get("response").get("body").get("model"), prediction)
    }
}

fn prediction(line: Node, spec: &AnswerSpec, warnings: &mut Warnings) -> Result<Prediction, ParseError> {
    let body = line.get("response").get("body");
    let said = reply::message(line.get("error")).or_else(|| reply::message(body.get("error")));
    let status = line.get("response").get("status_code").filled().filter(|status| !status.starts_with('2'));
    let reply = match (status, said) {
        (Some(status), Some(said)) => failure(format!("status {status}: {said}")),
        (Some(status), None) => failure(format!("status {status}")),
        (None, Some(said)) => failure(said),
        _ if body.get("choices").is_list() => chat(body),
        _ if body.get("output").is_list() => response(body),
        _ => return Err(lacks("response.body.choices")),
    };
    let (mut prediction, usage) = (reply.into_prediction(spec, warnings), body.get("usage"));
    prediction.usage.input_tokens = tokens([usage.get("prompt_tokens").or(usage.get("input_tokens"))]);
    prediction.usage.output_tokens = tokens([usage.get("completion_tokens").or(usage.get("output_tokens"))]);
    Ok(prediction)
}

fn failure(error: String) -> ModelReply {
    ModelReply { error: Some(error), ..ModelReply::default() }
}

fn refusal(reason: Node) -> Option<String> {
    reason.filled().map(|reason| format!("the model refused: {reason}"))
}

fn chat(body: Node) -> ModelReply {
    let choice = body.get("choices").first();
    let message = choice.get("message");
    let calls = message
        .get("tool_calls")
        .items()
        .map(|call| call.get("function"))
        .chain(message.get("function_call").present());
    ModelReply {
        prose: reply::prose(message.get("content").or(choice.get("text"))),
        calls: calls.filter_map(|call| call.get("arguments").filled()).collect(),
        truncated: matches!(choice.get("finish_reason").text().as_str(), "length" | "content_filter"),
        error: refusal(message.get("refusal")),
    }
}

fn response(body: Node) -> ModelReply {
    let items = |kind: &'static str| body.get("output").items().filter(move |item| item.get("type").text() == kind);
    ModelReply {
        prose: items("message").map(|message| reply::prose(message.get("content"))).collect::<Vec<_>>().join("\n\n"),
        calls: items("function_call").filter_map(|call| call.get("arguments").filled()).collect(),
        truncated: body.get("status").text() == "incomplete",
        error: items("message")
            .flat_map(|message| message.get("content").items())
            .find_map(|part| refusal(part.get("refusal"))),
    }
}
