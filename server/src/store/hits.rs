//! Keyword hits and their labels.

use tacit_app::domain::Timestamp;
use tacit_app::domain::id::{CaptionId, HitId, StudyId};
use tacit_app::domain::image::Photo;
use tacit_app::domain::label::Verdict;

use super::db::{Row, insert_rows, params, sql};
use super::{Conn, Result, Tx, images};

const COUNTED_HITS: &str = "hits h JOIN captions c ON c.id = h.caption_id
    JOIN submissions s ON s.id = c.submission_id AND s.status = 'counted'";

pub struct NewHit {
    pub caption: CaptionId,
    pub type_name: String,
    pub keywords: Vec<String>,
    pub shuffle_key: u32,
}

pub async fn insert(tx: &mut Tx, study: StudyId, hits: &[NewHit]) -> Result<()> {
    let row =
        |hit: &NewHit| params![study, hit.caption, hit.type_name, hit.keywords, hit.shuffle_key];
    let into = "hits (study_id, caption_id, type, keywords, shuffle_key)";
    insert_rows(tx, into, "", hits.iter().map(row).collect()).await
}

pub struct Hit {
    pub id: HitId,
    pub type_name: String,
    pub caption: String,
    pub photo: Photo,
}

pub async fn next_unlabelled(conn: &mut Conn, study: StudyId) -> Result<Option<Hit>> {
    sql!(
        "SELECT h.id, h.type, c.text, i.digest, i.width, i.height
         FROM {COUNTED_HITS} JOIN images i ON i.id = c.image_id
         WHERE h.study_id = $1 AND h.verdict IS NULL ORDER BY h.shuffle_key LIMIT 1",
        study,
    )
    .optional(conn, |row| {
        Ok(Hit {
            id: row.get("id")?,
            type_name: row.get("type")?,
            caption: row.get("text")?,
            photo: images::photo(row)?,
        })
    })
    .await
}

/// The hits in counted captions, and how many of them have a label.
pub async fn count(conn: &mut Conn, study: StudyId) -> Result<(usize, usize)> {
    sql!(
        "SELECT COUNT(*) AS hits, COUNT(h.verdict) AS labelled
         FROM {COUNTED_HITS} WHERE h.study_id = $1",
        study,
    )
    .one(conn, |row| Ok((row.get("hits")?, row.get("labelled")?)))
    .await
}

/// Whether the study has this hit.
pub async fn lock(tx: &mut Tx, study: StudyId, hit: HitId) -> Result<bool> {
    let locking = tx.locking();
    let found = sql!("SELECT id FROM hits WHERE id = $1 AND study_id = $2 {locking}", hit, study);
    Ok(found.optional(tx, Row::first::<HitId>).await?.is_some())
}

/// Returns the verdicts that now hold for the hit.
pub async fn add_label(
    tx: &mut Tx,
    hit: HitId,
    reviewer: &str,
    verdict: Verdict,
    now: Timestamp,
) -> Result<Vec<Verdict>> {
    sql!("UPDATE labels SET is_current = FALSE WHERE hit_id = $1 AND reviewer = $2", hit, reviewer)
        .run(tx)
        .await?;
    sql!(
        "INSERT INTO labels (hit_id, reviewer, verdict, created_at) VALUES ($1, $2, $3, $4)",
        hit,
        reviewer,
        verdict,
        now
    )
    .change_one(tx)
    .await?;
    sql!("SELECT verdict FROM labels WHERE hit_id = $1 AND is_current", hit)
        .all(tx, Row::first)
        .await
}

pub async fn set_verdict(tx: &mut Tx, hit: HitId, verdict: Option<Verdict>) -> Result<()> {
    sql!("UPDATE hits SET verdict = $2 WHERE id = $1", hit, verdict).change_one(tx).await
}
