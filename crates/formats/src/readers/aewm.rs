//! The `results.jsonl` that the Agent-Editing World Model's runner writes, with a line for each instance and rollout.

use cascadeboard_model::{Json, Prediction, Sample, Task, Text, quoted};

use crate::results::{id, lacks, parsed, reply, scores};
use crate::{
    Format, LocatedError, Options, Reading, Warnings,
    batching::chained,
    error::ParseError,
    json::{self, Node},
    native::kept,
    probe::Probe,
    reader::{Confidence, Grouping, Reader, Recognised},
    scalar,
    side::Side,
    unscored,
};

/// The kinds of error that the runner blames on its infrastructure, and leaves out of its own figures.
const INFRASTRUCTURE: [&str; 3] = ["infra_error", "timeout", "context_length"];
const TAGS: [&str; 2] = ["dataset_id", "task"];
const READ: [&str; 5] = ["instance_id", "rollout", "success", "score", "error"];

const PASSED_ANYWAY: &str =
    "an instance has a score although it ran out of time or context, or met an error, and counts as failed";
const CLAMPED: &str = "a score lies outside 0 to 1, and was moved to the nearer end, as the runner does";

pub struct Aewm;

impl Reader for Aewm {
    fn recognise(&self, file: &Probe, _: &Options) -> Result<Option<Confidence>, LocatedError> {
        let has_all = ["instance_id", "success", "score"].iter().all(|key| file.outline.has(key));
        let is_own = has_all && file.outline.has_any(&["dataset_id", "finish_reason", "error_kind"]);
        Ok(is_own.then_some(Confidence::Likely))
    }

    fn accepts_when_named(&self, file: &Probe) -> bool {
        file.outline.has("instance_id") || file.source.name.contains(".jsonl")
    }

    /// A run's folder also has its settings and its trajectories.
    fn grouping(&self, _: &Probe, _: Side) -> Grouping {
        Grouping::PartsWithMetadata
    }

    fn samples(&self, input: &Recognised) -> Result<Reading<Sample>, LocatedError> {
        read(input, sample)
    }

    fn predictions(&self, input: &Recognised) -> Result<Reading<Prediction>, LocatedError> {
        let mut reading = read(input, prediction)?;
        if let Some(settings) = input.listing.files.iter().find(|file| file.name == "run_config.json") {
            let config = json::member(settings, &input.meter, "config")?;
            reading.header.run.model = config.and_then(|config| Node::of(&config).get("llm").get("model").filled());
        }
        reading.header.run_name = input.listing.folder.clone();
        Ok(unscored::left_out(reading))
    }
}

fn read<T: 'static>(
    input: &Recognised,
    parse: fn(Node, &mut Warnings) -> Result<T, ParseError>,
) -> Result<Reading<T>, LocatedError> {
    let files: Vec<_> = input.files.iter().filter(|file| !file.outline.has("trajectory")).collect();
    if files.is_empty() {
        let cause = "these are a run's trajectories, which lack the instances that crashed";
        return Err(input.first_file().refusal(cause, "import its results.jsonl"));
    }
    // Only the files of rollouts, each in its own subfolder, make one run.
    if let [first, second, ..] = files.iter().filter(|file| !file.source.name.contains('/')).collect::<Vec<_>>()[..] {
        let cause = format!("the folder holds other results too, in {}", quoted(&second.source.name));
        return Err(first.refusal(&cause, "import each by itself"));
    }
    let (files, meter) = (files.iter().map(|file| file.source.clone()).collect(), input.meter.clone());
    let batches = parsed(&input.meter, chained(files, move |file| json::records(&file, &meter)), parse);
    let mut reading = Reading { combined: true, ..Reading::new(Format::Aewm, batches) };
    reading.header.task = Some(Task::Outcome);
    Ok(reading)
}

fn sample(line: Node, _: &mut Warnings) -> Result<Sample, ParseError> {
    let tags = TAGS.iter().filter_map(|tag| Some(((*tag).into(), line.get(tag).filled()?.into()))).collect();
    Ok(Sample { id: id("instance_id", line.get("instance_id"))?, tags, ..Sample::default() })
}

fn prediction(line: Node, warnings: &mut Warnings) -> Result<Prediction, ParseError> {
    let score = line.members().find(|(key, _)| key == "score").ok_or_else(|| lacks("score"))?.1;
    let number = score.text().parse::<f64>().ok().filter(|number| number.is_finite());
    let kind = line.get("error_kind").filled().filter(|kind| INFRASTRUCTURE.contains(&kind.as_str()));
    let mut prediction = match reply::message(line.get("error")).or(kind) {
        Some(error) => {
            if number.is_some_and(|number| number > 0.0) {
                warnings.add(PASSED_ANYWAY);
            }
            Prediction { error: Some(error), ..Prediction::default() }
        }
        None => {
            let outside = number.filter(|number| !(0.0..=1.0).contains(number)).inspect(|_| warnings.add(CLAMPED));
            let score = outside.map_or(score.to_json(), |number| Json::of(&number.clamp(0.0, 1.0)));
            scores::outcome(score, vec![("success".into(), line.get("success").to_json())])
        }
    };
    let is_unknown = |key: &Text| !READ.contains(&key.as_str()) && !TAGS.contains(&key.as_str());
    prediction.extra =
        kept(line.members().filter(|(key, _)| is_unknown(key))).into_iter().chain(prediction.extra).collect();
    let rollout: Option<u32> = scalar::count("rollout", &line.get("rollout").text())?;
    let trial = rollout.unwrap_or(0).saturating_add(1);
    Ok(Prediction { id: id("instance_id", line.get("instance_id"))?, trial, ..prediction })
}
