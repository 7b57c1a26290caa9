//! Erasing a participant on request, and purging a finished study of its Prolific ids.

use tacit_domain::collect::submission::{Filter, Status};
use tacit_domain::id::SubmissionId;
use tacit_domain::study::{Study, StudyState};
use tacit_domain::words::plural;

use super::submissions::{get, recount};
use crate::service::{Actor, Core, Error, Result, changes, confirm, pay};
use crate::store::Tx;
use crate::store::collect::{erasure, submissions};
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

/// What a researcher says before a purge or a deletion.
#[derive(Clone, Copy, Debug)]
pub struct Confirmation<'a> {
    /// It must be the study's short name.
    pub typed: &'a str,
    /// Finishers whom Tacit has not seen approved have been dealt with in some other way.
    pub despite_unapproved: bool,
}

pub async fn purge_ids(
    core: &Core,
    actor: &Actor,
    study: &Study,
    confirmation: Confirmation<'_>,
) -> Result<()> {
    confirm(confirmation.typed, study.settings.slug.as_str())?;
    let mut tx = core.db.write().await?;
    let study = studies::lock(&mut tx, study.id).await?;
    if study.state != StudyState::Closed {
        return Err(Error::conflict("close the study first"));
    }
    require_ids_unneeded(core, &mut tx, &study, confirmation).await?;
    let purged = erasure::purge_ids(&mut tx, study.id).await?;
    let action = format!("Purged the Prolific ids of {purged} of its submissions");
    changes::commit(core, tx, actor, Some(&study), action).await?;
    core.db
        .flush_log()
        .await
        .map_err(Error::after("the ids are purged"))
}

/// Refuses to destroy the ids that it takes to pay someone, or to turn them away from another study.
pub(crate) async fn require_ids_unneeded(
    core: &Core,
    tx: &mut Tx,
    study: &Study,
    confirmation: Confirmation<'_>,
) -> Result<()> {
    let live_since = study.live_since(core.clock.now());
    let working = submissions::count(tx, study.id, live_since, Filter::Working).await?;
    if working > 0 {
        let working = plural(working, "worker");
        return Err(Error::conflict(format!(
            "{working} may still finish, and could not then be paid"
        )));
    }
    let payroll = pay::read(tx, study.id).await?;
    if let Some(payment) = payroll
        .payments
        .iter()
        .find(|payment| payment.state().is_open())
    {
        return Err(Error::conflict(format!(
            "payment {} is {}; settle it first",
            payment.id,
            payment.state()
        )));
    }
    if let due @ 1.. = payroll.due().count() {
        return Err(Error::conflict(format!(
            "a bonus is due to {}; pay it, or set it to 0, first",
            plural(due, "worker")
        )));
    }
    if let (unapproved @ 1.., false) =
        (payroll.undecided().count(), confirmation.despite_unapproved)
    {
        return Err(Error::conflict(format!(
            "{} may still await approval on Prolific. Approve them, and then sync or import Prolific’s export. If they have been dealt with, say so (on the command line, with --despite-unapproved)",
            plural(unapproved, "finisher")
        )));
    }
    if payroll
        .submissions
        .iter()
        .any(|submission| submission.participant_id.is_some())
    {
        require_not_excluded(tx, study).await?;
    }
    Ok(())
}

async fn require_not_excluded(tx: &mut Tx, study: &Study) -> Result<()> {
    let relies_on_it = |other: &&Study| {
        other.id != study.id
            && other.state != StudyState::Closed
            && other
                .settings
                .exclude_participants_of
                .contains(&study.settings.slug)
    };
    match studies::all(tx).await?.iter().find(relies_on_it) {
        Some(other) => Err(Error::conflict(format!(
            "“{}” turns away this study’s participants, and could no longer tell who they are. Close it first, or take this study out of its settings",
            other.settings.slug
        ))),
        None => Ok(()),
    }
}
