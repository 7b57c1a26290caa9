//! Paying bonuses through Prolific's API.
//!
//! A pay call pays each time it is made. So it is on record before it is sent, it is sent once, and
//! only an answer, a sync or a person says what became of it.

use std::collections::HashSet;

use tacit_clients::prolific::{MAX_BONUS_LINES, QuotedBonuses};
use tacit_domain::collect::submission::Submission;
use tacit_domain::id::{PaymentId, SubmissionId};
use tacit_domain::money::Money;
use tacit_domain::pay::ledger::{
    IdKind, Line, Outcome, Payment, PaymentState, Quote, quote_is_plausible,
};
use tacit_domain::pay::payroll::Payroll;
use tacit_domain::prolific::ProlificId;
use tacit_domain::study::Study;
use tacit_store as store;
use tacit_store::pay::ledger;

use super::by_hand::settle;
use super::locked_payroll::{LockedPayroll, ledger_line, require_same_currency};
use super::reading::{payment, payroll};
use super::statuses::{self, Payees};
use crate::{Actor, Core, Error, Result, jobs};

const NOT_CHECKED: &str = "nothing was paid: Prolific does not list these submissions, or does not say which bonuses they have had";

/// Sets aside as much of what is due as one call can pay, and has Prolific quote it. Nothing is paid.
pub async fn quote(core: &Core, actor: &Actor, study: &Study) -> Result<Payment> {
    let checked = statuses::sync_for(core, actor, study, Payees::All)
        .await?
        .bonuses_read;
    let choose = |payroll: &Payroll| choose_bonuses(payroll, study, &checked);
    let (locked, chosen) = LockedPayroll::decide_and_lock(core, actor, study, choose).await?;
    let mut new = locked
        .add(chosen.lines, PaymentState::Unconfirmed, None)
        .await?;

    let quoted = core
        .prolific()?
        .quote(&chosen.prolific_study, &chosen.text)
        .await;
    let problem = match quoted {
        Ok(QuotedBonuses {
            quote,
            without_fees,
        }) if quote_is_plausible(new.total(), new.lines.len(), without_fees, quote.total) => {
            let mut tx = core.db.write().await?;
            store::pay::payroll::raise_revision(&mut tx, study.id).await?;
            ledger::set_quote(&mut tx, new.id, &quote).await?;
            tx.commit().await?;
            new.quote = Some(quote);
            return Ok(new);
        }
        Ok(QuotedBonuses { quote, .. }) => format!(
            "Prolific quoted {} for bonuses of {}, which does not add up",
            study.settings.terms.currency.number(quote.total),
            study.settings.terms.currency.number(new.total())
        ),
        Err(failure) => failure.to_string(),
    };
    settle(core, actor, study, new.id, Outcome::Cancelled, &problem).await?;
    Err(Error::outside(format!("nothing was paid: {problem}")))
}

/// The bonuses of one pay call, which are all from one of Prolific's studies.
struct ChosenBonuses {
    prolific_study: ProlificId,
    lines: Vec<Line>,
    /// The lines as Prolific takes them.
    text: String,
}

/// Chooses among the bonuses that are due to the submissions that were `checked` with Prolific.
fn choose_bonuses(
    payroll: &Payroll,
    study: &Study,
    checked: &HashSet<SubmissionId>,
) -> Result<ChosenBonuses> {
    require_same_currency(payroll, study)?;
    if payroll.due().next().is_none() {
        return Err(Error::conflict("no bonus is due"));
    }
    // Where Prolific has not said what it has paid, the bonus may have been paid already.
    let is_checked = |(submission, _): &(&Submission, Money)| checked.contains(&submission.id);
    let listed = || payroll.due().filter(is_checked);
    let prolific_study = listed()
        .find_map(|(submission, _)| submission.prolific.study_id.clone())
        .ok_or_else(|| Error::outside(NOT_CHECKED))?;
    let due = listed()
        .filter(|(submission, _)| submission.prolific.study_id.as_ref() == Some(&prolific_study));
    let lines: Vec<_> = due.take(MAX_BONUS_LINES).map(ledger_line).collect();
    Ok(ChosenBonuses {
        text: payroll.lines_of(&lines, IdKind::Submission),
        prolific_study,
        lines,
    })
}

/// Pays a quoted payment whose total was `confirmed`, and returns it as it then stands.
pub async fn pay(
    core: &Core,
    actor: &Actor,
    study: &Study,
    id: PaymentId,
    confirmed: Money,
) -> Result<Payment> {
    // Someone may have paid by hand, or returned their submission, since the quote.
    let checked = statuses::sync_for(core, actor, study, Payees::InLedger)
        .await?
        .bonuses_read;
    let payroll = payroll(core, study).await?;
    let quoted = payment(&payroll, id)?;
    if quoted.state() == PaymentState::Unconfirmed
        && !quoted
            .lines
            .iter()
            .all(|line| checked.contains(&line.submission))
    {
        return Err(Error::outside(NOT_CHECKED));
    }
    // It is detached, so that a closed page does not cut it off between the call and its record.
    let paying = send_and_record(core.clone(), actor.clone(), study.clone(), id, confirmed);
    jobs::detach(core, paying).await
}

/// Makes the pay call, and records what came of it.
async fn send_and_record(
    core: Core,
    actor: Actor,
    study: Study,
    id: PaymentId,
    confirmed: Money,
) -> Result<Payment> {
    let quote = commit_to(&core, &actor, &study, id, confirmed).await?;
    let (state, note) = match core.prolific()?.pay(&quote).await {
        Ok(()) => (PaymentState::Paid, None),
        Err(failure) if failure.changed_nothing() => {
            (PaymentState::Cancelled, Some(failure.to_string()))
        }
        Err(failure) => (PaymentState::Uncertain, Some(failure.to_string())),
    };
    let record = async {
        let locked = LockedPayroll::lock(&core, &actor, &study).await?;
        match payment(&locked.payroll, id)? {
            // A sync or a person was quicker.
            settled if settled.state() == PaymentState::Paid => Ok(settled.clone()),
            _ => locked.advance(id, state, note).await,
        }
    };
    record.await.map_err(Error::after(format!(
        "payment {id} was sent to Prolific, and stays uncertain until a sync"
    )))
}

/// Records that the pay call is about to be made. Of any number of callers, one gets the quote.
pub async fn commit_to(
    core: &Core,
    actor: &Actor,
    study: &Study,
    id: PaymentId,
    confirmed: Money,
) -> Result<Quote> {
    let locked = LockedPayroll::lock(core, actor, study).await?;
    require_same_currency(&locked.payroll, &locked.study)?;
    let quoted = payment(&locked.payroll, id)?;
    let quote = quoted
        .quote
        .clone()
        .filter(|_| quoted.state() == PaymentState::Unconfirmed);
    let quote = quote.ok_or_else(|| {
        Error::conflict(format!(
            "this payment is {}, and was not sent again",
            quoted.state()
        ))
    })?;
    if quote.total != confirmed {
        return Err(Error::conflict(format!(
            "the total is {}; confirm that",
            study.settings.terms.currency.number(quote.total)
        )));
    }
    if locked.payroll.is_overtaken(quoted) {
        let problem = "some of these bonuses are no longer due";
        locked
            .advance(id, PaymentState::Cancelled, Some(problem.into()))
            .await?;
        return Err(Error::conflict(format!("nothing was paid: {problem}")));
    }
    locked
        .advance(id, PaymentState::Uncertain, None)
        .await
        .map(|_| quote)
}
