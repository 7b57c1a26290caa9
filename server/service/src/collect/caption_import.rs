//! The job that imports captions that were collected elsewhere.

use std::collections::HashMap;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tacit_domain::change::amendment::{Amendment, DataAction};
use tacit_domain::id::{AuthorId, CaptionId, ConditionId, StudyId};
use tacit_domain::import::CaptionSummary;
use tacit_domain::jobs::{JobKind, JobProgress, JobReport};
use tacit_domain::study::{ConditionSpec, Study};
use tacit_domain::words::plural;
use tacit_formats::collect::CaptionCells;
use tacit_formats::records::Rows;
use tacit_store::collect::captions::{self, Caption, Origin};
use tacit_store::collect::{authors, imported};
use tacit_store::study::{conditions, studies};
use tacit_store::{Tx, jobs};

use super::caption_authors;
use super::caption_check::check;
use super::caption_matching::{NewCaption, RowAuthor, RowCondition};
use crate::jobs::{Job, Step};
use crate::review::hits::HitWriter;
use crate::review::next_version::{Checkpoint, VersionChange};
use crate::{Actor, Core, Result};

#[derive(Clone, Copy, Debug, Default)]
pub struct CaptionOptions {
    /// Adds the conditions that the study lacks, without workers.
    pub add_conditions: bool,
    /// Removes the stored captions of each photo and worker for which the file has others, and
    /// gives the unchanged ones the file's workers.
    pub replace: bool,
}

/// Imports all the rows or none. Importing the same file again adds nothing.
pub async fn import(
    core: &Core,
    actor: &Actor,
    study: &Study,
    rows: impl Into<Rows<CaptionCells>>,
    options: CaptionOptions,
) -> Result<CaptionSummary> {
    study.settings.require_captions()?;
    let mut job = Job::begin_in_turn(core, actor, study, JobKind::ImportCaptions).await?;
    let checkpoint = check_and_store(&mut job, rows.into(), options)
        .await
        .map(Checkpoint::new);
    Ok(job.run(checkpoint).await?.summary)
}

async fn check_and_store(
    job: &mut Job,
    rows: Rows<CaptionCells>,
    options: CaptionOptions,
) -> Result<CaptionImport> {
    let mut conn = job.core.db.snapshot().await?;
    let study = studies::get(&mut conn, job.study()?).await?;
    let checked = check(&mut conn, &study, rows, options.add_conditions).await?;
    drop(conn);
    let summary = CaptionSummary {
        added: checked.new.len(),
        already_there: checked.rows - checked.new.len(),
        superseded: checked.superseded.len(),
        renamed: checked.renamed.len(),
        has_replaced: options.replace,
    };
    let signatures = checked
        .signatures
        .into_iter()
        .map(|(author, name)| Input::Sign(author, name));
    let mut inputs: Vec<_> = checked
        .new
        .into_iter()
        .map(Input::Add)
        .chain(signatures)
        .collect();
    if options.replace {
        inputs.extend(checked.superseded.into_iter().map(Input::Remove));
        // A change of author shows at once, so these come just before the switch.
        inputs.extend(
            checked
                .renamed
                .into_iter()
                .map(|(id, author)| Input::Rename(id, author)),
        );
    }
    job.store_inputs(&inputs).await?;
    Ok(CaptionImport {
        new_conditions: checked.new_conditions,
        new_condition_ids: Vec::new(),
        inputs: inputs.len(),
        inputs_done: 0,
        summary,
    })
}

