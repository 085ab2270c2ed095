//! Cutting a stream at its line feeds.

use crate::{LocatedError, Place, batching::RawRecord, limits, source::Stream};

/// The lines that are not blank.
pub struct Lines {
    stream: Stream,
    line: u64,
}

impl Lines {
    pub fn new(stream: Stream) -> Self {
        Self { stream, line: 0 }
    }

    fn read(&mut self) -> Result<Option<RawRecord>, LocatedError> {
        let mut line = Vec::new();
        let mut blank = 0;
        loop {
            let buffer = self.stream.fill()?;
            let (feed, ended) = (memchr::memchr(b'\n', buffer), buffer.is_empty());
            let length = feed.unwrap_or(buffer.len());
            line.extend_from_slice(&buffer[..length]);
            self.stream.consume(length + usize::from(feed.is_some()));
            if line.len() > limits::RECORD_BYTES {
                return Err(limits::too_long("line").at(Place::Line(self.stream.label(), self.line + 1)));
            }
            if feed.is_none() && !ended {
                continue;
            }
            self.line += 1;
            blank += line.len() + 1;
            line.truncate(line.trim_ascii_end().len());
            if !line.is_empty() {
                return Ok(Some(RawRecord::of_bytes(Place::Line(self.stream.label(), self.line), line)));
            }
            if ended {
                return Ok(None);
            }
            if blank > limits::RECORD_BYTES {
                return Err(limits::too_blank().at(Place::Line(self.stream.label(), self.line)));
            }
        }
    }
}

impl Iterator for Lines {
    type Item = Result<RawRecord, LocatedError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}
