//! The answers of a study's workers.

use tacit_domain::Timestamp;
use tacit_domain::benchmarks::Item;
use tacit_domain::collect::submission::Status;
use tacit_domain::id::{AuthorId, ItemId};
use tacit_domain::participant::Pseudonym;

use super::finished::{Selection, Whose};
use crate::db::{from_row, sql};
use crate::pages::Paged;
use crate::{Conn, Result};

pub struct AnswerRow {
    id: ItemId,
    pub author: AuthorId,
    pub worker: Pseudonym,
    pub condition: String,
    pub status: Status,
    pub submitted_at: Timestamp,
    pub place_on_page: usize,
    pub item: Item,
    /// The place of the chosen option in the benchmark's file.
    pub choice: usize,
}
from_row!(AnswerRow {
    id,
    author = "author_id",
    worker,
    condition,
    status,
    submitted_at,
    place_on_page,
    item,
    choice
});

impl Paged for AnswerRow {
    type Filter = Selection;
    type Key = ItemId;

    const BEFORE_FIRST: ItemId = ItemId(0);

    fn key(&self) -> ItemId {
        self.id
    }

    async fn read(
        conn: &mut Conn,
        of: Selection,
        after: ItemId,
        limit: usize,
    ) -> Result<Vec<Self>> {
        sql!(
            "SELECT t.id, s.author_id, a.number AS worker, k.name AS condition, s.status, s.finished_at AS submitted_at,
                 t.position AS place_on_page, i.position, i.image, i.digest, i.width, i.height, i.options, i.gold, p.choice
             FROM items t CROSS JOIN submissions s CROSS JOIN person_answers p CROSS JOIN benchmark_items i
                 CROSS JOIN authors a CROSS JOIN conditions k
             WHERE t.id > $3 AND s.id = t.submission_id AND s.study_id = $1 AND (s.status = 'counted' OR $5)
               AND p.submission_id = t.submission_id AND p.position = t.position
               AND i.benchmark_id = p.benchmark_id AND i.position = p.item
               AND a.id = s.author_id AND k.id = s.condition_id AND k.id = COALESCE($2, k.id)
             ORDER BY t.id LIMIT $4",
            of.study,
            of.condition,
            after,
            limit,
            of.whose == Whose::All,
        )
        .all_in_bulk(conn)
        .await
    }
}
