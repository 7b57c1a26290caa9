//! A worker's task: saving in the background, saving by form, and finishing.

use std::sync::Arc;
use std::time::Duration;

use tacit_domain::collect::draft::{SaveRequest, SaveResponse};
use tacit_domain::collect::item::own_texts;
use tacit_domain::collect::item::{EarlierText, ShownItem};
use tacit_domain::collect::pay_hold::PayHold;
use tacit_domain::collect::submission::MAX_COMMENT_CHARS;
use tacit_domain::collect::visitor::Visitor;
use tacit_domain::collect::worker_submission::WorkerSubmission;
use tacit_domain::participant::{ParticipantId, Pseudonym};
use tacit_domain::study::{Condition, Study};
use tacit_domain::{duration, parse};
use tacit_store::collect::participants::{self, By};
use tacit_store::collect::task::{self, IfLocked};
use tacit_store::collect::{earlier_texts, items};
use tacit_store::study::{conditions, studies};
use uuid::Uuid;

use super::finish::{Ending, finish};
use super::group_commit::{self, unknown_token};
use super::locked_submission::LockedSubmission;
pub use crate::posted::{Posted, PostedItem, fingerprint};
use crate::save_queue::{Change, Save};
use crate::{Core, Error, Result, tasks};

/// This allows ten for each box of the longest page. Other workers' saves wait while these are written.
const MAX_EDITS: usize = 1_000;

/// Everything that a worker's own pages show.
pub struct StoredTask {
    pub submission: WorkerSubmission,
    pub study: Study,
    pub condition: Condition,
    pub items: Vec<ShownItem>,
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
    let study = studies::get(conn, submission.study).await?;
    let condition = conditions::get(conn, submission.condition).await?;
    let items = items::of_submission(conn, submission.id).await?;
    let items = tasks::show(conn, &study, &condition, items).await?;
    Ok(StoredTask {
        pseudonym: names.pseudonym,
        participant_id: names.id,
        earlier: own_texts(
            earlier_texts::of_submission(conn, submission.id).await?,
            &items,
        ),
        items,
        study,
        condition,
        submission,
    })
}

/// Records that the worker has opened their page, which ends any break that they were taking. The
/// page is of more use to them than the record, so a failure is only logged.
pub async fn note_page_load(core: &Core, submission: &WorkerSubmission) {
    const FOLLOWS_A_REDIRECT_WITHIN: Duration = Duration::from_secs(2);
    if duration::between(submission.last_seen_at, core.clock.now()) > FOLLOWS_A_REDIRECT_WITHIN
        && let Err(error) = save(core, submission.token, SaveRequest::default()).await
    {
        tracing::warn!("a page load was not recorded: {error:#}");
    }
}

/// Tells whether a finisher may see the code and the way back. Outside Prolific these are the same
/// for all of a person's batches, and so any one can earn them.
pub async fn has_earned_code(core: &Core, loaded: &StoredTask) -> Result<bool> {
    let earns = |hold: Option<PayHold>| !hold.is_some_and(PayHold::withholds_code);
    let submission = &loaded.submission;
    if earns(submission.pay_hold) || loaded.study.settings.uses_prolific() {
        return Ok(earns(submission.pay_hold));
    }
    let conn = &mut core.db.read().await?;
    let known = participants::find(conn, submission.study, By::Token(submission.token)).await?;
    Ok(known.is_some_and(|known| {
        let own = known.own_visits(&Visitor::FromLastPage(submission.token));
        own.iter()
            .any(|visit| visit.is_finished && earns(visit.pay_hold))
    }))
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
    /// The drafts are saved, but some are not complete.
    Refused,
    /// The text is saved, and the worker must see what an old page lacked before they finish.
    Outdated,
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
    let applied = locked.post(posted, now);
    LockedSubmission::store(&mut tx, &[&locked]).await?;
    let submitted = if locked.is_finished() {
        Submitted::Finished
    } else if !locked.submission.questions.allows_task() {
        Submitted::Saved
    } else if applied.has_kept_longer_text {
        Submitted::Outdated
    } else {
        let ending = Ending {
            at: now,
            credit: locked.submission.credit(applied.is_timed, now),
            has_report: posted.report.is_some(),
        };
        if finish(core, &mut tx, &locked, &study, ending).await? {
            Submitted::Finished
        } else {
            Submitted::Refused
        }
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
