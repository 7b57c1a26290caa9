//! Finding and deleting saved audits.

use tacit_domain::audit::SavedAudit;
use tacit_domain::audit::words::AuditWords;
use tacit_formats::audit::audit_file;
use tacit_store::Conn;
use tacit_store::audit::{self, StoredAudit};

use crate::images::files;
use crate::support::blocking;
use crate::{Actor, Core, Error, Result, changes, confirm};

/// Lists the saved audits with the counts of their labels, oldest first.
pub async fn list(core: &Core) -> Result<Vec<SavedAudit>> {
    let conn = &mut core.db.snapshot().await?;
    let mut saved = Vec::new();
    for stored in audit::all(conn).await? {
        saved.push(load(conn, stored).await?);
    }
    Ok(saved)
}

pub async fn get(core: &Core, name: &str) -> Result<SavedAudit> {
    let conn = &mut core.db.snapshot().await?;
    let names = audit::names(conn).await?;
    let position = SavedAudit::position_of(name, &Vec::from_iter(&names))
        .map_err(|unknown| Error::NotFound(unknown.0))?;
    let stored = audit::named(conn, &names[position]).await?;
    load(conn, stored).await
}

async fn load(conn: &mut Conn, stored: StoredAudit) -> Result<SavedAudit> {
    let audit = audit_file::read_shard(stored.counts.as_bytes())?;
    Ok(SavedAudit {
        id: stored.id,
        name: stored.name,
        saved_at: stored.saved_at,
        labels: audit::labels(conn, stored.id, &audit.lexicon()).await?.0,
        audit,
    })
}

/// Deletes an audit with its labels and photos. `typed` must be the audit's name.
pub async fn delete(core: &Core, actor: &Actor, saved: &SavedAudit, typed: &str) -> Result<()> {
    confirm(typed, saved.name.as_str())?;
    let mut tx = core.db.write().await?;
    audit::delete(&mut tx, saved.id).await?;
    changes::commit(
        core,
        tx,
        actor,
        None,
        format!("Deleted the audit “{}”", saved.name),
    )
    .await?;
    files::remove_unowned(core)
        .await
        .map_err(Error::after("the audit is deleted"))
}

pub async fn words(core: &Core, names: [&str; 2]) -> Result<AuditWords> {
    let audits = [get(core, names[0]).await?, get(core, names[1]).await?];
    Ok(blocking(move || AuditWords::new(audits.each_ref())).await??)
}
