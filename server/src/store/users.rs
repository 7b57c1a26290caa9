//! Staff accounts.

use tacit_app::domain::Timestamp;
use tacit_app::domain::account::{Role, User, UserName};
use tacit_app::domain::id::UserId;

use super::db::{Row, sql};
use super::{Conn, Result, Tx};

pub struct Account {
    pub user: User,
    pub password_hash: String,
    pub session_epoch: i64,
}

fn account(row: &Row) -> Result<Account> {
    Ok(Account {
        user: User { id: row.get("id")?, name: row.get("name")?, role: row.get("role")? },
        password_hash: row.get("password_hash")?,
        session_epoch: row.get("session_epoch")?,
    })
}

pub async fn by_name(conn: &mut Conn, name: &UserName) -> Result<Option<Account>> {
    sql!("SELECT * FROM users WHERE name = $1", name).optional(conn, account).await
}

pub async fn by_id(conn: &mut Conn, id: UserId) -> Result<Option<Account>> {
    sql!("SELECT * FROM users WHERE id = $1", id).optional(conn, account).await
}

pub async fn any(conn: &mut Conn) -> Result<bool> {
    sql!("SELECT EXISTS (SELECT 1 FROM users)").value(conn).await
}

/// `None` if the name is taken.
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
    .optional(tx, Row::first)
    .await
}

/// Also ends the user's sessions.
pub async fn set_password(tx: &mut Tx, id: UserId, password_hash: &str) -> Result<()> {
    sql!(
        "UPDATE users SET password_hash = $2, session_epoch = session_epoch + 1 WHERE id = $1",
        id,
        password_hash
    )
    .change_one(tx)
    .await
}
