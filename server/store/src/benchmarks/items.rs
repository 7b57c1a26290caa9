//! Benchmarks and their items.

use tacit_domain::benchmarks::{Benchmark, Item, place_of_item};
use tacit_domain::id::{BenchmarkId, ShownId};
use tacit_domain::images::Digest;
use tacit_domain::parse::Slug;

use crate::db::{IdList, from_row, insert_rows, params, sql};
use crate::{Conn, Result, Tx, files};

from_row!(Benchmark { id, name, type_name = "type", item_count });
from_row!(Item {
    position,
    image,
    photo,
    options,
    gold
});

/// Lists the benchmarks, oldest first.
pub async fn benchmarks(conn: &mut Conn) -> Result<Vec<Benchmark>> {
    sql!("SELECT * FROM benchmarks ORDER BY id").all(conn).await
}

pub async fn benchmark_named(conn: &mut Conn, name: &Slug) -> Result<Option<Benchmark>> {
    sql!("SELECT * FROM benchmarks WHERE name = $1", name)
        .optional(conn)
        .await
}

/// Locks the benchmark, and tells whether it still exists. Whatever changes its answers takes this lock.
pub async fn lock(tx: &mut Tx, benchmark: BenchmarkId) -> Result<bool> {
    let locking = tx.locking();
    let found = sql!(
        "SELECT id FROM benchmarks WHERE id = $1 {locking}",
        benchmark
    );
    Ok(found.optional::<BenchmarkId>(tx).await?.is_some())
}

/// Adds a benchmark. Returns `None` if the name is taken.
pub async fn insert(
    tx: &mut Tx,
    name: &Slug,
    type_name: &str,
    items: &[Item],
) -> Result<Option<Benchmark>> {
    let insertion = sql!(
        "INSERT INTO benchmarks (name, type, item_count) VALUES ($1, $2, $3)
         ON CONFLICT DO NOTHING RETURNING *",
        name,
        type_name,
        items.len(),
    );
    let Some(benchmark) = insertion.optional::<Benchmark>(tx).await? else {
        return Ok(None);
    };
    let row = |Item {
                   position,
                   image,
                   photo,
                   options,
                   gold,
               }: &Item| {
        params![
            benchmark.id,
            position,
            image,
            photo.digest,
            photo.width,
            photo.height,
            options,
            gold,
            place_of_item(*position)
        ]
    };
    let into = "benchmark_items (benchmark_id, position, image, digest, width, height, options, gold, place)";
    insert_rows(tx, into, "", items.iter().map(row).collect()).await?;
    Ok(Some(benchmark))
}

/// Lists the items, in the order of the benchmark's file.
pub async fn all(conn: &mut Conn, benchmark: BenchmarkId) -> Result<Vec<Item>> {
    sql!(
        "SELECT position, image, digest, width, height, options, gold FROM benchmark_items
         WHERE benchmark_id = $1 ORDER BY position",
        benchmark,
    )
    .all_in_bulk(conn)
    .await
}

/// Lists the items' positions, in the random order in which people get them.
pub async fn positions(conn: &mut Conn, benchmark: BenchmarkId) -> Result<Vec<usize>> {
    sql!(
        "SELECT position FROM benchmark_items WHERE benchmark_id = $1 ORDER BY place, position",
        benchmark,
    )
    .all_in_bulk(conn)
    .await
}

/// Returns the items that have these positions, in no order.
pub async fn shown(
    conn: &mut Conn,
    benchmark: BenchmarkId,
    positions: &[ShownId],
) -> Result<Vec<Item>> {
    let listed = conn.ids_in("$2");
    sql!(
        "SELECT * FROM benchmark_items WHERE benchmark_id = $1 AND position IN {listed}",
        benchmark,
        IdList(positions)
    )
    .all(conn)
    .await
}

pub async fn one(conn: &mut Conn, benchmark: BenchmarkId, position: usize) -> Result<Option<Item>> {
    sql!(
        "SELECT * FROM benchmark_items WHERE benchmark_id = $1 AND position = $2",
        benchmark,
        position
    )
    .optional(conn)
    .await
}

/// Deletes a benchmark with its items and all answers to them, and releases its photos.
pub async fn delete(tx: &mut Tx, benchmark: BenchmarkId) -> Result<()> {
    let photos = sql!(
        "SELECT digest FROM benchmark_items WHERE benchmark_id = $1",
        benchmark
    );
    let photos: Vec<Digest> = photos.all_in_bulk(tx).await?;
    files::release(tx, &photos).await?;
    sql!("DELETE FROM benchmarks WHERE id = $1", benchmark)
        .change_one(tx)
        .await
}
