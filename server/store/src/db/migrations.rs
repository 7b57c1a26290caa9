//! Brings a database's schema up to date.
//!
//! All pending migrations run in one transaction, so a crash leaves the old schema or the new one.
//! SQLite runs them with foreign keys off, because `DROP TABLE` would otherwise delete by cascade
//! whenever a migration rebuilds a table. The references are checked before the commit instead.

use std::path::PathBuf;

use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::{AssertSqlSafe, SqlSafeStr};

use super::connection::Handle;
use super::error::OpenError;
use super::pool::LONGEST_WAIT;
use super::{Conn, Db, Location, Result, Tx, sql, sqlite_file};

/// One migration, written for both databases.
#[derive(Clone, Copy)]
pub(super) struct Script {
    name: &'static str,
    sqlite: &'static str,
    postgres: &'static str,
}

macro_rules! script {
    ($number:literal, $name:literal) => {
        Script {
            name: $name,
            sqlite: include_str!(concat!(
                "../../../../migrations/sqlite/",
                $number,
                "_",
                $name,
                ".sql"
            )),
            postgres: include_str!(concat!(
                "../../../../migrations/postgres/",
                $number,
                "_",
                $name,
                ".sql"
            )),
        }
    };
}

/// A migration's version is its place here, counted from 1.
pub(super) const SCRIPTS: &[Script] = &[
    script!("0001", "initial"),
    script!("0002", "prolific_listings"),
    script!("0003", "label_history"),
    script!("0004", "original_sizes"),
    script!("0005", "authors_and_reviewers"),
    script!("0006", "jobs"),
    script!("0007", "recruitment_and_languages"),
    script!("0008", "models"),
    script!("0009", "benchmarks"),
    script!("0010", "reports_and_tokens"),
    script!("0011", "workers"),
    script!("0012", "pay_and_codes"),
    script!("0013", "files_and_tokens"),
    script!("0014", "labels"),
    script!("0015", "study_changes"),
    script!("0016", "model_runs"),
    script!("0017", "image_folders"),
    script!("0018", "items"),
    script!("0019", "surveys"),
    script!("0020", "loaded_studies"),
    script!("0021", "jobs"),
    script!("0022", "model_requests"),
    script!("0023", "indexes"),
    script!("0024", "queue_sections"),
    script!("0025", "invitations_and_tags"),
    script!("0026", "checks_and_budgets"),
    script!("0027", "plans_and_objects"),
    script!("0028", "speech_and_lookalikes"),
];

pub const SCHEMA_VERSION: usize = SCRIPTS.len();

/// The table in which sqlx records the migrations that it has applied.
pub(super) const HISTORY: &str = "_sqlx_migrations";

/// Any number that every server agrees on will do as the key of PostgreSQL's lock.
const POSTGRES_LOCK: i64 = 0x0074_6163_6974;

/// What became of a database that an earlier release made.
#[derive(Clone, Debug)]
pub struct Upgrade {
    /// Holds a SQLite database as it was before.
    pub copy: Option<PathBuf>,
}

/// A transaction that may change the schema. Dropping it rolls it back.
pub struct SchemaChange {
    pub tx: Tx,
}

impl Db {
    /// Connects, and applies the migrations that the database lacks.
    pub async fn open(location: &Location) -> Result<(Self, Option<Upgrade>), OpenError> {
        let db = Self::connect(location).await?;
        // Most starts end here, without waiting for another process's write.
        if db.is_up_to_date(SCRIPTS).await? {
            return Ok((db, None));
        }
        let upgrade = db.migrate(SCRIPTS).await?;
        // A SQLite connection that has seen the old schema would take `SELECT *` for the old columns.
        db.close().await;
        Ok((Self::connect(location).await?, upgrade))
    }

    /// Tells whether it has had exactly these migrations. One that was edited since does not count.
    pub(super) async fn is_up_to_date(&self, scripts: &[Script]) -> Result<bool, OpenError> {
        let conn = &mut self.read().await?;
        if applied_version(conn, scripts).await? < scripts.len() {
            return Ok(false);
        }
        let ours = migrations(conn, scripts, "\n");
        Ok(checksums(conn)
            .await?
            .iter()
            .eq(ours.iter().map(|migration| &*migration.checksum)))
    }

    /// Returns `None` if the database was new, or already up to date.
    pub(super) async fn migrate(&self, scripts: &[Script]) -> Result<Option<Upgrade>, OpenError> {
        let mut change = self.change_schema().await?;
        // Another process may have migrated while this one waited for the lock.
        let version = applied_version(&mut change.tx, scripts).await?;
        let upgrade = if (1..scripts.len()).contains(&version) {
            Some(Upgrade {
                copy: self.keep_copy(version).await.map_err(OpenError::Copy)?,
            })
        } else {
            None
        };
        change.apply(scripts).await?;
        change.commit().await?;
        Ok(upgrade)
    }

