//! Personal tokens for the API, by their digests.

use tacit_domain::Timestamp;
use tacit_domain::accounts::{Token, User};
use tacit_domain::id::{TokenId, UserId};
use tacit_domain::images::Digest;

use crate::db::{from_row, sql};
use crate::{Conn, Result, Tx};

from_row!(Token {
    id,
    owner,
    note,
    created_at,
    expires_at
});

pub async fn insert(
    tx: &mut Tx,
    owner: UserId,
    digest: &Digest,
    note: &str,
    now: Timestamp,
    expires_at: Timestamp,
) -> Result<TokenId> {
    sql!("INSERT INTO api_tokens (user_id, digest, note, created_at, expires_at) VALUES ($1, $2, $3, $4, $5) RETURNING id", owner, digest, note, now, expires_at).one(tx).await
}

/// Lists everybody's tokens, oldest first.
pub async fn all(conn: &mut Conn) -> Result<Vec<Token>> {
    sql!("SELECT t.id, u.name AS owner, t.note, t.created_at, t.expires_at FROM api_tokens t JOIN users u ON u.id = t.user_id ORDER BY t.id").all(conn).await
}

pub struct Grant {
    pub owner: User,
    pub expires_at: Timestamp,
}
from_row!(Grant { owner, expires_at });

/// Finds the owner of a token, unless their account is disabled.
pub async fn grant(conn: &mut Conn, digest: &Digest) -> Result<Option<Grant>> {
    sql!("SELECT u.*, t.expires_at FROM api_tokens t JOIN users u ON u.id = t.user_id WHERE t.digest = $1 AND NOT u.is_disabled", digest).optional(conn).await
}

pub async fn delete(tx: &mut Tx, id: TokenId) -> Result<()> {
    sql!("DELETE FROM api_tokens WHERE id = $1", id)
        .change_any(tx)
        .await
}

pub async fn delete_of_user(tx: &mut Tx, owner: UserId) -> Result<()> {
    sql!("DELETE FROM api_tokens WHERE user_id = $1", owner)
        .change_any(tx)
        .await
}
