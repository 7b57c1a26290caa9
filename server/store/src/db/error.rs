//! How opening and querying a database can fail.

use sqlx::migrate::MigrateError;

pub type Error = sqlx::Error;
pub type Result<T, E = Error> = std::result::Result<T, E>;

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
