//! Listing the members of a zip.

use std::{
    cell::Cell,
    fs::File,
    io::{self, Read, Seek, SeekFrom},
};

use zip::{ZipArchive, result::ZipError};

use super::{Meter, Source, member::Member};
use crate::{LocatedError, error::ParseError};

/// The directory is held in memory at several times its size. This is room for some 300,000 members.
const DIRECTORY_BYTES: u64 = 32 << 20;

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
        let archive = ZipArchive::new(LimitedFile { file: zip.file()?, left: &left }).map_err(damaged)?;
        let (mut members, total) = (Vec::new(), meter.aside());
        for index in 0..archive.len() {
            let entry = archive.by_index_data(index).map_err(damaged)?;
            let name = entry.name().map_err(damaged)?.replace('\\', "/");
            total.spend(entry.size()).map_err(|error| error.at(self.place()))?;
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

/// Reads as if the file ended once `left` bytes have been read.
struct LimitedFile<'l> {
    file: File,
    left: &'l Cell<u64>,
}

impl Read for LimitedFile<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.file.by_ref().take(self.left.get()).read(buffer)?;
        self.left.set(self.left.get() - length as u64);
        Ok(length)
    }
}

impl Seek for LimitedFile<'_> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }
}
