//! Gathering the pieces that a reader cuts from a file into batches that any thread can parse.

use std::sync::Arc;

use crate::{BATCH_RECORDS, Batches, LocatedError, Pending, Place, Warnings, fault::ParseError, source::Meter};

const BATCH_BYTES: usize = 2 << 20;

/// What will become one record.
pub struct Piece<B = Vec<u8>> {
    pub place: Place,
    /// About how much memory the body holds.
    pub bytes: usize,
    pub body: B,
}

impl Piece {
    pub fn of_bytes(place: Place, body: Vec<u8>) -> Self {
        Self { place, bytes: body.len(), body }
    }
}

/// Why a piece makes no record. It is at the piece's place unless it has a place of its own.
pub trait Placed {
    fn or_at(self, place: Place) -> LocatedError;
}

impl Placed for ParseError {
    fn or_at(self, place: Place) -> LocatedError {
        self.at(place)
    }
}

impl Placed for LocatedError {
    fn or_at(self, _: Place) -> LocatedError {
        self
    }
}

/// An error among `pieces` comes after the batch of those before it, and ends the batches.
pub fn in_batches<B: Send + 'static, T, E: Placed>(
    meter: &Meter,
    pieces: impl Iterator<Item = Result<Piece<B>, LocatedError>> + Send + 'static,
    parse: impl Fn(B, &mut Warnings) -> Result<T, E> + Send + Sync + 'static,
) -> Batches<T> {
    let (meter, parse) = (meter.clone(), Arc::new(parse));
    let mut remaining = Some(pieces.fuse().peekable());
    Box::new(std::iter::from_fn(move || {
        let pieces = remaining.as_mut()?;
        let (mut gathered, mut bytes) = (Vec::with_capacity(BATCH_RECORDS), 0);
        while gathered.len() < BATCH_RECORDS
            && bytes < BATCH_BYTES
            && let Some(Ok(piece)) = pieces.next_if(Result::is_ok)
        {
            bytes += piece.bytes;
            gathered.push(piece);
        }
        if gathered.is_empty() {
            return remaining.take()?.next()?.err().map(Err);
        }
        // Looking ahead lets the last batch carry the warnings that only the end of the input raises.
        pieces.peek();
        let (mut warnings, parse) = (meter.take_warnings(), parse.clone());
        Some(Ok(Pending::new(move |take| {
            for Piece { place, body, .. } in gathered {
                take(match parse(body, &mut warnings) {
                    Ok(record) => Ok((place, record)),
                    Err(flaw) => Err(flaw.or_at(place)),
                });
            }
            warnings
        })))
    }))
}

/// The pieces of each part in turn. A part is opened only when it is reached.
pub fn chained<P, I, T>(
    parts: Vec<P>,
    mut open: impl FnMut(P) -> Result<I, LocatedError>,
) -> impl Iterator<Item = Result<T, LocatedError>>
where
    I: Iterator<Item = Result<T, LocatedError>>,
{
    parts.into_iter().flat_map(move |part| {
        let (pieces, fault) = match open(part) {
            Ok(pieces) => (Some(pieces), None),
            Err(fault) => (None, Some(Err(fault))),
        };
        pieces.into_iter().flatten().chain(fault)
    })
}
