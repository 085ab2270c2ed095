//! The stored form of samples and predictions. `docs/architecture.md` specifies it.

mod interner;
mod layout;
mod streams;

use std::ops::Range;

use cascadeboard_model::{Change, CodedChange, Task};
use streams::{Decoder, Encoder, Part, ends_early};

use crate::Error;

/// The most records in a block.
pub const CAPACITY: usize = 256;

/// Each part is a version byte and a zstd frame. `detail` is empty where it was not asked for.
#[derive(Debug, Clone, PartialEq)]
pub struct Block {
    pub core: Vec<u8>,
    pub detail: Vec<u8>,
}

/// A sample or a prediction.
pub trait Record: Sized + Send + Sync {
    fn write(&self, core: &mut Encoder, detail: &mut Encoder);
    fn read_core(core: &mut Decoder, changes: impl FnOnce(&mut Decoder) -> Option<Vec<Change>>) -> Option<Self>;
    fn read_detail(&mut self, detail: &mut Decoder, task: Task) -> Option<()>;
}

impl Block {
    pub fn encode<T: Record>(records: &[T]) -> Result<Self, Error> {
        let mut writer = Writer::default();
        records.iter().for_each(|record| writer.push(record));
        writer.finish().pack()
    }

    /// `task` is that of the block's benchmark, and says which key holds a record's truth or answer.
    pub fn decode<T: Record>(&self, task: Task) -> Result<Vec<T>, Error> {
        Ok(self.unpack()?.read(task, |core| core.list(layout::read_change))?.0)
    }

    pub fn unpack(&self) -> Result<Unpacked, Error> {
        let detail = (!self.detail.is_empty()).then(|| Part::unpack(&self.detail)).transpose()?;
        Ok(Unpacked { core: Part::unpack(&self.core)?, detail })
    }
}

/// Takes records one by one, so that each can be dropped while it is still in the processor's cache.
pub struct Writer {
    core: Encoder,
    detail: Encoder,
    records: usize,
}

impl Default for Writer {
    fn default() -> Self {
        Self { core: Encoder::with_capacity(CAPACITY * 12), detail: Encoder::with_capacity(0), records: 0 }
    }
}

impl Writer {
    pub fn push(&mut self, record: &impl Record) {
        record.write(&mut self.core, &mut self.detail);
        self.records += 1;
    }

    pub fn finish(mut self) -> Unpacked {
        self.core.count_in_front(self.records);
        Unpacked { core: self.core.finish(), detail: Some(self.detail.finish()) }
    }
}

/// A block, uncompressed.
pub struct Unpacked {
    core: Part,
    detail: Option<Part>,
}

impl Unpacked {
    pub fn pack(&self) -> Result<Block, Error> {
        Ok(Block { core: self.core.pack()?, detail: self.detail.as_ref().map_or(Ok(Vec::new()), Part::pack)? })
    }

    pub fn coded<T: Record>(&self, task: Task) -> Result<Coded<'_, T>, Error> {
        let (mut changes, mut ranges) = (Vec::with_capacity(CAPACITY * 16), Vec::with_capacity(CAPACITY));
        let (records, strings) = self.read(task, |core| {
            let start = changes.len();
            layout::read_coded_changes(core, &mut changes)?;
            ranges.push(start..changes.len());
            Some(Vec::new())
        })?;
        Ok(Coded { strings, records, ranges, changes })
    }

    /// The records, and the strings of the core.
    fn read<T: Record>(
        &self,
        task: Task,
        mut changes: impl FnMut(&mut Decoder) -> Option<Vec<Change>>,
    ) -> Result<(Vec<T>, Vec<&str>), Error> {
        let mut core = Decoder::new(&self.core).ok_or_else(ends_early)?;
        let mut records = core.list(|core| T::read_core(core, &mut changes)).ok_or_else(ends_early)?;
        if let Some(detail) = &self.detail {
            let mut detail = Decoder::new(detail).ok_or_else(ends_early)?;
            records.iter_mut().try_for_each(|record| record.read_detail(&mut detail, task)).ok_or_else(ends_early)?;
        }
        Ok((records, core.strings))
    }
}

/// A block's records, with their changes left as positions among its strings. That is all that scoring needs.
pub struct Coded<'a, T> {
    pub strings: Vec<&'a str>,
    records: Vec<T>,
    ranges: Vec<Range<usize>>,
    changes: Vec<CodedChange>,
}

impl<T> Coded<'_, T> {
    /// Each record, whose own list of changes is empty, and its changes.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = (&T, &[CodedChange])> {
        self.records.iter().zip(&self.ranges).map(|(record, range)| (record, &self.changes[range.clone()]))
    }
}
