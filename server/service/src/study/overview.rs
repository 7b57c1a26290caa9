//! How a study is going, and what to know before it opens.

use tacit_domain::collect::pace::Pace;
use tacit_domain::collect::progress::{ConditionProgress, FilterCount, Progress};
use tacit_domain::collect::submission::Filter;
use tacit_domain::duration;
use tacit_domain::images::Digest;
use tacit_domain::study::checklist::{Checklist, Warning};
use tacit_domain::study::listing::{self, Difference, Listing};
use tacit_domain::study::{Outline, Study, StudyState};
use tacit_domain::tasks::Task;
use tacit_store::Conn;
use tacit_store::checks::source;
use tacit_store::collect::{batches, invitations, progress as collected, submissions};
use tacit_store::images::objects;
use tacit_store::speech::transcripts;
use tacit_store::study::{conditions, layout, listings, studies};

use super::lookup::stored_spec;
use super::{growth, needs};
use crate::{Core, Result, tasks};

pub async fn progress(core: &Core, study: &Study) -> Result<Progress> {
    Box::pin(growth::catch_up(core, study)).await?;
    let conn = &mut core.db.snapshot().await?;
    let live_since = study.live_since(core.clock.now());
    let pending_batches = batches::count_pending(conn, study.id).await?;
    let finishers = submissions::count_places_used(conn, study.id).await?;
    let mut progress = Progress {
        conditions: Vec::new(),
        finishers,
        pending_batches,
        missing_responses: batches::count_missing_responses(conn, study.id).await?,
        awaited_captions: transcripts::backlog(conn, study).await?.awaited_captions,
        expects_more: tasks::of(study.settings.task)
            .expects_more(conn, study)
            .await?,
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

pub async fn outline(core: &Core, study: &Study) -> Result<Outline> {
    let conn = &mut core.db.snapshot().await?;
    let conditions = conditions::of_study(conn, study.id).await?;
    Ok(Outline {
        is_finished: study.state.has_opened()
            && !batches::any_to_do(conn, study.id).await?
            && collected::first_consent(conn, study.id).await?.is_some()
            && growth::is_caught_up(conn, study).await?,
        has_objects: objects::any(conn, &study.settings.source).await?,
        has_checks: source::has_checks(conn, study).await?,
        has_pay: study.settings.pays() || collected::any_pay(conn, study.id).await?,
        conditions: conditions
            .into_iter()
            .map(|condition| condition.spec)
            .collect(),
    })
}

/// Returns `None` until someone has consented.
pub async fn pace(core: &Core, study: &Study) -> Result<Option<Pace>> {
    let conn = &mut core.db.snapshot().await?;
    let Some(began) = collected::first_consent(conn, study.id).await? else {
        return Ok(None);
    };
    let mut finishes = collected::finishes(conn, study.id).await?;
    finishes.sort_unstable();
    let now = core.clock.now();
    Ok(Some(Pace {
        began,
        finishes,
        now,
    }))
}

/// Returns up to `count` photos of the study's first batch.
pub async fn photos(core: &Core, study: &Study, count: usize) -> Result<Vec<Digest>> {
    first_photos(&mut core.db.snapshot().await?, study, count).await
}

pub(super) async fn first_photos(
    conn: &mut Conn,
    study: &Study,
    count: usize,
) -> Result<Vec<Digest>> {
    let checked = source::of(conn, study).await?;
    let study = checked.as_ref().map_or(study, |source| &source.study);
    let mut ids = layout::of_first_group(conn, study.id).await?;
    ids.truncate(count);
    let conditions = conditions::of_study(conn, study.id).await?;
    let Some(condition) = conditions.first().filter(|_| !ids.is_empty()) else {
        return Ok(Vec::new());
    };
    let mut shown = tasks::of(study.settings.task)
        .show(conn, study, condition, &ids)
        .await?;
    Ok(ids
        .iter()
        .filter_map(|id| Some(shown.remove(id)?.photo?.digest))
        .collect())
}

pub async fn checklist(core: &Core, study: &Study, progress: &Progress) -> Result<Checklist> {
    let mut list = plan_checklist(core, study).await?;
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
        &plan_checklist(core, study).await?,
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
pub(crate) async fn plan_checklist(core: &Core, study: &Study) -> Result<Checklist> {
    let conn = &mut core.db.read().await?;
    let settings = &study.settings;
    // A draft is laid out anew as it opens, with whatever its set then holds.
    let wanted = tasks::of(settings.task).count(conn, study).await?;
    let is_draft = study.state == StudyState::Draft;
    let images = if is_draft || settings.task.description().groups_as_workers_come {
        wanted
    } else {
        layout::image_groups(conn, study.id).await?.images
    };
    let laid_out = if is_draft {
        0
    } else {
        batches::count(conn, study.id).await?.total
    };
    let mut list = Checklist::new(&stored_spec(conn, study).await?, images, laid_out);
    if is_draft && settings.is_by_invitation() {
        let (needed, invited) = (
            list.workers,
            invitations::of_study(conn, study.id).await?.len(),
        );
        list.warnings.extend(
            (1..needed)
                .contains(&invited)
                .then_some(Warning::TooFewInvited { needed, invited }),
        );
    }
    list.warnings
        .extend((images < wanted).then(|| Warning::SetHasGrown(wanted - images)));
    list.warnings.extend(
        needs::lacking(conn, study)
            .await?
            .into_iter()
            .map(Warning::Lacks),
    );
    list.warnings.extend(
        transcripts::backlog(conn, study)
            .await?
            .notice()
            .map(Warning::Untranscribed),
    );
    if matches!(settings.task, Task::Check | Task::Guess) {
        for other in source::sharing_captions(conn, study).await? {
            let has_other_ids =
                other.is_purged || other.settings.recruitment != settings.recruitment;
            if other.id != study.id
                && other.settings.task != Task::Guess
                && has_other_ids
                && collected::first_consent(conn, other.id).await?.is_some()
            {
                list.warnings
                    .push(Warning::WritersUnknown(other.settings.slug));
            }
        }
    }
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
