//! The blocks of a benchmark or a run, whether published or still in the spool.

use std::{ops::Range, sync::Arc};

use cascadeboard_model::Task;
use cascadeboard_store::{
    Parts, Spool,
    block::{Block, CAPACITY, Coded, Record},
};

use crate::{Error, Result, database::Database, pipeline};

/// Few enough to hold at once, and enough to make a query's own cost small.
const BLOCKS_PER_QUERY: usize = 8;

/// Where a record is among its owner's blocks.
pub fn position(block: usize, row: usize) -> u32 {
    (block * CAPACITY + row) as u32
}

#[derive(Clone)]
pub struct Blocks {
    source: BlockSource,
    count: usize,
    pub task: Task,
}

#[derive(Clone)]
enum BlockSource {
    Stored { database: Database, owner: String },
    Spooled { spool: Arc<Spool>, first: usize },
}

impl Blocks {
    pub(crate) fn stored(database: &Database, owner: &str, count: usize, task: Task) -> Self {
        Self { source: BlockSource::Stored { database: database.clone(), owner: owner.into() }, count, task }
    }

    pub fn spooled(spool: &Arc<Spool>, first: usize, count: usize, task: Task) -> Self {
        Self { source: BlockSource::Spooled { spool: spool.clone(), first }, count, task }
    }

    fn fetch(&self, positions: Range<usize>, parts: Parts) -> Result<Vec<Block>> {
        match &self.source {
            BlockSource::Stored { database, owner } => database.wait(database.store.blocks(owner, positions, parts)),
            BlockSource::Spooled { spool, first } => {
                positions.map(|position| Ok(spool.block(first + position)?)).collect()
            }
        }
    }

    /// Each block with its number.
    pub fn iter(&self, parts: Parts) -> impl Iterator<Item = Result<(usize, Block)>> + Send + use<> {
        let blocks = self.clone();
        (0..self.count).step_by(BLOCKS_PER_QUERY).flat_map(move |start| {
            match blocks.fetch(start..blocks.count.min(start + BLOCKS_PER_QUERY), parts) {
                Ok(fetched) => (start..).zip(fetched).map(Ok).collect(),
                Err(error) => vec![Err(error)],
            }
        })
    }

    /// Gives `work` each block's number and records, in parallel, and `take` its results, in order.
    pub fn scan<T: Record, R: Send>(
        &self,
        parts: Parts,
        work: impl Fn(usize, Vec<T>) -> Result<R> + Sync,
        take: impl FnMut(R),
    ) -> Result<()> {
        self.map_in_order(parts, |number, block| work(number, block.decode(self.task)?), take)
    }

    /// As [`Self::scan`], but several times quicker, since the changes stay as positions among the strings.
    pub fn scan_coded<T: Record, R: Send>(
        &self,
        parts: Parts,
        work: impl Fn(usize, Coded<T>) -> Result<R> + Sync,
        take: impl FnMut(R),
    ) -> Result<()> {
        self.map_in_order(parts, |number, block| work(number, block.unpack()?.coded(self.task)?), take)
    }

    fn map_in_order<R: Send>(
        &self,
        parts: Parts,
        work: impl Fn(usize, Block) -> Result<R> + Sync,
        mut take: impl FnMut(R),
    ) -> Result<()> {
        let take = |result| {
            take(result);
            Ok(())
        };
        pipeline::in_order(self.iter(parts), |(number, block)| work(number, block), take)
    }

    pub fn record<T: Record>(&self, position: u32) -> Result<T> {
        let (block, row) = (position as usize / CAPACITY, position as usize % CAPACITY);
        let records =
            self.fetch(block..block + 1, Parts::Whole)?.first().map(|block| block.decode(self.task)).transpose()?;
        records.into_iter().flatten().nth(row).ok_or_else(|| Error::internal("a record is missing from its block"))
    }
}
