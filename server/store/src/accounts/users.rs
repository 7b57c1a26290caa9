//! Staff accounts.

use tacit_domain::Timestamp;
use tacit_domain::accounts::{Role, User, UserName};
use tacit_domain::id::UserId;
use tacit_domain::images::Digest;

use crate::db::{from_row, sql};
use crate::{Conn, Result, Tx};

from_row!(User {
    id,
    name,
    role,
    is_disabled
});

pub struct Account {
    pub user: User,
    pub password_hash: String,
    pub session_epoch: i64,
}
from_row!(Account {
    user,
    password_hash,
    session_epoch
});

pub async fn by_name(conn: &mut Conn, name: &UserName) -> Result<Option<Account>> {
    sql!("SELECT * FROM users WHERE name = $1", name)
        .optional(conn)
        .await
}

pub async fn by_id(conn: &mut Conn, id: UserId) -> Result<Option<Account>> {
    sql!("SELECT * FROM users WHERE id = $1", id)
        .optional(conn)
        .await
}

pub async fn all(conn: &mut Conn) -> Result<Vec<User>> {
    sql!("SELECT * FROM users ORDER BY is_disabled, name")
        .all(conn)
        .await
}

/// Lists the admins who can sign in. Locking them keeps two from demoting each other at once.
pub async fn lock_admins(tx: &mut Tx) -> Result<Vec<UserId>> {
    let locking = tx.locking();
    sql!(
        "SELECT id FROM users WHERE role = $1 AND NOT is_disabled ORDER BY id {locking}",
        Role::Admin
    )
    .all(tx)
    .await
}

/// Adds an account. Returns `None` if the name is taken.
pub async fn insert(
    tx: &mut Tx,
    name: &UserName,
    role: Role,
    password_hash: &str,
    now: Timestamp,
) -> Result<Option<UserId>> {
    sql!(
        "INSERT INTO users (name, role, password_hash, created_at) VALUES ($1, $2, $3, $4)
         ON CONFLICT (name) DO NOTHING RETURNING id",
        name,
        role,
        password_hash,
        now,
    )
    .optional(tx)
    .await
}

/// Changes the password, and ends the user's sessions.
pub async fn set_password(tx: &mut Tx, id: UserId, password_hash: &str) -> Result<()> {
    sql!(
        "UPDATE users SET password_hash = $2, session_epoch = session_epoch + 1 WHERE id = $1",
        id,
        password_hash
    )
    .change_one(tx)
    .await
}

/// Stores the role, and whether the account is disabled. Disabling also ends the user's sessions, so that enabling does not bring them back.
pub async fn set_access(tx: &mut Tx, user: &User) -> Result<()> {
    sql!(
        "UPDATE users SET role = $2, is_disabled = $3,
           session_epoch = session_epoch + CASE WHEN $3 THEN 1 ELSE 0 END
         WHERE id = $1",
        user.id,
        user.role,
        user.is_disabled,
    )
    .change_one(tx)
    .await
}

pub async fn add_setup_link(tx: &mut Tx, secret: &Digest, expires_at: Timestamp) -> Result<()> {
    sql!(
        "INSERT INTO setup_links (digest, expires_at) VALUES ($1, $2)",
        secret,
        expires_at
    )
    .change_one(tx)
    .await
}

pub async fn has_setup_link(conn: &mut Conn, secret: &Digest, now: Timestamp) -> Result<bool> {
    sql!(
        "SELECT EXISTS (SELECT 1 FROM setup_links WHERE digest = $1 AND expires_at > $2)",
        secret,
        now
    )
    .one(conn)
    .await
}

/// Tells whether there were any links to delete. Of two transactions that try at once, one finds none.
pub async fn delete_setup_links(tx: &mut Tx) -> Result<bool> {
    Ok(sql!("DELETE FROM setup_links").run(tx).await? > 0)
}
