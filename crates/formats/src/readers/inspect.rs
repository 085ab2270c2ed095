//! Inspect's logs: `.eval`, a zip with one member for each sample and epoch, and `.json`, one object.

use cascadeboard_model::{Json, Prediction, Sample, Task, Usage, WrittenAnswer, quoted};
use serde::Serialize;

use crate::results::{
    id, latency_ms, parsed,
    reply::{self, ModelReply},
    target, tokens,
};
use crate::{
    AnswerSpec, Format, LocatedError, Options, Reading, Warnings,
    batching::RawRecord,
    error::ParseError,
    json::{self, Node, RawRecords},
    limits,
    probe::{Container, Probe},
    reader::{Confidence, Reader, Recognised},
    scalar,
    source::{Meter, Source},
};

pub struct Inspect;

impl Reader for Inspect {
    fn recognise(&self, file: &Probe, _: &Options) -> Result<Option<Confidence>, LocatedError> {
        let Container::Zip(members) = &file.container else {
            return Ok(file.outline.has_any(&["eval", "samples"]).then_some(Confidence::Possible));
        };
        let has = |name: &str| members.iter().any(|member| member.name == name);
        let has_samples = members.iter().any(|member| member.name.starts_with("samples/"));
        Ok((has(JOURNAL_START) || (has(HEADER) && has_samples)).then_some(Confidence::Certain))
    }

    fn samples(&self, input: &Recognised) -> Result<Reading<Sample>, LocatedError> {
        let reading = read(input, |sample, spec, warnings| {
            target::sample(
                id("id", sample.get("id"))?,
                spec.task,
                sample.get("target"),
                sample.get("metadata"),
                warnings,
            )
        })?;
        target::require_truth(reading, input)
    }

    fn predictions(&self, input: &Recognised) -> Result<Reading<Prediction>, LocatedError> {
        read(input, prediction)
    }
}

const HEADER: &str = "header.json";
/// Stands for the header in the log of an evaluation that has not finished.
const JOURNAL_START: &str = "_journal/start.json";

fn header_file(log: &Probe) -> Option<&Source> {
    let Container::Zip(members) = &log.container else { return Some(&log.source) };
    [HEADER, JOURNAL_START].iter().find_map(|name| members.iter().find(|member| member.name == *name))
}

fn logged_samples(log: &Probe, meter: &Meter) -> Result<RawRecords, LocatedError> {
    let Container::Zip(members) = &log.container else { return json::inside(&log.source, meter, "samples") };
    let (members, meter) = (members.clone(), meter.clone());
    let samples =
        members.into_iter().filter(|member| member.name.starts_with("samples/") && member.name.ends_with(".json"));
    Ok(Box::new(samples.map(move |member| Ok(RawRecord::of_bytes(member.place(), member.read(&meter)?)))))
}

fn read<T: 'static>(
    input: &Recognised,
    parse: fn(Node, &AnswerSpec, &mut Warnings) -> Result<T, ParseError>,
) -> Result<Reading<T>, LocatedError> {
    let (log, meter, spec) = (input.only_file(), &input.meter, input.options.answer_spec());
    let described = |key| header_file(log).map_or(Ok(None), |header| json::member(header, meter, key));
    let Some(eval) = described("eval")? else {
        let help = "our own format has one record a line, or one list of them, with nothing around it";
        return Err(log.refusal("this is not an Inspect log: it has no \"eval\"", help));
    };
    let status = described("status")?.map_or_else(|| "started".into(), |status| status.text());
    if status != "success" {
        meter.warn(&format!(
            "the evaluation did not finish (its status is {}), so samples may be absent",
            quoted(&status)
        ));
    }
    if logged_samples(log, &meter.aside())?.next().is_none() {
        return Err(log.refusal("the log holds no samples", "run the evaluation again, with its samples logged"));
    }
    let combined = json::surveyed(logged_samples(log, &meter.aside())?)
        .any(|sample| target::is_truth(spec.task, Node::of(&sample).get("target")));
    let parse = move |sample: Node, warnings: &mut Warnings| parse(sample, &spec, warnings);
    let mut reading =
        Reading { combined, ..Reading::new(Format::Inspect, parsed(meter, logged_samples(log, meter)?, parse)) };
    reading.header.run.model = Node::of(&eval).get("model").filled();
    reading.header.benchmark_name = Node::of(&eval).get("task").filled().filter(|_| combined);
    Ok(reading)
}

