//! The calls by which a sync learns what Prolific knows.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use tacit_domain::Timestamp;
use tacit_domain::id::SubmissionId;
use tacit_domain::money::Money;
use tacit_domain::pay::ledger::Balance;
use tacit_domain::prolific::{ProlificId, Reported};
use tacit_domain::study::Study;
use tokio::time::{Instant, sleep_until, timeout};

use crate::jobs::Meter;
use crate::pay::reading::payroll;
use crate::study::listings::{self, Refreshed};
use crate::{Actor, Core, Error, Result};

const READS_AT_ONCE: usize = 8;

/// Says which submissions a sync reads one by one. A list may leave bonuses out, and each read is a call.
#[derive(Clone, Copy, Debug)]
pub(in crate::pay) enum Payees {
    /// It reads those with a bonus in the ledger that Prolific has not yet shown.
    InLedger,
    /// It also reads those who are owed a bonus, which someone may have paid by hand.
    All,
    /// It reads as many of those as it can in this time, beginning with the longest unread.
    AllWithin(Duration),
}

impl Payees {
    fn include(self, balance: Balance) -> bool {
        let is_in_ledger = balance.held > Money::ZERO || balance.recorded > balance.seen;
        is_in_ledger || !matches!(self, Self::InLedger) && balance.owed > balance.seen
    }
}

/// All that Prolific said in one sync.
pub(super) struct Answer {
    pub asked_at: Timestamp,
    pub refreshed: Result<Refreshed>,
    pub reports: Vec<Reported>,
    pub bonuses_read: HashSet<SubmissionId>,
}

/// Reads the studies with these ids, their submissions, and the payees' bonuses, which `meter` counts.
pub(super) async fn ask(
    core: &Core,
    actor: &Actor,
    study: &Study,
    ids: &[ProlificId],
    payees: Payees,
    meter: &Meter,
) -> Result<Answer> {
    let began = Instant::now();
    let asking = async {
        let asked_at = core.clock.now();
        let refreshed = listings::refresh(core, actor, study, ids).await;
        let mut reports = read_lists(core, ids).await?;
        let bonuses_read = read_payees(core, study, payees, began, &mut reports, meter).await?;
        Ok(Answer {
            asked_at,
            refreshed,
            reports: reports.into_values().collect(),
            bonuses_read,
        })
    };
    match payees {
        Payees::AllWithin(longest_wait) => timeout(longest_wait, asking)
            .await
            .map_err(|_| Error::outside("Prolific did not answer in time"))?,
        Payees::InLedger | Payees::All => asking.await,
    }
}

/// Returns the reports by their submission's id. One that is in two lists goes by the first.
async fn read_lists(core: &Core, ids: &[ProlificId]) -> Result<HashMap<ProlificId, Reported>> {
    let mut reports = HashMap::new();
    let mut foreign = Vec::new();
    for id in ids {
        match core.prolific()?.submissions(id).await {
            Err(failure) if failure.is_not_ours() => foreign.push(failure),
            listed => {
                for report in listed? {
                    reports.entry(report.submission.clone()).or_insert(report);
                }
            }
        }
    }
    match foreign.first().filter(|_| foreign.len() == ids.len()) {
        Some(failure) => Err(Error::outside(format!(
            "the token’s account has none of the studies that workers came from ({failure})"
        ))),
        None => Ok(reports),
    }
}

/// Reads each listed payee's own submission, and adds its bonuses to its report. Returns those for
/// which Prolific gave them.
async fn read_payees(
    core: &Core,
    study: &Study,
    payees: Payees,
    began: Instant,
    reports: &mut HashMap<ProlificId, Reported>,
    meter: &Meter,
) -> Result<HashSet<SubmissionId>> {
    let client = core.prolific()?;
    let mut submissions = payroll(core, study).await?.submissions;
    submissions.sort_by_key(|submission| submission.prolific.bonus_read_at);
    let mut wanted = Vec::new();
    for submission in submissions {
        let listed = submission
            .prolific
            .submission_id
            .as_ref()
            .and_then(|id| reports.get(id));
        if let Some(listed) = listed
            && submission.identity.participant_id == Some((&listed.participant).into())
            && payees.include(submission.balance())
        {
            wanted.push((submission.id, listed.submission.clone()));
        }
    }
    meter.set_total(wanted.len());
    let time_is_up = async {
        match payees {
            // These reads stop before the whole sync is given up, so that those that were made are kept.
            Payees::AllWithin(longest_wait) => sleep_until(began + longest_wait * 4 / 5).await,
            Payees::InLedger | Payees::All => std::future::pending().await,
        }
    };
    let answers = stream::iter(wanted)
        .map(|(id, on_prolific)| async move {
            client
                .submission(&on_prolific)
                .await
                .map(|single| (id, single))
        })
        .buffer_unordered(READS_AT_ONCE)
        .take_until(time_is_up);
    let mut answers = std::pin::pin!(answers);
    let mut bonuses_read = HashSet::new();
    while let Some((id, single)) = answers.try_next().await? {
        meter.advance(1);
        if let Some(single) = single.filter(|single| single.bonus.is_some()) {
            reports
                .entry(single.submission)
                .and_modify(|listed| listed.bonus = single.bonus);
            bonuses_read.insert(id);
        }
    }
    Ok(bonuses_read)
}
