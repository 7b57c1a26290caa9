//! Keeps a check or a guess supplied with its source's captions, which may still be coming.

use rand::RngExt;
use tacit_domain::checks::planted::PageSize;
use tacit_domain::study::{Study, StudyState};
use tacit_store::checks::pool::{self, Pool};
use tacit_store::checks::source::{self, CaptionSource};
use tacit_store::collect::batches;
use tacit_store::speech::transcripts;
use tacit_store::study::{layout, studies};
use tacit_store::{Conn, Tx};

use crate::{Core, Result};

/// So many captions are added in a transaction that holds up nobody's saves.
const CAPTIONS_AT_ONCE: usize = 2_000;

fn whole_pool<'a>(study: &Study, source: &'a CaptionSource) -> Pool<'a> {
    Pool {
        study: study.id,
        source,
        own: &[],
    }
}

/// Tells whether workers are still writing the captions, or the edits, that the source gives.
pub(super) async fn is_collecting(conn: &mut Conn, source: &CaptionSource) -> Result<bool> {
    for study in source.edits_of.iter().chain([&source.study]) {
        if matches!(study.state, StudyState::Open | StudyState::Paused)
            && batches::any_to_do(conn, study.id).await?
        {
            return Ok(true);
        }
    }
    Ok(count_awaited(conn, source).await? > 0)
}

/// Counts the captions that have been spoken, and that a transcriber has yet to write down.
async fn count_awaited(conn: &mut Conn, source: &CaptionSource) -> Result<usize> {
    if source.edits_of.is_some() || source.study.settings.transcriber.is_none() {
        return Ok(0);
    }
    Ok(transcripts::backlog(conn, &source.study)
        .await?
        .awaited_captions)
}

pub(crate) async fn expects_more(conn: &mut Conn, study: &Study) -> Result<bool> {
    match source::of(conn, study).await? {
        Some(source) => is_collecting(conn, &source).await,
        None => Ok(false),
    }
}

/// Counts the captions that there are to check, with those that the source's workers have yet to write.
pub(crate) async fn count_expected(conn: &mut Conn, study: &Study) -> Result<usize> {
    let Some(source) = source::of(conn, study).await? else {
        return Ok(0);
    };
    let mut captions = whole_pool(study, &source).count_in_source(conn).await?;
    if source.edits_of.is_none() && source.study.state != StudyState::Closed {
        captions += batches::count_items_to_do(conn, source.study.id).await?;
    }
    Ok(captions + count_awaited(conn, &source).await?)
}

/// Tells whether every caption that the source has, or is to have, is in a group.
pub(crate) async fn is_exhausted(conn: &mut Conn, study: &Study) -> Result<bool> {
    let Some(source) = source::of(conn, study).await? else {
        return Ok(true);
    };
    let pool = whole_pool(study, &source);
    Ok(!is_collecting(conn, &source).await?
        && pool.waiting(conn, 1).await?.is_empty()
        && pool.missing(conn).await?.is_empty())
}

/// Adds the source's new captions to the pool.
pub(crate) async fn gather(core: &Core, study: &Study) -> Result<()> {
    let mut conn = core.db.read().await?;
    let Some(source) = source::of(&mut conn, study).await? else {
        return Ok(());
    };
    let missing = whole_pool(study, &source).missing(&mut conn).await?;
    drop(conn);
    for captions in missing.chunks(CAPTIONS_AT_ONCE) {
        let placed: Vec<_> = core.random.with(|rng| {
            captions
                .iter()
                .map(|&id| (id, rng.random::<u32>().into()))
                .collect()
        });
        let mut tx = core.db.write_after_others().await?;
        if studies::lock(&mut tx, study.id).await?.settings.source != study.settings.source {
            break;
        }
        pool::add(&mut tx, study.id, &placed).await?;
        tx.commit().await?;
    }
    Ok(())
}

/// The groups that a check should have now.
pub(crate) struct Groups {
    /// Those that workers have had, and those that the waiting captions make.
    pub needed: usize,
    /// It has batches for just so many.
    pub are_laid_out: bool,
    /// Those that workers have had, and of which no caption is left.
    pub emptied: Vec<i64>,
}

pub(crate) async fn groups(conn: &mut Conn, study: &Study) -> Result<Groups> {
    let begun = pool::groups_begun(conn, study.id, None).await?;
    let (mut further, mut emptied) = (0, Vec::new());
    if let Some(source) = source::of(conn, study).await? {
        let pool = whole_pool(study, &source);
        let waiting = pool.count_waiting(conn).await?;
        further = PageSize::of(&study.settings).groups_for(
            waiting,
            is_collecting(conn, &source).await?,
            begun == 0,
        );
        emptied = pool.empty_groups(conn).await?;
        emptied.retain(|&group| usize::try_from(group).is_ok_and(|group| group < begun));
    }
    Ok(Groups {
        needed: begun + further,
        are_laid_out: layout::count_groups_from(conn, study.id, begun).await? == further,
        emptied,
    })
}

/// Deletes the batches that nobody has had of the groups of which no caption is left.
pub(crate) async fn delete_emptied_batches(tx: &mut Tx, study: &Study) -> Result<()> {
    let emptied = groups(tx, study).await?.emptied;
    let cut_short = layout::delete_batches_of(tx, study.id, &emptied).await?;
    if let Some(source) = source::of(tx, study).await? {
        whole_pool(study, &source)
            .drop_uncounted(tx, &cut_short)
            .await?;
    }
    Ok(())
}
