//! What models have done for a study or an audit.

use std::io::{self, Write};

use tacit_domain::audit::SavedAudit;
use tacit_domain::audit::subject::Subject;
use tacit_domain::models::{FailedRequest, Work};
use tacit_domain::report::Table;

use super::start::owner_of;
use crate::service::{Core, Result};
use crate::store::Pages;
use crate::store::models::predictions;
use crate::store::models::requests::{self, StoredRequest};
use crate::store::review::Owner;

const FAILURES_SHOWN: usize = 20;

pub struct History {
    pub work: Vec<Work>,
    /// These are the latest requests that gave nothing usable.
    pub failed: Vec<FailedRequest>,
}

pub async fn history(core: &Core, subject: &Subject) -> Result<History> {
    let conn = &mut core.db.snapshot().await?;
    let owner = owner_of(subject);
    Ok(History {
        work: requests::work(conn, owner).await?,
        failed: requests::failed(conn, owner, FAILURES_SHOWN).await?,
    })
}

/// Returns an audit's assisted figures, which have no rows until a model has judged its sample.
pub async fn assisted_table(core: &Core, saved: &SavedAudit, margin: usize) -> Result<Table> {
    let conn = &mut core.db.snapshot().await?;
    let owner = Owner::Audit(saved.id);
    let predicted = predictions::by_model(conn, owner, false).await?;
    Ok(saved.assisted_table(
        &predicted,
        margin,
        predictions::are_labels_front_of_queue(conn, owner).await?,
    ))
}

/// Writes every request as a line of JSON.
pub async fn write_requests(core: &Core, subject: &Subject, mut out: impl Write) -> Result<()> {
    let conn = &mut core.db.snapshot().await?;
    let mut pages = Pages::<StoredRequest>::new(owner_of(subject));
    while let Some(page) = pages.next(conn).await? {
        for request in page {
            serde_json::to_writer(&mut out, &request).map_err(io::Error::from)?;
            out.write_all(b"\n")?;
        }
    }
    Ok(out.flush()?)
}
