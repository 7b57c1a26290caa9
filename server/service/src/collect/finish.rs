//! What finishing a submission does, within the transaction that stores its last form.

use std::collections::BTreeMap;
use std::time::Duration;

use tacit_domain::collect::draft::Outcome;
use tacit_domain::collect::likeness::PlainWords;
use tacit_domain::collect::pay_hold::PayHold;
use tacit_domain::collect::signals::{self, Written};
use tacit_domain::collect::submission::{CreditedTime, TimeSource};
use tacit_domain::collect::worker_submission::WorkerSubmission;
use tacit_domain::id::{AuthorId, SubmissionId};
use tacit_domain::study::Study;
use tacit_domain::{Timestamp, duration};
use tacit_store::Tx;
use tacit_store::collect::participants::{self, By};
use tacit_store::collect::task::{self, Finish};
use tacit_store::collect::{captions, shared_text};
use tacit_store::study::conditions;

use super::locked_submission::LockedSubmission;
use super::submissions;
use crate::review::hits::HitWriter;
use crate::{Core, Result};

/// A press of Finish.
#[derive(Clone, Copy)]
pub(super) struct Ending {
    pub at: Timestamp,
    pub credit: CreditedTime,
    /// A script has said what was pasted.
    pub has_report: bool,
}

/// Checks the captions, credits the time, finds the hits and works out whose work counts.
/// Returns false, and changes nothing, if a caption breaks the length rule.
pub(super) async fn finish(
    core: &Core,
    tx: &mut Tx,
    locked: &LockedSubmission,
    study: &Study,
    ending: Ending,
) -> Result<bool> {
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
        return Ok(false);
    };

    let credit = ending.credit;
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
    let reported_photos = entries.len() - captioned.len();
    let is_repeat = is_repeat(tx, submission).await?;
    let finish = Finish {
        credit,
        pasted_percent: ending.has_report.then(|| signals::pasted_percent(&written)),
        signals: [
            signals::detect(&written, credit.time),
            submission.signals.clone(),
        ]
        .concat(),
        captions: captioned.len(),
        reported_photos,
        has_gaps: reported_photos > 0,
        pay_hold: PayHold::at_finish(captioned.len(), reported_photos, is_repeat),
    };
    task::finish(tx, submission.id, &finish, ending.at).await?;
    if let Some((batch, author)) = submission.batch.zip(submission.author) {
        mark_shared_text(tx, submission.id, author, &by_fingerprint).await?;
        let ids: Vec<_> = captioned.iter().map(|entry| entry.id).collect();
        HitWriter::of_study(tx, study)
            .await?
            .add_captions(core, tx, &ids)
            .await?;
        submissions::recount(tx, batch).await?;
    }
    Ok(true)
}

/// Tells whether its worker has already earned the pay for this batch, in another browser.
async fn is_repeat(tx: &mut Tx, submission: &WorkerSubmission) -> Result<bool> {
    let known = participants::find(tx, submission.study, By::Token(submission.token)).await?;
    let mut visits = known.iter().flat_map(|known| &known.visits);
    Ok(visits.any(|visit| {
        Some(visit.batch) == submission.batch && visit.is_finished && visit.pay_hold.is_none()
    }))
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
