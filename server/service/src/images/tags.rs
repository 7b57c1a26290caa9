//! Giving a set's images tags, and taking them off.

use std::collections::{BTreeSet, HashMap, HashSet};

use async_trait::async_trait;
use itertools::Itertools;
use tacit_domain::id::ImageId;
use tacit_domain::images::ImageSet;
use tacit_domain::jobs::{JobKind, JobProgress, JobReport};
use tacit_domain::parse::Slug;
use tacit_domain::tags::{MAX_TAGS_IN_SET, Tag, TagName};
use tacit_domain::words::{listed, plural};
use tacit_formats::images::tags_file::TagRow;
use tacit_formats::records::Complaints;
use tacit_store::images::tags::{self, ImageTag};
use tacit_store::images::{self, browse};

use super::ImageIndex;
use crate::jobs::{Job, NewJob, Step, Work};
use crate::{Actor, Core, Error, Result, changes};

/// Lists the tags by which a set's images can be chosen from a menu. A set that is not there has none.
pub async fn choices(core: &Core, set: &Slug) -> Result<Vec<Tag>> {
    let conn = &mut core.db.snapshot().await?;
    let mut choices = Vec::new();
    if let Some(set) = images::set_named(conn, set).await? {
        for name in tags::names(conn, set.id).await? {
            choices.extend(tags::choices(conn, set.id, &name).await?);
        }
    }
    Ok(choices)
}

/// A set that is not there has none.
pub async fn names(core: &Core, set: &Slug) -> Result<Vec<TagName>> {
    let conn = &mut core.db.read().await?;
    Ok(match images::set_named(conn, set).await? {
        Some(set) => tags::names(conn, set.id).await?,
        None => Vec::new(),
    })
}

/// Gives the images the tags of a table, or none if any row is bad. Like the others here, it returns
/// a sentence that says what it did.
pub async fn from_table(
    core: &Core,
    actor: &Actor,
    set: &ImageSet,
    rows: Vec<TagRow>,
) -> Result<String> {
    let mut index = ImageIndex::of_set(&mut core.db.snapshot().await?, &set.name).await?;
    let mut complaints = Complaints::default();
    let mut given: HashMap<(ImageId, &TagName), (usize, &Tag)> = HashMap::new();
    for row in &rows {
        complaints.stop_if_many()?;
        let Some(image) = complaints.check(row.line, index.find(&row.image)) else {
            continue;
        };
        for tag in &row.tags {
            let (line, first) = *given.entry((image, &tag.name)).or_insert((row.line, tag));
            if first != tag {
                complaints.add(
                    row.line,
                    format_args!("line {line} gives this image another “{}”", tag.name),
                );
            }
        }
    }
    complaints.finish()?;
    let tags = given.into_iter().map(|((image, _), (_, tag))| ImageTag {
        image,
        tag: tag.clone(),
    });
    give(core, actor, set, tags.collect()).await
}

/// Gives each image the folder that it was imported from, without the parents that all of them share.
pub async fn from_folders(core: &Core, actor: &Actor, set: &ImageSet) -> Result<String> {
    let images = browse::in_folders(&mut core.db.read().await?, set.id).await?;
    if images.is_empty() {
        return Err(Error::conflict(
            "none of the set’s images was imported from a folder within the upload",
        ));
    }
    let paths = images
        .iter()
        .map(|image| image.folder.split('/').collect_vec())
        .collect_vec();
    let is_shared = |depth: &usize| {
        paths
            .iter()
            .all(|path| path.len() > depth + 1 && path[*depth] == paths[0][*depth])
    };
    let shared = (0..paths[0].len()).take_while(is_shared).count();
    let tag = |(image, path): (&browse::InFolder, &Vec<&str>)| {
        let tag = Tag::new(TagName::of_folders(), &path[shared..].join("/"))?;
        Result::Ok(ImageTag {
            image: image.id,
            tag,
        })
    };
    let tags: Result<_> = images.iter().zip(&paths).map(tag).collect();
    give(core, actor, set, tags?).await
}

pub async fn add(
    core: &Core,
    actor: &Actor,
    set: &ImageSet,
    images: &[ImageId],
    tag: &Tag,
) -> Result<String> {
    let images = browse::in_set(&mut core.db.read().await?, set.id, images).await?;
    let tags = images.into_iter().map(|image| ImageTag {
        image,
        tag: tag.clone(),
    });
    give(core, actor, set, tags.collect()).await
}

pub async fn remove(
    core: &Core,
    actor: &Actor,
    set: &ImageSet,
    images: &[ImageId],
    name: &TagName,
) -> Result<String> {
    let mut tx = core.db.write().await?;
    let images = browse::in_set(&mut tx, set.id, images).await?;
    let done = removal_sentence(set, name, tags::remove(&mut tx, &images, name).await?);
    changes::commit(core, tx, actor, None, done.clone()).await?;
    Ok(done + ".")
}

