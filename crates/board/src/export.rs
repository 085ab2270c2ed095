//! Writes what was imported back out, in the native format.

use std::io::Write;

use cascadeboard_formats::native;
use cascadeboard_model::{Prediction, Sample};
use cascadeboard_store::{Parts, RunRow, block::Record};
use serde::Serialize;

use crate::{
    Benchmark, Board, Page, Result,
    access::{Clearance, Viewer},
    data::{Blocks, ScoreSource, position},
    pipeline, without_configuration,
};

impl Board {
    /// A saved configuration goes only to a `viewer` with a token, or where none is needed.
    pub fn export_benchmark(&self, benchmark: &Benchmark, viewer: &Viewer, out: &mut impl Write) -> Result<()> {
        benchmark.require(Page::Samples)?;
        let about = benchmark.row.about.clone();
        let about = if viewer.clearance() >= Clearance::Read { about } else { without_configuration(about) };
        native::write_benchmark_header(out, &benchmark.row.name, benchmark.row.task, &about)?;
        write_records::<Sample>(&benchmark.cache.samples.blocks, |_| true, out)
    }

    /// Predictions that a retry replaced are left out.
    pub fn export_run(&self, benchmark: &Benchmark, run: &RunRow, out: &mut impl Write) -> Result<()> {
        benchmark.require(Page::Samples)?;
        let (blocks, kept) = self.kept_predictions(benchmark, run)?;
        native::write_run_header_for(out, &run.name, benchmark.row.task, &run.about)?;
        write_records::<Prediction>(&blocks, |position| kept.binary_search(&position).is_ok(), out)
    }

    /// The run's blocks, and the positions in them of the predictions that no retry replaced.
    pub(crate) fn kept_predictions(&self, benchmark: &Benchmark, run: &RunRow) -> Result<(Blocks, Vec<u32>)> {
        let (raw, source) = (benchmark.cache.raw()?, ScoreSource::of_run(run));
        let scores = raw.scores(std::slice::from_ref(&source))?;
        Ok((raw.blocks(&source)?, scores.iter().flat_map(|scores| scores.calls().kept_positions()).collect()))
    }
}

fn write_records<T: Record + Serialize>(
    blocks: &Blocks,
    keep: impl Fn(u32) -> bool + Sync,
    out: &mut impl Write,
) -> Result<()> {
    let lines = |(number, block): (usize, cascadeboard_store::block::Block)| {
        let mut lines = Vec::new();
        for (_, record) in
            block.decode::<T>(blocks.task)?.iter().enumerate().filter(|(row, _)| keep(position(number, *row)))
        {
            native::write_line(&mut lines, record)?;
        }
        Ok(lines)
    };
    pipeline::in_order(blocks.iter(Parts::Whole), lines, |lines| Ok(out.write_all(&lines)?))?;
    Ok(out.flush()?)
}
