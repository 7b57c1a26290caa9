//! Changing a study's conditions one at a time.

use tacit_domain::id::ConditionId;
use tacit_domain::study::{Condition, ConditionSpec, ListedCondition, Study};
use tacit_store::study::conditions;

use super::apply::{Applied, edit_condition};
use crate::{Actor, Core, Error, Result};

/// Lists each condition, with whether a worker has seen it.
pub async fn conditions(core: &Core, study: &Study) -> Result<Vec<ListedCondition>> {
    let conn = &mut core.db.snapshot().await?;
    let seen = conditions::in_use(conn, study.id).await?;
    let all = conditions::of_study(conn, study.id).await?.into_iter();
    Ok(all
        .map(|condition| ListedCondition {
            is_seen: seen.contains(&condition),
            condition,
        })
        .collect())
}

/// Replaces the condition `id`, or without one adds a condition.
pub async fn save_condition(
    core: &Core,
    actor: &Actor,
    study: &Study,
    id: Option<ConditionId>,
    new: ConditionSpec,
) -> Result<Applied> {
    edit_condition(core, actor, study, id, |spec, stored| {
        if stored
            .iter()
            .any(|other| Some(other.id) != id && other.spec.has_name(&new.name))
        {
            return Err(Error::conflict(format!(
                "another condition is named “{}”",
                new.name
            )));
        }
        match id {
            Some(id) => {
                let old = &mut spec.conditions[position(stored, id)?];
                *old = new.with_origin(Some(old));
            }
            None => spec.conditions.push(new.with_origin(None)),
        }
        Ok(())
    })
    .await
}

pub async fn remove_condition(
    core: &Core,
    actor: &Actor,
    study: &Study,
    id: ConditionId,
) -> Result<Applied> {
    edit_condition(core, actor, study, None, |spec, stored| {
        spec.conditions.remove(position(stored, id)?);
        Ok(())
    })
    .await
}

/// Stops giving the condition to newcomers, or starts again. Those at work on it can finish.
pub async fn set_given_out(
    core: &Core,
    actor: &Actor,
    study: &Study,
    id: ConditionId,
    is_given_out: bool,
) -> Result<Applied> {
    edit_condition(core, actor, study, None, |spec, stored| {
        spec.conditions[position(stored, id)?].has_workers = is_given_out;
        Ok(())
    })
    .await
}

/// Changes how a condition is shown in results, which is allowed even once workers have seen it.
pub async fn set_presentation(
    core: &Core,
    actor: &Actor,
    study: &Study,
    id: ConditionId,
    typed: ConditionSpec,
) -> Result<Applied> {
    edit_condition(core, actor, study, None, |spec, stored| {
        let condition = &mut spec.conditions[position(stored, id)?];
        condition.display_name = typed.display_name;
        condition.replicates = typed.replicates;
        Ok(())
    })
    .await
}

fn position(stored: &[Condition], id: ConditionId) -> Result<usize> {
    stored
        .iter()
        .position(|condition| condition.id == id)
        .ok_or_else(|| Error::not_found("condition"))
}

pub async fn condition_names(core: &Core, study: &Study) -> Result<Vec<String>> {
    let conditions = conditions::of_study(&mut core.db.read().await?, study.id).await?;
    Ok(conditions
        .into_iter()
        .map(|condition| condition.spec.name)
        .collect())
}

/// Names the conditions of the other studies, as `STUDY:CONDITION`.
pub async fn conditions_elsewhere(core: &Core, study: &Study) -> Result<Vec<String>> {
    Ok(conditions::names_elsewhere(&mut core.db.read().await?, study.id).await?)
}
