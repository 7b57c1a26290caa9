//! The caption of an item that was finished before its recording was transcribed.

use anyhow::Context;
use tacit_domain::id::{ItemId, SubmissionId};
use tacit_domain::study::Study;
use tacit_store::Tx;
use tacit_store::collect::{items, task};
use tacit_store::speech::captions::{self as spoken, Awaited};
use tacit_store::study::conditions;

use super::finish::{is_failed_transcript, response};
use super::submissions;
use crate::tasks::{self, Finished};
use crate::{Core, Result};

/// Gives a finished item the caption that it has been waiting for, now that all its recording is transcribed.
/// Returns false if the transcripts make none. The study must be locked.
pub(crate) async fn add(
    core: &Core,
    tx: &mut Tx,
    study: &Study,
    submission: SubmissionId,
    item: ItemId,
) -> Result<bool> {
    let credit = submissions::get(tx, study, submission).await?.times.credit;
    let submission = task::get(tx, submission).await?;
    let condition = conditions::get(tx, submission.condition).await?;
    let mut found = items::of_submission(tx, submission.id).await?;
    found.retain(|one| one.id == item);
    let to = tasks::show(tx, study, &condition, found)
        .await?
        .pop()
        .context("the item is missing")?;
    let (author, credit) = submission
        .author
        .zip(credit)
        .context("the submission is not a finished one")?;
    let Some(response) =
        response(to, true, &submission, credit.source).filter(|one| !is_failed_transcript(one))
    else {
        let failed = Awaited {
            item,
            submission: submission.id,
            has_failed: true,
        };
        spoken::await_transcripts(tx, study.id, &[failed]).await?;
        return Ok(false);
    };
    items::save(tx, vec![&response.to.item]).await?;
    let responses = &[response];
    let finished = Finished {
        study,
        submission: submission.id,
        condition: condition.id,
        author,
        responses,
    };
    tasks::of(study.settings.task)
        .record(core, tx, finished)
        .await?;
    spoken::count_one_more(tx, submission.id).await?;
    Ok(true)
}
