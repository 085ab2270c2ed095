//! What the readers of other tools' results share.

pub mod reply;
pub mod scores;
pub mod target;
pub mod trace;

use std::collections::BTreeSet;

use cascadeboard_model::{Prediction, Text, Usage, quoted};

use self::reply::ModelReply;
use crate::{
    Batches, Format, LocatedError, Reading, Warnings,
    batching::{RawRecord, chained, in_batches, in_batches_each},
    error::ParseError,
    json::{self, Node},
    reader::Recognised,
    source::Meter,
};

pub fn parsed<T>(
    meter: &Meter,
    raw_records: impl Iterator<Item = Result<RawRecord, LocatedError>> + Send + 'static,
    parse: impl Fn(Node, &mut Warnings) -> Result<T, ParseError> + Send + Sync + 'static,
) -> Batches<T> {
    in_batches(meter, raw_records, move |record, warnings| {
        parse(Node::of(&json::compact(&record, warnings)?), warnings)
    })
}

/// As [`parsed`], where a record holds any number of predictions.
pub fn parsed_each(
    meter: &Meter,
    raw_records: impl Iterator<Item = Result<RawRecord, LocatedError>> + Send + 'static,
    parse: impl Fn(Node, &mut Warnings) -> Result<Vec<Prediction>, ParseError> + Send + Sync + 'static,
) -> Batches<Prediction> {
    in_batches_each(meter, raw_records, move |record, warnings| {
        parse(Node::of(&json::compact(&record, warnings)?), warnings)
    })
}

/// The generations of one request, and what they used together.
pub type Replies = (Vec<ModelReply>, Usage);

/// The results of a batch API, which may come in several files.
pub fn batch_results(
    format: Format,
    input: &Recognised,
    model: fn(Node) -> Node,
    parse: fn(Node) -> Result<Replies, ParseError>,
) -> Result<Reading<Prediction>, LocatedError> {
    let (files, meter, spec) = (input.sources(), &input.meter, input.options.answer_spec());
    let mut models = BTreeSet::new();
    for file in &files {
        models.extend(
            json::surveyed(json::records(file, &meter.aside())?).find_map(|line| model(Node::of(&line)).filled()),
        );
        if let (Some(one), Some(other), 2) = (models.first(), models.last(), models.len()) {
            let cause = format!("the folder holds the results of both {} and {}", quoted(one), quoted(other));
            return Err(ParseError::new(cause, "give each run a folder of its own").at(file.place()));
        }
    }
    let counting = meter.clone();
    let raw_records = chained(files, move |file| json::records(&file, &counting));
    let batches = parsed_each(meter, raw_records, move |line, warnings| {
        let (id, (replies, usage)) = (id("custom_id", line.get("custom_id"))?, parse(line)?);
        let prediction = |reply: ModelReply| Prediction { id: id.clone(), ..reply.into_prediction(&spec, warnings) };
        Ok(reply::as_trials(replies.into_iter().map(prediction).collect(), 1, usage))
    });
    let mut reading = Reading { folded_ids: true, ..Reading::new(format, batches) };
    reading.header.run.model = models.pop_first();
    Ok(reading)
}

pub fn id(key: &str, value: Node) -> Result<Text, ParseError> {
    value.filled().map(Into::into).ok_or_else(|| lacks(key))
}

pub fn lacks(key: &str) -> ParseError {
    ParseError::new(format!("the record has no \"{key}\""), "import the file as its tool wrote it")
}

/// The sum of the counts that are there.
pub fn tokens<'j>(counts: impl IntoIterator<Item = Node<'j>>) -> Option<u64> {
    counts.into_iter().filter_map(|count| crate::scalar::whole(&count.text())).reduce(u64::saturating_add)
}

/// The seconds under `key` as milliseconds, rounded to a microsecond so that the product has no stray digits.
pub fn latency_ms(record: Node, key: &str) -> Result<Option<f64>, ParseError> {
    let seconds = crate::scalar::figure(key, &record.get(key).text())?;
    Ok(seconds.map(|seconds| (seconds * 1e6).round() / 1e3).filter(|figure| figure.is_finite()))
}
