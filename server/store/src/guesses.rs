//! Workers' and models' guesses of a caption's photo.

use tacit_domain::Timestamp;
use tacit_domain::collect::submission::Status;
use tacit_domain::id::{CaptionId, ItemId, StudyId};
use tacit_domain::participant::Pseudonym;
use tacit_domain::tasks::guess::results::Guess;

use crate::checks::results::Scope;
use crate::checks::source::counts;
use crate::db::{Conn, Result, Tx, from_row, insert_rows, params, sql};
use crate::pages::Paged;
use crate::results::finished::{Selection, Whose};
use crate::review::caption_counts::is_unflagged;

from_row!(Guess { condition = "condition_id", caption = "id", writer = "author_id", guesser, is_right });

pub struct NewGuess {
    pub item: ItemId,
    pub place: usize,
    pub is_right: bool,
}

pub async fn insert(tx: &mut Tx, guesses: &[NewGuess]) -> Result<()> {
    let rows = guesses
        .iter()
        .map(|guess| params![guess.item, guess.place, guess.is_right]);
    insert_rows(
        tx,
        "guesses (item_id, chosen_place, is_right)",
        "",
        rows.collect(),
    )
    .await
}

/// Lists what the counted workers of the study `guess` made of the captions in the scope.
pub async fn of_workers(conn: &mut Conn, scope: Scope, guess: StudyId) -> Result<Vec<Guess>> {
    let (counts, is_unflagged) = (counts(), is_unflagged("c.author_id", "$2"));
    sql!(
        "SELECT c.condition_id, c.id, c.author_id, a.number AS guesser, g.is_right
         FROM submissions s CROSS JOIN authors a CROSS JOIN items t CROSS JOIN guesses g CROSS JOIN check_items q CROSS JOIN captions c
         WHERE s.study_id = $3 AND s.status = 'counted' AND a.id = s.author_id AND t.submission_id = s.id
            AND g.item_id = t.id AND q.item_id = t.id AND c.id = q.caption_id AND {counts} AND {is_unflagged}
            AND (NOT $2 OR NOT EXISTS (SELECT 1 FROM submissions WHERE author_id = a.id AND signals <> ''))
         ORDER BY c.id, a.number",
        scope.study,
        scope.without_flagged,
        guess
    )
    .all_in_bulk(conn)
    .await
}

/// Names the models that have guessed in this study.
pub async fn models(conn: &mut Conn, guess: StudyId) -> Result<Vec<String>> {
    sql!(
        "SELECT DISTINCT model FROM guess_requests WHERE study_id = $1 ORDER BY model",
        guess
    )
    .all(conn)
    .await
}

pub async fn of_model(
    conn: &mut Conn,
    scope: Scope,
    guess: StudyId,
    model: &str,
) -> Result<Vec<Guess>> {
    let (counts, is_unflagged) = (counts(), is_unflagged("c.author_id", "$2"));
    sql!(
        "SELECT c.condition_id, c.id, c.author_id, CAST(NULL AS BIGINT) AS guesser, r.chosen_place = r.right_place AS is_right
         FROM guess_requests r CROSS JOIN captions c
         WHERE r.study_id = $3 AND r.model = $4 AND r.chosen_place IS NOT NULL AND c.id = r.caption_id AND {counts} AND {is_unflagged}
         ORDER BY c.id",
        scope.study,
        scope.without_flagged,
        guess,
        model
    )
    .all_in_bulk(conn)
    .await
}

pub struct GuessRow {
    item_id: ItemId,
    pub worker: Pseudonym,
    pub caption: CaptionId,
    pub shown_text: String,
    /// The condition in which the caption was written.
    pub caption_condition: String,
    pub image: String,
    pub chosen_image: String,
    pub chosen_place: usize,
    pub is_right: bool,
    pub condition: String,
    pub status: Status,
    pub position: usize,
    pub submitted_at: Timestamp,
}
from_row!(GuessRow {
    item_id, worker, caption = "caption_id", shown_text, caption_condition, image, chosen_image, chosen_place, is_right,
    condition, status, position, submitted_at
});

impl Paged for GuessRow {
    type Filter = Selection;
    type Key = ItemId;
    const BEFORE_FIRST: ItemId = ItemId(0);

    fn key(&self) -> ItemId {
        self.item_id
    }

    async fn read(
        conn: &mut Conn,
        of: Selection,
        after: ItemId,
        limit: usize,
    ) -> Result<Vec<Self>> {
        sql!(
            "SELECT g.item_id, a.number AS worker, q.caption_id, q.text AS shown_text, g.chosen_place, g.is_right,
                (SELECT w.name FROM captions c JOIN conditions w ON w.id = c.condition_id WHERE c.id = q.caption_id) AS caption_condition,
                (SELECT name FROM images WHERE id = q.image_id) AS image,
                (SELECT i.name FROM item_photos p JOIN images i ON i.id = p.image_id
                    WHERE p.item_id = g.item_id AND p.place = g.chosen_place) AS chosen_image,
                k.name AS condition, s.status, t.position, s.finished_at AS submitted_at
             FROM guesses g CROSS JOIN items t CROSS JOIN submissions s CROSS JOIN check_items q CROSS JOIN authors a CROSS JOIN conditions k
             WHERE g.item_id > $3 AND t.id = g.item_id AND s.id = t.submission_id AND s.study_id + 0 = $1 AND (s.status = 'counted' OR $5)
                AND q.item_id = g.item_id AND a.id = s.author_id AND k.id = s.condition_id AND k.id = COALESCE($2, k.id)
             ORDER BY g.item_id LIMIT $4",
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
