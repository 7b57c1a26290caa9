//! Making the study on Prolific, approving, and paying bonuses, through its API.
//!
//! A pay call pays each time it is made. So it is on record before it is sent, it is sent once, and
//! only an answer, a sync or a person says what became of it.

use tacit_app::domain::id::PaymentId;
use tacit_app::domain::ledger::{
    IdKind, Outcome, Payment, PaymentState, Quote, quote_is_plausible,
};
use tacit_app::domain::money::Money;
use tacit_app::domain::payroll::Mismatch;
use tacit_app::domain::prolific::{Participant, ProlificId};
use tacit_app::domain::study::Study;
use tacit_app::domain::words::plural;

use super::{Books, line, payment, payroll, statuses};
use crate::prolific::{Draft, MAX_BONUS_LINES};
use crate::service::{Actor, Core, Error, Result, changes, studies};
use crate::store::{ledger, prolific};

/// `url` is the link that workers follow. The researcher sets screeners and publishes it there.
pub async fn create_draft(
    core: &Core,
    actor: &Actor,
    study: &Study,
    url: String,
) -> Result<ProlificId> {
    if let Some(id) = prolific::link(&mut core.db.read().await?, study.id).await?.draft {
        return Err(Error::refused(format!(
            "its study on Prolific is {id}; to run it again, duplicate that there"
        )));
    }
    let list = studies::checklist(core, study).await?;
    if let Some(lack) = list.warnings.iter().find(|warning| warning.prevents_opening()) {
        return Err(Error::refused(lack.to_string()));
    }
    let draft = Draft { settings: study.settings.clone(), url, places: list.workers };
    let id = core.prolific()?.create_study(&draft).await?;
    let record = async {
        let mut tx = core.db.write().await?;
        prolific::set_draft(&mut tx, study.id, &id).await?;
        changes::commit(core, tx, actor, Some(study), "Made a draft on Prolific".into()).await
    };
    record.await.map_err(Error::after(format!("the draft {id} was made on Prolific")))?;
    Ok(id)
}

