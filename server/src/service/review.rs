//! Judging keyword hits.

use tacit_app::domain::account::User;
use tacit_app::domain::id::HitId;
use tacit_app::domain::label::{Verdict, consensus};
use tacit_app::domain::study::Study;

use super::{Core, Error, Result};
use crate::store::hits;
pub use crate::store::hits::Hit;

/// Hits come in a random order that mixes conditions, workers and types.
pub async fn next(core: &Core, study: &Study) -> Result<Option<Hit>> {
    Ok(hits::next_unlabelled(&mut core.db.read().await?, study.id).await?)
}

/// The hits in counted captions, and how many of them have a label.
pub async fn count(core: &Core, study: &Study) -> Result<(usize, usize)> {
    Ok(hits::count(&mut core.db.read().await?, study.id).await?)
}

pub async fn label(
    core: &Core,
    reviewer: &User,
    study: &Study,
    hit: HitId,
    verdict: Verdict,
) -> Result<()> {
    let mut tx = core.db.write().await?;
    if !hits::lock(&mut tx, study.id, hit).await? {
        return Err(Error::not_found("hit"));
    }
    let labels =
        hits::add_label(&mut tx, hit, reviewer.name.as_str(), verdict, core.clock.now()).await?;
    hits::set_verdict(&mut tx, hit, consensus(labels)).await?;
    Ok(tx.commit().await?)
}
