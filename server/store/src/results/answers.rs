//! The answers of a study's workers.

use tacit_domain::Timestamp;
use tacit_domain::benchmarks::Item;
use tacit_domain::collect::submission::Status;
use tacit_domain::id::{AuthorId, SubmissionId};
use tacit_domain::participant::Pseudonym;

use super::finished::{Selection, Whose};
use crate::db::{from_row, sql};
use crate::pages::Paged;
use crate::{Conn, Result};

pub struct AnswerRow {
    submission: SubmissionId,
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
    submission = "submission_id",
    author = "author_id",
    worker,
    condition,
    status,
    submitted_at,
    place_on_page,
    item,
    choice
});

#[derive(Clone, Copy)]
pub struct AnswerPosition {
    submission: SubmissionId,
    place_on_page: usize,
}

impl Paged for AnswerRow {
    type Filter = Selection;
    type Key = AnswerPosition;

    const BEFORE_FIRST: AnswerPosition = AnswerPosition {
        submission: SubmissionId(0),
        place_on_page: 0,
    };

    fn key(&self) -> AnswerPosition {
        AnswerPosition {
            submission: self.submission,
            place_on_page: self.place_on_page,
        }
    }

    async fn read(
        conn: &mut Conn,
        of: Selection,
        after: AnswerPosition,
        limit: usize,
    ) -> Result<Vec<Self>> {
        sql!(
            "SELECT p.submission_id, s.author_id, a.number AS worker, k.name AS condition, s.status, s.finished_at AS submitted_at,
                 p.position AS place_on_page, i.position, i.image, i.digest, i.width, i.height, i.options, i.gold, p.choice
             FROM submissions s CROSS JOIN person_answers p CROSS JOIN benchmark_items i
                 CROSS JOIN authors a CROSS JOIN conditions k
             WHERE s.study_id = $1 AND s.id >= $3 AND (s.status = 'counted' OR $6)
               AND p.submission_id = s.id AND (s.id > $3 OR p.position > $4)
               AND i.benchmark_id = p.benchmark_id AND i.position = p.item
               AND a.id = s.author_id AND k.id = s.condition_id AND k.id = COALESCE($2, k.id)
             ORDER BY s.id, p.position LIMIT $5",
            of.study,
            of.condition,
            after.submission,
            after.place_on_page,
            limit,
            of.whose == Whose::All,
        )
        .all_in_bulk(conn)
        .await
    }
}
