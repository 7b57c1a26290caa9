//! One interface over both databases: connections and transactions.

pub mod dump;
mod migrations;
mod packed;
mod pooler;
mod query;
mod sqlite_file;
mod value;

use std::ops::{Deref, DerefMut};
use std::path::PathBuf;
use std::time::Duration;

pub use migrations::{SCHEMA_VERSION, SchemaChange, Upgrade};
pub(super) use query::{Query, ROWS_AT_ONCE, Row, insert_rows, params, sql, with_rows};
pub use sqlite_file::upgrade_copies;
use sqlx::migrate::MigrateError;
use sqlx::pool::{PoolConnection, PoolOptions};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sqlx::{Database, Executor, PgPool, Postgres, Sqlite, SqlitePool, Transaction};
pub(super) use value::ToParam;

use super::Result;

/// How long to wait for a connection, or for another process's write.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub enum Location {
    Sqlite(PathBuf),
    /// A URL, which may hold a password.
    Postgres(String),
}

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("cannot open the database: {0}")]
    Database(sqlx::Error),
    #[error(
        "the database URL leads to a connection pooler, such as PgBouncer, which Tacit cannot work through; give PostgreSQL’s own address"
    )]
    Pooler,
    #[error("the database was made by a newer release of Tacit, and is left untouched")]
    Newer,
    #[error("cannot copy the database before upgrading it, so it is left untouched: {0}")]
    Copy(sqlx::Error),
    #[error("cannot bring the database up to date, so it is left untouched: {0}")]
    Migrate(MigrateError),
}

// These are not derived, because `#[from]` would have a command print each cause twice.
impl From<sqlx::Error> for OpenError {
    fn from(cause: sqlx::Error) -> Self {
        Self::Database(cause)
    }
}

impl From<MigrateError> for OpenError {
    fn from(cause: MigrateError) -> Self {
        Self::Migrate(cause)
    }
}

#[derive(Clone, Debug)]
pub enum Db {
    /// SQLite takes one writer at a time, so writers queue here and not on its lock.
    Sqlite {
        writer: SqlitePool,
        readers: SqlitePool,
    },
    /// Writers may wait for a study's lock, and must not take the connections of everyone else.
    Postgres { writers: PgPool, readers: PgPool },
}

impl Db {
    pub async fn open(location: &Location) -> Result<(Self, Option<Upgrade>), OpenError> {
        let db = Self::connect(location).await?;
        // Most starts end here, without waiting for another process's write.
        if db.is_up_to_date(migrations::SCRIPTS).await? {
            return Ok((db, None));
        }
        let upgrade = db.migrate(migrations::SCRIPTS).await?;
        // A SQLite connection that has seen the old schema would take `SELECT *` for the old columns.
        db.close().await;
        Ok((Self::connect(location).await?, upgrade))
    }

    async fn connect(location: &Location) -> Result<Self, OpenError> {
        Ok(match location {
            Location::Sqlite(path) => {
                // If it exists already, or cannot be made, opening it below says what matters.
                sqlite_file::create_private(path).ok();
                let options = SqliteConnectOptions::new()
                    .filename(path)
                    .busy_timeout(PATIENCE)
                    .row_buffer_size(2 * query::MANY_ROWS);
                // What was acknowledged is on disk.
                let writing = (options.clone().create_if_missing(true))
                    .journal_mode(SqliteJournalMode::Wal)
                    .synchronous(SqliteSynchronous::Full)
                    // What was erased is gone from the file too.
                    .pragma("secure_delete", "ON");
                let pool = |size| pool(size).test_before_acquire(false);
                Self::Sqlite {
                    writer: pool(1).connect_with(writing).await?,
                    readers: pool(8).connect_lazy_with(options.read_only(true)),
                }
            }
            Location::Postgres(url) => {
                pooler::require_direct(url).await?;
                let writers = pool::<Postgres>(8).after_connect(|connection, _| {
                    let limit = format!("SET lock_timeout = {}", PATIENCE.as_millis());
                    Box::pin(async move {
                        connection
                            .execute(sqlx::AssertSqlSafe(limit))
                            .await
                            .map(drop)
                    })
                });
                Self::Postgres {
                    writers: writers.connect_lazy(url)?,
                    readers: pool(8).connect_lazy(url)?,
                }
            }
        })
    }

    pub async fn read(&self) -> Result<Conn> {
        Ok(match self {
            Self::Sqlite { readers, .. } => Conn::Sqlite(Handle::Plain(readers.acquire().await?)),
            Self::Postgres { readers, .. } => {
                Conn::Postgres(Handle::Plain(readers.acquire().await?))
            }
        })
    }

    /// A connection whose queries all see the same moment.
    pub async fn snapshot(&self) -> Result<Conn> {
        Ok(match self {
            Self::Sqlite { readers, .. } => Conn::Sqlite(Handle::Within(readers.begin().await?)),
            Self::Postgres { readers, .. } => {
                let begin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
                Conn::Postgres(Handle::Within(readers.begin_with(begin).await?))
            }
        })
    }

