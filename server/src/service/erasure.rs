//! Erasing a participant on request, and purging a finished study of its Prolific ids.

use tacit_app::domain::id::SubmissionId;
use tacit_app::domain::study::{Study, StudyState};
use tacit_app::domain::submission::{Filter, Status};
use tacit_app::domain::words::plural;

use super::submissions::{get, recount};
use super::{Actor, Core, Error, Result, changes, confirm, pay};
use crate::store::{Tx, erasure, studies, submissions};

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
    changes::commit(core, tx, actor, Some(study), format!("Erased {}", id.pseudonym())).await?;
    core.db.flush_log().await.map_err(Error::after("the participant is erased"))
}

/// `typed` must be the study's short name.
pub async fn purge_ids(core: &Core, actor: &Actor, study: &Study, typed: &str) -> Result<()> {
    confirm(typed, study.settings.slug.as_str())?;
    let mut tx = core.db.write().await?;
    let study = studies::lock(&mut tx, study.id).await?;
    if study.state != StudyState::Closed {
        return Err(Error::refused("close the study first"));
    }
    require_settled(core, &mut tx, &study).await?;
    let purged = erasure::purge_ids(&mut tx, study.id).await?;
    let action = format!("Purged the Prolific ids of {purged} of its submissions");
    changes::commit(core, tx, actor, Some(&study), action).await?;
    core.db.flush_log().await.map_err(Error::after("the ids are purged"))
}

/// Refuses to destroy what it takes to pay someone.
pub(super) async fn require_settled(core: &Core, tx: &mut Tx, study: &Study) -> Result<()> {
    let live_since = study.live_since(core.clock.now());
    let working = submissions::count(tx, study.id, live_since, Filter::Working).await?;
    if working > 0 {
        let working = plural(working, "worker");
        return Err(Error::refused(format!(
            "{working} may still finish, and could not then be paid"
        )));
    }
    let payroll = pay::read(tx, study.id).await?;
    if let Some(payment) = payroll.payments.iter().find(|payment| payment.state().is_open()) {
        return Err(Error::refused(format!(
            "payment {} is {}; settle it first",
            payment.id,
            payment.state()
        )));
    }
    match payroll.due().count() {
        0 => Ok(()),
        due => Err(Error::refused(format!(
            "a bonus is due to {}; pay it, or set it to 0, first",
            plural(due, "worker")
        ))),
    }
}
