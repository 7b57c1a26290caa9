//! The log of who changed what.

use tacit_app::domain::change::Change;

use super::db::sql;
use super::{Result, Tx};

pub async fn insert(tx: &mut Tx, change: &Change) -> Result<()> {
    sql!(
        "INSERT INTO changes (made_at, actor, study, action) VALUES ($1, $2, $3, $4)",
        change.made_at,
        change.actor,
        change.study,
        change.action,
    )
    .change_one(tx)
    .await
}
