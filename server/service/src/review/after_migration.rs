//! The work that a migration leaves for Tacit, because it takes the rules for words and labels.
//!
//! What is left is listed in the database, so if this is interrupted, the next start goes on.

use tacit_store::collect::recount;
use tacit_store::review::hits;
use tacit_store::study::studies;

use super::hits::HitWriter;
use crate::{Core, Result};

const CAPTIONS_PER_STEP: usize = 1_000;

pub async fn finish(core: &Core) -> Result<()> {
    settle_hits(core).await?;
    recount_captions(core).await
}

async fn settle_hits(core: &Core) -> Result<()> {
    let study_ids = hits::studies_to_settle(&mut core.db.read().await?).await?;
    for id in study_ids {
        let mut tx = core.db.write().await?;
        let study = studies::lock(&mut tx, id).await?;
        let listed = hits::take_to_settle(&mut tx, id).await?;
        HitWriter::of_study(&mut tx, &study)
            .await?
            .settle(&mut tx, &listed)
            .await?;
        tx.commit().await?;
    }
    Ok(())
}

async fn recount_captions(core: &Core) -> Result<()> {
    loop {
        let Some(id) = recount::next_study(&mut core.db.read().await?).await? else {
            return Ok(());
        };
        let mut tx = core.db.write().await?;
        let study = studies::lock(&mut tx, id).await?;
        let listed = recount::take_some(&mut tx, id, CAPTIONS_PER_STEP).await?;
        HitWriter::of_study(&mut tx, &study)
            .await?
            .recount(core, &mut tx, &listed)
            .await?;
        tx.commit().await?;
    }
}
