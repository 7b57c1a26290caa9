//! The studies on Prolific that workers come from, and the draft that Tacit makes there.

use tacit_domain::Timestamp;
use tacit_domain::id::{StudyId, SubmissionId};
use tacit_domain::prolific::ProlificId;
use tacit_domain::study::listing::Listing;

use crate::db::IdList;
use crate::db::from_row;
use crate::db::sql;
use crate::{Conn, Result, Tx};

from_row!(Listing { id = "prolific_id", is_draft, reward, places, codes, currency });

pub async fn of_study(conn: &mut Conn, study: StudyId) -> Result<Vec<Listing>> {
    sql!(
        "SELECT * FROM prolific_listings WHERE study_id = $1 ORDER BY prolific_id",
        study
    )
    .all(conn)
    .await
}

/// Adds or updates a listing. A currency that Prolific once gave is kept if it later leaves it out.
pub async fn save(tx: &mut Tx, study: StudyId, listing: &Listing) -> Result<()> {
    sql!(
        "INSERT INTO prolific_listings
           (study_id, prolific_id, is_draft, reward, places, codes, currency)
         VALUES ($1, $2, $3, $4, $5, $6, $7)
         ON CONFLICT (study_id, prolific_id) DO UPDATE
         SET (is_draft, reward, places, codes, currency)
           = ($3, $4, $5, $6, COALESCE($7, prolific_listings.currency))",
        study,
        listing.id,
        listing.is_draft,
        listing.reward,
        listing.places,
        listing.codes,
        listing.currency,
    )
    .change_one(tx)
    .await
}

pub async fn delete(tx: &mut Tx, study: StudyId, id: &ProlificId) -> Result<()> {
    sql!(
        "DELETE FROM prolific_listings WHERE study_id = $1 AND prolific_id = $2",
        study,
        id
    )
    .change_any(tx)
    .await
}

/// Deletes the listings that are neither the study's draft nor where one of its workers came from.
pub async fn delete_unused(tx: &mut Tx, study: StudyId) -> Result<()> {
    sql!(
        "DELETE FROM prolific_listings AS l WHERE study_id = $1
           AND prolific_id IS DISTINCT FROM (SELECT prolific_draft_id FROM studies WHERE id = $1)
           AND NOT EXISTS (SELECT 1 FROM submissions WHERE study_id = $1 AND prolific_study_id = l.prolific_id)",
        study,
    )
    .change_any(tx).await
}

/// Gives each of these submissions that has no reward that of its listing, unless that is in another
/// currency.
///
/// A changed reward reaches only those who were still unapproved after it was read, so it is taken
/// only where the statuses `are_newer` than the listings.
pub async fn copy_rewards(
    tx: &mut Tx,
    study: StudyId,
    submissions: &[SubmissionId],
    are_newer: bool,
) -> Result<()> {
    let listed = tx.ids_in("$2");
    sql!(
        "UPDATE submissions AS s SET is_in_other_currency = (l.currency <> s.currency), prolific_reward = NULL
         FROM prolific_listings l
         WHERE s.id IN {listed} AND l.study_id = $1 AND l.prolific_id = s.prolific_study_id
           AND s.is_in_other_currency <> (l.currency <> s.currency)",
        study,
        IdList(submissions),
    )
    .change_any(tx)
    .await?;
    let listed = tx.ids_in("$3");
    sql!(
        "UPDATE submissions AS s SET prolific_reward = l.reward FROM prolific_listings l
         WHERE s.id IN {listed} AND l.study_id = $1 AND l.prolific_id = s.prolific_study_id
           AND NOT s.is_in_other_currency
           AND (s.prolific_reward IS NULL OR $2 AND s.prolific_reward <> l.reward
                AND COALESCE(s.prolific_status, '') NOT IN ('approved', 'partially_approved'))",
        study,
        are_newer,
        IdList(submissions),
    )
    .change_any(tx)
    .await
}

pub async fn set_draft_asked(tx: &mut Tx, study: StudyId, at: Option<Timestamp>) -> Result<()> {
    sql!(
        "UPDATE studies SET draft_asked_at = $2 WHERE id = $1",
        study,
        at
    )
    .change_one(tx)
    .await
}

pub async fn set_draft(tx: &mut Tx, study: StudyId, draft: &ProlificId) -> Result<()> {
    sql!(
        "UPDATE studies SET prolific_draft_id = $2, draft_asked_at = NULL WHERE id = $1",
        study,
        draft
    )
    .change_one(tx)
    .await
}

pub async fn set_draft_terms(tx: &mut Tx, study: StudyId, terms: &str) -> Result<()> {
    sql!(
        "UPDATE studies SET draft_terms = $2 WHERE id = $1",
        study,
        terms
    )
    .change_one(tx)
    .await
}

/// Lists up to `limit` submissions that came from this listing and have no reward yet.
pub async fn submissions_without_reward(
    conn: &mut Conn,
    study: StudyId,
    listing: &ProlificId,
    limit: usize,
) -> Result<Vec<SubmissionId>> {
    sql!(
        "SELECT id FROM submissions
         WHERE study_id = $1 AND prolific_study_id = $2 AND prolific_reward IS NULL LIMIT $3",
        study,
        listing,
        limit,
    )
    .all(conn)
    .await
}
