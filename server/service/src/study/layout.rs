//! Brings a study's items and batches into line with its settings.
//!
//! A study of the usual size is laid out in the transaction that changes it. What is left of a large
//! one becomes a job.

use std::collections::HashSet;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tacit_domain::id::{ConditionId, ShownId, StudyId};
use tacit_domain::jobs::{JobKind, JobProgress, JobReport};
use tacit_domain::study::image_groups::ImageGroups;
use tacit_domain::study::{Setting, Study};
use tacit_store::study::conditions;
use tacit_store::study::layout::{self, GroupedItem, NewBatch};
use tacit_store::{Tx, jobs};

use crate::jobs::{Job, NewJob, Work};
use crate::tasks::pool::supply;
use crate::{Actor, Core, Error, Result, tasks};

const MAX_BATCHES: usize = 1_000_000;

/// The most rows that are written in the transaction that changes the study.
const ROWS_WITHOUT_A_JOB: usize = 4_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Images {
    /// The study keeps those that it has, even if its set has grown.
    Keep,
    TakeAnew,
    /// The study keeps those of its images that have not been removed from their set.
    KeepRemaining,
    /// The study keeps its images in their groups, and any further ones that it is to have make new groups.
    AddNew,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Layout {
    stage: Stage,
    /// The new items in order, until they have all been added. They are stored once, as the job's
    /// input, because writing them with every checkpoint would take longer than the step's own work.
    #[serde(skip)]
    items: Vec<ShownId>,
    groups: usize,
    /// The groups that keep their items. The new items are cut into the others.
    #[serde(default)]
    kept_groups: usize,
    rounds: usize,
    /// The conditions that are given to workers.
    conditions: Vec<ConditionId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Stage {
    Clear,
    AddImages { added: usize },
    DeleteUnneededBatches,
    AddBatches { added: usize },
    Done,
}

impl Layout {
    fn batches(&self) -> usize {
        self.rounds * self.groups * self.conditions.len()
    }

    /// Numbers the batches so that every condition gets its first ones first.
    fn batch(&self, number: usize) -> NewBatch {
        let conditions = self.conditions.len();
        NewBatch {
            condition: self.conditions[number % conditions],
            group: number / conditions % self.groups,
            round: number / conditions / self.groups,
        }
    }

    fn progress(&self) -> JobProgress {
        let done = match self.stage {
            Stage::AddBatches { added } => added,
            Stage::Done => self.batches(),
            Stage::Clear | Stage::AddImages { .. } | Stage::DeleteUnneededBatches => 0,
        };
        JobProgress {
            done,
            total: self.batches(),
        }
    }

    /// Goes on through the stages until `limit` rows have been written or nothing is left.
    async fn advance(&mut self, tx: &mut Tx, study: StudyId, mut limit: usize) -> Result<()> {
        while limit > 0 && self.stage != Stage::Done {
            let written = self.write_stage(tx, study, limit).await?;
            limit -= written;
            let is_complete = limit > 0;
            self.stage = match self.stage {
                Stage::Clear if is_complete => Stage::AddImages { added: 0 },
                Stage::AddImages { .. } if is_complete => {
                    self.items = Vec::new();
                    Stage::DeleteUnneededBatches
                }
                Stage::DeleteUnneededBatches if is_complete => Stage::AddBatches { added: 0 },
                Stage::AddBatches { .. } if is_complete => Stage::Done,
                Stage::AddImages { added } => Stage::AddImages {
                    added: added + written,
                },
                Stage::AddBatches { added } => Stage::AddBatches {
                    added: added + written,
                },
                unchanged => unchanged,
            };
        }
        Ok(())
    }

    /// Writes up to `limit` rows of the present stage, and returns how many it wrote.
    async fn write_stage(&self, tx: &mut Tx, study: StudyId, limit: usize) -> Result<usize> {
        Ok(match self.stage {
            Stage::Clear => layout::clear_some(tx, study, limit).await?,
            Stage::AddImages { added } => {
                let cut = ImageGroups {
                    images: self.items.len(),
                    groups: self.groups - self.kept_groups,
                };
                let numbered = self.items.iter().enumerate().skip(added).take(limit);
                let items: Vec<_> = numbered
                    .map(|(index, &shown)| GroupedItem {
                        group: self.kept_groups + cut.group_of(index),
                        shown,
                    })
                    .collect();
                layout::add_items(tx, study, &items).await?;
                items.len()
            }
            Stage::DeleteUnneededBatches => {
                layout::delete_unneeded_batches(tx, study, self.rounds, self.groups, limit).await?
            }
            Stage::AddBatches { added } => {
                let batches: Vec<_> = (added..self.batches())
                    .take(limit)
                    .map(|number| self.batch(number))
                    .collect();
                layout::add_batches(tx, &batches).await?;
                batches.len()
            }
            Stage::Done => 0,
        })
    }
}

/// The rest of a large study's layout, to be run once its transaction has been committed.
pub(crate) struct PendingLayout {
    job: Job,
    layout: Layout,
}

impl PendingLayout {
    pub async fn run(self) -> Result<()> {
        self.job.run(Ok(self.layout)).await
    }
}

/// Lays out a study that `tx` has locked, in place of any layout that is under way.
pub(crate) async fn begin(
    tx: &mut Tx,
    core: &Core,
    actor: &Actor,
    study: &Study,
    mut images: Images,
) -> Result<Option<PendingLayout>> {
    for earlier in jobs::all(tx).await? {
        let is_layout = matches!(
            earlier.kind,
            JobKind::AssignImages | JobKind::MakeBatches | JobKind::AddImages
        );
        if is_layout && earlier.study == Some(study.id) {
            // Workers may have begun, so it cannot be replaced by taking the images anew.
            if earlier.kind == JobKind::AddImages && earlier.is_running() {
                return Err(Error::conflict(
                    "photos are still being added to the study; wait for that to end",
                ));
            }
            if earlier.kind == JobKind::AssignImages && earlier.is_running() {
                images = Images::TakeAnew;
            }
            jobs::delete(tx, earlier.id).await?;
        }
    }
    let mut layout = plan(tx, study, images).await?;
    layout.advance(tx, study.id, ROWS_WITHOUT_A_JOB).await?;
    if layout.stage == Stage::Done {
        return Ok(None);
    }
    let kind = match images {
        _ if study.settings.task.description().groups_as_workers_come => JobKind::MakeBatches,
        Images::Keep => JobKind::MakeBatches,
        Images::AddNew => JobKind::AddImages,
        Images::TakeAnew | Images::KeepRemaining => JobKind::AssignImages,
    };
    let new = NewJob {
        can_cancel: false,
        ..NewJob::on_study(kind, study)
    };
    let job = Job::begin_in(tx, core, actor, new, &layout).await?;
    jobs::add_inputs(tx, job.id(), 0, &[&layout.items]).await?;
    Ok(Some(PendingLayout { job, layout }))
}

async fn plan(tx: &mut Tx, study: &Study, images: Images) -> Result<Layout> {
    let settings = &study.settings;
    let anew = |items: Vec<ShownId>| {
        let cut = ImageGroups::new(items.len(), settings.items_per_worker);
        (Stage::Clear, items, cut)
    };
    let groups_as_workers_come = settings.task.description().groups_as_workers_come;
    let mut kept_groups = 0;
    let (stage, items, cut) = match images {
        _ if groups_as_workers_come => {
            let groups = supply::groups(tx, study).await?.needed;
            (
                Stage::DeleteUnneededBatches,
                Vec::new(),
                ImageGroups { images: 0, groups },
            )
        }
        Images::AddNew => {
            let kept = layout::image_groups(tx, study.id).await?;
            let (_, items, new) = anew(further_items(tx, study).await?);
            kept_groups = kept.groups;
            let all = ImageGroups {
                images: kept.images + new.images,
                groups: kept.groups + new.groups,
            };
            (Stage::AddImages { added: 0 }, items, all)
        }
        Images::Keep => (
            Stage::DeleteUnneededBatches,
            Vec::new(),
            layout::image_groups(tx, study.id).await?,
        ),
        Images::TakeAnew => anew(tasks::of(settings.task).take(tx, study).await?),
        Images::KeepRemaining => anew(layout::remaining_images(tx, study.id).await?),
    };
    let conditions = conditions::of_study(tx, study.id).await?;
    if cut.groups * conditions.len() * settings.responses_per_item > MAX_BATCHES {
        let problem = format!("this would need more than the limit of {MAX_BATCHES} workers");
        return Err(Error::setting(
            Setting::responses_per_item(settings.task),
            problem,
        ));
    }
    if cut.images == 0 && study.state.has_opened() && !groups_as_workers_come {
        return Err(no_items(study));
    }
    let given_out = conditions
        .iter()
        .filter(|condition| condition.spec.has_workers);
    Ok(Layout {
        stage,
        items,
        groups: cut.groups,
        kept_groups,
        rounds: settings.responses_per_item,
        conditions: given_out.map(|condition| condition.id).collect(),
    })
}

/// Lists the items that the study's settings ask for beyond those that it has.
pub(super) async fn further_items(tx: &mut Tx, study: &Study) -> Result<Vec<ShownId>> {
    let present: HashSet<_> = layout::all_shown(tx, study.id).await?.into_iter().collect();
    let mut wanted = tasks::of(study.settings.task).take(tx, study).await?;
    // A later import may have put other images first in the set.
    let room = wanted.len().saturating_sub(present.len());
    wanted.retain(|item| !present.contains(item));
    wanted.truncate(room);
    Ok(wanted)
}

/// Returns what a preview shows: the study's first group. A draft takes that from its source, which
/// may have been imported after it was made.
pub(crate) async fn preview_items(tx: &mut Tx, study: &Study) -> Result<Vec<ShownId>> {
    let items = if study.state.has_opened() {
        layout::of_first_group(tx, study.id).await?
    } else {
        let mut items = tasks::of(study.settings.task).take(tx, study).await?;
        let cut = ImageGroups::new(items.len(), study.settings.items_per_worker);
        items.truncate(
            (0..cut.images)
                .take_while(|&index| cut.group_of(index) == 0)
                .count(),
        );
        items
    };
    if items.is_empty() && !study.settings.task.description().groups_as_workers_come {
        Err(no_items(study))
    } else {
        Ok(items)
    }
}

fn no_items(Study { settings, .. }: &Study) -> Error {
    let items = settings.task.description().item;
    Error::setting(
        Setting::source_of(settings.task),
        format!("import {items}s into “{}” first", settings.source),
    )
}

#[async_trait]
impl Work for Layout {
    type Output = ();

    async fn run(mut self, job: &mut Job) -> Result<()> {
        while self.stage != Stage::Done {
            let mut step = job.step().await?;
            self.advance(&mut step.tx, job.study()?, step.limit).await?;
            job.commit(step, &self, self.progress()).await?;
        }
        Ok(())
    }

    async fn restore(job: &mut Job) -> Result<Self> {
        let layout = job.checkpoint().await?;
        let items = jobs::first_input(&mut job.core.db.read().await?, job.id()).await?;
        Ok(Self {
            items: items.unwrap_or_default(),
            ..layout
        })
    }

    fn report((): &()) -> JobReport {
        JobReport::new("The study’s batches are ready.")
    }
}