#[derive(Serialize, Deserialize)]
enum Input {
    Add(NewCaption),
    Remove(CaptionId),
    Rename(CaptionId, RowAuthor),
    Sign(RowAuthor, String),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct CaptionImport {
    new_conditions: Vec<String>,
    /// These are filled in by the first step.
    new_condition_ids: Vec<ConditionId>,
    inputs: usize,
    inputs_done: usize,
    summary: CaptionSummary,
}

#[async_trait]
impl VersionChange for CaptionImport {
    async fn prepare_some(&mut self, job: &Job, step: &mut Step, hits: &HitWriter) -> Result<bool> {
        let tx = &mut step.tx;
        let study = job.study()?;
        let version = hits.versions.next;
        for name in &self.new_conditions[self.new_condition_ids.len()..] {
            let spec = ConditionSpec::for_imports(name)?;
            self.new_condition_ids
                .push(conditions::add_in_version(tx, study, &spec, version).await?);
        }

        let inputs: Vec<Input> = jobs::take_inputs(tx, job.id(), step.limit).await?;
        let taken = inputs.len();
        let authors = Authors::of(tx, study, &inputs).await?;
        let mut added = Vec::new();
        let mut removed = Vec::new();
        let mut renamed = Vec::new();
        for input in inputs {
            match input {
                Input::Remove(id) => removed.push(id),
                Input::Sign(author, name) => {
                    authors::set_signature(tx, authors.id(&author), &name).await?;
                }
                Input::Rename(id, author) => {
                    renamed.push((authors.id(&author), id));
                }
                Input::Add(NewCaption { origin, text }) => added.push(Caption {
                    condition: match origin.condition {
                        RowCondition::Stored(id) => id,
                        RowCondition::New(position) => self.new_condition_ids[position],
                    },
                    author: authors.id(&origin.author),
                    image: origin.image,
                    text,
                }),
            }
        }
        let as_imported = |caption| captions::NewCaption {
            caption,
            origin: Origin::Import,
        };
        let added: Vec<_> = added.into_iter().map(as_imported).collect();
        let added = captions::insert(tx, &added, version, job.core.clock.now()).await?;
        hits.add_captions(&job.core, tx, &added).await?;
        imported::remove_from_version(tx, &removed, version).await?;
        hits.subtract_captions(&job.core, tx, &removed).await?;
        caption_authors::change(tx, study, hits.versions, renamed).await?;
        self.inputs_done += taken;
        Ok(taken < step.limit)
    }

    fn unversioned_amendments(&self) -> Vec<Amendment> {
        if self.summary.has_replaced && self.summary.renamed > 0 {
            vec![DataAction::ChangedWorkers.times(self.summary.renamed, None)]
        } else {
            Vec::new()
        }
    }

    fn progress(&self) -> JobProgress {
        JobProgress {
            done: self.inputs_done,
            total: self.inputs,
        }
    }

    fn log_entry(&self) -> Option<String> {
        let mut imported = format!("Imported {}", plural(self.summary.added, "caption"));
        if self.summary.has_replaced && self.summary.renamed > 0 {
            imported = format!("{imported}, changed the worker of {}", self.summary.renamed);
        }
        Some(if self.summary.has_replaced {
            format!("{imported}, and removed {}", self.summary.superseded)
        } else {
            imported
        })
    }

    fn report(&self) -> JobReport {
        JobReport::new(self.summary.to_string()).with_warnings(self.summary.warning())
    }
}

/// The ids of the authors whom the study lacked when the file was checked.
struct Authors(HashMap<RowAuthor, AuthorId>);

impl Authors {
    /// Adds those of the inputs' authors that an earlier round has not added.
    async fn of(tx: &mut Tx, study: StudyId, inputs: &[Input]) -> Result<Self> {
        let mut ids = HashMap::new();
        let mut names = Vec::new();
        for input in inputs {
            let author = match input {
                Input::Add(caption) => &caption.origin.author,
                Input::Rename(_, author) | Input::Sign(author, _) => author,
                Input::Remove(_) => continue,
            };
            match author {
                RowAuthor::New(name) => names.push(name),
                RowAuthor::Unnamed if !ids.contains_key(author) => {
                    ids.insert(
                        RowAuthor::Unnamed,
                        authors::find_or_add_unnamed(tx, study).await?,
                    );
                }
                RowAuthor::Unnamed | RowAuthor::Stored(_) => {}
            }
        }
        let by_name = authors::find_or_add_imported(tx, study, &names).await?;
        ids.extend(
            by_name
                .into_iter()
                .map(|(name, id)| (RowAuthor::New(name), id)),
        );
        Ok(Self(ids))
    }

    fn id(&self, author: &RowAuthor) -> AuthorId {
        match author {
            RowAuthor::Stored(id) => *id,
            RowAuthor::New(_) | RowAuthor::Unnamed => self.0[author],
        }
    }
}
