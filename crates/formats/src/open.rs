//! Opening an input as a benchmark or as a run.

use cascadeboard_model::{Keyword, Prediction, Sample};

use crate::{
    Format, Input, LocatedError, Options, Reading,
    error::ParseError,
    reader::{Reader, Recognised},
    recognise::recognise,
    side::Side,
    table::offering_paths,
};

/// A table is read to its end here, since the rows of a sample may lie anywhere in it. Other formats are only opened.
pub fn read_samples(input: &Input, options: &Options) -> Result<Reading<Sample>, LocatedError> {
    let options = &options.for_input(input);
    let (reader, input) = open(input, options, Side::Truth)?;
    let reading = offering_paths(reader.samples(&input)?, &input);
    // `--task` may override a native file's header. Any other format holds the truth of one task only.
    match reading.header.task.zip(options.task).filter(|_| reading.format != Format::Native) {
        Some((own, given)) if own != given => {
            let cause = format!("this is a benchmark of the {} task, not the {} task", own.key(), given.key());
            Err(ParseError::new(cause, "leave out --task, and import each task by itself").at(input.place()))
        }
        _ => Ok(reading),
    }
}

/// As [`read_samples`].
pub fn read_predictions(input: &Input, options: &Options) -> Result<Reading<Prediction>, LocatedError> {
    let options = &options.for_input(input);
    let (reader, input) = open(input, options, Side::Prediction)?;
    Ok(offering_paths(reader.predictions(&input)?, &input))
}

fn open<'a>(
    input: &Input,
    options: &'a Options,
    side: Side,
) -> Result<(&'static dyn Reader, Recognised<'a>), LocatedError> {
    let (chosen, input) = recognise(input, options, side)?;
    check_options(chosen.format, &input).map_err(|error| error.at(input.place()))?;
    Ok((chosen.reader, input))
}

/// Refuses an option that the chosen reader would ignore.
fn check_options(format: Format, input: &Recognised) -> Result<(), ParseError> {
    let options = input.options;
    // A folder that was recognised by its files' names is read whatever `--as` says.
    if let Some(named) = options.format.filter(|named| *named != format && !input.files.is_empty()) {
        return Err(ParseError::new(format!("it is not in the format \"{}\"", named.key()), "leave out --as"));
    }
    if let Some(flag) = options.table_flag().filter(|_| !format.is_table() && !options.mixes_formats) {
        let cause = format!("{flag} is for tables with one change a row, which this is not");
        return Err(ParseError::new(cause, "leave it out, or pass --as table"));
    }
    Ok(())
}
