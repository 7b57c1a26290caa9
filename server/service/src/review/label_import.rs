//! The job that imports labels that were given in a spreadsheet.

use std::collections::HashMap;

use async_trait::async_trait;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tacit_domain::audit::subject::Subject;
use tacit_domain::id::{HitId, LabelId, LabelImportId};
use tacit_domain::import::LabelSummary;
use tacit_domain::jobs::{JobKind, JobProgress, JobReport};
use tacit_domain::review::history::{History, StoredLabel};
use tacit_domain::review::imported::{RowEffect, SheetRow};
use tacit_domain::versions::Lifetime;
use tacit_domain::words::plural;
use tacit_formats::records::Rows;
use tacit_formats::review::LabelCells;
use tacit_store::review::{hit_states, label_imports as imports, labels, reviewers};
use tacit_store::{Tx, jobs};

use super::hits::HitWriter;
use super::label_change;
pub use super::label_check::Unnamed;
use super::label_check::{CheckedLabel, check};
use super::next_version::VersionChange;
use crate::jobs::{Job, NewJob, Step};
use crate::{Actor, Core, Result};

/// Imports all the rows or none. Importing the same file again adds nothing.
pub async fn import(
    core: &Core,
    actor: &Actor,
    subject: &Subject,
    rows: impl Into<Rows<LabelCells>>,
    unnamed: Unnamed<'_>,
) -> Result<LabelSummary> {
    let new = NewJob::on_subject(JobKind::ImportLabels, subject);
    let mut job = Job::begin_and_wait(core, actor, new).await?;
    let import = async {
        let checked = check(
            &mut core.db.snapshot().await?,
            subject,
            rows.into(),
            unnamed,
        )
        .await?;
        job.store_inputs(&checked).await?;
        Ok(LabelImport {
            rows: checked.len(),
            ..LabelImport::default()
        })
    }
    .await;
    Ok(label_change::run(job, subject, "into", import)
        .await?
        .summary)
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct LabelImport {
    /// This is made with the first new label, so that a file with none leaves no import.
    import: Option<LabelImportId>,
    rows: usize,
    rows_done: usize,
    summary: LabelSummary,
}

impl LabelImport {
    async fn import_id(
        &mut self,
        core: &Core,
        actor: &Actor,
        tx: &mut Tx,
        hits: &HitWriter,
    ) -> Result<LabelImportId> {
        if let Some(import) = self.import {
            return Ok(import);
        }
        let import = imports::insert(
            tx,
            hits.owner,
            &actor.to_string(),
            hits.versions.next,
            core.clock.now(),
        )
        .await?;
        Ok(*self.import.insert(import))
    }

    /// Adds the rows that are new.
    async fn store(
        &mut self,
        core: &Core,
        actor: &Actor,
        tx: &mut Tx,
        hits: &HitWriter,
        rows: &[CheckedLabel],
    ) -> Result<()> {
        let version = hits.versions.next;
        let hit_ids = rows.iter().map(|row| row.hit).unique().collect_vec();
        let states = hit_states::of_hits(tx, hits.versions, &hit_ids).await?;
        let stored = labels::of_hits(tx, &hit_ids).await?;

        // Each row is compared with the stored labels and with those of the rows before it.
        let mut labels_by_hit: HashMap<HitId, Vec<StoredLabel>> = HashMap::new();
        let mut reviewer_ids = HashMap::new();
        let mut added = Vec::new();
        for row in rows {
            // The hit's participant may have been erased since the file was checked.
            let Some(hit) = states
                .get(&row.hit)
                .and_then(|states| states.current.as_ref())
            else {
                continue;
            };
            let known = labels_by_hit
                .entry(row.hit)
                .or_insert_with(|| stored.of(row.hit).to_vec());
            let sheet_row = SheetRow {
                label: &row.label,
                is_last_ruling: row.is_last_ruling,
                exported: row.exported,
            };
            let effect = sheet_row.effect(&History::new(known, version), hit, self.import);
            self.summary.count(&effect, &hit.matches.keywords);
            let RowEffect::Adds { label, .. } = effect else {
                continue;
            };
            let name = &label.reviewer;
            if !reviewer_ids.contains_key(name) {
                reviewer_ids.insert(
                    name.clone(),
                    reviewers::find_or_add(tx, hits.owner, name).await?,
                );
            }
            let stored = StoredLabel {
                id: LabelId(i64::MAX),
                hit: row.hit,
                reviewer: reviewer_ids[name],
                label,
                made_at: core.clock.now(),
                is_withdrawn: false,
                import: Some(self.import_id(core, actor, tx, hits).await?),
                lifetime: Lifetime {
                    since: version,
                    until: None,
                },
            };
            known.push(stored.clone());
            added.push(stored);
        }
        let new = added
            .iter()
            .map(|stored| labels::NewLabel {
                hit: stored.hit,
                reviewer: stored.reviewer,
                label: &stored.label,
                import: stored.import,
            })
            .collect_vec();
        labels::add(tx, &new, core.clock.now()).await?;
        hits.settle(
            tx,
            &new.iter().map(|label| label.hit).unique().collect_vec(),
        )
        .await?;
        self.rows_done += rows.len();
        Ok(())
    }
}

#[async_trait]
impl VersionChange for LabelImport {
    async fn prepare_some(&mut self, job: &Job, step: &mut Step, hits: &HitWriter) -> Result<bool> {
        let rows: Vec<CheckedLabel> = jobs::take_inputs(&mut step.tx, job.id(), step.limit).await?;
        self.store(&job.core, &job.actor, &mut step.tx, hits, &rows)
            .await?;
        Ok(rows.len() < step.limit)
    }

    fn progress(&self) -> JobProgress {
        JobProgress {
            done: self.rows_done,
            total: self.rows,
        }
    }

    fn log_entry(&self) -> Option<String> {
        let stored = self.summary.added + self.summary.lapsed;
        (stored > 0).then(|| format!("Imported {}", plural(stored, "label")))
    }

    fn report(&self) -> JobReport {
        JobReport::new(self.summary.to_string()).with_warnings(self.summary.warnings())
    }
}
