//! Keyword hits, and the sampled captions that are reviewed with them.

use tacit_app::domain::id::{CaptionId, HitId, StudyId, SubmissionId};
use tacit_app::domain::label::{Stage, Verdict};
use tacit_app::domain::subject::Subject;

use super::db::{Row, insert_rows, params, sql};
use super::{Conn, Result, Tx};

/// The study or the audit that hits belong to.
#[derive(Clone, Copy, Debug)]
pub struct Owner {
    pub(super) column: &'static str,
    pub(super) id: i64,
}

impl From<&Subject> for Owner {
    fn from(subject: &Subject) -> Self {
        match subject {
            Subject::Study(study) => Self { column: "study_id", id: study.id.0 },
            Subject::Audit(audit) => Self { column: "audit_id", id: audit.id.0 },
        }
    }
}

pub struct NewHit {
    pub caption: CaptionId,
    pub type_name: String,
    pub keywords: Vec<String>,
    pub is_counted: Option<bool>,
    pub place: u32,
    pub draw: u32,
}

pub async fn insert(tx: &mut Tx, study: StudyId, hits: &[NewHit]) -> Result<()> {
    let row = |h: &NewHit| {
        params![study, h.caption, h.type_name, h.keywords, h.is_counted, h.place, h.draw]
    };
    let into = "hits (study_id, caption_id, type, keywords, is_counted, place, draw)";
    insert_rows(tx, into, "", hits.iter().map(row).collect()).await
}

#[derive(Clone, Debug)]
pub struct Hit {
    pub id: HitId,
    pub type_name: String,
    pub keywords: Vec<String>,
    pub is_retired: bool,
    pub draw: usize,
    pub verdict: Option<Verdict>,
}

pub(super) fn hit(row: &Row) -> Result<Hit> {
    Ok(Hit {
        id: row.get("id")?,

        type_name: row.get("type")?,
        keywords: row.get("keywords")?,
        is_retired: row.get("is_retired")?,
        draw: row.get("draw")?,
        verdict: row.get("verdict")?,
    })
}

/// The study's hits in the captions from `first` to `last`, retired ones too.
pub async fn between(
    conn: &mut Conn,
    study: StudyId,
    first: CaptionId,
    last: CaptionId,
) -> Result<Vec<(CaptionId, Hit)>> {
    // The sum keeps the planner on the index of captions.
    sql!(
        "SELECT * FROM hits WHERE caption_id BETWEEN $2 AND $3 AND study_id + 0 = $1 ORDER BY id",
        study,
        first,
        last
    )
    .all(conn, |row| Ok((row.get("caption_id")?, hit(row)?)))
    .await
}

/// Whatever changes a hit's labels takes this lock.
pub async fn lock(
    tx: &mut Tx,
    Owner { column, id: owner }: Owner,
    id: HitId,
) -> Result<Option<Hit>> {
    let locking = tx.locking();
    sql!(
        "SELECT * FROM hits WHERE id = $1 AND {column} = $2 AND NOT is_retired {locking}",
        id,
        owner
    )
    .optional(tx, hit)
    .await
}

/// As [`lock`], by caption and type.
pub async fn lock_of(
    tx: &mut Tx,
    study: StudyId,
    caption: CaptionId,
    type_name: &str,
) -> Result<Option<Hit>> {
    let locking = tx.locking();
    sql!(
        "SELECT * FROM hits
         WHERE caption_id = $1 AND type = $2 AND study_id = $3 AND NOT is_retired {locking}",
        caption,
        type_name,
        study,
    )
    .optional(tx, hit)
    .await
}

/// Locks those that have a label and a draw in this range.
pub async fn lock_labelled(
    tx: &mut Tx,
    study: StudyId,
    draws: std::ops::Range<usize>,
) -> Result<Vec<Hit>> {
    let locking = tx.locking();
    sql!(
        "SELECT * FROM hits
         WHERE study_id = $1 AND verdict IS NOT NULL AND draw >= $2 AND draw < $3 {locking}",
        study,
        draws.start,
        draws.end,
    )
    .all(tx, hit)
    .await
}

pub async fn set_keywords(tx: &mut Tx, hit: &Hit) -> Result<()> {
    sql!(
        "UPDATE hits SET keywords = $2, is_retired = $3 WHERE id = $1",
        hit.id,
        hit.keywords,
        hit.is_retired
    )
    .change_one(tx)
    .await
}

pub async fn set_standing(
    tx: &mut Tx,
    hit: HitId,
    verdict: Option<Verdict>,
    stage: Stage,
) -> Result<()> {
    sql!("UPDATE hits SET verdict = $2, stage = $3 WHERE id = $1", hit, verdict, stage)
        .change_one(tx)
        .await
}

pub(super) async fn set_counted(
    tx: &mut Tx,
    submission: SubmissionId,
    is_counted: Option<bool>,
) -> Result<()> {
    sql!(
        "UPDATE hits SET is_counted = $2
         WHERE is_counted IS DISTINCT FROM $2
           AND caption_id IN (SELECT id FROM captions WHERE submission_id = $1)",
        submission,
        is_counted,
    )
    .run(tx)
    .await
    .map(drop)
}
