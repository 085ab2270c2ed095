//! The cascade and action tasks: a folder with one JSON file for each trajectory.

use cascadeboard_model::{Json, Prediction, Sample, Task, Text};

use super::{
    actions,
    step::{Step, action, audits, stem},
};
use crate::{
    Batches, Format, LocatedError, Place, Reading, Warnings,
    batching::{RawRecord, chained, in_batches},
    change,
    error::ParseError,
    json::{self, Node},
    limits,
    native::kept,
    side::{Side, wrong_side},
    source::{Listing, Meter, Source},
};

/// What a folder's files list.
#[derive(Clone, Copy, PartialEq)]
enum Listed {
    Trajectories,
    States,
    Calls,
}

pub fn samples(listing: &Listing, meter: &Meter) -> Result<Reading<Sample>, LocatedError> {
    let (files, _) = survey(listing, meter, Side::Truth)?;
    let mut reading = Reading::new(Format::Wow, batches(files, meter, Listed::Trajectories, sample));
    reading.header.benchmark_name = listing.folder.clone();
    Ok(reading)
}

pub fn predictions(listing: &Listing, meter: &Meter) -> Result<Reading<Prediction>, LocatedError> {
    let (files, first) = survey(listing, meter, Side::Prediction)?;
    let (task, batches) = match Node::of(&first).get("predicted_states").is_list() {
        true => (Task::Cascade, batches(files.clone(), meter, Listed::States, prediction)),
        false => (Task::Action, batches(files.clone(), meter, Listed::Calls, actions::prediction)),
    };
    let mut reading = Reading::new(Format::Wow, batches);
    if task == Task::Action {
        let meter = meter.clone();
        reading.join = Some(Box::new(move |reading, benchmark| {
            actions::warn_of_shifts(&files, benchmark, &meter);
            Ok(reading)
        }));
    }
    reading.header.task = Some(task);
    reading.header.run_name = listing.folder.clone();
    reading.header.run.model = Node::of(&first).get("prediction_info").get("model").filled();
    if let Some(summary) = listing.files.iter().find(|file| file.name == "action_predictions_summary.json") {
        // The summary is no part of the run, so a broken one only leaves the model unnamed.
        let model = json::member(summary, meter, "model_used").unwrap_or_default();
        reading.header.run.model = model.and_then(|model| Node::of(&model).filled());
    }
    Ok(reading)
}

fn side_of(file: Node) -> Option<Side> {
    if file.get("predicted_states").is_list() || file.get("predictions").is_list() {
        return Some(Side::Prediction);
    }
    file.items().any(|step| audits(step).is_list()).then_some(Side::Truth)
}

/// The files to read, and the content of the first that is of the wanted kind.
fn survey(listing: &Listing, meter: &Meter, wanted: Side) -> Result<(Vec<Source>, Json), LocatedError> {
    let is_json = |file: &Source| file.name.to_lowercase().contains(".json");
    let is_data = |file: &&Source| is_json(file) && (wanted == Side::Truth || !stem(&file.name).ends_with("_summary"));
    let files: Vec<_> =
        listing.files.iter().filter(|file| listing.files.len() == 1 || is_data(file)).cloned().collect();
    let (aside, mut other_side, mut broken) = (meter.aside(), false, None);
    for file in &files {
        let content = json::compact(&file.read(&aside)?, &mut Warnings::default());
        let Ok(content) = content.map_err(|error| _ = broken.get_or_insert(error.at(file.place()))) else { continue };
        match side_of(Node::of(&content)) {
            Some(side) if side == wanted => return Ok((files, content)),
            side => other_side |= side.is_some(),
        }
    }
    let error = match broken {
        _ if other_side => wrong_side(wanted),
        Some(error) => return Err(error),
        None => ParseError::new(
            "it holds no World of Workflows trajectories or predictions",
            "name the folder that has the .json files themselves: subfolders are not read",
        ),
    };
    Err(error.at(Place::File(listing.label.clone())))
}

