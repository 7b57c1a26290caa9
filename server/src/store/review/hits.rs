//! Keyword hits, and the sampled captions that are reviewed with them.

use tacit_domain::audit::subject::Subject;
use tacit_domain::id::{CaptionId, HitId, StudyId, SubmissionId};
use tacit_domain::review::label::{Stage, Verdict};

use super::summaries;
use crate::store::db::{Row, insert_rows, params, sql, with_rows};
use crate::store::{Conn, Result, Tx};

/// The study or the audit that hits belong to.
#[derive(Clone, Copy, Debug)]
pub struct Owner {
    pub(crate) column: &'static str,
    pub(crate) id: i64,
}

impl From<&Subject> for Owner {
    fn from(subject: &Subject) -> Self {
        match subject {
            Subject::Study(study) => Self {
                column: "study_id",
                id: study.id.0,
            },
            Subject::Audit(audit) => Self {
                column: "audit_id",
                id: audit.id.0,
            },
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
        params![
            study,
            h.caption,
            h.type_name,
            h.keywords,
            h.is_counted,
            h.place,
            h.draw
        ]
    };
    let into = "hits (study_id, caption_id, type, keywords, is_counted, place, draw)";
    insert_rows(tx, into, "", hits.iter().map(row).collect()).await?;
    let added = |hit: &NewHit| {
        (
            hit.caption,
            (hit.type_name.clone(), hit.keywords.join(","), None),
            1,
        )
    };
    summaries::count_hits(tx, hits.iter().map(added).collect()).await
}

#[derive(Clone, Debug)]
pub struct Hit {
    pub id: HitId,
    /// Absent in an audit.
    pub caption: Option<CaptionId>,
    pub type_name: String,
    pub keywords: Vec<String>,
    pub is_retired: bool,
    pub draw: usize,
    pub verdict: Option<Verdict>,
}

pub(crate) fn hit(row: &Row) -> Result<Hit> {
    Ok(Hit {
        id: row.get("id")?,
        caption: row.get("caption_id")?,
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
) -> Result<Vec<Hit>> {
    // The sum keeps the planner on the index of captions.
    sql!(
        "SELECT * FROM hits WHERE caption_id BETWEEN $2 AND $3 AND study_id + 0 = $1 ORDER BY id",
        study,
        first,
        last
    )
    .all(conn, hit)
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

/// Lists the studies with hits that a migration has left to be settled.
pub async fn studies_to_settle(conn: &mut Conn) -> Result<Vec<StudyId>> {
    sql!(
        "SELECT DISTINCT h.study_id FROM hits_to_settle s CROSS JOIN hits h
         WHERE h.id = s.hit_id AND h.study_id IS NOT NULL"
    )
    .all(conn, Row::first)
    .await
}

/// Takes the study's hits off that list, and returns them.
pub async fn take_to_settle(tx: &mut Tx, study: StudyId) -> Result<Vec<Hit>> {
    let listed = sql!(
        "SELECT h.* FROM hits_to_settle s CROSS JOIN hits h WHERE h.id = s.hit_id AND h.study_id = $1",
        study
    );
    let listed = listed.all(tx, hit).await?;
    let ids = listed.iter().map(|hit| params![hit.id]).collect();
    with_rows(tx, "DELETE FROM hits_to_settle WHERE hit_id IN (", ")", ids).await?;
    Ok(listed)
}

/// A hit as it is stored, what it is to become, and what it then waits for.
pub struct Change {
    pub before: Hit,
    pub after: Hit,
    pub stage: Stage,
}

pub async fn update(tx: &mut Tx, changes: &[Change]) -> Result<()> {
    let row = |Change { after, stage, .. }: &Change| {
        params![
            after.id,
            after.keywords,
            after.is_retired,
            after.verdict,
            stage
        ]
    };
    let update = "UPDATE hits SET (keywords, is_retired, verdict, stage) = (column2, column3, column4, column5) FROM (";
    with_rows(
        tx,
        update,
        ") AS v WHERE id = column1",
        changes.iter().map(row).collect(),
    )
    .await?;

    let sides = changes
        .iter()
        .flat_map(|change| [(&change.before, -1), (&change.after, 1)]);
    let counted = sides
        .filter(|(hit, _)| !hit.is_retired)
        .filter_map(|(hit, by)| {
            Some((
                hit.caption?,
                (hit.type_name.clone(), hit.keywords.join(","), hit.verdict),
                by,
            ))
        });
    summaries::count_hits(tx, counted.collect()).await
}

pub(crate) async fn set_counted(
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
