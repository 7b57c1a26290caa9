//! Staff answering items, each without sight of the right answer or of anybody else's.

use tacit_domain::accounts::User;
use tacit_domain::benchmarks::Benchmark;
use tacit_domain::benchmarks::console::Turn;
use tacit_store::benchmarks::items;
use tacit_store::benchmarks::people::{self, GivenIn, NewAnswer};

use super::lookup;
use crate::{Core, Error, Result};

pub async fn turn(core: &Core, benchmark: &Benchmark, user: &User) -> Result<Turn> {
    let conn = &mut core.db.snapshot().await?;
    let person = &user.name.to_string();
    Ok(Turn {
        answered: people::count(conn, benchmark.id, person).await?,
        last: people::last_item(conn, benchmark.id, person).await?,
        upcoming: people::unanswered(conn, benchmark.id, person, 2).await?,
    })
}

/// Stores a person's answer. If they have answered the item already, that answer stands.
pub async fn answer(
    core: &Core,
    benchmark: &Benchmark,
    user: &User,
    item: usize,
    choice: usize,
) -> Result<()> {
    let mut tx = core.db.write().await?;
    lookup::lock(&mut tx, benchmark.id).await?;
    let stored = items::one(&mut tx, benchmark.id, item).await?;
    if stored.is_none_or(|stored| choice >= stored.options.texts().len()) {
        return Err(Error::invalid("the benchmark has no such item or option"));
    }
    let answer = NewAnswer {
        given_in: GivenIn::Console(&user.name.to_string()),
        item,
        choice,
    };
    people::insert(&mut tx, benchmark.id, &[answer]).await?;
    Ok(tx.commit().await?)
}

/// Takes back a person's latest answer, if it is to one of the `items` that their page knew of.
pub async fn undo(core: &Core, benchmark: &Benchmark, user: &User, items: &[usize]) -> Result<()> {
    let mut tx = core.db.write().await?;
    lookup::lock(&mut tx, benchmark.id).await?;
    let person = &user.name.to_string();
    let latest = people::last_item(&mut tx, benchmark.id, person).await?;
    if let Some(item) = latest.filter(|item| items.contains(item)) {
        people::delete(&mut tx, benchmark.id, person, item).await?;
    }
    Ok(tx.commit().await?)
}