    /// Waits until no other process is changing the schema.
    pub async fn change_schema(&self) -> Result<SchemaChange> {
        let conn = match self {
            Self::Sqlite { writer, .. } => {
                let mut connection = writer.acquire().await?;
                // No ordinary write may get this connection while its foreign keys are off.
                connection.close_on_drop();
                // SQLite ignores the first inside a transaction. A rebuilt table may not fit in memory.
                let pragmas = format!(
                    "PRAGMA foreign_keys = OFF; PRAGMA temp_store = FILE; PRAGMA busy_timeout = {}",
                    LONGEST_WAIT.as_millis()
                );
                sqlx::raw_sql(AssertSqlSafe(pragmas))
                    .execute(&mut *connection)
                    .await?;
                let begin = Some("BEGIN IMMEDIATE".into_sql_str());
                Conn::Sqlite(Handle::Transaction(
                    sqlx::Transaction::begin(connection, begin).await?,
                ))
            }
            // The readers have no limit on waiting, and another server's migration may take long.
            Self::Postgres { readers, .. } => {
                let mut conn = Conn::Postgres(Handle::Transaction(readers.begin().await?));
                sql!("SELECT pg_advisory_xact_lock($1)", POSTGRES_LOCK)
                    .run(&mut conn)
                    .await?;
                conn
            }
        };
        Ok(SchemaChange {
            tx: Tx::new(conn, None),
        })
    }

    /// Copies a SQLite database. The caller holds the write lock, so the copy is exactly what the migrations start from.
    async fn keep_copy(&self, version: usize) -> Result<Option<PathBuf>> {
        let Self::Sqlite { readers, .. } = self else {
            return Ok(None);
        };
        sqlite_file::copy(readers, version).await.map(Some)
    }
}

impl SchemaChange {
    /// Applies the migrations up to this version that the database lacks.
    pub async fn migrate_to(&mut self, version: usize) -> Result<()> {
        Ok(self.apply(&SCRIPTS[..version]).await?)
    }

    async fn apply(&mut self, scripts: &[Script]) -> Result<(), MigrateError> {
        let mut migrator = Migrator::with_migrations(migrations(&self.tx, scripts, "\n"));
        migrator.set_locking(false);
        if has_history(&mut self.tx).await? {
            self.correct_crlf_checksums(scripts).await?;
        }
        match &mut *self.tx {
            Conn::Sqlite(handle) => migrator.run_direct(None, handle.connection(), false).await,
            Conn::Postgres(handle) => migrator.run_direct(None, handle.connection(), false).await,
        }
    }

    /// Release 0.1.0 took its checksums over the line ends of the checkout that it was built from.
    async fn correct_crlf_checksums(&mut self, scripts: &[Script]) -> Result<()> {
        const UPDATE: &str = "UPDATE _sqlx_migrations SET checksum = $1 WHERE checksum = $2";
        let [with_lf, with_crlf] = ["\n", "\r\n"].map(|end| migrations(&self.tx, scripts, end));
        for (lf, crlf) in with_lf.iter().zip(&with_crlf) {
            let (lf, crlf) = (&*lf.checksum, &*crlf.checksum);
            match &mut *self.tx {
                Conn::Sqlite(handle) => {
                    sqlx::query(UPDATE)
                        .bind(lf)
                        .bind(crlf)
                        .execute(handle.connection())
                        .await?;
                }
                Conn::Postgres(handle) => {
                    sqlx::query(UPDATE)
                        .bind(lf)
                        .bind(crlf)
                        .execute(handle.connection())
                        .await?;
                }
            }
        }
        Ok(())
    }

    /// Fails, and changes nothing, if a row refers to one that does not exist.
    pub async fn commit(mut self) -> Result<()> {
        if matches!(*self.tx, Conn::Sqlite(_)) {
            let check = sql!("SELECT \"table\" FROM pragma_foreign_key_check LIMIT 1");
            if let Some(table) = check.optional::<String>(&mut self.tx).await? {
                let fault = format!("a row of {table} refers to one that does not exist");
                return Err(sqlx::Error::InvalidArgument(fault));
            }
        }
        self.tx.commit().await
    }
}

/// Returns the scripts for this connection's database, with `line_end` whatever the checkout had.
fn migrations(conn: &Conn, scripts: &[Script], line_end: &str) -> Vec<Migration> {
    let migration = |(version, script): (i64, &Script)| {
        let text = match conn {
            Conn::Sqlite(_) => script.sqlite,
            Conn::Postgres(_) => script.postgres,
        };
        let text = AssertSqlSafe(text.replace("\r\n", "\n").replace('\n', line_end));
        let name = script.name.into();
        Migration::new(
            version,
            name,
            MigrationType::Simple,
            text.into_sql_str(),
            false,
        )
    };
    (1..).zip(scripts).map(migration).collect()
}

