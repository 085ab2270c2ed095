//! Records that name their own columns, which are usually those of the one before. A nested one makes several rows.

use cascadeboard_model::Text;

use super::{
    collector::Collector,
    nested::{Unnested, Unnester},
};
use crate::{LocatedError, error::ParseError, source::Meter};

pub struct KeyedRows {
    /// Whether the input is a single record, as far as is known.
    pub is_only_record: bool,
    unnester: Option<Unnester>,
    /// Rows are counted apart from the file, since all those of one record can repeat its values.
    meter: Meter,
    keys: Vec<Text>,
    layout: Vec<u32>,
}

impl KeyedRows {
    pub fn new(unnester: Option<Unnester>, meter: &Meter) -> Self {
        Self { is_only_record: false, unnester, meter: meter.aside(), keys: Vec::new(), layout: Vec::new() }
    }

    /// Whether the mapping leads into the cells of a table with these headers.
    pub fn looks_into(&self, headers: &[Text]) -> bool {
        self.unnester.as_ref().is_some_and(|unnester| unnester.looks_into(headers))
    }

    pub fn push(
        &mut self,
        number: u64,
        keys: Vec<Text>,
        cells: Vec<Text>,
        error: Option<ParseError>,
        collector: &mut Collector,
    ) -> Result<(), LocatedError> {
        collector.paths.survey(&keys, &cells);
        let Some(mut unnester) = self.unnester.take_if(|unnester| !unnester.is_flat(&keys)) else {
            return self.push_flat(number, keys, &cells, error, collector);
        };
        collector.paths.are_mapped = true;
        let record = keys.into_iter().zip(cells).collect();
        unnester.unnest(record, self.is_only_record, &mut |unnested| {
            let (row, own_error) = match unnested {
                Unnested::Row(row, error) => (row, error),
                Unnested::Refusal(error) => return Err(error.at(collector.place(number))),
                Unnested::NextSample => {
                    collector.close_samples();
                    return Ok(());
                }
            };
            let bytes = row.iter().map(|(key, cell)| key.len() + cell.len()).sum::<usize>();
            self.meter.spend(bytes as u64).map_err(|error| error.at(collector.place(number)))?;
            let (keys, cells): (_, Vec<_>) = row.into_iter().unzip();
            self.push_flat(number, keys, &cells, error.clone().or(own_error), collector)
        })?;
        self.unnester = Some(unnester);
        Ok(())
    }

    fn push_flat(
        &mut self,
        number: u64,
        keys: Vec<Text>,
        cells: &[Text],
        error: Option<ParseError>,
        collector: &mut Collector,
    ) -> Result<(), LocatedError> {
        if keys != self.keys {
            (self.layout, self.keys) = (collector.layout(&keys)?, keys);
        }
        collector.row(number, &self.layout, cells, error)
    }

    pub fn end_file(&mut self, collector: &mut Collector) -> Result<(), LocatedError> {
        let Some(unnester) = self.unnester.as_mut() else { return Ok(()) };
        collector.warnings.merge(std::mem::take(&mut unnester.warnings));
        unnester.check_lists(&collector.paths).map_err(|error| collector.refusal(error))
    }
}
