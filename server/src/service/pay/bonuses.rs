//! Setting a worker's bonus by hand.

use tacit_domain::collect::submission::{Grant, Submission};
use tacit_domain::id::SubmissionId;
use tacit_domain::money::Money;
use tacit_domain::parse;
use tacit_domain::study::Study;

use crate::service::collect::submissions;
use crate::service::{Actor, Core, Error, Result, changes};
use crate::store::pay::{ledger, payroll};
use crate::store::study::studies;

/// Sets a submission's whole bonus. With no amount, it is again what the worker earned.
pub async fn set_bonus(
    core: &Core,
    actor: &Actor,
    study: &Study,
    id: SubmissionId,
    amount: &str,
    reason: &str,
) -> Result<Money> {
    let mut tx = core.db.write().await?;
    let locked = studies::lock(&mut tx, study.id).await?;
    let currency = locked.settings.terms.currency;
    let before = submissions::get(&mut tx, study, id).await?;
    // A purge that is under way has yet to reach some of the ids.
    if locked.is_purged || !before.has_payee() {
        let id_name = locked.settings.recruitment.id_name();
        return Err(Error::conflict(format!(
            "without their {id_name} this worker cannot be paid"
        )));
    }
    let grant = match amount.trim() {
        "" => None,
        typed => Some(Grant {
            reason: parse::line(reason, 1_000)
                .map_err(|_| Error::invalid("give a reason, in one line"))?,
            amount: Money::parse(typed, currency)?,
            is_early: before.finished_at.is_none(),
        }),
    };
    let after = Submission {
        grant,
        ..before.clone()
    };
    let balance = after.balance();
    let spent = balance.paid() + balance.held;
    if balance.owed < spent.min(before.balance().owed) {
        return Err(Error::conflict(format!(
            "{} has been paid or set aside, so the bonus cannot be less",
            currency.format(spent.less(after.base_in_ledger()))
        )));
    }
    payroll::raise_revision(&mut tx, study.id).await?;
    ledger::set_grant(&mut tx, id, after.grant.as_ref()).await?;
    let action = format!(
        "Changed the bonus of {} from {} to {}",
        before.name(),
        currency.format(before.bonus()),
        currency.format(after.bonus())
    );
    changes::commit(core, tx, actor, Some(study), action)
        .await
        .map(|()| after.bonus())
}