async fn has_history(conn: &mut Conn) -> Result<bool> {
    let query = match conn {
        Conn::Sqlite(_) => {
            sql!(
                "SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = $1)",
                HISTORY
            )
        }
        Conn::Postgres(_) => sql!("SELECT to_regclass($1) IS NOT NULL", HISTORY),
    };
    query.one(conn).await
}

async fn checksums(conn: &mut Conn) -> Result<Vec<Vec<u8>>> {
    const SELECT: &str = "SELECT checksum FROM _sqlx_migrations ORDER BY version";
    match conn {
        Conn::Sqlite(handle) => {
            sqlx::query_scalar(SELECT)
                .fetch_all(handle.connection())
                .await
        }
        Conn::Postgres(handle) => {
            sqlx::query_scalar(SELECT)
                .fetch_all(handle.connection())
                .await
        }
    }
}

/// Returns how many migrations the database has had. It is 0 for a new one.
async fn applied_version(conn: &mut Conn, scripts: &[Script]) -> Result<usize, OpenError> {
    if !has_history(conn).await? {
        return Ok(0);
    }
    let version: usize = sql!("SELECT COALESCE(MAX(version), 0) FROM {HISTORY}")
        .one(conn)
        .await?;
    if version > scripts.len() {
        Err(OpenError::Newer)
    } else {
        Ok(version)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn sqlite(text: &'static str) -> Script {
        Script {
            name: "test",
            sqlite: text,
            postgres: "",
        }
    }

    const FIRST: Script = sqlite(
        "CREATE TABLE parents (id INTEGER PRIMARY KEY);
         CREATE TABLE children (parent_id BIGINT REFERENCES parents ON DELETE CASCADE);
         INSERT INTO parents VALUES (1);
         INSERT INTO children VALUES (1), (1);",
    );
    const REBUILD: Script = sqlite(
        "CREATE TABLE rebuilt (id INTEGER PRIMARY KEY, name TEXT);
         INSERT INTO rebuilt (id) SELECT id FROM parents;
         DROP TABLE parents;
         ALTER TABLE rebuilt RENAME TO parents;",
    );

    async fn after_first(folder: &tempfile::TempDir) -> Db {
        let db = Db::connect(&Location::Sqlite(folder.path().join("test.db")))
            .await
            .unwrap();
        assert!(db.migrate(&[FIRST]).await.unwrap().is_none());
        db
    }

    async fn children(db: &Db) -> usize {
        sql!("SELECT COUNT(*) FROM children")
            .one(&mut db.read().await.unwrap())
            .await
            .unwrap()
    }

    #[tokio::test]
    async fn rebuilding_a_table_deletes_nothing_and_later_deletions_still_cascade() {
        let folder = tempfile::tempdir().unwrap();
        let db = after_first(&folder).await;
        db.migrate(&[FIRST, REBUILD]).await.unwrap();
        assert_eq!(children(&db).await, 2);

        let mut tx = db.write().await.unwrap();
        sql!("DELETE FROM parents").run(&mut tx).await.unwrap();
        tx.commit().await.unwrap();
        assert_eq!(children(&db).await, 0);
    }

    #[tokio::test]
    async fn a_migration_that_breaks_a_reference_is_undone_with_those_before_it() {
        let folder = tempfile::tempdir().unwrap();
        let db = after_first(&folder).await;
        let error = db
            .migrate(&[FIRST, REBUILD, sqlite("DELETE FROM parents;")])
            .await
            .unwrap_err();
        assert!(error.to_string().contains("a row of children"), "{error}");
        assert_eq!(
            applied_version(&mut db.read().await.unwrap(), &[FIRST])
                .await
                .unwrap(),
            1
        );
    }

    #[tokio::test]
    async fn a_database_that_an_edited_migration_made_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let db = after_first(&folder).await;
        assert!(db.is_up_to_date(&[FIRST]).await.unwrap());
        let edited = [sqlite("CREATE TABLE others (id BIGINT);")];
        assert!(!db.is_up_to_date(&edited).await.unwrap());
        assert!(
            db.migrate(&edited)
                .await
                .unwrap_err()
                .to_string()
                .contains("modified")
        );
    }

    #[tokio::test]
    async fn a_newer_database_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let db = after_first(&folder).await;
        db.migrate(&[FIRST, REBUILD]).await.unwrap();
        assert!(matches!(db.migrate(&[FIRST]).await, Err(OpenError::Newer)));
    }
}
