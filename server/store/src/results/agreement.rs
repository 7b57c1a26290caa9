//! The verdicts that agreement is computed from.

use std::collections::BTreeMap;

use tacit_domain::id::{HitId, StudyId};
use tacit_domain::review::history::History;
use tacit_domain::review::label::Verdict;
use tacit_domain::type_name::TypeName;

use crate::db::{from_row, sql};
use crate::review::caption_counts::least_included;
use crate::review::labels;
use crate::versions::{self, is_current};
use crate::{Conn, Result};

/// A keyword hit that several reviewers have labelled.
pub struct DoubleLabelled {
    pub type_name: TypeName,
    /// The named reviewers' verdicts, without any ruling.
    pub verdicts: BTreeMap<String, Verdict>,
}

struct HitRow {
    id: HitId,
    type_name: TypeName,
}
from_row!(HitRow { id, type_name = "type" });

/// The connection must be a snapshot.
pub async fn double_labelled(
    conn: &mut Conn,
    study: StudyId,
    everyone: bool,
) -> Result<Vec<DoubleLabelled>> {
    let is_current = is_current("s");
    // The first reviewer's labels need not be read, since each such hit has a later reviewer's too.
    let query = sql!(
        "SELECT h.id, h.type
         FROM (SELECT l.hit_id FROM reviewers r CROSS JOIN labels l
               WHERE r.study_id = $1 AND r.id > (SELECT MIN(id) FROM reviewers WHERE study_id = $1)
                 AND l.reviewer_id = r.id AND r.id > (SELECT MIN(m.reviewer_id) FROM labels m WHERE m.hit_id = l.hit_id)
               GROUP BY l.hit_id) AS doubled
         CROSS JOIN hits h CROSS JOIN hit_states s
         WHERE h.id = doubled.hit_id AND s.hit_id = h.id AND {is_current}
           AND s.inclusion IN ('counted', $2) AND s.keywords <> ''",
        study,
        least_included(everyone),
    );
    let hits: Vec<HitRow> = query.all(conn).await?;
    let ids: Vec<_> = hits.iter().map(|hit| hit.id).collect();
    let labels = labels::of_hits(conn, &ids).await?;
    let version = versions::of_study(conn, study).await?.numbers().current;
    let with_verdicts = |hit: HitRow| DoubleLabelled {
        verdicts: History::new(labels.of(hit.id), version).opinions(),
        type_name: hit.type_name,
    };
    Ok(hits.into_iter().map(with_verdicts).collect())
}
