//! Fills an empty database from a backup, wholly or not at all.

use std::io::{Read, Seek};

use sqlx::{AssertSqlSafe, error::ErrorKind};

use super::{
    BackupError, Inspection, TABLES,
    file::{BackupRow, Cell, Reader},
    tables::column_list,
    verify,
};
use crate::{Error, Store, connection::WriteTransaction};

/// Whoever restores through a server holds a token of its own, so this table need not be empty.
const MERGED: &str = "tokens";

impl Store {
    /// Reading `backup` blocks. A token that is there already stays as it is.
    pub async fn restore(&self, mut backup: impl Read + Seek) -> Result<Inspection, BackupError> {
        // The checksum comes last, and damage should be reported as that, before any lock is taken.
        let inspection = verify(&mut backup)?;
        backup.rewind().map_err(BackupError::damaged)?;
        let outcome = self.fill(Reader::new(backup)?).await;
        if let Err(BackupError::Store(error)) = &outcome {
            self.reclaim_space_after(error).await;
        }
        outcome.map(|()| inspection)
    }

    async fn fill(&self, mut reader: Reader<impl Read>) -> Result<(), BackupError> {
        let mut write = self.write().await?;
        for table in TABLES.iter().filter(|table| table.name != MERGED) {
            let sql = AssertSqlSafe(format!("SELECT {} FROM {} LIMIT 1", table.columns[0].0, table.name));
            if !write.fetch::<(String,)>(sql, &[]).await?.is_empty() {
                return Err(BackupError::NotEmpty(table.name));
            }
        }
        while let Some(row) = reader.row()? {
            write.insert(&row).await?;
        }
        Ok(write.commit().await?)
    }
}

impl WriteTransaction {
    async fn insert(&mut self, BackupRow { table, columns, cells }: &BackupRow<'_>) -> Result<(), BackupError> {
        let places: Vec<_> = (1..=cells.len()).map(|place| format!("${place}")).collect();
        let on_conflict = if *table == MERGED { " ON CONFLICT DO NOTHING" } else { "" };
        let sql = format!("INSERT INTO {table} ({}) VALUES ({}){on_conflict}", column_list(columns), places.join(", "));
        match self.execute(AssertSqlSafe(sql), &cells.iter().map(Cell::value).collect::<Vec<_>>()).await {
            Err(Error::Database(sqlx::Error::Database(broken))) if broken.kind() != ErrorKind::Other => {
                Err(BackupError::damaged(broken.message()))
            }
            outcome => Ok(outcome.map(drop)?),
        }
    }
}
