//! Finding benchmarks, and reading all that has been answered on them.

use tacit_domain::benchmarks::{Benchmark, BenchmarkResults};
use tacit_domain::id::BenchmarkId;
use tacit_domain::parse;
use tacit_store::benchmarks::{answers, items, people};
use tacit_store::{Conn, Tx};

use crate::{Core, Error, Result};

pub async fn all(core: &Core) -> Result<Vec<Benchmark>> {
    Ok(items::benchmarks(&mut core.db.read().await?).await?)
}

pub async fn get(core: &Core, name: &str) -> Result<Benchmark> {
    let benchmarks = all(core).await?;
    let found = benchmarks
        .iter()
        .find(|benchmark| benchmark.name.as_str().eq_ignore_ascii_case(name.trim()));
    let names = benchmarks.iter().map(|benchmark| benchmark.name.as_str());
    found.cloned().ok_or_else(|| {
        Error::NotFound(parse::unknown(name, "is not a benchmark that has been imported", names).0)
    })
}

pub(super) async fn lock(tx: &mut Tx, benchmark: BenchmarkId) -> Result<()> {
    let exists = items::lock(tx, benchmark).await?;
    exists
        .then_some(())
        .ok_or_else(|| Error::not_found("benchmark"))
}

pub async fn results(core: &Core, name: &str) -> Result<BenchmarkResults> {
    let benchmark = get(core, name).await?;
    read_results(&mut core.db.snapshot().await?, benchmark).await
}

pub async fn all_results(core: &Core) -> Result<Vec<BenchmarkResults>> {
    let conn = &mut core.db.snapshot().await?;
    let mut all = Vec::new();
    for benchmark in items::benchmarks(conn).await? {
        all.push(read_results(conn, benchmark).await?);
    }
    Ok(all)
}

async fn read_results(conn: &mut Conn, benchmark: Benchmark) -> Result<BenchmarkResults> {
    let mut models = Vec::new();
    for set in answers::sets(conn).await? {
        if set.benchmark == benchmark.id && set.has_answers {
            models.push(answers::scored(conn, set).await?);
        }
    }
    Ok(BenchmarkResults {
        items: items::all(conn, benchmark.id).await?,
        people: people::all(conn, benchmark.id).await?,
        models,
        benchmark,
    })
}
