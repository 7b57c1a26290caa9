//! Saved audits, and their sampled hits.

use std::collections::HashMap;

use tacit_domain::Timestamp;
use tacit_domain::id::{AuditId, HitId};
use tacit_domain::images::Digest;
use tacit_domain::parse::Slug;
use tacit_domain::results::HitCounts;
use tacit_domain::results::sample::{HitGroup, Samples};
use tacit_domain::review::label::{Inclusion, Stage, Verdict};
use tacit_domain::study::lexicon::Lexicon;
use tacit_domain::type_name::TypeName;

use super::db::{Query, ROWS_AT_ONCE, from_row, insert_rows, params, sql};
use super::review::samples;
use super::{Conn, Result, Tx, files};
use crate::review::caption_counts::Included;

pub struct NewHit {
    pub type_name: TypeName,
    pub keywords: Vec<String>,
    pub text: String,
    pub image: String,
    pub photo: Option<Digest>,
    pub place: u32,
}

/// An audit as it is stored.
pub struct StoredAudit {
    pub id: AuditId,
    pub name: Slug,
    pub saved_at: Timestamp,
    /// A shard file without its sample.
    pub counts: String,
}
from_row!(StoredAudit {
    id,
    name,
    saved_at,
    counts
});

/// Lists the audits, oldest first.
pub async fn all(conn: &mut Conn) -> Result<Vec<StoredAudit>> {
    sql!("SELECT * FROM audits ORDER BY id").all(conn).await
}

/// Lists the audits' names, oldest first.
pub async fn names(conn: &mut Conn) -> Result<Vec<Slug>> {
    sql!("SELECT name FROM audits ORDER BY id").all(conn).await
}

pub async fn named(conn: &mut Conn, name: &Slug) -> Result<StoredAudit> {
    sql!("SELECT * FROM audits WHERE name = $1", name)
        .one(conn)
        .await
}

/// Locks the audit. Whatever changes its queue takes this lock.
pub async fn lock(tx: &mut Tx, id: AuditId) -> Result<()> {
    let locking = tx.locking();
    sql!("SELECT id FROM audits WHERE id = $1 {locking}", id)
        .one::<AuditId>(tx)
        .await
        .map(drop)
}

/// Does as [`lock`], but does not fail if the audit is gone.
pub async fn lock_row(tx: &mut Tx, id: AuditId) -> Result<()> {
    let locking = tx.locking();
    sql!("SELECT id FROM audits WHERE id = $1 {locking}", id)
        .change_any(tx)
        .await
}

/// Adds an audit. Returns `None` if the name is taken.
pub async fn insert(
    tx: &mut Tx,
    name: &Slug,
    counts: &str,
    now: Timestamp,
) -> Result<Option<AuditId>> {
    sql!("INSERT INTO audits (name, counts, saved_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING id", name, counts, now).optional(tx).await
}

pub async fn insert_hits(tx: &mut Tx, audit: AuditId, hits: &[NewHit]) -> Result<()> {
    let mut ids: Vec<HitId> = Vec::new();
    for chunk in hits.chunks(ROWS_AT_ONCE) {
        let rows: Vec<_> = chunk
            .iter()
            .map(|hit| params![audit, hit.type_name, hit.place, 0_i64])
            .collect();
        let into = "INSERT INTO hits (audit_id, type, place, draw)";
        ids.extend(
            Query::with_values(tx, into, &rows, "RETURNING id")
                .all::<HitId>(tx)
                .await?,
        );
    }
    // Ids rise with the rows, though they may be returned in any order.
    ids.sort_unstable();
    let mut states = Vec::new();
    let mut examples = Vec::new();
    for (id, hit) in ids.into_iter().zip(hits) {
        states.push(params![
            id,
            audit,
            hit.place,
            hit.keywords,
            Stage::Open,
            Inclusion::Counted,
            0_i64,
            ""
        ]);
        examples.push(params![id, hit.text, hit.image, hit.photo]);
    }
    let into =
        "hit_states (hit_id, audit_id, place, keywords, stage, inclusion, since, labelled_by)";
    insert_rows(tx, into, "", states).await?;
    insert_rows(
        tx,
        "audit_examples (hit_id, text, image, photo)",
        "",
        examples,
    )
    .await
}

