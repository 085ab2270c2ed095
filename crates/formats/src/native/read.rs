//! Opening a native file, and telling a benchmark from a run.

use cascadeboard_model::{Prediction, Sample};

use super::{
    record::{self, Layout},
    survey::Survey,
};
use crate::{
    Asked, Format, LocatedError, Options, Reading, Warnings,
    batching::in_batches,
    change::Side,
    fault::ParseError,
    json,
    source::{Meter, Source},
};

pub fn samples(source: &Source, meter: &Meter, options: &Options) -> Result<Reading<Sample>, LocatedError> {
    read(source, meter, options, Side::Truth, |line, layout, asked, warnings| {
        record::sample(line, layout, asked.task, warnings)
    })
}

pub fn predictions(source: &Source, meter: &Meter, options: &Options) -> Result<Reading<Prediction>, LocatedError> {
    read(source, meter, options, Side::Prediction, record::prediction)
}

fn read<T: 'static>(
    source: &Source,
    meter: &Meter,
    options: &Options,
    wanted: Side,
    parse: fn(&[u8], Layout, &Asked, &mut Warnings) -> Result<T, ParseError>,
) -> Result<Reading<T>, LocatedError> {
    let survey = Survey::of(source, &meter.aside())?;
    let mut header = survey.header.clone().unwrap_or_default();
    let told = match options.task {
        None => header.task.or_else(|| survey.told_task()),
        Some(task) if wanted == Side::Truth => Some(task),
        Some(_) if header.task.is_some() => header.task,
        Some(task) if options.format.is_some() || survey.answers(&options.asked()) => Some(task),
        Some(task) => survey.told_task().or(Some(task)),
    };
    let asked = Asked { task: told.unwrap_or_default(), ..options.asked() };
    if asked.task != options.task.unwrap_or_default() {
        header.task = Some(asked.task);
    }
    let layout = survey.layout(asked.task);
    let guessed = survey.guess(asked.task).filter(|_| options.format.is_none());
    if layout == Layout::Single && survey.declared.or(guessed).is_some_and(|side| side != wanted) {
        return Err(wrong_side(wanted, survey.declared.is_none()).at(source.place()));
    }
    let lines = json::records(source, meter)?.skip(usize::from(survey.header.is_some()));
    let batches = in_batches(meter, lines, move |line, warnings| parse(&line, layout, &asked, warnings));
    Ok(Reading { header, combined: layout == Layout::Combined, ..Reading::new(Format::Native, batches) })
}

/// The refusal of a benchmark that was given as a run, or the reverse.
pub fn wrong_side(wanted: Side, guessed: bool) -> ParseError {
    let (is, is_not) = if wanted == Side::Truth { ("run", "benchmark") } else { ("benchmark", "run") };
    let help = format!("import it with `import {is}`");
    match guessed {
        true => ParseError::new(
            format!("by its keys or columns this is a {is}, not a {is_not}"),
            format!("{help}; if it is a {is_not}, name its format with --as"),
        ),
        false => ParseError::new(format!("this is a {is}, not a {is_not}"), help),
    }
}
