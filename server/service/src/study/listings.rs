//! Following what Prolific offers to workers, and keeping the study's draft there up to date.

use itertools::Itertools;
use tacit_clients::prolific::Offer;
use tacit_domain::prolific::ProlificId;
use tacit_domain::study::Study;
use tacit_domain::study::listing::Listing;
use tacit_store as store;
use tacit_store::pay::{payroll, prolific};
use tacit_store::study::listings;

use super::overview::plan_checklist;
use crate::{Actor, Core, Error, Result, changes};

/// What came of comparing the study with Prolific.
#[derive(Debug, Default)]
pub(crate) struct Refreshed {
    pub has_updated_draft: bool,
    /// The studies that Prolific does not show to this token.
    pub not_shown: Vec<ProlificId>,
}

/// Refuses a study whose workers do not come from Prolific.
pub fn require_prolific(study: &Study) -> Result<()> {
    if study.settings.uses_prolific() {
        return Ok(());
    }
    let recruitment = study.settings.recruitment;
    Err(Error::conflict(format!(
        "this does not apply to a study whose recruitment is “{recruitment}”"
    )))
}

pub async fn has_draft(core: &Core, study: &Study) -> Result<bool> {
    Ok(prolific::link(&mut core.db.read().await?, study.id)
        .await?
        .draft
        .is_some())
}

/// Lists the study's draft, and the studies on Prolific under which its workers arrived.
pub(crate) async fn prolific_ids(core: &Core, study: &Study) -> Result<Vec<ProlificId>> {
    let conn = &mut core.db.read().await?;
    let draft = prolific::link(conn, study.id).await?.draft;
    let arrivals = prolific::study_ids(conn, study.id).await?;
    Ok(draft.into_iter().chain(arrivals).unique().collect())
}

/// Refreshes if there is a token and Prolific is quick. Otherwise the next sync does, and until then
/// the checklist shows what differs. Returns whether the draft was changed.
pub(crate) async fn try_refresh(core: &Core, actor: &Actor, study: &Study) -> bool {
    let Some(client) = core
        .prolific()
        .ok()
        .filter(|_| study.settings.uses_prolific())
    else {
        return false;
    };
    let refreshed = async { refresh(core, actor, study, &prolific_ids(core, study).await?).await };
    match tokio::time::timeout(client.timeouts.optional_timeout, refreshed).await {
        Ok(Ok(refreshed)) => return refreshed.has_updated_draft,
        Ok(Err(error)) => tracing::warn!("cannot read the study on Prolific: {error:#}"),
        Err(_) => tracing::warn!("Prolific is too slow to read the study there"),
    }
    false
}

/// Stores what Prolific offers under these ids, and brings the study's own draft up to date.
pub(crate) async fn refresh(
    core: &Core,
    actor: &Actor,
    study: &Study,
    ids: &[ProlificId],
) -> Result<Refreshed> {
    let link = prolific::link(&mut core.db.read().await?, study.id).await?;
    let mut refreshed = Refreshed::default();
    for id in ids {
        match refresh_listing(core, study, id).await? {
            Some(listing) if listing.is_draft && link.draft.as_ref() == Some(id) => {
                refreshed.has_updated_draft =
                    update_draft(core, actor, study, &listing, link.draft_terms.as_deref()).await?;
            }
            Some(_) => {}
            None => refreshed.not_shown.push(id.clone()),
        }
    }
    Ok(refreshed)
}

/// Sends the study's changed terms to its draft. Returns whether there was anything to change.
async fn update_draft(
    core: &Core,
    actor: &Actor,
    study: &Study,
    draft: &Listing,
    last_sent: Option<&str>,
) -> Result<bool> {
    let offer = Offer {
        settings: &study.settings,
        places: plan_checklist(core, study).await?.batches,
    };
    let updated = core
        .prolific()?
        .update_draft(draft, &offer, last_sent)
        .await;
    let has_changed = updated
        .map_err(|failure| Error::outside(format!("the draft was not updated: {failure}")))?;
    let mut tx = core.db.write().await?;
    listings::set_draft_terms(&mut tx, study.id, &offer.terms_as_json()).await?;
    if has_changed {
        changes::commit(
            core,
            tx,
            actor,
            Some(study),
            "Updated the draft on Prolific".into(),
        )
        .await?;
        refresh_listing(core, study, &draft.id).await?;
    } else {
        tx.commit().await?;
    }
    Ok(has_changed)
}

/// Reads one listing from Prolific and stores it, or forgets it if Prolific no longer has it.
pub(super) async fn refresh_listing(
    core: &Core,
    study: &Study,
    id: &ProlificId,
) -> Result<Option<Listing>> {
    let listing = core.prolific()?.listing(id).await?;
    let mut tx = core.db.write().await?;
    store::study::studies::lock(&mut tx, study.id).await?;
    match &listing {
        Some(listing) => listings::save(&mut tx, study.id, listing).await?,
        None => listings::delete(&mut tx, study.id, id).await?,
    }
    // A sync does the same for any beyond these, in steps that hold up nobody's saves.
    let lacking = listings::submissions_without_reward(&mut tx, study.id, id, 2_000).await?;
    listings::copy_rewards(&mut tx, study.id, &lacking, false).await?;
    payroll::raise_revision(&mut tx, study.id).await?;
    tx.commit().await?;
    Ok(listing)
}
