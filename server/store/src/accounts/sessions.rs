//! Staff sessions, by the digest of their id.

use tacit_domain::Timestamp;
use tacit_domain::images::Digest;

use crate::db::sql;
use crate::{Conn, Result, Tx};

pub async fn load(conn: &mut Conn, id: &Digest, now: Timestamp) -> Result<Option<String>> {
    sql!(
        "SELECT data FROM sessions WHERE id_digest = $1 AND expires_at > $2",
        id,
        now
    )
    .optional(conn)
    .await
}

/// Stores a session, and clears away those that have expired.
pub async fn save(
    tx: &mut Tx,
    id: &Digest,
    data: &str,
    expires_at: Timestamp,
    now: Timestamp,
) -> Result<()> {
    sql!("DELETE FROM sessions WHERE expires_at <= $1", now)
        .run(tx)
        .await?;
    sql!(
        "INSERT INTO sessions (id_digest, data, expires_at) VALUES ($1, $2, $3)
         ON CONFLICT (id_digest) DO UPDATE SET data = $2, expires_at = $3",
        id,
        data,
        expires_at,
    )
    .change_one(tx)
    .await
}

pub async fn delete(tx: &mut Tx, id: &Digest) -> Result<()> {
    sql!("DELETE FROM sessions WHERE id_digest = $1", id)
        .change_any(tx)
        .await
}
