//! The job that takes an import of labels back.

use async_trait::async_trait;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tacit_domain::id::{LabelId, LabelImportId};
use tacit_domain::import::LabelImport;
use tacit_domain::jobs::{JobKind, JobProgress, JobReport};
use tacit_domain::study::Study;
use tacit_domain::words::plural;

use super::hits::HitWriter;
use super::next_version::{self, Checkpoint, VersionChange};
use crate::service::jobs::{Job, Step};
use crate::service::{Actor, Core, Error, Result, confirm};
use crate::store::review::label_imports;

/// Lists the imports that can be taken back, newest first.
pub async fn label_imports(core: &Core, study: &Study) -> Result<Vec<LabelImport>> {
    Ok(label_imports::of_study(&mut core.db.read().await?, study.id).await?)
}

/// Takes an import back, so that the labels that it replaced stand again. `typed` must be the study's
/// short name.
pub async fn remove_labels(
    core: &Core,
    actor: &Actor,
    study: &Study,
    id: LabelImportId,
    typed: &str,
) -> Result<LabelImport> {
    confirm(typed, study.settings.slug.as_str())?;
    let job = Job::begin_in_turn(core, actor, study, JobKind::RemoveLabels).await?;
    let import = match find(core, study, id).await {
        Ok(import) => import,
        Err(error) => return job.fail(error).await,
    };
    let removal = LabelRemoval {
        import: id,
        description: import.to_string(),
        labels: import.labels,
        labels_done: 0,
        after: LabelId(0),
    };
    next_version::run(job, Ok(Checkpoint::new(removal))).await?;
    Ok(import)
}

async fn find(core: &Core, study: &Study, id: LabelImportId) -> Result<LabelImport> {
    let import = label_imports(core, study)
        .await?
        .into_iter()
        .find(|import| import.id == id);
    import.ok_or_else(|| {
        Error::conflict(format!(
            "the study has no import {id}, or it is removed already"
        ))
    })
}

#[derive(Serialize, Deserialize)]
pub(in crate::service) struct LabelRemoval {
    import: LabelImportId,
    description: String,
    labels: usize,
    labels_done: usize,
    /// The last label whose hit has been settled without it.
    after: LabelId,
}

#[async_trait]
impl VersionChange for LabelRemoval {
    async fn prepare_some(&mut self, _: &Job, step: &mut Step, hits: &HitWriter) -> Result<bool> {
        let tx = &mut step.tx;
        label_imports::remove_from_version(tx, self.import, hits.versions.next).await?;
        let labels = label_imports::labels_after(tx, self.import, self.after, step.limit).await?;
        hits.settle(
            tx,
            &labels.iter().map(|label| label.hit).unique().collect_vec(),
        )
        .await?;
        self.after = labels.last().map_or(self.after, |label| label.id);
        self.labels_done += labels.len();
        Ok(labels.len() < step.limit)
    }

    fn progress(&self) -> JobProgress {
        JobProgress {
            done: self.labels_done.min(self.labels),
            total: self.labels,
        }
    }

    fn log_entry(&self) -> Option<String> {
        Some(format!(
            "Removed an import of {}",
            plural(self.labels, "label")
        ))
    }

    fn report(&self) -> JobReport {
        JobReport::new(format!("Removed {}.", self.description))
    }
}
