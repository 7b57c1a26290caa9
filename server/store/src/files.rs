//! Who owns each stored file, which files jobs hold, and which have been removed.

use itertools::Itertools;
use tacit_domain::Timestamp;
use tacit_domain::id::JobId;
use tacit_domain::images::Digest;

use super::db::{from_row, insert_rows, params, sql};
use super::images::photos::StoredFile;
use super::{Conn, Result, Tx};
use crate::images::photos::Size;

from_row!(StoredFile { digest, generation });

/// Any number that every server agrees on will do as the key of PostgreSQL's lock.
const POSTGRES_LOCK: i64 = 0x0066_696c_6573;

/// The filter for the holds that neither a running job nor a request has.
const IS_RELEASED: &str = "held_until IS NULL AND (job_id IS NULL OR job_id NOT IN (SELECT id FROM jobs WHERE state = 'running'))";

/// The generation in which the file in `$1` is stored now.
const GENERATION: &str = "(SELECT COUNT(*) FROM removed_files WHERE digest = $1)";

/// What can own a file. Removal, backups and the doctor all go by this one list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::VariantArray)]
pub enum OwnerKind {
    ImageSet,
    Benchmark,
    Audit,
    Recording,
}

impl OwnerKind {
    /// Returns a query for the columns `digest`, `owner` and `image`.
    fn files(self) -> &'static str {
        match self {
            Self::ImageSet => {
                "SELECT i.digest, s.name AS owner, i.name AS image
                 FROM images i JOIN image_sets s ON s.id = i.image_set_id"
            }
            Self::Benchmark => {
                "SELECT i.digest, b.name AS owner, i.image
                 FROM benchmark_items i JOIN benchmarks b ON b.id = i.benchmark_id"
            }
            Self::Recording => {
                "SELECT f.digest, y.slug AS owner, 'item ' || k.item_id AS image FROM sound_files f JOIN takes k ON k.id = f.take_id
                 JOIN items t ON t.id = k.item_id JOIN submissions s ON s.id = t.submission_id JOIN studies y ON y.id = s.study_id"
            }
            Self::Audit => {
                "SELECT e.photo AS digest, a.name AS owner, e.image FROM audit_examples e
                 JOIN hits h ON h.id = e.hit_id JOIN audits a ON a.id = h.audit_id
                 WHERE e.photo IS NOT NULL
                 UNION ALL SELECT p.photo, a.name, p.image FROM audit_photos p JOIN audits a ON a.id = p.audit_id"
            }
        }
    }

    fn shows_thumbnails(self) -> bool {
        matches!(self, Self::ImageSet | Self::Benchmark)
    }

    fn all() -> impl Iterator<Item = Self> {
        <Self as strum::VariantArray>::VARIANTS.iter().copied()
    }
}

pub struct OwnedFile {
    pub digest: Digest,
    /// The one in which it has its digest.
    pub size: Size,
    pub needs_thumbnail: bool,
}

/// Lists each file that has an owner, once.
pub async fn owned(conn: &mut Conn) -> Result<Vec<OwnedFile>> {
    let mut owned = Vec::new();
    for kind in OwnerKind::all().sorted_by_key(|kind| !kind.shows_thumbnails()) {
        let files = kind.files();
        let digests: Vec<Digest> = sql!("SELECT digest FROM ({files}) f").all(conn).await?;
        owned.extend(digests.into_iter().map(|digest| OwnedFile {
            digest,
            size: if kind == OwnerKind::Recording {
                Size::Sound
            } else {
                Size::Full
            },
            needs_thumbnail: kind.shows_thumbnails(),
        }));
    }
    Ok(owned
        .into_iter()
        .unique_by(|file| file.digest.clone())
        .collect())
}

pub struct FileOwner {
    pub kind: OwnerKind,
    /// The name of the image set, the benchmark, the audit or the study.
    pub owner: String,
    /// Its name for the file.
    pub image: String,
}

pub async fn owners(conn: &mut Conn, digest: &Digest) -> Result<Vec<FileOwner>> {
    struct Names {
        owner: String,
        image: String,
    }
    from_row!(Names { owner, image });

    let mut owners = Vec::new();
    for kind in OwnerKind::all() {
        let files = kind.files();
        let query = sql!(
            "SELECT DISTINCT owner, image FROM ({files}) f WHERE digest = $1",
            digest
        );
        for Names { owner, image } in query.all(conn).await? {
            owners.push(FileOwner { kind, owner, image });
        }
    }
    Ok(owners)
}

/// Keeps any other transaction from holding or removing a file. SQLite's one writer needs no lock.
pub async fn lock(tx: &mut Tx) -> Result<()> {
    if matches!(**tx, Conn::Postgres(_)) {
        sql!("SELECT pg_advisory_xact_lock($1)", POSTGRES_LOCK)
            .run(tx)
            .await?;
    }
    Ok(())
}

