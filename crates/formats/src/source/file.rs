//! One file of an input, as a stream of bytes or of UTF-8 text.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
    sync::Arc,
};

use encoding_rs::Encoding;

use super::{
    encoding::{Bytes, TextEncoding, decode},
    member::Member,
    meter::Meter,
    unlabelled::{self, GuessAfterAscii},
};
use crate::{LocatedError, Place, Progress, error::ParseError, limits};

const BUFFER_BYTES: usize = 128 << 10;

/// One file, which can be opened any number of times.
#[derive(Clone)]
pub struct Source {
    pub label: Arc<str>,
    /// Its path within the input's folder. A zip's member has its whole path until it is listed.
    pub name: String,
    /// A temporary file lasts as long as a source refers to it.
    pub(super) path: Arc<dyn AsRef<Path> + Send + Sync>,
    pub(super) member: Option<Member>,
    /// As `--encoding` names it.
    pub(super) encoding: Option<TextEncoding>,
}

impl Source {
    pub fn place(&self) -> Place {
        Place::File(self.label.clone())
    }

    pub fn unreadable(&self, error: &io::Error) -> LocatedError {
        unreadable(&self.label, error)
    }

    pub fn open(&self, meter: &Meter) -> Result<Stream, LocatedError> {
        let text = self.decoded(self.bytes(meter)?, meter).map_err(|error| self.unreadable(&error))?;
        Ok(Stream { label: self.label.clone(), reader: BufReader::with_capacity(BUFFER_BYTES, text) })
    }

    /// A byte-order mark overrides `--encoding`, as the Encoding Standard has it.
    fn decoded(&self, mut bytes: Bytes, meter: &Meter) -> io::Result<Bytes> {
        let mut start = Vec::new();
        bytes.by_ref().take(unlabelled::WINDOW_BYTES).read_to_end(&mut start)?;
        let marked = Encoding::for_bom(&start).map(|(encoding, _)| encoding);
        let encoding = marked.or(self.encoding.map(|named| named.0)).or_else(|| unlabelled::utf16(&start));
        let whole = Box::new(io::Cursor::new(start).chain(bytes));
        match encoding {
            Some(encoding) => decode(whole, encoding, meter),
            None => Ok(Box::new(GuessAfterAscii::new(whole, meter))),
        }
    }

    /// The first `length` bytes of the text, or all of a shorter one.
    pub fn text_head(&self, meter: &Meter, length: usize) -> Result<Vec<u8>, LocatedError> {
        let mut text = Vec::new();
        let read = self.open(meter)?.reader.take(length as u64).read_to_end(&mut text);
        read.map(|_| text).map_err(|error| self.unreadable(&error))
    }

    /// All of a file that is one record.
    pub fn read(&self, meter: &Meter) -> Result<Vec<u8>, LocatedError> {
        let bytes = self.text_head(meter, limits::RECORD_BYTES + 1)?;
        if bytes.len() > limits::RECORD_BYTES { Err(limits::too_long("file").at(self.place())) } else { Ok(bytes) }
    }

    /// The content, decompressed and not yet decoded.
    pub fn bytes(&self, meter: &Meter) -> Result<Bytes, LocatedError> {
        let open = || {
            let file = File::open((*self.path).as_ref())?;
            let stored = match &self.member {
                Some(member) => member.open(file, meter)?,
                None => Box::new(meter.tracked(file)),
            };
            decompressed(stored)
        };
        Ok(Box::new(meter.limited(open().map_err(|error| self.unreadable(&error))?)))
    }

    /// The first of [`Self::bytes`].
    pub fn head(&self, meter: &Meter, length: usize) -> Result<Vec<u8>, LocatedError> {
        let mut head = Vec::with_capacity(length);
        let read = self.bytes(&meter.aside())?.take(length as u64).read_to_end(&mut head);
        read.map(|_| head).map_err(|error| self.unreadable(&error))
    }

    /// The file itself, for a reader that seeks. Only for a source that [`Self::on_disk`] gave.
    pub fn file(&self) -> Result<File, LocatedError> {
        File::open((*self.path).as_ref()).map_err(|error| self.unreadable(&error))
    }

