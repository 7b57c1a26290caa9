//! Taking in what Prolific says of submissions, from its export or its API.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use itertools::Itertools;
use tacit_domain::Timestamp;
use tacit_domain::id::SubmissionId;
use tacit_domain::money::Money;
use tacit_domain::pay::ledger::{Balance, IdKind, Line, PaymentState};
use tacit_domain::prolific::{OnProlific, ProlificId, ProlificStatus, Reported};
use tacit_domain::study::Study;
use tacit_domain::words::{grouped, plural};
use tokio::time::{Instant, sleep_until};

use super::listings::{self, Refreshed};
use super::{Books, payroll};
use crate::service::collect::submissions::recount;
use crate::service::{Actor, Core, Error, Result, changes};
use crate::store;
use crate::store::pay::{ledger, mismatches, prolific};
use crate::store::study::studies;

pub const SYNC_EVERY: Duration = Duration::from_mins(5);
const READS_AT_ONCE: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub read: usize,
    /// Those that consented here.
    pub known: usize,
    pub changed: usize,
    /// Those whose status in a file is an earlier one than is known.
    pub older: usize,
    /// Those with a status that Tacit does not know.
    pub not_understood: usize,
    /// Those for which Prolific has just said which bonuses it has paid.
    pub bonuses_read: HashSet<SubmissionId>,
    pub has_updated_draft: bool,
    /// Says why the study's terms could not be compared, which does not stop the statuses.
    pub terms_failure: Option<String>,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [known, changed] = [self.known, self.changed].map(grouped);
        write!(
            f,
            "Read {} from Prolific: {known} known here, {changed} with a new status",
            plural(self.read, "submission")
        )?;
        if self.older > 0 {
            write!(
                f,
                ", {} left at a later status than the file’s",
                grouped(self.older)
            )?;
        }
        if self.not_understood > 0 {
            write!(
                f,
                ", {} ignored for a status that Tacit does not know",
                grouped(self.not_understood)
            )?;
        }
        if self.has_updated_draft {
            f.write_str("; updated the draft there to the study’s terms")?;
        }
        Ok(())
    }
}

/// Whose own submission a sync reads. A list may leave bonuses out, and each read is a call.
#[derive(Clone, Copy, Debug)]
pub(super) enum Payees {
    /// Those with a bonus in the ledger that Prolific has not yet shown.
    InLedger,
    /// Also those who are owed a bonus, which someone may have paid by hand.
    All,
    /// As many of those as can be read by then, beginning with the longest unread.
    AllUntil(Instant),
}

impl Payees {
    fn include(self, balance: Balance) -> bool {
        let is_in_ledger = balance.held > Money::ZERO || balance.recorded > balance.seen;
        is_in_ledger || !matches!(self, Self::InLedger) && balance.owed > balance.seen
    }
}

/// Where reports came from.
#[derive(Clone, Copy, Debug)]
enum Source<'a> {
    File,
    Api {
        asked_at: Timestamp,
        bonuses_read: &'a HashSet<SubmissionId>,
    },
}

pub async fn import(
    core: &Core,
    actor: &Actor,
    study: &Study,
    reports: &[Reported],
) -> Result<Summary> {
    take(core, actor, study, reports, Source::File).await
}

/// Also marks an uncertain payment as paid, once Prolific shows all its bonuses.
pub async fn sync(core: &Core, actor: &Actor, study: &Study) -> Result<Summary> {
    sync_for(core, actor, study, Payees::All).await
}

pub(super) async fn sync_for(
    core: &Core,
    actor: &Actor,
    study: &Study,
    payees: Payees,
) -> Result<Summary> {
    core.prolific()?;
    require_ids(study)?;
    let ids = listings::prolific_ids(core, study).await?;
    if ids.is_empty() {
        return Err(Error::conflict(
            "Prolific was not asked, because Tacit knows of no study there: it has made no draft, and no worker has come from one",
        ));
    }
    let asked_at = core.clock.now();
    let synced = async {
        let refreshed = listings::refresh(core, actor, study, &ids).await;
        let mut reports = read_lists(core, &ids).await?;
        let bonuses_read = read_payees(core, study, payees, &mut reports).await?;
        let reports: Vec<_> = reports.into_values().collect();
        let summary = take(
            core,
            actor,
            study,
            &reports,
            Source::Api {
                asked_at,
                bonuses_read: &bonuses_read,
            },
        )
        .await?;
        Ok::<_, Error>(Summary {
            bonuses_read,
            has_updated_draft: refreshed.as_ref().is_ok_and(|done| done.has_updated_draft),
            terms_failure: terms_failure(refreshed),
            ..summary
        })
    }
    .await;
    if let Err(error) = &synced {
        let mut tx = core.db.write().await?;
        prolific::set_sync_failure(&mut tx, study.id, &error.for_users()).await?;
        tx.commit().await?;
    }
    synced
}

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

