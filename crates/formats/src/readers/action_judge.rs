//! The gold and prediction files of the Agent-Editing World Model's Action Judge benchmark.

use cascadeboard_model::{Prediction, Sample, Task, Text, Usage, WrittenAnswer, quoted};

use crate::results::{id, lacks, latency_ms, parsed, reply, tokens};
use crate::{
    Format, LocatedError, NoAnswer, Options, Reading, Warnings,
    batching::chained,
    error::ParseError,
    json::{self, Node},
    native::kept,
    probe::Probe,
    reader::{Confidence, Grouping, Reader, Recognised},
    side::{Side, wrong_side},
    source::{Meter, Source},
};

const CLASSES: [&str; 3] = ["critical", "exploratory", "noisy"];
const TAGS: [&str; 3] = ["domain", "source_benchmark", "balanced_core"];
const GOLD: &str = "gold_action_type";
const OF_PREDICTION: [&str; 5] = ["pred_action_type", "content", "error", "usage", "latency_seconds"];

pub struct ActionJudge;

impl Reader for ActionJudge {
    fn recognise(&self, file: &Probe, _: &Options) -> Result<Option<Confidence>, LocatedError> {
        let keys = &file.outline;
        if keys.has("sample_id") && keys.has_any(&[GOLD, "pred_action_type"]) {
            return Ok(Some(Confidence::Certain));
        }
        Ok((keys.has("sample_id") && keys.has("content")).then_some(Confidence::Likely))
    }

    fn accepts_when_named(&self, file: &Probe) -> bool {
        file.outline.has("sample_id") || file.source.name.contains(".jsonl")
    }

    /// The benchmark keeps a manifest, or a run's settings and metrics, beside its records.
    fn grouping(&self, _: &Probe, _: Side) -> Grouping {
        Grouping::PartsWithMetadata
    }

    fn samples(&self, input: &Recognised) -> Result<Reading<Sample>, LocatedError> {
        let mut reading = read(input.sources(), &input.meter, Side::Truth, sample)?;
        reading.header.benchmark_name = input.listing.folder.clone();
        Ok(reading)
    }

    fn predictions(&self, input: &Recognised) -> Result<Reading<Prediction>, LocatedError> {
        let Recognised { listing, meter, .. } = input;
        let mut reading = read(input.sources(), meter, Side::Prediction, prediction)?;
        if let Some(config) = listing.files.iter().find(|file| file.name == "run_config.json") {
            reading.header.run.model =
                json::member(config, meter, "model")?.and_then(|model| Node::of(&model).filled());
        }
        reading.header.run_name = listing.folder.clone();
        Ok(reading)
    }
}

fn read<T: 'static>(
    files: Vec<Source>,
    meter: &Meter,
    wanted: Side,
    parse: fn(Node, &mut Warnings) -> Result<T, ParseError>,
) -> Result<Reading<T>, LocatedError> {
    let (mut fitting, mut combined) = (Vec::new(), true);
    for file in &files {
        let outline = json::Outline::of(file, meter)?;
        let (gold, predicted) = (outline.has(GOLD), outline.has("pred_action_type") || outline.has("content"));
        if if wanted == Side::Truth { gold || !predicted } else { predicted || !gold } {
            fitting.push(file.clone());
            combined &= gold && predicted;
        }
    }
    match (&files[..], &fitting[..]) {
        ([file, ..], []) => return Err(wrong_side(wanted).at(file.place())),
        (_, [first, second, ..]) if wanted == Side::Prediction => {
            let cause = format!("the folder holds other predictions too, in {}", quoted(&second.name));
            return Err(ParseError::new(cause, "import each by itself").at(first.place()));
        }
        _ => {}
    }
    let counting = meter.clone();
    let raw_records = chained(fitting, move |file| json::records(&file, &counting));
    let mut reading = Reading { combined, ..Reading::new(Format::ActionJudge, parsed(meter, raw_records, parse)) };
    reading.header.task = Some(Task::Label);
    Ok(reading)
}

fn sample(line: Node, _: &mut Warnings) -> Result<Sample, ParseError> {
    let gold = line.get(GOLD).filled().ok_or_else(|| lacks(GOLD))?;
    let is_read =
        |key: &Text| ["sample_id", GOLD, "label"].iter().chain(&TAGS).chain(&OF_PREDICTION).any(|name| name == key);
    let extra = kept(line.members().filter(|(key, _)| !is_read(key)));
    Ok(Sample {
        id: id("sample_id", line.get("sample_id"))?,
        tags: TAGS.iter().filter_map(|tag| Some(((*tag).into(), line.get(tag).filled()?.into()))).collect(),
        truth: Some(WrittenAnswer::new(Task::Label, json::string(&gold.trim().to_lowercase()))),
        extra,
        ..Sample::default()
    })
}

fn prediction(line: Node, _: &mut Warnings) -> Result<Prediction, ParseError> {
    if !line.members().any(|(key, _)| OF_PREDICTION[..3].contains(&key.as_str())) {
        return Err(lacks("pred_action_type"));
    }
    let content = line.get("content").text();
    let label = class(&line.get("pred_action_type").text()).or_else(|| class_in(&content));
    let error = reply::message(line.get("error")).or_else(|| match label {
        Some(_) => None,
        None if line.get("finish_reason").text() == "length" => Some(NoAnswer::CutOff.to_string()),
        None => Some("the text holds no label".into()),
    });
    let is_read = |key: &Text| {
        ["sample_id", GOLD, "messages", "label"].iter().chain(&TAGS).chain(&OF_PREDICTION).any(|name| name == key)
    };
    let extra = kept(line.members().filter(|(key, value)| !is_read(key) && value.present().is_some()));
    let answer = label.filter(|_| error.is_none()).map(|label| WrittenAnswer::new(Task::Label, json::string(label)));
    let usage = Usage {
        latency_ms: latency_ms(line, "latency_seconds")?,
        input_tokens: tokens([line.get("usage").get("prompt_tokens")]),
        output_tokens: tokens([line.get("usage").get("completion_tokens")]),
        cost_usd: None,
    };
    let (id, output) = (id("sample_id", line.get("sample_id"))?, Some(content).filter(|text| !text.is_empty()));
    Ok(Prediction { id, answer, error, output, usage, extra, ..Prediction::default() })
}

fn class(name: &str) -> Option<&'static str> {
    CLASSES.into_iter().find(|class| class.eq_ignore_ascii_case(name.trim()))
}

/// By the benchmark's own rules, so that its published scores come out: the first tag, else the first `action_type`
/// that is given a class, else the one class that the text names.
fn class_in(content: &str) -> Option<&'static str> {
    let text = content.to_lowercase();
    let tagged = text.split("<action_type>").skip(1).find_map(|rest| Some(rest.split_once("</action_type>")?.0));
    let assigned = |rest: &str| {
        let value = rest.trim_start_matches(['"', '\'']).trim_start().strip_prefix([':', '='])?;
        CLASSES.into_iter().find(|class| value.trim_start().trim_start_matches(['"', '\'']).starts_with(class))
    };
    let alone = || {
        let mut named = text.split(|next: char| !next.is_alphanumeric() && next != '_').filter_map(class);
        named.next().filter(|first| named.all(|other| other == *first))
    };
    tagged.and_then(class).or_else(|| text.split("action_type").skip(1).find_map(assigned)).or_else(alone)
}
