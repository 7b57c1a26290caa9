//! Finding image sets, their images and their photos.

use std::collections::HashSet;

use bytes::Bytes;
use tacit_domain::images::{Digest, ImageSet};
use tacit_domain::parse::Slug;
use tacit_store::files::OwnedFile;
use tacit_store::images;
use tacit_store::images::photos::Size;

use super::files;
use crate::{Core, Error, Result};

pub async fn photo(core: &Core, digest: &Digest, size: Size) -> Result<Bytes> {
    files::read(core, digest, size)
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

/// Names the images of a set whose photos are missing or damaged.
pub async fn lost_names(core: &Core, set: &Slug) -> Result<Vec<String>> {
    let mut conn = core.db.read().await?;
    images::set_named(&mut conn, set)
        .await?
        .ok_or_else(|| Error::not_found("image set"))?;
    let stored = images::source_files(&mut conn, set).await?;
    drop(conn);
    let owned = stored.iter().map(|image| OwnedFile {
        size: Size::Full,
        digest: image.photo.clone(),
        needs_thumbnail: true,
    });
    let lost = files::lost_among(core, owned.collect()).await?;
    let lost: HashSet<_> = lost.into_iter().collect();
    Ok(stored
        .into_iter()
        .filter(|image| lost.contains(&image.photo))
        .map(|image| image.name)
        .collect())
}
