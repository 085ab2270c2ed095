//! Choosing the reader for an input.

use cascadeboard_model::{Keyword, Prediction, Sample, Task, count, keywords, quoted};

use crate::{
    Input, LocatedError, Options, Place, Reading,
    change::Side,
    fault::ParseError,
    native::{self, wrong_side},
    readers::{action_judge as judge, anthropic_batch as anthropic, inspect, lm_eval, openai_batch as openai, wow},
    recognise::{Kind, recognise},
    source::{Listing, Meter, Source},
    table::{self, TableFormat},
};

keywords! {
    pub enum Format {
        Native = "native",
        Wow = "wow",
        ServiceNow = "servicenow",
        Table = "table",
        Inspect = "inspect",
        LmEval = "lm-eval",
        OpenAiBatch = "openai-batch",
        AnthropicBatch = "anthropic-batch",
        ActionJudge = "action-judge",
    }
}

/// A table is read to its end here, since the rows of a sample may lie anywhere in it. Other formats are only opened.
pub fn read_samples(input: &Input, options: &Options) -> Result<Reading<Sample>, LocatedError> {
    let meter = Meter::new(options);
    let reading = match choose(input, &meter, options, Side::Truth)? {
        Reader::Native(file) => native::samples(&file, &meter, options),
        Reader::Wow(listing) => wow::samples(&listing, &meter),
        Reader::WowResults(file) => wow::constraint_results::samples(&file, &meter),
        Reader::Judge(listing, files) => judge::samples(&listing, files, &meter),
        Reader::Table(files) => table::samples(&files, &meter, options),
        Reader::Inspect(log) => inspect::samples(&log, &meter, options.asked()),
        Reader::LmEval(file) => lm_eval::samples(&file, &meter, options.asked()),
        Reader::OpenAi(_) | Reader::Anthropic(_) => {
            Err(wrong_side(Side::Truth, false).at(Place::File(input.label.clone())))
        }
    }?;
    // A native file's header may be overridden. Another format holds the truth of its own task alone.
    match reading.header.task.zip(options.task).filter(|_| reading.format != Format::Native) {
        Some((own, given)) if own != given => {
            let cause = format!("this is a benchmark of the {} task, not the {} task", own.key(), given.key());
            Err(ParseError::new(cause, "leave out --task, and import each task by itself")
                .at(Place::File(input.label.clone())))
        }
        _ => Ok(reading),
    }
}

/// As [`read_samples`].
pub fn read_predictions(input: &Input, options: &Options) -> Result<Reading<Prediction>, LocatedError> {
    let meter = Meter::new(options);
    match choose(input, &meter, options, Side::Prediction)? {
        Reader::Native(file) => native::predictions(&file, &meter, options),
        Reader::Wow(listing) => wow::predictions(&listing, &meter),
        Reader::WowResults(file) => wow::constraint_results::predictions(&file, &meter),
        Reader::Judge(listing, files) => judge::predictions(&listing, files, &meter),
        Reader::Table(files) => table::predictions(&files, &meter, options),
        Reader::Inspect(log) => inspect::predictions(&log, &meter, options.asked()),
        Reader::LmEval(file) => lm_eval::predictions(&file, &meter, options.asked()),
        Reader::OpenAi(files) => openai::predictions(files, &meter, options.asked()),
        Reader::Anthropic(files) => anthropic::predictions(files, &meter, options.asked()),
    }
}

enum Reader {
    Native(Source),
    Wow(Listing),
    WowResults(Source),
    Judge(Listing, Vec<Source>),
    Table(Vec<(Source, TableFormat)>),
    Inspect(inspect::Log),
    LmEval(Source),
    OpenAi(Vec<Source>),
    Anthropic(Vec<Source>),
}

