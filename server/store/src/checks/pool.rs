//! The captions that the workers of a check or a guess are to get. Each waits until a worker comes, and then joins that worker's group.

use tacit_domain::id::{AuthorId, BatchId, CaptionId, CheckId, ImageId, StudyId, SubmissionId};
use tacit_domain::images::Digest;

use super::source::{CaptionSource, counts};
use crate::db::{Conn, IdList, Param, Query, Result, Tx, from_row, params, sql, with_rows};
use crate::versions::OF_STUDY;

/// Gives every parameter a type, so that each query can use any of them.
const PARAMETERS: &str = "WITH given AS (SELECT $1 AS source, $2 AS study, $3 AS edits_of, $4 AS own, $5 AS number, $6 AS row_limit)";

const IN_POOL: &str =
    "captions_to_check p CROSS JOIN captions c WHERE p.study_id = $2 AND c.id = p.caption_id";

/// The filter for the captions `c` that the source gives.
const IS_WANTED: &str = "($3 IS NULL OR $3 = (SELECT s.study_id FROM checks k JOIN submissions s ON s.id = k.submission_id
    WHERE k.id = c.final_check_id))";

const NO_EDIT: &str = "CAST(NULL AS BIGINT)";
const IS_OF_CHECK: &str = "b.condition_id IN (SELECT id FROM conditions WHERE study_id = $2)";

/// A caption as a checker is to get it.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub caption: CaptionId,
    pub writer: AuthorId,
    pub image: ImageId,
    pub photo: Digest,
    pub basis: Option<CheckId>,
    pub text: String,
}

from_row!(Candidate { caption = "id", writer = "author_id", image = "image_id", photo, basis, text });

/// One check's captions, as someone may have them who is the `own` authors.
#[derive(Clone, Copy)]
pub struct Pool<'a> {
    pub study: StudyId,
    pub source: &'a CaptionSource,
    pub own: &'a [AuthorId],
}

impl Pool<'_> {
    fn query(self, text: &str, number: i64, limit: usize) -> Query {
        let parameters: Vec<Param> = params![
            self.source.study.id,
            self.study,
            self.source.edits_id(),
            IdList(self.own),
            number,
            limit
        ];
        Query::new(format!("{PARAMETERS} {text}"), parameters)
    }

    /// Returns the filter for the captions `c` that one of the own authors wrote or checked.
    fn is_own(conn: &Conn) -> String {
        let own = conn.ids_in("$4");
        format!(
            "(c.author_id + 0 IN {own} OR EXISTS (SELECT 1 FROM checks k CROSS JOIN submissions s
              WHERE k.caption_id = c.id AND s.id = k.submission_id AND s.author_id + 0 IN {own}))"
        )
    }

    /// Reads the captions that pass the `filter`, each with the text of the edit `basis`.
    fn candidates(conn: &Conn, basis: &str, filter: &str) -> String {
        format!(
            "SELECT c.id, c.author_id, c.image_id, (SELECT digest FROM images WHERE id = c.image_id) AS photo, {basis} AS basis,
                 COALESCE((SELECT text FROM checks WHERE id = {basis}), c.text) AS text
             FROM {IN_POOL} AND {} AND NOT {} AND {filter} LIMIT $6",
            counts(),
            Self::is_own(conn),
        )
    }

    /// Lists the source's captions that the pool lacks.
    pub async fn missing(self, conn: &mut Conn) -> Result<Vec<CaptionId>> {
        let text = format!(
            "SELECT c.id FROM captions c WHERE c.{OF_STUDY} AND {} AND {IS_WANTED}
             AND NOT EXISTS (SELECT 1 FROM captions_to_check WHERE caption_id = c.id AND study_id = $2)",
            counts()
        );
        self.query(&text, 0, 0).all_in_bulk(conn).await
    }

    /// Counts the captions that the source gives now, whether or not the pool has them.
    pub async fn count_in_source(self, conn: &mut Conn) -> Result<usize> {
        let text = format!(
            "SELECT COUNT(*) FROM captions c WHERE c.{OF_STUDY} AND {} AND ({IS_WANTED} OR EXISTS (
                 SELECT 1 FROM captions_to_check WHERE caption_id = c.id AND study_id = $2 AND image_group IS NOT NULL))",
            counts()
        );
        self.query(&text, 0, 0).one(conn).await
    }

    pub async fn count_waiting(self, conn: &mut Conn) -> Result<usize> {
        let text = format!(
            "SELECT COUNT(*) FROM {IN_POOL} AND p.image_group IS NULL AND {} AND {IS_WANTED}",
            counts()
        );
        self.query(&text, 0, 0).one(conn).await
    }

    /// Returns the first `limit` captions that are in no group, each with its final text so far.
    pub async fn waiting(self, conn: &mut Conn, limit: usize) -> Result<Vec<Candidate>> {
        let filter = format!("p.image_group IS NULL AND {IS_WANTED} ORDER BY p.place");
        let basis = if self.source.is_as_written {
            NO_EDIT
        } else {
            "c.final_check_id"
        };
        let text = Self::candidates(conn, basis, &filter);
        self.query(&text, 0, limit).all(conn).await
    }

    /// Returns those of a group's captions that still count, each with the text that its first worker got.
    pub async fn in_group(self, conn: &mut Conn, group: i64) -> Result<Vec<Candidate>> {
        let text = Self::candidates(conn, "p.basis_id", "p.image_group = $5 ORDER BY p.place");
        self.query(&text, group, usize::MAX).all(conn).await
    }

    /// Returns up to `limit` captions, as they were written, from this place in the random order on.
    pub async fn from_place(
        self,
        conn: &mut Conn,
        place: i64,
        limit: usize,
    ) -> Result<Vec<Candidate>> {
        let text = Self::candidates(conn, NO_EDIT, "p.place >= $5 ORDER BY p.place");
        self.query(&text, place, limit).all(conn).await
    }

    /// Lists the groups that hold a caption which one of the own authors wrote or checked.
    pub async fn own_groups(self, conn: &mut Conn) -> Result<Vec<i64>> {
        let own = conn.ids_in("$4");
        let text = format!(
            "SELECT DISTINCT p.image_group FROM (
                 SELECT id FROM captions WHERE author_id IN {own}
                 UNION SELECT k.caption_id FROM submissions s CROSS JOIN checks k
                 WHERE s.author_id IN {own} AND k.submission_id = s.id) AS theirs
             CROSS JOIN captions_to_check p WHERE p.caption_id = theirs.id AND p.study_id = $2 AND p.image_group IS NOT NULL"
        );
        self.query(&text, 0, 0).all(conn).await
    }

    /// Takes the captions that no longer count out of these groups, which go on without them. One that counts
    /// again is then missing, and so is checked after all.
    pub async fn drop_uncounted(self, tx: &mut Tx, groups: &[i64]) -> Result<()> {
        let (listed, counts) = (tx.ids_in("$3"), counts());
        sql!(
            "DELETE FROM captions_to_check WHERE study_id = $2 AND image_group IN {listed}
               AND NOT EXISTS (SELECT 1 FROM captions c WHERE c.id = captions_to_check.caption_id AND {counts})",
            self.source.study.id,
            self.study,
            IdList(groups)
        )
        .change_any(tx)
        .await
    }

    /// Lists the groups that need a worker and have no caption that counts: those that nobody has had yet,
    /// and those whose captions have all been erased, excluded or set aside.
    pub async fn empty_groups(self, conn: &mut Conn) -> Result<Vec<i64>> {
        let text = format!(
            "SELECT DISTINCT b.image_group FROM batches b WHERE {IS_OF_CHECK} AND NOT b.is_done
             AND NOT EXISTS (SELECT 1 FROM {IN_POOL} AND p.image_group = b.image_group AND {})",
            counts()
        );
        self.query(&text, 0, 0).all_in_bulk(conn).await
    }
}

