//! What differs between tasks on the server. Arrival, batches, saving, time, pay and erasure see
//! only items, and come here for the rest.

mod benchmark;
mod caption;
mod check;
mod guess;
pub(crate) mod pool;
mod rules;

use tacit_domain::collect::item::{Item, Shown, ShownItem};
use tacit_domain::study::{Condition, Study};
use tacit_domain::tasks::Task;
use tacit_store::Conn;

pub(crate) use self::rules::{Finished, NewWork, Person, TaskRules};
use crate::Result;

pub(crate) fn of(task: Task) -> &'static dyn TaskRules {
    match task {
        Task::Caption => &caption::Caption,
        Task::Benchmark => &benchmark::Benchmark,
        Task::Check => &check::Check,
        Task::Guess => &guess::Guess,
    }
}

/// Pairs each of a submission's items with what its study's task shows for it.
pub(crate) async fn show(
    conn: &mut Conn,
    study: &Study,
    condition: &Condition,
    items: Vec<Item>,
) -> Result<Vec<ShownItem>> {
    let ids: Vec<_> = items.iter().map(|item| item.shown).collect();
    let task = of(study.settings.task);
    let mut by_id = task.show(conn, study, condition, &ids).await?;
    let pair = |item: Item| match by_id.remove(&item.shown) {
        Some(shown) => Ok(ShownItem { item, shown }),
        // What it showed may have gone since the item was read.
        None if study.settings.task.description().groups_as_workers_come => Ok(ShownItem {
            item: Item {
                is_withdrawn: true,
                ..item
            },
            shown: Shown::default(),
        }),
        None => Err(crate::Error::Internal(anyhow::anyhow!(
            "what item {} shows is missing",
            item.id
        ))),
    };
    let mut items = items.into_iter().map(pair).collect::<Result<Vec<_>>>()?;
    task.add_own_parts(conn, study, condition, &mut items)
        .await?;
    Ok(items)
}
