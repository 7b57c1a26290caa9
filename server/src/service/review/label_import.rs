//! Imports labels that were given in a spreadsheet. For a study this is a job.

use std::collections::HashMap;

use async_trait::async_trait;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tacit_domain::audit::SavedAudit;
use tacit_domain::audit::subject::Subject;
use tacit_domain::id::{HitId, LabelId, LabelImportId};
use tacit_domain::import::LabelSummary;
use tacit_domain::jobs::{JobKind, JobProgress, JobReport};
use tacit_domain::review::history::{History, HitState, StoredLabel};
use tacit_domain::review::label::UNNAMED_REVIEWER;
use tacit_domain::study::Study;
use tacit_domain::versions::Lifetime;
use tacit_domain::words::plural;

use super::hits::HitWriter;
pub use super::label_check::Unnamed;
use super::label_check::{CheckedLabel, check};
use super::next_version::{self, Checkpoint, VersionChange};
use crate::formats::table_reader::Rows;
use crate::service::jobs::{Job, Step};
use crate::service::{Actor, Core, Error, Result, changes};
use crate::store::review::{hit_states, label_imports as imports, labels, reviewers};
use crate::store::{Tx, audit, jobs};

const AUDIT_ROWS_AT_ONCE: usize = 500;

/// Imports all the rows or none. Importing the same file again adds nothing.
pub async fn import(
    core: &Core,
    actor: &Actor,
    study: &Study,
    rows: impl Into<Rows<10>>,
    unnamed: Unnamed<'_>,
) -> Result<LabelSummary> {
    let mut job = Job::begin_in_turn(core, actor, study, JobKind::ImportLabels).await?;
    let checkpoint = async {
        let checked = check(
            &mut core.db.snapshot().await?,
            &Subject::Study(study.clone().into()),
            rows.into(),
            unnamed,
        )
        .await?;
        job.store_inputs(&checked).await?;
        Ok(Checkpoint::new(LabelImport {
            import: None,
            rows: checked.len(),
            rows_done: 0,
            summary: LabelSummary::default(),
        }))
    }
    .await;
    Ok(next_version::run(job, checkpoint).await?.summary)
}

/// Imports labels for an audit's sample, if every row is good. They are stored a few at a time, so
/// that workers' saves pass. If that is interrupted, importing the file again adds the rest.
pub async fn import_into_audit(
    core: &Core,
    actor: &Actor,
    saved: &SavedAudit,
    rows: Rows<10>,
    unnamed: Unnamed<'_>,
) -> Result<LabelSummary> {
    let checked = check(
        &mut core.db.snapshot().await?,
        &Subject::Audit(saved.clone().into()),
        rows,
        unnamed,
    )
    .await?;
    let mut import = LabelImport::default();
    for (step, rows) in checked.chunks(AUDIT_ROWS_AT_ONCE).enumerate() {
        let stored = async {
            let mut tx = core.db.write().await?;
            audit::lock(&mut tx, saved.id).await?;
            import
                .store(core, &mut tx, &HitWriter::of_audit(saved.id), rows, None)
                .await?;
            let is_last = import.rows_done == checked.len();
            match import.log_entry().filter(|_| is_last) {
                Some(entry) => {
                    changes::commit(
                        core,
                        tx,
                        actor,
                        None,
                        format!("{entry} into the audit “{}”", saved.name),
                    )
                    .await
                }
                None => Ok(tx.commit().await?),
            }
        };
        match stored.await {
            Err(error) if step > 0 => {
                return Err(Error::after(
                    "some of the labels are stored, and importing the file again adds the rest",
                )(error));
            }
            other => other?,
        }
    }
    Ok(import.summary)
}

#[derive(Default, Serialize, Deserialize)]
pub(in crate::service) struct LabelImport {
    /// This is made with the first new label, so that a file with none leaves no import.
    import: Option<LabelImportId>,
    rows: usize,
    rows_done: usize,
    summary: LabelSummary,
}

impl LabelImport {
    /// Counts the row in the summary, and tells whether its label is to be added.
    fn is_new(&mut self, row: &CheckedLabel, history: &History<'_>, hit: &HitState) -> bool {
        let label = &row.label;
        let is_unnamed = label.reviewer == UNNAMED_REVIEWER;
        // A ruling that a later row overrides need not be the last one stored, only be there.
        let is_there = if row.is_last_ruling {
            history.ends_with(label)
        } else {
            history
                .current()
                .iter()
                .any(|stored| stored.label == *label)
        };
        let has_changed = self.import.is_some()
            && history
                .all()
                .iter()
                .any(|stored| stored.import == self.import);
        if is_there {
            self.summary.already_there += 1;
            return false;
        }
        if is_unnamed && label.note.is_none() && hit.verdict == Some(label.verdict) && !has_changed
        {
            self.summary.skipped += 1;
            return false;
        }
        self.summary.unnamed += usize::from(is_unnamed);
        if label.applies_to(&hit.keywords) {
            self.summary.added += 1;
        } else {
            self.summary.lapsed += 1;
        }
        true
    }

    async fn import_id(&mut self, job: &Job, tx: &mut Tx, version: i64) -> Result<LabelImportId> {
        if let Some(import) = self.import {
            return Ok(import);
        }
        let import = imports::insert(
            tx,
            job.study()?,
            &job.actor.to_string(),
            version,
            job.core.clock.now(),
        )
        .await?;
        Ok(*self.import.insert(import))
    }

    /// Adds the rows that are new. Those of a `job` can be taken back together.
    async fn store(
        &mut self,
        core: &Core,
        tx: &mut Tx,
        hits: &HitWriter,
        rows: &[CheckedLabel],
        job: Option<&Job>,
    ) -> Result<()> {
        let version = hits.versions.next;
        let hit_ids = rows.iter().map(|row| row.hit).unique().collect_vec();
        let states = hit_states::of_hits(tx, hits.versions, &hit_ids).await?;
        let stored = labels::of_hits(tx, &hit_ids).await?;

        // Each row is compared with the stored labels and with those of the rows before it.
        let mut labels_by_hit: HashMap<HitId, Vec<StoredLabel>> = HashMap::new();
        let mut reviewer_ids = HashMap::new();
        let mut new = Vec::new();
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
            if !self.is_new(row, &History::new(known, version), hit) {
                continue;
            }
            let name = &row.label.reviewer;
            if !reviewer_ids.contains_key(name) {
                reviewer_ids.insert(name, reviewers::find_or_add(tx, hits.owner, name).await?);
            }
            let reviewer = reviewer_ids[name];
            let import = match job {
                Some(job) => Some(self.import_id(job, tx, version).await?),
                None => None,
            };
            known.push(StoredLabel {
                id: LabelId(i64::MAX),
                hit: row.hit,
                reviewer,
                label: row.label.clone(),
                made_at: core.clock.now(),
                is_withdrawn: false,
                import,
                lifetime: Lifetime {
                    since: version,
                    until: None,
                },
            });
            new.push(labels::NewLabel {
                hit: row.hit,
                reviewer,
                label: &row.label,
                import,
            });
        }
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
        self.store(&job.core, &mut step.tx, hits, &rows, Some(job))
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
