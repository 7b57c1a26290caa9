//! Searching and reading a study's counted and imported captions.

use tacit_domain::id::{CaptionId, ImageId};
use tacit_domain::results::caption::{Caption, Hit, MAX_FOUND, Search};
use tacit_domain::study::Study;

use crate::service::{Core, Error, Result, study};
use crate::store::Conn;
use crate::store::results::finished::{self, CaptionRow, Whose};
use crate::store::review::{hits, labels};

const MAX_FOR_ONE_PHOTO: usize = 500;

/// At most [`MAX_FOUND`].
pub async fn search(core: &Core, study: &Study, search: &Search) -> Result<Vec<CaptionId>> {
    let conn = &mut core.db.read().await?;
    let of = study::selection(conn, study, Whose::Counted, &search.condition).await?;
    Ok(finished::search(conn, of, search, MAX_FOUND).await?)
}

/// Without any that have since been erased.
pub async fn get(core: &Core, study: &Study, ids: &[CaptionId]) -> Result<Vec<Caption>> {
    let (conn, mut rows) = (&mut core.db.snapshot().await?, Vec::new());
    for &id in ids {
        rows.extend(finished::by_id(conn, study.id, id).await?);
    }
    with_hits(conn, study, rows).await
}

/// There is at least one.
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

async fn with_hits(conn: &mut Conn, study: &Study, rows: Vec<CaptionRow>) -> Result<Vec<Caption>> {
    let mut captions = Vec::new();
    for CaptionRow {
        id,
        text,
        condition,
        author,
        image_id,
        image,
        ..
    } in rows
    {
        let mut own = Vec::new();
        let found = hits::between(conn, study.id, id, id).await?;
        for hit in found.into_iter().filter(|hit| !hit.keywords.is_empty()) {
            let history = labels::of_hit(conn, hit.id)
                .await?
                .into_iter()
                .map(|stored| stored.past)
                .collect();
            own.push(Hit {
                id: hit.id,
                type_name: hit.type_name,
                verdict: hit.verdict,
                history,
            });
        }
        captions.push(Caption {
            id,
            text,
            condition,
            author,
            image_id,
            image,
            hits: own,
        });
    }
    Ok(captions)
}
