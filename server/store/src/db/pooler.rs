//! Recognises a connection pooler, such as PgBouncer, in front of PostgreSQL.
//!
//! Tacit keeps prepared statements and a lock timeout in each session, so it cannot work through a
//! pooler that hands one session to several clients.

use std::collections::HashSet;

use sqlx::{Connection, PgConnection, Row};

use super::error::OpenError;

/// Other clients of a pooler may by chance make one round look direct.
const ROUNDS: usize = 3;

/// Connects without a pool, which would retry in silence and then report only that it timed out.
pub(super) async fn require_direct(url: &str) -> Result<(), OpenError> {
    let mut first = connect(url).await?;
    let mut second = connect(url).await?;
    let mut processes = HashSet::new();
    let mut is_shared = false;
    for _ in 0..ROUNDS {
        let of_first = server_process(&mut first).await?;
        // A pooler that takes two processes in turn would otherwise give each client its own.
        is_shared |= of_first != server_process(&mut first).await?;
        processes.extend([of_first, server_process(&mut second).await?]);
    }
    is_shared |= processes.len() != 2;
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

/// Without a pooler, each connection has one process of its own for as long as it is open.
async fn server_process(connection: &mut PgConnection) -> sqlx::Result<i32> {
    sqlx::raw_sql("SELECT pg_backend_pid()")
        .fetch_one(connection)
        .await?
        .try_get(0)
}
