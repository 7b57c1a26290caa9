//! Removing the ids of a study's participants, a few rows at a time.

use serde::{Deserialize, Serialize};
use strum::VariantArray;
use tacit_domain::id::{AuthorId, StudyId};
use tacit_domain::participant::ParticipantId;

use crate::db::{from_row, params, sql, with_rows};
use crate::{Conn, Result, Tx};

/// A column of text that people type. Workers often sign what they write with their id, and
/// researchers quote ids in their notes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, VariantArray)]
pub enum TypedColumn {
    Caption,
    Draft,
    EarlierText,
    Comment,
    SurveyAnswer,
    ExclusionReason,
    GrantReason,
    PaymentNote,
    LabelNote,
    SetAsideReason,
    /// A judge is shown a caption, and may quote it. These two come after `Caption`, and give only
    /// the texts about a caption from which an id has been removed.
    Prompt,
    RawReply,
    Edit,
    Transcript,
}

impl TypedColumn {
    pub fn next(self) -> Option<Self> {
        Self::VARIANTS.get(self as usize + 1).copied()
    }

    fn table(self) -> &'static str {
        match self {
            Self::Caption | Self::SetAsideReason | Self::Transcript => "captions",
            Self::Draft => "items",
            Self::EarlierText => "earlier_texts",
            Self::Comment | Self::ExclusionReason | Self::GrantReason => "submissions",
            Self::SurveyAnswer => "question_answers",
            Self::PaymentNote => "payment_events",
            Self::LabelNote => "labels",
            Self::Edit => "checks",
            Self::Prompt | Self::RawReply => "model_requests",
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Caption | Self::Draft | Self::EarlierText | Self::Edit => "text",
            Self::Transcript => "transcript",
            Self::Comment => "comment",
            Self::SurveyAnswer => "answer",
            Self::Prompt => "prompt",
            Self::RawReply => "raw_reply",
            Self::SetAsideReason => "set_aside_reason",
            Self::ExclusionReason => "exclusion_reason",
            Self::GrantReason => "grant_reason",
            Self::PaymentNote | Self::LabelNote => "note",
        }
    }

    /// Returns the SQL for the author whose work a row `t` of its table is, or is about.
    fn author(self) -> &'static str {
        match self {
            Self::Caption
            | Self::SetAsideReason
            | Self::Transcript | Self::Comment
            | Self::ExclusionReason
            | Self::GrantReason => "t.author_id",
            Self::Draft | Self::SurveyAnswer => "(SELECT author_id FROM submissions WHERE id = t.submission_id)",
            Self::EarlierText => {
                "(SELECT s.author_id FROM items i JOIN submissions s ON s.id = i.submission_id
                  WHERE i.id = t.item_id)"
            }
            Self::Prompt | Self::RawReply => {
                "(SELECT author_id FROM captions WHERE id = COALESCE(
                     (SELECT h.caption_id FROM hit_requests j JOIN hits h ON h.id = j.hit_id WHERE j.request_id = t.id),
                     (SELECT caption_id FROM check_requests WHERE request_id = t.id),
                     (SELECT caption_id FROM list_requests WHERE request_id = t.id)))"
            }
            Self::Edit => "(SELECT author_id FROM captions WHERE id = t.caption_id)",
            Self::LabelNote => {
                "(SELECT c.author_id FROM hits h JOIN captions c ON c.id = h.caption_id WHERE h.id = t.hit_id)"
            }
            Self::PaymentNote => {
                "(SELECT MIN(s.author_id) FROM payment_lines l JOIN submissions s ON s.id = l.submission_id
                  WHERE l.payment_id = t.payment_id GROUP BY l.payment_id HAVING COUNT(DISTINCT s.author_id) = 1)"
            }
        }
    }

    /// Returns the SQL for the study that a row `t` of its table belongs to.
    fn study(self) -> &'static str {
        match self {
            Self::Caption | Self::SetAsideReason | Self::Transcript => {
                "(SELECT study_id FROM conditions WHERE id = t.condition_id)"
            }
            Self::Draft => "(SELECT study_id FROM submissions WHERE id = t.submission_id)",
            Self::EarlierText => {
                "(SELECT s.study_id FROM items i JOIN submissions s ON s.id = i.submission_id
                  WHERE i.id = t.item_id)"
            }
            Self::Comment | Self::ExclusionReason | Self::GrantReason => "t.study_id",
            // An option is the researcher's text, even if it reads like someone's id.
            Self::SurveyAnswer => "(SELECT study_id FROM submissions WHERE id = t.submission_id AND t.is_free_text)",
            Self::Prompt | Self::RawReply => {
                "(SELECT t.study_id FROM captions c WHERE c.id = COALESCE(
                     (SELECT h.caption_id FROM hit_requests j JOIN hits h ON h.id = j.hit_id WHERE j.request_id = t.id),
                     (SELECT caption_id FROM check_requests WHERE request_id = t.id),
                     (SELECT caption_id FROM list_requests WHERE request_id = t.id))
                   AND (c.text LIKE '%[id]%' OR c.text <> REPLACE(c.text, '___', '')))"
            }
            Self::Edit => {
                "(SELECT k.study_id FROM captions c JOIN conditions k ON k.id = c.condition_id WHERE c.id = t.caption_id)"
            }
            Self::PaymentNote => "(SELECT study_id FROM payments WHERE id = t.payment_id)",
            Self::LabelNote => "(SELECT study_id FROM hits WHERE id = t.hit_id)",
        }
    }
}

