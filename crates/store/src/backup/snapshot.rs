//! Inspects and backs up the database as of one moment, while others go on writing.

use std::io::Write;

use futures_util::{StreamExt, stream::BoxStream};
use sqlx::{AssertSqlSafe, Postgres, Row, Sqlite, Transaction};
use tokio::runtime::Handle;

use super::{
    BackupError, Inspection,
    file::{BackupRow, Cell, Writer},
    tables::{ColumnType, TABLES, Table, column_list},
};
use crate::{Error, Store, connection::Pool, error::is_corruption};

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

/// These block, and call `out` from outside the runtime, so that it may block too. Drop a snapshot inside the runtime.
impl Snapshot {
    /// Reads every row and block.
    pub fn inspect(&mut self, runtime: &Handle) -> Result<Inspection, BackupError> {
        let mut inspection = Inspection::default();
        for table in TABLES {
            // Blocks are read by owner, so that a page that the database cannot read costs only its owner.
            let is_blocks = table.name == "blocks";
            let owners = if is_blocks { inspection.owners().into_iter().map(Some).collect() } else { vec![None] };
            for owner in owners {
                let add = |row: BackupRow| {
                    inspection.add(&row);
                    Ok(())
                };
                match (self.read(runtime, table, owner.as_deref(), add)?, owner) {
                    (Some(cause), Some(owner)) => {
                        inspection.lose_blocks(&owner, format!("a block cannot be read: {cause}"))
                    }
                    (Some(cause), None) => inspection.report(format!("some of the {}", table.name), cause),
                    (None, _) => {}
                }
            }
        }
        if let ReadTransaction::Sqlite(read) = &mut self.0 {
            let verdict = runtime.block_on(sqlx::query_scalar("PRAGMA quick_check(1)").fetch_one(&mut **read));
            let verdict: String =
                verdict.or_else(|error| if is_corruption(&error) { Ok(error.to_string()) } else { Err(error) })?;
            if verdict != "ok" {
                inspection.report("the structure of the SQLite file".into(), verdict.replace('\n', " "));
            }
        }
        Ok(inspection)
    }

    /// Writes all that `inspection`, which is of this snapshot, found sound.
    pub fn write_backup(
        &mut self,
        runtime: &Handle,
        inspection: &Inspection,
        out: impl Write,
    ) -> Result<(), BackupError> {
        let (mut writer, sound) = (Writer::new(out).map_err(BackupError::Output)?, inspection.sound_owners());
        for table in TABLES {
            writer.table(table).map_err(BackupError::Output)?;
            let mut write = |row: BackupRow| writer.row(&row.cells).map_err(BackupError::Output);
            if table.name == "blocks" {
                for owner in &sound {
                    if let Some(cause) = self.read(runtime, table, Some(owner), &mut write)? {
                        return Err(Error::damaged(cause).into());
                    }
                }
            } else {
                self.read(
                    runtime,
                    table,
                    None,
                    |row| if inspection.can_keep(&row, &sound) { write(row) } else { Ok(()) },
                )?;
            }
        }
        writer.finish().map_err(BackupError::Output)
    }

    /// Gives `take` the rows that can be read, and returns why any others cannot.
    fn read(
        &mut self,
        runtime: &Handle,
        table: &'static Table,
        owner: Option<&str>,
        mut take: impl FnMut(BackupRow) -> Result<(), BackupError>,
    ) -> Result<Option<String>, BackupError> {
        // On PostgreSQL an error would otherwise end the transaction.
        runtime.block_on(self.0.execute("SAVEPOINT reading"))?;
        let (mut rows, mut fault) = (self.0.rows(table, owner), None);
        while let Some(cells) = runtime.block_on(rows.next()) {
            match cells {
                Ok(cells) => take(BackupRow { table: table.name, columns: table.columns, cells })?,
                Err(error @ sqlx::Error::ColumnDecode { .. }) => fault = Some(error.to_string()),
                Err(error) if is_corruption(&error) => {
                    fault =
                        Some(error.as_database_error().map_or_else(|| error.to_string(), |said| said.message().into()));
                    break;
                }
                Err(error) => return Err(error.into()),
            }
        }
        drop(rows);
        runtime.block_on(self.0.execute("ROLLBACK TO reading; RELEASE reading"))?;
        Ok(fault)
    }
}

impl ReadTransaction {
    async fn execute(&mut self, sql: &'static str) -> sqlx::Result<()> {
        match self {
            Self::Sqlite(read) => sqlx::raw_sql(sql).execute(&mut **read).await.map(drop),
            Self::Postgres(read) => sqlx::raw_sql(sql).execute(&mut **read).await.map(drop),
        }
    }

    fn rows(&mut self, table: &'static Table, owner: Option<&str>) -> BoxStream<'_, sqlx::Result<Vec<Cell>>> {
        let condition = if owner.is_some() { " WHERE owner = $1" } else { "" };
        let sql = AssertSqlSafe(format!("SELECT {} FROM {}{condition}", column_list(table.columns), table.name));
        macro_rules! rows_of {
            ($read:expr) => {{
                let query = owner.into_iter().fold(sqlx::query(sql), |query, owner| query.bind(owner.to_owned()));
                Box::pin(query.fetch(&mut **$read).map(|row| {
                    let row = row?;
                    let cells = table.columns.iter().enumerate().map(|(index, (_, kind))| match kind {
                        ColumnType::Text => row.try_get(index).map(Cell::Text),
                        ColumnType::Number => row.try_get(index).map(Cell::Number),
                        ColumnType::Bytes => row.try_get(index).map(Cell::Bytes),
                    });
                    cells.collect()
                }))
            }};
        }
        match self {
            Self::Sqlite(read) => rows_of!(read),
            Self::Postgres(read) => rows_of!(read),
        }
    }
}
