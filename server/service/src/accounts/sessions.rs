//! Staff sessions, kept in the database so that they outlive a restart and span servers.

use tacit_domain::Timestamp;
use tacit_store::accounts::sessions;

use crate::{Core, Result, digest};

pub async fn load(core: &Core, id: &str) -> Result<Option<String>> {
    Ok(sessions::load(&mut core.db.read().await?, &digest(id), core.clock.now()).await?)
}

pub async fn save(core: &Core, id: &str, data: &str, expires_at: Timestamp) -> Result<()> {
    let mut tx = core.db.write().await?;
    sessions::save(&mut tx, &digest(id), data, expires_at, core.clock.now()).await?;
    Ok(tx.commit().await?)
}

pub async fn delete(core: &Core, id: &str) -> Result<()> {
    let mut tx = core.db.write().await?;
    sessions::delete(&mut tx, &digest(id)).await?;
    Ok(tx.commit().await?)
}
