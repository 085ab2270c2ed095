//! Gathering the raw records that a reader cuts from a file into batches that any thread can parse.

use std::sync::Arc;

use crate::{BATCH_RECORDS, Batches, LocatedError, Parsed, Pending, Place, Warnings, error::ParseError, source::Meter};

const BATCH_BYTES: usize = 2 << 20;

/// One record, not yet parsed.
pub struct RawRecord<B = Vec<u8>> {
    pub place: Place,
    /// About how much memory the body holds.
    pub bytes: usize,
    pub body: B,
}

impl RawRecord {
    pub fn of_bytes(place: Place, body: Vec<u8>) -> Self {
        Self { place, bytes: body.len(), body }
    }
}

/// Why a raw record cannot be parsed. The error is at the record's place unless it has one of its own.
pub trait IntoLocated {
    fn or_at(self, place: Place) -> LocatedError;
}

impl IntoLocated for ParseError {
    fn or_at(self, place: Place) -> LocatedError {
        self.at(place)
    }
}

impl IntoLocated for LocatedError {
    fn or_at(self, _: Place) -> LocatedError {
        self
    }
}

/// An error among `raw_records` comes after the batch of those before it, and ends the batches.
pub fn in_batches<B: Send + 'static, T, E: IntoLocated>(
    meter: &Meter,
    raw_records: impl Iterator<Item = Result<RawRecord<B>, LocatedError>> + Send + 'static,
    parse: impl Fn(B, &mut Warnings) -> Result<T, E> + Send + Sync + 'static,
) -> Batches<T> {
    batches(meter, raw_records, move |RawRecord { place, body, .. }, warnings, take| {
        take(match parse(body, warnings) {
            Ok(record) => Ok((place, record)),
            Err(error) => Err(error.or_at(place)),
        });
    })
}

/// As [`in_batches`], where a raw record holds any number of records.
pub fn in_batches_each<B: Send + 'static, T>(
    meter: &Meter,
    raw_records: impl Iterator<Item = Result<RawRecord<B>, LocatedError>> + Send + 'static,
    parse: impl Fn(B, &mut Warnings) -> Result<Vec<T>, ParseError> + Send + Sync + 'static,
) -> Batches<T> {
    batches(meter, raw_records, move |RawRecord { place, body, .. }, warnings, take| match parse(body, warnings) {
        Ok(records) => records.into_iter().for_each(|record| take(Ok((place.clone(), record)))),
        Err(error) => take(Err(error.at(place))),
    })
}

fn batches<B: Send + 'static, T>(
    meter: &Meter,
    raw_records: impl Iterator<Item = Result<RawRecord<B>, LocatedError>> + Send + 'static,
    parse: impl Fn(RawRecord<B>, &mut Warnings, &mut dyn FnMut(Parsed<T>)) + Send + Sync + 'static,
) -> Batches<T> {
    let (meter, parse) = (meter.clone(), Arc::new(parse));
    let mut remaining = Some(raw_records.fuse().peekable());
    Box::new(std::iter::from_fn(move || {
        let raw_records = remaining.as_mut()?;
        let (mut gathered, mut bytes) = (Vec::with_capacity(BATCH_RECORDS), 0);
        while gathered.len() < BATCH_RECORDS
            && bytes < BATCH_BYTES
            && let Some(Ok(raw)) = raw_records.next_if(Result::is_ok)
        {
            bytes += raw.bytes;
            gathered.push(raw);
        }
        if gathered.is_empty() {
            return remaining.take()?.next()?.err().map(Err);
        }
        // Looking ahead lets the last batch carry the warnings that only the end of the input raises.
        raw_records.peek();
        let (mut warnings, parse) = (meter.take_warnings(), parse.clone());
        Some(Ok(Pending::new(move |take| {
            gathered.into_iter().for_each(|raw| parse(raw, &mut warnings, take));
            warnings
        })))
    }))
}

/// The raw records of each part in turn. A part is opened only when it is reached.
pub fn chained<P, I, T>(
    parts: Vec<P>,
    mut open: impl FnMut(P) -> Result<I, LocatedError>,
) -> impl Iterator<Item = Result<T, LocatedError>>
where
    I: Iterator<Item = Result<T, LocatedError>>,
{
    parts.into_iter().flat_map(move |part| {
        let (raw_records, error) = match open(part) {
            Ok(raw_records) => (Some(raw_records), None),
            Err(error) => (None, Some(Err(error))),
        };
        raw_records.into_iter().flatten().chain(error)
    })
}
