//! Finding image sets, their images and their photos.

use std::ops::Range;

use bytes::Bytes;
use tacit_domain::images::{Digest, Image, ImageSet};
use tacit_domain::parse::Slug;

use super::files;
use crate::service::{Core, Error, Result};
use crate::store::images;
use crate::store::images::photos::Size;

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

pub async fn images(core: &Core, set: &Slug, rows: Range<usize>) -> Result<Vec<Image>> {
    Ok(images::page(&mut core.db.read().await?, set, rows).await?)
}
