//! Reading one member of a zip. The `zip` crate's readers borrow the archive, and ours must outlive it.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
};

use flate2::CrcReader;
use zip::CompressionMethod;

use super::{encoding::Bytes, meter::Meter};
use crate::error::ParseError;

#[derive(Debug, Clone)]
pub struct Member {
    pub header_start: u64,
    pub method: CompressionMethod,
    pub encrypted: bool,
    pub packed_bytes: u64,
    pub bytes: u64,
    pub checksum: u32,
}

impl Member {
    pub fn open(&self, mut file: File, meter: &Meter) -> io::Result<Bytes> {
        let refused = |cause| Err(io::Error::other(ParseError::new(cause, "unpack it first")));
        if self.encrypted {
            return refused("the zip is protected by a password");
        }
        // The data follows the local header's name and extra field, whose lengths end its fixed part.
        let mut header = [0; 30];
        file.seek(SeekFrom::Start(self.header_start))?;
        file.read_exact(&mut header)?;
        let length = |at: usize| i64::from(u16::from_le_bytes([header[at], header[at + 1]]));
        file.seek_relative(length(26) + length(28))?;
        let packed = meter.tracked(file.take(self.packed_bytes));
        let content: Bytes = match self.method {
            CompressionMethod::STORE => Box::new(packed),
            CompressionMethod::DEFLATE => Box::new(flate2::read::DeflateDecoder::new(packed)),
            CompressionMethod::ZSTD => Box::new(zstd::Decoder::new(packed)?),
            _ => return refused("the zip is compressed with a method other than deflate or zstd"),
        };
        Ok(Box::new(Verified { content: CrcReader::new(content), left: self.bytes, checksum: self.checksum }))
    }
}

/// Verifies a member's size and checksum against the directory, so that the directory's total can be trusted.
struct Verified {
    content: CrcReader<Bytes>,
    left: u64,
    checksum: u32,
}

impl Read for Verified {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.content.read(buffer)?;
        let left = self.left.checked_sub(length as u64);
        self.left = left.ok_or_else(|| io::Error::other("it unpacks to more than its stated size"))?;
        if length == 0 && !buffer.is_empty() && self.content.crc().sum() != self.checksum {
            return Err(io::Error::other("its checksum is wrong"));
        }
        Ok(length)
    }
}
