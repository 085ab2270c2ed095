//! EnterpriseOps-Gym's results: a file for each task, in a folder `run_N` for each repeat.

use std::collections::BTreeSet;

use cascadeboard_model::{Json, Prediction, Sample, Task, Usage, quoted};

use crate::results::{
    lacks,
    reply::{self, ModelReply},
    scores, tokens,
    trace::{self, Turn},
};
use crate::{
    Format, LocatedError, Options, Reading, Warnings,
    batching::{RawRecord, in_batches_each},
    error::ParseError,
    json::{self, Node},
    limits,
    native::kept,
    probe::Probe,
    reader::{Confidence, Grouping, Reader, Recognised},
    scalar,
    side::Side,
    source::{Source, repeat_number},
    unscored,
};

pub struct EnterpriseOpsGym;

impl Reader for EnterpriseOpsGym {
    fn recognise(&self, file: &Probe, _: &Options) -> Result<Option<Confidence>, LocatedError> {
        Ok((file.outline.has("benchmark_config") && file.outline.has_list("runs")).then_some(Confidence::Certain))
    }

    fn grouping(&self, _: &Probe, _: Side) -> Grouping {
        Grouping::WholeFolder
    }

    fn samples(&self, input: &Recognised) -> Result<Reading<Sample>, LocatedError> {
        read(input, |task, result, _| Ok(vec![sample(task, result)]))
    }

    fn predictions(&self, input: &Recognised) -> Result<Reading<Prediction>, LocatedError> {
        let config = json::member(&input.first_file().source, &input.meter, "benchmark_config").unwrap_or_default();
        let model = config.and_then(|config| Node::of(&config).get("model").filled());
        let first = model.clone();
        let mut reading = read(input, move |task, result, warnings| {
            if let Some(other) =
                result.get("benchmark_config").get("model").filled().filter(|it| Some(it) != first.as_ref())
            {
                warnings.add(&format!("a result is of another model than the first, {}", quoted(&other)));
            }
            predictions(task, result)
        })?;
        reading.header.run.model = model;
        reading.header.run_name = input.listing.folder.clone();
        if let [mode] = &Vec::from_iter(modes(input))[..] {
            reading.header.run.tags.insert("mode".into(), (*mode).into());
        }
        Ok(unscored::left_out(reading))
    }
}

/// What a result's path tells, since the result itself does not name its task.
struct TaskFile {
    id: String,
    /// The tool set, where one folder has several.
    mode: Option<String>,
    domain: Option<String>,
    /// The N of `run_N`.
    repeat: u32,
}

/// The mode, domain and task in `results_MODE__DOMAIN__TASK.json`. A task from a local file has only its name.
fn name_parts(file: &Source) -> Option<(Option<(&str, &str)>, &str)> {
    let name = file.name.rsplit('/').next()?;
    let stem = &name[..name.to_ascii_lowercase().rfind(".json")?];
    let stem = stem.strip_prefix("results_").unwrap_or(stem);
    match stem.splitn(3, "__").collect::<Vec<_>>()[..] {
        [mode, domain, task] => Some((Some((mode, domain)), task)),
        _ => Some((None, stem)),
    }
}

fn modes<'a>(input: &'a Recognised) -> BTreeSet<&'a str> {
    input.listing.files.iter().filter_map(|file| Some(name_parts(file)?.0?.0)).collect()
}

/// An id leaves the mode out, so that the runs of different modes can be compared on one benchmark.
fn task_file(file: &Source, folder: Option<&str>, several_modes: bool) -> Option<TaskFile> {
    let (set, task) = name_parts(file)?;
    let mode = set.map(|(mode, _)| mode.to_owned()).filter(|_| several_modes);
    let folder = file.name.split_once('/').map(|(folder, _)| folder).or(folder);
    Some(TaskFile {
        id: mode.as_ref().map_or(task.into(), |mode| format!("{mode}/{task}")),
        mode,
        domain: set.map(|(_, domain)| domain.into()),
        repeat: folder.and_then(|folder| repeat_number(folder, "run_")).unwrap_or(1),
    })
}

