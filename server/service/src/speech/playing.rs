//! Reading a recording back, for its worker or for staff.

use anyhow::Context;
use futures_util::{StreamExt, TryStreamExt, stream};
use itertools::Itertools;
use tacit_domain::id::{ItemId, TakeId};
use tacit_domain::speech::samples_in;
use tacit_domain::study::Study;
use tacit_formats::wav;
use tacit_store::collect::task;
use tacit_store::speech::takes;
use uuid::Uuid;

use super::PREFIX_BYTES;
use crate::images::Size;
use crate::images::files::{self, IN_FLIGHT};
use crate::{Core, Error, Result, blocking};

/// Returns the sound of these takes, one after another. It fails if any part is missing.
pub(super) async fn samples(core: &Core, takes: &[TakeId]) -> Result<Vec<i16>> {
    let digests = takes::files(&mut core.db.read().await?, takes).await?;
    let read = |digest| async move {
        let content = files::read(core, &digest, Size::Sound)
            .await?
            .unwrap_or_default();
        let sound = content
            .get(PREFIX_BYTES..)
            .with_context(|| format!("the storage lacks the sound {digest}"))?;
        Ok::<_, Error>(samples_in(sound))
    };
    stream::iter(digests)
        .map(read)
        .buffered(IN_FLIGHT)
        .try_concat()
        .await
}

/// Returns an item's recording as a WAV file.
pub(crate) async fn wav(core: &Core, item: ItemId) -> Result<Vec<u8>> {
    let recording = takes::recordings(&mut core.db.read().await?, &[item])
        .await?
        .remove(&item);
    let takes = recording
        .ok_or_else(|| Error::not_found("recording"))?
        .takes;
    let samples = samples(core, &takes.iter().map(|take| take.id).collect_vec()).await?;
    Ok(blocking(move || wav::write(&samples)).await??)
}

pub async fn for_worker(core: &Core, token: Uuid, position: usize) -> Result<Vec<u8>> {
    let mut conn = core.db.read().await?;
    let item = match task::by_token(&mut conn, token).await? {
        Some(submission) => takes::spoken_item(&mut conn, submission.id, position).await?,
        None => None,
    };
    drop(conn);
    wav(core, item.ok_or_else(|| Error::not_found("recording"))?).await
}

pub async fn for_staff(core: &Core, study: &Study, item: ItemId) -> Result<Vec<u8>> {
    if !takes::is_in_study(&mut core.db.read().await?, study.id, item).await? {
        return Err(Error::not_found("recording"));
    }
    wav(core, item).await
}
