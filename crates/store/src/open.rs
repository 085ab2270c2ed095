//! Opens a database, making or migrating it, and refuses one that is not ours to change.

use std::time::Duration;

use sqlx::{
    SqlitePool,
    migrate::Migrator,
    sqlite::{SqliteConnectOptions, SqlitePoolOptions, SqliteSynchronous},
};

use crate::{Error, Store, connection::Pool, postgres};

static SQLITE_MIGRATIONS: Migrator = sqlx::migrate!("../../migrations/sqlite");
static POSTGRES_MIGRATIONS: Migrator = sqlx::migrate!("../../migrations/postgres");

/// Any program that uses sqlx has a table of this name.
const MIGRATIONS_TABLE: &str = "_sqlx_migrations";

/// A writer waits this long for its turn. Publishing holds the lock for about a second a gigabyte of input.
const WRITE_WAIT: Duration = Duration::from_secs(600);

pub(crate) fn known_schema() -> i64 {
    SQLITE_MIGRATIONS.iter().map(|migration| migration.version).max().unwrap_or_default()
}

impl Store {
    /// `database` is a `postgres://` URL or the path of a SQLite file.
    pub async fn open(database: &str) -> Result<Self, Error> {
        let (pool, place) = if database.starts_with("postgres://") || database.starts_with("postgresql://") {
            postgres::connect(database).await?
        } else {
            connect_sqlite(database).await?
        };
        let store = Self::on(pool);
        match store.prepare(&place).await {
            Ok(()) => Ok(store),
            Err(error) => {
                store.close().await;
                Err(if sqlite_code(&error) == Some(NOT_A_DATABASE) { Error::Foreign { place } } else { error })
            }
        }
    }

    async fn prepare(&self, place: &str) -> Result<(), Error> {
        let found = self.schema_version(place).await?;
        let known = known_schema();
        if found > known {
            return Err(Error::Newer { place: place.into(), found, known });
        }
        match &self.pool {
            Pool::Sqlite(pool) => {
                use_write_ahead_log(pool).await?;
                if found < known {
                    // sqlx takes no lock on SQLite, so two first uses at once would both migrate.
                    let mut write = pool.begin_with("BEGIN IMMEDIATE").await?;
                    SQLITE_MIGRATIONS.run_direct(None, &mut *write, false).await?;
                    write.commit().await?;
                }
            }
            Pool::Postgres(pool) if found < known => POSTGRES_MIGRATIONS.run(pool).await?,
            Pool::Postgres(_) => {}
        }
        Ok(())
    }

    /// 0 for an empty database.
    async fn schema_version(&self, place: &str) -> Result<i64, Error> {
        let tables = self.tables().await?;
        let versions: Vec<(i64,)> = if tables.iter().any(|table| table == MIGRATIONS_TABLE) {
            self.fetch("SELECT version FROM _sqlx_migrations", &[]).await?
        } else {
            Vec::new()
        };
        match versions.into_iter().map(|row| row.0).max() {
            None if tables.iter().all(|table| table == MIGRATIONS_TABLE) => Ok(0),
            // Listed again, since another process may have just made them.
            Some(version) if self.tables().await?.iter().any(|table| table == "cascadeboard") => Ok(version),
            _ => Err(Error::Foreign { place: place.into() }),
        }
    }

    async fn tables(&self) -> Result<Vec<String>, Error> {
        let sql = match self.pool {
            Pool::Sqlite(_) => "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')",
            Pool::Postgres(_) => "SELECT CAST(tablename AS TEXT) FROM pg_tables WHERE schemaname = current_schema()",
        };
        Ok(self.fetch(sql, &[]).await?.into_iter().map(|(name,)| name).collect())
    }
}

async fn connect_sqlite(path: &str) -> Result<(Pool, String), Error> {
    let place = cascadeboard_model::quoted(path);
    if path.contains("://") || path.is_empty() {
        // The text may hold a password, so it is not repeated.
        let cause = "it is neither the path of a SQLite file nor a postgres:// URL".into();
        return Err(Error::Open { place: "that was given".into(), cause });
    }
    // SQLite would take a file of one byte for an empty one, and overwrite it.
    if std::fs::metadata(path).is_ok_and(|file| file.len() == 1) {
        return Err(Error::Foreign { place });
    }
    let options = SqliteConnectOptions::new()
        .filename(path)
        .create_if_missing(true)
        .busy_timeout(WRITE_WAIT)
        .synchronous(SqliteSynchronous::Full)
        // Blocks are tens of kilobytes each, and larger pages write them with fewer calls.
        .page_size(16_384)
        .pragma("journal_size_limit", "16777216");
    let pool = SqlitePoolOptions::new().max_connections(64).acquire_timeout(WRITE_WAIT).test_before_acquire(false);
    match pool.connect_with(options).await.map_err(Error::from) {
        Ok(pool) => Ok((Pool::Sqlite(pool), place)),
        Err(error) if sqlite_code(&error) == Some(NOT_A_DATABASE) => Err(Error::Foreign { place }),
        Err(Error::Database(sqlx::Error::Database(cause))) => Err(Error::Open { place, cause: cause.message().into() }),
        Err(error) => Err(error),
    }
}

const BUSY: i32 = 5;
const NOT_A_DATABASE: i32 = 26;

fn sqlite_code(error: &Error) -> Option<i32> {
    let Error::Database(sqlx::Error::Database(error)) = error else { return None };
    error.try_downcast_ref::<sqlx::sqlite::SqliteError>()?;
    error.code()?.parse::<i32>().ok().map(|extended| extended & 0xff)
}

/// WAL mode persists in the file. SQLite does not wait for other processes when switching to it, so this retries.
async fn use_write_ahead_log(pool: &SqlitePool) -> Result<(), Error> {
    let mut tries = 0;
    loop {
        match sqlx::query("PRAGMA journal_mode = WAL").execute(pool).await.map_err(Error::from) {
            Err(error) if sqlite_code(&error) == Some(BUSY) && tries < 500 => tries += 1,
            outcome => return outcome.map(drop),
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}
