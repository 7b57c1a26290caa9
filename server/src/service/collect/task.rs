//! A worker's task: saving in the background, saving by form, and finishing.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use tacit_domain::collect::draft::{Outcome, SaveRequest, SaveResponse};
use tacit_domain::collect::likeness::PlainWords;
use tacit_domain::collect::signals::{self, Written};
use tacit_domain::collect::submission::{
    CaptionEntry, EarlierText, MAX_COMMENT_CHARS, TimeSource, WorkerSubmission,
};
use tacit_domain::id::{AuthorId, SubmissionId};
use tacit_domain::participant::{ParticipantId, Pseudonym};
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
use crate::store::collect::task::{self, Finish, IfLocked};
use crate::store::collect::{captions, participants, shared_text};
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
    /// These two are absent for a preview, and the id in an open study too.
    pub pseudonym: Option<Pseudonym>,
    pub participant_id: Option<ParticipantId>,
}

pub async fn load(core: &Core, token: Uuid) -> Result<StoredTask> {
    let conn = &mut core.db.snapshot().await?;
    let submission = task::by_token(conn, token)
        .await?
        .ok_or_else(unknown_token)?;
    let names = participants::names(conn, submission.id).await?;
    Ok(StoredTask {
        pseudonym: names.pseudonym,
        participant_id: names.id,
        study: studies::get(conn, submission.study).await?,
        condition: conditions::get(conn, submission.condition).await?,
        entries: captions::entries(conn, submission.id).await?,
        earlier: captions::earlier(conn, submission.id).await?,
        submission,
    })
}

/// The study that a worker's address belongs to.
pub struct Origin {
    pub study: Study,
    pub is_erased: bool,
}

/// Finds the study of a token, even if the token no longer leads to any work.
pub async fn origin(core: &Core, token: Uuid) -> Result<Option<Origin>> {
    let conn = &mut core.db.snapshot().await?;
    let Some(holder) = task::holder_of(conn, token).await? else {
        return Ok(None);
    };
    let study = studies::get(conn, holder.study).await?;
    Ok(Some(Origin {
        study,
        is_erased: holder.is_erased,
    }))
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
    } else if locked.submission.questions.awaits_answers {
        Submitted::Saved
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
    let mut by_fingerprint = BTreeMap::new();
    for (entry, outcome) in entries.iter().zip(outcomes) {
        let active =
            Duration::from_millis(submission.timeline.millis_at(entry.stored.position).into());
        let active = is_timed.then(|| duration::whole_seconds(active));
        let is_compared = outcome == Outcome::Caption && !submission.is_preview();
        let fingerprint = is_compared.then(|| {
            let words = PlainWords::new(&entry.stored.draft.text);
            let fingerprint = shared_text::fingerprint(study.id, &words);
            by_fingerprint.insert(fingerprint, words);
            fingerprint
        });
        captions::finish(tx, entry.id, outcome == Outcome::Gap, active, fingerprint).await?;
        captioned.extend((outcome == Outcome::Caption).then_some(entry));
    }

    let written: Vec<_> = captioned
        .iter()
        .map(|entry| Written {
            text: &entry.stored.draft.text,
            pasted: entry.pasted,
            was_begun_after_leaving: entry.was_begun_after_leaving,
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
    if let Some((batch, author)) = submission.batch.zip(submission.author) {
        mark_shared_text(tx, submission.id, author, &by_fingerprint).await?;
        let ids: Vec<_> = captioned.iter().map(|entry| entry.id).collect();
        HitWriter::of_study(tx, study)
            .await?
            .add_captions(core, tx, &ids)
            .await?;
        submissions::recount(tx, batch).await?;
    }
    Ok(Submitted::Finished)
}

/// Gives the signal for shared text to this submission, and to each other worker's that has too much
/// in common with it.
async fn mark_shared_text(
    tx: &mut Tx,
    submission: SubmissionId,
    author: AuthorId,
    by_fingerprint: &BTreeMap<i64, PlainWords>,
) -> Result<()> {
    let mut in_common: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (&fingerprint, caption) in by_fingerprint {
        for other in shared_text::copies(tx, fingerprint, author).await? {
            in_common.entry(other).or_default().push(caption);
        }
    }
    in_common.retain(|_, captions| signals::is_shared_text(captions));
    if !in_common.is_empty() {
        let marked: Vec<_> = in_common.into_keys().chain([submission]).collect();
        shared_text::add_signal(tx, &marked).await?;
    }
    Ok(())
}