/// The photo of a caption that leaves an object out.
pub struct NamedPhoto {
    pub image: String,
    pub photo: Digest,
}

from_row!(NamedPhoto { image, photo });

pub async fn insert_photos(tx: &mut Tx, audit: AuditId, photos: &[NamedPhoto]) -> Result<()> {
    let rows = photos
        .iter()
        .map(|NamedPhoto { image, photo }| params![audit, image, photo]);
    insert_rows(
        tx,
        "audit_photos (audit_id, image, photo)",
        "",
        rows.collect(),
    )
    .await
}

pub async fn photos(conn: &mut Conn, audit: AuditId) -> Result<Vec<NamedPhoto>> {
    sql!(
        "SELECT image, photo FROM audit_photos WHERE audit_id = $1",
        audit
    )
    .all(conn)
    .await
}

pub struct SampledHit {
    pub id: HitId,
    pub type_name: TypeName,
    pub keywords: Vec<String>,
    pub verdict: Option<Verdict>,
    pub text: String,
    pub image: String,
}
from_row!(SampledHit { id, type_name = "type", keywords, verdict, text, image });

/// Lists an audit's sample in the order of review.
pub async fn sample(conn: &mut Conn, audit: AuditId) -> Result<Vec<SampledHit>> {
    sql!(
        "SELECT h.id, h.type, s.keywords, s.verdict, e.text, e.image
         FROM hit_states s JOIN hits h ON h.id = s.hit_id JOIN audit_examples e ON e.hit_id = h.id
         WHERE s.audit_id = $1 ORDER BY s.place, h.id",
        audit
    )
    .all(conn)
    .await
}

/// Counts the sampled hits by their verdicts, for each type in the lexicon's order, and finds which
/// of the labels are a random sample. The connection must be a snapshot.
pub async fn labels(
    conn: &mut Conn,
    audit: AuditId,
    lexicon: &Lexicon,
) -> Result<(Vec<HitCounts>, Samples)> {
    struct ByVerdict {
        type_name: TypeName,
        verdict: Option<Verdict>,
        hits: usize,
    }
    from_row!(ByVerdict { type_name = "type", verdict, hits });

    let query = sql!(
        "SELECT h.type, s.verdict, COUNT(*) AS hits FROM hit_states s JOIN hits h ON h.id = s.hit_id
         WHERE s.audit_id = $1 GROUP BY h.type, s.verdict",
        audit
    );
    let group = |type_name: TypeName| HitGroup {
        condition: None,
        type_name,
        has_keyword: true,
    };
    let mut groups: HashMap<_, HitCounts> = HashMap::new();
    for row in query.all::<ByVerdict>(conn).await? {
        groups
            .entry(group(row.type_name))
            .or_default()
            .add(row.verdict, row.hits);
    }
    let samples = samples::of(conn, audit.into(), Included::default(), &groups).await?;
    for hit in samples.labelled_outside() {
        let counts = groups.entry(hit.group.clone()).or_default();
        counts.outside_sample.add(hit.verdict, 1);
    }
    let by_type = lexicon.types.iter().map(|known| {
        groups
            .remove(&group(known.name.clone()))
            .unwrap_or_default()
    });
    Ok((by_type.collect(), samples))
}

/// Deletes an audit with its hits and labels, and releases its photos.
pub async fn delete(tx: &mut Tx, id: AuditId) -> Result<()> {
    let photos = sql!(
        "SELECT photo FROM audit_examples JOIN hits ON id = hit_id WHERE audit_id = $1 AND photo IS NOT NULL
         UNION SELECT photo FROM audit_photos WHERE audit_id = $1",
        id
    );
    let photos: Vec<Digest> = photos.all(tx).await?;
    files::release(tx, &photos).await?;
    sql!("DELETE FROM audits WHERE id = $1", id)
        .change_one(tx)
        .await
}