/// Says where the file with this digest belongs now.
pub async fn current(conn: &mut Conn, digest: &Digest) -> Result<StoredFile> {
    Ok(StoredFile {
        digest: digest.clone(),
        generation: sql!("SELECT {GENERATION}", digest).one(conn).await?,
    })
}

/// Keeps a file from being removed while the job runs, and says where it belongs.
pub async fn hold(tx: &mut Tx, job: JobId, digest: &Digest) -> Result<StoredFile> {
    lock(tx).await?;
    sql!(
        "INSERT INTO file_holds (digest, job_id) VALUES ($1, $2)",
        digest,
        job
    )
    .change_one(tx)
    .await?;
    current(tx, digest).await
}

/// Keeps a file whose content has never been stored before, while a request stores it.
pub async fn hold_until(tx: &mut Tx, digest: &Digest, until: Timestamp) -> Result<()> {
    sql!(
        "INSERT INTO file_holds (digest, held_until) VALUES ($1, $2)",
        digest,
        until
    )
    .change_one(tx)
    .await
}

/// Ends a request's hold, in the transaction that gives the file its owner. Returns false if it has run out.
pub async fn hand_over(tx: &mut Tx, digest: &Digest) -> Result<bool> {
    let deletion = sql!(
        "DELETE FROM file_holds WHERE digest = $1 AND held_until IS NOT NULL",
        digest
    );
    Ok(deletion.count_changed(tx).await? == 1)
}

pub async fn has_expired_holds(conn: &mut Conn, now: Timestamp) -> Result<bool> {
    sql!(
        "SELECT EXISTS (SELECT 1 FROM file_holds WHERE held_until < $1)",
        now
    )
    .one(conn)
    .await
}

/// Releases the files of requests that never ended.
pub async fn release_expired(tx: &mut Tx, now: Timestamp) -> Result<()> {
    sql!(
        "UPDATE file_holds SET held_until = NULL WHERE held_until < $1",
        now
    )
    .change_any(tx)
    .await
}

/// Notes files whose owner this transaction deletes, so that they are removed unless they have another.
pub async fn release(tx: &mut Tx, digests: &[Digest]) -> Result<()> {
    let rows = digests.iter().unique().map(|digest| params![digest]);
    insert_rows(tx, "file_holds (digest)", "", rows.collect()).await
}

/// Tells whether any file is yet to be checked for an owner, or to be deleted.
pub async fn await_removal(conn: &mut Conn) -> Result<bool> {
    sql!(
        "SELECT EXISTS (SELECT 1 FROM file_holds WHERE {IS_RELEASED})
         OR EXISTS (SELECT 1 FROM removed_files WHERE NOT is_deleted)"
    )
    .one(conn)
    .await
}

/// Deletes up to `limit` released holds, of one job or of any, and returns their files.
pub async fn take_released(tx: &mut Tx, job: Option<JobId>, limit: usize) -> Result<Vec<Digest>> {
    lock(tx).await?;
    sql!(
        "DELETE FROM file_holds WHERE id IN (SELECT id FROM file_holds
           WHERE {IS_RELEASED} AND ($1 IS NULL OR job_id = $1) LIMIT $2)
         RETURNING digest",
        job,
        limit
    )
    .all(tx)
    .await
}

/// Records the file as removed if nothing owns or holds it, and tells whether that was so. The
/// transaction must have the [`lock`].
pub async fn remove_if_unowned(tx: &mut Tx, digest: &Digest) -> Result<bool> {
    // In one statement, a file that passes from a job to its owner is seen with one of the two.
    let is_kept = OwnerKind::all()
        .map(OwnerKind::files)
        .chain(["SELECT digest FROM file_holds"])
        .map(|files| format!("EXISTS (SELECT 1 FROM ({files}) f WHERE digest = $1)"))
        .join(" OR ");
    let removal = sql!(
        "INSERT INTO removed_files (digest, generation, is_deleted)
         SELECT $1, {GENERATION}, FALSE WHERE NOT ({is_kept})",
        digest
    );
    Ok(removal.run(tx).await? == 1)
}

/// Lists up to `limit` removed files that may still be in the storage.
pub async fn to_delete(conn: &mut Conn, limit: usize) -> Result<Vec<StoredFile>> {
    sql!(
        "SELECT digest, generation FROM removed_files WHERE NOT is_deleted LIMIT $1",
        limit
    )
    .all(conn)
    .await
}

/// Lists every removal that there has been.
pub async fn removed(conn: &mut Conn) -> Result<Vec<StoredFile>> {
    sql!("SELECT digest, generation FROM removed_files ORDER BY digest, generation")
        .all(conn)
        .await
}

/// Records that these removed files are gone from the storage.
pub async fn set_deleted(tx: &mut Tx, files: &[StoredFile]) -> Result<()> {
    lock(tx).await?;
    let row = |file: &StoredFile| params![file.digest, file.generation, true];
    insert_rows(
        tx,
        "removed_files (digest, generation, is_deleted)",
        "ON CONFLICT (digest, generation) DO UPDATE SET is_deleted = TRUE",
        files.iter().map(row).collect(),
    )
    .await
}
