//! Taking in what Prolific says of submissions, from its export or its API.

use std::collections::HashMap;
use std::time::Duration;

use itertools::Itertools;
use tacit_app::domain::Timestamp;
use tacit_app::domain::ledger::{IdKind, Line, PaymentState};
use tacit_app::domain::prolific::{OnProlific, ProlificStatus, Reported};
use tacit_app::domain::study::Study;
use tacit_app::domain::words::{grouped, plural};

use super::Books;
use crate::formats;
use crate::service::submissions::recount;
use crate::service::{Actor, Core, Error, Result, blocking, changes};
use crate::store::{ledger, prolific, studies};

pub const SYNC_EVERY: Duration = Duration::from_mins(5);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub read: usize,
    /// Those that consented here.
    pub known: usize,
    pub changed: usize,
    /// Those whose status in a file is an earlier one than is known.
    pub older: usize,
}

impl std::fmt::Display for Summary {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [known, changed] = [self.known, self.changed].map(grouped);
        write!(
            f,
            "Read {} from Prolific: {known} known here, {changed} with a new status",
            plural(self.read, "submission")
        )?;
        if self.older > 0 {
            write!(f, ", {} left at a later status than the file’s", grouped(self.older))?;
        }
        Ok(())
    }
}

pub async fn import(core: &Core, actor: &Actor, study: &Study, file: Vec<u8>) -> Result<Summary> {
    let reports = blocking(move || formats::prolific::export(&file)).await??;
    take(core, actor, study, &reports, None).await
}

/// Also marks an uncertain payment as paid, once Prolific shows all its bonuses.
pub async fn sync(core: &Core, actor: &Actor, study: &Study) -> Result<Summary> {
    core.prolific()?;
    let asked_at = core.clock.now();
    let synced =
        async { take(core, actor, study, &fetch(core, study).await?, Some(asked_at)).await }.await;
    if let Err(error) = &synced {
        let mut tx = core.db.write().await?;
        prolific::set_sync_failure(&mut tx, study.id, &error.for_users()).await?;
        tx.commit().await?;
    }
    synced
}

/// Syncs each study whose turn it is. A failure is kept for its pay page.
pub async fn sync_due(core: &Core) -> Result<()> {
    let (mut tx, now) = (core.db.write().await?, core.clock.now());
    let mut due = Vec::new();
    for id in prolific::claim_syncs(&mut tx, now, now + SYNC_EVERY).await? {
        due.push(studies::get(&mut tx, id).await?);
    }
    tx.commit().await?;
    for study in due {
        if let Err(error) = sync(core, &Actor::timer(), &study).await {
            tracing::warn!(study = %study.settings.slug, "a sync failed: {error:#}");
        }
    }
    Ok(())
}

async fn fetch(core: &Core, study: &Study) -> Result<Vec<Reported>> {
    let mut conn = core.db.read().await?;
    let draft = prolific::link(&mut conn, study.id).await?.draft;
    let ids = draft
        .into_iter()
        .chain(prolific::study_ids(&mut conn, study.id).await?)
        .unique()
        .collect_vec();
    drop(conn);

    let (mut reports, mut foreign) = (Vec::new(), Vec::new());
    for id in &ids {
        match core.prolific()?.submissions(id).await {
            Err(failure) if failure.is_not_ours() => foreign.push(failure),
            own => reports.extend(own?),
        }
    }
    match foreign.first().filter(|_| foreign.len() == ids.len()) {
        Some(failure) => Err(Error::refused(format!(
            "the token’s account has none of the studies that workers came from ({failure})"
        ))),
        None => Ok(reports),
    }
}

/// A file, which has no `asked_at`, may be old, and a slow sync may have been overtaken. Neither undoes
/// anything.
async fn take(
    core: &Core,
    actor: &Actor,
    study: &Study,
    reports: &[Reported],
    asked_at: Option<Timestamp>,
) -> Result<Summary> {
    let mut books = Books::lock(core, actor, study).await?;
    if books.study.is_purged {
        return Err(Error::refused("the study’s Prolific ids have been purged"));
    }
    let are_fresh = match asked_at {
        Some(asked_at) => prolific::set_synced(&mut books.tx, study.id, asked_at).await?,
        None => false,
    };
    let known = books.payroll.submissions.iter();
    let known: HashMap<_, _> =
        known.filter_map(|own| Some((own.prolific_id(IdKind::Submission)?, own))).collect();
    let (mut summary, mut seen) =
        (Summary { read: reports.len(), ..Summary::default() }, HashMap::new());
    for report in reports {
        // Under another participant's id it is not the submission that Prolific means.
        let own = known
            .get(&report.submission)
            .filter(|own| own.participant_id.as_ref() == Some(&report.participant));
        let Some(own) = own else {
            let awaits_review = report.view.status == Some(ProlificStatus::AwaitingReview);
            prolific::set_unknown(&mut books.tx, study.id, &report.submission, awaits_review)
                .await?;
            continue;
        };
        summary.known += 1;
        if books.payroll.unknown.contains(&report.submission) {
            prolific::set_unknown(&mut books.tx, study.id, &report.submission, false).await?;
        }
        let old = &own.on_prolific;
        let view = OnProlific { bonus: report.view.bonus.max(old.bonus), ..report.view.clone() };
        let prolific_study = report.study.clone().or_else(|| own.prolific_study_id.clone());
        seen.insert(own.id, view.bonus);
        if !are_fresh && view.is_older_than(old) {
            summary.older += 1;
        } else if view != *old || prolific_study != own.prolific_study_id {
            prolific::set_view(&mut books.tx, own.id, &view, prolific_study).await?;
            if view.status != old.status {
                summary.changed += 1;
                recount(&mut books.tx, own.batch).await?;
            }
        }
    }

    let has_landed =
        |line: &Line| seen.get(&line.submission).is_some_and(|&seen| line.is_within(seen));
    let paid = books.event(PaymentState::Paid, Some("Prolific shows these bonuses.".into()));
    for payment in
        books.payroll.payments.iter().filter(|payment| payment.state() == PaymentState::Uncertain)
    {
        if are_fresh && payment.lines.iter().all(has_landed) {
            ledger::add_event(&mut books.tx, payment.id, &paid).await?;
        }
    }
    if summary.changed == 0 {
        books.tx.commit().await?;
    } else {
        changes::commit(core, books.tx, actor, Some(study), summary.to_string()).await?;
    }
    Ok(summary)
}
