//! The job that imports a benchmark. It stores the photos first, and then all the items in one commit.
//! Importing the same one again restores its lost photos.

use std::collections::{HashMap, HashSet};

use async_trait::async_trait;
use futures_util::future::try_join_all;
use itertools::Itertools;
use tacit_domain::benchmarks::{Benchmark, Item, NewItem};
use tacit_domain::id::JobId;
use tacit_domain::images::Photo;
use tacit_domain::jobs::{JobKind, JobProgress, JobReport};
use tacit_domain::parse::Slug;
use tacit_domain::type_name::TypeName;
use tacit_domain::words::plural;
use tacit_formats::benchmarks::image_paths::{self, NamedImage};
use tacit_formats::images::image_files::Found;
use tacit_formats::records::Complaints;
use tacit_store::benchmarks::items;
use tacit_store::files::OwnedFile;
use tacit_store::images::photos::Size;

use super::lookup;
use crate::images::files;
use crate::jobs::{Job, NewJob, Work};
use crate::{Actor, Core, Error, Result, blocking, changes, images};

/// This many files are read and decoded at once.
const GROUP: usize = 16;

pub struct NewBenchmark {
    pub name: Slug,
    pub type_name: TypeName,
    pub items: Vec<NewItem>,
    /// The items' images are looked for among these.
    pub files: Vec<Found>,
}

/// The photo for each path that the items name.
type Photos = HashMap<String, Photo>;

/// Imports a benchmark whole, or not at all. If it is there already, its lost photos are restored.
pub async fn import(core: &Core, actor: &Actor, new: NewBenchmark) -> Result<JobReport> {
    let benchmarks = lookup::all(core).await?;
    let stored = benchmarks.iter().find(|stored| stored.name == new.name);
    let lost = match stored {
        Some(benchmark) => Some((benchmark.clone(), lost_photos(core, benchmark, &new).await?)),
        None => None,
    };
    let description = NewJob::on(JobKind::ImportBenchmark, new.name.as_str());
    let job = Job::begin(core, actor, description).await?;
    let id = job.id();
    let result = job.run(Ok(BenchmarkImport { new, lost })).await;
    files::remove_left_by(core, id).await;
    result
}

pub(crate) struct BenchmarkImport {
    new: NewBenchmark,
    /// The same benchmark as it is already stored, with the photos that it has lost.
    lost: Option<(Benchmark, Photos)>,
}

#[async_trait]
impl Work for BenchmarkImport {
    type Output = JobReport;

    async fn run(self, job: &mut Job) -> Result<JobReport> {
        match &self.lost {
            Some((benchmark, lost)) => restore_photos(job, benchmark, &self.new, lost).await,
            None => store_benchmark(job, &self.new).await,
        }
    }

    async fn restore(_: &mut Job) -> Result<Self> {
        Err(Error::conflict(
            "the import was stopped, and nothing was imported. Start it again",
        ))
    }

    fn report(report: &JobReport) -> JobReport {
        report.clone()
    }
}

async fn store_benchmark(job: &mut Job, new: &NewBenchmark) -> Result<JobReport> {
    let named = image_paths::find(&new.items, &new.files)?;
    let photos = store_photos(job, &named, &Photos::new()).await?;
    store_items(job, new, &named, &photos).await
}

/// Finds a stored benchmark's lost photos. It refuses other items, and an import with nothing to do.
async fn lost_photos(core: &Core, stored: &Benchmark, new: &NewBenchmark) -> Result<Photos> {
    let items = items::all(&mut core.db.read().await?, stored.id).await?;
    let stored_items = items
        .iter()
        .map(|item| (&item.image, &item.options, item.gold));
    let new_items = new
        .items
        .iter()
        .map(|item| (&item.image, &item.options, item.gold));
    if !stored_items.eq(new_items) {
        return Err(name_is_taken(&new.name));
    }
    let digests = items.iter().map(|item| item.photo.digest.clone()).unique();
    let owned = digests.map(|digest| OwnedFile {
        size: Size::Full,
        digest,
        needs_thumbnail: true,
    });
    let lost: HashSet<_> = files::lost_among(core, owned.collect_vec())
        .await?
        .into_iter()
        .collect();
    if lost.is_empty() {
        return Err(Error::conflict(format!(
            "there is already a benchmark named “{}” with these items, and none of its photos is lost, so nothing was imported. For a second one, choose another name",
            new.name
        )));
    }
    Ok(items
        .into_iter()
        .filter(|item| lost.contains(&item.photo.digest))
        .map(|item| (item.image, item.photo))
        .collect())
}

async fn restore_photos(
    job: &mut Job,
    benchmark: &Benchmark,
    new: &NewBenchmark,
    lost: &Photos,
) -> Result<JobReport> {
    let mut named = image_paths::find(&new.items, &new.files)?;
    named.retain(|image| lost.contains_key(&image.named));
    store_photos(job, &named, lost).await?;
    // It may have been removed meanwhile, and its photos would then not stay.
    lookup::lock(&mut job.step().await?.tx, benchmark.id).await?;
    Ok(JobReport::new(format!(
        "The benchmark “{}” was there already: {} restored.",
        new.name,
        plural(named.len(), "lost photo")
    )))
}