    /// This source as a plain file: itself, or else a temporary copy of its content.
    pub fn on_disk(&self, meter: &Meter) -> Result<Self, LocatedError> {
        let mut stored = Vec::new();
        self.file()?.take(4).read_to_end(&mut stored).map_err(|error| self.unreadable(&error))?;
        if self.member.is_none() && Compression::of(&stored).is_none() {
            return Ok(self.clone());
        }
        self.copy_of(self.bytes(&meter.aside())?)
    }

    pub(super) fn copy_of(&self, mut content: impl Read) -> Result<Self, LocatedError> {
        let mut copy = tempfile::NamedTempFile::new().map_err(|error| no_scratch(&error).at(self.place()))?;
        io::copy(&mut content, &mut copy).map_err(|error| self.unreadable(&error))?;
        Ok(Self { path: Arc::new(copy.into_temp_path()), member: None, ..self.clone() })
    }

    /// Guards against a decompression bomb: unpacks a file while its ratio is implausible, so it hits the limit unparsed.
    pub fn refuse_bomb(&self, meter: &Meter) -> Result<(), LocatedError> {
        const SUSPECT_RATIO: u64 = 50;
        let packed = Progress::default();
        let mut content = self.bytes(&meter.aside().reporting_to(&packed))?;
        let (mut unpacked, mut step) = (0, 1 << 20);
        loop {
            // A damaged stream is reported when it is read, after the records before the damage.
            match io::copy(&mut content.by_ref().take(step), &mut io::sink()) {
                Err(error) if unpacked + step > meter.max_bytes() => return Err(self.unreadable(&error)),
                Ok(bytes) if bytes == step => unpacked += bytes,
                _ => return Ok(()),
            }
            // A decoder reads ahead, which hides the ratio at first.
            if packed.bytes_read().saturating_sub(2 * BUFFER_BYTES as u64) * SUSPECT_RATIO > unpacked {
                return Ok(());
            }
            step = unpacked.min(64 << 20);
        }
    }
}

enum Compression {
    Gzip,
    Zstd,
}

impl Compression {
    fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1F, 0x8B, ..] => Some(Self::Gzip),
            // The second is a skippable frame, with which `pzstd` starts.
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => Some(Self::Zstd),
            _ => None,
        }
    }
}

fn decompressed(mut content: Bytes) -> io::Result<Bytes> {
    // A browser may compress a download that was compressed already.
    for _ in 0..3 {
        let mut head = Vec::new();
        content.by_ref().take(4).read_to_end(&mut head)?;
        let compression = Compression::of(&head);
        let whole = io::Cursor::new(head).chain(content);
        content = match compression {
            Some(Compression::Gzip) => Box::new(flate2::read::MultiGzDecoder::new(whole)),
            Some(Compression::Zstd) => Box::new(zstd::Decoder::new(whole)?),
            None => return Ok(Box::new(whole)),
        };
    }
    Err(io::Error::other(ParseError::new("the file is compressed more than twice over", "unpack it first")))
}

pub struct Stream {
    label: Arc<str>,
    reader: BufReader<Bytes>,
}

impl Stream {
    pub fn label(&self) -> Arc<str> {
        self.label.clone()
    }

    /// Empty only at the end.
    pub fn fill(&mut self) -> Result<&[u8], LocatedError> {
        self.reader.fill_buf().map_err(|error| unreadable(&self.label, &error))
    }

    pub fn consume(&mut self, bytes: usize) {
        self.reader.consume(bytes);
    }

    pub fn into_reader(self) -> impl BufRead {
        self.reader
    }
}

pub fn no_scratch(error: &io::Error) -> ParseError {
    ParseError::new(
        format!("a temporary file cannot be used: {error}"),
        "free some disk space, or point TMPDIR elsewhere",
    )
}

fn unreadable(label: &Arc<str>, error: &io::Error) -> LocatedError {
    use io::ErrorKind::*;
    let known = error.get_ref().and_then(|inner| inner.downcast_ref::<ParseError>()).cloned();
    let error = known.unwrap_or_else(|| match error.kind() {
        NotFound => ParseError::new("there is no such file or folder", "check the path"),
        StorageFull => no_scratch(error),
        _ if error.raw_os_error().is_some() => {
            ParseError::new(format!("it cannot be read: {error}"), "check the file and its permissions")
        }
        UnexpectedEof => ParseError::new("the compressed file is cut off", "download or copy it again"),
        _ => ParseError::new(format!("the compressed file is damaged: {error}"), "download or copy it again"),
    });
    error.at(Place::File(label.clone()))
}
