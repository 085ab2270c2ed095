//! A model's answers to the constraint task, each beside the truth. A result's id is its position, from 1, except in a
//! benchmark of case folders.

use cascadeboard_model::{Answer, Json, Prediction, Sample, Task, Text, Violation, WrittenAnswer};

use super::{case_order, policies::Policies, step::stem, violations};
use crate::{
    Format, KnownBenchmark, LocatedError, Reading, Warnings,
    batching::{RawRecord, in_batches},
    error::ParseError,
    json::{self, Node, Outline, RawRecords},
    probe::Probe,
    scalar,
    side::Side,
    source::{Meter, Source},
};

const LEFT_OUT: &str =
    "a trajectory whose call failed is missing from the results, so later ids may differ from another run's";
const LOST: &str = "a trajectory whose call failed is missing from the results, and counts as absent";
const UNSURE: &str =
    "a result could be for several cases with the same truth, since some cases have none, and was given to the first";
const AS_WRITTEN: &str = "import the file as World of Workflows wrote it";

pub fn are_in(file: &Probe) -> bool {
    let is_result = |result| Node::of(&result).get("gt_answer_idxs").present().is_some();
    let has_results = || {
        json::inside(&file.source, &file.meter.aside(), "results")
            .is_ok_and(|results| json::surveyed(results).any(is_result))
    };
    file.outline.has("gt_answer_idxs") || (file.outline.has_list("results") && has_results())
}

pub fn samples(file: &Source, meter: &Meter) -> Result<Reading<Sample>, LocatedError> {
    read(file, meter, |position, result| {
        let truth = Some(WrittenAnswer::new(Task::Constraint, Json::of(&truth(result)?)));
        Ok(Sample { id: numbered(position), truth, ..Sample::default() })
    })
}

pub fn predictions(file: &Source, meter: &Meter) -> Result<Reading<Prediction>, LocatedError> {
    let mut reading =
        read(file, meter, |position, result| prediction(numbered(position), result, &Policies::default()))?;
    let metadata = json::member(file, meter, "metadata")?.unwrap_or_else(|| Json::of(&()));
    let lost = scalar::whole(&Node::of(&metadata).get("context_window_errors").text()).unwrap_or(0);
    reading.header.run.model = stem(&file.name).strip_suffix("_llm_violation_predictions").map(Into::into);
    reading.header.run_name = reading.header.run.model.clone();
    let (file, meter) = (file.clone(), meter.clone());
    reading.join = Some(Box::new(move |reading, benchmark| {
        let has_cases = !case_order::asked(benchmark, "all").is_empty();
        warn(&meter, if has_cases { LOST } else { LEFT_OUT }, lost);
        if !has_cases {
            return Ok(reading);
        }
        let cases = case_order::asked(benchmark, &Node::of(&metadata).get("trajectory_type").text());
        // The truths have been checked by finding their cases.
        Ok(Reading { batches: of_cases(&file, &meter, benchmark, &cases)?.batches, combined: false, ..reading })
    }));
    Ok(reading)
}

/// The results under the ids of their cases, and with their policies' names.
fn of_cases(
    file: &Source,
    meter: &Meter,
    benchmark: &dyn KnownBenchmark,
    cases: &[&str],
) -> Result<Reading<Prediction>, LocatedError> {
    let policies = Policies::of(benchmark);
    let (mut places, mut truths) = (Vec::new(), Vec::new());
    for raw in results(file, &meter.aside())? {
        let raw = raw?;
        let own = json::compact(&raw.body, &mut Warnings::default()).and_then(|result| truth(Node::of(&result)));
        truths.push(own.ok().map(|own| Answer::Violations(policies.named(own).into_iter().collect())));
        places.push(raw.place);
    }
    let first = case_order::matched(benchmark, cases.iter().copied(), truths.iter()).map_err(|position| {
        let cause = "the result's truth is not that of any case that the benchmark has left at this place";
        let help = "import the case folders that the run was made on, or give --benchmark another name";
        ParseError::new(cause, help).at(places[position].clone())
    })?;
    let last = case_order::matched(benchmark, cases.iter().rev().copied(), truths.iter().rev()).unwrap_or_default();
    warn(meter, UNSURE, first.iter().zip(last.iter().rev()).filter(|(first, last)| first != last).count());
    let ids: Vec<Text> = first.into_iter().map(|case| case.unwrap_or_default().into()).collect();
    read(file, meter, move |position, result| {
        truth(result)?;
        prediction(ids.get(position).cloned().unwrap_or_default(), result, &policies)
    })
}

fn warn(meter: &Meter, message: &str, times: usize) {
    let mut warnings = Warnings::default();
    if times > 0 {
        warnings.add_times(message, times);
    }
    meter.warn_all(warnings);
}

fn results(file: &Source, meter: &Meter) -> Result<RawRecords, LocatedError> {
    let is_wrapped = Outline::of(file, meter)?.has_list("results");
    if is_wrapped { json::inside(file, meter, "results") } else { json::records(file, meter) }
}

fn read<T: 'static>(
    file: &Source,
    meter: &Meter,
    parse: impl Fn(usize, Node) -> Result<T, ParseError> + Send + Sync + 'static,
) -> Result<Reading<T>, LocatedError> {
    let placed = results(file, meter)?.enumerate().map(|(position, raw)| {
        raw.map(|RawRecord { place, bytes, body }| RawRecord { place, bytes, body: (position, body) })
    });
    let batches = in_batches(meter, placed, move |(position, body), warnings| {
        parse(position, Node::of(&json::compact(&body, warnings)?))
    });
    let mut reading = Reading { combined: true, ..Reading::new(Format::Wow, batches) };
    reading.header.task = Some(Task::Constraint);
    Ok(reading)
}

fn numbered(position: usize) -> Text {
    (position + 1).to_string().into()
}

fn truth(result: Node) -> Result<Vec<Violation>, ParseError> {
    let truth = violations::paired(result.get("gt_answer_idxs"), result.get("gt_constraint_nums"), Side::Truth);
    truth.map_err(|cause| ParseError::new(cause, AS_WRITTEN).within("the truth"))
}

fn prediction(id: Text, result: Node, names: &Policies) -> Result<Prediction, ParseError> {
    if !result.members().any(|(key, _)| key == "llm_answer_idxs") {
        return Err(ParseError::new("the result has no \"llm_answer_idxs\"", AS_WRITTEN));
    }
    let (indices, policies) = (result.get("llm_answer_idxs"), result.get("llm_constraint_nums"));
    let mut prediction = Prediction { id, output: result.get("llm_reason").filled(), ..Prediction::default() };
    let as_given = [("llm_answer_idxs", indices), ("llm_constraint_nums", policies)];
    match violations::paired(indices, policies, Side::Prediction) {
        // This is how a reply that was not JSON is stored.
        Ok(_) if indices.as_str() == "[]" && result.get("llm_reason").as_str() == "\"\"" => {
            prediction.error = Some("the model gave no readable answer".into());
        }
        Ok(given) => prediction.answer = Some(WrittenAnswer::new(Task::Constraint, Json::of(&names.named(given)))),
        Err(cause) => {
            prediction.error = Some(format!("the answer cannot be read: {cause}"));
            prediction.extra.extend(as_given.map(|(key, value)| (Text::from(key), value.to_json())));
        }
    }
    Ok(prediction)
}
