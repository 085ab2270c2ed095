//! The predictions of the reference lines.

use std::sync::Arc;

use cascadeboard_model::{Baseline, Change, Prediction};
use cascadeboard_store::{
    Spool,
    block::{Block, CAPACITY},
};

use super::{blocks::Blocks, lookup, profiled_samples::ProfiledSamples};
use crate::Result;

/// Always in the same order, so that a prediction's number is also its position among the [`blocks`].
pub fn predict(
    baseline: Baseline,
    samples: &ProfiledSamples,
    mut take: impl FnMut(u32, &[Change]) -> Result<()>,
) -> Result<()> {
    match baseline {
        Baseline::NoChange => (0..samples.stored.count as u32).try_for_each(|sample| take(sample, &[])),
        Baseline::Lookup => lookup::predict(samples, take),
    }
}

pub fn blocks(baseline: Baseline, samples: &ProfiledSamples) -> Result<Blocks> {
    let (index, spool, mut batch) = (samples.stored.index()?, Arc::new(Spool::default()), Vec::new());
    predict(baseline, samples, |sample, changes| {
        if batch.len() == CAPACITY {
            spool.push(&Block::encode(&std::mem::take(&mut batch))?)?;
        }
        batch.push(Prediction { id: index.id(sample).into(), changes: changes.into(), ..Prediction::default() });
        Ok(())
    })?;
    spool.push(&Block::encode(&batch)?)?;
    Ok(Blocks::spooled(&spool, 0, spool.end(), samples.stored.task))
}
