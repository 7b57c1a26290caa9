//! The job that takes in what Prolific says of submissions, from its export or its API.

mod asking;
mod store_reports;
mod summary;

use std::time::Duration;

pub(super) use asking::Payees;
use async_trait::async_trait;
use itertools::Itertools;
pub use summary::Summary;
use tacit_domain::id::StudyId;
use tacit_domain::jobs::{JobKind, JobReport};
use tacit_domain::prolific::{ProlificId, Reported};
use tacit_domain::study::Study;
use tacit_store::pay::prolific;
use tacit_store::study::studies;

use self::store_reports::{Source, require_ids};
use crate::jobs::{Job, Meter, NewJob, Work};
use crate::study::listings::{self, Refreshed};
use crate::{Actor, Core, Error, Interruption, Result, Watcher};

pub const SYNC_EVERY: Duration = Duration::from_mins(5);

/// Takes in the rows of Prolific's export.
pub async fn import(
    core: &Core,
    actor: &Actor,
    study: &Study,
    reports: &[Reported],
) -> Result<Summary> {
    require_ids(study)?;
    let job = Job::begin(core, actor, NewJob::on_study(JobKind::SyncProlific, study)).await?;
    job.run(Ok(StatusUpdate(Input::Export(reports)))).await
}

/// Asks Prolific for the statuses. An uncertain payment becomes paid once it shows all its bonuses.
pub async fn sync(core: &Core, actor: &Actor, study: &Study) -> Result<Summary> {
    sync_as_job(core, actor, study, Payees::All).await
}

/// Syncs before a payment or an approval. Its page waits, since it must show what comes of that.
pub(super) async fn sync_for(
    core: &Core,
    actor: &Actor,
    study: &Study,
    payees: Payees,
) -> Result<Summary> {
    let syncing = Box::pin(sync_as_job(core, actor, study, payees));
    Watcher::current().that_waits().watch(syncing).await
}

async fn sync_as_job(core: &Core, actor: &Actor, study: &Study, payees: Payees) -> Result<Summary> {
    require_ids(study)?;
    core.prolific()?;
    let ids = listings::prolific_ids(core, study).await?;
    if ids.is_empty() {
        return Err(Error::conflict(
            "Prolific was not asked, because Tacit knows of no study there: it has made no draft, and no worker has come from one",
        ));
    }
    let job = Job::begin(core, actor, NewJob::on_study(JobKind::SyncProlific, study)).await?;
    let input = Input::Api { study, ids, payees };
    job.run(Ok(StatusUpdate(input))).await
}

pub(crate) struct StatusUpdate<'a>(Input<'a>);

enum Input<'a> {
    Export(&'a [Reported]),
    Api {
        study: &'a Study,
        ids: Vec<ProlificId>,
        payees: Payees,
    },
}

#[async_trait]
impl Work for StatusUpdate<'_> {
    type Output = Summary;

    async fn run(self, job: &mut Job) -> Result<Summary> {
        match self.0 {
            Input::Export(reports) => store_reports::store(job, reports, Source::File).await,
            Input::Api { study, ids, payees } => {
                let synced = ask_and_store(job, study, &ids, payees).await;
                // Whoever takes the job over records that it was cut short.
                if let Err(error) = &synced
                    && matches!(error.interruption(), None | Some(Interruption::Cancelled))
                {
                    record_failure(&job.core, study.id, error).await?;
                }
                synced
            }
        }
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
        JobReport::new(format!("{summary}.")).with_warnings(summary.warnings())
    }
}

async fn ask_and_store(
    job: &mut Job,
    study: &Study,
    ids: &[ProlificId],
    payees: Payees,
) -> Result<Summary> {
    let (core, actor, meter) = (job.core.clone(), job.actor.clone(), Meter::default());
    let asking = Box::pin(asking::ask(&core, &actor, study, ids, payees, &meter));
    let answer = job.wait_for(asking, &meter).await?;
    let source = Source::Api {
        asked_at: answer.asked_at,
        bonuses_read: &answer.bonuses_read,
    };
    let summary = store_reports::store(job, &answer.reports, source).await?;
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
        if let Err(error) = sync_as_job(core, &Actor::timer(), &study, Payees::InLedger).await {
            tracing::warn!(study = %study.settings.slug, "a sync failed: {error:#}");
        }
    }
    Ok(())
}
