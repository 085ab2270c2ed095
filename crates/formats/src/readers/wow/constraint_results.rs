//! A model's answers to the constraint task, each beside the truth. A result's id is its position, from 1.

use cascadeboard_model::{Json, Prediction, Sample, Task, Text, WrittenAnswer};

use super::{step::stem, violations};
use crate::{
    Format, LocatedError, Reading, Warnings,
    batching::{RawRecord, in_batches},
    error::ParseError,
    json::{self, Node, Outline},
    probe::Probe,
    scalar,
    side::Side,
    source::{Meter, Source},
};

const LEFT_OUT: &str =
    "a trajectory whose call failed is missing from the results, so later ids may differ from another run's";
const AS_WRITTEN: &str = "import the file as World of Workflows wrote it, or pass --skip-bad";

pub fn are_in(file: &Probe) -> bool {
    let is_result = |result| Node::of(&result).get("gt_answer_idxs").present().is_some();
    let has_results = || {
        json::inside(&file.source, &file.meter.aside(), "results")
            .is_ok_and(|results| json::surveyed(results).any(is_result))
    };
    file.outline.has("gt_answer_idxs") || (file.outline.has_list("results") && has_results())
}

pub fn samples(file: &Source, meter: &Meter) -> Result<Reading<Sample>, LocatedError> {
    read(file, meter, |id, result| {
        let truth = violations::paired(result.get("gt_answer_idxs"), result.get("gt_constraint_nums"), Side::Truth);
        let truth = truth.map_err(|cause| ParseError::new(cause, AS_WRITTEN).within("the truth"))?;
        Ok(Sample { id, truth: Some(WrittenAnswer::new(Task::Constraint, Json::of(&truth))), ..Sample::default() })
    })
}

pub fn predictions(file: &Source, meter: &Meter) -> Result<Reading<Prediction>, LocatedError> {
    let mut reading = read(file, meter, prediction)?;
    let metadata = json::member(file, meter, "metadata")?;
    let lost = metadata.and_then(|it| scalar::whole(&Node::of(&it).get("context_window_errors").text()));
    if let Some(lost @ 1..) = lost {
        let mut warnings = Warnings::default();
        warnings.add_times(LEFT_OUT, lost);
        meter.warn_all(warnings);
    }
    reading.header.run.model = stem(&file.name).strip_suffix("_llm_violation_predictions").map(Into::into);
    reading.header.run_name = reading.header.run.model.clone();
    Ok(reading)
}

fn read<T: 'static>(
    file: &Source,
    meter: &Meter,
    parse: fn(Text, Node) -> Result<T, ParseError>,
) -> Result<Reading<T>, LocatedError> {
    let is_wrapped = Outline::of(file, meter)?.has_list("results");
    let results = if is_wrapped { json::inside(file, meter, "results") } else { json::records(file, meter) }?;
    let numbered = (1_u64..).zip(results).map(|(number, raw)| {
        raw.map(|RawRecord { place, bytes, body }| RawRecord { place, bytes, body: (number, body) })
    });
    let batches = in_batches(meter, numbered, move |(number, body), warnings| {
        parse(number.to_string().into(), Node::of(&json::compact(&body, warnings)?))
    });
    let mut reading = Reading { combined: true, ..Reading::new(Format::Wow, batches) };
    reading.header.task = Some(Task::Constraint);
    Ok(reading)
}

fn prediction(id: Text, result: Node) -> Result<Prediction, ParseError> {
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
        Ok(named) => prediction.answer = Some(WrittenAnswer::new(Task::Constraint, Json::of(&named))),
        Err(cause) => {
            prediction.error = Some(format!("the answer cannot be read: {cause}"));
            prediction.extra.extend(as_given.map(|(key, value)| (Text::from(key), value.to_json())));
        }
    }
    Ok(prediction)
}