pub async fn remove_everywhere(
    core: &Core,
    actor: &Actor,
    set: &ImageSet,
    name: TagName,
) -> Result<String> {
    run(core, actor, set, Change::Remove(name)).await
}

async fn give(
    core: &Core,
    actor: &Actor,
    set: &ImageSet,
    mut tags: Vec<ImageTag>,
) -> Result<String> {
    if tags.is_empty() {
        return Err(Error::invalid("there is no tag to give"));
    }
    let known = names(core, &set.name).await?;
    let all: HashSet<_> = known
        .iter()
        .chain(tags.iter().map(|new| &new.tag.name))
        .collect();
    if all.len() > MAX_TAGS_IN_SET {
        return Err(Error::invalid(format!(
            "a set has at most {MAX_TAGS_IN_SET} tags"
        )));
    }
    tags.sort_by_key(|new| new.image);
    run(core, actor, set, Change::Give(tags)).await
}

async fn run(core: &Core, actor: &Actor, set: &ImageSet, change: Change) -> Result<String> {
    // Half of a table's tags would pass for the whole, so it cannot be cancelled.
    let new = NewJob {
        can_cancel: false,
        ..NewJob::on(JobKind::TagImages, set.name.as_str())
    };
    let set = set.clone();
    Job::begin(core, actor, new)
        .await?
        .run(Ok(Tagging { set, change }))
        .await
}

enum Change {
    Give(Vec<ImageTag>),
    Remove(TagName),
}

/// The job that changes the tags of any number of images.
pub(crate) struct Tagging {
    set: ImageSet,
    change: Change,
}

#[async_trait]
impl Work for Tagging {
    /// The sentence that says what it did.
    type Output = String;

    async fn run(self, job: &mut Job) -> Result<String> {
        let mut done = 0;
        loop {
            let mut step = job.step().await?;
            let changed = self.change_some(&mut step, done).await?;
            done += changed;
            let sentence = (changed < step.limit).then(|| self.sentence(done));
            if let Some(sentence) = &sentence {
                changes::record(&job.core, &mut step.tx, &job.actor, None, sentence.clone())
                    .await?;
            }
            let total = match &self.change {
                Change::Give(tags) => tags.len(),
                Change::Remove(_) => self.set.images,
            };
            job.commit_without_checkpoint(step, JobProgress { done, total })
                .await?;
            if let Some(sentence) = sentence {
                return Ok(sentence + ".");
            }
        }
    }

    async fn restore(_: &mut Job) -> Result<Self> {
        Err(Error::conflict(
            "it was interrupted, and may have changed only some of the tags; do it again",
        ))
    }

    fn report(sentence: &String) -> JobReport {
        JobReport::new(sentence.clone())
    }
}

impl Tagging {
    /// Goes on after `done` tags, and returns how many more it has dealt with.
    async fn change_some(&self, step: &mut Step, done: usize) -> Result<usize> {
        let tx = &mut step.tx;
        if !images::lock_set(tx, self.set.id).await? {
            return Err(Error::not_found("image set"));
        }
        match &self.change {
            Change::Remove(name) => Ok(tags::remove_some(tx, self.set.id, name, step.limit).await?),
            Change::Give(all) => {
                let some = all[done..].iter().take(step.limit).collect_vec();
                // An image may have been removed since the table was read.
                let ids = some.iter().map(|new| new.image).collect_vec();
                let kept: HashSet<_> = browse::in_set(tx, self.set.id, &ids)
                    .await?
                    .into_iter()
                    .collect();
                let of_kept = some.into_iter().filter(|new| kept.contains(&new.image));
                tags::set(tx, self.set.id, &of_kept.collect_vec()).await?;
                Ok(ids.len())
            }
        }
    }

    fn sentence(&self, done: usize) -> String {
        match &self.change {
            Change::Remove(name) => removal_sentence(&self.set, name, done),
            Change::Give(tags) => {
                let names: BTreeSet<_> = tags
                    .iter()
                    .map(|new| format!("“{}”", new.tag.name))
                    .collect();
                let images = plural(tags.iter().map(|new| new.image).dedup().count(), "image");
                format!(
                    "Tagged {images} of the set “{}” with {}",
                    self.set.name,
                    listed(names)
                )
            }
        }
    }
}

fn removal_sentence(set: &ImageSet, name: &TagName, images: usize) -> String {
    format!(
        "Took the tag “{name}” off {} of the set “{}”",
        plural(images, "image"),
        set.name
    )
}
