//! Researchers' view of submissions, and their decisions on them.

use std::ops::Range;

use tacit_domain::collect::batches::{displaced_by, statuses};
use tacit_domain::collect::submission::{Filter, Status, Submission, SubmissionDetail};
use tacit_domain::id::{BatchId, SubmissionId};
use tacit_domain::parse;
use tacit_domain::study::Study;

use crate::service::{Actor, Core, Error, Result, changes};
use crate::store::collect::{batches, captions, submissions, task};
use crate::store::study::{conditions, studies};
use crate::store::{Conn, Tx};

pub async fn count(core: &Core, study: &Study, filter: Filter) -> Result<usize> {
    let live_since = study.live_since(core.clock.now());
    Ok(submissions::count(&mut core.db.read().await?, study.id, live_since, filter).await?)
}

pub async fn list(
    core: &Core,
    study: &Study,
    filter: Filter,
    rows: Range<usize>,
) -> Result<Vec<Submission>> {
    let live_since = study.live_since(core.clock.now());
    Ok(submissions::list(
        &mut core.db.read().await?,
        study.id,
        live_since,
        filter,
        rows,
    )
    .await?)
}

/// Finds a submission by its worker's pseudonym, or by either of their Prolific ids.
pub async fn find(core: &Core, study: &Study, typed: &str) -> Result<Submission> {
    let conn = &mut core.db.read().await?;
    let found = match (typed.parse(), SubmissionId::from_pseudonym(typed)) {
        (Ok(id), _) => submissions::by_prolific_id(conn, study.id, &id).await?,
        (_, Some(id)) => submissions::get(conn, study.id, id).await?,
        _ => None,
    };
    let problem = "is not the Prolific id or pseudonym of a worker in this study";
    Ok(found.ok_or_else(|| parse::Invalid::value(typed, problem))?)
}

pub async fn detail(core: &Core, study: &Study, id: SubmissionId) -> Result<SubmissionDetail> {
    let conn = &mut core.db.snapshot().await?;
    let submission = get(conn, study, id).await?;
    Ok(SubmissionDetail {
        entries: captions::entries(conn, id).await?,
        earlier: captions::earlier(conn, id).await?,
        timeline: task::get(conn, id).await?.timeline,
        consent: submissions::consent_text(conn, id).await?,
        instructions: conditions::get(conn, submission.condition_id)
            .await?
            .spec
            .instructions,
        would_displace: displaced_by(id, &batches::holders(conn, submission.batch).await?),
        also_in: submissions::elsewhere(conn, id).await?,
        submission,
    })
}

#[derive(Clone, Copy, Debug)]
pub enum Decision<'a> {
    /// Holds the reason.
    Exclude(&'a str),
    Restore,
    /// Lets a submission with gaps count.
    Accept,
}

pub async fn decide(
    core: &Core,
    actor: &Actor,
    study: &Study,
    id: SubmissionId,
    decision: Decision<'_>,
) -> Result<()> {
    let mut tx = core.db.write().await?;
    studies::lock(&mut tx, study.id).await?;
    let submission = get(&mut tx, study, id).await?;
    let verb = match decision {
        _ if submission.status == Status::Erased => {
            return Err(Error::conflict("this submission has been erased"));
        }
        Decision::Exclude(reason) => {
            submissions::set_exclusion(&mut tx, id, Some(parse::line(reason, 1_000)?)).await?;
            "Excluded"
        }
        Decision::Restore if submission.exclusion_reason.is_some() => {
            submissions::set_exclusion(&mut tx, id, None).await?;
            "Restored"
        }
        Decision::Accept if submission.status == Status::Pending => {
            submissions::accept(&mut tx, id).await?;
            "Accepted the gaps of"
        }
        // A second click, or a colleague was quicker.
        Decision::Restore | Decision::Accept => return Ok(()),
    };
    recount(&mut tx, submission.batch).await?;
    changes::commit(
        core,
        tx,
        actor,
        Some(study),
        format!("{verb} {}", id.pseudonym()),
    )
    .await
}

/// Works out afresh which of a batch's submissions counts. The study must be locked.
pub(crate) async fn recount(tx: &mut Tx, batch: BatchId) -> Result<()> {
    let holders = batches::holders(tx, batch).await?;
    Ok(batches::set_statuses(tx, batch, statuses(&holders)).await?)
}

pub(crate) async fn get(conn: &mut Conn, study: &Study, id: SubmissionId) -> Result<Submission> {
    submissions::get(conn, study.id, id)
        .await?
        .ok_or_else(|| Error::not_found("submission"))
}
