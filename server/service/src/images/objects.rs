//! Giving a set's images their objects, and taking them off.

use std::collections::{HashMap, HashSet};

use async_trait::async_trait;
use itertools::Itertools;
use tacit_domain::id::ImageId;
use tacit_domain::images::{ImageSet, comparable_name};
use tacit_domain::jobs::{JobKind, JobProgress, JobReport};
use tacit_domain::objects::{Annotated, Names, Seen, SetObjects};
use tacit_domain::parse::Slug;
use tacit_domain::words::{grouped, plural};
use tacit_store::Conn;
pub use tacit_store::images::objects::Coverage;
use tacit_store::images::{self, browse, objects};
use tacit_store::jobs::NewJob;

use crate::jobs::{Job, Step, Work};
use crate::{Actor, Core, Error, Result, changes};

/// A photo whose width over its height is further than this from the file's has been cropped or turned.
const SHAPE_TOLERANCE: f64 = 0.05;

/// A set that is not there has none.
pub async fn coverage(core: &Core, set: &Slug) -> Result<Coverage> {
    let conn = &mut core.db.read().await?;
    Ok(match images::set_named(conn, set).await? {
        Some(set) => objects::coverage(conn, set.id).await?,
        None => Coverage::default(),
    })
}

pub(crate) async fn of_set(conn: &mut Conn, set: &Slug) -> Result<Option<SetObjects>> {
    let Some(set) = images::set_named(conn, set).await? else {
        return Ok(None);
    };
    let rows = objects::of_set(conn, set.id).await?;
    if rows.is_empty() {
        return Ok(None);
    }
    let photos = rows
        .into_iter()
        .map(|row| (comparable_name(&row.name), row.seen))
        .collect();
    Ok(Some(SetObjects {
        names: objects::names(conn, set.id).await?,
        photos,
    }))
}

/// Gives the set's images what the file says of them, in place of what they had. Without `names`, it keeps its own.
pub async fn import(
    core: &Core,
    actor: &Actor,
    set: &ImageSet,
    annotated: &Annotated,
    names: Option<Names>,
) -> Result<JobReport> {
    let mut conn = core.db.snapshot().await?;
    let mut names = match names {
        Some(names) => names,
        None => objects::names(&mut conn, set.id).await?,
    };
    let ids = images::ids_by_name(&mut conn, &set.name).await?;
    let found = ids
        .iter()
        .filter_map(|(name, &id)| Some((id, annotated.photo(name)?)))
        .sorted_by_key(|&(id, _)| id)
        .collect_vec();
    if found.is_empty() {
        let example = ids
            .keys()
            .min()
            .map(|name| format!(", such as “{name}”"))
            .unwrap_or_default();
        return Err(Error::invalid(format!(
            "the file has none of the set’s images{example}"
        )));
    }
    let mut reshaped = Vec::new();
    for some in found.chunks(1_000) {
        let stored =
            images::by_ids(&mut conn, &some.iter().map(|&(id, _)| id).collect_vec()).await?;
        for (image, in_file) in some
            .iter()
            .filter_map(|(id, in_file)| Some((stored.get(id)?, in_file)))
        {
            let shape = f64::from(image.photo.width) / f64::from(image.photo.height);
            reshaped.extend(
                ((shape / in_file.shape).ln().abs() > SHAPE_TOLERANCE).then(|| image.name.clone()),
            );
        }
    }
    drop(conn);
    let boxes = found.iter().map(|(_, photo)| photo.boxes.len()).sum();
    let sentence = format!(
        "Gave {} of the set “{}” their objects, {} in all",
        plural(found.len(), "image"),
        set.name,
        grouped(boxes)
    );
    let warnings = [
        (found.len() < ids.len()).then(|| format!("The file lacks {} of the set.", plural(ids.len() - found.len(), "image"))),
        reshaped.first().map(|name| format!("The file gives another shape for {}, such as “{name}”. Their boxes may not fit, or be of other photos.", plural(reshaped.len(), "image"))),
        names.complete(&annotated.categories),
    ];
    let seen = found
        .into_iter()
        .map(|(id, photo)| (id, Seen::in_file(annotated, photo)))
        .collect();
    let report = run(core, actor, set, Some(seen), names, sentence).await?;
    Ok(report.with_warnings(warnings.into_iter().flatten()))
}

pub async fn rename(
    core: &Core,
    actor: &Actor,
    set: &ImageSet,
    mut names: Names,
) -> Result<JobReport> {
    let stored = objects::of_set(&mut core.db.read().await?, set.id).await?;
    let categories = stored
        .iter()
        .flat_map(|row| row.seen.categories())
        .sorted()
        .dedup()
        .cloned()
        .collect_vec();
    let warning = names.complete(&categories);
    let sentence = format!("Changed the names of the objects in the set “{}”", set.name);
    Ok(run(core, actor, set, Some(Vec::new()), names, sentence)
        .await?
        .with_warnings(warning))
}

