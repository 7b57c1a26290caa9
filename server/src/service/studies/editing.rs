//! Changing a study's conditions one at a time.

use tacit_app::domain::id::ConditionId;
use tacit_app::domain::study::{Condition, ConditionSpec, Study};

use super::edit;
use crate::service::{Actor, Core, Error, Result};
use crate::store::conditions;

/// Each condition, and whether a worker has seen it.
pub async fn conditions(core: &Core, study: &Study) -> Result<Vec<(Condition, bool)>> {
    let conn = &mut core.db.snapshot().await?;
    let seen = conditions::in_use(conn, study.id).await?;
    let all = conditions::of_study(conn, study.id).await?.into_iter();
    Ok(all.map(|condition| (condition.clone(), seen.contains(&condition))).collect())
}

/// Replaces the condition `id`, or without one adds a condition.
pub async fn save_condition(
    core: &Core,
    actor: &Actor,
    study: &Study,
    id: Option<ConditionId>,
    new: ConditionSpec,
) -> Result<()> {
    let saved = edit(core, actor, study, |spec, stored| {
        if stored.iter().any(|other| Some(other.id) != id && other.spec.has_name(&new.name)) {
            return Err(Error::refused(format!("another condition is named “{}”", new.name)));
        }
        match id {
            Some(id) => {
                let old = &mut spec.conditions[position(stored, id)?];
                *old = new.with_origin(Some(old));
            }
            None => spec.conditions.push(new.with_origin(None)),
        }
        Ok(())
    });
    saved.await.map(drop)
}

pub async fn remove_condition(
    core: &Core,
    actor: &Actor,
    study: &Study,
    id: ConditionId,
) -> Result<()> {
    let removed = edit(core, actor, study, |spec, stored| {
        spec.conditions.remove(position(stored, id)?);
        Ok(())
    });
    removed.await.map(drop)
}

fn position(stored: &[Condition], id: ConditionId) -> Result<usize> {
    stored
        .iter()
        .position(|condition| condition.id == id)
        .ok_or_else(|| Error::not_found("condition"))
}
