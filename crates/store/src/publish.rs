//! Makes an import visible, whole or not at all, in one transaction that only copies bytes.

use cascadeboard_model::Keyword;
use sqlx::AssertSqlSafe;

use crate::{
    BenchmarkRow, Entry, Error, LabelContent, Note, RunRow, ScoresKey, Spool, Store,
    block::Block,
    columns::to_json,
    connection::{
        SqlValue::{Bytes, Number, Text},
        WriteTransaction,
    },
};

/// Enough to make a statement's own cost small, and few enough to hold at once.
const BLOCKS_A_STATEMENT: usize = 8;

pub struct NewBenchmark {
    pub row: BenchmarkRow,
    /// Where its blocks start in the spool.
    pub first_block: usize,
    /// What follows from the version before.
    pub notes: Vec<Note>,
    pub labels: Vec<Entry<LabelContent>>,
}

pub struct NewRun {
    /// Its ordinal is set on publishing, unless it comes with a new version of its benchmark.
    pub row: RunRow,
    /// Where its blocks start in the spool.
    pub first_block: usize,
    /// Its scores under `raw`.
    pub scores: Vec<u8>,
    pub scorer_version: i64,
}

impl Store {
    /// Fails with [`Error::NameTaken`] if any name or slug is in use, whatever the content.
    pub async fn publish(&self, benchmark: Option<&NewBenchmark>, runs: &[NewRun], spool: &Spool) -> Result<(), Error> {
        let outcome = self.add_all(benchmark, runs, spool).await;
        if let Err(error) = &outcome {
            self.reclaim_space_after(error).await;
        }
        outcome
    }

    async fn add_all(&self, benchmark: Option<&NewBenchmark>, runs: &[NewRun], spool: &Spool) -> Result<(), Error> {
        let mut write = self.write().await?;
        if let Some(NewBenchmark { row, first_block, notes, labels }) = benchmark {
            write.add_benchmark(row).await?;
            write.add_blocks(&row.id, spool, *first_block, row.blocks).await?;
            for note in notes {
                write.add_note(note).await?;
            }
            for label in labels {
                write.put_entry(&row.id, &label.id, &label.created, Some(&label.content)).await?;
            }
        }
        let keeps_ordinals = benchmark.is_some_and(|benchmark| benchmark.row.revises.is_some());
        for NewRun { row, first_block, scores, scorer_version } in runs {
            write.add_run(row, keeps_ordinals).await?;
            write.add_blocks(&row.id, spool, *first_block, row.blocks).await?;
            let key =
                ScoresKey { benchmark: &row.benchmark, run: &row.id, profile: "raw", scorer_version: *scorer_version };
            write.put_scores(key, scores).await?;
        }
        write.commit().await
    }
}

impl WriteTransaction {
    async fn add_benchmark(&mut self, row: &BenchmarkRow) -> Result<(), Error> {
        let sql = "INSERT INTO benchmarks (id, slug, name, task, samples, blocks, about, provenance, created, revises)
                   VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT DO NOTHING";
        let values = [
            Text(&row.id),
            Text(&row.slug),
            Bytes(row.name.as_bytes()),
            Text(row.task.key()),
            Number(row.samples as i64),
            Number(row.blocks as i64),
            Text(&to_json(&row.about)?),
            Text(&to_json(&row.provenance)?),
            Text(&row.created),
            Text(row.revises.as_deref().unwrap_or_default()),
        ];
        match self.execute(sql, &values).await? {
            0 => Err(Error::NameTaken { kind: "benchmark", name: (*row.name).into() }),
            _ => Ok(()),
        }
    }

    async fn add_run(&mut self, row: &RunRow, keeps_ordinal: bool) -> Result<(), Error> {
        self.require_benchmark(&row.benchmark).await?;
        if self.run_named(&row.benchmark, &row.name).await?.is_some() {
            return Err(Error::NameTaken { kind: "run", name: (*row.name).into() });
        }
        let sql = "INSERT INTO runs (id, benchmark, ordinal, name, archived, blocks, about, provenance, created)
                   SELECT $1, $2, COALESCE(NULLIF($8, -1), MAX(ordinal) + 1, 0), $3, $9, $4, $5, $6, $7
                   FROM runs WHERE benchmark = $2";
        let values = [
            Text(&row.id),
            Text(&row.benchmark),
            Bytes(row.name.as_bytes()),
            Number(row.blocks as i64),
            Text(&to_json(&row.about)?),
            Text(&to_json(&row.provenance)?),
            Text(&row.created),
            Number(if keeps_ordinal { row.ordinal as i64 } else { -1 }),
            Number(row.archived.into()),
        ];
        self.execute(sql, &values).await.map(drop)
    }

    async fn add_blocks(&mut self, owner: &str, spool: &Spool, first: usize, count: usize) -> Result<(), Error> {
        for start in (0..count).step_by(BLOCKS_A_STATEMENT) {
            let positions = start..count.min(start + BLOCKS_A_STATEMENT);
            let blocks =
                positions.clone().map(|position| spool.block(first + position)).collect::<Result<Vec<_>, _>>()?;
            let (mut rows, mut values) = (Vec::new(), vec![Text(owner)]);
            for (position, Block { core, detail }) in positions.zip(&blocks) {
                rows.push(format!("($1, ${}, ${}, ${})", values.len() + 1, values.len() + 2, values.len() + 3));
                values.extend([Number(position as i64), Bytes(core), Bytes(detail)]);
            }
            let sql = format!("INSERT INTO blocks (owner, position, core, detail) VALUES {}", rows.join(", "));
            self.execute(AssertSqlSafe(sql), &values).await?;
        }
        Ok(())
    }
}