pub struct TypedText {
    pub id: i64,
    pub text: String,
    pub author: Option<AuthorId>,
}
from_row!(TypedText { id, text, author });

/// Marks the study as one that can no longer tell who took part.
pub async fn set_purged(tx: &mut Tx, study: StudyId) -> Result<()> {
    sql!("UPDATE studies SET is_purged = TRUE WHERE id = $1", study)
        .change_one(tx)
        .await
}

pub struct PanelId {
    pub author: AuthorId,
    pub id: ParticipantId,
}
from_row!(PanelId { author = "author_id", id = "participant_id" });

/// Returns the ids that a panel has given the study's participants.
pub async fn panel_ids(conn: &mut Conn, study: StudyId) -> Result<Vec<PanelId>> {
    sql!(
        "SELECT DISTINCT author_id, participant_id FROM submissions
         WHERE study_id = $1 AND participant_id IS NOT NULL AND author_id IS NOT NULL",
        study
    )
    .all_in_bulk(conn)
    .await
}

/// Returns the names with which the study's imported workers have signed captions.
pub async fn signatures(conn: &mut Conn, study: StudyId) -> Result<Vec<PanelId>> {
    sql!(
        "SELECT id AS author_id, signature AS participant_id FROM authors WHERE study_id = $1 AND signature IS NOT NULL",
        study
    )
    .all_in_bulk(conn)
    .await
}

/// Returns the study's next `limit` texts in this column, from the rows whose ids are above `after`.
pub async fn texts(
    conn: &mut Conn,
    study: StudyId,
    column: TypedColumn,
    after: i64,
    limit: usize,
) -> Result<Vec<TypedText>> {
    let table = column.table();
    let name = column.name();
    let author = column.author();
    let study_of_row = column.study();
    sql!(
        "SELECT id, {name} AS text, {author} AS author FROM {table} t
         WHERE id > $2 AND {name} IS NOT NULL AND {study_of_row} = $1 ORDER BY id LIMIT $3",
        study,
        after,
        limit,
    )
    .all_in_bulk(conn)
    .await
}

pub struct Replacement {
    pub old: TypedText,
    pub new: String,
}

/// Replaces each text, unless it has been edited or erased since it was read.
pub async fn replace_texts(
    tx: &mut Tx,
    column: TypedColumn,
    replacements: &[Replacement],
) -> Result<()> {
    let name = column.name();
    // A prompt's digest would confirm a guess at the id that it quoted.
    let digest = if matches!(column, TypedColumn::Prompt) {
        ", digest = NULL"
    } else {
        ""
    };
    let update = format!(
        "UPDATE {} SET {name} = column3{digest} FROM (",
        column.table()
    );
    let filter = format!(") AS v WHERE id = column1 AND {name} = column2");
    let rows = replacements
        .iter()
        .map(|Replacement { old, new }| params![old.id, old.text, new]);
    with_rows(tx, &update, &filter, rows.collect()).await
}

/// Removes the ids from up to `limit` rows of each table that stores them. Tells whether none is left.
pub async fn clear_some_ids(tx: &mut Tx, study: StudyId, limit: usize) -> Result<bool> {
    let statements = [
        sql!(
            "UPDATE submissions SET prolific_code = NULL,
                 participant_id = NULL, prolific_submission_id = NULL, prolific_study_id = NULL
             WHERE id IN (SELECT id FROM submissions WHERE study_id = $1 AND participant_id > '' LIMIT $2)",
            study, limit,
        ),
        sql!(
            "UPDATE authors SET name_digest = NULL, signature = NULL
             WHERE id IN (SELECT id FROM authors WHERE study_id = $1 AND name_digest > '' LIMIT $2)",
            study, limit,
        ),
        sql!(
            "DELETE FROM invitations WHERE id IN (SELECT id FROM invitations WHERE study_id = $1 LIMIT $2)",
            study, limit,
        ),
        sql!(
            "DELETE FROM unknown_submissions WHERE study_id = $1
               AND prolific_id IN (SELECT prolific_id FROM unknown_submissions WHERE study_id = $1 LIMIT $2)",
            study, limit,
        ),
    ];
    let mut is_done = true;
    for statement in statements {
        is_done &= statement.count_changed(tx).await? < limit;
    }
    Ok(is_done)
}
