//! Saving an audit, with its sample of hits and their photos, for review.

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use itertools::Itertools;
use rand::RngExt;
use tacit_domain::audit::{Audit, Example, Reservoir};
use tacit_domain::image_folders::ImageFolders;
use tacit_domain::images::Digest;
use tacit_domain::jobs::{JobKind, JobProgress, JobReport};
use tacit_domain::parse::Slug;
use tacit_domain::words::{self, MAX_DRAFT_CHARS};
use tacit_formats::audit::audit_file;
use tacit_formats::images::image_files;
use tacit_store::audit::{self, NamedPhoto, NewHit};
use tacit_store::images;

use super::saved::list;
use crate::images::files;
use crate::jobs::{Job, NewJob, Work};
use crate::{Actor, Core, Error, Result, blocking, changes};

pub(super) const INTERRUPTED: &str = "it was interrupted. Unless the audit is listed, run it again";

pub struct SavedSample {
    pub hits: usize,
    /// This many of the hits have a photo.
    pub with_photo: usize,
}

/// Refuses a name that is taken, so that a long count is not made in vain.
pub async fn check_name(core: &Core, name: &Slug) -> Result<()> {
    if list(core).await?.iter().any(|saved| saved.name == *name) {
        Err(name_is_taken(name))
    } else {
        Ok(())
    }
}

fn name_is_taken(name: &Slug) -> Error {
    Error::conflict(format!(
        "there is already an audit named “{name}”; choose another name, or delete it with its labels"
    ))
}

/// Where the photos of an audit's sample are looked for.
#[derive(Clone, Copy, Debug)]
pub enum PhotoSource<'a> {
    /// They are in this folder, or beside the corpus. Only a command may use this, since a corpus
    /// can name any file on the server.
    Disk(Option<&'a Path>),
    ImageSet(&'a Slug),
    Nowhere,
}

/// Keeps the counts, and the sample with those of its photos that are found.
pub async fn save(
    core: &Core,
    actor: &Actor,
    name: &Slug,
    audit: &Audit,
    photos: PhotoSource<'_>,
) -> Result<SavedSample> {
    let job = Job::begin(core, actor, NewJob::on(JobKind::SaveAudit, name.as_str())).await?;
    let id = job.id();
    let result = job
        .run(Ok(Saving {
            name,
            audit,
            photos,
        }))
        .await;
    files::remove_left_by(core, id).await;
    result
}

pub(crate) struct Saving<'a> {
    name: &'a Slug,
    audit: &'a Audit,
    photos: PhotoSource<'a>,
}

#[async_trait]
impl Work for Saving<'_> {
    type Output = SavedSample;

    async fn run(self, job: &mut Job) -> Result<SavedSample> {
        store(job, self.name, self.audit, self.photos).await
    }

    async fn restore(_: &mut Job) -> Result<Self> {
        Err(Error::conflict(INTERRUPTED))
    }

    fn report(_: &SavedSample) -> JobReport {
        JobReport::new("The audit is saved.")
    }
}

