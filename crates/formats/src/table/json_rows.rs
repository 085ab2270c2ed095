//! Rows as JSON objects: ServiceNow's Table API and JSON processor, and a data frame's records.

use cascadeboard_model::Text;
use jiter::Peek;

use super::{
    collector::{Collector, MOST_COLUMNS},
    keyed_rows::KeyedRows,
};
use crate::{
    LocatedError,
    error::ParseError,
    json::{self, Cursor, Node},
    limits,
    source::{Meter, Source},
    table_api,
};

pub fn read(
    file: &Source,
    list: Option<&'static str>,
    meter: &Meter,
    rows: &mut KeyedRows,
    collector: &mut Collector,
) -> Result<(), LocatedError> {
    let raw_records = list.map_or_else(|| json::records(file, meter), |key| json::inside(file, meter, key))?;
    let (mut raw_records, mut stop) = ((1..).zip(raw_records).peekable(), None);
    while let Some((number, raw)) = raw_records.next() {
        let raw = raw?;
        rows.is_only_record &= raw_records.peek().is_none();
        // The Table API ends the rows of a cancelled request with a string. Its error, if it has one, says more.
        if list.is_some() && raw.body.starts_with(b"\"") {
            stop.get_or_insert(table_api::cut_off(String::from_utf8_lossy(&raw.body).trim_matches('"')).at(raw.place));
            continue;
        }
        match json::parse(&raw.body, &mut collector.warnings, row) {
            Ok((keys, cells)) => rows.push(number, keys, cells, None, collector)?,
            Err(error) => collector.stray(number, error)?,
        }
    }
    stop.map_or(Ok(()), Err)
}

pub fn row(cursor: &mut Cursor) -> Result<(Vec<Text>, Vec<Text>), ParseError> {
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
    Ok(table_api::cell_text(Node::of(&cursor.json()?)).into())
}
