//! The rows that describe benchmarks, runs and deletions, and their edits.

use cascadeboard_model::{
    Baseline, BenchmarkAbout, BenchmarkId, Keyword, Name, Provenance, RunAbout, RunId, RunKind, RunRef, Task,
};
use sqlx::FromRow;

use crate::{
    Error, ProfileRow, Store,
    columns::{Stored, to_json},
    connection::{
        SqlValue::{Bytes, Number, Text},
        WriteTransaction,
    },
};

#[derive(Debug, Clone, PartialEq, FromRow)]
pub struct BenchmarkRow {
    #[sqlx(try_from = "String")]
    pub id: BenchmarkId,
    pub slug: String,
    #[sqlx(try_from = "Stored<Name>")]
    pub name: Name,
    #[sqlx(try_from = "Stored<Task>")]
    pub task: Task,
    #[sqlx(try_from = "i64")]
    pub samples: usize,
    #[sqlx(try_from = "i64")]
    pub blocks: usize,
    #[sqlx(try_from = "Stored<BenchmarkAbout>")]
    pub about: BenchmarkAbout,
    #[sqlx(try_from = "Stored<Provenance>")]
    pub provenance: Provenance,
    pub created: String,
    /// The version before, which may have been deleted since.
    #[sqlx(try_from = "Stored<Option<BenchmarkId>>")]
    pub revises: Option<BenchmarkId>,
}

#[derive(Debug, Clone, PartialEq, FromRow)]
pub struct RunRow {
    #[sqlx(try_from = "String")]
    pub id: RunId,
    #[sqlx(try_from = "String")]
    pub benchmark: BenchmarkId,
    #[sqlx(try_from = "i64")]
    pub ordinal: usize,
    #[sqlx(try_from = "Stored<Name>")]
    pub name: Name,
    #[sqlx(try_from = "Stored<bool>")]
    pub archived: bool,
    #[sqlx(try_from = "i64")]
    pub blocks: usize,
    #[sqlx(try_from = "Stored<RunAbout>")]
    pub about: RunAbout,
    #[sqlx(try_from = "Stored<Provenance>")]
    pub provenance: Provenance,
    pub created: String,
}

impl RunRow {
    /// Stands for a reference line wherever a run is named. It is never stored.
    pub fn of_baseline(baseline: Baseline, benchmark: &BenchmarkRow) -> Self {
        let RunRef { id, name, .. } = baseline.into();
        Self {
            id,
            benchmark: benchmark.id.clone(),
            ordinal: 0,
            name: name.parse().expect("a reference line has a short name"),
            archived: false,
            blocks: 0,
            about: RunAbout::default(),
            provenance: Provenance::default(),
            created: benchmark.created.clone(),
        }
    }

    /// The reference line that it stands for.
    pub fn baseline(&self) -> Option<Baseline> {
        Baseline::ALL.iter().copied().find(|baseline| self.id == baseline.key())
    }
}

impl From<&RunRow> for RunRef {
    fn from(row: &RunRow) -> Self {
        Self {
            id: row.id.clone(),
            name: (*row.name).into(),
            archived: row.archived,
            kind: row.baseline().map_or(RunKind::Imported { ordinal: row.ordinal }, RunKind::Baseline),
        }
    }
}

