//! The task of answering a benchmark. An item shows the benchmark's item that has its id as position.

use std::collections::HashMap;

use anyhow::Context;
use async_trait::async_trait;
use tacit_domain::benchmarks::Item;
use tacit_domain::collect::item::Shown;
use tacit_domain::id::{BenchmarkId, ShownId};
use tacit_domain::parse::Slug;
use tacit_domain::study::{Condition, Study};
use tacit_domain::tasks::benchmark;
use tacit_store::benchmarks::items;
use tacit_store::benchmarks::people::{self, GivenIn, NewAnswer};
use tacit_store::{Conn, Tx};

use super::rules::{Finished, TaskRules};
use crate::{Core, Result};

pub(super) struct Benchmark;

#[async_trait]
impl TaskRules for Benchmark {
    async fn sources(&self, conn: &mut Conn) -> Result<Vec<Slug>> {
        let benchmarks = items::benchmarks(conn).await?;
        Ok(benchmarks.into_iter().map(|known| known.name).collect())
    }

    async fn count(&self, conn: &mut Conn, study: &Study) -> Result<usize> {
        let found = items::benchmark_named(conn, &study.settings.source).await?;
        Ok(found.map_or(0, |found| found.item_count))
    }

    async fn take(&self, tx: &mut Tx, study: &Study) -> Result<Vec<ShownId>> {
        let Some(found) = items::benchmark_named(tx, &study.settings.source).await? else {
            return Ok(Vec::new());
        };
        items::lock(tx, found.id).await?;
        let positions = items::positions(tx, found.id).await?;
        Ok(positions.into_iter().map(shown_id).collect())
    }

    async fn show(
        &self,
        conn: &mut Conn,
        study: &Study,
        _: &Condition,
        ids: &[ShownId],
    ) -> Result<HashMap<ShownId, Shown>> {
        let (_, items) = read(conn, study, ids).await?;
        let shown = (items.iter()).map(|(&id, item)| (id, benchmark::shown(item)));
        Ok(shown.collect())
    }

    async fn record(&self, _: &Core, tx: &mut Tx, finished: Finished<'_>) -> Result<()> {
        let answered = finished.responses.iter().map(|response| &response.to);
        let ids: Vec<_> = answered.clone().map(|to| to.item.shown).collect();
        let (benchmark, items) = read(tx, finished.study, &ids).await?;
        let mut answers = Vec::new();
        for to in answered {
            let found = items.get(&to.item.shown).zip(to.place_chosen());
            let (item, place) = found.context("a complete item has no choice")?;
            answers.push(NewAnswer {
                given_in: GivenIn::Study(finished.submission, to.position()),
                item: item.position,
                choice: benchmark::option_at(item, place),
            });
        }
        Ok(people::insert(tx, benchmark, &answers).await?)
    }
}

fn shown_id(position: usize) -> ShownId {
    ShownId((position as u64).cast_signed())
}

/// Returns the study's benchmark, and these of its items.
async fn read(
    conn: &mut Conn,
    study: &Study,
    ids: &[ShownId],
) -> Result<(BenchmarkId, HashMap<ShownId, Item>)> {
    let found = items::benchmark_named(conn, &study.settings.source).await?;
    let benchmark = found.context("the study’s benchmark is missing")?.id;
    let found = items::shown(conn, benchmark, ids).await?.into_iter();
    let by_id = found.map(|item| (shown_id(item.position), item));
    Ok((benchmark, by_id.collect()))
}
