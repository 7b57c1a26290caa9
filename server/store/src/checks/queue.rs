//! The captions that wait for staff.

use strum::VariantArray;
use tacit_domain::checks::check::CheckOutcome;
use tacit_domain::checks::console::CheckQueue;
use tacit_domain::id::{AuthorId, CaptionId, StudyId};
use tacit_domain::images::Photo;

use super::source::counts;
use crate::db::{Conn, Result, from_row, sql};
use crate::versions::{OF_STUDY, is_current};

/// A caption as it was written.
pub struct WrittenCaption {
    pub id: CaptionId,
    pub writer: AuthorId,
    pub text: String,
    pub photo: Photo,
}

from_row!(WrittenCaption { id, writer = "author_id", text, photo });

/// The filter for the captions `c` whose last check that counts is a worker's, or that are still disputed.
const AWAITS_STAFF: &str = "(c.check_outcome = 'disputed'
    OR (SELECT person FROM checks WHERE caption_id = c.id AND counts ORDER BY id DESC LIMIT 1) IS NULL)";

/// Returns the first two captions of a queue. Those that a model has called wrong come first, and the rest are shuffled.
pub async fn upcoming(
    conn: &mut Conn,
    study: StudyId,
    queue: CheckQueue,
) -> Result<Vec<CaptionId>> {
    let counts = counts();
    sql!(
        "SELECT c.id FROM captions c WHERE c.{OF_STUDY} AND COALESCE(c.check_outcome, '') = COALESCE($2, '')
           AND (c.check_outcome IS NULL OR {AWAITS_STAFF}) AND {counts}
         ORDER BY COALESCE(c.model_check, '') <> 'wrong', (c.id % 2147483647) * 1327217885 % 2147483647 LIMIT 2",
        study,
        queue.outcome(),
    )
    .all(conn)
    .await
}

pub async fn count(conn: &mut Conn, study: StudyId) -> Result<Vec<(CheckQueue, usize)>> {
    struct Waiting {
        outcome: Option<CheckOutcome>,
        captions: usize,
    }
    from_row!(Waiting { outcome = "check_outcome", captions });

    let counts = counts();
    let query = sql!(
        "SELECT c.check_outcome, COUNT(*) AS captions FROM captions c
         WHERE c.{OF_STUDY} AND (c.check_outcome IS NULL OR {AWAITS_STAFF}) AND {counts} GROUP BY c.check_outcome",
        study
    );
    let rows: Vec<Waiting> = query.all(conn).await?;
    let with_count = |&queue: &CheckQueue| {
        let row = rows.iter().find(|row| row.outcome == queue.outcome());
        (queue, row.map_or(0, |row| row.captions))
    };
    Ok(CheckQueue::VARIANTS.iter().map(with_count).collect())
}

/// Returns the caption, if the study has it.
pub async fn caption(
    conn: &mut Conn,
    study: StudyId,
    id: CaptionId,
) -> Result<Option<WrittenCaption>> {
    let is_current = is_current("c");
    sql!(
        "SELECT c.id, c.author_id, c.text, i.digest, i.width, i.height FROM captions c JOIN images i ON i.id = c.image_id
         WHERE c.id = $2 AND c.{OF_STUDY} AND {is_current}",
        study,
        id
    )
    .optional(conn)
    .await
}

/// Tells whether a model's verdicts order the queue, which is then no random sample.
pub async fn is_ordered_by_model(conn: &mut Conn, study: StudyId) -> Result<bool> {
    sql!(
        "SELECT EXISTS (SELECT 1 FROM captions WHERE {OF_STUDY} AND model_check IS NOT NULL)",
        study
    )
    .one(conn)
    .await
}

/// Returns the caption of this person's last check that counts.
pub async fn last_checked(
    conn: &mut Conn,
    study: StudyId,
    person: &str,
) -> Result<Option<CaptionId>> {
    sql!(
        "SELECT k.caption_id FROM checks k CROSS JOIN captions c
         WHERE k.person = $2 AND k.counts AND c.id = k.caption_id AND c.{OF_STUDY} ORDER BY k.id DESC LIMIT 1",
        study,
        person
    )
    .optional(conn)
    .await
}
