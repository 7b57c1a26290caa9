//! What finishing a submission does, within the transaction that stores its last form.

use std::time::Duration;

use tacit_domain::collect::form::Outcome;
use tacit_domain::collect::item::{Response, ShownItem};
use tacit_domain::collect::pay_hold::PayHold;
use tacit_domain::collect::submission::{CreditedTime, TimeSource};
use tacit_domain::collect::worker_submission::WorkerSubmission;
use tacit_domain::speech::recording::TranscriptUse;
use tacit_domain::study::Study;
use tacit_domain::words::MAX_CAPTION_CHARS;
use tacit_domain::{Timestamp, duration};
use tacit_store::Tx;
use tacit_store::collect::items;
use tacit_store::collect::participants::{self, By};
use tacit_store::collect::task::{self, Finish};
use tacit_store::speech::captions::{self as spoken, Awaited};
use tacit_store::study::conditions;

use super::locked_submission::LockedSubmission;
use super::submissions;
use crate::tasks::{self, Finished};
use crate::{Core, Result};

/// A press of Finish.
#[derive(Clone, Copy)]
pub(super) struct Ending {
    pub at: Timestamp,
    pub credit: CreditedTime,
    /// A script has said what was pasted.
    pub has_report: bool,
}

/// Checks the drafts, credits the time, hands the responses to the study's task, and works out whose
/// work counts. Returns false, and changes nothing, if an item is not complete.
pub(super) async fn finish(
    core: &Core,
    tx: &mut Tx,
    locked: &LockedSubmission,
    study: &Study,
    ending: Ending,
) -> Result<bool> {
    let submission = &locked.submission;
    let credit = ending.credit;
    let condition = conditions::get(tx, submission.condition).await?;
    let mut responses = Vec::new();
    let mut gaps = Vec::new();
    let mut awaited = Vec::new();
    for to in tasks::show(tx, study, &condition, locked.items.clone()).await? {
        match to.shown.form.outcome(to.draft()) {
            _ if to.item.is_withdrawn => {}
            Err(_) => return Ok(false),
            Ok(Outcome::Gap) => gaps.push(to.item.id),
            Ok(Outcome::Response) => {
                let (id, takes_transcript) =
                    (to.item.id, to.shown.form.takes_transcript(to.draft()));
                match response(to, takes_transcript, submission, credit.source) {
                    Some(response) if !is_failed_transcript(&response) => responses.push(response),
                    other => awaited.push(Awaited {
                        item: id,
                        submission: submission.id,
                        has_failed: other.is_some(),
                    }),
                }
            }
        }
    }
    // What a transcript has added is shown with the item, as the rest of the text is.
    let completed = responses
        .iter()
        .filter(|one| one.transcript_use == Some(TranscriptUse::Unseen));
    items::save(tx, completed.map(|one| &one.to.item).collect()).await?;
    if !submission.is_preview() {
        spoken::await_transcripts(tx, study.id, &awaited).await?;
    }
    if !gaps.is_empty() {
        items::mark_as_gaps(tx, &gaps).await?;
    }

    let assessment = study.settings.task.assess(&responses, credit.time);
    let is_repeat = is_repeat(tx, submission).await?;
    let finish = Finish {
        credit,
        pasted_percent: assessment.pasted_percent.filter(|_| ending.has_report),
        signals: [assessment.signals, submission.signals.clone()].concat(),
        responses: responses.len(),
        reported_photos: gaps.len(),
        pay_hold: PayHold::at_finish(responses.len() + awaited.len(), gaps.len(), is_repeat),
    };
    task::finish(tx, submission.id, &finish, ending.at).await?;
    if let Some((batch, author)) = submission.batch.zip(submission.author) {
        let finished = Finished {
            study,
            submission: submission.id,
            condition: submission.condition,
            author,
            responses: &responses,
        };
        let task = tasks::of(study.settings.task);
        task.record(core, tx, finished).await?;
        submissions::recount(tx, batch).await?;
    }
    Ok(true)
}

/// Makes the response of a complete item, unless that has to wait for a transcript.
pub(super) fn response(
    mut to: ShownItem,
    takes_transcript: bool,
    submission: &WorkerSubmission,
    source: TimeSource,
) -> Option<Response> {
    let mut transcript_use = None;
    if let Some(recording) = &to.shown.recording {
        let text = &mut to.item.stored.draft.text;
        transcript_use = Some(recording.use_in(text));
        if takes_transcript
            && let whole = recording.completing(text)?
            && whole != *text
        {
            (*text, transcript_use) = (whole, Some(TranscriptUse::Unseen));
        }
    }
    let millis = submission.timeline.millis_at(to.position());
    let active = duration::whole_seconds(Duration::from_millis(millis.into()));
    Some(Response {
        to,
        active: (source == TimeSource::Browser).then_some(active),
        transcript_use,
    })
}

/// A transcriber may find no words at all, or repeat itself without end.
pub(super) fn is_failed_transcript(response: &Response) -> bool {
    let draft = response.to.draft();
    response.transcript_use.is_some()
        && (draft.is_blank() || draft.text.trim().chars().count() > MAX_CAPTION_CHARS)
}

/// Tells whether its worker has already earned the pay for this batch, in another browser.
async fn is_repeat(tx: &mut Tx, submission: &WorkerSubmission) -> Result<bool> {
    let known = participants::find(tx, submission.study, By::Token(submission.token)).await?;
    let mut visits = known.iter().flat_map(|known| &known.visits);
    Ok(visits.any(|visit| {
        Some(visit.batch) == submission.batch && visit.is_finished && visit.pay_hold.is_none()
    }))
}
