//! Writes a backup of one moment, while others go on writing.

use std::io::Write;

use futures_util::{StreamExt, stream::BoxStream};
use sqlx::{AssertSqlSafe, Postgres, Row, Sqlite, Transaction};
use tokio::runtime::Handle;

use super::{
    BackupError,
    file::{Cell, Writer},
    tables::{ColumnType, TABLES, Table, column_list},
};
use crate::{Error, Store, connection::Pool};

/// The database as it was when this was made.
pub struct Snapshot(ReadTransaction);

enum ReadTransaction {
    Sqlite(Transaction<'static, Sqlite>),
    Postgres(Transaction<'static, Postgres>),
}

impl Store {
    pub async fn snapshot(&self) -> Result<Snapshot, Error> {
        // On both databases it is a transaction's first read that fixes what it sees.
        let first_read = "SELECT revision FROM cascadeboard";
        Ok(Snapshot(match &self.pool {
            Pool::Sqlite(pool) => {
                let mut read = pool.begin().await?;
                sqlx::query(first_read).fetch_all(&mut *read).await?;
                ReadTransaction::Sqlite(read)
            }
            Pool::Postgres(pool) => {
                let mut read = pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await?;
                sqlx::query(first_read).fetch_all(&mut *read).await?;
                ReadTransaction::Postgres(read)
            }
        }))
    }
}

impl Snapshot {
    /// Blocks, and calls `out` from outside the runtime, so that it may block too.
    pub fn write_backup(self, runtime: &Handle, out: impl Write) -> Result<(), BackupError> {
        // Declared first, since dropping the transaction needs a runtime.
        let _runtime = runtime.enter();
        let mut reading = self.0;
        let mut writer = Writer::new(out).map_err(BackupError::Output)?;
        for table in TABLES {
            writer.table(table).map_err(BackupError::Output)?;
            let mut rows = reading.rows(table);
            while let Some(cells) = runtime.block_on(rows.next()) {
                writer.row(&cells?).map_err(BackupError::Output)?;
            }
        }
        writer.finish().map_err(BackupError::Output)
    }
}

impl ReadTransaction {
    fn rows(&mut self, table: &'static Table) -> BoxStream<'_, sqlx::Result<Vec<Cell>>> {
        let sql = AssertSqlSafe(format!("SELECT {} FROM {}", column_list(table.columns), table.name));
        macro_rules! rows_of {
            ($read:expr) => {
                Box::pin(sqlx::query(sql).fetch(&mut **$read).map(|row| {
                    let row = row?;
                    let cells = table.columns.iter().enumerate().map(|(index, (_, kind))| match kind {
                        ColumnType::Text => row.try_get(index).map(Cell::Text),
                        ColumnType::Number => row.try_get(index).map(Cell::Number),
                        ColumnType::Bytes => row.try_get(index).map(Cell::Bytes),
                    });
                    cells.collect()
                }))
            };
        }
        match self {
            Self::Sqlite(read) => rows_of!(read),
            Self::Postgres(read) => rows_of!(read),
        }
    }
}
