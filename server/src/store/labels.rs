//! Labels, with their history.

use std::collections::BTreeMap;

use tacit_app::domain::Timestamp;
use tacit_app::domain::caption::PastLabel;
use tacit_app::domain::id::{HitId, StudyId};
use tacit_app::domain::label::{Label, Verdict};

use super::db::{Row, sql};
use super::{Conn, Result, Tx};

pub struct Stored {
    pub id: i64,
    pub is_current: bool,
    pub past: PastLabel,
}

pub(super) fn stored(row: &Row) -> Result<Stored> {
    let label = Label {
        reviewer: row.get("reviewer")?,
        verdict: row.get("verdict")?,
        reason: row.get("reason")?,
        note: row.get("note")?,
        is_ruling: row.get("is_ruling")?,
        keywords: row.get("keywords")?,
    };
    let past = PastLabel { label, made_at: row.get("created_at")?, holds: row.get("holds")? };
    Ok(Stored { id: row.get("id")?, is_current: row.get("is_current")?, past })
}

/// Oldest first.
pub async fn of_hit(conn: &mut Conn, hit: HitId) -> Result<Vec<Stored>> {
    sql!("SELECT * FROM labels WHERE hit_id = $1 ORDER BY id", hit).all(conn, stored).await
}

/// It takes the place of the reviewer's current one.
pub async fn add(tx: &mut Tx, hit: HitId, label: &Label, now: Timestamp) -> Result<()> {
    withdraw(tx, hit, &label.reviewer, label.is_ruling).await?;
    sql!(
        "INSERT INTO labels (hit_id, reviewer, verdict, reason, note, is_ruling, keywords, created_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
        hit, label.reviewer, label.verdict, label.reason, label.note, label.is_ruling, label.keywords, now,
    )
    .change_one(tx)
    .await
}

pub async fn withdraw(tx: &mut Tx, hit: HitId, reviewer: &str, is_ruling: bool) -> Result<()> {
    sql!(
        "UPDATE labels SET is_current = FALSE, holds = FALSE
         WHERE hit_id = $1 AND reviewer = $2 AND is_ruling = $3",
        hit,
        reviewer,
        is_ruling,
    )
    .run(tx)
    .await
    .map(drop)
}

pub async fn set_holds(tx: &mut Tx, id: i64, holds: bool) -> Result<()> {
    sql!("UPDATE labels SET holds = $2 WHERE id = $1", id, holds).change_one(tx).await
}

/// For each keyword hit that two reviewers have labelled, its type and their verdicts.
pub async fn doubled(
    conn: &mut Conn,
    study: StudyId,
    everyone: bool,
) -> Result<Vec<(String, BTreeMap<String, Verdict>)>> {
    let rows = sql!(
        "SELECT h.id, h.type, l.reviewer, l.verdict FROM labels l CROSS JOIN hits h
         WHERE h.id = l.hit_id AND h.study_id = $1 AND h.is_counted IN (TRUE, NOT $2) AND NOT h.is_retired
           AND h.keywords <> '' AND l.holds AND NOT l.is_ruling
           AND EXISTS (SELECT 1 FROM labels o WHERE o.hit_id = l.hit_id AND o.id <> l.id)",
        study,
        everyone,
    )
    .all(conn, |row| {
        Ok((row.get::<HitId>("id")?, row.get("type")?, row.get("reviewer")?, row.get("verdict")?))
    })
    .await?;
    let mut hits = BTreeMap::new();
    for (id, type_name, reviewer, verdict) in rows {
        hits.entry(id).or_insert((type_name, BTreeMap::new())).1.insert(reviewer, verdict);
    }
    Ok(hits.into_values().collect())
}
