//! Approving finishers through Prolific's API, which only queues the request.

use std::collections::HashSet;
use std::fmt;

use tacit_clients::prolific::MAX_APPROVALS;
use tacit_domain::collect::submission::Submission;
use tacit_domain::id::SubmissionId;
use tacit_domain::money::Money;
use tacit_domain::pay::payroll::Payroll;
use tacit_domain::study::Study;
use tacit_domain::words::{grouped, plural};
use tacit_store::pay::{payroll, prolific};
use tacit_store::study::studies;

use super::locked_payroll::require_same_currency;
use super::reading;
use super::statuses::{self, Payees};
use crate::{Actor, Core, Error, Result, changes, jobs};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Approval {
    pub asked: usize,
    /// Prolific was asked to approve these earlier, and does not show it yet.
    pub queued: usize,
    /// These finished here, and are still active, timed out or not listed there.
    pub left: usize,
}

impl fmt::Display for Approval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.asked {
            0 => f.write_str("Nobody new awaits review, so Prolific was asked for nothing.")?,
            asked => write!(
                f,
                "Asked Prolific to approve {}. It does so in the background, and a sync will show it.",
                plural(asked, "submission")
            )?,
        }
        if self.queued > 0 {
            write!(
                f,
                " Still in its queue from earlier: {}.",
                grouped(self.queued)
            )?;
        }
        if self.left > 0 {
            write!(
                f,
                " Still active, timed out or not listed there, and left for later: {}.",
                grouped(self.left)
            )?;
        }
        Ok(())
    }
}

/// Asks to approve those who finished and await review, unless that costs more than was `confirmed`.
pub async fn approve(
    core: &Core,
    actor: &Actor,
    study: &Study,
    confirmed: Money,
) -> Result<Approval> {
    statuses::sync_for(core, actor, study, Payees::InLedger).await?;
    // A second click drops the first request, which must not cut the call off from its record.
    let asking = ask_for_all(core.clone(), actor.clone(), study.clone(), confirmed);
    jobs::detach(core, asking).await
}

async fn ask_for_all(core: Core, actor: Actor, study: Study, confirmed: Money) -> Result<Approval> {
    let payroll = reading::payroll(&core, &study).await?;
    let ready = ready_within(&payroll, &study, confirmed)?;
    let counts = payroll.approval_counts();
    let mut approval = Approval {
        asked: 0,
        queued: counts.queued,
        left: counts.not_open + counts.to_approve - ready.len(),
    };
    for chunk in ready.chunks(MAX_APPROVALS) {
        let claimed = claim(&core, &study, chunk).await?;
        approval.queued += chunk.len() - claimed.len();
        if claimed.is_empty() {
            continue;
        }
        let ids: Vec<_> = claimed
            .iter()
            .filter_map(|submission| submission.prolific.submission_id.as_ref())
            .collect();
        if let Err(failure) = core.prolific()?.approve(&ids).await {
            // Approving twice pays once, so even after a timeout these may be asked for again.
            release(&core, &study, &claimed).await?;
            return Err(Error::outside(format!(
                "{failure}. It has confirmed the request for {} of {}; sync to see what is approved",
                approval.asked,
                plural(ready.len(), "submission")
            )));
        }
        approval.asked += claimed.len();
        let action = format!(
            "Asked Prolific to approve {}",
            plural(claimed.len(), "submission")
        );
        let record = async {
            changes::commit(&core, core.db.write().await?, &actor, Some(&study), action).await
        };
        record
            .await
            .map_err(Error::after("Prolific was asked to approve them"))?;
    }
    Ok(approval)
}

/// Lists the submissions that Prolific can approve now, unless they cost more than was `confirmed`.
fn ready_within<'a>(
    payroll: &'a Payroll,
    study: &Study,
    confirmed: Money,
) -> Result<Vec<&'a Submission>> {
    require_same_currency(payroll, study)?;
    let ready: Vec<_> = payroll
        .to_approve()
        .filter(|submission| submission.prolific.reported.status.is_some())
        .collect();
    let base: Money = ready.iter().map(|submission| submission.base()).sum();
    let total = base + study.settings.fee.on(base);
    if total > confirmed {
        let count = plural(ready.len(), "submission");
        let cost = study.settings.terms.currency.format(total);
        return Err(Error::conflict(format!(
            "approving {count} costs {cost} with the fee; confirm that total"
        )));
    }
    Ok(ready)
}

/// Marks submissions as asked for before the call, so that no other caller asks for them too.
/// Returns those that no other caller has marked since they were read.
async fn claim<'a>(
    core: &Core,
    study: &Study,
    submissions: &[&'a Submission],
) -> Result<Vec<&'a Submission>> {
    let last_known = submissions
        .iter()
        .filter_map(|submission| submission.prolific.approval_asked_at)
        .max();
    let mut tx = core.db.write().await?;
    studies::lock_row(&mut tx, study.id).await?;
    payroll::raise_revision(&mut tx, study.id).await?;
    let claimed =
        prolific::claim_approvals(&mut tx, &ids(submissions), last_known, core.clock.now()).await?;
    tx.commit().await?;
    let claimed: HashSet<_> = claimed.into_iter().collect();
    let is_claimed = |submission: &&Submission| claimed.contains(&submission.id);
    Ok(submissions.iter().copied().filter(is_claimed).collect())
}

/// Takes the mark off submissions whose approval Prolific did not confirm.
async fn release(core: &Core, study: &Study, submissions: &[&Submission]) -> Result<()> {
    let mut tx = core.db.write().await?;
    payroll::raise_revision(&mut tx, study.id).await?;
    prolific::release_approvals(&mut tx, &ids(submissions)).await?;
    Ok(tx.commit().await?)
}

fn ids(submissions: &[&Submission]) -> Vec<SubmissionId> {
    submissions.iter().map(|submission| submission.id).collect()
}
