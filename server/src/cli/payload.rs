//! The body of a command's request.

use std::{
    io::{self, Read},
    iter,
};

use axum::body::Body;
use futures_util::stream;

const CHUNK_BYTES: u64 = 256 << 10;

pub enum Payload {
    Nothing,
    Json(String),
    Stream { media_type: String, reader: Box<dyn Read + Send> },
}

impl Payload {
    pub fn media_type(&self) -> &str {
        match self {
            Self::Nothing | Self::Json(_) => "application/json",
            Self::Stream { media_type, .. } => media_type,
        }
    }

    pub fn into_body(self) -> Body {
        match self {
            Self::Nothing => Body::empty(),
            Self::Json(text) => text.into(),
            Self::Stream { reader, .. } => Body::from_stream(stream::iter(chunks_of(reader))),
        }
    }
}

pub fn chunks_of(mut reader: impl Read) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    iter::from_fn(move || {
        let mut chunk = Vec::new();
        let length = reader.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk);
        length.map(|length| (length > 0).then_some(chunk)).transpose()
    })
}
