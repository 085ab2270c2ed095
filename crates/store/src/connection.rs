//! Runs one SQL text on either database.

use std::sync::Arc;

use sqlx::{FromRow, PgPool, Postgres, SqlSafeStr, Sqlite, SqlitePool, postgres::PgRow, sqlite::SqliteRow};
use tokio::sync::{Mutex, OwnedMutexGuard};

use crate::Error;

/// A writer that stalls, as a suspended process does, loses the lock before those that wait for it give up.
const BEGIN_ON_POSTGRES: &str =
    "BEGIN; SET LOCAL lock_timeout = '120s'; SET LOCAL idle_in_transaction_session_timeout = '30s'";

#[derive(Debug, Clone)]
pub struct Store {
    pub(crate) pool: Pool,
    /// This process's writers queue here, where they hold no connection that a reader needs.
    turn_to_write: Arc<Mutex<()>>,
}

#[derive(Debug, Clone)]
pub(crate) enum Pool {
    Sqlite(SqlitePool),
    Postgres(PgPool),
}

/// Holds the database's one write lock. Dropping it rolls back.
pub(crate) struct WriteTransaction {
    transaction: Transaction,
    _turn: OwnedMutexGuard<()>,
}

enum Transaction {
    Sqlite(sqlx::Transaction<'static, Sqlite>),
    Postgres(sqlx::Transaction<'static, Postgres>),
}

#[derive(Clone, Copy)]
pub(crate) enum SqlValue<'a> {
    Text(&'a str),
    Number(i64),
    Bytes(&'a [u8]),
}

pub(crate) trait FromAnyRow: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send + Unpin {}
impl<T: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send + Unpin> FromAnyRow for T {}

macro_rules! bound {
    ($query:expr, $values:expr) => {
        $values.iter().fold($query, |query, value| match *value {
            SqlValue::Text(text) => query.bind(text),
            SqlValue::Number(number) => query.bind(number),
            SqlValue::Bytes(bytes) => query.bind(bytes),
        })
    };
}

impl Store {
    pub(crate) fn on(pool: Pool) -> Self {
        Self { pool, turn_to_write: Arc::default() }
    }

    pub(crate) async fn fetch<T: FromAnyRow>(
        &self,
        sql: impl SqlSafeStr,
        values: &[SqlValue<'_>],
    ) -> Result<Vec<T>, Error> {
        Ok(match &self.pool {
            Pool::Sqlite(pool) => bound!(sqlx::query_as(sql), values).fetch_all(pool).await?,
            Pool::Postgres(pool) => bound!(sqlx::query_as(sql), values).fetch_all(pool).await?,
        })
    }

    /// Begins a write that raises the revision, so that other processes reload the catalog.
    pub(crate) async fn write(&self) -> Result<WriteTransaction, Error> {
        self.begin(1).await
    }

    /// Begins a write that changes nothing in the catalog.
    pub(crate) async fn write_quietly(&self) -> Result<WriteTransaction, Error> {
        self.begin(0).await
    }

    async fn begin(&self, raise: i64) -> Result<WriteTransaction, Error> {
        let turn = self.turn_to_write.clone().lock_owned().await;
        let transaction = match &self.pool {
            Pool::Sqlite(pool) => Transaction::Sqlite(pool.begin_with("BEGIN IMMEDIATE").await?),
            Pool::Postgres(pool) => Transaction::Postgres(pool.begin_with(BEGIN_ON_POSTGRES).await?),
        };
        let mut write = WriteTransaction { transaction, _turn: turn };
        // On PostgreSQL this row's lock serialises writers.
        write.execute("UPDATE cascadeboard SET revision = revision + $1", &[SqlValue::Number(raise)]).await?;
        Ok(write)
    }

    /// Rises with every change to the catalog.
    pub async fn revision(&self) -> Result<i64, Error> {
        let rows: Vec<(i64,)> = self.fetch("SELECT revision FROM cascadeboard", &[]).await?;
        rows.first().map(|row| row.0).ok_or_else(|| Error::damaged("the revision is missing"))
    }

    /// A write that filled the disk was rolled back, but SQLite's write-ahead log keeps its size until it is truncated.
    pub(crate) async fn reclaim_space_after(&self, error: &Error) {
        if let (Pool::Sqlite(pool), true) = (&self.pool, error.is_full_disk())
            && let Ok(connection) = pool.acquire().await
        {
            // The write's own error is the one to report, and a long reader is not worth waiting for.
            let cut = "PRAGMA busy_timeout = 2000; PRAGMA wal_checkpoint(TRUNCATE)";
            _ = sqlx::query(cut).execute(&mut connection.detach()).await;
        }
    }

    /// Waits for the connections to close, at which SQLite checkpoints its write-ahead log.
    pub async fn close(&self) {
        match &self.pool {
            Pool::Sqlite(pool) => pool.close().await,
            Pool::Postgres(pool) => pool.close().await,
        }
    }
}

impl WriteTransaction {
    pub(crate) async fn fetch<T: FromAnyRow>(
        &mut self,
        sql: impl SqlSafeStr,
        values: &[SqlValue<'_>],
    ) -> Result<Vec<T>, Error> {
        Ok(match &mut self.transaction {
            Transaction::Sqlite(write) => bound!(sqlx::query_as(sql), values).fetch_all(&mut **write).await?,
            Transaction::Postgres(write) => bound!(sqlx::query_as(sql), values).fetch_all(&mut **write).await?,
        })
    }

    /// Returns the number of rows changed.
    pub(crate) async fn execute(&mut self, sql: impl SqlSafeStr, values: &[SqlValue<'_>]) -> Result<u64, Error> {
        Ok(match &mut self.transaction {
            Transaction::Sqlite(write) => bound!(sqlx::query(sql), values).execute(&mut **write).await?.rows_affected(),
            Transaction::Postgres(write) => {
                bound!(sqlx::query(sql), values).execute(&mut **write).await?.rows_affected()
            }
        })
    }

    /// Fails with [`Error::Gone`] unless `sql` finds a row for `id`.
    pub(crate) async fn require(&mut self, kind: &'static str, sql: &'static str, id: &str) -> Result<(), Error> {
        let rows: Vec<(String,)> = self.fetch(sql, &[SqlValue::Text(id)]).await?;
        if rows.is_empty() { Err(Error::Gone(kind)) } else { Ok(()) }
    }

    pub(crate) async fn require_benchmark(&mut self, id: &str) -> Result<(), Error> {
        self.require("benchmark", "SELECT id FROM benchmarks WHERE id = $1", id).await
    }

    pub(crate) async fn commit(self) -> Result<(), Error> {
        match self.transaction {
            Transaction::Sqlite(write) => write.commit().await?,
            Transaction::Postgres(write) => write.commit().await?,
        }
        Ok(())
    }
}
