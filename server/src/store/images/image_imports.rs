//! The progress of image imports.

use tacit_domain::Timestamp;
use tacit_domain::id::ImportId;
use tacit_domain::images::ImportProgress;
use tacit_domain::parse::Slug;

use crate::store::db::sql;
use crate::store::{Conn, Result, Tx};

pub async fn insert(tx: &mut Tx, set: &Slug, total: usize, now: Timestamp) -> Result<ImportId> {
    sql!(
        "INSERT INTO image_imports (image_set, total, heard_at) VALUES ($1, $2, $3) RETURNING id",
        set,
        total,
        now
    )
    .value(tx)
    .await
}

pub async fn update(
    tx: &mut Tx,
    id: ImportId,
    progress: &ImportProgress,
    now: Timestamp,
) -> Result<()> {
    sql!(
        "UPDATE image_imports SET added = $2, already_there = $3, skipped = $4, skipped_files = $5,
           has_ended = $6, failure = $7, heard_at = $8
         WHERE id = $1",
        id,
        progress.added,
        progress.already_there,
        progress.skipped,
        progress.skipped_files,
        progress.has_ended,
        progress.failure,
        now,
    )
    .change_one(tx)
    .await
}

/// With when it was last heard from.
pub async fn last(conn: &mut Conn, set: &Slug) -> Result<Option<(ImportProgress, Timestamp)>> {
    sql!(
        "SELECT * FROM image_imports WHERE image_set = $1 ORDER BY id DESC LIMIT 1",
        set
    )
    .optional(conn, |row| {
        let progress = ImportProgress {
            total: row.get("total")?,
            added: row.get("added")?,
            already_there: row.get("already_there")?,
            skipped: row.get("skipped")?,
            skipped_files: row.get("skipped_files")?,
            has_ended: row.get("has_ended")?,
            failure: row.get("failure")?,
        };
        Ok((progress, row.get("heard_at")?))
    })
    .await
}

pub async fn any_running(conn: &mut Conn, heard_since: Timestamp) -> Result<bool> {
    sql!(
        "SELECT EXISTS (SELECT 1 FROM image_imports WHERE NOT has_ended AND heard_at > $1)",
        heard_since
    )
    .value(conn)
    .await
}

pub async fn forget(tx: &mut Tx, set: &Slug) -> Result<()> {
    sql!("DELETE FROM image_imports WHERE image_set = $1", set)
        .run(tx)
        .await
        .map(drop)
}
