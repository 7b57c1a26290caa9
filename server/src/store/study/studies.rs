//! Studies and their settings.

use tacit_domain::Timestamp;
use tacit_domain::id::StudyId;
use tacit_domain::parse::Slug;
use tacit_domain::study::pay_terms::Terms;
use tacit_domain::study::{Settings, Study, StudyState};

use crate::store::db::{Row, sql};
use crate::store::{Conn, Result, Tx};

pub(crate) fn terms(row: &Row) -> Result<Terms> {
    Ok(Terms {
        hourly_rate: row.get("hourly_rate")?,
        currency: row.get("currency")?,
        estimate: row.get("estimate_seconds")?,
        bonus_cap: row.get("bonus_cap")?,
    })
}

fn study(row: &Row) -> Result<Study> {
    let settings = Settings {
        slug: row.get("slug")?,
        title: row.get("title")?,
        image_set: row.get("image_set")?,
        first_images: row.get("first_images")?,
        images_per_worker: row.get("images_per_worker")?,
        captions_per_image: row.get("captions_per_image")?,
        abandon_after: row.get("abandon_after_seconds")?,
        idle_after: row.get("idle_after_seconds")?,
        terms: terms(row)?,
        fee: row.get("fee")?,
        completion_code: row.get("completion_code")?,
        no_consent_code: row.get("no_consent_code")?,
        exclude_participants_of: row.get("exclude_participants_of")?,
        verify_arrivals: row.get("verify_arrivals")?,
        contact: row.get("contact")?,
        protocol: row.get("protocol")?,
        consent: row.get("consent")?,
        debrief: row.get("debrief")?,
        double_label_percent: row.get("double_label_percent")?,
        miss_sample_percent: row.get("miss_sample_percent")?,
    };
    Ok(Study {
        id: row.get("id")?,
        state: row.get("state")?,
        settings,
        is_archived: row.get("is_archived")?,
        is_purged: row.get("is_purged")?,
        created_at: row.get("created_at")?,
    })
}

/// Newest first.
pub async fn all(conn: &mut Conn) -> Result<Vec<Study>> {
    sql!("SELECT * FROM studies ORDER BY id DESC")
        .all(conn, study)
        .await
}

pub async fn by_slug(conn: &mut Conn, slug: &Slug) -> Result<Option<Study>> {
    sql!("SELECT * FROM studies WHERE slug = $1", slug)
        .optional(conn, study)
        .await
}

pub async fn get(conn: &mut Conn, id: StudyId) -> Result<Study> {
    sql!("SELECT * FROM studies WHERE id = $1", id)
        .one(conn, study)
        .await
}

/// Whatever changes who holds or counts for a batch takes this lock first.
pub async fn lock(tx: &mut Tx, id: StudyId) -> Result<Study> {
    let locking = tx.locking();
    sql!("SELECT * FROM studies WHERE id = $1 {locking}", id)
        .one(tx, study)
        .await
}

/// Makes a draft, or changes the settings of the study that has this slug. `None` if it `is_new`, and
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
    .optional(tx, study)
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

pub async fn delete(tx: &mut Tx, id: StudyId) -> Result<()> {
    // First, because they refer to batches.
    sql!("DELETE FROM submissions WHERE study_id = $1", id)
        .run(tx)
        .await?;
    sql!("DELETE FROM studies WHERE id = $1", id)
        .change_one(tx)
        .await
}
