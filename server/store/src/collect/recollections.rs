//! Photos that are collected again. Each such batch has one condition, and a group of its own with a negative number.

use tacit_domain::id::{BatchId, CaptionId, ConditionId, ImageId, StudyId};

use crate::db::{Conn, IdList, Result, Tx, from_row, sql};
use crate::versions::{OF_STUDY, is_current};

/// A caption that was wrong or set aside, and whose photo is not yet collected again.
#[derive(Clone, Copy, Debug)]
pub struct Lost {
    pub caption: CaptionId,
    pub condition: ConditionId,
    pub image: ImageId,
}

from_row!(Lost { caption = "id", condition = "condition_id", image = "image_id" });

/// Lists such captions of the conditions that are given to workers.
pub async fn lost(conn: &mut Conn, study: StudyId) -> Result<Vec<Lost>> {
    let is_current = is_current("c");
    sql!(
        "WITH given_out AS (SELECT id FROM conditions WHERE study_id = $1 AND has_workers)
         SELECT c.id, c.condition_id, c.image_id FROM (
             SELECT id FROM captions WHERE condition_id IN (SELECT id FROM given_out) AND set_aside_reason IS NOT NULL
             UNION SELECT id FROM captions
             WHERE condition_id IN (SELECT id FROM given_out) AND check_outcome IS NOT NULL AND check_outcome = 'wrong') AS found
         CROSS JOIN captions c LEFT JOIN submissions s ON s.id = c.submission_id
         WHERE c.id = found.id AND {is_current} AND (s.id IS NULL OR s.status = 'counted')
           AND NOT EXISTS (SELECT 1 FROM recollections WHERE caption_id = c.id) ORDER BY c.id",
        study
    )
    .all_in_bulk(conn)
    .await
}

/// Returns those of these captions whose photos are collected again.
pub async fn among(conn: &mut Conn, captions: &[CaptionId]) -> Result<Vec<CaptionId>> {
    let listed = conn.ids_in("$1");
    sql!(
        "SELECT caption_id FROM recollections WHERE caption_id IN {listed}",
        IdList(captions)
    )
    .all(conn)
    .await
}

#[derive(Clone, Copy)]
pub struct ExtraBatch {
    id: BatchId,
    image_group: i64,
}

from_row!(ExtraBatch { id, image_group });

/// Finds such a batch that nobody has had, that has fewer than `size` photos, and that lacks this one.
pub async fn batch_with_room(
    conn: &mut Conn,
    study: StudyId,
    lost: Lost,
    size: usize,
) -> Result<Option<ExtraBatch>> {
    sql!(
        "SELECT b.id, b.image_group FROM (SELECT id, image_group FROM batches
             WHERE condition_id = $2 AND round = 0 AND image_group < 0 ORDER BY image_group LIMIT 20) AS b
         WHERE NOT EXISTS (SELECT 1 FROM submissions WHERE batch_id = b.id)
           AND (SELECT COUNT(*) FROM study_items WHERE study_id = $1 AND image_group = b.image_group) < $4
           AND NOT EXISTS (SELECT 1 FROM study_items WHERE study_id = $1 AND image_group = b.image_group AND shown = $3)
         ORDER BY b.image_group DESC LIMIT 1",
        study,
        lost.condition,
        lost.image,
        size
    )
    .optional(conn)
    .await
}

pub async fn add_batch(tx: &mut Tx, study: StudyId, condition: ConditionId) -> Result<ExtraBatch> {
    sql!(
        "INSERT INTO batches (condition_id, round, image_group)
         VALUES ($2, 0, (SELECT COALESCE(MIN(image_group), 0) - 1 FROM study_items WHERE study_id = $1 AND image_group < 0))
         RETURNING id, image_group",
        study,
        condition
    )
    .one(tx)
    .await
}

/// Puts the caption's photo into the batch.
pub async fn add(tx: &mut Tx, study: StudyId, lost: Lost, batch: ExtraBatch) -> Result<()> {
    sql!(
        "INSERT INTO study_items (study_id, image_group, shown) VALUES ($1, $2, $3)",
        study,
        batch.image_group,
        lost.image
    )
    .change_one(tx)
    .await?;
    sql!(
        "INSERT INTO recollections (caption_id, batch_id) VALUES ($1, $2)",
        lost.caption,
        batch.id
    )
    .change_one(tx)
    .await
}

/// A photo in such a batch.
pub struct ExtraPhoto {
    batch: ExtraBatch,
    image: ImageId,
}

from_row!(ExtraPhoto { batch, image = "shown" });

/// Lists the photos that nobody has had again, and whose captions are no longer lost or no longer count.
pub async fn unneeded(conn: &mut Conn, study: StudyId) -> Result<Vec<ExtraPhoto>> {
    let is_current = is_current("c");
    sql!(
        "SELECT b.id, b.image_group, m.shown FROM batches b CROSS JOIN study_items m
         WHERE b.{OF_STUDY} AND NOT b.is_done AND b.round = 0 AND b.image_group < 0
           AND m.study_id = $1 AND m.image_group = b.image_group
           AND NOT EXISTS (SELECT 1 FROM submissions WHERE batch_id = b.id)
           AND NOT EXISTS (SELECT 1 FROM recollections r CROSS JOIN captions c LEFT JOIN submissions s ON s.id = c.submission_id
               WHERE r.batch_id = b.id AND c.id = r.caption_id AND c.image_id = m.shown AND {is_current}
                 AND (c.set_aside_reason IS NOT NULL OR c.check_outcome = 'wrong') AND (s.id IS NULL OR s.status = 'counted'))",
        study
    )
    .all(conn)
    .await
}

/// Takes the photo out of its batch, and deletes the batch with its last photo.
pub async fn withdraw(tx: &mut Tx, study: StudyId, photo: &ExtraPhoto) -> Result<()> {
    let ExtraBatch { id, image_group } = photo.batch;
    sql!(
        "DELETE FROM recollections WHERE batch_id = $1 AND (SELECT image_id FROM captions WHERE id = recollections.caption_id) = $2",
        id,
        photo.image
    )
    .change_any(tx)
    .await?;
    sql!(
        "DELETE FROM study_items WHERE study_id = $1 AND image_group = $2 AND shown = $3",
        study,
        image_group,
        photo.image
    )
    .change_one(tx)
    .await?;
    sql!(
        "DELETE FROM batches WHERE id = $3 AND NOT EXISTS (SELECT 1 FROM study_items WHERE study_id = $1 AND image_group = $2)",
        study,
        image_group,
        id
    )
    .change_any(tx)
    .await
}

/// Counts the photos in those of such batches that are done.
pub async fn count_collected(conn: &mut Conn, study: StudyId) -> Result<usize> {
    sql!(
        "SELECT COUNT(*) FROM batches b CROSS JOIN study_items m
         WHERE b.{OF_STUDY} AND b.round = 0 AND b.image_group < 0 AND b.is_done
           AND m.study_id = $1 AND m.image_group = b.image_group",
        study
    )
    .one(conn)
    .await
}
