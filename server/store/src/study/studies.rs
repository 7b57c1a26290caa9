//! Studies and their settings.

use itertools::Itertools;
use tacit_domain::Timestamp;
use tacit_domain::id::StudyId;
use tacit_domain::parse::Slug;
use tacit_domain::review::rules::ReviewRules;
use tacit_domain::study::pay_terms::Terms;
use tacit_domain::study::{Settings, Study, StudyState};
use tacit_domain::tasks::Task;

use super::codes;
use crate::db::{Query, ToParam, from_row, params, sql};
use crate::{Conn, Result, Tx};

from_row!(Study {
    id,
    state,
    settings,
    has_keywords,
    has_speech,
    is_archived,
    is_purged,
    created_at
});
from_row!(Settings {
    slug, title, task, source, first_images, items_per_worker, responses_per_item, recruitment, participant_parameter, return_url, screen_out_url, submissions_per_participant,
    abandon_after = "abandon_after_seconds", idle_after = "idle_after_seconds", terms, fee,
    completion_code, no_consent_code, screen_out_code, exclude_participants_of, verify_arrivals, contact, protocol,
    consent, debrief, language, replacements, survey, plan = "analysis_plan", no_ai_notice, block_pasting, planted_percent, among, lookalikes_by, transcriber, publish_recordings, budget,
    double_label_percent, miss_sample_percent,
});
from_row!(Terms { hourly_rate, currency, estimate = "estimate_seconds", bonus_cap });

const COLUMNS: &str = "*, task = 'caption' AND EXISTS (SELECT 1 FROM reasoning_types WHERE study_id = studies.id) AS has_keywords,
    EXISTS (SELECT 1 FROM conditions WHERE study_id = studies.id AND input = 'speech') AS has_speech";

/// Lists the studies, newest first.
pub async fn all(conn: &mut Conn) -> Result<Vec<Study>> {
    sql!("SELECT {COLUMNS} FROM studies WHERE NOT is_deleted ORDER BY id DESC")
        .all(conn)
        .await
}

pub async fn by_slug(conn: &mut Conn, slug: &Slug) -> Result<Option<Study>> {
    sql!(
        "SELECT {COLUMNS} FROM studies WHERE NOT is_deleted AND slug = $1",
        slug
    )
    .optional(conn)
    .await
}

pub async fn get(conn: &mut Conn, id: StudyId) -> Result<Study> {
    sql!(
        "SELECT {COLUMNS} FROM studies WHERE NOT is_deleted AND id = $1",
        id
    )
    .one(conn)
    .await
}

/// Names a study whose task takes its items from this source, even one that is still being deleted.
pub async fn using(conn: &mut Conn, task: Task, source: &Slug) -> Result<Option<String>> {
    sql!(
        "SELECT slug FROM studies WHERE task = $1 AND source = $2 ORDER BY id LIMIT 1",
        task,
        source
    )
    .optional(conn)
    .await
}

/// Lists the studies whose task takes its items from this source, oldest first.
pub async fn all_using(conn: &mut Conn, task: Task, source: &Slug) -> Result<Vec<StudyId>> {
    sql!(
        "SELECT id FROM studies WHERE task = $1 AND source = $2 AND NOT is_deleted ORDER BY id",
        task,
        source
    )
    .all(conn)
    .await
}

/// Locks the study, and returns it as it now is. Whatever changes its batches, hits, labels or pay
/// takes this lock first.
pub async fn lock(tx: &mut Tx, id: StudyId) -> Result<Study> {
    let locking = tx.locking();
    sql!(
        "SELECT {COLUMNS} FROM studies WHERE NOT is_deleted AND id = $1 {locking}",
        id
    )
    .one(tx)
    .await
}

