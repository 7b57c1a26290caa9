//! Erasing a participant on request.

use tacit_domain::collect::submission::Status;
use tacit_domain::id::SubmissionId;
use tacit_domain::study::Study;

use super::submissions::{get, recount};
use crate::service::{Actor, Core, Error, Result, changes, confirm};
use crate::store::collect::erasure;
use crate::store::study::studies;

/// Keeps only what the pay record needs, and offers the batch again. `typed` must be the pseudonym.
pub async fn erase(
    core: &Core,
    actor: &Actor,
    study: &Study,
    id: SubmissionId,
    typed: &str,
) -> Result<()> {
    confirm(typed, &id.pseudonym())?;
    let mut tx = core.db.write().await?;
    studies::lock(&mut tx, study.id).await?;
    let submission = get(&mut tx, study, id).await?;
    if submission.status == Status::Erased {
        return Ok(());
    }
    erasure::erase(&mut tx, id).await?;
    recount(&mut tx, submission.batch).await?;
    changes::commit(
        core,
        tx,
        actor,
        Some(study),
        format!("Erased {}", id.pseudonym()),
    )
    .await?;
    core.db
        .flush_log()
        .await
        .map_err(Error::after("the participant is erased"))
}