/// Adds captions, each at its place in the random order. Any that has just been deleted is left out.
pub async fn add(tx: &mut Tx, study: StudyId, placed: &[(CaptionId, i64)]) -> Result<()> {
    let rows = placed
        .iter()
        .map(|(caption, place)| params![study, caption, place]);
    with_rows(
        tx,
        "INSERT INTO captions_to_check (study_id, caption_id, place) SELECT column1, column2, column3 FROM (",
        ") AS v WHERE EXISTS (SELECT 1 FROM captions WHERE id = column2) ON CONFLICT DO NOTHING",
        rows.collect(),
    )
    .await
}

pub async fn put_in_group(
    tx: &mut Tx,
    study: StudyId,
    group: i64,
    captions: &[Candidate],
) -> Result<()> {
    let rows = captions
        .iter()
        .map(|chosen| params![study, chosen.caption, group, chosen.basis]);
    with_rows(
        tx,
        "UPDATE captions_to_check SET (image_group, basis_id) = (column3, column4) FROM (",
        ") AS v WHERE study_id = column1 AND caption_id = column2",
        rows.collect(),
    )
    .await
}

/// Takes these captions out of every pool that shows an edit which no longer counts, or an edit of such an edit.
/// They are then missing, and come back with their text as it now stands.
pub(super) async fn drop_void_edits(tx: &mut Tx, captions: &[CaptionId]) -> Result<()> {
    let listed = tx.ids_in("$1");
    sql!(
        "WITH RECURSIVE void_checks (id) AS (
             SELECT id FROM checks WHERE caption_id IN {listed} AND NOT counts
             UNION SELECT k.id FROM void_checks CROSS JOIN checks k WHERE k.basis_id = void_checks.id)
         DELETE FROM captions_to_check WHERE caption_id IN {listed} AND basis_id IN (SELECT id FROM void_checks)",
        IdList(captions)
    )
    .change_any(tx)
    .await
}

/// Empties the pool of a study that nobody has begun.
pub async fn clear(tx: &mut Tx, study: StudyId) -> Result<()> {
    sql!("DELETE FROM captions_to_check WHERE study_id = $1", study)
        .change_any(tx)
        .await
}

/// Counts the groups that a submission has had, `but_for` one. They are the first ones.
pub async fn groups_begun(
    conn: &mut Conn,
    study: StudyId,
    but_for: Option<SubmissionId>,
) -> Result<usize> {
    sql!(
        "SELECT COALESCE(MAX(b.image_group) + 1, 0) FROM submissions s JOIN batches b ON b.id = s.batch_id
         WHERE s.study_id = $1 AND s.id <> COALESCE($2, 0)",
        study,
        but_for
    )
    .one(conn)
    .await
}

pub async fn group_of(conn: &mut Conn, batch: BatchId) -> Result<i64> {
    sql!("SELECT image_group FROM batches WHERE id = $1", batch)
        .one(conn)
        .await
}
