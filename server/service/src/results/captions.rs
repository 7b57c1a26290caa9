//! Searching and reading a study's counted and imported captions.

use itertools::Itertools;
use tacit_domain::author::{AuthorKind, AuthorName};
use tacit_domain::collect::signals::Signal;
use tacit_domain::id::{AuthorId, CaptionId, ImageId, ItemId, LabelId};
use tacit_domain::results::caption::{Caption, Hit, PastLabel};
use tacit_domain::results::gallery::{Found, MAX_FOR_ONE_PHOTO, Search};
use tacit_domain::review::console::HitVersion;
use tacit_domain::review::history::History;
use tacit_domain::study::Study;
use tacit_store::checks::verdicts;
use tacit_store::collect::{authors, recollections};
use tacit_store::results::finished::{self, CaptionRow, Whose};
use tacit_store::results::search::{self, Wanted};
use tacit_store::review::{hit_states, hits, labels};
use tacit_store::speech::takes;
use tacit_store::{Conn, images, versions};

use crate::collect::submissions;
use crate::{Core, Result, study};

/// Returns at least the first `count` tiles of the gallery, if there are so many.
pub async fn search(core: &Core, study: &Study, search: &Search, count: usize) -> Result<Found> {
    study.settings.require_captions()?;
    let author = author_named(core, study, &search.worker).await?;
    let conn = &mut core.db.snapshot().await?;
    let of = study::selection(conn, study, Whose::Counted, &search.condition).await?;
    let wanted = Wanted {
        study: study.id,
        condition: of.condition,
        author,
        search,
    };
    Ok(search::tiles(conn, &wanted, count).await?)
}

/// Finds an author by a worker's id or by any pseudonym, unless none is typed.
async fn author_named(core: &Core, study: &Study, typed: &str) -> Result<Option<AuthorId>> {
    if typed.is_empty() {
        return Ok(None);
    }
    if let Ok(name) = typed.to_lowercase().parse::<AuthorName>()
        && name.kind != AuthorKind::Participant
        && let found @ Some(_) =
            authors::by_pseudonym(&mut core.db.read().await?, study.id, name).await?
    {
        return Ok(found);
    }
    Ok(Some(
        submissions::find(core, study, typed).await?[0]
            .identity
            .author,
    ))
}

/// Lists the signals by which the gallery can be filtered.
pub async fn signals(core: &Core, study: &Study) -> Result<Vec<Signal>> {
    Ok(search::signals(&mut core.db.read().await?, study.id).await?)
}

/// Returns these captions with their hits, without any that have since been erased.
pub async fn get(core: &Core, study: &Study, ids: &[CaptionId]) -> Result<Vec<Caption>> {
    let conn = &mut core.db.snapshot().await?;
    let rows = finished::by_ids(conn, study.id, ids).await?;
    with_hits(conn, study, rows).await
}

/// Returns the first [`MAX_FOR_ONE_PHOTO`] captions of one photo, with those that are set aside.
pub async fn of_image(core: &Core, study: &Study, image: ImageId) -> Result<Vec<Caption>> {
    let conn = &mut core.db.snapshot().await?;
    let rows = finished::of_image(conn, study.id, image, MAX_FOR_ONE_PHOTO).await?;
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
                version: HitVersion {
                    last_label: history.all().last().map_or(LabelId(0), |stored| stored.id),
                    keywords: state.matches.keywords,
                },
            },
        ))
    });
    let mut hits_by_caption = with_keywords.into_group_map();
    let images = images::by_ids(conn, &rows.iter().map(|row| row.image_id).collect_vec()).await?;
    let mut checks = verdicts::of_captions(conn, &caption_ids).await?;
    let collected_again = recollections::among(conn, &caption_ids).await?;
    let spoken = rows
        .iter()
        .filter(|row| row.spoken.is_some())
        .map(|row| ItemId(row.id.0))
        .collect_vec();
    let recordings = takes::recordings(conn, &spoken).await?;
    let caption = |row: CaptionRow| Caption {
        has_recording: recordings.contains_key(&ItemId(row.id.0)),
        spoken: row.spoken,
        checks: checks.remove(&row.id).unwrap_or_default(),
        model_check: row.checking_model.zip(row.model_check),
        is_collected_again: collected_again.contains(&row.id),
        id: row.id,
        text: row.text,
        condition: row.condition,
        author: row.author,
        submission: row.submission,
        model: row.model,
        breaks_length_rule: row.breaks_length_rule,
        words: row.words,
        is_set_aside: row.is_set_aside,
        image_id: row.image_id,
        image: images[&row.image_id].clone(),
        hits: hits_by_caption.remove(&row.id).unwrap_or_default(),
    };
    Ok(rows.into_iter().map(caption).collect())
}
