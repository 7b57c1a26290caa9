//! A researcher's decision on work that earns nothing without one.

use tacit_domain::collect::pay_hold::PayHold;
use tacit_domain::id::SubmissionId;
use tacit_domain::study::Study;
use tacit_store::collect::submissions;
use tacit_store::pay::payroll;
use tacit_store::study::studies;

use crate::collect::submissions::get;
use crate::{Actor, Core, Error, Result, changes};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HoldDecision {
    /// It is paid like any other work, and its worker gets the code. That cannot be taken back.
    Allow,
    Refuse,
}

/// Returns the hold that the submission has afterwards.
pub async fn decide_on_hold(
    core: &Core,
    actor: &Actor,
    study: &Study,
    id: SubmissionId,
    decision: HoldDecision,
) -> Result<Option<PayHold>> {
    let mut tx = core.db.write().await?;
    studies::lock(&mut tx, study.id).await?;
    let submission = get(&mut tx, study, id).await?;
    let name = submission.name();
    let (hold, action) = match decision {
        _ if submission.times.finished_at.is_none() => {
            return Err(Error::conflict(format!("{name} has not finished")));
        }
        HoldDecision::Allow => {
            let visits =
                submissions::of_author(&mut tx, study.id, submission.identity.author).await?;
            match submission.hold_after_allowing(&visits) {
                None => (None, format!("Allowed the pay of {name}")),
                hold => (hold, format!("Held the pay of {name} as a repeat")),
            }
        }
        HoldDecision::Refuse if submission.pay.hold.is_none() => {
            return Err(Error::conflict(format!(
                "the pay of {name} is not held, or has been allowed, so they may have their code already"
            )));
        }
        HoldDecision::Refuse => (
            submission.pay.hold.map(PayHold::refused),
            format!("Refused the pay of {name}"),
        ),
    };
    if hold == submission.pay.hold {
        return Ok(hold);
    }
    payroll::raise_revision(&mut tx, study.id).await?;
    submissions::set_pay_hold(&mut tx, id, hold).await?;
    changes::commit(core, tx, actor, Some(study), action).await?;
    Ok(hold)
}
