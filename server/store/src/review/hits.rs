//! Hits: a caption and a type of reasoning, to which labels refer. What a hit is under a lexicon is
//! in `hit_states`.

use std::collections::HashSet;

use tacit_domain::id::{CaptionId, HitId, StudyId};
use tacit_domain::type_name::TypeName;

use super::Owner;
use crate::db::{IdList, from_row, insert_rows, params, sql};
use crate::{Conn, Result, Tx};

#[derive(Clone, Debug)]
pub struct Hit {
    pub id: HitId,
    /// This is absent in an audit.
    pub caption: Option<CaptionId>,
    pub type_name: TypeName,
    /// The place in the queue is random, so that the order of review gives nothing away.
    pub place: i64,
    /// A random number below 100. If it is below the study's percentage, the hit needs two labels.
    pub draw: usize,
}
from_row!(Hit { id, caption = "caption_id", type_name = "type", place, draw });

const COLUMNS: &str = "id, caption_id, type, place, draw";

/// Returns the SQL for the section of the queue that a place is in. A study's indexes order hits only
/// by section, so a query that goes by places must name it too.
pub(crate) fn section_of(place: &str) -> String {
    format!("({place} >> 24)")
}

pub struct NewHit {
    pub caption: CaptionId,
    pub type_name: TypeName,
    pub place: i64,
    pub draw: usize,
}

/// Adds the hits, and returns them.
pub async fn insert(tx: &mut Tx, study: StudyId, new: &[NewHit]) -> Result<Vec<Hit>> {
    if new.is_empty() {
        return Ok(Vec::new());
    }
    let rows = new
        .iter()
        .map(|hit| params![study, hit.caption, hit.type_name, hit.place, hit.draw]);
    insert_rows(
        tx,
        "hits (study_id, caption_id, type, place, draw)",
        "",
        rows.collect(),
    )
    .await?;
    // To read them in bulk is quicker than to have the insertion return each.
    let captions: Vec<_> = new.iter().map(|hit| hit.caption).collect();
    let added: HashSet<_> = new
        .iter()
        .map(|hit| (Some(hit.caption), &hit.type_name))
        .collect();
    let mut hits = of_captions(tx, &captions).await?;
    hits.retain(|hit| added.contains(&(hit.caption, &hit.type_name)));
    Ok(hits)
}

/// Lists the hits that these captions have had under any lexicon, oldest first.
pub async fn of_captions(conn: &mut Conn, captions: &[CaptionId]) -> Result<Vec<Hit>> {
    let listed = conn.ids_in("$1");
    sql!(
        "SELECT {COLUMNS} FROM hits WHERE caption_id IN {listed} ORDER BY id",
        IdList(captions)
    )
    .all_in_bulk(conn)
    .await
}

/// Returns those of these hits that the owner has.
pub async fn by_ids(conn: &mut Conn, owner: Owner, hits: &[HitId]) -> Result<Vec<Hit>> {
    let column = owner.column();
    let listed = conn.ids_in("$2");
    // The sum keeps the planner on the primary key.
    sql!(
        "SELECT {COLUMNS} FROM hits WHERE {column} + 0 = $1 AND id IN {listed}",
        owner.id(),
        IdList(hits)
    )
    .all(conn)
    .await
}

/// Lists the studies with hits that a migration has left to be settled.
pub async fn studies_to_settle(conn: &mut Conn) -> Result<Vec<StudyId>> {
    sql!(
        "SELECT DISTINCT h.study_id FROM hits_to_settle s CROSS JOIN hits h
         WHERE h.id = s.hit_id AND h.study_id IS NOT NULL"
    )
    .all(conn)
    .await
}

/// Takes the study's hits off that list, and returns them.
pub async fn take_to_settle(tx: &mut Tx, study: StudyId) -> Result<Vec<HitId>> {
    sql!(
        "DELETE FROM hits_to_settle WHERE (SELECT study_id FROM hits WHERE id = hit_id) = $1
         RETURNING hit_id",
        study,
    )
    .all(tx)
    .await
}
