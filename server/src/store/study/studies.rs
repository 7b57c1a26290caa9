//! Studies and their settings.

use tacit_domain::Timestamp;
use tacit_domain::id::StudyId;
use tacit_domain::parse::Slug;
use tacit_domain::review::rules::ReviewRules;
use tacit_domain::study::pay_terms::Terms;
use tacit_domain::study::{Settings, Study, StudyState};

use crate::store::db::{from_row, sql};
use crate::store::{Conn, Result, Tx};

from_row!(Study {
    id,
    state,
    settings,
    is_archived,
    is_purged,
    created_at
});
from_row!(Settings {
    slug, title, image_set, first_images, images_per_worker, captions_per_image,
    abandon_after = "abandon_after_seconds", idle_after = "idle_after_seconds", terms, fee,
    completion_code, no_consent_code, exclude_participants_of, verify_arrivals, contact, protocol,
    consent, debrief, double_label_percent, miss_sample_percent,
});
from_row!(Terms { hourly_rate, currency, estimate = "estimate_seconds", bonus_cap });

const STUDIES: &str = "SELECT * FROM studies WHERE NOT is_deleted";

/// Lists the studies, newest first.
pub async fn all(conn: &mut Conn) -> Result<Vec<Study>> {
    sql!("{STUDIES} ORDER BY id DESC").all(conn).await
}

pub async fn by_slug(conn: &mut Conn, slug: &Slug) -> Result<Option<Study>> {
    sql!("{STUDIES} AND slug = $1", slug).optional(conn).await
}

pub async fn get(conn: &mut Conn, id: StudyId) -> Result<Study> {
    sql!("{STUDIES} AND id = $1", id).one(conn).await
}

/// Locks the study, and returns it as it now is. Whatever changes its batches, hits, labels or pay
/// takes this lock first.
pub async fn lock(tx: &mut Tx, id: StudyId) -> Result<Study> {
    let locking = tx.locking();
    sql!("{STUDIES} AND id = $1 {locking}", id).one(tx).await
}

/// Makes a draft, or changes the study that has this slug. Returns `None` if it `is_new`, and
/// another has just taken the slug.
pub async fn save(
    tx: &mut Tx,
    settings: &Settings,
    is_new: bool,
    now: Timestamp,
) -> Result<Option<Study>> {
    const COLUMNS: &str = "title, image_set, first_images, images_per_worker, captions_per_image,
        abandon_after_seconds, idle_after_seconds, estimate_seconds, hourly_rate, currency,
        bonus_cap, completion_code, no_consent_code, exclude_participants_of, contact, protocol,
        consent, debrief, fee, double_label_percent, miss_sample_percent, verify_arrivals";
    const VALUES: &str =
        "$4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22,
        $23, $24, $25";
    sql!(
        "INSERT INTO studies (slug, state, created_at, {COLUMNS}) VALUES ($1, $2, $3, {VALUES})
         ON CONFLICT (slug) DO UPDATE SET ({COLUMNS}) = ({VALUES}) WHERE NOT $26 RETURNING *",
        settings.slug,
        StudyState::Draft,
        now,
        settings.title,
        settings.image_set,
        settings.first_images,
        settings.images_per_worker,
        settings.captions_per_image,
        settings.abandon_after,
        settings.idle_after,
        settings.terms.estimate,
        settings.terms.hourly_rate,
        settings.terms.currency,
        settings.terms.bonus_cap,
        settings.completion_code,
        settings.no_consent_code,
        settings.exclude_participants_of,
        settings.contact,
        settings.protocol,
        settings.consent,
        settings.debrief,
        settings.fee,
        settings.double_label_percent,
        settings.miss_sample_percent,
        settings.verify_arrivals,
        is_new,
    )
    .optional(tx)
    .await
}

pub async fn set_state(tx: &mut Tx, id: StudyId, state: StudyState) -> Result<()> {
    sql!("UPDATE studies SET state = $2 WHERE id = $1", id, state)
        .change_one(tx)
        .await
}

pub async fn set_archived(tx: &mut Tx, id: StudyId, is_archived: bool) -> Result<()> {
    sql!(
        "UPDATE studies SET is_archived = $2 WHERE id = $1",
        id,
        is_archived
    )
    .change_one(tx)
    .await
}

/// Takes the same lock as [`lock`], even of a study that is being deleted.
pub async fn lock_row(tx: &mut Tx, id: StudyId) -> Result<()> {
    let locking = tx.locking();
    sql!("SELECT id FROM studies WHERE id = $1 {locking}", id)
        .change_any(tx)
        .await
}

pub async fn set_review_percentages(tx: &mut Tx, id: StudyId, rules: &ReviewRules) -> Result<()> {
    sql!(
        "UPDATE studies SET double_label_percent = $2, miss_sample_percent = $3 WHERE id = $1",
        id,
        rules.double_label_percent,
        rules.miss_sample_percent
    )
    .change_one(tx)
    .await
}
