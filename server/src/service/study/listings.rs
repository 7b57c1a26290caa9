//! Making the study's draft on Prolific, and following what Prolific offers to workers.

use std::time::Duration;

use itertools::Itertools;
use tacit_domain::prolific::ProlificId;
use tacit_domain::study::Study;
use tacit_domain::study::listing::Listing;

use super::overview::plan;
use crate::clients::prolific::Offer;
use crate::service::{Actor, Core, Error, Result, changes, jobs};
use crate::store;
use crate::store::pay::{payroll, prolific};
use crate::store::study::listings;

/// This is longer than the call that makes a draft can be in flight.
const MAKING_A_DRAFT: Duration = Duration::from_mins(2);

/// What came of comparing the study with Prolific.
#[derive(Debug, Default)]
pub(in crate::service) struct Refreshed {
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

/// Makes the study's draft on Prolific, where the researcher then sets screeners and publishes it.
/// `url` is the link that workers follow.
pub async fn create_draft(
    core: &Core,
    actor: &Actor,
    study: &Study,
    url: String,
) -> Result<ProlificId> {
    require_prolific(study)?;
    core.prolific()?;
    let plan = plan(core, study).await?;
    if let Some(lack) = plan
        .warnings
        .iter()
        .find(|warning| warning.prevents_opening())
    {
        return Err(Error::conflict(lack.to_string()));
    }
    let task = {
        let core = core.clone();
        let actor = actor.clone();
        let study = study.clone();
        async move {
            let id = make_draft(&core, &actor, &study, plan.batches, &url).await?;
            // Only now can Prolific say which currency the draft is in.
            try_refresh(&core, &actor, &study).await;
            Ok(id)
        }
    };
    // A second click drops the first request, which must not cut the call off from its record.
    jobs::detach(core, task).await
}

/// Claims the right to make the draft, calls Prolific, and stores the id.
async fn make_draft(
    core: &Core,
    actor: &Actor,
    study: &Study,
    places: usize,
    url: &str,
) -> Result<ProlificId> {
    let deleted = deleted_draft(core, study).await?;
    let study = claim_draft(core, study, deleted.as_ref()).await?;
    let offer = Offer {
        settings: &study.settings,
        places,
    };
    let id = match core.prolific()?.create_study(&offer, url).await {
        Ok(id) => id,
        Err(failure) if failure.changed_nothing() => {
            let mut tx = core.db.write().await?;
            listings::set_draft_asked(&mut tx, study.id, None).await?;
            tx.commit().await?;
            return Err(Error::outside(format!("no draft was made: {failure}")));
        }
        Err(failure) => {
            return Err(Error::outside(format!(
                "{failure}, so the draft may or may not have been made. Look for it on Prolific before you try again"
            )));
        }
    };
    let record = async {
        let mut tx = core.db.write().await?;
        listings::set_draft(&mut tx, study.id, &id).await?;
        listings::set_draft_terms(&mut tx, study.id, &offer.terms_as_json()).await?;
        changes::commit(
            core,
            tx,
            actor,
            Some(&study),
            "Made a draft on Prolific".into(),
        )
        .await
    };
    record
        .await
        .map_err(Error::after(format!("the draft {id} was made on Prolific")))?;
    Ok(id)
}

/// Returns the study's earlier draft, if Prolific no longer has it.
async fn deleted_draft(core: &Core, study: &Study) -> Result<Option<ProlificId>> {
    let link = prolific::link(&mut core.db.read().await?, study.id).await?;
    let Some(id) = link.draft else {
        return Ok(None);
    };
    Ok(refresh_listing(core, study, &id)
        .await?
        .is_none()
        .then_some(id))
}

/// Records that the draft is about to be made, so that only one of any number of callers makes it.
/// Returns the study as it is now.
async fn claim_draft(core: &Core, study: &Study, deleted: Option<&ProlificId>) -> Result<Study> {
    let now = core.clock.now();
    let mut tx = core.db.write().await?;
    let study = store::study::studies::lock(&mut tx, study.id).await?;
    let link = prolific::link(&mut tx, study.id).await?;
    if let Some(id) = link.draft.filter(|id| Some(id) != deleted) {
        return Err(Error::conflict(format!(
            "its study on Prolific is {id}; to run it again, duplicate that there"
        )));
    }
    if link.draft_asked_at > Some(now - MAKING_A_DRAFT) {
        return Err(Error::conflict(
            "Prolific has just been asked for the draft, and was not asked again. Look again in two minutes",
        ));
    }
    listings::set_draft_asked(&mut tx, study.id, Some(now)).await?;
    tx.commit().await?;
    Ok(study)
}

/// Lists the study's draft, and the studies on Prolific under which its workers arrived.
pub(in crate::service) async fn prolific_ids(
    core: &Core,
    study: &Study,
) -> Result<Vec<ProlificId>> {
    let conn = &mut core.db.read().await?;
    let draft = prolific::link(conn, study.id).await?.draft;
    let arrivals = prolific::study_ids(conn, study.id).await?;
    Ok(draft.into_iter().chain(arrivals).unique().collect())
}

/// Refreshes if there is a token and Prolific is quick. Otherwise the next sync does, and until then
/// the checklist shows what differs. Returns whether the draft was changed.
pub(in crate::service) async fn try_refresh(core: &Core, actor: &Actor, study: &Study) -> bool {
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
pub(in crate::service) async fn refresh(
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
        places: plan(core, study).await?.batches,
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
async fn refresh_listing(core: &Core, study: &Study, id: &ProlificId) -> Result<Option<Listing>> {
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
