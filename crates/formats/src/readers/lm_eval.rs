//! The samples that lm-evaluation-harness writes with `--log_samples`.

use std::collections::HashMap;

use cascadeboard_model::{Prediction, Sample, Text, WrittenAnswer, quoted};

use crate::results::{lacks, parsed, target};
use crate::{
    AnswerSpec, Format, LocatedError, Options, Reading, Warnings,
    batching::RawRecord,
    error::ParseError,
    json::{self, Node},
    probe::Probe,
    reader::{Confidence, Reader, Recognised},
};

pub struct LmEval;

impl Reader for LmEval {
    fn recognise(&self, file: &Probe, _: &Options) -> Result<Option<Confidence>, LocatedError> {
        Ok(file.outline.has("filtered_resps").then_some(Confidence::Certain))
    }

    fn samples(&self, input: &Recognised) -> Result<Reading<Sample>, LocatedError> {
        let reading = read(input, |line, spec, warnings| {
            target::sample(id(line)?, spec.task, line.get("target"), line.get("doc"), warnings)
        })?;
        target::require_truth(reading, input)
    }

    fn predictions(&self, input: &Recognised) -> Result<Reading<Prediction>, LocatedError> {
        read(input, prediction)
    }
}

fn read<T: 'static>(
    input: &Recognised,
    parse: fn(Node, &AnswerSpec, &mut Warnings) -> Result<T, ParseError>,
) -> Result<Reading<T>, LocatedError> {
    let (file, meter, spec) = (&input.only_file().source, &input.meter, input.options.answer_spec());
    let combined = json::surveyed(json::records(file, &meter.aside())?)
        .any(|line| target::is_truth(spec.task, Node::of(&line).get("target")));
    let (mut filters, counting) = (HashMap::new(), meter.clone());
    let raw_records = json::records(file, meter)?.filter(move |raw| {
        let Some((document, filter)) = raw.as_ref().ok().and_then(document_and_filter) else { return true };
        let first: &Text = filters.entry(document).or_insert_with(|| filter.clone());
        if *first != filter {
            counting.warn(&format!("a document has a line for each filter, of which {} was taken", quoted(first)));
        }
        *first == filter
    });
    let parse = move |line: Node, warnings: &mut Warnings| parse(line, &spec, warnings);
    Ok(Reading { combined, ..Reading::new(Format::LmEval, parsed(meter, raw_records, parse)) })
}

fn document_and_filter(raw: &RawRecord) -> Option<(Text, Text)> {
    let line = json::compact(&raw.body, &mut Warnings::default()).ok()?;
    let line = Node::of(&line);
    Some((line.get("doc_id").filled()?.into(), line.get("filter").text().into()))
}

fn id(line: Node) -> Result<Text, ParseError> {
    crate::results::id("doc_id", line.get("doc").get("id").or(line.get("doc_id")))
}

fn prediction(line: Node, spec: &AnswerSpec, warnings: &mut Warnings) -> Result<Prediction, ParseError> {
    let answer = line.get("filtered_resps").items().next().ok_or_else(|| lacks("filtered_resps"))?;
    // With no `take_first` filter, the answer is still in the list of its repeats.
    let answer = if answer.first().as_str().starts_with('"') { answer.first() } else { answer };
    if !spec.task.has_truth() {
        let metrics: Vec<_> = line.get("metrics").items().map(Node::text).collect();
        let [metric] = &metrics[..] else {
            let cause = format!("the line has {} metrics, where an outcome is one", metrics.len());
            return Err(ParseError::new(cause, "run the task with a single metric"));
        };
        let score = Some(WrittenAnswer::new(spec.task, line.get(metric).to_json()));
        return Ok(Prediction { id: id(line)?, output: Some(answer.text()), answer: score, ..Prediction::default() });
    }
    Ok(Prediction { id: id(line)?, ..spec.prediction(answer.text(), warnings) })
}
