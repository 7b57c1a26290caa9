//! A study's batches, and who holds them.

use tacit_domain::Timestamp;
use tacit_domain::collect::batches::{Held, Holder, Opening};
use tacit_domain::collect::submission::Status;
use tacit_domain::id::{BatchId, ConditionId, ImageId, StudyId, SubmissionId};
use tacit_domain::study::image_groups::Cut;

use crate::store::db::{Row, insert_rows, params, sql};
use crate::store::review::{hits, summaries};
use crate::store::{Conn, Result, Tx};

const OF_STUDY: &str = "condition_id IN (SELECT id FROM conditions WHERE study_id = $1)";
/// A retired condition keeps the batches that workers have had, and none of them is given out again.
const IS_GIVEN_OUT: &str =
    "condition_id IN (SELECT id FROM conditions WHERE study_id = $1 AND has_workers)";
pub(crate) const IS_LIVE: &str = "(s.status = 'unfinished' AND s.last_seen_at > $2
    AND s.prolific_status IS DISTINCT FROM 'timed_out')";

/// Replaces the study's images and drops its batches, which nobody may hold.
pub async fn set_images(tx: &mut Tx, study: StudyId, images: &[ImageId], cut: Cut) -> Result<()> {
    sql!("DELETE FROM batches WHERE {OF_STUDY}", study)
        .run(tx)
        .await?;
    sql!("DELETE FROM study_images WHERE study_id = $1", study)
        .run(tx)
        .await?;
    let rows = images
        .iter()
        .enumerate()
        .map(|(at, image)| params![study, cut.group_of(at), image]);
    insert_rows(
        tx,
        "study_images (study_id, image_group, image_id)",
        "",
        rows.collect(),
    )
    .await
}

/// Gives every condition a batch for each group of images in each round, and none beyond.
pub async fn fill(tx: &mut Tx, study: StudyId, rounds: usize) -> Result<()> {
    sql!(
        "DELETE FROM batches WHERE {OF_STUDY}
         AND (round >= $2 OR condition_id IN (SELECT id FROM conditions WHERE NOT has_workers))
         AND NOT EXISTS (SELECT 1 FROM submissions WHERE batch_id = batches.id)",
        study,
        rounds
    )
    .run(tx)
    .await?;
    sql!(
        "WITH RECURSIVE rounds (round) AS (
             SELECT CAST(0 AS BIGINT) UNION ALL SELECT round + 1 FROM rounds WHERE round + 1 < $2
         )
         INSERT INTO batches (condition_id, round, image_group)
         SELECT c.id, rounds.round, g.image_group
         FROM conditions c, rounds,
              (SELECT DISTINCT image_group FROM study_images WHERE study_id = $1) g
         WHERE c.study_id = $1 AND c.has_workers
         ON CONFLICT DO NOTHING",
        study,
        rounds,
    )
    .run(tx)
    .await
    .map(drop)
}

/// How many rounds workers have reached.
pub async fn rounds_begun(conn: &mut Conn, study: StudyId) -> Result<usize> {
    sql!(
        "SELECT COALESCE(MAX(b.round) + 1, 0)
         FROM submissions s JOIN batches b ON b.id = s.batch_id WHERE s.study_id = $1",
        study,
    )
    .value(conn)
    .await
}

pub async fn cut(conn: &mut Conn, study: StudyId) -> Result<Cut> {
    sql!(
        "SELECT COUNT(*) AS images, COUNT(DISTINCT image_group) AS image_groups
         FROM study_images WHERE study_id = $1",
        study,
    )
    .one(conn, |row| {
        Ok(Cut {
            images: row.get("images")?,
            groups: row.get("image_groups")?,
        })
    })
    .await
}

/// The images of a batch, or with none those of the study's first group.
pub async fn images(
    conn: &mut Conn,
    study: StudyId,
    batch: Option<BatchId>,
) -> Result<Vec<ImageId>> {
    sql!(
        "SELECT image_id FROM study_images WHERE study_id = $1
         AND image_group = COALESCE((SELECT image_group FROM batches WHERE id = $2), 0)
         ORDER BY image_id",
        study,
        batch,
    )
    .all(conn, Row::first)
    .await
}

pub async fn any_to_do(conn: &mut Conn, study: StudyId) -> Result<bool> {
    sql!(
        "SELECT EXISTS (SELECT 1 FROM batches WHERE {IS_GIVEN_OUT} AND NOT is_done)",
        study
    )
    .value(conn)
    .await
}

