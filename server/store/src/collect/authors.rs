//! Authors: participants, the workers that imports name, and a study's one unnamed author.

use std::collections::HashMap;

use itertools::Itertools;
use tacit_domain::author::{AuthorKind, AuthorName};
use tacit_domain::id::{AuthorId, StudyId, SubmissionId};
use tacit_domain::images::Digest;

use crate::db::{Query, ROWS_AT_ONCE, from_row, insert_rows, params, sql};
use crate::{Conn, Result, Tx};

/// Keeps the name with which an imported worker has signed a caption, so that it can be redacted.
pub async fn set_signature(tx: &mut Tx, author: AuthorId, name: &str) -> Result<()> {
    sql!(
        "UPDATE authors SET signature = $2 WHERE id = $1",
        author,
        name
    )
    .change_one(tx)
    .await
}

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

struct Named {
    id: AuthorId,
    name_digest: Digest,
}
from_row!(Named { id, name_digest });

/// Finds the imported workers whose names have these digests, and adds the new ones in this order. A
/// name may be a Prolific id, so only its digest is kept. Numbers go on from study to study, so that
/// pooled exports keep authors apart. The study must be locked.
pub async fn find_or_add_imported(
    tx: &mut Tx,
    study: StudyId,
    names: &[&Digest],
) -> Result<HashMap<Digest, AuthorId>> {
    let mut names = names.iter().copied().unique().collect_vec();
    let mut authors = find_imported(tx, study, &names).await?;
    names.retain(|name| !authors.contains_key(name));
    if names.is_empty() {
        return Ok(authors);
    }
    let kind = AuthorKind::Imported;
    let first: i64 = sql!(
        "SELECT COALESCE(MAX(number), 0) + 1 FROM authors WHERE kind = $1",
        kind
    )
    .one(tx)
    .await?;
    let rows = (first..)
        .zip(&names)
        .map(|(number, name)| params![study, kind, name, number]);
    insert_rows(
        tx,
        "authors (study_id, kind, name_digest, number)",
        "",
        rows.collect(),
    )
    .await?;
    authors.extend(find_imported(tx, study, &names).await?);
    Ok(authors)
}

async fn find_imported(
    conn: &mut Conn,
    study: StudyId,
    names: &[&Digest],
) -> Result<HashMap<Digest, AuthorId>> {
    let mut authors = HashMap::new();
    for names in names.chunks(ROWS_AT_ONCE) {
        let rows = names.iter().map(|name| params![study, name]).collect_vec();
        let query = Query::with_values(
            conn,
            "SELECT a.id, a.name_digest FROM (",
            &rows,
            ") AS v CROSS JOIN authors a WHERE a.study_id = v.column1 AND a.name_digest = v.column2",
        );
        let found: Vec<Named> = query.all_in_bulk(conn).await?;
        authors.extend(
            found
                .into_iter()
                .map(|author| (author.name_digest, author.id)),
        );
    }
    Ok(authors)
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

pub async fn by_pseudonym(
    conn: &mut Conn,
    study: StudyId,
    name: AuthorName,
) -> Result<Option<AuthorId>> {
    sql!(
        "SELECT id FROM authors WHERE kind = $2 AND number = $3 AND study_id = $1",
        study,
        name.kind,
        name.number
    )
    .optional(conn)
    .await
}
