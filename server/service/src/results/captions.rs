//! Searching and reading a study's counted and imported captions.

use itertools::Itertools;
use tacit_domain::id::{CaptionId, ImageId};
use tacit_domain::results::caption::{Caption, Hit, MAX_FOUND, PastLabel, Search};
use tacit_domain::review::history::History;
use tacit_domain::study::Study;
use tacit_store::results::finished::{self, CaptionRow, Whose};
use tacit_store::results::search;
use tacit_store::review::{hit_states, hits, labels};
use tacit_store::{Conn, images, versions};

use crate::{Core, Error, Result, study};

const MAX_FOR_ONE_PHOTO: usize = 500;

/// Returns the ids of the first [`MAX_FOUND`] captions that match.
pub async fn search(core: &Core, study: &Study, search: &Search) -> Result<Vec<CaptionId>> {
    study.settings.require_captions()?;
    let conn = &mut core.db.read().await?;
    let of = study::selection(conn, study, Whose::Counted, &search.condition).await?;
    Ok(search::captions(conn, of, search, MAX_FOUND).await?)
}

/// Returns these captions with their hits, without any that have since been erased.
pub async fn get(core: &Core, study: &Study, ids: &[CaptionId]) -> Result<Vec<Caption>> {
    let conn = &mut core.db.snapshot().await?;
    let rows = finished::by_ids(conn, study.id, ids).await?;
    with_hits(conn, study, rows).await
}

/// Returns the captions of one photo, and fails if there is none.
pub async fn of_image(core: &Core, study: &Study, image: ImageId) -> Result<Vec<Caption>> {
    let conn = &mut core.db.snapshot().await?;
    let of = study::selection(conn, study, Whose::Counted, "").await?;
    let rows = finished::of_image(conn, of, image, MAX_FOR_ONE_PHOTO).await?;
    if rows.is_empty() {
        return Err(Error::NotFound(
            "this study has no caption of that photo".into(),
        ));
    }
    with_hits(conn, study, rows).await
}

/// Adds to each caption its keyword hits, with all their labels.
async fn with_hits(conn: &mut Conn, study: &Study, rows: Vec<CaptionRow>) -> Result<Vec<Caption>> {
    let caption_ids = rows.iter().map(|row| row.id).collect_vec();
    let hits = hits::of_captions(conn, &caption_ids).await?;
    let hit_ids = hits.iter().map(|hit| hit.id).collect_vec();
    let versions = versions::of_study(conn, study.id).await?.numbers();
    let mut states = hit_states::of_hits(conn, versions, &hit_ids).await?;
    let labels = labels::of_hits(conn, &hit_ids).await?;

    let with_keywords = hits.into_iter().filter_map(|hit| {
        let state = states
            .remove(&hit.id)?
            .current
            .filter(|state| !state.matches.keywords.is_empty())?;
        let history = History::new(labels.of(hit.id), versions.current);
        let past = history
            .all()
            .iter()
            .map(|stored| PastLabel::new(stored, &history, Some(&state.matches.keywords)));
        Some((
            hit.caption?,
            Hit {
                id: hit.id,
                type_name: hit.type_name,
                verdict: state.verdict,
                history: past.collect(),
            },
        ))
    });
    let mut hits_by_caption = with_keywords.into_group_map();
    let images = images::by_ids(conn, &rows.iter().map(|row| row.image_id).collect_vec()).await?;
    let caption = |row: CaptionRow| Caption {
        id: row.id,
        text: row.text,
        condition: row.condition,
        author: row.author,
        submission: row.submission,
        model: row.model,
        breaks_length_rule: row.breaks_length_rule,
        image_id: row.image_id,
        image: images[&row.image_id].clone(),
        hits: hits_by_caption.remove(&row.id).unwrap_or_default(),
    };
    Ok(rows.into_iter().map(caption).collect())
}
