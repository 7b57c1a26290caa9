//! The job that takes an import of labels back.

use async_trait::async_trait;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tacit_domain::audit::subject::Subject;
use tacit_domain::id::{LabelId, LabelImportId};
use tacit_domain::import::LabelImport;
use tacit_domain::jobs::{JobKind, JobProgress, JobReport};
use tacit_domain::words::plural;
use tacit_store::review::{label_imports, labels};

use super::hits::HitWriter;
use super::label_change;
use super::next_version::VersionChange;
use crate::jobs::{Job, NewJob, Step};
use crate::{Actor, Core, Error, Result, confirm};

/// Lists the imports that can be taken back, newest first.
pub async fn label_imports(core: &Core, subject: &Subject) -> Result<Vec<LabelImport>> {
    Ok(label_imports::of(&mut core.db.read().await?, subject.into()).await?)
}

/// Takes an import back, so that the labels that it replaced stand again. `typed` must be the short
/// name of the study or the audit.
pub async fn remove_labels(
    core: &Core,
    actor: &Actor,
    subject: &Subject,
    id: LabelImportId,
    typed: &str,
) -> Result<LabelImport> {
    confirm(typed, subject.name().as_str())?;
    let new = NewJob::on_subject(JobKind::RemoveLabels, subject);
    let job = Job::begin_and_wait(core, actor, new).await?;
    let import = match find(core, subject, id).await {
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
    label_change::run(job, subject, "from", Ok(removal)).await?;
    Ok(import)
}

async fn find(core: &Core, subject: &Subject, id: LabelImportId) -> Result<LabelImport> {
    let imports = label_imports(core, subject).await?;
    let import = imports.into_iter().find(|import| import.id == id);
    import.ok_or_else(|| {
        Error::conflict(format!("it has no import {id}, or that is removed already"))
    })
}

#[derive(Serialize, Deserialize)]
pub(crate) struct LabelRemoval {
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
        let some = label_imports::labels_after(tx, self.import, self.after, step.limit).await?;
        if hits.owner.study().is_some() {
            label_imports::remove_from_version(tx, self.import, hits.versions.next).await?;
        } else {
            // An audit has no next version that could leave the import out.
            labels::withdraw(tx, &some.iter().map(|label| label.id).collect_vec()).await?;
        }
        hits.settle(
            tx,
            &some.iter().map(|label| label.hit).unique().collect_vec(),
        )
        .await?;
        self.after = some.last().map_or(self.after, |label| label.id);
        self.labels_done += some.len();
        Ok(some.len() < step.limit)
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
