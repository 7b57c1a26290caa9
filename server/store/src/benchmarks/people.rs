//! People's answers, from the staff's console and from workers.

use itertools::Itertools;
use tacit_domain::benchmarks::console::BlindItem;
use tacit_domain::benchmarks::{Person, PersonAnswer};
use tacit_domain::id::{BenchmarkId, SubmissionId};

use crate::db::{Column, FromRow, Row, from_row, insert_rows, params, sql};
use crate::{Conn, Result, Tx};

impl FromRow for Person {
    fn from_row(row: &Row, _: Column<'_>) -> Result<Self> {
        match row.get::<Option<String>>("person")? {
            Some(name) => Ok(Self::Staff(name)),
            None => row.get("author_id").map(Self::Worker),
        }
    }
}

from_row!(PersonAnswer {
    person,
    item,
    choice
});
from_row!(BlindItem {
    position,
    photo,
    options,
    place
});

/// Lists the answers of staff, and those of the submissions that count. Someone who has the same id
/// in several studies is one person, whose first answer to an item stands.
pub async fn all(conn: &mut Conn, benchmark: BenchmarkId) -> Result<Vec<PersonAnswer>> {
    let query = sql!(
        "SELECT p.person, p.item, p.choice, MIN(s.author_id)
             OVER (PARTITION BY s.participant_id, CASE WHEN s.participant_id IS NULL THEN s.author_id END) AS author_id
         FROM person_answers p
         LEFT JOIN submissions s ON s.id = p.submission_id LEFT JOIN studies t ON t.id = s.study_id
         WHERE p.benchmark_id = $1 AND (s.id IS NULL OR s.status = 'counted' AND NOT t.is_deleted)
         ORDER BY p.id",
        benchmark
    );
    let answers: Vec<PersonAnswer> = query.all_in_bulk(conn).await?;
    let firsts = (answers.into_iter()).unique_by(|answer| (answer.person.clone(), answer.item));
    Ok(firsts.collect())
}

pub async fn count(conn: &mut Conn, benchmark: BenchmarkId, person: &str) -> Result<usize> {
    sql!(
        "SELECT COUNT(*) FROM person_answers WHERE benchmark_id = $1 AND person = $2",
        benchmark,
        person
    )
    .one(conn)
    .await
}

/// Returns the item that the person answered last.
pub async fn last_item(
    conn: &mut Conn,
    benchmark: BenchmarkId,
    person: &str,
) -> Result<Option<usize>> {
    sql!("SELECT item FROM person_answers WHERE benchmark_id = $1 AND person = $2 ORDER BY id DESC LIMIT 1", benchmark, person).optional(conn).await
}

/// Lists the first items that the person has yet to answer, in the benchmark's random order.
pub async fn unanswered(
    conn: &mut Conn,
    benchmark: BenchmarkId,
    person: &str,
    limit: usize,
) -> Result<Vec<BlindItem>> {
    sql!(
        "SELECT position, digest, width, height, options, place FROM benchmark_items i
         WHERE benchmark_id = $1 AND NOT EXISTS (
             SELECT 1 FROM person_answers WHERE benchmark_id = $1 AND person = $2 AND item = i.position)
         ORDER BY place, position LIMIT $3",
        benchmark, person, limit,
    ).all(conn).await
}

/// Where an answer was given.
#[derive(Clone, Copy, Debug)]
pub enum GivenIn<'a> {
    /// By the account with this name.
    Console(&'a str),
    /// A worker's item has this position in this submission.
    Study(SubmissionId, usize),
}

pub struct NewAnswer<'a> {
    pub given_in: GivenIn<'a>,
    pub item: usize,
    pub choice: usize,
}

/// Adds the answers, but for those to items that a member of staff has answered before.
pub async fn insert(tx: &mut Tx, benchmark: BenchmarkId, answers: &[NewAnswer<'_>]) -> Result<()> {
    let row = |answer: &NewAnswer<'_>| {
        let (person, submission, position) = match answer.given_in {
            GivenIn::Console(name) => (Some(name.to_owned()), None, None),
            GivenIn::Study(submission, position) => (None, Some(submission), Some(position)),
        };
        params![
            benchmark,
            answer.item,
            answer.choice,
            person,
            submission,
            position
        ]
    };
    let into = "person_answers (benchmark_id, item, choice, person, submission_id, position)";
    let rows = answers.iter().map(row).collect();
    insert_rows(tx, into, "ON CONFLICT DO NOTHING", rows).await
}

pub async fn delete(tx: &mut Tx, benchmark: BenchmarkId, person: &str, item: usize) -> Result<()> {
    sql!(
        "DELETE FROM person_answers WHERE benchmark_id = $1 AND person = $2 AND item = $3",
        benchmark,
        person,
        item
    )
    .change_any(tx)
    .await
}
