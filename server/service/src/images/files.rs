//! The one way in which files are stored, read and removed.
//!
//! A job or a request holds a file before it stores it, and until the file's owner is on record. Whoever deletes
//! an owner releases its files in the same transaction. A released file that nothing owns or holds
//! is recorded as removed, and only then deleted, outside any transaction. Its path is never used
//! again, so it does not matter who carries the deletion out, or when, or how often.

use std::time::Duration;

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use itertools::Itertools;
use tacit_domain::id::JobId;
use tacit_domain::images::Digest;
use tacit_store::files::{self, OwnedFile};
use tacit_store::images::photos::{Size, StoredFile};

use crate::{Core, Error, Result, blocking, digest};

/// How many files one transaction deals with.
const STEP: usize = 200;
/// How many requests to the storage are under way at once.
pub(crate) const IN_FLIGHT: usize = 8;
/// The storage has answered or failed long before this.
const LONGEST_REQUEST: Duration = Duration::from_mins(15);

/// Stores a photo with its thumbnail, which then stay for as long as the job runs. The job must put
/// the photo's owner on record in one of its steps.
pub(crate) async fn store(
    core: &Core,
    job: JobId,
    jpeg: Vec<u8>,
    thumbnail: Vec<u8>,
) -> Result<Digest> {
    let photo = digest(&jpeg);
    let mut tx = core.db.write().await?;
    let file = files::hold(&mut tx, job, &photo).await?;
    tx.commit().await?;
    core.photos.put(&file, Size::Full, jpeg).await?;
    core.photos.put(&file, Size::Thumbnail, thumbnail).await?;
    Ok(photo)
}

/// Stores content that nobody has stored before, for a request. That must then call [`files::hand_over`] with the
/// file's owner, or the file is removed.
pub(crate) async fn store_new(core: &Core, size: Size, content: Vec<u8>) -> Result<Digest> {
    let file = StoredFile {
        digest: digest(&content),
        generation: 0,
    };
    let mut tx = core.db.write().await?;
    files::hold_until(&mut tx, &file.digest, core.clock.now() + LONGEST_REQUEST).await?;
    tx.commit().await?;
    core.photos.put(&file, size, content).await?;
    Ok(file.digest)
}

pub(crate) async fn read(core: &Core, photo: &Digest, size: Size) -> Result<Option<Bytes>> {
    // Few photos were ever removed, so most are served without asking the database.
    let first = StoredFile {
        digest: photo.clone(),
        generation: 0,
    };
    if let Some(jpeg) = core.photos.get(&first, size).await? {
        return Ok(Some(jpeg));
    }
    match current(core, photo).await? {
        file if file == first => Ok(None),
        file => Ok(core.photos.get(&file, size).await?),
    }
}

pub(crate) async fn exists(core: &Core, photo: &Digest) -> Result<bool> {
    let file = current(core, photo).await?;
    Ok(core.photos.has(&file, Size::Full).await?)
}

/// Tells whether a photo is missing or damaged, or lacks a thumbnail that it needs.
pub(crate) async fn is_lost(core: &Core, owned: &OwnedFile) -> Result<bool> {
    let file = current(core, &owned.digest).await?;
    let Some(content) = core.photos.get(&file, owned.size).await? else {
        return Ok(true);
    };
    Ok(blocking(move || digest(content)).await? != file.digest
        || owned.needs_thumbnail && !core.photos.has(&file, Size::Thumbnail).await?)
}

/// Returns the digests of those files that are lost.
pub(crate) async fn lost_among(core: &Core, owned: Vec<OwnedFile>) -> Result<Vec<Digest>> {
    let check = |file: OwnedFile| async move {
        Ok::<_, Error>(is_lost(core, &file).await?.then_some(file.digest))
    };
    let checked: Vec<_> = stream::iter(owned)
        .map(check)
        .buffered(IN_FLIGHT)
        .try_collect()
        .await?;
    Ok(checked.into_iter().flatten().collect())
}

async fn current(core: &Core, photo: &Digest) -> Result<StoredFile> {
    Ok(files::current(&mut core.db.read().await?, photo).await?)
}

/// Removes every released file that has no owner, also those that a killed process has left.
pub async fn remove_unowned(core: &Core) -> Result<()> {
    if files::has_expired_holds(&mut core.db.read().await?, core.clock.now()).await? {
        let mut tx = core.db.write().await?;
        files::release_expired(&mut tx, core.clock.now()).await?;
        tx.commit().await?;
    }
    if files::await_removal(&mut core.db.read().await?).await? {
        record_removals(core, None).await?;
        delete_removed(core).await?;
    }
    Ok(())
}

/// Removes what a job that has ended stored in vain. If that fails, [`remove_unowned`] does it later.
pub(crate) async fn remove_left_by(core: &Core, job: JobId) {
    let removal = async {
        if record_removals(core, Some(job)).await? {
            delete_removed(core).await?;
        }
        Ok::<_, Error>(())
    };
    if let Err(error) = removal.await {
        tracing::warn!("cannot yet remove the files that a job has left: {error:#}");
    }
}

/// Goes through the released files, of one job or all, and tells whether any had no owner.
async fn record_removals(core: &Core, job: Option<JobId>) -> Result<bool> {
    let mut has_removed = false;
    loop {
        let mut tx = core.db.write_after_others().await?;
        let released = files::take_released(&mut tx, job, STEP).await?;
        for digest in released.iter().unique() {
            has_removed |= files::remove_if_unowned(&mut tx, digest).await?;
        }
        tx.commit().await?;
        if released.len() < STEP {
            return Ok(has_removed);
        }
    }
}

async fn delete_removed(core: &Core) -> Result<()> {
    loop {
        let removed = files::to_delete(&mut core.db.read().await?, STEP).await?;
        if removed.is_empty() {
            return Ok(());
        }
        stream::iter(removed.clone())
            .map(|file| async move { core.photos.delete(&file).await })
            .buffer_unordered(IN_FLIGHT)
            .try_collect::<()>()
            .await?;
        let mut tx = core.db.write().await?;
        files::set_deleted(&mut tx, &removed).await?;
        tx.commit().await?;
    }
}