fn read<T: 'static>(
    input: &Recognised,
    parse: impl Fn(TaskFile, Node, &mut Warnings) -> Result<Vec<T>, ParseError> + Send + Sync + 'static,
) -> Result<Reading<T>, LocatedError> {
    let (folder, several_modes) = (input.listing.folder.as_deref(), modes(input).len() > 1);
    let named = |file: &Source| Some((file.clone(), task_file(file, folder, several_modes)?));
    let files: Vec<_> = input.listing.files.iter().filter_map(named).collect();
    if files.is_empty() {
        let cause = "an EnterpriseOps-Gym result names its task only in its file's name, which this one has lost";
        return Err(input.first_file().refusal(cause, "import its folder, or a zip of that"));
    }
    if several_modes {
        input.meter.warn("the folder holds several modes, so each sample's id starts with its mode");
    }
    let meter = input.meter.clone();
    let raw_records = files.into_iter().map(move |(file, task)| {
        let content = file.read(&meter)?;
        Ok(RawRecord { place: file.place(), bytes: content.len(), body: (task, content) })
    });
    let batches = in_batches_each(&input.meter, raw_records, move |(task, content), warnings| {
        let result = json::compact(&content, warnings)?;
        if Node::of(&result).get("runs").items().next().is_none() {
            return Err(ParseError::new("the file has no \"runs\"", "move it out of the folder"));
        }
        parse(task, Node::of(&result), warnings)
    });
    let mut reading = Reading { combined: true, ..Reading::new(Format::EnterpriseOpsGym, batches) };
    reading.header.task = Some(Task::Outcome);
    Ok(reading)
}

fn sample(task: TaskFile, result: Node) -> Sample {
    let tags = [("domain", task.domain), ("mode", task.mode)];
    Sample {
        id: task.id.into(),
        tags: tags.into_iter().filter_map(|(tag, value)| Some((tag.into(), value?.into()))).collect(),
        extra: kept(result.get("benchmark_config").members().filter(|(key, _)| key == "user_prompt")),
        ..Sample::default()
    }
}

/// A file has several runs if its task sets `number_of_runs`.
fn predictions(task: TaskFile, result: Node) -> Result<Vec<Prediction>, ParseError> {
    let runs = result.get("runs");
    limits::check_generations(runs)?;
    let earlier = task.repeat.saturating_sub(1).saturating_mul(runs.items().count() as u32);
    let numbered = |(number, run): (u32, Node)| {
        let prediction = prediction(run).map_err(|error| error.within(format!("run {number}")))?;
        Ok(Prediction { id: task.id.as_str().into(), trial: earlier.saturating_add(number), ..prediction })
    };
    (1..).zip(runs.items()).map(numbered).collect()
}

fn prediction(run: Node) -> Result<Prediction, ParseError> {
    let error = run.get("error");
    // The key is written only for an exception, and one with no message leaves an empty text.
    if let Some(error) = reply::message(error).or_else(|| (error.as_str() == "\"\"").then(|| "the run failed".into())) {
        return Ok(Prediction { error: Some(error), ..Prediction::default() });
    }
    let success = run.members().find(|(key, _)| key == "overall_success").ok_or_else(|| lacks("overall_success"))?.1;
    let pass_rate = run.get("verification_summary").get("pass_rate").present();
    let metrics = pass_rate.map(|rate| ("verifier_pass_rate".into(), rate.to_json()));
    let mut prediction = scores::outcome(success.to_json(), metrics.into_iter().collect());
    prediction.extra.extend(kept(run.members().filter(|(key, _)| key == "verification_results")));
    let used = |key| tokens(run.get("conversation_flow").items().map(|turn| turn.get("usage_metadata").get(key)));
    let usage = Usage {
        latency_ms: scalar::figure("execution_time_ms", &run.get("execution_time_ms").text())?,
        input_tokens: used("input_tokens"),
        output_tokens: used("output_tokens"),
        cost_usd: None,
    };
    let output = run.get("model_response").present().map(|content| ModelReply::of_parts(content).prose);
    Ok(Prediction { output, trace: conversation(run), usage, ..prediction })
}

fn conversation(run: Node) -> Option<Json> {
    // The conversation has each tool's result, and `tool_results` its arguments, in the same order.
    let mut calls = run.get("tool_results").items();
    trace::of(run.get("conversation_flow").items().map(|turn| match turn.get("type").text().as_str() {
        "tool_result" => Turn {
            role: "tool".into(),
            name: turn.get("tool_name").filled(),
            input: calls.next().and_then(|call| call.get("arguments").present()).map(Node::to_json),
            content: turn.get("result").text(),
        },
        kind => Turn {
            role: if kind == "ai_message" { "assistant" } else { kind.trim_end_matches("_message") }.into(),
            name: None,
            input: None,
            content: ModelReply::of_parts(turn.get("content")).prose,
        },
    }))
}
