//! The job that takes in what Prolific says of submissions, from its export or its API.

mod store_reports;
mod summary;

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use async_trait::async_trait;
use futures_util::{StreamExt, TryStreamExt, stream};
use itertools::Itertools;
pub use summary::Summary;
use tacit_domain::Timestamp;
use tacit_domain::id::{StudyId, SubmissionId};
use tacit_domain::jobs::{JobKind, JobReport};
use tacit_domain::money::Money;
use tacit_domain::pay::ledger::Balance;
use tacit_domain::prolific::{ProlificId, Reported};
use tacit_domain::study::Study;
use tacit_store::pay::prolific;
use tacit_store::study::studies;
use tokio::time::{Instant, sleep_until, timeout};

use self::store_reports::{Source, require_ids};
use super::reading::payroll;
use crate::jobs::{Job, NewJob, Work};
use crate::study::listings::{self, Refreshed};
use crate::{Actor, Core, Error, Result};

pub const SYNC_EVERY: Duration = Duration::from_mins(5);
const READS_AT_ONCE: usize = 8;

/// Says which submissions a sync reads one by one. A list may leave bonuses out, and each read is a call.
#[derive(Clone, Copy, Debug)]
pub(super) enum Payees {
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

/// Takes in the rows of Prolific's export.
pub async fn import(
    core: &Core,
    actor: &Actor,
    study: &Study,
    reports: &[Reported],
) -> Result<Summary> {
    require_ids(study)?;
    store_as_job(core, actor, study, reports, Source::File).await
}

async fn store_as_job(
    core: &Core,
    actor: &Actor,
    study: &Study,
    reports: &[Reported],
    source: Source<'_>,
) -> Result<Summary> {
    let job = Job::begin(core, actor, NewJob::on_study(JobKind::SyncProlific, study)).await?;
    job.run(Ok(StatusUpdate { reports, source })).await
}

pub(crate) struct StatusUpdate<'a> {
    reports: &'a [Reported],
    source: Source<'a>,
}

#[async_trait]
impl Work for StatusUpdate<'_> {
    type Output = Summary;

    async fn run(self, job: &mut Job) -> Result<Summary> {
        store_reports::store(job, self.reports, self.source).await
    }

    /// What Prolific said then is old by now, so the job does not go on.
    async fn restore(job: &mut Job) -> Result<Self> {
        let error = Error::conflict(
            "it was interrupted, so only some statuses may be up to date. Sync or import again",
        );
        record_failure(&job.core, job.study()?, &error).await?;
        Err(error)
    }

    fn report(summary: &Summary) -> JobReport {
        JobReport::new(format!("{summary}."))
    }
}

/// Asks Prolific for the statuses. An uncertain payment becomes paid once it shows all its bonuses.
pub async fn sync(core: &Core, actor: &Actor, study: &Study) -> Result<Summary> {
    sync_for(core, actor, study, Payees::All).await
}

pub(super) async fn sync_for(
    core: &Core,
    actor: &Actor,
    study: &Study,
    payees: Payees,
) -> Result<Summary> {
    require_ids(study)?;
    core.prolific()?;
    let ids = listings::prolific_ids(core, study).await?;
    if ids.is_empty() {
        return Err(Error::conflict(
            "Prolific was not asked, because Tacit knows of no study there: it has made no draft, and no worker has come from one",
        ));
    }
    let asking = ask(core, actor, study, &ids, payees);
    let answer = match payees {
        // Only the calls are cut short. A job that was dropped would look as if its process had died.
        Payees::AllWithin(longest_wait) => timeout(longest_wait, asking)
            .await
            .map_err(|_| Error::outside("Prolific did not answer in time"))?,
        Payees::InLedger | Payees::All => asking.await,
    };
    let synced = async { store_answer(core, actor, study, answer?).await }.await;
    if let Err(error) = &synced {
        record_failure(core, study.id, error).await?;
    }
    synced
}

