//! Reads the blocks of a benchmark or a run.

use std::ops::Range;

use crate::{
    Error, Store,
    block::Block,
    connection::SqlValue::{Number, Text},
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Parts {
    /// Without a sample's state, a prediction's output and trace, and the extra keys of either.
    Core,
    Whole,
}

impl Store {
    pub async fn blocks(&self, owner: &str, positions: Range<usize>, parts: Parts) -> Result<Vec<Block>, Error> {
        let values = [Text(owner), Number(positions.start as i64), Number(positions.end as i64)];
        let blocks: Vec<Block> = match parts {
            Parts::Core => {
                let sql =
                    "SELECT core FROM blocks WHERE owner = $1 AND position >= $2 AND position < $3 ORDER BY position";
                self.fetch(sql, &values).await?.into_iter().map(|(core,)| Block { core, detail: Vec::new() }).collect()
            }
            Parts::Whole => {
                let sql = "SELECT core, detail FROM blocks WHERE owner = $1 AND position >= $2 AND position < $3
                           ORDER BY position";
                self.fetch(sql, &values).await?.into_iter().map(|(core, detail)| Block { core, detail }).collect()
            }
        };
        if blocks.len() == positions.len() {
            return Ok(blocks);
        }
        let sql = "SELECT id FROM benchmarks WHERE id = $1 UNION SELECT id FROM runs WHERE id = $1";
        let owners: Vec<(String,)> = self.fetch(sql, &[Text(owner)]).await?;
        Err(if owners.is_empty() { Error::Gone("benchmark or run") } else { Error::damaged("a block is missing") })
    }
}