/// Takes all its objects off, with a model's, and gives it Tacit's own names again.
pub async fn remove(core: &Core, actor: &Actor, set: &ImageSet) -> Result<JobReport> {
    run(
        core,
        actor,
        set,
        None,
        Names::coco(),
        format!("Took all objects off the images of the set “{}”", set.name),
    )
    .await
}

/// Gives a set a report's objects if it has none of its own, and otherwise says if they are others.
pub(crate) async fn take_from_report(
    core: &Core,
    actor: &Actor,
    set: &Slug,
    reported: SetObjects,
) -> Result<Option<String>> {
    let mut conn = core.db.snapshot().await?;
    if let Some(own) = of_set(&mut conn, set).await? {
        let are_same = own.names == reported.names
            && reported
                .photos
                .iter()
                .all(|(name, seen)| own.photos.get(name) == Some(seen));
        return Ok((!are_same).then(|| format!("The image set “{set}” has other objects or names than the report. The check used the report’s, and the study’s own results use the set’s.")));
    }
    let ids: HashMap<_, _> = images::ids_by_name(&mut conn, set)
        .await?
        .into_iter()
        .map(|(name, id)| (comparable_name(&name), id))
        .collect();
    drop(conn);
    let seen = reported
        .photos
        .into_iter()
        .filter_map(|(name, seen)| Some((*ids.get(&name)?, seen)))
        .collect();
    let sentence = format!("Gave the images of the set “{set}” the objects of a report");
    run(
        core,
        actor,
        &super::set(core, set).await?,
        Some(seen),
        reported.names,
        sentence,
    )
    .await?;
    Ok(None)
}

async fn run(
    core: &Core,
    actor: &Actor,
    set: &ImageSet,
    seen: Option<Vec<(ImageId, Seen)>>,
    names: Names,
    sentence: String,
) -> Result<JobReport> {
    // Half of a file's objects would pass for the whole, so it cannot be cancelled.
    let new = NewJob {
        can_cancel: false,
        ..NewJob::on(JobKind::ImportObjects, set.name.as_str())
    };
    Job::begin(core, actor, new)
        .await?
        .run(Ok(ObjectsChange {
            set: set.clone(),
            seen,
            names,
            sentence,
        }))
        .await
}

pub(crate) struct ObjectsChange {
    set: ImageSet,
    /// Without any, all are taken off.
    seen: Option<Vec<(ImageId, Seen)>>,
    names: Names,
    sentence: String,
}

#[async_trait]
impl Work for ObjectsChange {
    type Output = JobReport;

    async fn run(self, job: &mut Job) -> Result<JobReport> {
        let total = self.seen.as_ref().map_or(self.set.images, Vec::len);
        let mut done = 0;
        loop {
            let mut step = job.step().await?;
            let changed = self.change_some(&mut step, done).await?;
            done += changed;
            let is_last = changed < step.limit;
            if is_last {
                objects::set_names(&mut step.tx, self.set.id, &self.names).await?;
                changes::record(
                    &job.core,
                    &mut step.tx,
                    &job.actor,
                    None,
                    self.sentence.clone(),
                )
                .await?;
            }
            job.commit_without_checkpoint(step, JobProgress { done, total })
                .await?;
            if is_last {
                return Ok(JobReport::new(self.sentence + "."));
            }
        }
    }

    async fn restore(_: &mut Job) -> Result<Self> {
        Err(Error::conflict(
            "it was interrupted, and may have changed only some of the objects; do it again",
        ))
    }

    fn report(report: &JobReport) -> JobReport {
        report.clone()
    }
}

impl ObjectsChange {
    /// Goes on after `done` images, and returns how many more it has dealt with.
    async fn change_some(&self, step: &mut Step, done: usize) -> Result<usize> {
        let tx = &mut step.tx;
        if !images::lock_set(tx, self.set.id).await? {
            return Err(Error::not_found("image set"));
        }
        let Some(all) = &self.seen else {
            return Ok(objects::remove_some(tx, self.set.id, step.limit).await?);
        };
        let some = all[done..].iter().take(step.limit).collect_vec();
        // An image may have been removed since the file was read.
        let ids = some.iter().map(|&&(id, _)| id).collect_vec();
        let kept: HashSet<_> = browse::in_set(tx, self.set.id, &ids)
            .await?
            .into_iter()
            .collect();
        objects::set(
            tx,
            self.set.id,
            &some
                .into_iter()
                .filter(|(id, _)| kept.contains(id))
                .collect_vec(),
        )
        .await?;
        Ok(ids.len())
    }
}