/// Makes a draft, or changes the study that has this slug. Returns `None` if it `is_new`, and
/// another has just taken the slug.
pub async fn save(
    tx: &mut Tx,
    settings: &Settings,
    is_new: bool,
    now: Timestamp,
) -> Result<Option<Study>> {
    let stored = [
        ("title", settings.title.to_param()),
        ("task", settings.task.to_param()),
        ("source", settings.source.to_param()),
        ("first_images", settings.first_images.to_param()),
        ("items_per_worker", settings.items_per_worker.to_param()),
        ("responses_per_item", settings.responses_per_item.to_param()),
        ("abandon_after_seconds", settings.abandon_after.to_param()),
        ("idle_after_seconds", settings.idle_after.to_param()),
        ("estimate_seconds", settings.terms.estimate.to_param()),
        ("hourly_rate", settings.terms.hourly_rate.to_param()),
        ("currency", settings.terms.currency.to_param()),
        ("bonus_cap", settings.terms.bonus_cap.to_param()),
        ("completion_code", settings.completion_code.to_param()),
        ("no_consent_code", settings.no_consent_code.to_param()),
        (
            "exclude_participants_of",
            settings.exclude_participants_of.to_param(),
        ),
        ("contact", settings.contact.to_param()),
        ("protocol", settings.protocol.to_param()),
        ("consent", settings.consent.to_param()),
        ("debrief", settings.debrief.to_param()),
        ("fee", settings.fee.to_param()),
        (
            "double_label_percent",
            settings.double_label_percent.to_param(),
        ),
        (
            "miss_sample_percent",
            settings.miss_sample_percent.to_param(),
        ),
        ("verify_arrivals", settings.verify_arrivals.to_param()),
        ("recruitment", settings.recruitment.to_param()),
        (
            "participant_parameter",
            settings.participant_parameter.to_param(),
        ),
        ("return_url", settings.return_url.to_param()),
        ("screen_out_url", settings.screen_out_url.to_param()),
        (
            "submissions_per_participant",
            settings.submissions_per_participant.to_param(),
        ),
        ("language", settings.language.to_param()),
        ("replacements", settings.replacements.to_param()),
        ("analysis_plan", settings.plan.to_param()),
        ("survey", settings.survey.to_param()),
        ("screen_out_code", settings.screen_out_code.to_param()),
        ("no_ai_notice", settings.no_ai_notice.to_param()),
        ("block_pasting", settings.block_pasting.to_param()),
        ("planted_percent", settings.planted_percent.to_param()),
        ("among", settings.among.to_param()),
        ("lookalikes_by", settings.lookalikes_by.to_param()),
        ("transcriber", settings.transcriber.to_param()),
        ("publish_recordings", settings.publish_recordings.to_param()),
        ("budget", settings.budget.to_param()),
    ];
    let mut params = params![settings.slug, StudyState::Draft, now, is_new];
    let columns = stored.iter().map(|(column, _)| column).join(", ");
    let values = (params.len() + 1..)
        .take(stored.len())
        .map(|number| format!("${number}"))
        .join(", ");
    params.extend(stored.map(|(_, value)| value));
    let text = format!(
        "INSERT INTO studies (slug, state, created_at, {columns}) VALUES ($1, $2, $3, {values})
         ON CONFLICT (slug) DO UPDATE SET ({columns}) = ({values}) WHERE NOT $4 RETURNING {COLUMNS}"
    );
    let saved = Query::new(text, params).optional(tx).await?;
    if let Some(study) = &saved {
        codes::remember(tx, study).await?;
    }
    Ok(saved)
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

/// Tells whether Tacit has paused the study's listing on Prolific, and has admitted nobody since.
pub async fn has_paused_listing(conn: &mut Conn, id: StudyId) -> Result<bool> {
    sql!("SELECT has_paused_listing FROM studies WHERE id = $1", id)
        .one(conn)
        .await
}

pub async fn set_listing_paused(tx: &mut Tx, id: StudyId, is_paused: bool) -> Result<()> {
    sql!(
        "UPDATE studies SET has_paused_listing = $2 WHERE id = $1",
        id,
        is_paused
    )
    .change_one(tx)
    .await
}
