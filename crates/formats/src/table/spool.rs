//! Rows grouped by sample in a temporary file, so that memory grows with the number of samples and not with their size.
//!
//! Neighbouring rows of one sample are written as one run, which starts with the extent of that sample's run before it.

use std::{
    fs::File,
    io::{self, BufWriter, Read, Seek, SeekFrom, Write},
};

use super::origin::Origin;
use crate::limits;

const LINK_BYTES: usize = 16;

#[derive(Clone, Copy, Default)]
struct Extent {
    start: u64,
    length: u64,
}

#[derive(Clone, Copy, Default)]
struct SpooledGroup {
    last_run: Extent,
    bytes: usize,
}

pub struct Spool {
    file: BufWriter<File>,
    written: u64,
    groups: Vec<SpooledGroup>,
    run: Vec<u8>,
    run_group: usize,
}

impl Spool {
    pub fn new() -> io::Result<Self> {
        let file = BufWriter::with_capacity(256 << 10, tempfile::tempfile()?);
        Ok(Self { file, written: 0, groups: Vec::new(), run: Vec::new(), run_group: 0 })
    }

    /// Adds a row of (column, text). False if its group has grown past its limit.
    pub fn push<'c>(
        &mut self,
        group: usize,
        origin: Origin,
        cells: impl Iterator<Item = (u32, &'c str)>,
    ) -> io::Result<bool> {
        if group != self.run_group {
            self.end_run()?;
            self.run_group = group;
        }
        if group >= self.groups.len() {
            self.groups.resize(group + 1, SpooledGroup::default());
        }
        let start = self.run.len();
        self.run.extend(origin.sheet.to_le_bytes());
        self.run.extend(origin.number.to_le_bytes());
        for (column, text) in cells {
            self.run.extend(column.to_le_bytes());
            self.run.extend((text.len() as u32).to_le_bytes());
            self.run.extend(text.as_bytes());
        }
        self.run.extend(END_OF_ROW.to_le_bytes());
        self.groups[group].bytes += self.run.len() - start;
        Ok(self.groups[group].bytes <= limits::ROWS_BYTES)
    }

    fn end_run(&mut self) -> io::Result<()> {
        if let Some(group) = self.groups.get_mut(self.run_group).filter(|_| !self.run.is_empty()) {
            self.file.write_all(&group.last_run.start.to_le_bytes())?;
            self.file.write_all(&group.last_run.length.to_le_bytes())?;
            self.file.write_all(&self.run)?;
            group.last_run = Extent { start: self.written, length: (LINK_BYTES + self.run.len()) as u64 };
            self.written += group.last_run.length;
            self.run.clear();
        }
        Ok(())
    }

    /// The rows of each group in turn, in the order in which they were added. `None` if they are past the limit.
    pub fn rows(&mut self, groups: &[usize]) -> io::Result<Option<Rows>> {
        let bytes: usize = groups.iter().filter_map(|&group| self.groups.get(group)).map(|group| group.bytes).sum();
        if bytes > limits::ROWS_BYTES {
            return Ok(None);
        }
        let mut rows = Vec::with_capacity(bytes);
        groups.iter().try_for_each(|&group| self.read(group, &mut rows))?;
        Ok(Some(Rows(rows)))
    }

    fn read(&mut self, group: usize, rows: &mut Vec<u8>) -> io::Result<()> {
        self.end_run()?;
        let mut runs = Vec::new();
        let mut extent = self.groups.get(group).copied().unwrap_or_default().last_run;
        while extent.length > 0 {
            let mut run = vec![0; extent.length as usize];
            self.file.seek(SeekFrom::Start(extent.start))?;
            self.file.get_mut().read_exact(&mut run)?;
            let mut link = &run[..];
            let mut number = || take(&mut link).map_or(0, u64::from_le_bytes);
            extent = Extent { start: number(), length: number() };
            runs.push(run);
        }
        runs.iter().rev().for_each(|run| rows.extend(&run[LINK_BYTES..]));
        Ok(())
    }
}

const END_OF_ROW: u32 = u32::MAX;

#[derive(Default)]
pub struct Rows(Vec<u8>);

impl Rows {
    pub fn bytes(&self) -> usize {
        self.0.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Origin, Vec<(u32, &str)>)> {
        let mut rest = &self.0[..];
        std::iter::from_fn(move || {
            let origin =
                Origin { sheet: u32::from_le_bytes(take(&mut rest)?), number: u64::from_le_bytes(take(&mut rest)?) };
            let mut cells = Vec::with_capacity(8);
            while let column = u32::from_le_bytes(take(&mut rest)?)
                && column != END_OF_ROW
            {
                let length = u32::from_le_bytes(take(&mut rest)?) as usize;
                cells.push((column, str::from_utf8(rest.split_off(..length)?).ok()?));
            }
            Some((origin, cells))
        })
    }
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}
