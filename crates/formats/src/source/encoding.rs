//! Turning text in a known encoding into UTF-8 as it streams.

use std::{
    io::{self, Read},
    str::FromStr,
};

use cascadeboard_model::quoted;
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::meter::Meter;

pub type Bytes = Box<dyn Read + Send>;

/// An encoding that the user names, by any of its labels in the WHATWG Encoding Standard.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TextEncoding(pub(super) &'static Encoding);

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("unknown encoding {}", quoted(.0))]
pub struct UnknownEncoding(String);

impl UnknownEncoding {
    pub fn help(&self) -> &'static str {
        "give a label such as utf-8, utf-16le, windows-1252, iso-8859-2, shift_jis or gbk"
    }
}

impl FromStr for TextEncoding {
    type Err = UnknownEncoding;

    fn from_str(label: &str) -> Result<Self, UnknownEncoding> {
        Encoding::for_label_no_replacement(label.as_bytes()).map(Self).ok_or_else(|| UnknownEncoding(label.into()))
    }
}

/// Drops a byte-order mark. UTF-8 is neither copied nor checked here, so that a bad byte fails only its own record.
pub fn decode(bytes: Bytes, encoding: &'static Encoding, meter: &Meter) -> io::Result<Bytes> {
    let is_utf8 = encoding == UTF_8;
    let text = DecodeReaderBytesBuilder::new()
        .encoding((!is_utf8).then_some(encoding))
        .bom_sniffing(false)
        .strip_bom(is_utf8)
        .build_with_buffer(bytes, vec![0; 64 << 10])?;
    Ok(if is_utf8 { Box::new(text) } else { Box::new(WarnOfReplacements { text, encoding, meter: meter.clone() }) })
}

/// The library replaces invalid bytes with U+FFFD, and does not report that it did.
struct WarnOfReplacements<R> {
    text: R,
    encoding: &'static Encoding,
    meter: Meter,
}

impl<R: Read> Read for WarnOfReplacements<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.text.read(buffer)?;
        if memchr::memmem::find(&buffer[..length], "\u{FFFD}".as_bytes()).is_some() {
            self.meter.warn(&format!("bytes that are not valid {} were read as U+FFFD", self.encoding.name()));
        }
        Ok(length)
    }
}