fn batches<T: 'static>(
    files: Vec<Source>,
    meter: &Meter,
    listed: Listed,
    parse: fn(Step, &mut Warnings) -> Result<T, ParseError>,
) -> Batches<T> {
    let reading = meter.clone();
    let raw_records = chained(files, move |file| {
        let mut warnings = Warnings::default();
        let steps = json::compact(&file.read(&reading)?, &mut warnings)
            .and_then(|content| steps(&file, &content, listed, &mut warnings));
        reading.warn_all(warnings);
        let raw = |step: Step| RawRecord {
            place: Place::Part(file.label.clone(), format!("step {}", step.number)),
            bytes: step.content.as_str().len(),
            body: Ok(step),
        };
        let raw_records: Vec<_> = match steps {
            Ok(steps) => steps.into_iter().map(raw).collect(),
            Err(error) => vec![RawRecord { place: file.place(), bytes: 0, body: Err(error) }],
        };
        Ok(raw_records.into_iter().map(Ok))
    });
    in_batches(meter, raw_records, move |step, warnings| parse(step?, warnings))
}

fn steps(file: &Source, content: &Json, listed: Listed, warnings: &mut Warnings) -> Result<Vec<Step>, ParseError> {
    let content = Node::of(content);
    let (list, trajectory) = match listed {
        Listed::Trajectories => (content, stem(&file.name).into()),
        Listed::States => (content.get("predicted_states"), predicted_trajectory(content, &file.name)),
        Listed::Calls => (content.get("predictions"), actions::trajectory(content, &file.name)),
    };
    if !list.is_list() {
        let lacks = match listed {
            Listed::Trajectories => "is not a list of steps",
            Listed::States => "has no \"predicted_states\"",
            Listed::Calls => "has no \"predictions\"",
        };
        return Err(ParseError::new(format!("the file {lacks}"), "move it out of the folder"));
    }
    limits::check_steps(list)?;
    let step =
        |(number, content): (u32, Node)| Step { trajectory: trajectory.clone(), number, content: content.to_json() };
    let usable = if listed == Listed::Calls { actions::usable(content, warnings) } else { usize::MAX };
    Ok((1..).zip(list.items()).take(usable).map(step).collect())
}

fn predicted_trajectory(content: Node, file_name: &str) -> Text {
    let info = content.get("prediction_info");
    if let Some(path) = info.get("trajectory_file").filled() {
        return stem(&path).into();
    }
    let of_file = || stem(file_name).rsplit_once("_k").map_or(stem(file_name), |(trajectory, _)| trajectory).into();
    info.get("task_name").or(content.get("task_name")).filled().map_or_else(of_file, Into::into)
}

fn sample(step: Step, warnings: &mut Warnings) -> Result<Sample, ParseError> {
    let content = Node::of(&step.content);
    let mut changes = audits(content).read(warnings, |cursor| change::read_list(cursor, "\"audits\"", Side::Truth))?;
    change::sort_by_checkpoint(&mut changes);
    let is_unknown = |key: &Text| key != "action" && key != "audits" && key != "ground_truth_state";
    Ok(Sample {
        id: step.id(),
        trajectory: Some(step.trajectory.clone()),
        step: Some(step.number),
        action: content.get("action").present().map(action),
        changes,
        extra: kept(content.members().filter(|(key, _)| is_unknown(key))),
        ..Sample::default()
    })
}

fn prediction(step: Step, warnings: &mut Warnings) -> Result<Prediction, ParseError> {
    let content = Node::of(&step.content);
    let error = match content.get("additional_information").get("error") {
        // The key is written only for an exception, and one with no message leaves an empty text.
        error if error.as_str() == "\"\"" => Some("the call failed".into()),
        error => error.error().map(Node::text),
    };
    let changes = match content.get("sysauditrecord") {
        list if list.present().is_none() && error.is_some() => Vec::new(),
        list => list.read(warnings, |cursor| change::read_list(cursor, "\"sysauditrecord\"", Side::Prediction))?,
    };
    let extra = kept(content.members().filter(|(key, _)| key != "sysauditrecord"));
    Ok(Prediction { id: step.id(), changes, error, extra, ..Prediction::default() })
}
