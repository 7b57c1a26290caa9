//! Finding the submissions of other workers that hold the same captions.

use tacit_domain::collect::likeness::PlainWords;
use tacit_domain::collect::signals::Signal;
use tacit_domain::id::{AuthorId, StudyId, SubmissionId};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::db::{IdList, sql};
use crate::{Conn, Result, Tx};

/// Only this many of the newest copies of a caption are looked at. Earlier ones have been compared
/// with those, and a finish must stay quick even if thousands wrote the same.
const MAX_COPIES: usize = 20;

/// Returns a number that the captions of one study have in common if they have the same words.
pub fn fingerprint(study: StudyId, caption: &PlainWords) -> i64 {
    xxh3_64_with_seed(caption.joined().as_bytes(), study.0.cast_unsigned()).cast_signed()
}

/// Lists the submissions in which another author has a caption with this fingerprint.
pub async fn copies(
    conn: &mut Conn,
    fingerprint: i64,
    author: AuthorId,
) -> Result<Vec<SubmissionId>> {
    sql!(
        "SELECT DISTINCT submission_id FROM (SELECT submission_id FROM captions
            WHERE fingerprint = $1 AND author_id <> $2 ORDER BY id DESC LIMIT $3) AS newest",
        fingerprint,
        author,
        MAX_COPIES,
    )
    .all(conn)
    .await
}

/// Gives the signal for shared text to those of the submissions that lack it.
pub async fn add_signal(tx: &mut Tx, submissions: &[SubmissionId]) -> Result<()> {
    let listed = tx.ids_in("$1");
    let signal = Signal::SharedText;
    sql!(
        "UPDATE submissions SET signals = CASE WHEN signals = '' THEN '' ELSE signals || ',' END || '{signal}'
         WHERE id IN {listed} AND signals NOT LIKE '%{signal}%'",
        IdList(submissions),
    )
    .change_any(tx)
    .await
}