pub(super) async fn store(
    job: &mut Job,
    name: &Slug,
    audit: &Audit,
    photos: PhotoSource<'_>,
) -> Result<SavedSample> {
    let core = &job.core.clone();
    let image_set = match photos {
        PhotoSource::ImageSet(set) => Some(crate::images::set(core, set).await?),
        PhotoSource::Disk(_) | PhotoSource::Nowhere => None,
    };
    let folders = match &image_set {
        Some(set) => images::folders(&mut core.db.read().await?, &set.name).await?,
        None => ImageFolders::default(),
    };
    let finder = audit.lexicon().finder();
    let mut hits = Vec::new();
    let mut counts = audit.clone();
    let samples = audit
        .types
        .iter()
        .map(|counted| counted.sample.items().len());
    let total = samples.sum();
    for (position, counted) in audit.types.iter().enumerate() {
        counts.types[position].sample = Reservoir::new(0);
        for example in counted.sample.items() {
            let progress = JobProgress {
                done: hits.len() + 1,
                total,
            };
            hits.push(NewHit {
                type_name: counted.reasoning_type.name.clone(),
                keywords: finder.keywords(&example.text).swap_remove(position),
                text: words::truncate(&words::clean(&example.text), MAX_DRAFT_CHARS).into(),
                image: words::truncate(&words::clean(&example.image), 2_000).into(),
                photo: find_photo(job, example, photos, &folders, progress).await?,
                place: core.random.with(RngExt::random),
            });
        }
    }
    let mut outlined = Vec::new();
    let unnamed = audit
        .objects
        .iter()
        .flat_map(|objects| objects.examples.values())
        .flat_map(Reservoir::items);
    for example in unnamed
        .map(|unnamed| &unnamed.caption)
        .unique_by(|example| &example.image)
        .collect_vec()
    {
        let photo = find_photo(
            job,
            example,
            photos,
            &folders,
            JobProgress { done: total, total },
        )
        .await?;
        outlined.extend(photo.map(|photo| NamedPhoto {
            image: example.image.clone(),
            photo,
        }));
    }
    let mut step = job.step().await?;
    let tx = &mut step.tx;
    // A set keeps its photos for as long as it exists, and from this commit on the audit does.
    if let Some(set) = image_set
        && !images::lock_set(tx, set.id).await?
    {
        return Err(Error::conflict(format!(
            "the image set “{}” has been deleted meanwhile",
            set.name
        )));
    }
    let id = audit::insert(
        tx,
        name,
        &audit_file::write_shard(&counts),
        core.clock.now(),
    )
    .await?;
    let id = id.ok_or_else(|| name_is_taken(name))?;
    audit::insert_hits(tx, id, &hits).await?;
    audit::insert_photos(tx, id, &outlined).await?;
    changes::record(
        core,
        tx,
        &job.actor,
        None,
        format!("Saved the audit “{name}”"),
    )
    .await?;
    job.commit_without_checkpoint(step, JobProgress::default())
        .await?;
    Ok(SavedSample {
        hits: hits.len(),
        with_photo: hits.iter().filter(|hit| hit.photo.is_some()).count(),
    })
}

async fn find_photo(
    job: &mut Job,
    example: &Example,
    source: PhotoSource<'_>,
    folders: &ImageFolders,
    progress: JobProgress,
) -> Result<Option<Digest>> {
    match source {
        PhotoSource::Disk(folder) => {
            store_photo(job, possible_paths(example, folder), progress).await
        }
        PhotoSource::ImageSet(set) => {
            let path = words::clean(&example.image).replace('\\', "/");
            let name = image_files::file_name(&path);
            let is_of_another_folder = folders.contradicted_by(&path, name).is_some();
            Ok(images::photo_named(
                &mut job.core.db.read().await?,
                set,
                &path,
                if is_of_another_folder { &path } else { name },
            )
            .await?)
        }
        PhotoSource::Nowhere => Ok(None),
    }
}

/// Lists where an example's image may be: at its whole path, or at as much of the end of that as
/// COCO's folders need.
fn possible_paths(example: &Example, folder: Option<&Path>) -> Vec<PathBuf> {
    let image = example.image.replace('\\', "/");
    let ends = image
        .rmatch_indices('/')
        .take(2)
        .map(|(slash, _)| &image[slash + 1..]);
    let paths: Vec<_> = [image.as_str()]
        .into_iter()
        .chain(ends)
        .filter(|path| !path.is_empty())
        .collect();
    let beside = Path::new(&example.file)
        .parent()
        .map(|beside| beside.join(paths.first().unwrap_or(&"")));
    folder
        .into_iter()
        .flat_map(|folder| paths.iter().map(|path| folder.join(path)))
        .chain(beside)
        .collect()
}

/// Stores a photo from the first of these files that exists, if it can be read.
async fn store_photo(
    job: &mut Job,
    paths: Vec<PathBuf>,
    progress: JobProgress,
) -> Result<Option<Digest>> {
    let read = move || {
        let file = image_files::list(paths.iter().find(|path| path.is_file())?)
            .ok()?
            .pop()?;
        file.read().ok()
    };
    let Some(file) = blocking(read).await? else {
        return Ok(None);
    };
    let stored = crate::images::store_photo(&job.core, job.id(), file).await?;
    let step = job.step().await?;
    job.commit_without_checkpoint(step, progress).await?;
    Ok(stored.ok().map(|stored| stored.photo.digest))
}
