//! Saved audits, and their sampled hits.

use tacit_domain::Timestamp;
use tacit_domain::id::{AuditId, HitId};
use tacit_domain::images::Digest;
use tacit_domain::parse::Slug;
use tacit_domain::results::HitCounts;
use tacit_domain::study::lexicon::Lexicon;

use super::db::{Row, sql};
use super::{Conn, Result, Tx};

pub struct NewHit {
    pub type_name: String,
    pub keywords: Vec<String>,
    pub text: String,
    pub image: String,
    pub photo: Option<Digest>,
    pub place: u32,
}

/// Each one's id, name, time and counts, oldest first.
pub async fn all(conn: &mut Conn) -> Result<Vec<(AuditId, Slug, Timestamp, String)>> {
    sql!("SELECT * FROM audits ORDER BY id")
        .all(conn, |row| {
            Ok((
                row.get("id")?,
                row.get("name")?,
                row.get("saved_at")?,
                row.get("counts")?,
            ))
        })
        .await
}

/// Whatever changes its queue takes this lock.
pub async fn lock(tx: &mut Tx, id: AuditId) -> Result<()> {
    let locking = tx.locking();
    sql!("SELECT id FROM audits WHERE id = $1 {locking}", id)
        .value::<AuditId>(tx)
        .await
        .map(drop)
}

/// `None` if the name is taken.
pub async fn insert(
    tx: &mut Tx,
    name: &Slug,
    counts: &str,
    now: Timestamp,
) -> Result<Option<AuditId>> {
    sql!("INSERT INTO audits (name, counts, saved_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING id", name, counts, now).optional(tx, Row::first).await
}

pub async fn insert_hits(tx: &mut Tx, audit: AuditId, hits: &[NewHit]) -> Result<()> {
    for hit in hits {
        let id: HitId = sql!(
            "INSERT INTO hits (audit_id, type, keywords, is_counted, place, draw)
             VALUES ($1, $2, $3, TRUE, $4, 0) RETURNING id",
            audit,
            hit.type_name,
            hit.keywords,
            hit.place,
        )
        .value(tx)
        .await?;
        sql!(
            "INSERT INTO audit_examples (hit_id, text, image, photo) VALUES ($1, $2, $3, $4)",
            id,
            hit.text,
            hit.image,
            hit.photo
        )
        .change_one(tx)
        .await?;
    }
    Ok(())
}

/// In the lexicon's order.
pub async fn labels(conn: &mut Conn, audit: AuditId, lexicon: &Lexicon) -> Result<Vec<HitCounts>> {
    let rows = sql!(
        "SELECT type, verdict, COUNT(*) AS hits FROM hits WHERE audit_id = $1 GROUP BY type, verdict",
        audit
    );
    let mut labels = vec![HitCounts::default(); lexicon.types.len()];
    for (name, verdict, hits) in rows
        .all(conn, |row| {
            Ok((
                row.get::<String>("type")?,
                row.get("verdict")?,
                row.get("hits")?,
            ))
        })
        .await?
    {
        if let Some(at) = lexicon.types.iter().position(|own| own.name == name) {
            labels[at].add(verdict, hits);
        }
    }
    Ok(labels)
}

/// Returns the photos that it held.
pub async fn delete(tx: &mut Tx, id: AuditId) -> Result<Vec<Digest>> {
    let photos = sql!(
        "SELECT photo FROM audit_examples JOIN hits ON id = hit_id WHERE audit_id = $1 AND photo IS NOT NULL",
        id
    );
    let photos = photos.all(tx, Row::first).await?;
    sql!("DELETE FROM audits WHERE id = $1", id)
        .change_one(tx)
        .await
        .map(|()| photos)
}
