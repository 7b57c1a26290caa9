//! The quality signals of the workers whose captions count.

use std::collections::{HashMap, HashSet};

use tacit_domain::collect::signals::Signal;
use tacit_domain::id::{AuthorId, ConditionId, StudyId};

use crate::db::{Conn, Result, from_row, sql};

pub async fn count_workers(conn: &mut Conn, condition: ConditionId) -> Result<usize> {
    sql!(
        "SELECT COUNT(DISTINCT author_id) FROM submissions WHERE condition_id = $1 AND status = 'counted' AND captions > 0",
        condition
    )
    .one(conn)
    .await
}

/// Returns the signals of each of those workers who has any, from all their submissions.
pub async fn of_flagged(
    conn: &mut Conn,
    study: StudyId,
    condition: ConditionId,
) -> Result<Vec<HashSet<Signal>>> {
    struct Flagged {
        author_id: AuthorId,
        signals: Vec<Signal>,
    }
    from_row!(Flagged { author_id, signals });

    let query = sql!(
        "SELECT s.author_id, s.signals FROM submissions s WHERE s.study_id = $1 AND s.signals <> '' AND s.condition_id + 0 = $2
           AND EXISTS (SELECT 1 FROM submissions WHERE author_id = s.author_id AND status = 'counted' AND captions > 0)",
        study,
        condition
    );
    let mut by_worker: HashMap<_, HashSet<_>> = HashMap::new();
    for row in query.all_in_bulk::<Flagged>(conn).await? {
        by_worker
            .entry(row.author_id)
            .or_default()
            .extend(row.signals);
    }
    Ok(by_worker.into_values().collect())
}
