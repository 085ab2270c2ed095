//! The native format: JSON Lines. Its records and writers are in `native/`.

use cascadeboard_model::{Prediction, Sample};

use crate::{
    AnswerSpec, Format, LocatedError, Options, Reading, Warnings,
    batching::in_batches_each,
    error::ParseError,
    json,
    native::{self, Layout, Survey},
    probe::Probe,
    reader::{Confidence, Reader, Recognised},
    side::{Side, probably_wrong_side, wrong_side},
    table, unscored,
};

type ParseLine<T> = fn(&[u8], Layout, &AnswerSpec, &mut Warnings) -> Result<Vec<T>, ParseError>;

pub struct Native;

impl Reader for Native {
    fn recognise(&self, file: &Probe, options: &Options) -> Result<Option<Confidence>, LocatedError> {
        let keys = &file.outline;
        if keys.has("id") && keys.has_any(&["changes", "expected"]) {
            return Ok(Some(Confidence::Certain));
        }
        let is_table = table::maps_one_of(keys.keys(), options);
        Ok((keys.has_any(&["id", "run", "benchmark"]) && !is_table).then_some(Confidence::Likely))
    }

    fn samples(&self, input: &Recognised) -> Result<Reading<Sample>, LocatedError> {
        read(input, Side::Truth, |line, layout, spec, warnings| {
            Ok(vec![native::sample(line, layout, spec.task, warnings)?])
        })
    }

    fn predictions(&self, input: &Recognised) -> Result<Reading<Prediction>, LocatedError> {
        let reading = read(input, Side::Prediction, native::predictions)?;
        let task = reading.header.task.or(input.options.task).unwrap_or_default();
        Ok(if task.has_truth() { reading } else { unscored::left_out(reading) })
    }
}

fn read<T: 'static>(input: &Recognised, wanted: Side, parse: ParseLine<T>) -> Result<Reading<T>, LocatedError> {
    let (source, meter, options) = (&input.first_file().source, &input.meter, input.options);
    let survey = Survey::of(source, &meter.aside())?;
    let mut header = survey.header.clone().unwrap_or_default();
    let told = match options.task {
        None => header.task.or_else(|| survey.told_task()),
        Some(task) if wanted == Side::Truth => Some(task),
        Some(_) if header.task.is_some() => header.task,
        Some(task) if options.format.is_some() || survey.answers(&options.answer_spec()) => Some(task),
        Some(task) => survey.told_task().or(Some(task)),
    };
    let spec = AnswerSpec { task: told.unwrap_or_default(), ..options.answer_spec() };
    if spec.task != options.task.unwrap_or_default() {
        header.task = Some(spec.task);
    }
    let layout = survey.layout(spec.task);
    let guessed = survey.guess(spec.task).filter(|_| options.format.is_none());
    if layout == Layout::Single && survey.declared.or(guessed).is_some_and(|side| side != wanted) {
        let refusal = if survey.declared.is_some() { wrong_side(wanted) } else { probably_wrong_side(wanted) };
        return Err(refusal.at(source.place()));
    }
    let lines = json::records(source, meter)?.skip(usize::from(survey.header.is_some()));
    let batches = in_batches_each(meter, lines, move |line, warnings| parse(&line, layout, &spec, warnings));
    Ok(Reading { header, combined: layout == Layout::Combined, ..Reading::new(Format::Native, batches) })
}
