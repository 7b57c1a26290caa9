//! Jobs, their leases, and the input that they have yet to work through.

use serde::Serialize;
use serde::de::DeserializeOwned;
use tacit_domain::Timestamp;
use tacit_domain::audit::subject::Subject;
use tacit_domain::id::{AuditId, JobId, StudyId};
use tacit_domain::jobs::{JobKind, JobProgress, JobReport, JobState, JobStatus};
use tacit_domain::study::Study;

use super::db::{Json, from_row, insert_rows, params, sql, stored_as_json, to_json};
use super::review::Owner;
use super::{Conn, Result, Tx};

from_row!(JobStatus { id, kind, study = "study_id", audit = "audit_id", subject, state, progress, can_cancel, is_cancelling, lease_until, report, pause });
from_row!(JobProgress { done, total });
stored_as_json!(JobReport);

/// The right to run a job. It ends when another process takes the job over.
#[derive(Clone, Copy, Debug)]
pub struct Lease {
    pub job: JobId,
    attempt: i64,
}
from_row!(Lease { job = "id", attempt });

pub struct NewJob<'a> {
    pub kind: JobKind,
    pub study: Option<StudyId>,
    pub audit: Option<AuditId>,
    /// The name of what it works on.
    pub subject: &'a str,
    pub can_cancel: bool,
}

impl<'a> NewJob<'a> {
    /// Describes a job that belongs to no study or audit.
    pub fn on(kind: JobKind, subject: &'a str) -> Self {
        Self {
            kind,
            study: None,
            audit: None,
            subject,
            can_cancel: true,
        }
    }

    pub fn on_study(kind: JobKind, study: &'a Study) -> Self {
        Self {
            study: Some(study.id),
            ..Self::on(kind, study.settings.slug.as_str())
        }
    }

    pub fn on_subject(kind: JobKind, subject: &'a Subject) -> Self {
        let owner = Owner::from(subject);
        Self {
            study: owner.study(),
            audit: owner.audit(),
            ..Self::on(kind, subject.name().as_str())
        }
    }
}

pub async fn insert(
    tx: &mut Tx,
    new: &NewJob<'_>,
    actor: &str,
    lease_until: Timestamp,
) -> Result<Lease> {
    sql!(
        "INSERT INTO jobs (kind, study_id, audit_id, subject, can_cancel, actor, state, lease_until)
         VALUES ($1, $2, $3, $4, $5, $6, 'running', $7) RETURNING id, attempt",
        new.kind,
        new.study,
        new.audit,
        new.subject,
        new.can_cancel,
        actor,
        lease_until,
    )
    .one(tx)
    .await
}

/// Lists the jobs that are running, and those whose reports are kept, oldest first.
pub async fn all(conn: &mut Conn) -> Result<Vec<JobStatus>> {
    sql!(
        "SELECT id, kind, study_id, audit_id, subject, state, done, total, can_cancel, is_cancelling, lease_until, report, pause
         FROM jobs ORDER BY id"
    ).all(conn).await
}

/// A job that has just been taken over.
pub struct TakenOver {
    pub lease: Lease,
    pub status: JobStatus,
    pub actor: String,
}
from_row!(TakenOver {
    lease,
    status,
    actor
});

/// Takes over a job whose lease has run out. Of several processes that try, one gets it.
pub async fn take_over(
    tx: &mut Tx,
    id: JobId,
    now: Timestamp,
    lease_until: Timestamp,
) -> Result<Option<TakenOver>> {
    sql!(
        "UPDATE jobs SET attempt = attempt + 1, lease_until = $3, pause = NULL
         WHERE id = $1 AND state = 'running' AND lease_until <= $2 RETURNING *",
        id,
        now,
        lease_until,
    )
    .optional(tx)
    .await
}

/// What a lease's holder learns by renewing it.
pub struct Renewal {
    pub is_cancelling: bool,
}
from_row!(Renewal { is_cancelling });

/// Moves the lease's end, and locks the job's row. Returns `None` if the lease has been lost.
pub async fn renew(tx: &mut Tx, lease: Lease, until: Timestamp) -> Result<Option<Renewal>> {
    sql!(
        "UPDATE jobs SET lease_until = $3 WHERE id = $1 AND attempt = $2 AND state = 'running'
         RETURNING is_cancelling",
        lease.job,
        lease.attempt,
        until,
    )
    .optional(tx)
    .await
}

pub async fn checkpoint<T: Serialize + DeserializeOwned + Send>(
    conn: &mut Conn,
    id: JobId,
) -> Result<Option<T>> {
    let stored = sql!(
        "SELECT checkpoint FROM jobs WHERE id = $1 AND checkpoint IS NOT NULL",
        id
    )
    .optional(conn)
    .await?;
    Ok(stored.map(|Json(checkpoint)| checkpoint))
}

pub async fn set_checkpoint(
    tx: &mut Tx,
    id: JobId,
    checkpoint: &(impl Serialize + Sync),
) -> Result<()> {
    sql!(
        "UPDATE jobs SET checkpoint = $2 WHERE id = $1",
        id,
        to_json(checkpoint)
    )
    .change_one(tx)
    .await
}

