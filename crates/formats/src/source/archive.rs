//! The members of a zip. The `zip` crate reads the directory; its readers borrow the archive, so ours are made here.

use std::{
    cell::Cell,
    fs::File,
    io::{self, Read, Seek, SeekFrom},
};

use flate2::CrcReader;
use zip::{CompressionMethod, ZipArchive, result::ZipError};

use super::{Meter, Source, encoding::Bytes};
use crate::{LocatedError, fault::ParseError};

/// The directory is held in memory at several times its size. This is room for some 300,000 members.
const DIRECTORY_BYTES: u64 = 32 << 20;

#[derive(Debug, Clone)]
pub struct Member {
    header_start: u64,
    method: CompressionMethod,
    encrypted: bool,
    packed_bytes: u64,
    bytes: u64,
    checksum: u32,
}

impl Source {
    /// The files in this zip, in its order and named by their paths. Of two with one path, the last stands.
    pub fn members(&self, meter: &Meter) -> Result<Vec<Self>, LocatedError> {
        let zip = self.on_disk(meter)?;
        let left = Cell::new(DIRECTORY_BYTES);
        let damaged = |error: ZipError| {
            match left.get() {
                0 => ParseError::new("the zip has too many members to list, or is cut off", "unpack it first"),
                _ => ParseError::new(format!("the zip is cut off or damaged: {error}"), "download or copy it again"),
            }
            .at(self.place())
        };
        let archive = ZipArchive::new(Rationed { file: zip.file()?, left: &left }).map_err(damaged)?;
        let (mut members, total) = (Vec::new(), meter.aside());
        for index in 0..archive.len() {
            let entry = archive.by_index_data(index).map_err(damaged)?;
            let name = entry.name().map_err(damaged)?.replace('\\', "/");
            total.spend(entry.size()).map_err(|flaw| flaw.at(self.place()))?;
            let member = Member {
                header_start: entry.header_start(),
                method: entry.compression(),
                encrypted: entry.encrypted(),
                packed_bytes: entry.compressed_size(),
                bytes: entry.size(),
                checksum: entry.crc32(),
            };
            if !name.ends_with('/') {
                let label = format!("{}/{name}", self.label).into();
                members.push(Self {
                    label,
                    name,
                    path: zip.path.clone(),
                    member: Some(member),
                    encoding: self.encoding,
                });
            }
        }
        Ok(members)
    }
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
        Ok(Box::new(Checked { content: CrcReader::new(content), left: self.bytes, checksum: self.checksum }))
    }
}

/// Holds a member to the size and checksum that the directory gives, so the directory's total can be trusted.
struct Checked {
    content: CrcReader<Bytes>,
    left: u64,
    checksum: u32,
}

impl Read for Checked {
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

struct Rationed<'l> {
    file: File,
    left: &'l Cell<u64>,
}

impl Read for Rationed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.file.by_ref().take(self.left.get()).read(buffer)?;
        self.left.set(self.left.get() - length as u64);
        Ok(length)
    }
}

impl Seek for Rationed<'_> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }
}
