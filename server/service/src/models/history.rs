//! What models have done for a study, an audit or a benchmark.

use std::io::{self, Write};

use serde::Serialize;
use tacit_domain::audit::SavedAudit;
use tacit_domain::audit::subject::Subject;
use tacit_domain::benchmarks::Benchmark;
use tacit_domain::models::{FailedRequest, Work};
use tacit_domain::report::Table;
use tacit_store::models::exported::{ItemRequest, StoredRequest};
use tacit_store::models::{predictions, summaries};
use tacit_store::review::Owner;
use tacit_store::review::caption_counts::Included;
use tacit_store::{Paged, Pages, audit};

use crate::redaction;
use crate::{Core, Result};

const FAILURES_SHOWN: usize = 20;

pub struct History {
    pub work: Vec<Work>,
    /// These are the latest requests that gave nothing usable.
    pub failed: Vec<FailedRequest>,
}

pub async fn history(core: &Core, subject: &Subject) -> Result<History> {
    let conn = &mut core.db.snapshot().await?;
    let owner = Owner::from(subject);
    Ok(History {
        work: summaries::work(conn, owner).await?,
        failed: summaries::failed(conn, owner, FAILURES_SHOWN).await?,
    })
}

/// Returns an audit's assisted figures, which have no rows until a model has judged its sample.
pub async fn assisted_table(core: &Core, saved: &SavedAudit, margin: usize) -> Result<Table> {
    let conn = &mut core.db.snapshot().await?;
    // The labels are read again, since they must be those that the predictions are counted beside.
    let (labels, samples) = audit::labels(conn, saved.id, &saved.audit.lexicon()).await?;
    let predicted =
        predictions::by_model(conn, saved.id.into(), Included::default(), &samples).await?;
    Ok(SavedAudit {
        labels,
        ..saved.clone()
    }
    .assisted_table(&predicted, margin))
}

/// Writes every request as a line of JSON.
pub async fn write_requests(core: &Core, subject: &Subject, mut out: impl Write) -> Result<()> {
    let mut pages = Pages::<StoredRequest>::new(subject.into());
    let Some(study) = subject.study() else {
        return write_pages(core, pages, out).await;
    };
    let conn = &mut core.db.snapshot().await?;
    let redactor = redaction::redactor(conn, study.id).await?;
    while let Some(page) = redaction::next_page(conn, &mut pages, &redactor).await? {
        write_lines(&page, &mut out)?;
    }
    Ok(out.flush()?)
}

/// Does as [`write_requests`], for the requests about a benchmark's items.
pub async fn write_item_requests(
    core: &Core,
    benchmark: &Benchmark,
    out: impl Write,
) -> Result<()> {
    write_pages(core, Pages::<ItemRequest>::new(benchmark.id), out).await
}

async fn write_pages(
    core: &Core,
    mut pages: Pages<impl Paged + Serialize>,
    mut out: impl Write,
) -> Result<()> {
    let conn = &mut core.db.snapshot().await?;
    while let Some(page) = pages.next(conn).await? {
        write_lines(&page, &mut out)?;
    }
    Ok(out.flush()?)
}

fn write_lines(requests: &[impl Serialize], mut out: impl Write) -> io::Result<()> {
    for request in requests {
        serde_json::to_writer(&mut out, request)?;
        out.write_all(b"\n")?;
    }
    Ok(())
}
