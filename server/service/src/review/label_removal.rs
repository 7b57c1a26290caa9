//! Takes an import of labels back. For a study this is a job.

use async_trait::async_trait;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tacit_domain::audit::SavedAudit;
use tacit_domain::audit::subject::Subject;
use tacit_domain::id::{LabelId, LabelImportId};
use tacit_domain::import::LabelImport;
use tacit_domain::jobs::{JobKind, JobProgress, JobReport};
use tacit_domain::study::Study;
use tacit_domain::words::plural;
use tacit_store::audit;
use tacit_store::review::{Owner, label_imports, labels};

use super::hits::HitWriter;
use super::label_import::AUDIT_ROWS_AT_ONCE;
use super::next_version::{Checkpoint, VersionChange};
use crate::jobs::{Job, Step};
use crate::{Actor, Core, Error, Result, changes, confirm};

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
    match subject {
        Subject::Study(study) => remove_from_study(core, actor, study, id, typed).await,
        Subject::Audit(saved) => remove_from_audit(core, actor, saved, id, typed).await,
    }
}

async fn remove_from_study(
    core: &Core,
    actor: &Actor,
    study: &Study,
    id: LabelImportId,
    typed: &str,
) -> Result<LabelImport> {
    confirm(typed, study.settings.slug.as_str())?;
    let job = Job::begin_in_turn(core, actor, study, JobKind::RemoveLabels).await?;
    let import = match find(core, study.id.into(), id).await {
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
    job.run(Ok(Checkpoint::new(removal))).await?;
    Ok(import)
}

/// If this is interrupted, the import is still listed, with the labels that are left.
async fn remove_from_audit(
    core: &Core,
    actor: &Actor,
    saved: &SavedAudit,
    id: LabelImportId,
    typed: &str,
) -> Result<LabelImport> {
    confirm(typed, saved.name.as_str())?;
    let import = find(core, Owner::Audit(saved.id), id).await?;
    let mut after = LabelId(0);
    loop {
        match withdraw_some(core, actor, saved, &import, after).await {
            Ok(Some(last)) => after = last,
            Ok(None) => return Ok(import),
            Err(error) if after == LabelId(0) => return Err(error),
            Err(error) => {
                let effect =
                    "some of the labels are removed, and removing the import again takes the rest";
                return Err(Error::after(effect)(error));
            }
        }
    }
}

/// Withdraws the import's next labels. Returns the last of them, or `None` once none is left.
async fn withdraw_some(
    core: &Core,
    actor: &Actor,
    saved: &SavedAudit,
    import: &LabelImport,
    after: LabelId,
) -> Result<Option<LabelId>> {
    let mut tx = core.db.write().await?;
    audit::lock(&mut tx, saved.id).await?;
    let some = label_imports::labels_after(&mut tx, import.id, after, AUDIT_ROWS_AT_ONCE).await?;
    labels::withdraw(&mut tx, &some.iter().map(|label| label.id).collect_vec()).await?;
    let hits = some.iter().map(|label| label.hit).unique().collect_vec();
    HitWriter::of_audit(saved.id).settle(&mut tx, &hits).await?;
    if some.len() == AUDIT_ROWS_AT_ONCE {
        tx.commit().await?;
        return Ok(some.last().map(|label| label.id));
    }
    let entry = format!(
        "Removed an import of {} from the audit “{}”",
        plural(import.labels, "label"),
        saved.name
    );
    changes::commit(core, tx, actor, None, entry).await?;
    Ok(None)
}

async fn find(core: &Core, owner: Owner, id: LabelImportId) -> Result<LabelImport> {
    let imports = label_imports::of(&mut core.db.read().await?, owner).await?;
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
