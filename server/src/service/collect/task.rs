//! A worker's task: saving in the background, saving by form, and finishing.

use std::sync::Arc;
use std::time::Duration;

use tacit_domain::collect::draft::{Outcome, SaveRequest, SaveResponse};
use tacit_domain::collect::signals::{self, Written};
use tacit_domain::collect::submission::{
    CaptionEntry, EarlierText, MAX_COMMENT_CHARS, TimeSource, WorkerSubmission,
};
use tacit_domain::study::{Condition, Study};
use tacit_domain::{Timestamp, duration, parse};
use uuid::Uuid;

use super::group_commit::{self, unknown_token};
use super::locked_submission::LockedSubmission;
use super::submissions;
use crate::service::review::hits::HitWriter;
use crate::service::save_queue::{Change, Save};
use crate::service::{Core, Error, Result};
use crate::store::Tx;
use crate::store::collect::captions;
use crate::store::collect::task::{self, Finish, IfLocked};
use crate::store::study::{conditions, studies};

pub use crate::service::save_queue::Posted;

/// This allows ten for each box of the longest page. Other workers' saves wait while these are written.
const MAX_EDITS: usize = 1_000;

/// Everything that a worker's own pages show.
pub struct StoredTask {
    pub submission: WorkerSubmission,
    pub study: Study,
    pub condition: Condition,
    pub entries: Vec<CaptionEntry>,
    pub earlier: Vec<EarlierText>,
}

pub async fn load(core: &Core, token: Uuid) -> Result<StoredTask> {
    let conn = &mut core.db.snapshot().await?;
    let submission = task::by_token(conn, token)
        .await?
        .ok_or_else(unknown_token)?;
    Ok(StoredTask {
        study: studies::get(conn, submission.study).await?,
        condition: conditions::get(conn, submission.condition).await?,
        entries: captions::entries(conn, submission.id).await?,
        earlier: captions::earlier(conn, submission.id).await?,
        submission,
    })
}

pub async fn is_erased(core: &Core, token: Uuid) -> Result<bool> {
    Ok(task::is_erased(&mut core.db.read().await?, token).await?)
}

/// Stores a background save. It is answered once it is on disk.
pub async fn save(core: &Core, token: Uuid, request: SaveRequest) -> Result<SaveResponse> {
    if request.edits.len() > MAX_EDITS {
        return Err(Error::invalid(format!(
            "a save has at most {MAX_EDITS} edits"
        )));
    }
    group_commit::commit(
        core,
        Save {
            token,
            change: Change::Background(request),
            at: core.clock.now(),
        },
    )
    .await
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Submitted {
    Saved,
    /// The text is saved, but some of it breaks the length rule.
    Refused,
    Finished,
}

/// Saves the task form, and finishes the submission if its Finish button was pressed.
pub async fn submit(core: &Core, token: Uuid, posted: &Arc<Posted>) -> Result<Submitted> {
    // The time is taken before waiting for a lock, so that a busy server adds nothing to anyone's time.
    let now = core.clock.now();
    if !posted.finish {
        let saved = group_commit::commit(
            core,
            Save {
                token,
                change: Change::Form(Arc::clone(posted)),
                at: now,
            },
        )
        .await?;
        return Ok(if saved.finished {
            Submitted::Finished
        } else {
            Submitted::Saved
        });
    }

    let mut tx = core.db.write().await?;
    let submission = task::by_token(&mut tx, token)
        .await?
        .ok_or_else(unknown_token)?;
    let study = studies::lock(&mut tx, submission.study).await?;
    let mut locked = LockedSubmission::lock(&mut tx, &[token], IfLocked::Wait)
        .await?
        .remove(&token)
        .ok_or_else(unknown_token)?;
    locked.post(posted, now);
    LockedSubmission::store(&mut tx, &[&locked]).await?;
    let submitted = if locked.is_finished() {
        Submitted::Finished
    } else {
        finish(core, &mut tx, &locked, &study, posted.report.is_some(), now).await?
    };
    tx.commit().await?;
    Ok(submitted)
}

pub async fn comment(core: &Core, token: Uuid, typed: &str) -> Result<()> {
    let comment = Some(parse::text(typed, MAX_COMMENT_CHARS)?).filter(|text| !text.is_empty());
    let mut tx = core.db.write().await?;
    let submission = task::lock(&mut tx, &[token], IfLocked::Wait)
        .await?
        .pop()
        .ok_or_else(unknown_token)?;
    task::set_comment(&mut tx, submission.id, comment).await?;
    Ok(tx.commit().await?)
}

/// Checks the captions, credits the time, finds the hits and works out whose work counts.
async fn finish(
    core: &Core,
    tx: &mut Tx,
    locked: &LockedSubmission,
    study: &Study,
    has_report: bool,
    now: Timestamp,
) -> Result<Submitted> {
    let LockedSubmission {
        submission,
        entries,
        ..
    } = locked;
    let rule = conditions::get(tx, submission.condition).await?.spec.length;
    let outcomes: Result<Vec<_>, _> = entries
        .iter()
        .map(|entry| entry.stored.draft.outcome(rule))
        .collect();
    let Ok(outcomes) = outcomes else {
        return Ok(Submitted::Refused);
    };

    let credit = submission.credit(has_report, now);
    let is_timed = credit.source == TimeSource::Browser;
    let mut captioned = Vec::new();
    for (entry, outcome) in entries.iter().zip(outcomes) {
        let active =
            Duration::from_millis(submission.timeline.millis_at(entry.stored.position).into());
        let active = is_timed.then(|| duration::whole_seconds(active));
        captions::finish(tx, entry.id, outcome == Outcome::Gap, active).await?;
        captioned.extend((outcome == Outcome::Caption).then_some(entry));
    }

    let written: Vec<_> = captioned
        .iter()
        .map(|entry| Written {
            text: &entry.stored.draft.text,
            pasted: entry.pasted,
        })
        .collect();
    let finish = Finish {
        credit,
        pasted_percent: has_report.then(|| signals::pasted_percent(&written)),
        signals: signals::detect(&written, credit.time),
        captions: captioned.len(),
        reported_photos: entries
            .iter()
            .filter(|entry| entry.stored.draft.problem.is_some())
            .count(),
        has_gaps: captioned.len() < entries.len(),
    };
    task::finish(tx, submission.id, &finish, now).await?;
    if let Some(batch) = submission.batch {
        let ids: Vec<_> = captioned.iter().map(|entry| entry.id).collect();
        HitWriter::of_study(tx, study)
            .await?
            .add_captions(core, tx, &ids)
            .await?;
        submissions::recount(tx, batch).await?;
    }
    Ok(Submitted::Finished)
}
