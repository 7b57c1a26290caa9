//! How a study is going, and what to know before it opens.

use tacit_domain::collect::progress::{ConditionProgress, FilterCount, Progress};
use tacit_domain::collect::submission::Filter;
use tacit_domain::duration;
use tacit_domain::study::checklist::{Checklist, Warning};
use tacit_domain::study::listing::{self, Difference, Listing};
use tacit_domain::study::{Study, StudyState};
use tacit_store::collect::{batches, submissions};
use tacit_store::study::{conditions, layout, listings, studies};

use super::lookup::stored_spec;
use crate::{Core, Result, tasks};

pub async fn progress(core: &Core, study: &Study) -> Result<Progress> {
    let conn = &mut core.db.snapshot().await?;
    let live_since = study.live_since(core.clock.now());
    let pending_batches = batches::count_pending(conn, study.id).await?;
    let finishers = submissions::count_places_used(conn, study.id).await?;
    let mut progress = Progress {
        conditions: Vec::new(),
        finishers,
        pending_batches,
        missing_responses: batches::count_missing_responses(conn, study.id).await?,
        to_look_at: Vec::new(),
    };
    for filter in [Filter::Signals, Filter::Reported, Filter::Comments] {
        progress.to_look_at.push(FilterCount {
            filter,
            count: submissions::count(conn, study.id, live_since, filter).await?,
        });
    }
    for condition in conditions::of_study(conn, study.id).await? {
        let submission_counts =
            submissions::submission_counts(conn, condition.id, live_since).await?;
        let times = submissions::times(conn, condition.id).await?;

        progress.conditions.push(ConditionProgress {
            condition,
            submission_counts,
            median_time: duration::median(times),
        });
    }
    Ok(progress)
}

pub async fn checklist(core: &Core, study: &Study, progress: &Progress) -> Result<Checklist> {
    let mut list = plan(core, study).await?;
    let listings = listings_of(core, study).await?;
    let places = places_needed(study, &list, progress);
    let differences = listing::differences(&listings, &study.settings, places);
    list.warnings
        .extend(differences.into_iter().map(Warning::OnProlific));
    Ok(list)
}

/// Compares what Prolific last said that it offers with the study's own terms.
pub async fn differences(core: &Core, study: &Study) -> Result<Vec<Difference>> {
    let listings = listings_of(core, study).await?;
    if listings.is_empty() {
        return Ok(Vec::new());
    }
    let places = places_needed(
        study,
        &plan(core, study).await?,
        &progress(core, study).await?,
    );
    Ok(listing::differences(&listings, &study.settings, places))
}

/// A study that now recruits in another way may still have a draft on Prolific.
async fn listings_of(core: &Core, study: &Study) -> Result<Vec<Listing>> {
    if !study.settings.uses_prolific() {
        return Ok(Vec::new());
    }
    Ok(listings::of_study(&mut core.db.read().await?, study.id).await?)
}

/// Returns how many places Prolific should have in all, unless the study takes no more workers.
fn places_needed(study: &Study, plan: &Checklist, progress: &Progress) -> Option<usize> {
    match study.state {
        StudyState::Draft => Some(plan.batches),
        StudyState::Open | StudyState::Paused => {
            (!progress.total().is_full()).then(|| progress.places())
        }
        StudyState::Closed | StudyState::Loaded => None,
    }
}

/// Returns the checklist without what only Prolific knows.
pub(super) async fn plan(core: &Core, study: &Study) -> Result<Checklist> {
    let conn = &mut core.db.read().await?;
    let settings = &study.settings;
    // A draft is laid out anew as it opens, with whatever its set then holds.
    let wanted = tasks::of(settings.task).count(conn, study).await?;
    let is_draft = study.state == StudyState::Draft;
    let images = if is_draft {
        wanted
    } else {
        layout::image_groups(conn, study.id).await?.images
    };
    let mut list = Checklist::new(&stored_spec(conn, study).await?, images);
    list.warnings
        .extend((images < wanted).then_some(Warning::SetHasGrown));
    list.warnings
        .extend((settings.verify_arrivals && core.prolific().is_err()).then_some(Warning::NoToken));
    for slug in &settings.exclude_participants_of {
        match studies::by_slug(conn, slug).await? {
            Some(other) if !other.settings.recruitment.has_ids() => {
                list.warnings.push(Warning::ExcludedHasNoIds(slug.clone()));
            }
            Some(other) if other.state == StudyState::Loaded => {
                list.warnings.push(Warning::ExcludedIsLoaded(slug.clone()));
            }
            Some(other) if !other.is_purged => {}
            _ => list.warnings.push(Warning::NotExcluded(slug.clone())),
        }
    }
    Ok(list)
}
