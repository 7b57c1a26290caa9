//! The job that purges a finished study of its participants' ids and voices.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tacit_domain::jobs::{JobKind, JobProgress, JobReport};
use tacit_domain::redaction::IN_PLACE_OF_QUOTATION;
use tacit_domain::study::{Study, StudyState};
use tacit_domain::tasks::Task;
use tacit_domain::words::plural;
use tacit_store::checks::source;
use tacit_store::pay::payroll;
use tacit_store::speech::{takes, transcripts};
use tacit_store::study::purge::{self, Replacement, TypedColumn, TypedText};

use super::unneeded_ids::{Cleared, Confirmation, check_and_lock};
use crate::collect::microphone;
use crate::images::files;
use crate::jobs::{Job, Work};
use crate::speech::transcribing;
use crate::{Actor, Core, Error, Result, changes, confirm, redaction};

/// How many texts are searched for ids between two steps.
const PAGE: usize = 5_000;

#[derive(Serialize, Deserialize)]
pub(crate) struct Purge {
    /// The column of typed text that is being searched. There is none once all have been.
    column: Option<TypedColumn>,
    /// The last row of that column that has been searched.
    after: i64,
}

/// Removes every participant's id from a closed study, unless they are still needed. Returns warnings
/// of what else is deleted.
pub async fn purge_ids(
    core: &Core,
    actor: &Actor,
    study: &Study,
    confirmation: Confirmation<'_>,
) -> Result<Vec<String>> {
    super::require_not_loaded(study, "it has no ids to purge")?;
    confirm(confirmation.typed, study.settings.slug.as_str())?;
    let mut job = Job::begin_in_turn(core, actor, study, JobKind::PurgeIds).await?;
    let purge = mark_as_purged(&mut job, confirmation).await;
    job.run(purge).await
}

async fn mark_as_purged(job: &mut Job, confirmation: Confirmation<'_>) -> Result<Purge> {
    let Cleared {
        mut step,
        study,
        submissions_with_ids,
    } = check_and_lock(job, &[StudyState::Closed], confirmation).await?;
    let awaited = transcripts::backlog(&mut step.tx, &study)
        .await?
        .awaited_captions;
    if awaited > 0 && study.settings.transcriber.is_some() {
        return Err(Error::conflict(format!(
            "a purge deletes the recordings, and {} would never be transcribed. Run “tacit models transcribe {}”, or to give them up take the transcriber out of the settings",
            plural(awaited, "spoken caption"),
            study.settings.slug
        )));
    }
    transcribing::give_up(&job.core, &mut step.tx, &study).await?;
    microphone::forget_people(&mut step.tx, study.id).await?;
    let related = source::sharing_captions(&mut step.tx, &study).await?;
    let is_open_check = |other: &&Study| {
        let needs_ids = match other.settings.task {
            Task::Check => true,
            // It needs those of writers and checkers, and of no other guessers.
            Task::Guess => study.settings.task != Task::Guess,
            Task::Caption | Task::Benchmark => false,
        };
        needs_ids && other.state != StudyState::Closed
    };
    if let Some(check) = related.iter().find(is_open_check) {
        return Err(Error::conflict(format!(
            "the study “{}” needs the ids, to give nobody their own caption; close or delete that first",
            check.settings.slug
        )));
    }
    payroll::raise_revision(&mut step.tx, study.id).await?;
    purge::set_purged(&mut step.tx, study.id).await?;
    let id_name = study.settings.recruitment.id_name();
    let action = format!("Purged the {id_name}s of {submissions_with_ids} of its submissions");
    changes::record(&job.core, &mut step.tx, &job.actor, Some(&study), action).await?;
    let purge = Purge {
        column: Some(TypedColumn::Caption),
        after: 0,
    };
    job.commit(step, &purge, JobProgress::default()).await?;
    Ok(purge)
}

#[async_trait]
impl Work for Purge {
    /// Warnings of what else is deleted.
    type Output = Vec<String>;

    async fn run(self, job: &mut Job) -> Result<Vec<String>> {
        // The texts come first, because it takes the ids to find them there.
        remove_from_texts(job, self).await?;
        remove_from_rows(job).await?;
        remove_recordings(job).await?;
        job.core.remove_traces().await
    }

    async fn restore(job: &mut Job) -> Result<Self> {
        job.checkpoint().await
    }

    fn report(warnings: &Vec<String>) -> JobReport {
        JobReport::new("The participants’ ids are purged.").with_warnings(warnings.clone())
    }
}

async fn remove_from_texts(job: &mut Job, mut purge: Purge) -> Result<()> {
    let study = job.study()?;
    let redactor = redaction::of_ids(&mut job.core.db.read().await?, study).await?;
    while let Some(column) = purge.column {
        let texts = purge::texts(
            &mut job.core.db.read().await?,
            study,
            column,
            purge.after,
            PAGE,
        )
        .await?;
        purge = match texts.last().filter(|_| texts.len() == PAGE) {
            Some(last) => Purge {
                column: Some(column),
                after: last.id,
            },
            None => Purge {
                column: column.next(),
                after: 0,
            },
        };
        let clean = |old: TypedText| {
            let new = match (column, old.author) {
                // JSON's escapes can hide an id from the search.
                (TypedColumn::Prompt | TypedColumn::RawReply, _) => IN_PLACE_OF_QUOTATION.into(),
                (TypedColumn::Caption | TypedColumn::Edit, Some(author)) => {
                    redactor.caption(&old.text, author)
                }
                (_, author) => redactor.text(&old.text, author),
            };
            (new != old.text).then_some(Replacement { old, new })
        };
        let cleaned: Vec<_> = texts.into_iter().filter_map(clean).collect();
        if !cleaned.is_empty() || purge.column.is_none() {
            let mut step = job.step().await?;
            purge::replace_texts(&mut step.tx, column, &cleaned).await?;
            job.commit(step, &purge, JobProgress::default()).await?;
        }
    }
    Ok(())
}

async fn remove_recordings(job: &mut Job) -> Result<()> {
    // A take has about this many files.
    const ROWS_OF_A_TAKE: usize = 30;
    loop {
        let mut step = job.step().await?;
        let deleted = takes::delete_some(
            &mut step.tx,
            job.study()?,
            step.limit.div_ceil(ROWS_OF_A_TAKE),
        )
        .await?;
        job.commit_without_checkpoint(step, JobProgress::default())
            .await?;
        if deleted == 0 {
            return files::remove_unowned(&job.core).await;
        }
    }
}

async fn remove_from_rows(job: &mut Job) -> Result<()> {
    loop {
        let mut step = job.step().await?;
        let is_done = purge::clear_some_ids(&mut step.tx, job.study()?, step.limit).await?;
        job.commit_without_checkpoint(step, JobProgress::default())
            .await?;
        if is_done {
            return Ok(());
        }
    }
}
