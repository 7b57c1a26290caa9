//! The answers of staff.

use tacit_domain::benchmarks::PersonAnswer;
use tacit_domain::benchmarks::console::BlindItem;
use tacit_domain::id::BenchmarkId;

use crate::db::{from_row, sql};
use crate::{Conn, Result, Tx};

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

pub async fn all(conn: &mut Conn, benchmark: BenchmarkId) -> Result<Vec<PersonAnswer>> {
    sql!(
        "SELECT person, item, choice FROM person_answers WHERE benchmark_id = $1 ORDER BY id",
        benchmark
    )
    .all_in_bulk(conn)
    .await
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

/// Adds an answer, unless the person has answered that item.
pub async fn insert(tx: &mut Tx, benchmark: BenchmarkId, answer: &PersonAnswer) -> Result<()> {
    sql!(
        "INSERT INTO person_answers (benchmark_id, person, item, choice) VALUES ($1, $2, $3, $4)
         ON CONFLICT DO NOTHING",
        benchmark,
        answer.person,
        answer.item,
        answer.choice,
    )
    .change_any(tx)
    .await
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
