//! A study's layout: what it shows in their groups, and a batch for each group, condition and round.

use tacit_domain::id::{BatchId, ConditionId, ShownId, StudyId};
use tacit_domain::study::image_groups::ImageGroups;

use crate::db::IdList;
use crate::db::{from_row, insert_rows, params, sql};
use crate::versions::OF_STUDY;
use crate::{Conn, Result, Tx};

from_row!(ImageGroups { images, groups = "image_groups" });

pub struct GroupedItem {
    pub group: usize,
    pub shown: ShownId,
}

pub struct NewBatch {
    pub condition: ConditionId,
    pub round: usize,
    pub group: usize,
}

/// Counts the study's items, and the groups that they are in, without those that collect photos again.
pub async fn image_groups(conn: &mut Conn, study: StudyId) -> Result<ImageGroups> {
    sql!(
        "SELECT COUNT(*) AS images, COALESCE(MAX(image_group) + 1, 0) AS image_groups
         FROM study_items WHERE study_id = $1 AND image_group >= 0",
        study,
    )
    .one(conn)
    .await
}

pub async fn of_batch(conn: &mut Conn, study: StudyId, batch: BatchId) -> Result<Vec<ShownId>> {
    sql!(
        "SELECT shown FROM study_items
         WHERE study_id = $1 AND image_group = (SELECT image_group FROM batches WHERE id = $2)
         ORDER BY shown",
        study,
        batch,
    )
    .all(conn)
    .await
}

pub async fn of_first_group(conn: &mut Conn, study: StudyId) -> Result<Vec<ShownId>> {
    sql!(
        "SELECT shown FROM study_items WHERE study_id = $1 AND image_group = 0 ORDER BY shown",
        study
    )
    .all(conn)
    .await
}

/// Lists the study's images that their set still has, in its order.
pub async fn remaining_images(conn: &mut Conn, study: StudyId) -> Result<Vec<ShownId>> {
    sql!(
        "SELECT m.shown FROM study_items m JOIN images i ON i.id = m.shown
         WHERE m.study_id = $1 AND m.image_group >= 0 ORDER BY i.rank, i.name",
        study
    )
    .all(conn)
    .await
}

/// Counts the rounds that workers have reached.
pub async fn rounds_begun(conn: &mut Conn, study: StudyId) -> Result<usize> {
    sql!(
        "SELECT COALESCE(MAX(b.round) + 1, 0)
         FROM submissions s JOIN batches b ON b.id = s.batch_id WHERE s.study_id = $1",
        study,
    )
    .one(conn)
    .await
}

/// Deletes up to `limit` of the study's batches and items, and returns how many it deleted. Nobody
/// may hold any of the batches.
pub async fn clear_some(tx: &mut Tx, study: StudyId, limit: usize) -> Result<usize> {
    let batches = sql!(
        "DELETE FROM batches WHERE id IN (SELECT id FROM batches WHERE {OF_STUDY} LIMIT $2)",
        study,
        limit
    )
    .count_changed(tx)
    .await?;
    let items = sql!(
        "DELETE FROM study_items WHERE study_id = $1 AND (image_group, shown) IN
             (SELECT image_group, shown FROM study_items WHERE study_id = $1 LIMIT $2)",
        study,
        limit - batches,
    )
    .count_changed(tx)
    .await?;
    Ok(batches + items)
}

pub async fn add_items(tx: &mut Tx, study: StudyId, items: &[GroupedItem]) -> Result<()> {
    let rows = items
        .iter()
        .map(|grouped| params![study, grouped.group, grouped.shown]);
    insert_rows(
        tx,
        "study_items (study_id, image_group, shown)",
        "",
        rows.collect(),
    )
    .await
}

/// Deletes up to `limit` batches that nobody has had and that are no longer given out, and returns
/// how many it deleted.
pub async fn delete_unneeded_batches(
    tx: &mut Tx,
    study: StudyId,
    rounds: usize,
    groups: usize,
    limit: usize,
) -> Result<usize> {
    sql!(
        "DELETE FROM batches WHERE id IN (SELECT b.id FROM conditions c CROSS JOIN batches b
             WHERE c.study_id = $1 AND b.condition_id = c.id
               AND (b.round >= CASE WHEN c.has_workers THEN $2 ELSE 0 END OR b.image_group >= $4)
               AND NOT EXISTS (SELECT 1 FROM submissions WHERE batch_id = b.id) LIMIT $3)",
        study,
        rounds,
        limit,
        groups,
    )
    .count_changed(tx)
    .await
}

/// Adds those of the batches that are not there yet.
pub async fn add_batches(tx: &mut Tx, batches: &[NewBatch]) -> Result<()> {
    let rows = batches
        .iter()
        .map(|batch| params![batch.condition, batch.round, batch.group]);
    insert_rows(
        tx,
        "batches (condition_id, round, image_group)",
        "ON CONFLICT DO NOTHING",
        rows.collect(),
    )
    .await
}

/// Lists all that the study shows, in no order.
pub async fn all_shown(conn: &mut Conn, study: StudyId) -> Result<Vec<ShownId>> {
    sql!(
        "SELECT shown FROM study_items WHERE study_id = $1 AND image_group >= 0",
        study
    )
    .all_in_bulk(conn)
    .await
}

/// Counts the groups, from the one with the number `first` on, that have batches.
pub async fn count_groups_from(conn: &mut Conn, study: StudyId, first: usize) -> Result<usize> {
    sql!(
        "SELECT COUNT(DISTINCT image_group) FROM batches WHERE {OF_STUDY} AND image_group >= $2",
        study,
        first
    )
    .one(conn)
    .await
}

/// Deletes those batches of these groups that nobody has had, and returns the group of each.
pub async fn delete_batches_of(tx: &mut Tx, study: StudyId, groups: &[i64]) -> Result<Vec<i64>> {
    let listed = tx.ids_in("$2");
    sql!(
        "DELETE FROM batches WHERE {OF_STUDY} AND image_group IN {listed}
           AND NOT EXISTS (SELECT 1 FROM submissions WHERE batch_id = batches.id) RETURNING image_group",
        study,
        IdList(groups)
    )
    .all(tx)
    .await
}

/// Lists the groups that share an item with any of these, as one does that collects a photo again.
pub async fn overlapping(conn: &mut Conn, study: StudyId, groups: &[i64]) -> Result<Vec<i64>> {
    let listed = conn.ids_in("$2");
    sql!(
        "SELECT DISTINCT other.image_group FROM study_items m CROSS JOIN study_items other
         WHERE m.study_id = $1 AND m.image_group IN {listed} AND other.shown = m.shown AND other.study_id + 0 = $1",
        study,
        IdList(groups)
    )
    .all(conn)
    .await
}
