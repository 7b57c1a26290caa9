//! Reviewers: the accounts that label a study's or an audit's hits, and the people that imports name.

use tacit_domain::id::ReviewerId;

use super::{Owner, labels};
use crate::db::sql;
use crate::{Conn, Result, Tx};

/// Finds the reviewer whose name has exactly this spelling.
pub async fn find(conn: &mut Conn, owner: Owner, name: &str) -> Result<Option<ReviewerId>> {
    let column = owner.column();
    sql!(
        "SELECT id FROM reviewers WHERE {column} = $1 AND name = $2",
        owner.id(),
        name
    )
    .optional(conn)
    .await
}

/// Does as [`find`], and adds the reviewer if they are new. The owner must be locked.
pub async fn find_or_add(tx: &mut Tx, owner: Owner, name: &str) -> Result<ReviewerId> {
    if let Some(id) = find(tx, owner, name).await? {
        return Ok(id);
    }
    let column = owner.column();
    sql!(
        "INSERT INTO reviewers ({column}, name) VALUES ($1, $2) RETURNING id",
        owner.id(),
        name
    )
    .one(tx)
    .await
}

/// Names the owner's reviewers who have a label that stands, the earliest to label first.
pub async fn names_with_labels(conn: &mut Conn, owner: Owner) -> Result<Vec<String>> {
    let column = owner.column();
    let stands = labels::stands(owner);
    sql!(
        "SELECT name FROM (SELECT name,
             (SELECT l.id FROM labels l WHERE l.reviewer_id = r.id AND {stands} ORDER BY l.id LIMIT 1) AS first_label
             FROM reviewers r WHERE {column} = $1) AS named
         WHERE first_label IS NOT NULL ORDER BY first_label",
        owner.id(),
    ).all(conn).await
}
