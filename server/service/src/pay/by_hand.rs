//! Payments that a person makes, or says were made.

use std::time::Duration;

use tacit_clients::prolific::Client;
use tacit_domain::collect::submission::Submission;
use tacit_domain::id::PaymentId;
use tacit_domain::money::Money;
use tacit_domain::parse;
use tacit_domain::pay::ledger::{Outcome, Payment, PaymentState};
use tacit_domain::pay::payroll::Payroll;
use tacit_domain::study::Study;
use tacit_domain::words::plural;

use super::locked_payroll::{LockedPayroll, ledger_line};
use super::reading::payment;
use super::statuses::{self, Payees};
use crate::{Actor, Core, Error, Interruption, Result};

/// For this long after Prolific has listed a worker's bonuses, reserving needs no warning.
const CHECK_LASTS: Duration = Duration::from_mins(5);

/// Sets all that is due aside, for the actor to pay by hand. If Prolific could not be asked what it
/// has paid already, the payment's note says so.
pub async fn reserve(core: &Core, actor: &Actor, study: &Study) -> Result<Payment> {
    ask_what_is_paid(core, actor, study).await?;
    let list_due = |payroll: &Payroll| {
        let lines: Vec<_> = payroll.due().map(ledger_line).collect();
        Ok((lines, unchecked_warning(core, study, payroll)))
    };
    let (locked, (lines, warning)) =
        LockedPayroll::decide_and_lock(core, actor, study, list_due).await?;
    let note = warning.map(|warning| {
        format!(
            "{warning} Look there before you paste the lines, or cancel, sync and reserve again."
        )
    });
    locked.add(lines, PaymentState::Reserved, note).await
}

/// Takes in the bonuses that someone has paid on Prolific without recording them, if there is a token.
/// It fails only if somebody cancels it.
pub async fn ask_what_is_paid(core: &Core, actor: &Actor, study: &Study) -> Result<()> {
    if let Some(client) = client(core, study) {
        // Paying by hand is what is left while Prolific's API is down, so it must not wait for it.
        let payees = Payees::AllWithin(client.timeouts.optional_timeout);
        if let Err(error) = statuses::sync_for(core, actor, study, payees).await
            && error.interruption() == Some(Interruption::Cancelled)
        {
            return Err(error);
        }
    }
    Ok(())
}

/// Says for how many of those who are due a bonus [`ask_what_is_paid`] got no answer, if for any.
pub fn unchecked_warning(core: &Core, study: &Study, payroll: &Payroll) -> Option<String> {
    client(core, study)?;
    let is_unchecked = |(submission, _): &(&Submission, Money)| {
        submission.prolific.bonus_read_at < Some(core.clock.now() - CHECK_LASTS)
    };
    let unchecked = payroll.due().filter(is_unchecked).count();
    (unchecked > 0).then(|| {
        let workers = plural(unchecked, "worker");
        format!("Prolific did not say what it has already paid to {workers}.")
    })
}

fn client<'a>(core: &'a Core, study: &Study) -> Option<&'a Client> {
    core.prolific()
        .ok()
        .filter(|_| study.settings.uses_prolific())
}

/// Records a person's word that a payment was made, or was not.
pub async fn settle(
    core: &Core,
    actor: &Actor,
    study: &Study,
    id: PaymentId,
    outcome: Outcome,
    note: &str,
) -> Result<Payment> {
    let note = Some(parse::text(note, 1_000)?).filter(|note| !note.is_empty());
    let check = |payroll: &Payroll| {
        let payment = payment(payroll, id)?;
        if payment.state() == outcome.state() {
            return Ok(());
        }
        payment
            .check_settling(outcome, core.clock.now(), |line| payroll.balance(line))
            .map_err(Error::conflict)
    };
    let (locked, ()) = LockedPayroll::decide_and_lock(core, actor, study, check).await?;
    match payment(&locked.payroll, id)? {
        settled if settled.state() == outcome.state() => Ok(settled.clone()),
        _ => locked.advance(id, outcome.state(), note).await,
    }
}
