//! Tables with one change a row, ServiceNow's `sys_audit` exports among them. Their rows and columns are in `table/`.

use cascadeboard_model::{Prediction, Sample};

use super::pulled;
use crate::{
    LocatedError, Options, Reading,
    probe::{Container, Probe},
    reader::{Confidence, Grouping, Reader, Recognised},
    side::{Side, wrong_side},
    source::{Listing, Source},
    table::{self, TableFormat},
    table_api, unscored,
};

pub struct Tables;

impl Reader for Tables {
    fn recognise(&self, file: &Probe, options: &Options) -> Result<Option<Confidence>, LocatedError> {
        Ok(match file.container {
            Container::Text | Container::Xml | Container::Xlsx | Container::Xls => Some(Confidence::Certain),
            Container::Json if table::names_a_change(file.outline.keys(), options) => Some(Confidence::Certain),
            Container::Json if table::maps_one_of(file.outline.keys(), options) => Some(Confidence::Possible),
            Container::Json => list_of_rows(file).map(|_| Confidence::Possible),
            Container::Zip(_) => None,
        })
    }

    fn recognises_folder(&self, listing: &Listing) -> bool {
        pulled::is_pulled(listing)
    }

    /// Several tables of samples can be the pages of one log. Several tables of predictions are more likely several runs.
    fn grouping(&self, _: &Probe, side: Side) -> Grouping {
        match side {
            Side::Truth => Grouping::Parts,
            Side::Prediction => Grouping::Alone,
        }
    }

    fn samples(&self, input: &Recognised) -> Result<Reading<Sample>, LocatedError> {
        if input.files.is_empty() {
            return pulled::samples(input);
        }
        table::samples(&files(input), &input.meter, input.options)
    }

    fn predictions(&self, input: &Recognised) -> Result<Reading<Prediction>, LocatedError> {
        if input.files.is_empty() {
            return Err(wrong_side(Side::Prediction).at(input.place()));
        }
        table::predictions(&files(input), &input.meter, input.options).map(unscored::left_out)
    }
}

fn list_of_rows(file: &Probe) -> Option<&'static str> {
    table_api::LISTS.into_iter().find(|key| file.outline.has_list(key))
}

fn files(input: &Recognised) -> Vec<(Source, TableFormat)> {
    input.files.iter().filter_map(|file| Some((file.source.clone(), table_format(file, input.options)?))).collect()
}

fn table_format(file: &Probe, options: &Options) -> Option<TableFormat> {
    let keys = || file.outline.keys();
    let is_row =
        || table::maps_into(keys(), options) || (options.format.is_none() && table::names_a_change(keys(), options));
    match file.container {
        Container::Text => Some(TableFormat::Delimited),
        Container::Xml => Some(TableFormat::Xml),
        Container::Xlsx => Some(TableFormat::Xlsx),
        Container::Xls => Some(TableFormat::Xls),
        Container::Json => Some(TableFormat::Json(list_of_rows(file).filter(|_| !is_row()))),
        Container::Zip(_) => None,
    }
}
