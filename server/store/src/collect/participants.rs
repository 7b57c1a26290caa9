//! Participants as people: finding one who comes back, and what researchers have decided about them.

use tacit_domain::collect::visitor::{KnownParticipant, QuestionState, Visit};
use tacit_domain::id::{AuthorId, StudyId, SubmissionId};
use tacit_domain::parse::Slug;
use tacit_domain::participant::{ParticipantId, Pseudonym};
use tacit_domain::prolific::ProlificId;
use uuid::Uuid;

use crate::db::{Param, ToParam, from_row, sql};
use crate::{Conn, Result, Tx};

from_row!(QuestionState {
    awaits_answers,
    wrong_tries,
    survey = "survey_stage"
});
from_row!(Visit {
    token,
    access_group,
    prolific_submission_id,
    consent_key,
    condition = "condition_id",
    batch = "batch_id",
    image_group,
    consent_digest,
    terms,
    status,
    is_finished,
    pay_hold,
    questions,
});

/// Something that one of a participant's submissions has, and by which they can be found.
#[derive(Clone, Copy)]
pub enum By<'a> {
    Id(&'a ParticipantId),
    ProlificSubmission(&'a ProlificId),
    Token(Uuid),
    ConsentKey(Uuid),
}

impl By<'_> {
    fn column(self) -> &'static str {
        match self {
            Self::Id(_) => "participant_id",
            Self::ProlificSubmission(_) => "prolific_submission_id",
            Self::Token(_) => "token",
            Self::ConsentKey(_) => "consent_key",
        }
    }
}

impl ToParam for By<'_> {
    fn to_param(&self) -> Param {
        match self {
            Self::Id(id) => id.to_param(),
            Self::ProlificSubmission(id) => id.to_param(),
            Self::Token(secret) | Self::ConsentKey(secret) => secret.to_param(),
        }
    }
}

pub async fn find(conn: &mut Conn, study: StudyId, by: By<'_>) -> Result<Option<KnownParticipant>> {
    struct VisitRow {
        author_id: AuthorId,
        participant_id: Option<ParticipantId>,
        is_turned_away: bool,
        visit: Visit,
    }
    from_row!(VisitRow {
        author_id,
        participant_id,
        is_turned_away,
        visit
    });

    let column = by.column();
    let query = sql!(
        "SELECT s.author_id, s.participant_id, a.is_barred OR a.is_excluded AS is_turned_away, s.token,
            s.prolific_submission_id, s.consent_key, s.condition_id, b.image_group, s.consent_digest, s.status,
            s.finished_at IS NOT NULL AS is_finished, s.awaits_answers, s.wrong_tries, s.survey_stage, s.access_group,
            s.batch_id, s.pay_hold, s.hourly_rate, s.currency, s.estimate_seconds, s.bonus_cap
         FROM submissions s JOIN batches b ON b.id = s.batch_id JOIN authors a ON a.id = s.author_id
         WHERE s.author_id = (SELECT author_id FROM submissions WHERE study_id = $1 AND {column} = $2 LIMIT 1)
         ORDER BY s.visit",
        study,
        by,
    );
    let rows: Vec<VisitRow> = query.all(conn).await?;
    Ok(rows.first().map(|first| KnownParticipant {
        author: first.author_id,
        id: first.participant_id.clone(),
        is_turned_away: first.is_turned_away,
        visits: rows.iter().map(|row| row.visit.clone()).collect(),
    }))
}

pub async fn by_pseudonym(
    conn: &mut Conn,
    study: StudyId,
    pseudonym: Pseudonym,
) -> Result<Option<AuthorId>> {
    sql!(
        "SELECT id FROM authors WHERE kind = 'participant' AND number = $2 AND study_id = $1",
        study,
        pseudonym
    )
    .optional(conn)
    .await
}

/// The names of a submission's worker. A preview has neither.
pub struct Names {
    pub pseudonym: Option<Pseudonym>,
    pub id: Option<ParticipantId>,
}
from_row!(Names { pseudonym = "number", id = "participant_id" });

pub async fn names(conn: &mut Conn, submission: SubmissionId) -> Result<Names> {
    sql!(
        "SELECT a.number, s.participant_id FROM submissions s LEFT JOIN authors a ON a.id = s.author_id WHERE s.id = $1",
        submission
    )
    .one(conn)
    .await
}

/// Tells whether the participant has a submission in this study.
pub async fn took_part(conn: &mut Conn, study: &Slug, participant: &ParticipantId) -> Result<bool> {
    sql!(
        "SELECT EXISTS (SELECT 1 FROM submissions
            WHERE study_id = (SELECT id FROM studies WHERE slug = $1) AND participant_id = $2)",
        study,
        participant,
    )
    .one(conn)
    .await
}

pub async fn is_excluded(conn: &mut Conn, author: AuthorId) -> Result<bool> {
    sql!("SELECT is_excluded FROM authors WHERE id = $1", author)
        .one(conn)
        .await
}

pub async fn set_excluded(tx: &mut Tx, author: AuthorId, is_excluded: bool) -> Result<()> {
    sql!(
        "UPDATE authors SET is_excluded = $2 WHERE id = $1",
        author,
        is_excluded
    )
    .change_one(tx)
    .await
}

pub async fn set_barred(tx: &mut Tx, author: AuthorId, is_barred: bool) -> Result<()> {
    sql!(
        "UPDATE authors SET is_barred = $2 WHERE id = $1",
        author,
        is_barred
    )
    .change_one(tx)
    .await
}
