//! The studies on Prolific that workers come from, and the draft that Tacit makes there.

use tacit_app::domain::Timestamp;
use tacit_app::domain::id::StudyId;
use tacit_app::domain::listing::Listing;
use tacit_app::domain::prolific::ProlificId;

use super::db::sql;
use super::{Conn, Result, Tx};

pub async fn of_study(conn: &mut Conn, study: StudyId) -> Result<Vec<Listing>> {
    sql!("SELECT * FROM prolific_listings WHERE study_id = $1 ORDER BY prolific_id", study)
        .all(conn, |row| {
            Ok(Listing {
                id: row.get("prolific_id")?,
                is_draft: row.get("is_draft")?,
                reward: row.get("reward")?,
                places: row.get("places")?,
                minutes: row.get("minutes")?,
                codes: row.get("codes")?,
                currency: row.get("currency")?,
            })
        })
        .await
}

/// A currency that Prolific once gave is kept if it later leaves it out.
pub async fn save(tx: &mut Tx, study: StudyId, listing: &Listing) -> Result<()> {
    sql!(
        "INSERT INTO prolific_listings
           (study_id, prolific_id, is_draft, reward, places, minutes, codes, currency)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
         ON CONFLICT (study_id, prolific_id) DO UPDATE
         SET (is_draft, reward, places, minutes, codes, currency)
           = ($3, $4, $5, $6, $7, COALESCE($8, prolific_listings.currency))",
        study,
        listing.id,
        listing.is_draft,
        listing.reward,
        listing.places,
        listing.minutes,
        listing.codes,
        listing.currency,
    )
    .change_one(tx)
    .await
}

/// Gives each submission the reward of its listing. An approved one keeps the reward that it was paid.
pub async fn copy_rewards(tx: &mut Tx, study: StudyId) -> Result<()> {
    sql!(
        "UPDATE submissions AS s SET prolific_reward = l.reward FROM prolific_listings l
         WHERE s.study_id = $1 AND l.study_id = $1 AND l.prolific_id = s.prolific_study_id
           AND COALESCE(l.currency, s.currency) = s.currency
           AND (s.prolific_reward IS NULL OR s.prolific_reward <> l.reward
                AND COALESCE(s.prolific_status, '') NOT IN ('approved', 'partially_approved'))",
        study,
    )
    .run(tx)
    .await
    .map(drop)
}

pub async fn set_draft_asked(tx: &mut Tx, study: StudyId, at: Option<Timestamp>) -> Result<()> {
    sql!("UPDATE studies SET draft_asked_at = $2 WHERE id = $1", study, at).change_one(tx).await
}

pub async fn set_draft(tx: &mut Tx, study: StudyId, draft: &ProlificId) -> Result<()> {
    sql!("UPDATE studies SET prolific_draft_id = $2 WHERE id = $1", study, draft)
        .change_one(tx)
        .await
}

pub async fn set_draft_stale(tx: &mut Tx, study: StudyId, is_stale: bool) -> Result<()> {
    sql!("UPDATE studies SET is_draft_stale = $2 WHERE id = $1", study, is_stale)
        .change_one(tx)
        .await
}
