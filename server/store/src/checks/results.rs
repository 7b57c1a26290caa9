//! The checks of a study's captions, added up for its results and in rows for its exports.

use std::collections::BTreeMap;

use itertools::Itertools;
use tacit_domain::Timestamp;
use tacit_domain::checks::check::{Check, CheckVerdict};
use tacit_domain::checks::results::{Checked, CheckerRecord};
use tacit_domain::collect::submission::Status;
use tacit_domain::id::{AuthorId, CaptionId, CheckId, ConditionId, ItemId, StudyId};
use tacit_domain::participant::Pseudonym;

use super::source::counts;
use super::verdicts::COLUMNS;
use crate::db::{Conn, Result, from_row, sql};
use crate::pages::Paged;
use crate::results::finished::{Selection, Whose};
use crate::review::caption_counts::is_unflagged;
use crate::versions::{OF_STUDY, is_current};

from_row!(Checked { writer, outcome = "check_outcome", are_drawn, captions });
from_row!(CheckerRecord { study = "slug", worker, counts, right = "right_answers", edited, wrong, planted, caught });

const IS_ANSWERED: &str =
    "t.submission_id = s.id AND s.finished_at IS NOT NULL AND NOT t.is_gap AND q.item_id = t.id";

/// The captions that a study's figures of checks are of.
#[derive(Clone, Copy)]
pub struct Scope {
    pub study: StudyId,
    pub without_flagged: bool,
}

/// Returns the filter for the checked captions `c` of the scope in `$1` and `$2`. Those that are set aside are
/// among them, or setting the wrong ones aside would hide them.
fn is_checked_in_scope() -> String {
    format!(
        "c.check_outcome IS NOT NULL AND {} AND {}
         AND COALESCE((SELECT status FROM submissions WHERE id = c.submission_id), 'counted') = 'counted'",
        is_current("c"),
        is_unflagged("c.author_id", "$2")
    )
}

/// Counts a condition's checked captions.
pub async fn checked(
    conn: &mut Conn,
    scope: Scope,
    condition: ConditionId,
) -> Result<Vec<Checked>> {
    let is_checked = is_checked_in_scope();
    sql!(
        "SELECT author_id, author_kind, author_number, check_outcome, are_drawn, COUNT(*) AS captions FROM (
             SELECT c.author_id, a.kind AS author_kind, a.number AS author_number, c.check_outcome,
                 EXISTS (SELECT 1 FROM checks WHERE caption_id = c.id AND counts AND is_drawn) AS are_drawn
             FROM captions c CROSS JOIN authors a WHERE c.condition_id = $3 AND {is_checked} AND a.id = c.author_id) AS each_caption
         GROUP BY author_id, author_kind, author_number, check_outcome, are_drawn",
        scope.study,
        scope.without_flagged,
        condition
    )
    .all_in_bulk(conn)
    .await
}

pub async fn count_unchecked(
    conn: &mut Conn,
    scope: Scope,
    condition: ConditionId,
) -> Result<usize> {
    let (counts, is_unflagged) = (counts(), is_unflagged("c.author_id", "$2"));
    sql!(
        "SELECT COUNT(*) FROM captions c WHERE c.condition_id = $3 AND c.check_outcome IS NULL AND {counts} AND {is_unflagged}",
        scope.study,
        scope.without_flagged,
        condition
    )
    .one(conn)
    .await
}

/// Counts workers' captions that count, and whose checks have called them wrong or disagree.
pub async fn count_unusable(conn: &mut Conn, study: StudyId) -> Result<usize> {
    let counts = counts();
    sql!(
        "SELECT COUNT(*) FROM captions c WHERE c.{OF_STUDY} AND c.check_outcome IS NOT NULL
           AND c.check_outcome IN ('wrong', 'disputed') AND c.origin = 'worker' AND {counts}",
        study
    )
    .one(conn)
    .await
}

/// Adds up what each of a check's finishers has said.
pub async fn checkers(conn: &mut Conn, check: StudyId) -> Result<Vec<CheckerRecord>> {
    sql!(
        "SELECT (SELECT slug FROM studies WHERE id = $1) AS slug, a.number AS worker,
             COUNT(*) FILTER (WHERE s.status = 'counted') > 0 AS counts,
             COUNT(*) FILTER (WHERE NOT q.is_planted AND t.choice = 'right') AS right_answers,
             COUNT(*) FILTER (WHERE NOT q.is_planted AND t.choice = 'edited') AS edited,
             COUNT(*) FILTER (WHERE NOT q.is_planted AND t.choice = 'wrong') AS wrong,
             COUNT(*) FILTER (WHERE q.is_planted) AS planted, COUNT(*) FILTER (WHERE q.is_caught) AS caught
         FROM submissions s CROSS JOIN items t CROSS JOIN check_items q CROSS JOIN authors a
         WHERE s.study_id = $1 AND {IS_ANSWERED} AND a.id = s.author_id GROUP BY a.number ORDER BY a.number",
        check
    )
    .all(conn)
    .await
}

