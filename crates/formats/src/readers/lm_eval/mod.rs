//! The samples that lm-evaluation-harness writes with `--log_samples`, alone or in their output folder.

mod likelihoods;

use std::collections::HashMap;

use cascadeboard_model::{Prediction, Sample, Text, Usage, quoted};

use self::likelihoods::Likelihoods;
use crate::results::{
    lacks, parsed, parsed_each, reply,
    scores::{MainScore, Scores},
    target,
};
use crate::{
    AnswerSpec, Batches, Format, LocatedError, Options, Reading, Warnings,
    batching::RawRecord,
    error::ParseError,
    json::{self, Node, RawRecords},
    limits,
    native::answer_in_output,
    probe::Probe,
    reader::{Confidence, Grouping, Reader, Recognised},
    side::Side,
    source::Meter,
    unscored,
};

pub struct LmEval;

impl Reader for LmEval {
    fn recognise(&self, file: &Probe, _: &Options) -> Result<Option<Confidence>, LocatedError> {
        if file.outline.has("filtered_resps") {
            return Ok(Some(Confidence::Certain));
        }
        Ok(is_summary(file).then_some(Confidence::Possible))
    }

    fn grouping(&self, _: &Probe, _: Side) -> Grouping {
        Grouping::Parts
    }

    fn samples(&self, input: &Recognised) -> Result<Reading<Sample>, LocatedError> {
        let (file, spec) = (samples_file(input)?, input.options.answer_spec());
        let batches = parsed(&input.meter, lines(file, &input.meter)?, move |line, warnings| {
            let likelihoods = Likelihoods::of(line).filter(|_| spec.task.answers_with_class());
            let choices = likelihoods.map(|likelihoods| likelihoods.choices(&spec)).transpose()?;
            let truth = target::with_choices(line.get("target"), choices.as_ref());
            target::sample(id(line)?, spec.task, Node::of(&truth), line.get("doc"), warnings)
        });
        target::require_truth(reading(file, input, batches)?, input, file)
    }

    fn predictions(&self, input: &Recognised) -> Result<Reading<Prediction>, LocatedError> {
        let (file, meter, spec) = (samples_file(input)?, &input.meter, input.options.answer_spec());
        let surveyed = json::surveyed(lines(file, &meter.aside())?).map(|line| scores(Node::of(&line)));
        let main_score =
            if spec.task.has_truth() { None } else { MainScore::choose(&surveyed.collect::<Vec<_>>(), &[], meter) };
        let batches = parsed_each(meter, lines(file, meter)?, move |line, warnings| {
            let id = id(line)?;
            let answers = match spec.task.has_truth() {
                true => answers(line, &spec, warnings)?,
                false => vec![outcome(line, main_score.as_ref())?],
            };
            Ok(answers.into_iter().map(|answer| Prediction { id: id.clone(), ..answer }).collect())
        });
        let mut reading = reading(file, input, batches)?;
        if let [summary] = input.files.iter().filter(|file| is_summary(file)).collect::<Vec<_>>()[..] {
            // The summary is no part of the run, so a broken one only leaves the model unnamed.
            let model = json::member(&summary.source, meter, "model_name").unwrap_or_default();
            reading.header.run.model = model.and_then(|model| Node::of(&model).filled());
        }
        Ok(unscored::left_out(reading))
    }
}

fn is_summary(file: &Probe) -> bool {
    file.outline.has("results") && file.outline.has("configs")
}

fn samples_file<'a>(input: &'a Recognised) -> Result<&'a Probe, LocatedError> {
    let mut files = input.files.iter().filter(|file| !is_summary(file));
    match (files.next(), files.next()) {
        (Some(only), None) => Ok(only),
        (Some(first), Some(second)) => {
            let cause =
                format!("the folder holds the samples of another task or run too, in {}", quoted(&second.source.name));
            Err(first.refusal(&cause, "import each by itself"))
        }
        (None, _) => Err(input.first_file().refusal(
            "this is lm-evaluation-harness's summary, which holds no answers",
            "run it with --log_samples, and import samples_*.jsonl",
        )),
    }
}

fn reading<T>(file: &Probe, input: &Recognised, batches: Batches<T>) -> Result<Reading<T>, LocatedError> {
    let task = input.options.answer_spec().task;
    let combined = json::surveyed(json::records(&file.source, &input.meter.aside())?)
        .any(|line| target::is_truth(task, Node::of(&line).get("target")));
    Ok(Reading { combined, ..Reading::new(Format::LmEval, batches) })
}

/// Each document's line for its first filter.
fn lines(file: &Probe, meter: &Meter) -> Result<RawRecords, LocatedError> {
    let (mut filters, counting) = (HashMap::new(), meter.clone());
    Ok(Box::new(json::records(&file.source, meter)?.filter(move |raw| {
        let Some((document, filter)) = raw.as_ref().ok().and_then(document_and_filter) else { return true };
        let first: &Text = filters.entry(document).or_insert_with(|| filter.clone());
        if *first != filter {
            counting.warn(&format!("a document has a line for each filter, of which {} was taken", quoted(first)));
        }
        *first == filter
    })))
}

fn document_and_filter(raw: &RawRecord) -> Option<(Text, Text)> {
    let line = json::compact(&raw.body, &mut Warnings::default()).ok()?;
    let line = Node::of(&line);
    Some((line.get("doc_id").filled()?.into(), line.get("filter").text().into()))
}

fn id(line: Node) -> Result<Text, ParseError> {
    crate::results::id("doc_id", line.get("doc").get("id").or(line.get("doc_id")))
}

/// With no filter that takes one of them, the answers are still in the list of their `repeats`.
fn generations(line: Node) -> Result<Vec<String>, ParseError> {
    let answer = line.get("filtered_resps").items().next().ok_or_else(|| lacks("filtered_resps"))?;
    if !answer.first().is_string() {
        return Ok(vec![answer.text()]);
    }
    limits::check_generations(answer)?;
    Ok(answer.items().map(Node::text).collect())
}

fn answers(line: Node, spec: &AnswerSpec, warnings: &mut Warnings) -> Result<Vec<Prediction>, ParseError> {
    if let Some(likelihoods) = Likelihoods::of(line) {
        return Ok(vec![likelihoods.prediction(spec, warnings)?]);
    }
    let answers = generations(line)?.into_iter().map(|text| answer_in_output(text, spec, warnings));
    Ok(reply::as_trials(answers.collect(), 1, Usage::default()))
}

/// A metric that is computed over all documents, such as BLEU, has its inputs here and no score.
fn scores(line: Node) -> Scores {
    let named = line.get("metrics").items().map(Node::text).map(|name| (line.get(&name), name));
    named.filter(|(value, _)| !value.is_list()).map(|(value, name)| (name, value.to_json())).collect()
}

fn outcome(line: Node, main_score: Option<&MainScore>) -> Result<Prediction, ParseError> {
    let unscored = || ParseError::new("the line has no score of its own", "run the task with a metric such as acc");
    let output = generations(line)?.into_iter().next();
    Ok(Prediction { output, ..main_score.ok_or_else(unscored)?.prediction(scores(line)) })
}
