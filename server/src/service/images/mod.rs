//! Image sets: choosing what to import, importing it, and serving the photos.

mod download;
mod import;
mod plan;

use bytes::Bytes;
pub use import::{Event, Summary, import};
pub use plan::{Candidate, Selection, plan};
use tacit_app::domain::image::{Digest, ImageSet};
use tacit_app::domain::parse::Slug;

use super::{Core, Error, Result};
use crate::store::images;
pub use crate::store::photos::Size;

pub async fn photo(core: &Core, digest: &Digest, size: Size) -> Result<Bytes> {
    core.photos.get(digest, size).await?.ok_or_else(|| Error::not_found("photo"))
}

pub async fn sets(core: &Core) -> Result<Vec<ImageSet>> {
    Ok(images::sets(&mut core.db.read().await?).await?)
}

pub async fn set(core: &Core, name: &Slug) -> Result<ImageSet> {
    let set = images::set_named(&mut core.db.read().await?, name).await?;
    set.ok_or_else(|| Error::not_found("image set"))
}