fn prediction(sample: Node, spec: &AnswerSpec, warnings: &mut Warnings) -> Result<Prediction, ParseError> {
    let (output, attachments) = (sample.get("output"), sample.get("attachments"));
    let choice = output.get("choices").first();
    let completion = output.get("completion").filled().map(|text| resolved(text, attachments));
    let reply = ModelReply {
        prose: completion.unwrap_or_else(|| prose(choice.get("message").get("content"), attachments)),
        calls: Vec::new(),
        truncated: matches!(
            choice.get("stop_reason").text().as_str(),
            "max_tokens" | "model_length" | "content_filter"
        ),
        error: reply::message(sample.get("error")).or_else(|| reply::message(output.get("error"))),
    };
    let answer = match spec.task.has_truth() || reply.error.is_some() {
        false => outcome(sample.get("scores"), reply.prose)?,
        true => reply.into_prediction(spec, warnings),
    };
    Ok(Prediction {
        id: id("id", sample.get("id"))?,
        trial: scalar::count("epoch", &sample.get("epoch").text())?.unwrap_or(1),
        trace: trace(sample.get("messages"), attachments),
        usage: usage(sample)?,
        ..answer
    })
}

/// What the log's scorer gave. Its letters stand for correct, partly correct, incorrect and no answer.
fn outcome(scores: Node, output: String) -> Result<Prediction, ParseError> {
    let scores: Vec<_> = scores.members().collect();
    let [(_, score)] = &scores[..] else {
        let cause = format!("the sample has {} scores, where an outcome is one", scores.len());
        return Err(ParseError::new(cause, "score the log with a single scorer, or pass --skip-bad"));
    };
    let score = match score.get("value").text().as_str() {
        "C" => Json::of(&1),
        "P" => Json::of(&0.5),
        "I" | "N" => Json::of(&0),
        _ => score.get("value").to_json(),
    };
    Ok(Prediction {
        output: Some(output),
        answer: Some(WrittenAnswer::new(Task::Outcome, score)),
        ..Prediction::default()
    })
}

fn resolved(text: String, attachments: Node) -> String {
    text.strip_prefix("attachment://").and_then(|key| attachments.get(key).present()).map_or(text.clone(), Node::text)
}

fn prose(content: Node, attachments: Node) -> String {
    if !content.is_list() {
        return resolved(content.text(), attachments);
    }
    let texts = content.items().filter(|part| part.get("type").text() == "text");
    texts.map(|part| resolved(part.get("text").text(), attachments)).collect::<Vec<_>>().join("\n")
}

fn usage(sample: Node) -> Result<Usage, ParseError> {
    let models: Vec<_> =
        sample.get("model_usage").members().map(|(_, usage)| usage).filter(|usage| usage.is_object()).collect();
    let input = |usage: &Node| {
        let plain = tokens([usage.get("input_tokens")])?;
        let cached = tokens([usage.get("input_tokens_cache_read"), usage.get("input_tokens_cache_write")]).unwrap_or(0);
        // Some providers count cached tokens among the input and some beside it. The total tells which.
        let room = tokens([usage.get("total_tokens")])
            .unwrap_or(0)
            .saturating_sub(tokens([usage.get("output_tokens")]).unwrap_or(0));
        Some(plain.checked_add(cached).filter(|&all| all <= room).unwrap_or(plain))
    };
    let costs = models.iter().filter_map(|usage| scalar::figure("total_cost", &usage.get("total_cost").text()).ok()?);
    Ok(Usage {
        latency_ms: latency_ms(sample, "total_time")?,
        input_tokens: models.iter().filter_map(input).reduce(u64::saturating_add),
        output_tokens: tokens(models.iter().map(|usage| usage.get("output_tokens"))),
        cost_usd: costs.reduce(|sum, cost| sum + cost).filter(|figure| figure.is_finite()),
    })
}

/// The conversation, if the model used tools. Otherwise it only repeats the output.
fn trace(messages: Node, attachments: Node) -> Option<Json> {
    #[derive(Serialize)]
    struct Turn {
        role: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        name: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        input: Option<Json>,
        content: String,
    }
    messages.items().find(|message| message.get("role").text() == "tool")?;
    let calls = messages.items().flat_map(|message| message.get("tool_calls").items());
    let inputs: std::collections::HashMap<_, _> =
        calls.map(|call| (call.get("id").text(), call.get("arguments"))).collect();
    let turn = |message: Node| Turn {
        role: message.get("role").text(),
        name: message.get("function").filled(),
        input: message.get("tool_call_id").filled().and_then(|id| inputs.get(&id)).map(|input| input.to_json()),
        content: prose(message.get("content"), attachments),
    };
    Some(Json::of(&messages.items().take(limits::STEPS).map(turn).collect::<Vec<_>>()))
}
