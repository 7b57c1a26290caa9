//! Image sets: choosing what to import, importing it, and serving the photos.

mod download;
mod import;
mod plan;

use std::ops::Range;
use std::time::Duration;

use bytes::Bytes;
use tacit_domain::images::{Digest, Image, ImageSet, ImportProgress};
use tacit_domain::parse::Slug;

use super::{Actor, Core, Error, Result, changes};
use crate::store::Conn;
use crate::store::images::{self, image_imports};

pub use import::Import;
pub use plan::{Candidate, Selection, plan};

pub use crate::store::images::photos::Size;

/// An import that has not been heard from for this long has stopped, as when its server did.
const SILENCE: Duration = Duration::from_mins(1);

pub async fn photo(core: &Core, digest: &Digest, size: Size) -> Result<Bytes> {
    core.photos
        .get(digest, size)
        .await?
        .ok_or_else(|| Error::not_found("photo"))
}

pub async fn sets(core: &Core) -> Result<Vec<ImageSet>> {
    Ok(images::sets(&mut core.db.read().await?).await?)
}

pub async fn set(core: &Core, name: &Slug) -> Result<ImageSet> {
    let set = images::set_named(&mut core.db.read().await?, name).await?;
    set.ok_or_else(|| Error::not_found("image set"))
}

pub async fn images(core: &Core, set: &Slug, rows: Range<usize>) -> Result<Vec<Image>> {
    Ok(images::page(&mut core.db.read().await?, set, rows).await?)
}

/// The last import into the set, which need not have made it.
pub async fn last_import(core: &Core, set: &Slug) -> Result<Option<ImportProgress>> {
    progress(core, &mut core.db.read().await?, set).await
}

pub(super) async fn is_importing(core: &Core, conn: &mut Conn, set: &Slug) -> Result<bool> {
    Ok(progress(core, conn, set)
        .await?
        .is_some_and(|import| !import.has_ended))
}

async fn progress(core: &Core, conn: &mut Conn, set: &Slug) -> Result<Option<ImportProgress>> {
    Ok(image_imports::last(conn, set)
        .await?
        .map(|(progress, heard_at)| {
            if progress.has_ended || heard_at > core.clock.now() - SILENCE {
                return progress;
            }
            let failure =
                Some("the import was stopped. Import the same files again to resume".into());
            ImportProgress {
                has_ended: true,
                failure,
                ..progress
            }
        }))
}

/// Also removes the photos that no other set holds. `typed` must be the set's name.
pub async fn delete(core: &Core, actor: &Actor, name: &Slug, typed: &str) -> Result<()> {
    super::confirm(typed, name.as_str())?;
    let mut tx = core.db.write().await?;
    let set = images::set_named(&mut tx, name)
        .await?
        .ok_or_else(|| Error::not_found("image set"))?;
    if let Some(study) = images::study_using(&mut tx, name).await? {
        return Err(Error::conflict(format!(
            "the study “{study}” uses this set"
        )));
    }
    require_no_import(core, &mut tx).await?;
    let unused = images::delete_set(&mut tx, set.id).await?;
    image_imports::forget(&mut tx, name).await?;
    changes::commit(
        core,
        tx,
        actor,
        None,
        format!("Deleted the image set “{name}”"),
    )
    .await?;
    remove_unused(core, unused)
        .await
        .map_err(Error::after("the set is deleted"))
}

/// An import stores a photo before its row, so one that it shares with what is deleted would look unused.
pub(super) async fn require_no_import(core: &Core, conn: &mut Conn) -> Result<()> {
    if image_imports::any_running(conn, core.clock.now() - SILENCE).await? {
        return Err(Error::conflict(
            "an import is running; try again when it has ended",
        ));
    }
    Ok(())
}

pub(super) async fn remove_unused(core: &Core, photos: Vec<Digest>) -> Result<()> {
    for digest in photos {
        if !images::has_photo(&mut core.db.read().await?, &digest).await? {
            core.photos.delete(&digest).await?;
        }
    }
    Ok(())
}