#[derive(Debug, Clone, PartialEq, FromRow)]
pub struct Deletion {
    pub id: String,
    #[sqlx(rename = "slug", try_from = "String")]
    pub kind: Deleted,
    #[sqlx(try_from = "Stored<Name>")]
    pub name: Name,
    pub deleted: String,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Deleted {
    Benchmark { slug: String },
    Run,
}

impl From<String> for Deleted {
    /// From the column `slug`, which is empty for a run.
    fn from(slug: String) -> Self {
        if slug.is_empty() { Self::Run } else { Self::Benchmark { slug } }
    }
}

impl Deletion {
    /// Whether `key` was the id of what was deleted, or its slug.
    pub fn matches(&self, key: &str) -> bool {
        self.id == key || matches!(&self.kind, Deleted::Benchmark { slug } if slug == key)
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Catalog {
    /// The rows are at least as new as this.
    pub revision: i64,
    pub benchmarks: Vec<BenchmarkRow>,
    pub runs: Vec<RunRow>,
    pub profiles: Vec<ProfileRow>,
    pub deletions: Vec<Deletion>,
}

impl Store {
    pub async fn catalog(&self) -> Result<Catalog, Error> {
        Ok(Catalog {
            revision: self.revision().await?,
            // Runs before benchmarks, so that no run is seen without the benchmark published with it.
            runs: self.runs().await?,
            benchmarks: self.benchmarks().await?,
            profiles: self.profiles().await?,
            deletions: self.deletions().await?,
        })
    }

    async fn benchmarks(&self) -> Result<Vec<BenchmarkRow>, Error> {
        let sql = "SELECT id, slug, name, task, samples, blocks, about, provenance, created, revises
                   FROM benchmarks ORDER BY name";
        self.fetch(sql, &[]).await
    }

    async fn runs(&self) -> Result<Vec<RunRow>, Error> {
        let sql = "SELECT id, benchmark, ordinal, name, archived, blocks, about, provenance, created
                   FROM runs ORDER BY ordinal, id";
        self.fetch(sql, &[]).await
    }

    async fn deletions(&self) -> Result<Vec<Deletion>, Error> {
        self.fetch("SELECT id, slug, name, deleted FROM deletions ORDER BY deleted, id", &[]).await
    }

    /// Stores the name and the description as `edit` leaves them. It is given the row under the write lock, so that no
    /// other edit is lost.
    pub async fn edit_benchmark(&self, id: &BenchmarkId, edit: impl FnOnce(&mut BenchmarkRow)) -> Result<(), Error> {
        let mut write = self.write().await?;
        let sql = "SELECT id, slug, name, task, samples, blocks, about, provenance, created, revises
                   FROM benchmarks WHERE id = $1";
        let mut row: BenchmarkRow = write.fetch(sql, &[Text(id)]).await?.pop().ok_or(Error::Gone("benchmark"))?;
        edit(&mut row);
        if write.benchmark_named(&row.name).await?.is_some_and(|(id,)| id != *row.id) {
            return Err(Error::NameTaken { kind: "benchmark", name: (*row.name).into() });
        }
        let values = [Text(&row.id), Bytes(row.name.as_bytes()), Text(&to_json(&row.about)?)];
        write.execute("UPDATE benchmarks SET name = $2, about = $3 WHERE id = $1", &values).await?;
        write.commit().await
    }

    /// As [`Self::edit_benchmark`], and stores whether the run is archived too.
    pub async fn edit_run(&self, id: &RunId, edit: impl FnOnce(&mut RunRow)) -> Result<(), Error> {
        let mut write = self.write().await?;
        write.edit_run(id, edit).await?;
        write.commit().await
    }

    /// As [`Self::edit_run`], for all of them or none.
    pub async fn edit_runs(&self, ids: &[RunId], edit: impl Fn(&mut RunRow)) -> Result<(), Error> {
        let mut write = self.write().await?;
        for id in ids {
            write.edit_run(id, &edit).await?;
        }
        write.commit().await
    }

    /// Deletes the runs with their notes, all or none.
    pub async fn delete_runs(&self, ids: &[RunId], now: &str) -> Result<(), Error> {
        let mut write = self.write().await?;
        for id in ids {
            write.delete_run(id, now).await?;
        }
        write.commit().await
    }

    /// Deletes the benchmark with its runs, notes, labels, saved views and reviews.
    pub async fn delete_benchmark(&self, id: &BenchmarkId, now: &str) -> Result<(), Error> {
        let mut write = self.write().await?;
        let runs: Vec<(String,)> = write.fetch("SELECT id FROM runs WHERE benchmark = $1", &[Text(id)]).await?;
        for (run,) in runs {
            write.delete_run(&run, now).await?;
        }
        let record =
            "INSERT INTO deletions (id, slug, name, deleted) SELECT id, slug, name, $2 FROM benchmarks WHERE id = $1";
        write.execute(record, &[Text(id), Text(now)]).await?;
        for sql in [
            // The versions on either side of it stay joined.
            "UPDATE benchmarks SET revises = (SELECT revises FROM benchmarks WHERE id = $1) WHERE revises = $1",
            "DELETE FROM notes WHERE benchmark = $1",
            "DELETE FROM labels WHERE benchmark = $1",
            "DELETE FROM saved_views WHERE benchmark = $1",
            "DELETE FROM reviews WHERE benchmark = $1",
            "DELETE FROM scores WHERE benchmark = $1",
            "DELETE FROM blocks WHERE owner = $1",
            "DELETE FROM benchmarks WHERE id = $1",
        ] {
            write.execute(sql, &[Text(id)]).await?;
        }
        write.commit().await
    }
}

impl WriteTransaction {
    pub(crate) async fn benchmark_named(&mut self, name: &Name) -> Result<Option<(String,)>, Error> {
        let sql = "SELECT id FROM benchmarks WHERE name = $1";
        Ok(self.fetch(sql, &[Bytes(name.as_bytes())]).await?.pop())
    }

    pub(crate) async fn run_named(&mut self, benchmark: &str, name: &Name) -> Result<Option<(String,)>, Error> {
        let sql = "SELECT id FROM runs WHERE benchmark = $1 AND name = $2";
        Ok(self.fetch(sql, &[Text(benchmark), Bytes(name.as_bytes())]).await?.pop())
    }

    async fn edit_run(&mut self, id: &RunId, edit: impl FnOnce(&mut RunRow)) -> Result<(), Error> {
        let sql = "SELECT id, benchmark, ordinal, name, archived, blocks, about, provenance, created
                   FROM runs WHERE id = $1";
        let mut row: RunRow = self.fetch(sql, &[Text(id)]).await?.pop().ok_or(Error::Gone("run"))?;
        edit(&mut row);
        if self.run_named(&row.benchmark, &row.name).await?.is_some_and(|(id,)| id != *row.id) {
            return Err(Error::NameTaken { kind: "run", name: (*row.name).into() });
        }
        let values =
            [Text(&row.id), Bytes(row.name.as_bytes()), Text(&to_json(&row.about)?), Number(row.archived.into())];
        self.execute("UPDATE runs SET name = $2, about = $3, archived = $4 WHERE id = $1", &values).await?;
        Ok(())
    }

    async fn delete_run(&mut self, id: &str, now: &str) -> Result<(), Error> {
        let record = "INSERT INTO deletions (id, slug, name, deleted) SELECT id, '', name, $2 FROM runs WHERE id = $1";
        self.execute(record, &[Text(id), Text(now)]).await?;
        for sql in [
            "DELETE FROM notes WHERE run = $1",
            "DELETE FROM scores WHERE benchmark = (SELECT benchmark FROM runs WHERE id = $1) AND run = $1",
            "DELETE FROM blocks WHERE owner = $1",
            "DELETE FROM runs WHERE id = $1",
        ] {
            self.execute(sql, &[Text(id)]).await?;
        }
        Ok(())
    }
}
