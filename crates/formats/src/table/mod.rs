//! Tables with one change a row, ServiceNow's `sys_audit` exports among them.
//!
//! The parser of each file type (`delimited`, `workbook`, `json_rows`, `xml`) pushes its rows into a [`Collector`], which
//! maps their columns and groups them by sample in a temporary file. Each sample's rows then become a record.

mod actions;
mod collector;
mod columns;
mod delimited;
mod format;
mod json_rows;
mod origin;
mod record;
mod sheet;
mod spelling;
mod spool;
mod time;
mod workbook;
mod xml;

use cascadeboard_model::{Prediction, Sample};

use self::collector::Collector;
pub use self::{
    columns::{COLUMN_NAMES, names_a_change},
    format::TableFormat,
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
    for (file, format) in files {
        collector.start_file(file, *format);
        match *format {
            TableFormat::Delimited => delimited::read(file, meter, &mut collector)?,
            TableFormat::Xlsx => workbook::read_xlsx(file, meter, &mut collector)?,
            TableFormat::Xls => workbook::read_xls(file, meter, &mut collector)?,
            TableFormat::Xml => xml::read(file, meter, &mut collector)?,
            TableFormat::Json(key) => json_rows::read(file, key, meter, &mut collector)?,
        }
        collector.end_file()?;
    }
    Ok(collector)
}
