//! The models that have answered benchmarks.

use tacit_domain::benchmarks::{Compute, ScoredModel};
use tacit_domain::id::{AuditId, ScoredModelId};
use tacit_domain::review::reviewer::comparable;

use crate::db::{from_row, sql};
use crate::{Conn, Result, Tx};

from_row!(ScoredModel { id = "scored_model_id", label, compute, group = "group_name", trained_on });

/// These are the columns that a [`ScoredModel`] is read from, for the model `m`.
pub(super) const COLUMNS: &str = "m.id AS scored_model_id, m.label, m.compute, m.group_name,
    (SELECT name FROM audits WHERE id = m.audit_id) AS trained_on";

/// Lists the models that have an answer.
pub async fn all(conn: &mut Conn) -> Result<Vec<ScoredModel>> {
    sql!(
        "SELECT {COLUMNS} FROM scored_models m WHERE EXISTS (
             SELECT 1 FROM answer_sets s JOIN answers a ON a.answer_set_id = s.id WHERE s.scored_model_id = m.id)
         ORDER BY m.id"
    ).all(conn).await
}

/// Finds the model with this label in any letter case, or adds it.
pub async fn find_or_add(tx: &mut Tx, label: &str) -> Result<ScoredModelId> {
    sql!(
        "INSERT INTO scored_models (label, comparable_label) VALUES ($1, $2)
         ON CONFLICT (comparable_label) DO UPDATE SET comparable_label = $2 RETURNING id",
        label,
        comparable(label),
    )
    .one(tx)
    .await
}

pub async fn set_compute(
    tx: &mut Tx,
    model: ScoredModelId,
    compute: Option<Compute>,
) -> Result<()> {
    sql!(
        "UPDATE scored_models SET compute = $2 WHERE id = $1",
        model,
        compute
    )
    .change_one(tx)
    .await
}

pub async fn set_group(tx: &mut Tx, model: ScoredModelId, group: Option<String>) -> Result<()> {
    sql!(
        "UPDATE scored_models SET group_name = $2 WHERE id = $1",
        model,
        group
    )
    .change_one(tx)
    .await
}

pub async fn set_audit(tx: &mut Tx, model: ScoredModelId, audit: Option<AuditId>) -> Result<()> {
    sql!(
        "UPDATE scored_models SET audit_id = $2 WHERE id = $1",
        model,
        audit
    )
    .change_one(tx)
    .await
}

/// Deletes the model if it has no set of answers, so that its label starts afresh when it is used again.
pub async fn delete_if_unused(tx: &mut Tx, model: ScoredModelId) -> Result<()> {
    sql!(
        "DELETE FROM scored_models WHERE id = $1 AND NOT EXISTS (SELECT 1 FROM answer_sets WHERE scored_model_id = $1)",
        model,
    ).change_any(tx).await
}
