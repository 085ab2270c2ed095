//! Rows as JSON objects: ServiceNow's Table API and JSON processor, and a data frame's records.

use cascadeboard_model::Text;
use jiter::Peek;

use super::collector::{Collector, MOST_COLUMNS};
use crate::{
    LocatedError,
    error::ParseError,
    json::{self, Cursor, Node},
    limits,
    source::{Meter, Source},
};

pub fn read(
    file: &Source,
    list: Option<&'static str>,
    meter: &Meter,
    collector: &mut Collector,
) -> Result<(), LocatedError> {
    let mut rows = KeyedRows::default();
    let raw_records = list.map_or_else(|| json::records(file, meter), |key| json::inside(file, meter, key))?;
    for (number, raw) in (1..).zip(raw_records) {
        match json::parse(&raw?.body, &mut collector.warnings, row) {
            Ok((keys, cells)) => rows.push(number, keys, &cells, collector)?,
            Err(error) => collector.stray(number, error)?,
        }
    }
    Ok(())
}

/// Rows that each name their own columns, which are usually those of the row before.
#[derive(Default)]
pub struct KeyedRows {
    keys: Vec<Text>,
    layout: Vec<u32>,
}

impl KeyedRows {
    pub fn push(
        &mut self,
        number: u64,
        keys: Vec<Text>,
        cells: &[Text],
        collector: &mut Collector,
    ) -> Result<(), LocatedError> {
        if keys != self.keys {
            (self.layout, self.keys) = (collector.layout(&keys)?, keys);
        }
        collector.row(number, &self.layout, cells, None)
    }
}

fn row(cursor: &mut Cursor) -> Result<(Vec<Text>, Vec<Text>), ParseError> {
    let (mut keys, mut cells) = (Vec::with_capacity(16), Vec::with_capacity(16));
    cursor.object("the row", |cursor, key| {
        keys.push(key);
        cells.push(cell(cursor)?);
        if keys.len() > MOST_COLUMNS { Err(limits::too_long("row")) } else { Ok(()) }
    })?;
    Ok((keys, cells))
}

fn cell(cursor: &mut Cursor) -> Result<Text, ParseError> {
    if cursor.peek()? != Peek::Object {
        return Ok(cursor.optional_text()?.unwrap_or_default());
    }
    let cell = cursor.json()?;
    let cell = Node::of(&cell);
    let is_wrapped = cell.members().any(|(key, _)| key == "display_value" || key == "link");
    let value = cell.members().find(|(key, _)| is_wrapped && key == "value").map_or(cell, |(_, value)| value);
    Ok(value.text().into())
}
