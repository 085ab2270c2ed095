//! The folder that `servicenow pull` writes: an audit log, the configuration of its tables, and how the pull went.

use cascadeboard_model::{
    InstanceConfiguration, Json, Sample,
    pull_files::{CONFIGURATION, LOG, MANIFEST},
};
use serde::{Deserialize, de::DeserializeOwned};

use crate::{
    LocatedError, Options, Reading,
    error::ParseError,
    json,
    reader::Recognised,
    source::{Listing, Source},
    table::{self, TableFormat},
};

const USUAL_PAUSE: u32 = 5;
const PULL_AGAIN: &str = "run the same `servicenow pull` again, which goes on from where it stopped";

#[derive(Deserialize)]
struct Manifest {
    complete: bool,
    #[serde(default)]
    warnings: Vec<String>,
}

pub fn is_pulled(listing: &Listing) -> bool {
    [MANIFEST, LOG].iter().all(|name| listing.files.iter().any(|file| file.name == *name))
}

pub fn samples(input: &Recognised) -> Result<Reading<Sample>, LocatedError> {
    let manifest: Manifest = read(input, MANIFEST)?;
    if !manifest.complete {
        return Err(ParseError::new("the pull did not finish", PULL_AGAIN).at(input.place()));
    }
    manifest.warnings.iter().for_each(|warning| input.meter.warn(&format!("in the pull, {warning}")));
    let configuration: InstanceConfiguration = read(input, CONFIGURATION)?;
    let mut options: Options = input.options.clone();
    if options.grouping_flags().next().is_none() {
        options.cut_after = Some(USUAL_PAUSE);
        input
            .meter
            .warn(&format!("the log was cut after pauses of more than {USUAL_PAUSE} s, which --cut-after changes"));
    }
    let mut reading = table::samples(&[(file(input, LOG)?.clone(), TableFormat::Json(None))], &input.meter, &options)?;
    reading.header.benchmark.extra.insert(InstanceConfiguration::KEY.into(), Json::of(&configuration));
    Ok(reading)
}

fn file<'i>(input: &'i Recognised, name: &str) -> Result<&'i Source, LocatedError> {
    let found = input.listing.files.iter().find(|file| file.name == name);
    found.ok_or_else(|| {
        ParseError::new(format!("the folder has no {name}"), "pull again, into an empty folder").at(input.place())
    })
}

fn read<T: DeserializeOwned>(input: &Recognised, name: &str) -> Result<T, LocatedError> {
    let file = file(input, name)?;
    let raw = json::records(file, &input.meter)?.next().ok_or_else(|| ParseError::no_records().at(file.place()))??;
    serde_json::from_slice(&raw.body).map_err(|error| {
        ParseError::new(format!("it is not as `servicenow pull` wrote it: {error}"), "pull again, into an empty folder")
            .at(raw.place)
    })
}