/// False only if Prolific says so: an outage there must not turn real workers away.
pub async fn may_be_real(core: &Core, link: &Participant) -> bool {
    let Ok(client) = core.prolific() else { return true };
    match client.arrival(&link.submission).await {
        Ok(found) => found.is_some_and(|found| {
            found.participant == link.id && (found.study.is_none() || found.study == link.study)
        }),
        Err(failure) => {
            tracing::warn!("a worker was let in unchecked: {failure}");
            true
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Approval {
    pub approved: usize,
    /// Finished here, and still active, timed out or not listed there.
    pub left: usize,
}

/// Approves those who finished and await review, unless that costs more than was `confirmed`.
pub async fn approve(
    core: &Core,
    actor: &Actor,
    study: &Study,
    confirmed: Money,
) -> Result<Approval> {
    statuses::sync(core, actor, study).await?;
    let payroll = payroll(core, study).await?;
    let (ready, unlisted): (Vec<_>, Vec<_>) =
        payroll.to_approve().partition(|own| own.on_prolific.status.is_some());
    let base: Money = ready.iter().map(|own| own.base()).sum();
    let total = base + study.settings.fee.on(base);
    if total > confirmed {
        let (count, cost) =
            (plural(ready.len(), "submission"), study.settings.terms.currency.format(total));
        return Err(Error::refused(format!(
            "approving {count} costs {cost} with the fee; confirm that total"
        )));
    }
    let ids: Vec<_> = ready.iter().filter_map(|own| own.prolific_id(IdKind::Submission)).collect();
    core.prolific()?.approve(&ids).await?;
    if !ids.is_empty() {
        let action = format!("Approved {} on Prolific", plural(ids.len(), "submission"));
        let record = async {
            changes::commit(core, core.db.write().await?, actor, Some(study), action).await
        };
        record.await.map_err(Error::after("they are approved on Prolific"))?;
    }
    let waiting = payroll
        .mismatches(&study.settings)
        .filter(|(.., mismatch)| matches!(mismatch, Mismatch::StillActive | Mismatch::TimedOut));
    Ok(Approval { approved: ids.len(), left: unlisted.len() + waiting.count() })
}

/// Sets aside as much of what is due as one call can pay, and has Prolific quote it. Nothing is paid.
pub async fn quote(core: &Core, actor: &Actor, study: &Study) -> Result<Payment> {
    statuses::sync(core, actor, study).await?;
    let books = Books::lock(core, actor, study).await?;
    // One that Prolific does not list would make it refuse them all.
    let listed = || books.payroll.due().filter(|(own, _)| own.on_prolific.status.is_some());
    let Some(prolific_study) = listed().find_map(|(own, _)| own.prolific_study_id.clone()) else {
        return Err(Error::refused("no bonus is due to a submission that Prolific lists"));
    };
    let due = listed().filter(|(own, _)| own.prolific_study_id.as_ref() == Some(&prolific_study));
    let (lines, payroll) = (due.take(MAX_BONUS_LINES).map(line).collect(), books.payroll.clone());
    let mut new = books.add(lines, PaymentState::Unconfirmed).await?;

    let quoted =
        core.prolific()?.quote(&prolific_study, &payroll.lines_of(&new, IdKind::Submission)).await;
    let problem = match quoted {
        Ok((quote, amount))
            if quote_is_plausible(new.total(), new.lines.len(), amount, quote.total) =>
        {
            let mut tx = core.db.write().await?;
            ledger::set_quote(&mut tx, new.id, &quote).await?;
            tx.commit().await?;
            new.quote = Some(quote);
            return Ok(new);
        }
        Ok((quote, _)) => format!(
            "Prolific quoted {} for bonuses of {}, which does not add up",
            quote.total,
            new.total()
        ),
        Err(failure) => failure.to_string(),
    };
    super::settle(core, actor, study, new.id, Outcome::Cancelled, &problem).await?;
    Err(Error::refused(format!("nothing was paid: {problem}")))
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
    statuses::sync(core, actor, study).await?;
    let (tasks, core, actor, study) = (&core.tasks, core.clone(), actor.clone(), study.clone());
    // As a task, so that a closed page does not cut it off between the call and its record.
    let paying = tasks.spawn(async move {
        let quote = commit_to(&core, &actor, &study, id, confirmed).await?;
        let (state, note) = match core.prolific()?.pay(&quote).await {
            Ok(()) => (PaymentState::Paid, None),
            Err(failure) if failure.changed_nothing() => {
                (PaymentState::Cancelled, Some(failure.to_string()))
            }
            Err(failure) => (PaymentState::Uncertain, Some(failure.to_string())),
        };
        let record = async {
            let books = Books::lock(&core, &actor, &study).await?;
            match payment(&books.payroll, id)? {
                // A sync or a person was quicker.
                settled if settled.state() == PaymentState::Paid => Ok(settled.clone()),
                _ => books.advance(id, state, note).await,
            }
        };
        record.await.map_err(Error::after(format!(
            "payment {id} was sent to Prolific, and stays uncertain until a sync"
        )))
    });
    paying.await.map_err(anyhow::Error::from)?
}

/// Records that the pay call is about to be made. Of any number of callers, one gets the quote.
pub async fn commit_to(
    core: &Core,
    actor: &Actor,
    study: &Study,
    id: PaymentId,
    confirmed: Money,
) -> Result<Quote> {
    let books = Books::lock(core, actor, study).await?;
    let own = payment(&books.payroll, id)?;
    let quote = own.quote.clone().filter(|_| own.state() == PaymentState::Unconfirmed);
    let quote = quote.ok_or_else(|| {
        Error::refused(format!("this payment is {}, and was not sent again", own.state()))
    })?;
    if quote.total != confirmed {
        return Err(Error::refused(format!("the total is {}; confirm that", quote.total)));
    }
    if books.payroll.is_overtaken(own) {
        let problem = "some of these bonuses are no longer due";
        books.advance(id, PaymentState::Cancelled, Some(problem.into())).await?;
        return Err(Error::refused(format!("nothing was paid: {problem}")));
    }
    books.advance(id, PaymentState::Uncertain, None).await.map(|_| quote)
}