/// All that Prolific said in one sync.
struct Answer {
    asked_at: Timestamp,
    refreshed: Result<Refreshed>,
    reports: Vec<Reported>,
    bonuses_read: HashSet<SubmissionId>,
}

async fn ask(
    core: &Core,
    actor: &Actor,
    study: &Study,
    ids: &[ProlificId],
    payees: Payees,
) -> Result<Answer> {
    let began = Instant::now();
    let asked_at = core.clock.now();
    let refreshed = listings::refresh(core, actor, study, ids).await;
    let mut reports = read_lists(core, ids).await?;
    let bonuses_read = read_payees(core, study, payees, began, &mut reports).await?;
    Ok(Answer {
        asked_at,
        refreshed,
        reports: reports.into_values().collect(),
        bonuses_read,
    })
}

async fn store_answer(
    core: &Core,
    actor: &Actor,
    study: &Study,
    answer: Answer,
) -> Result<Summary> {
    let source = Source::Api {
        asked_at: answer.asked_at,
        bonuses_read: &answer.bonuses_read,
    };
    let summary = store_as_job(core, actor, study, &answer.reports, source).await?;
    Ok(Summary {
        bonuses_read: answer.bonuses_read,
        has_updated_draft: answer
            .refreshed
            .as_ref()
            .is_ok_and(|done| done.has_updated_draft),
        terms_failure: terms_failure(answer.refreshed),
        ..summary
    })
}

/// Keeps the reason for the study's pay page.
async fn record_failure(core: &Core, study: StudyId, error: &Error) -> Result<()> {
    let mut tx = core.db.write().await?;
    prolific::set_sync_failure(&mut tx, study, &error.for_users()).await?;
    Ok(tx.commit().await?)
}

/// Says why the study's terms on Prolific were not compared with its own, if they were not.
fn terms_failure(refreshed: Result<Refreshed>) -> Option<String> {
    match refreshed {
        Ok(Refreshed { not_shown, .. }) if not_shown.is_empty() => None,
        Ok(Refreshed { not_shown, .. }) => Some(format!(
            "Prolific does not show the study {}, so its reward, places and currency were not checked. It may have been deleted, or be in another account.",
            not_shown.iter().join(" or ")
        )),
        Err(error) => Some(format!(
            "The study’s terms on Prolific may differ: {}.",
            error.for_users()
        )),
    }
}

/// Syncs each study whose turn it is. A failure is kept for its pay page.
pub async fn sync_due(core: &Core) -> Result<()> {
    let now = core.clock.now();
    let mut tx = core.db.write().await?;
    let mut due = Vec::new();
    for id in prolific::claim_syncs(&mut tx, now, now + SYNC_EVERY).await? {
        due.push(studies::get(&mut tx, id).await?);
    }
    tx.commit().await?;
    for study in due {
        if listings::prolific_ids(core, &study).await?.is_empty() {
            continue;
        }
        if let Err(error) = sync_for(core, &Actor::timer(), &study, Payees::InLedger).await {
            tracing::warn!(study = %study.settings.slug, "a sync failed: {error:#}");
        }
    }
    Ok(())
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
) -> Result<HashSet<SubmissionId>> {
    let client = core.prolific()?;
    let mut submissions = payroll(core, study).await?.submissions;
    submissions.sort_by_key(|submission| submission.bonus_read_at);
    let mut wanted = Vec::new();
    for submission in submissions {
        let listed = submission
            .prolific_submission_id
            .as_ref()
            .and_then(|id| reports.get(id));
        if let Some(listed) = listed
            && submission.participant_id == Some((&listed.participant).into())
            && payees.include(submission.balance())
        {
            wanted.push((submission.id, listed.submission.clone()));
        }
    }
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
        if let Some(single) = single.filter(|single| single.bonus.is_some()) {
            reports
                .entry(single.submission)
                .and_modify(|listed| listed.bonus = single.bonus);
            bonuses_read.insert(id);
        }
    }
    Ok(bonuses_read)
}
