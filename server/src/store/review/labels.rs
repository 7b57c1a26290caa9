//! Labels, with their history.

use std::collections::{BTreeMap, HashSet};

use tacit_domain::Timestamp;
use tacit_domain::id::{HitId, LabelId, LabelImportId, StudyId};
use tacit_domain::results::caption::PastLabel;
use tacit_domain::review::label::{Label, UNNAMED_REVIEWER, Verdict};

use super::hits::{self, Hit};
use crate::store::db::{Row, sql};
use crate::store::{Conn, Result, Tx};

pub struct Stored {
    pub id: LabelId,
    pub is_current: bool,
    pub past: PastLabel,
}

pub(crate) fn stored(row: &Row) -> Result<Stored> {
    let label = Label {
        reviewer: row.get("reviewer")?,
        verdict: row.get("verdict")?,
        reason: row.get("reason")?,
        note: row.get("note")?,
        is_ruling: row.get("is_ruling")?,
        keywords: row.get("keywords")?,
    };
    let past = PastLabel {
        label,
        made_at: row.get("created_at")?,
        holds: row.get("holds")?,
    };
    Ok(Stored {
        id: row.get("id")?,
        is_current: row.get("is_current")?,
        past,
    })
}

/// Oldest first.
pub async fn of_hit(conn: &mut Conn, hit: HitId) -> Result<Vec<Stored>> {
    sql!("SELECT * FROM labels WHERE hit_id = $1 ORDER BY id", hit)
        .all(conn, stored)
        .await
}

/// It takes the place of the reviewer's current one.
pub async fn add(
    tx: &mut Tx,
    hit: HitId,
    label: &Label,
    import: Option<LabelImportId>,
    now: Timestamp,
) -> Result<()> {
    sql!(
        "UPDATE labels SET is_current = FALSE, holds = FALSE
         WHERE hit_id = $1 AND reviewer = $2 AND is_ruling = $3",
        hit,
        label.reviewer,
        label.is_ruling,
    )
    .run(tx)
    .await?;
    sql!(
        "INSERT INTO labels
           (hit_id, reviewer, verdict, reason, note, is_ruling, keywords, import_id, created_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
        hit,
        label.reviewer,
        label.verdict,
        label.reason,
        label.note,
        label.is_ruling,
        label.keywords,
        import,
        now,
    )
    .change_one(tx)
    .await
}

/// Withdraws the reviewer's labels that came `after` this one, or without it their current label.
pub async fn withdraw(
    tx: &mut Tx,
    hit: HitId,
    reviewer: &str,
    is_ruling: bool,
    after: Option<LabelId>,
) -> Result<()> {
    sql!(
        "UPDATE labels SET is_withdrawn = TRUE
         WHERE hit_id = $1 AND reviewer = $2 AND is_ruling = $3 AND COALESCE(id > $4, is_current)",
        hit,
        reviewer,
        is_ruling,
        after,
    )
    .run(tx)
    .await?;
    choose_current(tx, hit).await
}

/// Makes each reviewer's latest label that is not withdrawn their current one. The caller must then
/// work out which of them hold.
pub(crate) async fn choose_current(tx: &mut Tx, hit: HitId) -> Result<()> {
    // The schema allows one current label at any moment, so this takes two statements.
    sql!(
        "UPDATE labels SET is_current = FALSE WHERE hit_id = $1",
        hit
    )
    .run(tx)
    .await?;
    sql!(
        "UPDATE labels SET is_current = TRUE WHERE id IN (SELECT MAX(id) FROM labels
           WHERE hit_id = $1 AND NOT is_withdrawn GROUP BY reviewer, is_ruling)",
        hit,
    )
    .run(tx)
    .await
    .map(drop)
}

/// Lists those who have labels in the study that are not withdrawn, the earliest first.
pub async fn reviewers(conn: &mut Conn, study: StudyId) -> Result<Vec<String>> {
    sql!(
        "SELECT l.reviewer FROM labels l CROSS JOIN hits h
         WHERE h.id = l.hit_id AND h.study_id = $1 AND l.is_current
         GROUP BY l.reviewer ORDER BY MIN(l.id)",
        study,
    )
    .all(conn, Row::first)
    .await
}

/// Gives one reviewer's labels in the study to another. Returns the hits that have any of them.
pub async fn rename_reviewer(
    tx: &mut Tx,
    study: StudyId,
    from: &str,
    to: &str,
) -> Result<Vec<Hit>> {
    let changed = sql!(
        "SELECT * FROM hits WHERE study_id = $1 AND id IN (SELECT hit_id FROM labels WHERE reviewer = $2)",
        study,
        from,
    );
    let changed = changed.all(tx, hits::hit).await?;
    for hit in &changed {
        sql!(
            "UPDATE labels SET reviewer = $3, is_current = FALSE WHERE hit_id = $1 AND reviewer = $2",
            hit.id, from, to,
        )
        .run(tx)
        .await?;
        choose_current(tx, hit.id).await?;
    }
    Ok(changed)
}

/// Lists the study's labels that hold.
pub async fn holding(conn: &mut Conn, study: StudyId) -> Result<HashSet<LabelId>> {
    let ids = sql!(
        "SELECT l.id FROM labels l CROSS JOIN hits h WHERE h.id = l.hit_id AND h.study_id = $1 AND l.holds",
        study
    );
    Ok(ids.all(conn, Row::first).await?.into_iter().collect())
}

pub async fn set_holds(tx: &mut Tx, id: LabelId, holds: bool) -> Result<()> {
    sql!("UPDATE labels SET holds = $2 WHERE id = $1", id, holds)
        .change_one(tx)
        .await
}

/// For each keyword hit that two named reviewers have labelled, its type and their verdicts.
pub async fn doubled(
    conn: &mut Conn,
    study: StudyId,
    everyone: bool,
) -> Result<Vec<(String, BTreeMap<String, Verdict>)>> {
    let rows = sql!(
        "SELECT h.id, h.type, l.reviewer, l.verdict FROM labels l CROSS JOIN hits h
         WHERE h.id = l.hit_id AND h.study_id = $1 AND h.is_counted IN (TRUE, NOT $2) AND NOT h.is_retired
           AND h.keywords <> '' AND l.holds AND NOT l.is_ruling AND l.reviewer <> $3
           AND EXISTS (SELECT 1 FROM labels o WHERE o.hit_id = l.hit_id AND o.id <> l.id)",
        study,
        everyone,
        UNNAMED_REVIEWER,
    )
    .all(conn, |row| {
        Ok((row.get::<HitId>("id")?, row.get("type")?, row.get("reviewer")?, row.get("verdict")?))
    })
    .await?;
    let mut hits = BTreeMap::new();
    for (id, type_name, reviewer, verdict) in rows {
        hits.entry(id)
            .or_insert((type_name, BTreeMap::new()))
            .1
            .insert(reviewer, verdict);
    }
    Ok(hits.into_values().collect())
}