fn choose(input: &Input, meter: &Meter, options: &Options, side: Side) -> Result<Reader, LocatedError> {
    let place = || Place::File(input.label.clone());
    let cases =
        (side == Side::Truth && options.task == Some(Task::Constraint)).then(|| Listing::of_cases(input)).flatten();
    let listing = cases.map_or_else(|| Listing::of(input, meter), Ok)?;
    let reader = reader_of(listing, meter, options, side, true)?;
    let fits = match (&reader, options.format) {
        (Reader::Table(_), Some(format)) => matches!(format, Format::Table | Format::ServiceNow),
        (Reader::Inspect(_), Some(format)) => format == Format::Inspect,
        (Reader::Native(_), Some(format)) => format != Format::ActionJudge,
        _ => true,
    };
    if let Some(format) = options.format.filter(|_| !fits) {
        return Err(
            ParseError::new(format!("it is not in the format \"{}\"", format.key()), "leave out --as").at(place())
        );
    }
    let has_table_options = !options.columns.is_empty() || options.group_by.is_some() || options.actions.is_some();
    if has_table_options && !matches!(reader, Reader::Table(_)) {
        let cause = "--column, --group-by and --actions are for tables with one change a row, which this is not";
        return Err(ParseError::new(cause, "leave them out, or pass --as table").at(place()));
    }
    Ok(reader)
}

fn reader_of(
    listing: Listing,
    meter: &Meter,
    options: &Options,
    side: Side,
    unzip: bool,
) -> Result<Reader, LocatedError> {
    if wow::constraints::are_in(&listing) {
        return Ok(Reader::Wow(listing));
    }
    let mut files = Vec::new();
    for file in &listing.files {
        match recognise(file, meter, options) {
            Ok(Kind::Wow) => return Ok(Reader::Wow(listing)),
            // A batch with no failures has an empty file of them.
            Err(_) if listing.files.len() > 1 && file.head(meter, 1).is_ok_and(|head| head.is_empty()) => {
                meter.warn("an empty file in the folder was left out");
            }
            kind => files.push(kind.map(|kind| (file.clone(), kind))),
        }
    }
    let mut files = files.into_iter().collect::<Result<Vec<_>, _>>()?;
    // The Action Judge keeps a manifest, or a run's settings and metrics, beside its records.
    let judged: Vec<_> = files.iter().filter(|(_, kind)| matches!(kind, Kind::ActionJudge)).collect();
    if !judged.is_empty() {
        return Ok(Reader::Judge(listing, judged.into_iter().map(|(file, _)| file.clone()).collect()));
    }
    let all = |is: fn(&Kind) -> bool| !files.is_empty() && files.iter().all(|(_, kind)| is(kind));
    let sources = || files.iter().map(|(file, _)| file.clone()).collect();
    if all(|kind| matches!(kind, Kind::OpenAiBatch)) {
        return Ok(Reader::OpenAi(sources()));
    }
    if all(|kind| matches!(kind, Kind::AnthropicBatch)) {
        return Ok(Reader::Anthropic(sources()));
    }
    // Several tables can be the pages of one log. Several tables of predictions are more likely several runs.
    if all(|kind| matches!(kind, Kind::Table(_))) && (side == Side::Truth || files.len() == 1) {
        let table = |(file, kind)| if let Kind::Table(carrier) = kind { Some((file, carrier)) } else { None };
        return Ok(Reader::Table(files.into_iter().filter_map(table).collect()));
    }
    if let [(first, _), (second, _), ..] = &files[..] {
        let (number, first, second) = (count(files.len(), "file"), quoted(&first.name), quoted(&second.name));
        let cause = format!("it holds {number}, such as {first} and {second}, that are not the parts of one whole");
        return Err(ParseError::new(cause, "import each by itself").at(Place::File(listing.label)));
    }
    match files.pop() {
        Some((file, Kind::InspectJson)) => Ok(Reader::Inspect(inspect::Log::Json(file))),
        Some((file, Kind::InspectEval(members))) => Ok(Reader::Inspect(inspect::Log::Eval(file, members))),
        Some((file, Kind::WowConstraintResults)) => Ok(Reader::WowResults(file)),
        Some((file, Kind::LmEval)) => Ok(Reader::LmEval(file)),
        Some((file, Kind::Zip(members))) if unzip => {
            reader_of(Listing::of_zip(&file, members, meter)?, meter, options, side, false)
        }
        Some((file, Kind::Zip(_))) => {
            Err(ParseError::new("this is a zip inside a zip", "unpack the outer one").at(file.place()))
        }
        Some((file, _)) => Ok(Reader::Native(file)),
        None => Err(ParseError::no_records().at(Place::File(listing.label))),
    }
}
