//! The pools of connections to a database.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use sqlx::pool::PoolOptions;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sqlx::{Database, Executor, PgPool, Postgres, SqlitePool};

use super::connection::Handle;
use super::error::OpenError;
use super::writers::Writers;
use super::{Conn, Result, Tx, pooler, sql, sqlite_file};

/// How long to wait for a connection, or for another process's write.
pub(super) const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// How long SQLite's writer waits for the write lock at each try. SQLite itself would try less and less
/// often, and miss the gap that a job has left for it.
const ONE_TRY_MILLIS: &str = "1";

/// How many rows SQLite's thread may read ahead of the task that takes them.
const BUFFERED_ROWS: usize = 2_000;

#[derive(Clone)]
pub enum Location {
    Sqlite(PathBuf),
    /// A URL, which may hold a password.
    Postgres(String),
}

#[derive(Clone, Debug)]
pub enum Db {
    /// SQLite takes one writer at a time, so writers queue here and not on its lock.
    Sqlite {
        writer: SqlitePool,
        readers: SqlitePool,
        writers: Writers,
    },
    /// Writers may wait for a study's lock, and must not take the connections of everyone else.
    Postgres { writers: PgPool, readers: PgPool },
}

impl Db {
    pub(super) async fn connect(location: &Location) -> Result<Self, OpenError> {
        Ok(match location {
            Location::Sqlite(path) => {
                // If it exists already, or cannot be made, opening it below says what matters.
                sqlite_file::create_private(path).ok();
                let options = SqliteConnectOptions::new()
                    .filename(path)
                    .busy_timeout(LONGEST_WAIT)
                    .row_buffer_size(BUFFERED_ROWS);
                // What was acknowledged is on disk.
                let writing = (options.clone().create_if_missing(true))
                    .journal_mode(SqliteJournalMode::Wal)
                    .synchronous(SqliteSynchronous::Full)
                    // What was erased is gone from the file too.
                    .pragma("secure_delete", "ON")
                    // A job's step changes thousands of pages. With 64 MiB of cache, and the statements'
                    // journals in memory, it writes each once.
                    .pragma("cache_size", "-65536")
                    .pragma("temp_store", "MEMORY")
                    // A page that several steps have changed is copied from the log once.
                    .pragma("wal_autocheckpoint", "10000")
                    // To empty a log that a long read has let grow would hold up saves.
                    .pragma("journal_size_limit", "67108864")
                    .pragma("busy_timeout", ONE_TRY_MILLIS)
                    // Each length of a `VALUES` list is a statement of its own.
                    .statement_cache_capacity(500);
                let pool = |size| pool(size).test_before_acquire(false);
                Self::Sqlite {
                    writer: pool(1).connect_with(writing).await?,
                    readers: pool(8).connect_lazy_with(options.read_only(true)),
                    writers: Writers::of(path),
                }
            }
            Location::Postgres(url) => {
                pooler::require_direct(url).await?;
                let writers = pool::<Postgres>(8).after_connect(|connection, _| {
                    let limit = format!("SET lock_timeout = {}", LONGEST_WAIT.as_millis());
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
            Self::Sqlite { readers, .. } => Conn::Sqlite(Handle::Pooled(readers.acquire().await?)),
            Self::Postgres { readers, .. } => {
                Conn::Postgres(Handle::Pooled(readers.acquire().await?))
            }
        })
    }

    /// Returns a connection whose queries all see the same moment.
    pub async fn snapshot(&self) -> Result<Conn> {
        Ok(match self {
            Self::Sqlite { readers, .. } => {
                Conn::Sqlite(Handle::Transaction(readers.begin().await?))
            }
            Self::Postgres { readers, .. } => {
                let begin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
                Conn::Postgres(Handle::Transaction(readers.begin_with(begin).await?))
            }
        })
    }

    pub async fn write(&self) -> Result<Tx> {
        match self {
            Self::Sqlite {
                writer, writers, ..
            } => Box::pin(begin_immediate(writer, writers)).await,
            Self::Postgres { writers, .. } => begin_on_postgres(writers).await,
        }
    }

    /// Begins one of the many transactions of long work, once those who were waiting have written.
    pub async fn write_after_others(&self) -> Result<Tx> {
        // The last commit has woken this process's waiting tasks.
        tokio::task::yield_now().await;
        // PostgreSQL has a queue for each lock.
        if let Self::Sqlite { writers, .. } = self {
            writers.let_pass().await;
        }
        self.write().await
    }

    /// Begins a transaction that skips locked rows. It need not queue behind those that wait for one.
    pub async fn write_skipping(&self) -> Result<Tx> {
        match self {
            Self::Sqlite { .. } => self.write().await,
            Self::Postgres { readers, .. } => begin_on_postgres(readers).await,
        }
    }

    /// Empties SQLite's log, in which erased rows would linger. Tells whether it could, which a long
    /// read prevents.
    pub async fn flush_log(&self) -> Result<bool> {
        const TRIES: usize = 10;
        const GAP_FOR_SAVES: Duration = Duration::from_millis(100);
        /// The truncation answers third, with whether it was kept waiting.
        const TRUNCATION_ROW: usize = 2;
        let Self::Sqlite {
            writer, writers, ..
        } = self
        else {
            return Ok(true);
        };
        for _ in 0..TRIES {
            // A job in another process leaves a gap only for those who are known to wait.
            let presence = writers.join();
            // The truncation holds up workers' saves, so most of the log is copied before it, and
            // it waits only a moment for readers.
            let checkpoint = format!(
                "PRAGMA busy_timeout = 200; PRAGMA wal_checkpoint(PASSIVE); PRAGMA wal_checkpoint(TRUNCATE); PRAGMA busy_timeout = {ONE_TRY_MILLIS}"
            );
            let checkpoint = sqlx::raw_sql(sqlx::AssertSqlSafe(checkpoint));
            let rows = checkpoint.fetch_all(writer).await?;
            drop(presence);
            if !sqlx::Row::try_get::<bool, _>(&rows[TRUNCATION_ROW], 0)? {
                return Ok(true);
            }
            tokio::time::sleep(GAP_FOR_SAVES).await;
        }
        Ok(false)
    }

    /// Returns the first fault that SQLite finds in its file. PostgreSQL looks after its own.
    pub async fn damage(&self) -> Result<Option<String>> {
        let Self::Sqlite { .. } = self else {
            return Ok(None);
        };
        let finding: String = sql!("PRAGMA quick_check(1)")
            .one(&mut self.read().await?)
            .await?;
        Ok(Some(finding).filter(|finding| finding != "ok"))
    }

    /// Fails if the database takes no writes. It changes nothing.
    pub async fn try_writing(&self) -> Result<()> {
        let mut tx = self.write().await?;
        sql!("UPDATE _sqlx_migrations SET success = success")
            .run(&mut tx)
            .await
            .map(drop)
    }

    /// Fails if the database's disk is full. It changes nothing, and waits for no writer.
    pub async fn try_growing(&self) -> Result<()> {
        const NOT_PERMITTED: &str = "42501";
        if let Self::Sqlite { writer, .. } = self {
            let path = writer.connect_options().get_filename().to_owned();
            let trial = tokio::task::spawn_blocking(move || sqlite_file::try_growing(&path));
            return Ok(trial.await.map_err(std::io::Error::from)??);
        }
        // A new table needs a new file, where a row could take the room of a deleted one.
        let mut tx = self.write_skipping().await?;
        let trial = sql!("CREATE TABLE tacit_probe AS SELECT 1 AS one");
        match trial.run(&mut tx).await {
            // The right to make tables may have been withdrawn since the last migration.
            Err(sqlx::Error::Database(error)) if error.code().as_deref() == Some(NOT_PERMITTED) => {
                Ok(())
            }
            tried => tried.map(drop),
        }
    }

    pub async fn close(&self) {
        match self {
            // The writer goes last, so that it folds the log back into the database file.
            Self::Sqlite {
                writer, readers, ..
            } => {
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

/// A command may be writing from another process, so this takes the lock before it reads.
async fn begin_immediate(writer: &SqlitePool, writers: &Writers) -> Result<Tx> {
    let began = Instant::now();
    let mut presence = None;
    loop {
        presence = presence.or_else(|| writers.join());
        match writer.begin_with("BEGIN IMMEDIATE").await {
            Err(error) if is_busy(&error) && began.elapsed() < LONGEST_WAIT => {}
            tried => return Ok(Tx::new(Conn::Sqlite(Handle::Transaction(tried?)), presence)),
        }
    }
}

fn is_busy(error: &sqlx::Error) -> bool {
    const SQLITE_BUSY: u32 = 5;
    let code = error
        .as_database_error()
        .and_then(|error| error.code()?.parse::<u32>().ok());
    // The higher bytes give the kind of busy.
    code.is_some_and(|code| code & 0xff == SQLITE_BUSY)
}

async fn begin_on_postgres(pool: &PgPool) -> Result<Tx> {
    Ok(Tx::new(
        Conn::Postgres(Handle::Transaction(pool.begin().await?)),
        None,
    ))
}

fn pool<DB: Database>(size: u32) -> PoolOptions<DB> {
    PoolOptions::new()
        .max_connections(size)
        .acquire_timeout(LONGEST_WAIT)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn the_log_is_not_said_to_be_empty_while_a_read_holds_it() {
        let folder = tempfile::tempdir().unwrap();
        let location = Location::Sqlite(folder.path().join("test.db"));
        let db = Db::connect(&location).await.unwrap();
        let write = async |query: crate::db::Query| {
            let mut tx = db.write().await.unwrap();
            query.run(&mut tx).await.unwrap();
            tx.commit().await.unwrap();
        };
        write(sql!("CREATE TABLE words (word TEXT)")).await;
        let mut reading = db.snapshot().await.unwrap();
        let count = sql!("SELECT COUNT(*) FROM words");
        assert_eq!(count.one::<usize>(&mut reading).await.unwrap(), 0);
        write(sql!("INSERT INTO words VALUES ('secret')")).await;
        assert!(!db.flush_log().await.unwrap());

        drop(reading);
        assert!(db.flush_log().await.unwrap());
        let log = std::fs::metadata(folder.path().join("test.db-wal")).unwrap();
        assert_eq!(log.len(), 0);
    }
}
