//! The plan that a study had when it opened.

use tacit_domain::id::StudyId;
use tacit_domain::study::plan::FrozenPlan;

use crate::db::sql;
use crate::{Conn, Result, Tx};

pub async fn frozen(conn: &mut Conn, study: StudyId) -> Result<Option<FrozenPlan>> {
    sql!("SELECT frozen FROM frozen_plans WHERE study_id = $1", study)
        .optional(conn)
        .await
}

pub async fn freeze(tx: &mut Tx, study: StudyId, plan: &FrozenPlan) -> Result<()> {
    sql!(
        "INSERT INTO frozen_plans (study_id, frozen) VALUES ($1, $2)",
        study,
        plan
    )
    .change_one(tx)
    .await
}
