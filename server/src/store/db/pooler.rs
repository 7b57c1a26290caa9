//! Recognises a connection pooler, such as PgBouncer, in front of PostgreSQL.
//!
//! Tacit keeps prepared statements and a lock timeout in each session, so it cannot work through a
//! pooler that hands one session to several clients.

use sqlx::{Connection, PgConnection, Row};

use super::error::OpenError;

/// Connects without a pool, which would retry in silence and then report only that it timed out.
pub(super) async fn require_direct(url: &str) -> Result<(), OpenError> {
    let mut first = connect(url).await?;
    let mut second = connect(url).await?;
    let is_shared = server_process(&mut first).await? == server_process(&mut second).await?;
    first.close().await?;
    second.close().await?;
    if is_shared {
        Err(OpenError::Pooler)
    } else {
        Ok(())
    }
}

async fn connect(url: &str) -> Result<PgConnection, OpenError> {
    PgConnection::connect(url)
        .await
        .map_err(|error| match error.as_database_error() {
            // This is how PgBouncer refuses the settings that sqlx sends as it connects.
            Some(refusal)
                if refusal
                    .message()
                    .starts_with("unsupported startup parameter") =>
            {
                OpenError::Pooler
            }
            _ => error.into(),
        })
}

/// Two connections that are open at once reach the same process only through a pooler.
async fn server_process(connection: &mut PgConnection) -> sqlx::Result<i32> {
    sqlx::raw_sql("SELECT pg_backend_pid()")
        .fetch_one(connection)
        .await?
        .try_get(0)
}
