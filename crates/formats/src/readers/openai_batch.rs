//! The output and error files of OpenAI's Batch API.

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
    limits,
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
        batch_results(Format::OpenAiBatch, input, |line| line.get("response").get("body").get("model"), replies)
    }
}

fn replies(line: Node) -> Result<Replies, ParseError> {
    let body = line.get("response").get("body");
    let said = reply::message(line.get("error")).or_else(|| reply::message(body.get("error")));
    let status = line.get("response").get("status_code").filled().filter(|status| !status.starts_with('2'));
    let choices = body.get("choices");
    limits::check_generations(choices)?;
    let replies = match (status, said) {
        (Some(status), Some(said)) => vec![ModelReply::failure(format!("status {status}: {said}"))],
        (Some(status), None) => vec![ModelReply::failure(format!("status {status}"))],
        (None, Some(said)) => vec![ModelReply::failure(said)],
        _ if choices.as_str() == "[]" => vec![ModelReply::default()],
        _ if choices.is_list() => choices.items().map(ModelReply::of_choice).collect(),
        _ if body.get("output").is_list() => vec![ModelReply::of_response(body)],
        _ => return Err(lacks("response.body.choices")),
    };
    Ok((replies, usage(body.get("usage"))))
}

fn usage(usage: Node) -> Usage {
    let input_tokens = tokens([usage.get("prompt_tokens").or(usage.get("input_tokens"))]);
    let written = tokens([usage.get("completion_tokens").or(usage.get("output_tokens"))]);
    // Gemini and xAI count thinking only in the total, and bill it as output.
    let rest = tokens([usage.get("total_tokens")]).zip(input_tokens).map(|(total, input)| total.saturating_sub(input));
    Usage { input_tokens, output_tokens: written.max(rest), ..Usage::default() }
}
