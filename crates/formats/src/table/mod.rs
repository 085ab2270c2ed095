//! Tables with one change a row, ServiceNow's `sys_audit` exports among them.
//!
//! The parser of each file type (`delimited`, `workbook`, `json_rows`, `xml`) pushes its rows into a [`Collector`], which
//! maps their columns and groups them by sample in a temporary file. Each sample's rows then become a record.

mod actions;
mod attempt;
mod checkpoints;
mod collector;
mod columns;
mod delimited;
mod format;
mod grouping;
mod inferred;
mod json_rows;
mod keyed_rows;
mod nested;
mod origin;
mod pauses;
mod record;
mod requirements;
mod row;
mod sheet;
mod spelling;
mod spool;
mod time;
mod users;
mod workbook;
mod write_order;
mod xml;

use cascadeboard_model::{Prediction, Sample};

use self::{collector::Collector, keyed_rows::KeyedRows, nested::Unnester};
pub use self::{
    columns::{COLUMN_NAMES, LIST_NAMES, maps_one_of, names_a_change},
    format::TableFormat,
    nested::{maps_into, offering_paths},
    time::{Clock, DateOrder, Zone, pause_seconds},
};
use crate::{
    LocatedError, Options, Reading,
    side::Side,
    source::{Meter, Source},
};

pub fn samples(
    files: &[(Source, TableFormat)],
    meter: &Meter,
    options: &Options,
) -> Result<Reading<Sample>, LocatedError> {
    collect(files, meter, options, Side::Truth)?.finish(record::sample)
}

pub fn predictions(
    files: &[(Source, TableFormat)],
    meter: &Meter,
    options: &Options,
) -> Result<Reading<Prediction>, LocatedError> {
    collect(files, meter, options, Side::Prediction)?.finish(record::prediction)
}

fn collect<'o>(
    files: &[(Source, TableFormat)],
    meter: &Meter,
    options: &'o Options,
    side: Side,
) -> Result<Collector<'o>, LocatedError> {
    let label = files.first().map(|(file, _)| file.label.clone()).unwrap_or_default();
    let mut collector = Collector::new(label, meter, options, side)?;
    let unnester = Unnester::new(options, side).map_err(|error| collector.refusal(error))?;
    let mut rows = KeyedRows::new(unnester, meter);
    for (file, format) in files {
        rows.is_only_record = files.len() == 1 && matches!(format, TableFormat::Json(_));
        collector.start_file(file, *format);
        match *format {
            TableFormat::Delimited => delimited::read(file, meter, &mut rows, &mut collector)?,
            TableFormat::Xlsx => workbook::read_xlsx(file, meter, &mut rows, &mut collector)?,
            TableFormat::Xls => workbook::read_xls(file, meter, &mut rows, &mut collector)?,
            TableFormat::Xml => xml::read(file, meter, &mut rows, &mut collector)?,
            TableFormat::Json(key) => json_rows::read(file, key, meter, &mut rows, &mut collector)?,
        }
        rows.end_file(&mut collector)?;
        collector.end_file()?;
    }
    Ok(collector)
}
