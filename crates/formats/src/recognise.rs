//! Choosing the reader for an input, which may be one file, a folder or a zip.

use cascadeboard_model::{Task, count, quoted};

use crate::{
    Format, Input, LocatedError, Options, Place,
    error::ParseError,
    probe::{Container, Probe},
    reader::{Confidence, Grouping, Recognised},
    readers::{READERS, Registered},
    side::Side,
    source::{Listing, Meter, Source},
    table,
};

/// A file, with the reader that claims it. Only a zip that merely packs other files has none.
type Claimed = (Probe, Option<Registered>);

pub fn recognise<'a>(
    input: &Input,
    options: &'a Options,
    side: Side,
) -> Result<(Registered, Recognised<'a>), LocatedError> {
    let meter = Meter::new(options.max_bytes, &options.progress);
    let wants_cases = side == Side::Truth && options.task.is_some_and(Task::samples_are_trajectories);
    let cases = if wants_cases { Listing::of_cases(input) } else { None };
    let mut listing = cases.map_or_else(|| Listing::of(input, &meter), Ok)?.in_encoding(options.encoding);
    let mut is_unzipped = false;
    loop {
        match choose(&listing, &meter, options, side)? {
            Choice::Read(chosen, files) => {
                return Ok((chosen, Recognised { label: input.label.clone(), listing, files, meter, options }));
            }
            Choice::Unzip(zip, _) if is_unzipped => {
                return Err(ParseError::new("this is a zip inside a zip", "unpack the outer one").at(zip.place()));
            }
            Choice::Unzip(zip, members) => (listing, is_unzipped) = (Listing::of_zip(&zip, members, &meter)?, true),
        }
    }
}

enum Choice {
    Read(Registered, Vec<Probe>),
    /// The listing is one zip of no format of its own, with these members.
    Unzip(Source, Vec<Source>),
}

fn choose(listing: &Listing, meter: &Meter, options: &Options, side: Side) -> Result<Choice, LocatedError> {
    if let Some(chosen) = READERS.into_iter().find(|one| one.reader.recognises_folder(listing)) {
        return Ok(Choice::Read(chosen, Vec::new()));
    }
    let mut files = Vec::new();
    for source in &listing.files {
        match claimed(source, meter, options) {
            Ok((file, Some(chosen))) if chosen.reader.grouping(&file, side) == Grouping::WholeFolder => {
                return Ok(Choice::Read(chosen, vec![file]));
            }
            // A batch with no failures has an empty file of errors.
            Err(_) if listing.files.len() > 1 && source.head(meter, 1).is_ok_and(|head| head.is_empty()) => {
                meter.warn("an empty file in the folder was left out");
            }
            file => files.push(file),
        }
    }
    combine(files.into_iter().collect::<Result<_, _>>()?, side)
        .map_err(|error| error.at(Place::File(listing.label.clone())))
}

/// The one reader for all of a folder's files.
fn combine(mut files: Vec<Claimed>, side: Side) -> Result<Choice, ParseError> {
    let takes_folder = |(file, claim): &Claimed| {
        claim.filter(|chosen| match chosen.reader.grouping(file, side) {
            Grouping::Alone => files.len() == 1,
            Grouping::Parts => files.iter().all(|(_, other)| other == claim),
            Grouping::PartsWithMetadata | Grouping::WholeFolder => true,
        })
    };
    if let Some(chosen) = files.iter().find_map(takes_folder) {
        let own = files.into_iter().filter(|(_, claim)| *claim == Some(chosen));
        return Ok(Choice::Read(chosen, own.map(|(file, _)| file).collect()));
    }
    if let [(first, _), (second, _), ..] = &files[..] {
        let (number, first, second) =
            (count(files.len(), "file"), quoted(&first.source.name), quoted(&second.source.name));
        let cause = format!("it holds {number}, such as {first} and {second}, that are not the parts of one whole");
        return Err(ParseError::new(cause, "import each by itself"));
    }
    match files.pop() {
        Some((Probe { source, container: Container::Zip(members), .. }, _)) => Ok(Choice::Unzip(source, members)),
        _ => Err(ParseError::no_records()),
    }
}

fn claimed(source: &Source, meter: &Meter, options: &Options) -> Result<Claimed, LocatedError> {
    let file = Probe::of(source, meter, options)?;
    let named = options.format.map(Registered::of);
    let claim = match named {
        Some(named) if matches!(file.container, Container::Json) => {
            Some(if named.reader.accepts_when_named(&file) { named } else { Registered::of(Format::Native) })
        }
        Some(named) if named.reader.recognise(&file, options)?.is_some() => Some(named),
        None if table::maps_into(file.outline.keys(), options) => Some(Registered::of(Format::Table)),
        _ => most_confident(&file, options)?.map_or_else(|| fallback(&file), |chosen| Ok(Some(chosen)))?,
    };
    Ok((file, claim))
}

fn most_confident(file: &Probe, options: &Options) -> Result<Option<Registered>, LocatedError> {
    let (mut best, mut highest) = (None, None);
    for candidate in READERS {
        let confidence = candidate.reader.recognise(file, options)?;
        if confidence > highest {
            (best, highest) = (Some(candidate), confidence);
        }
        if highest == Some(Confidence::Certain) {
            break;
        }
    }
    Ok(best)
}

/// For a file that no reader recognises. JSON goes to the native reader, which says what each record lacks.
fn fallback(file: &Probe) -> Result<Option<Registered>, LocatedError> {
    let keys = &file.outline;
    match &file.container {
        Container::Zip(members)
            if members.iter().any(|member| matches!(&*member.name, "[Content_Types].xml" | "mimetype")) =>
        {
            Err(file.refusal("this is an office document, but not an .xlsx workbook", "save it as .xlsx or CSV"))
        }
        Container::Zip(_) => Ok(None),
        _ if keys.has("error") && keys.has("status") => Err(file.refusal(
            "this is an API's error message, not an export",
            "read the message in the file, and export again",
        )),
        _ => Ok(Some(Registered::of(Format::Native))),
    }
}
