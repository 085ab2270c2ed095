//! Append-only files of lines.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Write},
    path::Path,
};

use serde::Serialize;

use crate::{Error, json};

pub fn open(path: &Path) -> io::Result<File> {
    // Not in append mode, in which Windows can neither lock nor shorten a file.
    File::options().read(true).write(true).create(true).truncate(false).open(path)
}

/// In one write, so that a crash can tear only the last line.
pub fn append(file: &mut File, record: &impl Serialize) -> io::Result<()> {
    file.write_all((json::text(record) + "\n").as_bytes())
}

/// Visits each whole line with its number, and gives their length in bytes and the torn rest.
pub fn read(
    file: &File,
    path: &Path,
    mut visit: impl FnMut(u64, &[u8]) -> Result<(), Error>,
) -> Result<(u64, Vec<u8>), Error> {
    let (mut reader, mut line) = (BufReader::new(file), Vec::new());
    let (mut number, mut length) = (0, 0);
    loop {
        line.clear();
        reader.read_until(b'\n', &mut line).map_err(Error::writing(path))?;
        if !line.ends_with(b"\n") {
            return Ok((length, line));
        }
        number += 1;
        length += line.len() as u64;
        visit(number, &line)?;
    }
}

/// Drops all from `length` on, and has the next line written there.
pub fn cut(file: &mut File, length: u64) -> io::Result<()> {
    file.set_len(length)?;
    io::Seek::seek(file, io::SeekFrom::Start(length)).map(drop)
}
