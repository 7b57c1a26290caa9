//! Authors: participants, the workers that imports name, and a study's one unnamed author.

use std::collections::HashMap;

use tacit_domain::author::AuthorKind;
use tacit_domain::id::{AuthorId, StudyId, SubmissionId};
use tacit_domain::images::Digest;

use crate::db::{from_row, sql};
use crate::{Conn, Result, Tx};

/// Makes an author of the participant whose first submission this is.
pub async fn add_participant(tx: &mut Tx, study: StudyId, first: SubmissionId) -> Result<AuthorId> {
    let author: AuthorId = sql!(
        "INSERT INTO authors (study_id, kind, number) VALUES ($1, $2, $3) RETURNING id",
        study,
        AuthorKind::Participant,
        first,
    )
    .one(tx)
    .await?;
    sql!(
        "UPDATE submissions SET author_id = $2 WHERE id = $1",
        first,
        author
    )
    .change_one(tx)
    .await?;
    Ok(author)
}

/// Finds the imported worker whose name has this digest, and adds them if they are new. A name may
/// be a Prolific id, so only its digest is kept. Numbers go on from study to study, so that pooled
/// exports keep authors apart.
pub async fn find_or_add_imported(tx: &mut Tx, study: StudyId, name: &Digest) -> Result<AuthorId> {
    sql!(
        "INSERT INTO authors (study_id, kind, name_digest, number) VALUES ($1, $2, $3,
             (SELECT COALESCE(MAX(number), 0) + 1 FROM authors WHERE kind = $2))
         ON CONFLICT (study_id, name_digest) DO UPDATE SET name_digest = $3 RETURNING id",
        study,
        AuthorKind::Imported,
        name,
    )
    .one(tx)
    .await
}

pub async fn find_or_add_unnamed(tx: &mut Tx, study: StudyId) -> Result<AuthorId> {
    sql!(
        "INSERT INTO authors (study_id, kind, number) VALUES ($1, $2, 0)
         ON CONFLICT (study_id, kind, number) DO UPDATE SET number = 0 RETURNING id",
        study,
        AuthorKind::Unnamed,
    )
    .one(tx)
    .await
}

pub async fn unnamed(conn: &mut Conn, study: StudyId) -> Result<Option<AuthorId>> {
    sql!(
        "SELECT id FROM authors WHERE study_id = $1 AND kind = $2",
        study,
        AuthorKind::Unnamed
    )
    .optional(conn)
    .await
}

/// Returns the study's imported workers, by the digests of their names.
pub async fn imported_by_name(
    conn: &mut Conn,
    study: StudyId,
) -> Result<HashMap<Digest, AuthorId>> {
    struct Named {
        id: AuthorId,
        name_digest: Digest,
    }
    from_row!(Named { id, name_digest });

    let named: Vec<Named> = sql!(
        "SELECT id, name_digest FROM authors WHERE study_id = $1 AND name_digest IS NOT NULL",
        study
    )
    .all_in_bulk(conn)
    .await?;
    Ok(named
        .into_iter()
        .map(|author| (author.name_digest, author.id))
        .collect())
}

/// Finds the author that stands for a model in the study, and adds it if it is new.
pub async fn find_or_add_model(tx: &mut Tx, study: StudyId, model: &str) -> Result<AuthorId> {
    sql!(
        "INSERT INTO authors (study_id, kind, model, number)
         VALUES ($1, $2, $3, (SELECT COALESCE(MAX(number), 0) + 1 FROM authors WHERE kind = $2))
         ON CONFLICT (model, study_id) WHERE model IS NOT NULL DO UPDATE SET model = $3 RETURNING id",
        study,
        AuthorKind::Model,
        model,
    )
    .one(tx)
    .await
}