fn require_ids(study: &Study) -> Result<()> {
    if study.is_purged {
        return Err(Error::conflict("the study’s Prolific ids have been purged"));
    }
    Ok(())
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
    reports: &mut HashMap<ProlificId, Reported>,
) -> Result<HashSet<SubmissionId>> {
    let client = core.prolific()?;
    let mut submissions = payroll(core, study).await?.submissions;
    submissions.sort_by_key(|submission| submission.bonus_read_at);
    let mut wanted = Vec::new();
    for submission in submissions {
        let listed = submission
            .prolific_id(IdKind::Submission)
            .and_then(|id| reports.get(id));
        if let Some(listed) = listed
            && submission.participant_id.as_ref() == Some(&listed.participant)
            && payees.include(submission.balance())
        {
            wanted.push((submission.id, listed.submission.clone()));
        }
    }
    let time_is_up = async {
        match payees {
            Payees::AllUntil(deadline) => sleep_until(deadline).await,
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

/// A file may be old, and a slow sync may have been overtaken. Neither undoes anything.
async fn take(
    core: &Core,
    actor: &Actor,
    study: &Study,
    reports: &[Reported],
    source: Source<'_>,
) -> Result<Summary> {
    let mut books = Books::lock(core, actor, study).await?;
    require_ids(&books.study)?;
    let are_fresh = match source {
        Source::Api {
            asked_at,
            bonuses_read,
        } => {
            prolific::set_bonus_read(&mut books.tx, bonuses_read, asked_at).await?;
            prolific::set_synced(&mut books.tx, study.id, asked_at).await?
        }
        Source::File => false,
    };
    let by_id: HashMap<_, _> = (books.payroll.submissions.iter())
        .filter_map(|submission| Some((submission.prolific_id(IdKind::Submission)?, submission)))
        .collect();
    let mut summary = Summary {
        read: reports.len(),
        ..Summary::default()
    };
    let mut bonuses = HashMap::new();
    for report in reports {
        // Under another participant's id it is not the submission that Prolific means.
        let known = (by_id.get(&report.submission))
            .filter(|submission| submission.participant_id.as_ref() == Some(&report.participant));
        let Some(submission) = known else {
            if let Some(status) = report.status {
                let awaits_review = status == ProlificStatus::AwaitingReview;
                mismatches::set_unknown(&mut books.tx, study.id, &report.submission, awaits_review)
                    .await?;
            }
            continue;
        };
        summary.known += 1;
        summary.not_understood += usize::from(report.status.is_none());
        if books
            .payroll
            .unknown
            .iter()
            .any(|unknown| unknown.id == report.submission)
        {
            mismatches::set_unknown(&mut books.tx, study.id, &report.submission, false).await?;
        }
        let old = &submission.on_prolific;
        let mut view = report.applied_to(old);
        if !are_fresh && view.is_older_than(old) {
            summary.older += 1;
            // A bonus is news however old the status beside it is.
            view = OnProlific {
                bonus: view.bonus,
                ..old.clone()
            };
        }
        bonuses.extend(report.bonus.map(|_| (submission.id, view.bonus)));
        let prolific_study = report
            .study
            .clone()
            .or_else(|| submission.prolific_study_id.clone());
        if view != *old || prolific_study != submission.prolific_study_id {
            prolific::set_view(&mut books.tx, submission.id, &view, prolific_study).await?;
        }
        if view.status != old.status {
            summary.changed += 1;
            recount(&mut books.tx, submission.batch).await?;
        }
    }
    if matches!(source, Source::File) {
        require_news(&summary)?;
    }
    store::study::listings::delete_unused(&mut books.tx, study.id).await?;
    store::study::listings::copy_rewards(&mut books.tx, study.id, are_fresh).await?;
    settle_landed(&mut books, &bonuses).await?;
    if summary.changed == 0 {
        books.tx.commit().await?;
    } else {
        changes::commit(core, books.tx, actor, Some(study), summary.to_string()).await?;
    }
    Ok(summary)
}

/// Refuses a file of which no row could be used.
fn require_news(summary: &Summary) -> Result<()> {
    if summary.known == 0 {
        return Err(Error::invalid(format!(
            "nothing was imported: the file has {}, and none is known here. Is it another study’s export?",
            plural(summary.read, "submission")
        )));
    }
    if summary.older == summary.known {
        return Err(Error::invalid(
            "nothing was imported: Tacit already has a later status for every submission that it knows in the file. Is it an old export?",
        ));
    }
    Ok(())
}

/// Marks each uncertain payment as paid whose lines are all among the `bonuses` that Prolific shows.
async fn settle_landed(
    books: &mut Books<'_>,
    bonuses: &HashMap<SubmissionId, Money>,
) -> Result<()> {
    let has_landed = |line: &Line| {
        bonuses
            .get(&line.submission)
            .is_some_and(|&seen| line.is_within(seen))
    };
    let paid = books.event(
        PaymentState::Paid,
        Some("Prolific shows these bonuses.".into()),
    );
    for payment in &books.payroll.payments {
        if payment.state() == PaymentState::Uncertain && payment.lines.iter().all(has_landed) {
            ledger::add_event(&mut books.tx, payment.id, &paid).await?;
        }
    }
    Ok(())
}