fn name_is_taken(name: &Slug) -> Error {
    Error::conflict(format!(
        "there is already a benchmark named “{name}”; choose another name, or remove it with its answers"
    ))
}

/// Stores each image's photo. It names every image that cannot be used, or is not the one `expected`.
async fn store_photos(job: &mut Job, named: &[NamedImage], expected: &Photos) -> Result<Photos> {
    let mut photos = Photos::new();
    let core = job.core.clone();
    let mut complaints = Complaints::default();
    let mut progress = JobProgress {
        done: 0,
        total: named.len(),
    };
    for group in named.chunks(GROUP) {
        let storing: Vec<_> = group
            .iter()
            .map(|image| store_photo(&core, job.id(), image.file.clone()))
            .collect();
        for (image, stored) in group.iter().zip(try_join_all(storing).await?) {
            let checked = stored.and_then(|photo| match expected.get(&image.named) {
                Some(lost) if *lost != photo => {
                    Err("it does not give the photo that was lost".into())
                }
                _ => Ok(photo),
            });
            match checked {
                Ok(photo) => drop(photos.insert(image.named.clone(), photo)),
                Err(reason) => complaints.add_at(
                    format_args!("item {} ({})", image.position, image.named),
                    reason,
                ),
            }
        }
        progress.done += group.len();
        let step = job.step().await?;
        job.commit_without_checkpoint(step, progress).await?;
    }
    complaints.finish()?;
    Ok(photos)
}

/// The inner error says why the file cannot be used.
async fn store_photo(core: &Core, job: JobId, file: Found) -> Result<Result<Photo, String>> {
    Ok(match blocking(move || file.read()).await? {
        Ok(content) => images::store_photo(core, job, content)
            .await?
            .map(|stored| stored.photo),
        Err(error) => Err(error.to_string()),
    })
}

async fn store_items(
    job: &mut Job,
    new: &NewBenchmark,
    named: &[NamedImage],
    photos: &Photos,
) -> Result<JobReport> {
    let item = |(
        position,
        NewItem {
            image,
            options,
            gold,
        },
    )| Item {
        position,
        photo: photos[&image].clone(),
        image,
        options,
        gold,
    };
    let all = new
        .items
        .iter()
        .cloned()
        .enumerate()
        .map(item)
        .collect_vec();
    let core = job.core.clone();
    let mut step = job.step().await?;
    items::insert(&mut step.tx, &new.name, &new.type_name, &all)
        .await?
        .ok_or_else(|| name_is_taken(&new.name))?;
    let text = format!(
        "Imported the benchmark “{}”: {} on {}",
        new.name,
        plural(all.len(), "item"),
        plural(named.len(), "image")
    );
    changes::record(&core, &mut step.tx, &job.actor, None, text.clone()).await?;
    job.commit_without_checkpoint(
        step,
        JobProgress {
            done: named.len(),
            total: named.len(),
        },
    )
    .await?;

    let warnings = [
        image_paths::wrong_paths_warning(named),
        copies_warning(named, photos),
        same_place_warning(&all),
        same_options_warning(&all),
    ];
    Ok(JobReport::new(format!("{text}.")).with_warnings(warnings.into_iter().flatten()))
}

fn copies_warning(named: &[NamedImage], photos: &Photos) -> Option<String> {
    let digest = |image: &NamedImage| &photos[&image.named].digest;
    let copy = named.iter().duplicates_by(|image| digest(image)).next()?;
    let original = named.iter().find(|image| digest(image) == digest(copy))?;
    let copies = named.len() - named.iter().unique_by(|image| digest(image)).count();
    Some(format!(
        "The same photo comes again under another name {}, as {} does in {}. The intervals go by name, and take them for different images.",
        plural(copies, "time"),
        original.named,
        copy.named
    ))
}

fn same_place_warning(all: &[Item]) -> Option<String> {
    const TOO_MANY_FOR_CHANCE: usize = 10;
    let gold = all.iter().map(|item| item.gold).all_equal_value().ok()?;
    (all.len() >= TOO_MANY_FOR_CHANCE).then(|| {
        format!("Every gold_index is {gold}. Tacit shuffles the options for its own runs and for people. The export keeps the file’s order, so shuffle them if you ask a model elsewhere.")
    })
}

fn same_options_warning(all: &[Item]) -> Option<String> {
    let faulty = all
        .iter()
        .filter(|item| !item.options.texts().iter().all_unique())
        .collect_vec();
    let first = faulty.first()?.position;
    Some(format!(
        "Two options are the same in {}, first in item {first}. Nobody can tell those apart.",
        plural(faulty.len(), "item")
    ))
}
