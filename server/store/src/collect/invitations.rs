//! Invitations, and how far each invited person has come.

use tacit_domain::collect::invitation::{Invitation, LastSubmission};
use tacit_domain::id::{InvitationId, StudyId};
use tacit_domain::participant::ParticipantId;
use uuid::Uuid;

use crate::db::{from_row, insert_rows, params, sql};
use crate::{Conn, Result, Tx};

from_row!(Invitation { id, name = "participant_id", secret, last_submission });
from_row!(LastSubmission { id = "submission_id", status, has_finished });
from_row!(Option<LastSubmission> if "submission_id");

/// Lists a study's invitations, oldest first.
pub async fn of_study(conn: &mut Conn, study: StudyId) -> Result<Vec<Invitation>> {
    const THEIRS: &str =
        "FROM submissions WHERE study_id = $1 AND participant_id = v.participant_id";
    sql!(
        "SELECT v.id, v.participant_id, v.secret, s.id AS submission_id, s.status,
             EXISTS (SELECT 1 {THEIRS} AND finished_at IS NOT NULL) AS has_finished
         FROM invitations v LEFT JOIN submissions s ON s.id = (SELECT id {THEIRS} ORDER BY visit DESC LIMIT 1)
         WHERE v.study_id = $1 ORDER BY v.id",
        study
    )
    .all(conn)
    .await
}

pub async fn any(conn: &mut Conn, study: StudyId) -> Result<bool> {
    sql!(
        "SELECT EXISTS (SELECT 1 FROM invitations WHERE study_id = $1)",
        study
    )
    .one(conn)
    .await
}

pub async fn has(conn: &mut Conn, study: StudyId, name: &ParticipantId) -> Result<bool> {
    sql!(
        "SELECT EXISTS (SELECT 1 FROM invitations WHERE study_id = $1 AND participant_id = $2)",
        study,
        name
    )
    .one(conn)
    .await
}

pub async fn name_by_secret(
    conn: &mut Conn,
    study: StudyId,
    secret: Uuid,
) -> Result<Option<ParticipantId>> {
    sql!(
        "SELECT participant_id FROM invitations WHERE secret = $2 AND study_id = $1",
        study,
        secret
    )
    .optional(conn)
    .await
}

pub struct NewInvitation<'a> {
    pub name: &'a ParticipantId,
    pub secret: Uuid,
}

pub async fn insert(tx: &mut Tx, study: StudyId, new: &[NewInvitation<'_>]) -> Result<()> {
    let rows = new.iter().map(|new| params![study, new.name, new.secret]);
    insert_rows(
        tx,
        "invitations (study_id, participant_id, secret)",
        "",
        rows.collect(),
    )
    .await
}

pub async fn delete(tx: &mut Tx, id: InvitationId) -> Result<()> {
    sql!("DELETE FROM invitations WHERE id = $1", id)
        .change_one(tx)
        .await
}