    pub async fn write(&self) -> Result<Tx> {
        Ok(Tx(match self {
            // A command may be writing from another process, so take the lock before reading.
            Self::Sqlite { writer, .. } => {
                Conn::Sqlite(Handle::Within(writer.begin_with("BEGIN IMMEDIATE").await?))
            }
            Self::Postgres { writers, .. } => {
                Conn::Postgres(Handle::Within(writers.begin().await?))
            }
        }))
    }

    /// For a transaction that skips locked rows. It need not queue behind those that wait for one.
    pub async fn write_skipping(&self) -> Result<Tx> {
        match self {
            Self::Sqlite { .. } => self.write().await,
            Self::Postgres { readers, .. } => {
                Ok(Tx(Conn::Postgres(Handle::Within(readers.begin().await?))))
            }
        }
    }

    /// Empties SQLite's log, in which erased rows would linger. A long read can put that off.
    pub async fn flush_log(&self) -> Result<()> {
        if let Self::Sqlite { writer, .. } = self {
            // Without waiting for readers, since workers' saves would wait too.
            let wait = PATIENCE.as_millis();
            let checkpoint = format!(
                "PRAGMA busy_timeout = 200; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA busy_timeout = {wait}"
            );
            sqlx::raw_sql(sqlx::AssertSqlSafe(checkpoint))
                .execute(writer)
                .await?;
        }
        Ok(())
    }

    /// The first fault that SQLite finds in its file. PostgreSQL looks after its own.
    pub async fn damage(&self) -> Result<Option<String>> {
        let Self::Sqlite { .. } = self else {
            return Ok(None);
        };
        let finding: String = sql!("PRAGMA quick_check(1)")
            .value(&mut self.read().await?)
            .await?;
        Ok(Some(finding).filter(|finding| finding != "ok"))
    }

    /// Changes nothing.
    pub async fn try_writing(&self) -> Result<()> {
        let mut tx = self.write().await?;
        sql!("UPDATE _sqlx_migrations SET success = success")
            .run(&mut tx)
            .await
            .map(drop)
    }

    pub async fn close(&self) {
        match self {
            // The writer goes last, so that it folds the log back into the database file.
            Self::Sqlite { writer, readers } => {
                // A change of the schema closes its connection, so there may be none at present.
                let last = writer.acquire().await;
                readers.close().await;
                drop(last);
                writer.close().await;
            }
            Self::Postgres { writers, readers } => {
                readers.close().await;
                writers.close().await;
            }
        }
    }
}

fn pool<DB: Database>(size: u32) -> PoolOptions<DB> {
    PoolOptions::new()
        .max_connections(size)
        .acquire_timeout(PATIENCE)
}

pub enum Conn {
    Sqlite(Handle<Sqlite>),
    Postgres(Handle<Postgres>),
}

impl Conn {
    /// SQLite's `LIKE` ignores the case of ASCII letters.
    pub(super) fn like_in_any_case(&self) -> &'static str {
        match self {
            Self::Sqlite(_) => "LIKE",
            Self::Postgres(_) => "ILIKE",
        }
    }
}

pub enum Handle<DB: Database> {
    Plain(PoolConnection<DB>),
    Within(Transaction<'static, DB>),
}

impl<DB: Database> Handle<DB> {
    fn connection(&mut self) -> &mut DB::Connection {
        match self {
            Self::Plain(connection) => connection,
            Self::Within(transaction) => transaction,
        }
    }

    async fn commit(self) -> Result<()> {
        match self {
            Self::Plain(_) => Ok(()),
            Self::Within(transaction) => transaction.commit().await,
        }
    }
}

/// A write transaction. Dropping it rolls it back.
pub struct Tx(Conn);

impl Tx {
    pub async fn commit(self) -> Result<()> {
        match self.0 {
            Conn::Sqlite(handle) => handle.commit().await,
            Conn::Postgres(handle) => handle.commit().await,
        }
    }

    /// Ends a `SELECT` so that it locks its rows. SQLite's one writer needs no lock.
    pub(super) fn locking(&self) -> &'static str {
        match self.0 {
            Conn::Sqlite(_) => "",
            Conn::Postgres(_) => "FOR NO KEY UPDATE",
        }
    }

    /// The same, leaving out the rows that another transaction has locked.
    pub(super) fn locking_free(&self) -> &'static str {
        match self.0 {
            Conn::Sqlite(_) => "",
            Conn::Postgres(_) => "FOR NO KEY UPDATE SKIP LOCKED",
        }
    }
}

impl Deref for Tx {
    type Target = Conn;

    fn deref(&self) -> &Conn {
        &self.0
    }
}

impl DerefMut for Tx {
    fn deref_mut(&mut self) -> &mut Conn {
        &mut self.0
    }
}
