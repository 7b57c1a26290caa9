//! Gives imported captions other authors. They keep their ids, and so their labels.

use std::collections::HashMap;

use itertools::Itertools;
use tacit_domain::id::{AuthorId, CaptionId, StudyId};
use tacit_domain::versions::{Versioned, Versions};
use tacit_store::Tx;
use tacit_store::collect::imported;
use tacit_store::review::caption_counts::Changes;
use tacit_store::review::{hit_states, hits, searched_captions};

use crate::Result;

/// A caption has one author in all versions, so its counts move in both. The study must be locked.
pub(super) async fn change(
    tx: &mut Tx,
    study: StudyId,
    versions: Versions,
    changes: Vec<(AuthorId, CaptionId)>,
) -> Result<()> {
    if changes.is_empty() {
        return Ok(());
    }
    let ids = changes.iter().map(|&(_, caption)| caption).collect_vec();
    let mut counts = Changes::default();
    count(tx, versions, &ids, -1, &mut counts).await?;
    for (author, captions) in changes.into_iter().into_group_map() {
        imported::set_author(tx, &captions, author).await?;
    }
    count(tx, versions, &ids, 1, &mut counts).await?;
    Ok(counts.store(tx, study, versions).await?)
}

/// Counts the captions and their hits `more` times, for the authors that they now have.
async fn count(
    tx: &mut Tx,
    versions: Versions,
    ids: &[CaptionId],
    more: i64,
    counts: &mut Changes,
) -> Result<()> {
    let hits = hits::of_captions(tx, ids).await?;
    let hit_ids = hits.iter().map(|hit| hit.id).collect_vec();
    let states = hit_states::of_hits(tx, versions, &hit_ids).await?;
    let mut hits_of: HashMap<_, _> = hits.into_iter().into_group_map_by(|hit| hit.caption);
    for caption in searched_captions::by_ids(tx, ids).await? {
        let changes = counts.of(caption.key, caption.inclusion());
        for (change, &version) in changes.both_mut().into_iter().zip(versions.both()) {
            if caption.is_counted_in(version) {
                change.add_caption(caption.image, caption.words, more);
            }
        }
        for hit in hits_of.remove(&Some(caption.id)).unwrap_or_default() {
            let by_version = states.get(&hit.id).into_iter().flat_map(Versioned::both);
            for (change, state) in changes.both_mut().into_iter().zip(by_version) {
                if let Some(state) = state {
                    change.add_hit(&hit.type_name, state, more);
                }
            }
        }
    }
    Ok(())
}
