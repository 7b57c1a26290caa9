//! What finishing a submission does, within the transaction that stores its last form.

use std::time::Duration;

use tacit_domain::collect::form::Outcome;
use tacit_domain::collect::item::Response;
use tacit_domain::collect::pay_hold::PayHold;
use tacit_domain::collect::submission::{CreditedTime, TimeSource};
use tacit_domain::collect::worker_submission::WorkerSubmission;
use tacit_domain::study::Study;
use tacit_domain::{Timestamp, duration};
use tacit_store::Tx;
use tacit_store::collect::items;
use tacit_store::collect::participants::{self, By};
use tacit_store::collect::task::{self, Finish};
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
    for to in tasks::show(tx, study, &condition, locked.items.clone()).await? {
        match to.shown.form.outcome(to.draft()) {
            _ if to.item.is_withdrawn => {}
            Err(_) => return Ok(false),
            Ok(Outcome::Gap) => gaps.push(to.item.id),
            Ok(Outcome::Response) => {
                let millis = submission.timeline.millis_at(to.position());
                let active = duration::whole_seconds(Duration::from_millis(millis.into()));
                let active = (credit.source == TimeSource::Browser).then_some(active);
                responses.push(Response { to, active });
            }
        }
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
        pay_hold: PayHold::at_finish(responses.len(), gaps.len(), is_repeat),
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

/// Tells whether its worker has already earned the pay for this batch, in another browser.
async fn is_repeat(tx: &mut Tx, submission: &WorkerSubmission) -> Result<bool> {
    let known = participants::find(tx, submission.study, By::Token(submission.token)).await?;
    let mut visits = known.iter().flat_map(|known| &known.visits);
    Ok(visits.any(|visit| {
        Some(visit.batch) == submission.batch && visit.is_finished && visit.pay_hold.is_none()
    }))
}
