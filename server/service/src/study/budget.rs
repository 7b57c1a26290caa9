//! What a study has spent, and keeping it within its budget.

use std::collections::HashMap;

use tacit_domain::collect::visitor::Visitor;
use tacit_domain::money::Money;
use tacit_domain::pay::spending::{CaptionCost, Finances, Spending};
use tacit_domain::study::{Study, StudyState};
use tacit_store::checks::{results as checked, source};
use tacit_store::collect::{batches, progress, submissions};
use tacit_store::study::{listings, studies};
use tacit_store::{Conn, Tx};

use super::listings::prolific_ids;
use crate::Error;
use crate::{Actor, Core, Result, changes};

pub async fn finances(core: &Core, study: &Study) -> Result<Finances> {
    let conn = &mut core.db.snapshot().await?;
    let own = spending(conn, study).await?;
    let mut caption_cost = None;
    if study.settings.task.makes_captions() {
        let mut cost = CaptionCost {
            total: study.settings.with_fee(own.earned),
            includes_checks: false,
            usable: progress::count_responses(conn, study.id)
                .await?
                .saturating_sub(checked::count_unusable(conn, study.id).await?),
        };
        let mut checks = source::checks_of(conn, study).await?;
        checks.retain(|check| check.settings.terms.currency == study.settings.terms.currency);
        for check in checks {
            let spent = check
                .settings
                .with_fee(spending(conn, &check).await?.earned);
            cost.total = cost.total + spent;
            cost.includes_checks |= spent > Money::ZERO;
        }
        caption_cost = Some(cost);
    }
    let has_paused_listing = studies::has_paused_listing(conn, study.id).await?;
    Ok(Finances {
        spending: own,
        caption_cost,
        has_paused_listing,
    })
}

async fn spending(conn: &mut Conn, study: &Study) -> Result<Spending> {
    let groups = progress::with_same_pay(conn, study.id).await?.into_iter();
    let sizes: HashMap<_, _> = groups
        .map(|group| (group.example, group.submissions))
        .collect();
    let ids: Vec<_> = sizes.keys().copied().collect();
    let examples = submissions::by_ids(conn, study.id, &ids).await?;

    let settings = &study.settings;
    let mut listed = listings::of_study(conn, study.id).await?;
    // A draft's reward is brought into line before anyone is paid it.
    listed.retain(|listing| {
        settings.uses_prolific()
            && !listing.is_draft
            && listing.other_currency(settings.terms.currency).is_none()
    });
    let reward = listed
        .iter()
        .map(|listing| listing.reward)
        .max()
        .unwrap_or_default();
    Ok(Spending::new(
        settings,
        reward,
        examples.iter().map(|one| (one, sizes[&one.id])),
    ))
}

/// Tells whether the budget covers the most that one more worker could earn. For that to hold at a consent, the study must be locked.
pub(crate) async fn has_room(conn: &mut Conn, study: &Study) -> Result<bool> {
    Ok(study.settings.budget.is_none() || spending(conn, study).await?.has_room(&study.settings))
}

/// Tells whether someone who finds no room should try again. On Prolific they must return their place at once.
pub(crate) async fn is_worth_waiting(conn: &mut Conn, study: &Study) -> Result<bool> {
    Ok(!study.settings.uses_prolific()
        && spending(conn, study).await?.may_gain_room(&study.settings))
}

/// Commits a consent. If that has used the budget up, Prolific is told at once, and the worker does not wait for it.
pub(crate) async fn commit_admission(
    core: &Core,
    mut tx: Tx,
    study: &Study,
    visitor: &Visitor,
) -> Result<()> {
    let is_listed = visitor.on_prolific().is_some() && core.prolific().is_ok();
    if is_listed && studies::has_paused_listing(&mut tx, study.id).await? {
        studies::set_listing_paused(&mut tx, study.id, false).await?;
    }
    tx.commit().await?;
    if is_listed && study.settings.budget.is_some() {
        let (core, study) = (core.clone(), study.clone());
        core.tasks
            .clone()
            .spawn(async move { pause_if_spent(&core, &study).await });
    }
    Ok(())
}

/// Pauses the listings of all studies whose budgets are used up. It catches a call that failed, and a budget that was lowered.
pub(crate) async fn pause_listings(core: &Core) -> Result<()> {
    let all = studies::all(&mut core.db.read().await?).await?;
    let is_listed = |study: &&Study| {
        study.state == StudyState::Open && study.settings.uses_prolific() && core.prolific().is_ok()
    };
    for study in all.iter().filter(is_listed) {
        pause_if_spent(core, study).await;
    }
    Ok(())
}

async fn pause_if_spent(core: &Core, study: &Study) {
    let pausing = async {
        let mut conn = core.db.snapshot().await?;
        if has_room(&mut conn, study).await? || !batches::any_to_do(&mut conn, study.id).await? {
            return Ok(());
        }
        drop(conn);
        for id in prolific_ids(core, study).await? {
            if core.prolific()?.pause(&id).await? {
                let mut tx = core.db.write().await?;
                studies::set_listing_paused(&mut tx, study.id, true).await?;
                let action = "Paused the listing on Prolific, since the budget has no room for another worker";
                changes::commit(core, tx, &Actor::timer(), Some(study), action.into()).await?;
            }
        }
        Ok::<_, Error>(())
    };
    if let Err(error) = pausing.await {
        tracing::warn!("cannot pause the listing of a study whose budget is used up: {error:#}");
    }
}