/// Stores how far the job has come. It has moved on, so the failure of an earlier attempt is dropped.
pub async fn set_progress(tx: &mut Tx, id: JobId, progress: JobProgress) -> Result<()> {
    sql!(
        "UPDATE jobs SET done = $2, total = $3, report = NULL WHERE id = $1",
        id,
        progress.done,
        progress.total
    )
    .change_one(tx)
    .await
}

pub async fn set_pause(tx: &mut Tx, id: JobId, pause: Option<String>) -> Result<()> {
    sql!("UPDATE jobs SET pause = $2 WHERE id = $1", id, pause)
        .change_one(tx)
        .await
}

/// Records that the job has come too far to be cancelled.
pub async fn forbid_cancelling(tx: &mut Tx, id: JobId) -> Result<()> {
    sql!(
        "UPDATE jobs SET can_cancel = FALSE, is_cancelling = FALSE WHERE id = $1",
        id
    )
    .change_one(tx)
    .await
}

/// Asks a job to stop at its next step. Tells whether it is running and can still be cancelled.
pub async fn request_cancellation(tx: &mut Tx, id: JobId) -> Result<bool> {
    let request = sql!(
        "UPDATE jobs SET is_cancelling = TRUE WHERE id = $1 AND state = 'running' AND can_cancel",
        id
    );
    Ok(request.run(tx).await? == 1)
}

pub async fn set_report(tx: &mut Tx, id: JobId, state: JobState, report: &JobReport) -> Result<()> {
    sql!(
        "UPDATE jobs SET state = $2, report = $3 WHERE id = $1",
        id,
        state,
        report
    )
    .change_one(tx)
    .await
}

pub async fn delete(tx: &mut Tx, id: JobId) -> Result<()> {
    sql!("DELETE FROM jobs WHERE id = $1", id)
        .change_any(tx)
        .await
}

/// Has the job outlive its study, whose other jobs are deleted and so lose their leases.
pub async fn detach_from_study(tx: &mut Tx, id: JobId, study: StudyId) -> Result<()> {
    sql!("UPDATE jobs SET study_id = NULL WHERE id = $1", id)
        .change_one(tx)
        .await?;
    sql!("DELETE FROM jobs WHERE study_id = $1", study)
        .change_any(tx)
        .await
}

/// Stores more of the job's input, after the `stored` items that it has.
pub async fn add_inputs<T: Serialize>(
    tx: &mut Tx,
    id: JobId,
    stored: usize,
    items: &[T],
) -> Result<()> {
    let rows = (stored..)
        .zip(items)
        .map(|(position, item)| params![id, position, to_json(item)]);
    insert_rows(
        tx,
        "job_inputs (job_id, position, data)",
        "",
        rows.collect(),
    )
    .await
}

/// Returns the first item of the job's input, and leaves it there.
pub async fn first_input<T: Serialize + DeserializeOwned + Send>(
    conn: &mut Conn,
    id: JobId,
) -> Result<Option<T>> {
    let query = sql!(
        "SELECT data FROM job_inputs WHERE job_id = $1 ORDER BY position LIMIT 1",
        id
    );
    Ok(query.optional(conn).await?.map(|Json(item)| item))
}

/// Removes the first `limit` items of the job's input, and returns them in order.
pub async fn take_inputs<T: Serialize + DeserializeOwned + Send>(
    tx: &mut Tx,
    id: JobId,
    limit: usize,
) -> Result<Vec<T>> {
    let items = sql!(
        "SELECT data FROM job_inputs WHERE job_id = $1 ORDER BY position LIMIT $2",
        id,
        limit
    )
    .all_in_bulk(tx)
    .await?;
    delete_inputs(tx, id, limit).await?;
    Ok(items.into_iter().map(|Json(item)| item).collect())
}

/// Deletes the first `limit` items of the job's input, and returns how many there were.
pub async fn delete_inputs(tx: &mut Tx, id: JobId, limit: usize) -> Result<usize> {
    sql!(
        "DELETE FROM job_inputs
         WHERE job_id = $1 AND position < $2 + (SELECT MIN(position) FROM job_inputs WHERE job_id = $1)",
        id, limit,
    ).count_changed(tx).await
}

/// Tells whether a job of this kind is running on the study.
pub async fn is_running(conn: &mut Conn, study: StudyId, kind: JobKind) -> Result<bool> {
    sql!("SELECT EXISTS (SELECT 1 FROM jobs WHERE study_id = $1 AND kind = $2 AND state = 'running')", study, kind).one(conn).await
}

/// Deletes the jobs of this kind on the study or the image set with this name.
pub async fn delete_all_on(tx: &mut Tx, kind: JobKind, subject: &str) -> Result<()> {
    sql!(
        "DELETE FROM jobs WHERE kind = $1 AND subject = $2",
        kind,
        subject
    )
    .change_any(tx)
    .await
}