/// Each condition's first free batch. Taking them in order keeps the conditions on the same images,
/// so that even an unfinished study compares like with like.
pub async fn openings(
    conn: &mut Conn,
    study: StudyId,
    live_since: Timestamp,
) -> Result<Vec<Opening>> {
    let opening = |row: &Row| {
        let (condition, load) = (row.get("id")?, row.get("load")?);
        let untouched: Option<BatchId> = row.get("untouched")?;
        let batch = untouched.or(row.get("pending")?);
        Ok(batch.map(|batch| Opening {
            condition,
            batch,
            load,
            is_pending: untouched.is_none(),
        }))
    };
    let openings = sql!(
        "SELECT c.id,
            c.finishers
            + (SELECT COUNT(*) FROM submissions s WHERE s.condition_id = c.id AND {IS_LIVE}) AS load,
            (SELECT b.id FROM batches b
             WHERE b.condition_id = c.id AND NOT b.is_done AND NOT EXISTS
                (SELECT 1 FROM submissions s
                 WHERE s.batch_id = b.id AND (s.status = 'pending' OR {IS_LIVE}))
             ORDER BY b.round, b.image_group LIMIT 1) AS untouched,
            (SELECT b.id FROM submissions p JOIN batches b ON b.id = p.batch_id
             WHERE p.condition_id = c.id AND p.status = 'pending' AND NOT b.is_done AND NOT EXISTS
                (SELECT 1 FROM submissions s WHERE s.batch_id = b.id AND {IS_LIVE})
             GROUP BY b.id ORDER BY COUNT(*), b.id LIMIT 1) AS pending
         FROM conditions c WHERE c.study_id = $1 AND c.has_workers ORDER BY c.position",
        study,
        live_since,
    );
    Ok(openings
        .all(conn, opening)
        .await?
        .into_iter()
        .flatten()
        .collect())
}

/// The batches that accepting a submission's gaps would make done.
pub async fn count_pending(conn: &mut Conn, study: StudyId) -> Result<usize> {
    sql!(
        "SELECT COUNT(DISTINCT b.id) FROM submissions s JOIN batches b ON b.id = s.batch_id
         WHERE s.{OF_STUDY} AND s.status = 'pending' AND NOT b.is_done",
        study,
    )
    .value(conn)
    .await
}

pub async fn held(conn: &mut Conn, study: StudyId, live_since: Timestamp) -> Result<Vec<Held>> {
    sql!(
        "SELECT s.condition_id, s.batch_id, COUNT(*) AS holders, MAX(s.last_seen_at) AS last_heard_at
         FROM submissions s JOIN batches b ON b.id = s.batch_id
         WHERE s.{IS_GIVEN_OUT} AND {IS_LIVE} AND NOT b.is_done
         GROUP BY s.condition_id, s.batch_id",
        study, live_since,
    )
    .all(conn, |row| {
        Ok(Held {
            condition: row.get("condition_id")?,
            batch: row.get("batch_id")?,
            live_holders: row.get("holders")?,
            last_heard_at: row.get("last_heard_at")?,
        })
    }).await
}

pub async fn holders(conn: &mut Conn, batch: BatchId) -> Result<Vec<Holder>> {
    sql!(
        "SELECT id, consented_at, awaits_acceptance, prolific_status,
           finished_at IS NOT NULL AS is_finished, exclusion_reason IS NOT NULL AS is_excluded
         FROM submissions WHERE batch_id = $1 AND status <> 'erased'",
        batch,
    )
    .all(conn, |row| {
        Ok(Holder {
            id: row.get("id")?,
            consented_at: row.get("consented_at")?,
            is_finished: row.get("is_finished")?,
            is_excluded: row.get("is_excluded")?,
            awaits_acceptance: row.get("awaits_acceptance")?,
            on_prolific: row.get("prolific_status")?,
        })
    })
    .await
}

pub async fn set_statuses(
    tx: &mut Tx,
    batch: BatchId,
    mut statuses: Vec<(SubmissionId, Status)>,
) -> Result<()> {
    // The counted one goes last, since the schema allows only one at any moment.
    statuses.sort_by_key(|(_, status)| *status == Status::Counted);
    let is_done = matches!(statuses.last(), Some((_, Status::Counted)));
    for (id, status) in statuses {
        set_status(tx, id, status).await?;
    }
    sql!(
        "UPDATE batches SET is_done = $2 WHERE id = $1",
        batch,
        is_done
    )
    .change_one(tx)
    .await
}

/// Also brings what is kept of the status elsewhere up to date.
pub(crate) async fn set_status(tx: &mut Tx, id: SubmissionId, status: Status) -> Result<()> {
    let (before, condition): (Status, ConditionId) = sql!(
        "SELECT status, condition_id FROM submissions WHERE id = $1",
        id
    )
    .one(tx, |row| Ok((row.get("status")?, row.get("condition_id")?)))
    .await?;
    let finishers = |status| {
        i64::from(matches!(
            status,
            Status::Counted | Status::Surplus | Status::Pending
        ))
    };
    if status != before {
        sql!(
            "UPDATE submissions SET status = $2 WHERE id = $1",
            id,
            status
        )
        .change_one(tx)
        .await?;
        let more = finishers(status) - finishers(before);
        sql!(
            "UPDATE conditions SET finishers = finishers + $2 WHERE id = $1",
            condition,
            more
        )
        .change_one(tx)
        .await?;
    }
    hits::set_counted(tx, id, status.counts()).await?;
    summaries::set_counted(tx, id, status.counts()).await
}

/// A study's batches, and how many of them are done.
pub async fn count(conn: &mut Conn, study: StudyId) -> Result<(usize, usize)> {
    sql!(
        "SELECT COUNT(*) AS batches, COUNT(*) FILTER (WHERE is_done) AS done
         FROM batches WHERE {OF_STUDY} AND (is_done OR {IS_GIVEN_OUT})",
        study,
    )
    .one(conn, |row| Ok((row.get("batches")?, row.get("done")?)))
    .await
}
