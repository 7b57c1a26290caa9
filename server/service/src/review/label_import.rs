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
use tacit_domain::review::label::{Label, UNNAMED_REVIEWER};
use tacit_domain::study::Study;
use tacit_domain::versions::Lifetime;
use tacit_domain::words::plural;
use tacit_formats::records::Rows;
use tacit_formats::review::LabelCells;
use tacit_store::review::{hit_states, label_imports as imports, labels, reviewers};
use tacit_store::{Tx, audit, jobs};

use super::hits::HitWriter;
pub use super::label_check::Unnamed;
use super::label_check::{CheckedLabel, check};
use super::next_version::{Checkpoint, VersionChange};
use crate::jobs::{Job, Step};
use crate::{Actor, Core, Error, Result, changes};

/// An audit's labels are written this many at a time, so that workers' saves pass.
pub(super) const AUDIT_ROWS_AT_ONCE: usize = 500;

/// Imports all the rows or none. Importing the same file again adds nothing.
pub async fn import(
    core: &Core,
    actor: &Actor,
    study: &Study,
    rows: impl Into<Rows<LabelCells>>,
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
    Ok(job.run(checkpoint).await?.summary)
}

/// Imports labels for an audit's sample, if every row is good. If that is interrupted,
/// importing the file again adds the rest.
pub async fn import_into_audit(
    core: &Core,
    actor: &Actor,
    saved: &SavedAudit,
    rows: Rows<LabelCells>,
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
                .store(core, actor, &mut tx, &HitWriter::of_audit(saved.id), rows)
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
pub(crate) struct LabelImport {
    /// This is made with the first new label, so that a file with none leaves no import.
    import: Option<LabelImportId>,
    rows: usize,
    rows_done: usize,
    summary: LabelSummary,
}

impl LabelImport {
    /// Counts the row in the summary, and returns the label that is to be added, if there is one.
    fn new_label(
        &mut self,
        row: &CheckedLabel,
        history: &History<'_>,
        hit: &HitState,
    ) -> Option<Label> {
        let mut label = row.label.clone();
        let keywords = &hit.matches.keywords;
        let is_by_another = |stored: &&StoredLabel| stored.label.reviewer != row.label.reviewer;
        let has_others = history.current().iter().any(is_by_another);
        let shown = row.exported.filter(|_| !label.is_ruling);
        let is_copy = shown == Some(label.verdict);
        // A reviewer who has corrected their own label in this sheet may also put it back.
        let is_put_back = !has_others
            && hit.verdict != shown
            && history
                .current()
                .iter()
                .all(|stored| stored.import.is_some());
        if is_copy
            && hit.verdict.is_some()
            && !is_put_back
            && label.note.is_none()
            && label.reason.is_none()
        {
            self.summary.as_exported += 1;
            return None;
        }
        // Only someone's correction of their own label is still their own opinion.
        let is_not_blind = shown.is_some()
            && (has_others || hit.verdict.is_none())
            && label.reviewer != UNNAMED_REVIEWER;
        if is_not_blind {
            label.reviewer = UNNAMED_REVIEWER.into();
        }
        if !self.is_new(&label, row.is_last_ruling, history, hit) {
            return None;
        }
        let summary = &mut self.summary;
        if is_not_blind {
            summary.not_blind += 1;
        } else if label.reviewer == UNNAMED_REVIEWER {
            summary.unnamed += 1;
        } else if has_others && !label.is_ruling && hit.verdict.is_some() {
            summary.second += 1;
            summary.agreeing += usize::from(hit.verdict == Some(label.verdict));
        }
        if label.applies_to(keywords) {
            summary.added += 1;
        } else {
            summary.lapsed += 1;
        }
        Some(label)
    }

    /// Tells whether the label adds anything, and counts it in the summary if it does not.
    fn is_new(
        &mut self,
        label: &Label,
        is_last_ruling: bool,
        history: &History<'_>,
        hit: &HitState,
    ) -> bool {
        // A ruling that a later row overrides need not be the last one stored, only be there.
        let is_there = if is_last_ruling {
            history.ends_with(label)
        } else {
            history
                .current()
                .iter()
                .any(|stored| stored.label == *label)
        };
        if is_there {
            self.summary.already_there += 1;
            return false;
        }
        let has_changed = self.import.is_some()
            && history
                .all()
                .iter()
                .any(|stored| stored.import == self.import);
        let only_repeats = label.reviewer == UNNAMED_REVIEWER
            && label.note.is_none()
            && hit.verdict == Some(label.verdict)
            && !has_changed;
        self.summary.skipped += usize::from(only_repeats);
        !only_repeats
    }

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
            let Some(label) = self.new_label(row, &History::new(known, version), hit) else {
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
