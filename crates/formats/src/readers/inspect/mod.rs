//! Inspect's logs: `.eval`, a zip with one member for each sample and epoch, and `.json`, one object.

mod log;
mod messages;
mod prediction;
mod scores;
mod usage;

use cascadeboard_model::{Prediction, Sample};

use self::{log::Log, prediction::SampleReader};
use crate::results::{id, parsed, parsed_each, target};
use crate::{
    AnswerSpec, Batches, Format, LocatedError, Options, Reading,
    answer::Choices,
    json::{self, Node},
    probe::{Container, Probe},
    reader::{Confidence, Reader, Recognised},
    unscored,
};

pub struct Inspect;

impl Reader for Inspect {
    fn recognise(&self, file: &Probe, _: &Options) -> Result<Option<Confidence>, LocatedError> {
        Ok(match &file.container {
            Container::Zip(members) => log::is_eval(members).then_some(Confidence::Certain),
            _ => file.outline.has_any(&["eval", "samples"]).then_some(Confidence::Possible),
        })
    }

    fn samples(&self, input: &Recognised) -> Result<Reading<Sample>, LocatedError> {
        let (log, spec) = (Log::open(input)?, input.options.answer_spec());
        let batches = parsed(&input.meter, log.samples(&input.meter)?, move |sample, warnings| {
            let truth = target::with_choices(sample.get("target"), choices(sample, &spec).as_ref());
            target::sample(id("id", sample.get("id"))?, spec.task, Node::of(&truth), sample.get("metadata"), warnings)
        });
        target::require_truth(reading(&log, input, batches)?, input, log.file)
    }

    fn predictions(&self, input: &Recognised) -> Result<Reading<Prediction>, LocatedError> {
        let log = Log::open(input)?;
        let reader = SampleReader::of(&log, input)?;
        scores::warn_of_reducers(log.eval().get("config"), &input.meter);
        let batches = parsed_each(&input.meter, log.samples(&input.meter)?, move |sample, warnings| {
            reader.read(sample, warnings)
        });
        reading(&log, input, batches).map(unscored::left_out)
    }
}

fn reading<T>(log: &Log, input: &Recognised, batches: Batches<T>) -> Result<Reading<T>, LocatedError> {
    let task = input.options.answer_spec().task;
    let combined = json::surveyed(log.samples(&input.meter.aside())?)
        .any(|sample| target::is_truth(task, Node::of(&sample).get("target")));
    let mut reading = Reading { combined, ..Reading::new(Format::Inspect, batches) };
    reading.header.run.model = log.eval().get("model").filled();
    reading.header.benchmark_name = log.eval().get("task").filled().filter(|_| combined);
    Ok(reading)
}

/// Those of a multiple-choice sample, where the answer is a label.
fn choices(sample: Node, spec: &AnswerSpec) -> Option<Choices> {
    let listed = spec.task.answers_with_class().then(|| sample.get("choices")).filter(|choices| choices.is_list())?;
    Some(Choices::lettered(listed.items().map(Node::text), spec))
}
