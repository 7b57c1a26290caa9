//! Setting a worker's bonus by hand.

use tacit_domain::collect::submission::{Grant, Submission};
use tacit_domain::id::SubmissionId;
use tacit_domain::money::Money;
use tacit_domain::parse;
use tacit_domain::study::Study;
use tacit_store::pay::{ledger, payroll};
use tacit_store::study::studies;

use crate::collect::submissions;
use crate::{Actor, Core, Error, Result, changes};

/// A bonus as a researcher typed it.
#[derive(Clone, Copy, Debug, Default)]
pub struct TypedBonus<'a> {
    /// Empty for what the worker earned.
    pub amount: &'a str,
    pub reason: &'a str,
    pub without_shortfall: bool,
    /// The amount once more, which a large one needs.
    pub confirmed: Option<&'a str>,
    /// The grant that a form showed, from [`Submission::grant_as_text`].
    pub replaces: Option<&'a str>,
}

impl TypedBonus<'_> {
    fn read(&self, submission: &Submission) -> Result<Option<Grant>> {
        if self.amount.trim().is_empty() {
            return Ok(None);
        }
        Ok(Some(Grant {
            reason: parse::line(self.reason, 1_000)
                .map_err(|_| Error::invalid("give a reason, in one line"))?,
            amount: Money::parse(self.amount.trim(), submission.terms.currency)?,
            is_early: submission.times.finished_at.is_none(),
            is_whole: self.without_shortfall,
        }))
    }

    /// Refuses a large amount that has not been given twice.
    fn check_size(&self, amount: Money, submission: &Submission) -> Result<()> {
        let currency = submission.terms.currency;
        let confirmed = self.confirmed.map(|typed| Money::parse(typed, currency));
        if !submission.is_large_grant(amount) || confirmed == Some(Ok(amount)) {
            return Ok(());
        }
        let how = match self.replaces {
            Some(_) => "tick the box below".into(),
            None => format!("add --confirm {}", currency.number(amount)),
        };
        Err(Error::invalid(format!(
            "{} is a large bonus, and the one that they earned is {}. If you mean it, {how}",
            currency.format(amount),
            currency.format(submission.earned_bonus())
        )))
    }
}

/// Sets a submission's bonus, and returns the submission as it then is.
pub async fn set_bonus(
    core: &Core,
    actor: &Actor,
    study: &Study,
    id: SubmissionId,
    typed: TypedBonus<'_>,
) -> Result<Submission> {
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
    let grant = typed.read(&before);
    // A second click changes nothing.
    if grant.as_ref().is_ok_and(|grant| *grant == before.pay.grant) {
        return Ok(before);
    }
    if typed
        .replaces
        .is_some_and(|shown| shown != before.grant_as_text())
    {
        return Err(Error::conflict(
            "the bonus has been changed since you opened this page, and now stands as above. To replace it, set yours again",
        ));
    }
    let mut after = before.clone();
    after.pay.grant = grant?;
    if let Some(grant) = &after.pay.grant {
        typed.check_size(grant.amount, &before)?;
    }
    let balance = after.balance();
    let spent = balance.paid() + balance.held;
    if balance.owed < spent.min(before.balance().owed) {
        return Err(Error::conflict(format!(
            "{} has been paid or set aside, so the bonus cannot be less",
            currency.format(spent.less(after.base_in_ledger()))
        )));
    }
    payroll::raise_revision(&mut tx, study.id).await?;
    ledger::set_grant(&mut tx, id, after.pay.grant.as_ref()).await?;
    let action = format!(
        "Changed the bonus of {} from {} to {}",
        before.name(),
        currency.format(before.bonus()),
        currency.format(after.bonus())
    );
    changes::commit(core, tx, actor, Some(study), action)
        .await
        .map(|()| after)
}
