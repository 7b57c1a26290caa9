//! The reasons that labels give for false hits.

use itertools::Itertools;
use tacit_domain::id::{ConditionId, HitId, StudyId};
use tacit_domain::results::FalseReasons;
use tacit_domain::review::history::History;
use tacit_domain::study::lexicon::Lexicon;
use tacit_domain::type_name::TypeName;

use crate::db::{from_row, sql};
use crate::review::caption_counts::{Included, is_unflagged, least_included};
use crate::review::labels;
use crate::versions::{self, is_current};
use crate::{Conn, Result};

struct FalseHit {
    id: HitId,
    type_name: TypeName,
    keywords: Vec<String>,
}
from_row!(FalseHit { id, type_name = "type", keywords });

/// Counts a condition's false hits by reason, for each type. The connection must be a snapshot.
pub(super) async fn false_reasons(
    conn: &mut Conn,
    study: StudyId,
    condition: ConditionId,
    included: Included,
    lexicon: &Lexicon,
) -> Result<Vec<FalseReasons>> {
    let is_current = is_current("s");
    let is_unflagged = is_unflagged("c.author_id", "$4");
    // The sums keep the planner on the index of labels that have a reason.
    let query = sql!(
        "SELECT h.id, h.type, s.keywords FROM hits h CROSS JOIN hit_states s CROSS JOIN captions c
         WHERE h.id IN (SELECT hit_id FROM labels WHERE reason IS NOT NULL) AND s.hit_id = h.id AND c.id = h.caption_id
           AND s.study_id + 0 = $1 AND c.condition_id + 0 = $2 AND {is_current}
           AND s.verdict = 'false' AND s.keywords <> '' AND s.inclusion IN ('counted', $3) AND {is_unflagged}",
        study,
        condition,
        least_included(included.everyone),
included.without_flagged,
    );
    let hits: Vec<FalseHit> = query.all_in_bulk(conn).await?;
    let labels = labels::of_hits(conn, &hits.iter().map(|hit| hit.id).collect_vec()).await?;
    let version = versions::of_study(conn, study).await?.numbers().current;
    let mut reasons = vec![FalseReasons::default(); lexicon.types.len()];
    for hit in hits {
        let holding = History::new(labels.of(hit.id), version).holding(&hit.keywords);
        if let Some(position) = lexicon
            .types
            .iter()
            .position(|known| known.name == hit.type_name)
        {
            reasons[position].add(&holding.iter().map(|stored| &stored.label).collect_vec());
        }
    }
    Ok(reasons)
}
