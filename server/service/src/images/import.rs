//! The job that imports images. It keeps each group as it is done, so that a stopped import resumes
//! where it was and memory does not grow with the photos.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::{StreamExt, stream};
use tacit_domain::images::{Dimensions, ImportProgress};
use tacit_domain::jobs::{JobKind, JobProgress, JobReport, JobState, JobStatus};
use tacit_domain::parse::Slug;
use tacit_domain::words::plural;
use tacit_store::images::{self, NewImage, NewRank, OriginalSize, RestoredPhoto};
use tacit_store::{self as store, Conn};
use tokio::time::MissedTickBehavior;
use tokio_util::task::AbortOnDropHandle;

use super::files;
use super::plan::Candidate;
use super::prepare::{Outcome, Preparer};
use crate::jobs::{Job, NewJob, Step, Work};
use crate::{Actor, Core, Error, Result, changes};

/// How many files are read and decoded at once.
const IN_FLIGHT: usize = 8;
/// The most images whose rows wait to be stored.
const GROUP: usize = 64;
/// How often the progress is stored, at the least.
const STORE_EVERY: Duration = Duration::from_secs(1);

const STOPPED: &str = "the import was stopped. Import the same files again to resume";

/// An import that is on record, and has yet to run.
pub struct Import {
    job: Job,
    set: Slug,
    candidates: Vec<Candidate>,
}

impl Import {
    pub async fn begin(
        core: &Core,
        actor: &Actor,
        set: &Slug,
        candidates: Vec<Candidate>,
    ) -> Result<Self> {
        let mut tx = core.db.write().await?;
        // The deletion of a set takes the same lock, and is refused once this job is on record.
        store::files::lock(&mut tx).await?;
        for earlier in store::jobs::all(&mut tx).await? {
            let is_live = earlier.is_held(core.clock.now());
            if is_import_into(&earlier, set) && !is_live {
                store::jobs::delete(&mut tx, earlier.id).await?;
            }
        }
        let new = NewJob::on(JobKind::ImportImages, set.as_str());
        let progress = ImportProgress {
            total: candidates.len(),
            ..ImportProgress::default()
        };
        let job = Job::begin_in(&mut tx, core, actor, new, &progress).await?;
        store::jobs::set_progress(&mut tx, job.id(), job_progress(&progress)).await?;
        tx.commit().await?;
        Ok(Self {
            job,
            set: set.clone(),
            candidates,
        })
    }

    /// Runs the import. `notify` hears of each file, with the reason if it was skipped.
    pub async fn run(
        self,
        mut notify: impl FnMut(Option<String>) + Send,
    ) -> Result<ImportProgress> {
        let (core, id) = (self.job.core.clone(), self.job.id());
        let import = ImageImport {
            set: &self.set,
            candidates: self.candidates,
            notify: &mut notify,
        };
        let result = self.job.run(Ok(import)).await;
        files::remove_left_by(&core, id).await;
        result
    }
}

pub(crate) struct ImageImport<'a> {
    set: &'a Slug,
    candidates: Vec<Candidate>,
    notify: &'a mut (dyn FnMut(Option<String>) + Send),
}

#[async_trait]
impl Work for ImageImport<'_> {
    type Output = ImportProgress;

    async fn run(self, job: &mut Job) -> Result<ImportProgress> {
        let mut group = Group {
            job,
            set: self.set,
            new: Vec::new(),
            moved: Vec::new(),
            sizes: Vec::new(),
            restored: Vec::new(),
            progress: ImportProgress {
                total: self.candidates.len(),
                ..ImportProgress::default()
            },
        };
        let taken = group.take_all(self.candidates, self.notify).await;
        taken.and(group.finish().await)
    }

    async fn restore(_: &mut Job) -> Result<Self> {
        Err(Error::conflict(STOPPED))
    }

    fn report(progress: &ImportProgress) -> JobReport {
        JobReport::new(format!("{progress}."))
    }
}

fn is_import_into(status: &JobStatus, set: &Slug) -> bool {
    status.kind == JobKind::ImportImages && status.subject == set.as_str()
}

fn job_progress(progress: &ImportProgress) -> JobProgress {
    JobProgress {
        done: progress.done(),
        total: progress.total,
    }
}

/// Returns the last import into the set, which need not have made it.
pub async fn last_import(core: &Core, set: &Slug) -> Result<Option<ImportProgress>> {
    let conn = &mut core.db.snapshot().await?;
    let statuses = store::jobs::all(conn).await?;
    let Some(status) = statuses
        .into_iter()
        .rfind(|status| is_import_into(status, set))
    else {
        return Ok(None);
    };
    let progress: ImportProgress = store::jobs::checkpoint(conn, status.id)
        .await?
        .unwrap_or_default();
    let failure = match status.state {
        _ if status.is_abandoned(core.clock.now()) => Some(STOPPED.to_owned()),
        JobState::Stopped => status.report.map(|report| report.text),
        JobState::Running | JobState::Done => None,
    };
    Ok(Some(ImportProgress {
        has_ended: status.state == JobState::Done || failure.is_some(),
        failure,
        ..progress
    }))
}

