//! The job that removes a condition's imported captions.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tacit_domain::id::ConditionId;
use tacit_domain::import::ImportedCaptions;
use tacit_domain::jobs::{JobKind, JobProgress, JobReport};
use tacit_domain::study::{Condition, Study};
use tacit_store::collect::imported;
use tacit_store::study::conditions;

use crate::jobs::{Job, Step};
use crate::review::hits::HitWriter;
use crate::review::next_version::{Checkpoint, VersionChange};
use crate::study::condition_named;
use crate::{Actor, Core, Error, Result, confirm};

/// Lists the conditions that have imported captions.
pub async fn imported_captions(core: &Core, study: &Study) -> Result<Vec<ImportedCaptions>> {
    Ok(imported::by_condition(&mut core.db.read().await?, study.id).await?)
}

/// Removes a condition's imported captions, with their labels and checks. `typed` must be the study's short name.
pub async fn remove_captions(
    core: &Core,
    actor: &Actor,
    study: &Study,
    condition: &str,
    typed: &str,
) -> Result<ImportedCaptions> {
    confirm(typed, study.settings.slug.as_str())?;
    let job = Job::begin_in_turn(core, actor, study, JobKind::RemoveCaptions).await?;
    let checkpoint = plan(core, study, condition).await.map(Checkpoint::new);
    Ok(job.run(checkpoint).await?.removed)
}

async fn plan(core: &Core, study: &Study, condition: &str) -> Result<CaptionRemoval> {
    let conditions = conditions::of_study(&mut core.db.read().await?, study.id).await?;
    let Condition { id, spec } = condition_named(&conditions, condition)?;
    let mut imported = imported_captions(core, study).await?.into_iter();
    let removed = imported.find(|imported| imported.condition == spec.name);
    Ok(CaptionRemoval {
        condition: *id,
        removed: removed
            .ok_or_else(|| Error::conflict(format!("“{}” has no imported captions", spec.name)))?,
        captions_done: 0,
        since: 0,
    })
}

#[derive(Serialize, Deserialize)]
pub(crate) struct CaptionRemoval {
    condition: ConditionId,
    removed: ImportedCaptions,
    captions_done: usize,
    /// The imports before this version have been removed.
    #[serde(default)]
    since: i64,
}

#[async_trait]
impl VersionChange for CaptionRemoval {
    async fn prepare_some(&mut self, job: &Job, step: &mut Step, hits: &HitWriter) -> Result<bool> {
        let tx = &mut step.tx;
        let some = imported::some_remaining(tx, self.condition, self.since, step.limit).await?;
        self.since = some.last().map_or(self.since, |caption| caption.since);
        let ids: Vec<_> = some.iter().map(|caption| caption.id).collect();
        imported::remove_from_version(tx, &ids, hits.versions.next).await?;
        hits.subtract_captions(&job.core, tx, &ids).await?;
        self.captions_done += ids.len();
        Ok(ids.len() < step.limit)
    }

    fn progress(&self) -> JobProgress {
        JobProgress {
            done: self.captions_done,
            total: self.removed.captions,
        }
    }

    fn log_entry(&self) -> Option<String> {
        Some(format!("Removed the imported {}", self.removed))
    }

    fn report(&self) -> JobReport {
        JobReport::new(format!("Removed {}.", self.removed))
    }
}
