//! Finding what a visitor has written in other studies, so that they never check it.

use tacit_domain::id::{AuthorId, StudyId};
use tacit_domain::images::Digest;
use tacit_domain::participant::ParticipantId;
use uuid::Uuid;

use crate::db::{Conn, IdList, Result, Tx, sql};

/// Lists the authors, in any study, who came with this id. Invited names are the same whatever their letter case.
pub async fn with_id(conn: &mut Conn, id: &ParticipantId) -> Result<Vec<AuthorId>> {
    sql!(
        "SELECT s.author_id FROM studies t CROSS JOIN submissions s
         WHERE s.study_id = t.id AND s.participant_id = $1 AND s.author_id IS NOT NULL
         UNION SELECT s.author_id FROM studies t CROSS JOIN submissions s
         WHERE t.recruitment = 'invited' AND s.study_id = t.id AND LOWER(s.participant_id) = LOWER($1) AND s.author_id IS NOT NULL",
        id
    )
    .all(conn)
    .await
}

pub async fn imported(conn: &mut Conn, study: StudyId, name: &Digest) -> Result<Option<AuthorId>> {
    sql!(
        "SELECT id FROM authors WHERE study_id = $1 AND name_digest = $2",
        study,
        name
    )
    .optional(conn)
    .await
}

pub async fn with_token(conn: &mut Conn, token: Uuid) -> Result<Option<AuthorId>> {
    sql!(
        "SELECT author_id FROM submissions WHERE token = $1 AND author_id IS NOT NULL",
        token
    )
    .optional(conn)
    .await
}

/// Lists the authors that this one has been found to be too.
pub async fn same_as(conn: &mut Conn, author: AuthorId) -> Result<Vec<AuthorId>> {
    sql!(
        "SELECT other_id FROM same_authors WHERE author_id = $1",
        author
    )
    .all(conn)
    .await
}

/// Notes who else an author is, for a later visit that comes without their cookies.
pub async fn remember(tx: &mut Tx, author: AuthorId, others: &[AuthorId]) -> Result<()> {
    let listed = tx.ids_in("$2");
    sql!(
        "INSERT INTO same_authors (author_id, other_id) SELECT $1, id FROM authors WHERE id IN {listed} AND id <> $1
         ON CONFLICT DO NOTHING",
        author,
        IdList(others)
    )
    .change_any(tx)
    .await
}
