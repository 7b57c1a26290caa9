//! The job that deletes a study. The study is gone for everyone from its first step on.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tacit_domain::id::StudyId;
use tacit_domain::jobs::{JobKind, JobProgress, JobReport};
use tacit_domain::study::{Study, StudyState};
use tacit_store as store;
use tacit_store::Conn;
use tacit_store::checks::source;
use tacit_store::collect::loaded;
use tacit_store::study::{deletion, studies};

use super::unneeded_ids::{Cleared, Confirmation, check_and_lock};
use crate::images::files;
use crate::jobs::{Job, Work};
use crate::{Actor, Core, Error, Result, changes, confirm};

#[derive(Serialize, Deserialize)]
pub(crate) struct Deletion {
    study: StudyId,
    /// The study holds nobody's data that the copies from before upgrades could hold too.
    #[serde(default)]
    keeps_upgrade_copies: bool,
    #[serde(default)]
    warnings: Vec<String>,
}

/// Deletes a draft or a closed study with all its data, unless its ids are still needed. Returns
/// warnings of what else is deleted.
pub async fn delete(
    core: &Core,
    actor: &Actor,
    study: &Study,
    confirmation: Confirmation<'_>,
) -> Result<Vec<String>> {
    confirm(confirmation.typed, study.settings.slug.as_str())?;
    let mut job = Job::begin_in_turn(core, actor, study, JobKind::DeleteStudy).await?;
    let deletion = hide(&mut job, confirmation).await;
    job.run(deletion).await
}

async fn hide(job: &mut Job, confirmation: Confirmation<'_>) -> Result<Deletion> {
    let Cleared {
        mut step, study, ..
    } = check_and_lock(
        job,
        &[StudyState::Draft, StudyState::Closed, StudyState::Loaded],
        confirmation,
    )
    .await?;
    if let Some(check) = source::checks_of(&mut step.tx, &study).await?.last() {
        return Err(Error::conflict(format!(
            "the study “{}” checks its captions; delete that first",
            check.settings.slug
        )));
    }
    if let Some(guess) = source::guesses_of(&mut step.tx, &study).await?.first() {
        return Err(Error::conflict(format!(
            "the study “{}” guesses the photos of its captions; delete that first",
            guess.settings.slug
        )));
    }
    let warnings = later_checks_lost(&mut step.tx, &study).await?;
    deletion::hide(&mut step.tx, study.id).await?;
    store::jobs::detach_from_study(&mut step.tx, job.id(), study.id).await?;
    changes::record(
        &job.core,
        &mut step.tx,
        &job.actor,
        Some(&study),
        "Deleted the study".into(),
    )
    .await?;
    // The workers of a load that never ended are only a published report's pseudonyms.
    let is_unfinished_load = loaded::unfinished_report(&mut step.tx, study.id)
        .await?
        .is_some();
    let has_personal_data = deletion::has_participants(&mut step.tx, study.id).await?
        || !is_unfinished_load && deletion::has_human_authors(&mut step.tx, study.id).await?;
    let deletion = Deletion {
        study: study.id,
        keeps_upgrade_copies: !has_personal_data,
        warnings,
    };
    job.commit(step, &deletion, JobProgress::default()).await?;
    Ok(deletion)
}

/// Refuses while a later study has checked this one's edits, since those checks would go with them. Two studies can
/// each have checked the other's, so an earlier one only gives a warning, or neither could ever be deleted.
async fn later_checks_lost(conn: &mut Conn, study: &Study) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    for id in source::showing_edits_of(conn, study.id).await? {
        let slug = studies::get(conn, id).await?.settings.slug;
        if id > study.id {
            return Err(Error::conflict(format!(
                "the study “{slug}” has checked its edits; delete that first"
            )));
        }
        warnings.push(format!(
            "The checks that “{slug}” made of its edits are deleted too."
        ));
    }
    Ok(warnings)
}

#[async_trait]
impl Work for Deletion {
    /// Warnings of what else is deleted.
    type Output = Vec<String>;

    async fn run(self, job: &mut Job) -> Result<Vec<String>> {
        delete_rows(job, self.study).await?;
        files::remove_unowned(&job.core).await?;
        if self.keeps_upgrade_copies {
            job.core.db.flush_log().await?;
            return Ok(self.warnings);
        }
        Ok([self.warnings, job.core.remove_traces().await?].concat())
    }

    async fn restore(job: &mut Job) -> Result<Self> {
        job.checkpoint().await
    }

    fn report(warnings: &Vec<String>) -> JobReport {
        JobReport::new("The study and all its data are deleted.").with_warnings(warnings.clone())
    }
}

async fn delete_rows(job: &mut Job, study: StudyId) -> Result<()> {
    loop {
        let mut step = job.step().await?;
        let mut is_gone = deletion::delete_some(&mut step.tx, study, step.limit).await?;
        while !is_gone && step.has_time_for_more() {
            is_gone = deletion::delete_some(&mut step.tx, study, step.limit).await?;
        }
        job.commit_without_checkpoint(step, JobProgress::default())
            .await?;
        if is_gone {
            return Ok(());
        }
    }
}
