//! Reading a set's images, with their tags, for its pages.

use std::ops::Range;

use tacit_domain::id::ImageId;
use tacit_domain::images::{Digest, ImageSet, TaggedImage};
use tacit_domain::study::Study;
use tacit_domain::tags::Tag;
use tacit_store::Conn;
use tacit_store::images::{self, browse, tags};
use tacit_store::study::studies;

use crate::{Core, Error, Result};

/// Returns these rows of the set, in its order.
pub async fn page(core: &Core, set: &ImageSet, rows: Range<usize>) -> Result<Vec<TaggedImage>> {
    let conn = &mut core.db.snapshot().await?;
    let ids = browse::page(conn, set.id, rows).await?;
    with_tags(conn, &ids).await
}

pub async fn first_photos(core: &Core, set: &ImageSet, count: usize) -> Result<Vec<Digest>> {
    Ok(browse::first_photos(&mut core.db.read().await?, set.id, count).await?)
}

/// Lists the images whose names hold the text and that have the tag, in the set's order.
pub async fn search(
    core: &Core,
    set: &ImageSet,
    text: &str,
    tag: Option<&Tag>,
) -> Result<Vec<ImageId>> {
    Ok(browse::search(&mut core.db.read().await?, set.id, text, tag).await?)
}

/// Returns those of these images that still exist, in their order.
pub async fn get(core: &Core, ids: &[ImageId]) -> Result<Vec<TaggedImage>> {
    with_tags(&mut core.db.snapshot().await?, ids).await
}

pub async fn one(core: &Core, set: &ImageSet, id: ImageId) -> Result<TaggedImage> {
    let conn = &mut core.db.snapshot().await?;
    let ids = browse::in_set(conn, set.id, &[id]).await?;
    with_tags(conn, &ids)
        .await?
        .pop()
        .ok_or_else(|| Error::not_found("image"))
}

/// Lists the studies that have a caption of this image, newest first.
pub async fn studies_with_captions(core: &Core, image: ImageId) -> Result<Vec<Study>> {
    let conn = &mut core.db.snapshot().await?;
    let mut all = Vec::new();
    for slug in browse::studies_with_captions(conn, image).await? {
        all.extend(studies::by_slug(conn, &slug).await?);
    }
    Ok(all)
}

async fn with_tags(conn: &mut Conn, ids: &[ImageId]) -> Result<Vec<TaggedImage>> {
    let mut images = images::by_ids(conn, ids).await?;
    let mut tags = tags::of_images(conn, ids).await?;
    let tagged = |&id: &ImageId| {
        Some(TaggedImage {
            id,
            image: images.remove(&id)?,
            tags: tags.remove(&id).unwrap_or_default(),
        })
    };
    Ok(ids.iter().filter_map(tagged).collect())
}
