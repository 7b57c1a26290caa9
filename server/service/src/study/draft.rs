//! Making the study's draft on Prolific, in the right project and only once.

use std::time::Duration;

use itertools::Itertools;
use tacit_clients::prolific::Offer;
use tacit_domain::parse::Invalid;
use tacit_domain::pay::payroll::Link;
use tacit_domain::prolific::ProlificId;
use tacit_domain::study::Study;
use tacit_domain::study::listing::Project;
use tacit_store::pay::prolific;
use tacit_store::study::{codes, listings, studies};

use super::listings::{refresh_listing, require_prolific, try_refresh};
use super::overview::plan_checklist;
use crate::{Actor, Core, Error, Result, changes, jobs};

/// Longer than the call that makes a draft can be in flight.
const MAKING_A_DRAFT: Duration = Duration::from_mins(2);

pub enum Drafted {
    Made(ProlificId, Project),
    /// An earlier request, whose answer was lost, had made it.
    Found(ProlificId),
    /// Nothing was made, since the researcher has to say which of these pays.
    NeedsProject(Vec<Project>),
}

/// Makes the study's draft on Prolific, where the researcher then sets screeners and publishes it.
/// `url` is the link that workers follow, and `project` an id or a title.
pub async fn create(
    core: &Core,
    actor: &Actor,
    study: &Study,
    url: String,
    project: Option<String>,
) -> Result<Drafted> {
    require_prolific(study)?;
    super::require_not_loaded(study, "it takes no workers; duplicate it instead")?;
    core.prolific()?;
    let plan = plan_checklist(core, study).await?;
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
            let drafted = find_or_make(
                &core,
                &actor,
                &study,
                plan.batches,
                &url,
                project.as_deref(),
            )
            .await?;
            try_refresh(&core, &actor, &study).await;
            Ok(drafted)
        }
    };
    // A second click drops the first request, which must not cut the call off from its record.
    jobs::detach(core, task).await
}

async fn find_or_make(
    core: &Core,
    actor: &Actor,
    study: &Study,
    places: usize,
    url: &str,
    project: Option<&str>,
) -> Result<Drafted> {
    let deleted = deleted_draft(core, study).await?;
    let link = prolific::link(&mut core.db.read().await?, study.id).await?;
    require_no_draft(&link, deleted.as_ref())?;
    if link.draft_asked_at.is_some()
        && let Some(id) = adopt(core, actor, study, url).await?
    {
        return Ok(Drafted::Found(id));
    }
    let mut projects = matching_projects(core, project).await?;
    if projects.len() > 1 {
        return Ok(Drafted::NeedsProject(projects));
    }
    let project = projects.remove(0);
    let ours = study.settings.terms.currency;
    if let Some(theirs) = (project.currency.as_ref()).filter(|theirs| **theirs != ours.to_string())
    {
        return Err(Error::conflict(format!(
            "no draft was made: the workspace “{}” pays in {theirs}, and this study is in {ours}. Change the study’s currency, or use another workspace",
            project.workspace
        )));
    }

    let study = claim(core, study, &link, deleted.as_ref(), places).await?;
    let offer = Offer {
        settings: &study.settings,
        places,
    };
    match core.prolific()?.create_study(&offer, url, &project).await {
        Ok(id) => {
            record(core, actor, &study, &id, "Made a draft on Prolific").await?;
            Ok(Drafted::Made(id, project))
        }
        Err(failure) if failure.changed_nothing() => {
            let mut tx = core.db.write().await?;
            listings::set_draft_asked(&mut tx, study.id, None).await?;
            tx.commit().await?;
            Err(Error::outside(format!("no draft was made: {failure}")))
        }
        Err(failure) => match adopt(core, actor, &study, url).await {
            Ok(Some(id)) => Ok(Drafted::Made(id, project)),
            Ok(None) | Err(_) => Err(Error::outside(format!(
                "{failure}, so it is not known whether the draft was made. Try again in two minutes: Tacit then looks for it first"
            ))),
        },
    }
}

/// Lists the projects that have this id or title, or else all of them. There is at least one.
async fn matching_projects(core: &Core, typed: Option<&str>) -> Result<Vec<Project>> {
    let listed = core.prolific()?.projects().await;
    let all = listed.map_err(|failure| Error::outside(format!("no draft was made: {failure}")))?;
    if all.is_empty() {
        return Err(Error::conflict(
            "no draft was made: the token’s account has no project on Prolific. Make one there first",
        ));
    }
    let Some(typed) = typed.map(str::trim) else {
        return Ok(all);
    };
    let is_meant = |project: &&Project| project.id == typed || project.title == typed;
    let meant = all.iter().filter(is_meant).cloned().collect_vec();
    if meant.is_empty() {
        let titles = all.iter().map(|project| &project.title).join(", ");
        let problem = format!("is not one of the account’s projects, which are: {titles}");
        return Err(Invalid::value(typed, problem).into());
    }
    Ok(meant)
}

/// Looks for a draft whose answer was lost, and takes it as the study's.
async fn adopt(core: &Core, actor: &Actor, study: &Study, url: &str) -> Result<Option<ProlificId>> {
    let codes = codes::for_finishers(&mut core.db.read().await?, study.id).await?;
    let found = core
        .prolific()?
        .find_draft(&study.settings, url, &codes)
        .await;
    let found = found.map_err(|failure| {
        Error::outside(format!(
            "{failure}, so Tacit could not look for the earlier draft, and made no other"
        ))
    })?;
    if let Some(id) = &found {
        record(core, actor, study, id, "Found its draft on Prolific").await?;
    }
    Ok(found)
}

async fn record(
    core: &Core,
    actor: &Actor,
    study: &Study,
    id: &ProlificId,
    action: &str,
) -> Result<()> {
    let stored = async {
        let mut tx = core.db.write().await?;
        listings::set_draft(&mut tx, study.id, id).await?;
        changes::commit(core, tx, actor, Some(study), action.into()).await
    };
    stored
        .await
        .map_err(Error::after(format!("the draft {id} was made on Prolific")))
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

fn require_no_draft(link: &Link, deleted: Option<&ProlificId>) -> Result<()> {
    match link.draft.as_ref().filter(|&id| Some(id) != deleted) {
        Some(id) => Err(Error::conflict(format!(
            "its study on Prolific is {id}; to run it again, duplicate that there"
        ))),
        None => Ok(()),
    }
}

/// Records that the draft is about to be made, and on what terms, so that only one of any number of
/// callers makes it. Only the request in `looked_for` is known to have made none. Returns the study
/// as it is now.
async fn claim(
    core: &Core,
    study: &Study,
    looked_for: &Link,
    deleted: Option<&ProlificId>,
    places: usize,
) -> Result<Study> {
    let now = core.clock.now();
    let mut tx = core.db.write().await?;
    let study = studies::lock(&mut tx, study.id).await?;
    let link = prolific::link(&mut tx, study.id).await?;
    require_no_draft(&link, deleted)?;
    if link.draft_asked_at > Some(now - MAKING_A_DRAFT)
        || link.draft_asked_at > looked_for.draft_asked_at
    {
        return Err(Error::conflict(
            "Prolific has just been asked for the draft, and was not asked again. Look again in two minutes",
        ));
    }
    listings::set_draft_asked(&mut tx, study.id, Some(now)).await?;
    let offer = Offer {
        settings: &study.settings,
        places,
    };
    listings::set_draft_terms(&mut tx, study.id, &offer.terms_as_json()).await?;
    tx.commit().await?;
    Ok(study)
}