pub struct StaffChecks {
    pub checks: usize,
    pub rulings: usize,
}

from_row!(StaffChecks { checks, rulings });

pub async fn by_staff(conn: &mut Conn, scope: Scope) -> Result<StaffChecks> {
    let is_checked = is_checked_in_scope();
    sql!(
        "SELECT COUNT(*) FILTER (WHERE NOT k.is_ruling) AS checks, COUNT(*) FILTER (WHERE k.is_ruling) AS rulings
         FROM captions c CROSS JOIN checks k
         WHERE c.{OF_STUDY} AND {is_checked} AND k.caption_id = c.id AND k.counts AND k.person IS NOT NULL",
        scope.study,
 scope.without_flagged
    )
    .one(conn)
    .await
}

/// Returns the verdicts, by checker, on each text that several people have checked apart from each other.
pub async fn doubled(conn: &mut Conn, scope: Scope) -> Result<Vec<BTreeMap<String, CheckVerdict>>> {
    let is_checked = is_checked_in_scope();
    let query = sql!(
        "SELECT {COLUMNS} FROM captions c CROSS JOIN checks k
         WHERE c.{OF_STUDY} AND {is_checked} AND k.caption_id = c.id AND k.counts AND NOT k.is_ruling
           AND EXISTS (SELECT 1 FROM checks WHERE caption_id = c.id AND id <> k.id)",
        scope.study,
 scope.without_flagged
    );
    let checks: Vec<Check> = query.all_in_bulk(conn).await?;
    let mut by_text: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
    for check in checks {
        by_text
            .entry((check.caption, check.basis))
            .or_default()
            .insert(check.checker.to_string(), check.verdict);
    }
    Ok(by_text
        .into_values()
        .filter(|verdicts| verdicts.len() > 1)
        .collect_vec())
}

/// A check of one of the study's captions.
pub struct CheckRow {
    pub check: Check,
    pub writer: AuthorId,
    pub image: String,
}

from_row!(CheckRow { check, writer = "author_id", image = "image_name" });

impl Paged for CheckRow {
    type Filter = Selection;
    type Key = CheckId;

    const BEFORE_FIRST: CheckId = CheckId(0);

    fn key(&self) -> CheckId {
        self.check.id
    }

    async fn read(
        conn: &mut Conn,
        of: Selection,
        after: CheckId,
        limit: usize,
    ) -> Result<Vec<Self>> {
        let counts = counts();
        sql!(
            "SELECT {COLUMNS}, c.author_id, i.name AS image_name FROM checks k CROSS JOIN captions c CROSS JOIN images i
             WHERE k.id > $3 AND c.id = k.caption_id AND i.id = c.image_id
               AND c.condition_id + 0 IN (SELECT id FROM conditions WHERE study_id = $1 AND id = COALESCE($2, id))
               AND ($5 OR k.counts AND {counts}) ORDER BY k.id LIMIT $4",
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

/// An item that one of a check's workers has answered.
pub struct CheckAnswerRow {
    item: ItemId,
    pub worker: Pseudonym,
    pub caption: CaptionId,
    pub verdict: CheckVerdict,
    /// Present for a planted item.
    pub is_caught: Option<bool>,
    pub shown_text: String,
    pub edited_text: Option<String>,
    pub image: String,
    pub condition: String,
    pub status: Status,
    pub position: usize,
    pub submitted_at: Timestamp,
}

from_row!(CheckAnswerRow { item = "item_id", worker, caption = "caption_id", verdict = "choice", is_caught, shown_text, edited_text, image, condition, status, position, submitted_at });

impl Paged for CheckAnswerRow {
    type Filter = Selection;
    type Key = ItemId;

    const BEFORE_FIRST: ItemId = ItemId(0);

    fn key(&self) -> ItemId {
        self.item
    }

    async fn read(
        conn: &mut Conn,
        of: Selection,
        after: ItemId,
        limit: usize,
    ) -> Result<Vec<Self>> {
        sql!(
            "SELECT q.item_id, a.number AS worker, q.caption_id, t.choice, q.is_caught, q.text AS shown_text,
                 (SELECT text FROM checks WHERE submission_id = s.id AND position = t.position) AS edited_text,
                 i.name AS image, k.name AS condition, s.status, t.position, s.finished_at AS submitted_at
             FROM check_items q CROSS JOIN items t CROSS JOIN submissions s CROSS JOIN authors a CROSS JOIN conditions k CROSS JOIN images i
             WHERE q.item_id > $3 AND {IS_ANSWERED} AND s.study_id = $1 AND (s.status = 'counted' OR $5) AND a.id = s.author_id
               AND k.id = s.condition_id AND k.id = COALESCE($2, k.id) AND i.id = q.image_id
             ORDER BY q.item_id LIMIT $4",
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
