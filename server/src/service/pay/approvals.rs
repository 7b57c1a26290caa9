//! Approving finishers through Prolific's API, which only queues the request.

use std::fmt;

use tacit_domain::collect::submission::Submission;
use tacit_domain::money::Money;
use tacit_domain::pay::ledger::IdKind;
use tacit_domain::study::Study;
use tacit_domain::words::{grouped, plural};

use super::locked_payroll::LockedPayroll;
use super::statuses::{self, Payees};
use crate::clients::prolific::MAX_APPROVALS;
use crate::service::{Actor, Core, Error, Result, changes, jobs};
use crate::store::pay::{payroll, prolific};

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
    let asking = claim_and_ask(core.clone(), actor.clone(), study.clone(), confirmed);
    jobs::detach(core, asking).await
}

async fn claim_and_ask(
    core: Core,
    actor: Actor,
    study: Study,
    confirmed: Money,
) -> Result<Approval> {
    let Claim { ready, approval } = claim(&core, &actor, &study, confirmed).await?;
    ask(&core, &actor, &study, &ready).await.map(|()| approval)
}

/// The submissions that one caller is to ask for, and the counts to report once it has.
struct Claim {
    ready: Vec<Submission>,
    approval: Approval,
}

/// Marks the submissions as asked for before the call, so that no other caller asks for them too.
async fn claim(core: &Core, actor: &Actor, study: &Study, confirmed: Money) -> Result<Claim> {
    let mut locked = LockedPayroll::lock(core, actor, study).await?;
    locked.require_same_currency()?;
    let payroll = &locked.payroll;
    let listed = payroll
        .to_approve()
        .filter(|submission| submission.on_prolific.status.is_some());
    let ready: Vec<_> = listed.cloned().collect();

    let base: Money = ready.iter().map(Submission::base).sum();
    let total = base + study.settings.fee.on(base);
    if total > confirmed {
        let count = plural(ready.len(), "submission");
        let cost = study.settings.terms.currency.format(total);
        return Err(Error::conflict(format!(
            "approving {count} costs {cost} with the fee; confirm that total"
        )));
    }
    let counts = payroll.approval_counts();
    let left = counts.not_open + counts.to_approve - ready.len();

    let ids: Vec<_> = ready.iter().map(|submission| submission.id).collect();
    prolific::set_approval_asked(&mut locked.tx, &ids, Some(core.clock.now())).await?;
    locked.tx.commit().await?;
    let approval = Approval {
        asked: ids.len(),
        queued: counts.queued,
        left,
    };
    Ok(Claim { ready, approval })
}

/// Sends the requests to approve. If one fails, the rest are no longer marked as asked for.
async fn ask(core: &Core, actor: &Actor, study: &Study, ready: &[Submission]) -> Result<()> {
    let mut asked = 0;
    for chunk in ready.chunks(MAX_APPROVALS) {
        let ids: Vec<_> = chunk
            .iter()
            .filter_map(|submission| submission.prolific_id(IdKind::Submission))
            .collect();
        if let Err(failure) = core.prolific()?.approve(&ids).await {
            // Approving twice pays once, so even after a timeout these may be asked for again.
            let rest: Vec<_> = ready[asked..]
                .iter()
                .map(|submission| submission.id)
                .collect();
            let mut tx = core.db.write().await?;
            payroll::raise_revision(&mut tx, study.id).await?;
            prolific::set_approval_asked(&mut tx, &rest, None).await?;
            tx.commit().await?;
            return Err(Error::outside(format!(
                "{failure}. It has confirmed the request for {asked} of {}; sync to see what is approved",
                plural(ready.len(), "submission")
            )));
        }
        asked += chunk.len();
        let action = format!(
            "Asked Prolific to approve {}",
            plural(chunk.len(), "submission")
        );
        let record = async {
            changes::commit(core, core.db.write().await?, actor, Some(study), action).await
        };
        record
            .await
            .map_err(Error::after("Prolific was asked to approve them"))?;
    }
    Ok(())
}