pub(crate) async fn is_importing(core: &Core, conn: &mut Conn, set: &Slug) -> Result<bool> {
    let statuses = store::jobs::all(conn).await?;
    let mut imports = statuses.iter().filter(|status| is_import_into(status, set));
    Ok(imports.any(|import| import.is_held(core.clock.now())))
}

/// Images whose files are stored, and whose rows are not yet.
struct Group<'a> {
    job: &'a mut Job,
    set: &'a Slug,
    new: Vec<NewImage>,
    moved: Vec<NewRank>,
    /// The sizes of the files that were there already.
    sizes: Vec<OriginalSize>,
    restored: Vec<RestoredPhoto>,
    progress: ImportProgress,
}

impl Group<'_> {
    async fn take_all(
        &mut self,
        candidates: Vec<Candidate>,
        mut notify: impl FnMut(Option<String>) + Send,
    ) -> Result<()> {
        let preparer = Preparer::new(self.job, self.set);
        // A list continues the set's order from where an earlier list left it.
        let first_rank = images::next_rank(&mut self.job.core.db.read().await?, self.set).await?;
        let mut outcomes = stream::iter(candidates.into_iter().zip(first_rank..))
            // Each is a task, so that none holds a connection while this one waits for another.
            .map(|(candidate, rank)| {
                AbortOnDropHandle::new(tokio::spawn(Arc::clone(&preparer).prepare(candidate, rank)))
            })
            .buffered(IN_FLIGHT);
        let mut timer = tokio::time::interval(STORE_EVERY);
        timer.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                outcome = outcomes.next() => match outcome {
                    Some(outcome) => notify(self.take(outcome.map_err(anyhow::Error::from)??).await?),
                    None => return Ok(()),
                },
                _ = timer.tick() => self.store().await?,
            }
        }
    }

    /// Adds a file to the group. Returns why it was skipped, if it was.
    async fn take(&mut self, outcome: Outcome) -> Result<Option<String>> {
        if self.new.len() + self.moved.len() + self.sizes.len() >= GROUP {
            self.store().await?;
        }
        match outcome {
            Outcome::Skipped { name, reason } => {
                return Ok(Some(self.progress.skip(&name, &reason)));
            }
            Outcome::Present { name, rank, size } => {
                self.update(name, rank, size);
                self.progress.already_there += 1;
            }
            Outcome::Restored { photo, rank, size } => {
                self.update(photo.name.clone(), rank, Some(size));
                self.restored.push(photo);
                self.progress.restored += 1;
            }
            Outcome::Ready { image, is_named } => {
                // A stray copy in a folder would be captioned twice. One asked for by name is wanted.
                if let Some(original) = self.name_of_copy(&image).await?.filter(|_| !is_named) {
                    return Ok(Some(
                        self.progress
                            .skip(&image.name, &format!("it is a copy of {original}")),
                    ));
                }
                self.new.push(image);
                self.progress.added += 1;
            }
        }
        Ok(None)
    }

    /// Notes the place and the size of an image that the set has already.
    fn update(&mut self, name: String, rank: Option<usize>, size: Option<Dimensions>) {
        self.sizes.extend(size.map(|size| OriginalSize {
            name: name.clone(),
            size,
        }));
        self.moved.extend(rank.map(|rank| NewRank { name, rank }));
    }

    /// Names an image of the set or of this group that was made from the very same file.
    async fn name_of_copy(&self, image: &NewImage) -> Result<Option<String>> {
        if let Some(copy) = self
            .new
            .iter()
            .find(|other| other.source_digest == image.source_digest)
        {
            return Ok(Some(copy.name.clone()));
        }
        Ok(images::name_of_file(
            &mut self.job.core.db.read().await?,
            self.set,
            &image.source_digest,
        )
        .await?)
    }

    async fn store(&mut self) -> Result<()> {
        let step = self.job.step().await?;
        self.store_in(step).await
    }

    /// Stores what is left, even after a failure, and logs the import.
    async fn finish(&mut self) -> Result<ImportProgress> {
        let mut step = self.job.step_even_if_cancelled().await?;
        if self.progress.added > 0 {
            let action = format!(
                "Imported {} into “{}”",
                plural(self.progress.added, "image"),
                self.set
            );
            changes::record(&self.job.core, &mut step.tx, &self.job.actor, None, action).await?;
        }
        self.store_in(step).await?;
        if self.progress.done() == self.progress.skipped {
            return Err(Error::invalid(
                "there is no JPEG, PNG, WebP, GIF, TIFF or BMP image to import",
            ));
        }
        Ok(ImportProgress {
            has_ended: true,
            ..self.progress.clone()
        })
    }

    async fn store_in(&mut self, mut step: Step) -> Result<()> {
        if !self.new.is_empty() {
            images::insert(&mut step.tx, self.set, &self.new).await?;
        }
        images::set_ranks(&mut step.tx, self.set, &self.moved).await?;
        images::set_photos(&mut step.tx, self.set, &self.restored).await?;
        images::fill_in_sizes(&mut step.tx, self.set, &self.sizes).await?;
        self.job
            .commit(step, &self.progress, job_progress(&self.progress))
            .await?;
        self.new.clear();
        self.moved.clear();
        self.sizes.clear();
        self.restored.clear();
        Ok(())
    }
}
